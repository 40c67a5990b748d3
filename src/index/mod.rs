//! Finding states again: the hash, two indexes, the table of nodes, and prefetching.
//!
//! Both indexes hold positions in a list that someone else owns. [`StateIndex`] is for look-ups
//! one at a time, and can use a ranking. [`Index`] is for look-ups in bulk, where it needs no branch.

mod fronts;
mod groups;
mod lookup;
mod nodes;
mod prefetch;
mod states;

use std::hash::Hash;

pub(crate) use groups::{Index, Vacancy};
pub(crate) use lookup::{Lookup, PLAIN};
pub(crate) use nodes::{NO_PARENT, Node, NodeTable, Place};
pub(crate) use prefetch::{LINE, prefetch, prefetch_owned, warm};
pub(crate) use states::{Key, Slot, StateIndex};

/// The hash of `item`, with every bit depending on all of it.
#[inline]
pub(crate) fn hash<T: Hash + ?Sized>(item: &T) -> u64 {
    // fxhash is one multiplication, so its low bits ignore a key's high bits. Folding a full
    // product brings them down.
    let product = u128::from(fxhash::hash64(item)) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}
