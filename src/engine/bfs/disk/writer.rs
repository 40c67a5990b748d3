//! Building a segment, in memory for as long as it fits.

use std::mem::take;

use super::checksum::{CHECKSUM, checksum};
use super::file::DataFile;
use super::folder::Folder;
use super::manifest::Span;
use super::segment::{HEADER, Layout, Segment};
use crate::runtime::{Budget, Error, Halt, Watch};

/// The most bytes that wait to be written in one call.
const BUFFER: u64 = 1 << 18;

pub(super) struct Writer {
    segment: Segment,
    /// Bounds the records in memory.
    room: Budget,
    /// Once there is a file: the bytes that wait to follow the `written` ones.
    buffer: Vec<u8>,
    written: u64,
    blocks: u64,
    /// How many bytes at the end of the buffer belong to an unfinished block.
    open: usize,
}

impl Writer {
    /// A segment of the layers `first..=last`, which goes to a file if it outgrows `room` bytes.
    pub(super) fn new(layout: Layout, first: u64, last: u64, room: u64) -> Self {
        let span = Span {
            first,
            last,
            records: 0,
        };
        Self {
            segment: Segment {
                layout,
                span,
                resident: Vec::new(),
                file: None,
            },
            room: Budget::new(room),
            buffer: Vec::new(),
            written: 0,
            blocks: 0,
            open: 0,
        }
    }

    pub(super) fn peak_bytes(&self) -> u64 {
        self.room.peak() + self.buffer.capacity() as u64
    }

    /// Appends `records`, which must follow the earlier ones in order.
    pub(super) fn push(&mut self, records: &[u8], folder: &Folder) -> Result<(), Error> {
        let segment = &mut self.segment;
        segment.span.records += (records.len() / segment.layout.shape.size) as u64;
        if segment.file.is_none() {
            if self
                .room
                .reserve(&mut segment.resident, records.len())
                .is_ok()
            {
                segment.resident.extend_from_slice(records);
                return Ok(());
            }
            let earlier = take(&mut segment.resident);
            self.create_file(folder)?;
            self.write(&earlier)?;
        }
        self.write(records)
    }

    pub(super) fn finish(mut self) -> Result<Segment, Error> {
        if self.open > 0 {
            self.close_block();
        }
        self.flush()?;
        Ok(self.segment)
    }

    /// Gives `segment` a file, if it has none.
    pub(super) fn store(segment: &mut Segment, room: u64, folder: &Folder) -> Result<(), Error> {
        if segment.file.is_none() {
            let mut writer = Self::new(segment.layout, segment.span.first, segment.span.last, room);
            writer.create_file(folder)?;
            writer.write(&segment.resident)?;
            segment.file = writer.finish()?.file;
        }
        Ok(())
    }

    /// Appends the records of two segments. Of a state that is in both it keeps the older record.
    pub(super) fn merge(
        &mut self,
        [older, newer]: [&Segment; 2],
        folder: &Folder,
        watch: &Watch,
    ) -> Result<(), Halt> {
        let shape = older.layout.shape;
        let (mut left, mut right) = (older.reader(), newer.reader());
        let (mut lefts, mut rights) = (0..older.span.records, 0..newer.span.records);
        while !lefts.is_empty() && !rights.is_empty() {
            watch.poll()?;
            let (a, b) = (left.record(lefts.start)?, right.record(rights.start)?);
            let order = shape.order(a, b);
            self.push(if order.is_le() { a } else { b }, folder)?;
            lefts.start += u64::from(order.is_le());
            rights.start += u64::from(order.is_ge());
        }
        left.scan(lefts, watch, |records| self.push(records, folder))?;
        right.scan(rights, watch, |records| self.push(records, folder))
    }

    fn create_file(&mut self, folder: &Folder) -> Result<(), Error> {
        let Segment { layout, span, .. } = self.segment;
        self.segment.file = Some(DataFile::create(folder.path_of(span.name()))?);
        let spare = (self.room.limit / 4).min(BUFFER) as usize;
        self.buffer
            .reserve_exact(spare + HEADER + self.block_bytes() + CHECKSUM);
        self.buffer.extend(&layout.context(span, 0)[..HEADER]);
        Ok(())
    }

    fn block_bytes(&self) -> usize {
        self.segment.layout.per_block() * self.segment.layout.shape.size
    }

    fn write(&mut self, mut records: &[u8]) -> Result<(), Error> {
        let block = self.block_bytes();
        while !records.is_empty() {
            let (part, rest) = records.split_at(records.len().min(block - self.open));
            self.buffer.extend_from_slice(part);
            (self.open, records) = (self.open + part.len(), rest);
            if self.open == block {
                self.close_block();
                if self.buffer.len() + block + CHECKSUM > self.buffer.capacity() {
                    self.flush()?;
                }
            }
        }
        Ok(())
    }

    fn close_block(&mut self) {
        let context = self.segment.layout.context(self.segment.span, self.blocks);
        let records = &self.buffer[self.buffer.len() - take(&mut self.open)..];
        self.buffer.extend(checksum(&[&context], records));
        self.blocks += 1;
    }

    fn flush(&mut self) -> Result<(), Error> {
        if let Some(file) = &self.segment.file {
            file.write(self.written, &self.buffer)?;
            self.written += self.buffer.len() as u64;
            self.buffer.clear();
        }
        Ok(())
    }
}
