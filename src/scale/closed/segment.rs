//! A segment: the records of some consecutive layers, in one sorted list.
//!
//! Blocks have a fixed size and hashes are uniform, so any hash can be found in two or three
//! reads, with no index.

use std::ops::Range;
use std::path::PathBuf;

use crate::runtime::{Context, Error, Halt};
use crate::scale::buffer::Buffer;
use crate::scale::folder::{CHECKSUM, DataFile, Span, checked, checksum, damaged};
use crate::scale::record::{HashRange, Shape};

const MAGIC: u64 = u64::from_le_bytes(*b"SSEARCHL");
/// Segments have not changed since the first format.
const VERSION: u64 = 1;
const HEADER: usize = 40;
/// A block holds as many records as fit in this many bytes, and at least one.
const BLOCK: usize = 4096;
/// How many blocks are written in one call.
const WRITE: usize = 32;
/// The most records that a scan takes between looks at the limits.
const SCAN: u64 = 1 << 16;

/// It is in memory, in a file, or both.
pub(crate) struct Segment {
    pub(crate) shape: Shape,
    /// The manifest's mark.
    pub(super) owner: u64,
    pub(crate) span: Span,
    /// Where its file belongs, if there is a work folder.
    pub(super) path: PathBuf,
    pub(super) file: Option<DataFile>,
    /// All the records, or none.
    pub(crate) resident: Buffer,
}

impl Segment {
    pub(super) fn per_block(&self) -> usize {
        (BLOCK / self.shape.size).max(1)
    }

    /// The file's header, with `block` as a sixth field. That is what a block's checksum covers
    /// beside its records, so a block from elsewhere does not pass.
    fn context(&self, block: u64) -> [[u8; 8]; 6] {
        [
            MAGIC,
            VERSION,
            self.owner,
            self.span.first,
            self.span.last,
            block,
        ]
        .map(u64::to_le_bytes)
    }

    /// The length of a file of this many records.
    fn offset(&self, records: u64) -> u64 {
        let checksums = records.div_ceil(self.per_block() as u64);
        (records.saturating_mul(self.shape.size as u64))
            .saturating_add(checksums.saturating_mul(CHECKSUM as u64))
            .saturating_add(HEADER as u64)
    }

    /// The bytes of its records.
    pub(crate) fn bytes(&self) -> u64 {
        self.span.records * self.shape.size as u64
    }

    /// Opens its saved file, and checks all of it.
    pub(super) fn open(mut self, cx: &Context) -> Result<Self, Halt> {
        let path = &self.path;
        if matches!(path.try_exists(), Ok(false)) {
            return Err(damaged(path, "it is missing").into());
        }
        let file = DataFile::open(path.clone())?;
        let (found, expected) = (file.len()?, self.offset(self.span.records));
        if found != expected {
            return Err(damaged(path, format!("found {found} bytes, expected {expected}")).into());
        }
        let mut header = [0; HEADER];
        file.read(0, &mut header)?;
        if !self.context(0).as_flattened().starts_with(&header) {
            return Err(damaged(path, "its header does not match the manifest").into());
        }
        self.file = Some(file);
        self.scan(HashRange::ALL, cx, |_| Ok(()))?;
        Ok(self)
    }

    /// Writes the first `bytes` that are resident to the file, after `written` records in whole blocks.
    pub(super) fn write(&mut self, written: u64, bytes: usize) -> Result<(), Error> {
        // Half a file must not be taken for the segment, so a failure drops it.
        let file = self
            .file
            .take()
            .map_or_else(|| DataFile::create(self.path.clone()), Ok)?;
        file.write(0, &self.context(0).as_flattened()[..HEADER])?;
        let (mut number, mut offset) = (written / self.per_block() as u64, self.offset(written));
        let (block, mut buffer) = (self.per_block() * self.shape.size, Vec::new());
        for blocks in self.resident[..bytes].chunks(block.max(BLOCK * WRITE / block * block)) {
            buffer.clear();
            for records in blocks.chunks(block) {
                buffer.extend_from_slice(records);
                buffer.extend(checksum(self.context(number).as_flattened(), records));
                number += 1;
            }
            file.write(offset, &buffer)?;
            offset += buffer.len() as u64;
        }
        self.file = Some(file);
        Ok(())
    }

    /// Gives it a file, if it has none.
    pub(super) fn store(&mut self) -> Result<(), Error> {
        match self.file {
            Some(_) => Ok(()),
            None => self.write(0, self.resident.len()),
        }
    }

    /// Reads the records into memory.
    pub(super) fn load(&mut self, cx: &Context) -> Result<(), Halt> {
        let mut resident = Buffer::with_capacity(self.bytes() as usize, cx)?;
        self.scan(HashRange::ALL, cx, |records| {
            Ok(resident.append(records, cx)?)
        })?;
        self.resident = resident;
        Ok(())
    }

    /// Hands the records in `range` to `take`, some at a time.
    pub(crate) fn scan(
        &self,
        range: HashRange,
        cx: &Context,
        take: impl FnMut(&[u8]) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let mut reader = self.reader();
        let start = reader.rank(range.first)?;
        let end = range
            .end()
            .map_or(Ok(self.span.records), |end| reader.rank(end))?;
        reader.scan(start..end, cx, take)
    }

    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader {
            segment: self,
            file: self.file.as_ref().filter(|_| self.resident.is_empty()),
            buffer: Vec::new(),
            loaded: 0..0,
        }
    }
}

/// One thread's view of a segment, which remembers the last block read.
pub(crate) struct Reader<'a> {
    segment: &'a Segment,
    /// `None` if the segment is in memory.
    file: Option<&'a DataFile>,
    buffer: Vec<u8>,
    loaded: Range<u64>,
}

impl Reader<'_> {
    /// One or more records from the start of `range`, which must not be empty.
    #[inline]
    fn records(&mut self, range: Range<u64>) -> Result<&[u8], Error> {
        let size = self.segment.shape.size;
        let Some(file) = self.file else {
            let (start, end) = (range.start as usize, range.end as usize);
            return Ok(&self.segment.resident[start * size..end * size]);
        };
        if !self.loaded.contains(&range.start) {
            self.load(file, range.start)?;
        }
        let offset = |at: u64| (at - self.loaded.start) as usize * size;
        Ok(&self.buffer[offset(range.start)..offset(range.end.min(self.loaded.end))])
    }

    #[inline]
    pub(crate) fn record(&mut self, at: u64) -> Result<&[u8], Error> {
        self.records(at..at + 1)
    }

    /// Hands the records at `places` to `take`, some at a time.
    pub(super) fn scan(
        &mut self,
        Range { mut start, end }: Range<u64>,
        cx: &Context,
        mut take: impl FnMut(&[u8]) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let size = self.segment.shape.size;
        while start < end {
            cx.watch.poll()?;
            let records = self.records(start..end.min(start + SCAN))?;
            start += (records.len() / size) as u64;
            take(records)?;
        }
        Ok(())
    }

    /// Loads the block that holds record `at`.
    fn load(&mut self, file: &DataFile, at: u64) -> Result<(), Error> {
        let (segment, per_block) = (self.segment, self.segment.per_block() as u64);
        let block = at / per_block;
        let records = block * per_block..segment.span.records.min((block + 1) * per_block);
        let (start, end) = (segment.offset(records.start), segment.offset(records.end));
        self.loaded = 0..0;
        self.buffer.resize((end - start) as usize, 0);
        file.read(start, &mut self.buffer)?;
        if checked(segment.context(block).as_flattened(), &self.buffer).is_none() {
            let evidence = format!("the checksum of the block at byte {start} does not match");
            return Err(damaged(&file.path, evidence));
        }
        self.loaded = records;
        Ok(())
    }

    /// How many records have a hash below `hash`, by interpolation search.
    fn rank(&mut self, hash: u64) -> Result<u64, Error> {
        let shape = self.segment.shape;
        let (mut places, mut hashes) = (0..self.segment.span.records, 0..u64::MAX);
        let mut tries = 0;
        while !places.is_empty() {
            let len = places.end - places.start;
            // Guesses creep if many states share a hash, so halving takes over.
            let fraction = match tries {
                ..8 => (hash - hashes.start) as f64 / (hashes.end - hashes.start) as f64,
                _ => 0.5,
            };
            let at = places.start + ((len as f64 * fraction) as u64).min(len - 1);
            let found = shape.hash(self.record(at)?);
            if found < hash {
                (places.start, hashes.start) = (at + 1, found);
            } else {
                (places.end, hashes.end) = (at, found);
            }
            tries += 1;
        }
        Ok(places.start)
    }

    /// Where the state that `record` begins with belongs, and whether it is there.
    pub(crate) fn find(&mut self, record: &[u8]) -> Result<(u64, bool), Error> {
        let (shape, end) = (self.segment.shape, self.segment.span.records);
        for at in self.rank(shape.hash(record))?..end {
            let order = shape.order(self.record(at)?, record);
            if order.is_ge() {
                return Ok((at, order.is_eq()));
            }
        }
        Ok((end, false))
    }
}
