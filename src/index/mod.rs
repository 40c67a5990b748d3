//! Finding states again: the table and its index, the two filters, the hash, and prefetching.

mod bloom;
mod hashing;
mod linear;
mod pareto;
mod prefetch;
mod sieve;
mod slots;
mod swiss;
mod table;

pub(crate) use bloom::Bloom;
pub(crate) use hashing::hash;
pub(crate) use pareto::{Group, Pareto};
pub(crate) use prefetch::{AHEAD, LINE, prefetch};
pub(crate) use sieve::Recent;
pub(crate) use slots::{HashIndex, Key};
pub(crate) use swiss::Vacancy;
pub(crate) use table::{HASHED, Table, are_worth_ranking};
