//! A segment: the records of some consecutive layers, in one sorted list.
//!
//! Blocks have a fixed size and hashes are uniform, so any hash can be found in two or three
//! reads, with no index.

use std::ops::Range;

use super::checksum::{CHECKSUM, checked};
use super::error::damaged;
use super::file::DataFile;
use super::folder::{Folder, VERSION};
use super::manifest::Span;
use crate::engine::bfs::records::Shape;
use crate::runtime::{Error, Halt, Watch};

const MAGIC: &[u8; 8] = b"SSEARCHL";
pub(super) const HEADER: usize = 40;
/// A block holds as many records as fit in this many bytes, and at least one.
pub(super) const BLOCK: usize = 4096;
/// The most records that a scan takes between looks at the limits.
const SCAN: u64 = 1 << 16;

/// What the segments of one search share.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) shape: Shape,
    /// The digest of the search's identity.
    pub(super) owner: u64,
}

impl Layout {
    pub(super) fn per_block(self) -> usize {
        (BLOCK / self.shape.size).max(1)
    }

    /// The start of a segment's file, with `block` as a sixth field. That is what a block's
    /// checksum covers beside its records, so a block from elsewhere does not pass.
    pub(super) fn context(self, span: Span, block: u64) -> [u8; HEADER + 8] {
        let magic = u64::from_le_bytes(*MAGIC);
        let fields = [magic, VERSION, self.owner, span.first, span.last, block];
        let bytes = fields.map(u64::to_le_bytes);
        std::array::from_fn(|i| bytes[i / 8][i % 8])
    }

    /// The length of a file of this many records.
    fn bytes(self, records: u64) -> u64 {
        let checksums = records.div_ceil(self.per_block() as u64);
        (records.saturating_mul(self.shape.size as u64))
            .saturating_add(checksums.saturating_mul(CHECKSUM as u64))
            .saturating_add(HEADER as u64)
    }
}

/// It is in memory, in a file, or both.
pub(super) struct Segment {
    pub(super) layout: Layout,
    pub(super) span: Span,
    /// All the records, or none.
    pub(super) resident: Vec<u8>,
    pub(super) file: Option<DataFile>,
}

impl Segment {
    /// Opens a saved segment, and checks all of it.
    pub(super) fn open(
        folder: &Folder,
        layout: Layout,
        span: Span,
        watch: &Watch,
    ) -> Result<Self, Halt> {
        let path = folder.path_of(span.name());
        if matches!(path.try_exists(), Ok(false)) {
            return Err(damaged(&path, "it is missing").into());
        }
        let file = DataFile::open(path)?;
        let (found, expected) = (file.len()?, layout.bytes(span.records));
        if found != expected {
            let evidence = format!("found {found} bytes, expected {expected}");
            return Err(damaged(&file.path, evidence).into());
        }
        let mut header = [0; HEADER];
        file.read(0, &mut header)?;
        if header != layout.context(span, 0)[..HEADER] {
            return Err(damaged(&file.path, "its header does not match the manifest").into());
        }
        let segment = Self {
            layout,
            span,
            resident: Vec::new(),
            file: Some(file),
        };
        segment.reader().scan(0..span.records, watch, |_| Ok(()))?;
        Ok(segment)
    }

    /// The bytes of its records.
    pub(super) fn bytes(&self) -> u64 {
        self.span.records * self.layout.shape.size as u64
    }

    /// Reads the records into memory.
    pub(super) fn make_resident(&mut self, watch: &Watch) -> Result<(), Halt> {
        let mut resident = Vec::with_capacity(self.bytes() as usize);
        self.reader().scan(0..self.span.records, watch, |records| {
            resident.extend_from_slice(records);
            Ok(())
        })?;
        self.resident = resident;
        Ok(())
    }

    pub(super) fn reader(&self) -> Reader<'_> {
        Reader {
            segment: self,
            file: self.file.as_ref().filter(|_| self.resident.is_empty()),
            buffer: Vec::new(),
            loaded: 0..0,
        }
    }
}

/// One thread's view of a segment, which remembers the last block read.
pub(super) struct Reader<'a> {
    segment: &'a Segment,
    /// `None` if the segment is in memory.
    file: Option<&'a DataFile>,
    buffer: Vec<u8>,
    loaded: Range<u64>,
}

impl Reader<'_> {
    /// One or more records from the start of `range`, which must not be empty.
    #[inline]
    pub(super) fn records(&mut self, range: Range<u64>) -> Result<&[u8], Error> {
        let size = self.segment.layout.shape.size;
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
    pub(super) fn record(&mut self, at: u64) -> Result<&[u8], Error> {
        self.records(at..at + 1)
    }

    /// Hands the records in `range` to `take`, some at a time.
    pub(super) fn scan(
        &mut self,
        mut range: Range<u64>,
        watch: &Watch,
        mut take: impl FnMut(&[u8]) -> Result<(), Error>,
    ) -> Result<(), Halt> {
        let size = self.segment.layout.shape.size;
        while !range.is_empty() {
            watch.check()?;
            let records = self.records(range.start..range.end.min(range.start + SCAN))?;
            range.start += (records.len() / size) as u64;
            take(records)?;
        }
        Ok(())
    }

    /// Loads the block that holds record `at`.
    fn load(&mut self, file: &DataFile, at: u64) -> Result<(), Error> {
        let Segment { layout, span, .. } = *self.segment;
        let per_block = layout.per_block() as u64;
        let block = at / per_block;
        let records = block * per_block..span.records.min((block + 1) * per_block);
        let (start, end) = (layout.bytes(records.start), layout.bytes(records.end));
        self.loaded = 0..0;
        self.buffer.resize((end - start) as usize, 0);
        file.read(start, &mut self.buffer)?;
        if checked(&[&layout.context(span, block)], &self.buffer).is_none() {
            let evidence = format!("the checksum of the block at byte {start} does not match");
            return Err(damaged(&file.path, evidence));
        }
        self.loaded = records;
        Ok(())
    }

    /// How many records have a hash below `hash`.
    pub(super) fn rank(&mut self, hash: u64) -> Result<u64, Error> {
        let shape = self.segment.layout.shape;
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

    /// The place of the state that `record` begins with.
    pub(super) fn find(&mut self, record: &[u8]) -> Result<Option<u64>, Error> {
        let shape = self.segment.layout.shape;
        for at in self.rank(shape.hash(record))?..self.segment.span.records {
            let order = shape.order(self.record(at)?, record);
            if order.is_ge() {
                return Ok(order.is_eq().then_some(at));
            }
        }
        Ok(None)
    }
}
