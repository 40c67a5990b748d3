//! Best-first search, and the questions that are answered by watching one. Begin with `astar.rs`.

mod astar;
mod batch;
mod bidirectional;
mod dial;
mod frontier;
mod goals;
mod keys;
mod open;
mod optimal;
mod radix;
mod safeguards;
mod sorted;

pub(crate) use super::nodes::Nodes;
pub(crate) use astar::BestFirst;
pub(crate) use bidirectional::bidirectional;
pub(crate) use frontier::{Heuristic, Settings};
pub(crate) use goals::GoalStream;
pub(crate) use open::Order;
pub(crate) use optimal::OptimalClasses;
