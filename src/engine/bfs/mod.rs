//! Breadth-first search, and the four places where its layers can live.

mod bidirectional;
mod breadth_first;
#[cfg(feature = "cluster")]
pub(crate) mod cluster;
pub(crate) mod disk;
mod expander;
mod hashed;
mod layers;
mod ranked;
pub(crate) mod records;

pub(crate) use bidirectional::BidirectionalBfs;
pub(crate) use breadth_first::{BreadthFirst, OnState};
pub(crate) use layers::Layers;

use expander::Expander;
use layers::{Advance, Goal, Spot};
