//! Fast, exact state-space search.

pub mod bits;
#[cfg(feature = "puzzles")]
pub mod puzzles;

pub use petgraph;
