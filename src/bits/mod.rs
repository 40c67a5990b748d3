//! Helpers for states packed into integers.
//!
//! A state that fits in a word is copied, hashed and compared in a cycle or
//! two. These helpers read a word as a set ([`ones`], [`subsets`]) or as a
//! record of small numbers ([`Field`]).

mod field;
pub(crate) mod permutation;
mod sets;
mod word;

pub use field::Field;
pub use sets::{ones, subsets};
pub use word::Word;
