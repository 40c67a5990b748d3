//! Finding states again: the table and its index, the two filters, the hash, and prefetching.

mod bloom;
mod hashing;
mod pareto;
mod prefetch;
mod slots;
mod table;

pub(crate) use bloom::Bloom;
pub(crate) use hashing::hash;
pub(crate) use pareto::{Group, Pareto};
pub(crate) use prefetch::{LINE, prefetch};
pub(crate) use slots::{HashIndex, Key, Vacancy};
pub(crate) use table::{HASHED, Table, are_worth_ranking};
