//! External-memory breadth-first search, with hash-based delayed duplicate detection.
//!
//! Each layer takes two passes ([`next_layer`]). The first expands the current layer and splits the
//! successors into hash buckets, which overflow to disk ([`spool`]). The second takes one bucket at
//! a time, drops its duplicates and the states of earlier layers, and appends the rest to the next
//! layer ([`deduplicator`]).
//!
//! Invariant: a finished layer holds exactly the states at its depth, in the order of a portable
//! hash, and the last checkpoint lists only finished layers ([`closed_list`]).
//!
//! It departs from the textbook in these ways:
//!
//! - A bucket is a range of the hash that layers are sorted by. So the files do not depend on the
//!   number of buckets, and neither memory nor threads change the result.
//! - Whatever fits its share of the memory stays there ([`plan`]).
//! - Moves need not be reversible. Then all layers are kept, merged into a few sorted segments.
//!   A thin layer looks its states up there and scans nothing, after a Bloom filter ([`filter`]).
//!
//! `docs/format.md` describes the files. Only [`layers`] knows the problem's types.

mod checksum;
mod closed_list;
mod deduplicator;
mod error;
mod file;
mod filter;
mod folder;
mod layers;
mod manifest;
mod next_layer;
mod plan;
mod segment;
mod spool;
mod writer;

pub(crate) use layers::DiskLayers;
