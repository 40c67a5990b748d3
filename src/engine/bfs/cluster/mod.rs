//! Breadth-first layers in the memory of several processes.
//!
//! Each process owns a share of the hash buckets ([`shard`]). The processes work in rounds: each
//! expands some of its part of the layer, sends every process one letter with the successors that
//! belong there, and waits for a letter from each ([`member`]). Waiting bounds what is in flight,
//! since timely dataflow, which carries the letters ([`courier`]), has no back-pressure.
//!
//! The sockets are our own ([`handshake`], [`wire`]), because timely's wait for ever on an absent
//! peer and panic on a dead one.

mod courier;
mod handshake;
mod layers;
mod member;
mod post;
mod roster;
mod shard;
mod wire;

pub use roster::Cluster;

pub(crate) use handshake::Terms;
pub(crate) use layers::ClusterLayers;
