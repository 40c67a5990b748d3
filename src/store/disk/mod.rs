//! Breadth-first layers in a work folder.
//!
//! Each layer takes two passes. The first expands the current layer and deals the successors into
//! hash buckets, which overflow to disk ([`spool`]). The second takes one bucket at a time, drops
//! its repeats in a table in memory, strikes out the states of earlier layers, and appends the
//! rest to the next layer ([`sieve`]). Finished layers are the only thing saved ([`archive`]).
//!
//! A layer is sorted by a portable hash, and a bucket is a range of that hash. So the files do
//! not depend on the number of buckets, and neither memory nor threads change the result.
//! `docs/format.md` describes them.
//!
//! Only [`layers`] and [`codec`] know the problem's types. The rest works on bytes.

mod archive;
mod codec;
mod folder;
mod identity;
mod layers;
mod manifest;
mod plan;
mod record;
mod segment;
mod sieve;
mod spool;
mod table;
mod turnover;
mod writer;

pub(crate) use codec::Codec;
pub(crate) use layers::DiskLayers;
#[cfg(feature = "cluster")]
pub(crate) use {
    identity::{Identity, take_number},
    plan::SHARE,
    record::Shape,
    table::Table,
};
