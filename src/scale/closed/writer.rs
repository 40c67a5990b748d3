//! Building a segment, in memory for as long as it fits.

use std::hint::select_unpredictable;

use super::segment::Segment;
use crate::runtime::{Context, Error, Halt};
use crate::scale::buffer::Buffer;
use crate::scale::record::specialise;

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
    #[inline(always)]
    pub(crate) fn push(&mut self, records: &[u8], cx: &Context) -> Result<(), Halt> {
        if (self.segment.resident.len() + records.len()) as u64 > self.most {
            self.spill()?;
        }
        Ok(self.segment.resident.append(records, cx)?)
    }

    /// Moves the whole blocks to the file.
    fn spill(&mut self) -> Result<(), Error> {
        let segment = &mut self.segment;
        let held = segment.resident.len();
        let whole_blocks = held - held % (segment.per_block() * segment.shape.size);
        segment.write(self.written, whole_blocks)?;
        segment.resident.drain(..whole_blocks);
        self.written += (whole_blocks / segment.shape.size) as u64;
        Ok(())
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
        let (mut lefts, mut rights) = (0..older.span.records, 0..newer.span.records);
        specialise!(older.shape, |shape| {
            while !lefts.is_empty() && !rights.is_empty() {
                cx.watch.poll()?;
                let (a, b) = (left.record(lefts.start)?, right.record(rights.start)?);
                let order = shape.order(a, b);
                self.push(&select_unpredictable(order.is_le(), a, b)[..shape.size], cx)?;
                lefts.start += u64::from(order.is_le());
                rights.start += u64::from(order.is_ge());
            }
        });
        left.scan(lefts, cx, |records| self.push(records, cx))?;
        right.scan(rights, cx, |records| self.push(records, cx))?;
        Ok(self.finish()?)
    }
}
