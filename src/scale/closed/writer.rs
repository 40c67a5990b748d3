//! Building a segment, in memory for as long as it fits.

use std::cmp::Ordering::{Greater, Less};

use super::segment::Segment;
use crate::runtime::{Context, Error, Halt};
use crate::scale::buffer::Buffer;

pub(crate) struct Writer {
    /// Until it is finished, only the records that are not in its file are resident.
    segment: Segment,
    /// The most bytes to keep in memory.
    most: u64,
    written: u64,
}

impl Writer {
    pub(super) fn new(segment: Segment, most: u64) -> Self {
        Self {
            segment,
            most,
            written: 0,
        }
    }

    pub(crate) fn records(&self) -> u64 {
        self.written + (self.segment.resident.len() / self.segment.shape.size) as u64
    }

    /// Appends `records`, which must follow the earlier ones in order. At a limit it appends none.
    #[inline]
    pub(crate) fn push(&mut self, records: &[u8], cx: &Context) -> Result<(), Halt> {
        let segment = &mut self.segment;
        let held = segment.resident.len();
        if (held + records.len()) as u64 > self.most {
            let whole_blocks = held - held % (segment.per_block() * segment.shape.size);
            segment.write(self.written, whole_blocks)?;
            segment.resident.drain(..whole_blocks);
            self.written += (whole_blocks / segment.shape.size) as u64;
        }
        Ok(segment.resident.append(records, cx)?)
    }

    pub(super) fn finish(mut self) -> Result<Segment, Error> {
        self.segment.span.records = self.records();
        if self.segment.file.is_some() {
            self.segment
                .write(self.written, self.segment.resident.len())?;
            self.segment.resident = Buffer::default();
        }
        Ok(self.segment)
    }

    /// The records of two segments, as one. Of a state that is in both it keeps the older record.
    pub(super) fn merge(
        mut self,
        older: &Segment,
        newer: &Segment,
        cx: &Context,
    ) -> Result<Segment, Halt> {
        let (mut left, mut right) = (older.reader(), newer.reader());
        let (mut i, mut j) = (0, 0);
        loop {
            cx.watch.poll()?;
            let order = match (i < older.span.records, j < newer.span.records) {
                (true, true) => older.shape.order(left.record(i)?, right.record(j)?),
                (true, false) => Less,
                (false, true) => Greater,
                (false, false) => return Ok(self.finish()?),
            };
            self.push(
                if order.is_le() {
                    left.record(i)
                } else {
                    right.record(j)
                }?,
                cx,
            )?;
            i += u64::from(order.is_le());
            j += u64::from(order.is_ge());
        }
    }
}
