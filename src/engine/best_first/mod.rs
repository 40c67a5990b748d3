//! Best-first search, and the questions that are answered by watching one.

mod astar;
mod bidirectional;
mod expansion;
mod goals;
mod open;
mod optimal;
mod radix;
mod relaxation;
mod safeguards;
mod settings;
mod unbounded;

pub(crate) use astar::{BestFirst, Verdict};
pub(crate) use bidirectional::Bidirectional;
pub(crate) use goals::GoalStream;
pub(crate) use open::Order;
pub(crate) use optimal::OptimalClasses;
pub(crate) use settings::{Heuristic, Settings};
