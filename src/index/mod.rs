//! Hashing and prefetching, which all loops share.

mod groups;
mod prefetch;

pub(crate) use groups::{Index, Vacancy, hash};
pub(crate) use prefetch::{LINE, prefetch, prefetch_owned, warm};
