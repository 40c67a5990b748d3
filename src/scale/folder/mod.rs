//! The work folder: its files, its manifest and its checkpoints.

mod checkpoint;
mod checksum;
mod error;
mod file;
mod lock;
mod manifest;

pub(super) use checkpoint::Checkpoints;
pub(super) use checksum::{CHECKSUM, checked, checksum};
pub(super) use error::damaged;
pub(super) use file::DataFile;
pub(super) use lock::spool_name;
pub(super) use manifest::{Manifest, Span};
