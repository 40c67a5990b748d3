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
//! Only [`layers`] knows the problem's types. The rest works on bytes.

mod archive;
mod folder;
mod layers;
mod manifest;
mod plan;
mod segment;
mod sieve;
mod spool;
mod turnover;
mod writer;

pub(crate) use layers::DiskLayers;
