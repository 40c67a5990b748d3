//! States as records of bytes, which is how the work folder and the cluster both hold them.

mod codec;
mod identity;
mod record;
mod sort;
mod table;

pub(crate) use codec::codec;
pub(crate) use identity::Identity;
pub(crate) use record::{HashRange, Shape, take_number};
pub(crate) use table::Table;

/// Fewer states than this are not worth waking a thread for.
pub(crate) const SHARE: u64 = 512;
