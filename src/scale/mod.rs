//! Breadth-first search whose layers outgrow this process's memory: on disk, in a cluster, or both.
//!
//! It is one algorithm, with hash-based delayed duplicate detection. A state's hash says which
//! process owns it, and each process holds its share of every layer. A layer takes three steps
//! ([`process`]):
//!
//! 1. Each process expands its share, and the successors go to their owners' buckets ([`open`]).
//! 2. It takes one bucket at a time, drops the duplicates and the states of earlier layers
//!    ([`closed`]), and appends the rest to its share of the next layer.
//! 3. The processes add up their shares, and save a checkpoint together ([`folder`]).
//!
//! A process that is alone has only itself to talk to ([`peers`]). One without a work folder keeps
//! in memory what the others put in files.
//!
//! Invariant: a finished layer holds exactly the states at its depth, in the order of a portable
//! hash. Ties between parents and between goals go by the states' bytes, so neither memory,
//! threads nor processes change a path.
//!
//! `docs/format.md` describes the files. Only [`layers`], [`codec`] and [`fingerprint`] know the
//! problem's types.

mod buffer;
mod closed;
#[cfg(feature = "cluster")]
pub(crate) mod cluster;
mod codec;
mod fingerprint;
mod folder;
mod identity;
mod layers;
mod open;
mod peers;
mod plan;
mod process;
mod record;

pub(crate) use layers::SharedLayers;
pub(crate) use peers::{Alone, Peers};
