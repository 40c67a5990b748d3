//! The open list: the successors of one layer, on their way to becoming the next.

mod bucket;
mod deduplication;
mod expansion;
mod table;
mod threads;

pub(super) use bucket::Spool;
pub(super) use deduplication::Deduplication;
pub(super) use expansion::Expansion;
