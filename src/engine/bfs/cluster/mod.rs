//! Hash-distributed breadth-first search, in bulk-synchronous rounds.
//!
//! Each process owns a share of the hash buckets ([`shard`]). In a round it expands some of its
//! part of the layer, sends every process one message with the successors that belong there, and
//! waits for a message from each ([`process`], [`exchange`]).
//!
//! Invariant: a state is stored only by the owner of its bucket, and no process begins a layer
//! until every successor of the one before has arrived.
//!
//! It departs from the textbook in these ways:
//!
//! - A layer takes as many rounds as its successors fill. That bounds what is in flight, since
//!   timely dataflow, which carries the messages ([`transport`]), has no back-pressure.
//! - Ties between parents and between goals go by the states' bytes, not by arrival, so the path
//!   is the same for any number of processes.
//!
//! The sockets are our own ([`handshake`], [`connection`]), because timely's wait for ever on an
//! absent peer and panic on a dead one.

mod connection;
mod exchange;
mod handshake;
mod hosts;
mod layers;
mod process;
mod shard;
mod transport;

pub use hosts::Cluster;

pub(crate) use handshake::Terms;
pub(crate) use layers::ClusterLayers;
