//! Breadth-first search when every move weighs 1. Begin with `hashed.rs`.

mod bidirectional;
mod driver;
mod hashed;
mod layers;
mod outbox;
mod queue;
mod ranked;
mod ranker;
mod trail;

pub(crate) use bidirectional::bidirectional;
pub(crate) use driver::{BreadthFirst, OnState, Store, moves};
pub(crate) use layers::{Advance, Goal, Layers, Scan, Spot};
