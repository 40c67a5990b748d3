//! Beam search, with beams of one width or of doubling widths, and large-neighbourhood search.
//!
//! Begin with [`pass`], which holds the loop.

mod layer;
mod lns;
mod pass;
mod pruning;
mod stretch;
mod tree;
mod widening;

pub(crate) use lns::with_lns;
pub(crate) use widening::Beams;
