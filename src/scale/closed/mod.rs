//! The closed list: this process's share of the finished layers, in sorted segments.

mod closed_list;
mod segment;
mod writer;

pub(super) use closed_list::ClosedList;
pub(super) use segment::Segment;
pub(super) use writer::Writer;
