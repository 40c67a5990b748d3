//! Finding states again: the hash, two indexes, the table of nodes, and prefetching.
//!
//! Both indexes hold positions in a list that someone else owns. [`StateIndex`] is for look-ups
//! one at a time, and can use a ranking. [`Index`] is for look-ups in bulk, where it needs no branch.

mod bloom;
mod fronts;
mod groups;
mod hashing;
mod lookup;
mod nodes;
mod pareto;
mod prefetch;
mod slots;
mod states;
mod table;

pub(crate) use bloom::Bloom;
pub(crate) use groups::{Index, Vacancy as OldVacancy};
pub(crate) use hashing::{hash, rough_hash};
pub(crate) use lookup::{Lookup, PLAIN};
pub(crate) use nodes::{NO_PARENT, Node, NodeTable, Place};
pub(crate) use pareto::{Group, Pareto};
pub(crate) use prefetch::{LINE, prefetch, prefetch_owned, warm};
pub(crate) use slots::{HashIndex, Key, Vacancy};
pub(crate) use states::{Key as OldKey, Slot, StateIndex};
pub(crate) use table::{HASHED, Table, are_worth_ranking};
