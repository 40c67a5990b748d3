//! The processes of a cluster, as [`Peers`](super::peers::Peers) that exchange rounds of messages.
//!
//! Timely dataflow carries the messages ([`transport`]). The sockets are our own ([`handshake`],
//! [`connection`]), because timely's admit anyone, wait for ever on an absent peer and panic on a
//! dead one.

mod connection;
mod exchange;
mod greeting;
mod handshake;
mod hosts;
mod secret;
mod transport;

pub use hosts::Cluster;

pub(crate) use exchange::AllToAll;
