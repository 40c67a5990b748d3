//! Where states live.

mod bucket;
mod cache;
mod dense;
pub(crate) mod disk;
mod frontier;
mod hashed;
mod heap;
mod index;
mod layers;
mod path;
mod queue;
mod tiny;
mod trail;
mod transpositions;
mod tree;

pub(crate) use dense::DenseLayers;
pub(crate) use frontier::{Frontier, Ticket};
pub(crate) use hashed::HashedLayers;
pub(crate) use index::{Index, hash};
pub(crate) use layers::{Advance, Goal, Layers, Scout, Spot};
pub(crate) use path::{Path, Snapshot};
pub(crate) use transpositions::Transpositions;
pub(crate) use tree::{Label, Place, Tree};
