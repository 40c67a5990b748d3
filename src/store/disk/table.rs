//! A set of records in memory.

use super::record::Shape;
use crate::run::{Budget, Limit};
use crate::store::Index;

/// Records are looked up in blocks of at most this many, so that their cache misses overlap.
const BLOCK: usize = 128;

/// Records of distinct states, in order of arrival.
pub(crate) struct Table {
    shape: Shape,
    records: Vec<u8>,
    len: usize,
    index: Index,
}

impl Table {
    pub(crate) fn new(shape: Shape) -> Self {
        Self {
            shape,
            records: Vec::new(),
            len: 0,
            index: Index::default(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn record(&self, at: usize) -> &[u8] {
        &self.records[at * self.shape.size..][..self.shape.size]
    }

    /// The place of the state that `record` begins with.
    #[inline]
    pub(crate) fn find(&self, record: &[u8]) -> Option<usize> {
        let state = &record[..self.shape.width];
        let matches = |at| self.record(at)[..state.len()] == *state;
        self.index.find(self.shape.hash(state), matches).ok()
    }

    /// Drops the oldest `count` records, and expects about as many new ones.
    pub(crate) fn forget(&mut self, count: usize, budget: &Budget) -> Result<(), Limit> {
        let shape = self.shape;
        let kept = self.records[count * shape.size..].chunks_exact(shape.size);
        let hashes = kept.map(|record| shape.hash(record));
        self.index.rebuild(self.len, hashes, budget)?;
        self.records.drain(..count * shape.size);
        self.len -= count;
        Ok(())
    }

    /// Adds the unknown states in `batch`. A known state at place `open` or later keeps the parent
    /// with the least bytes, so the order of arrival never changes a path, and a batch may be
    /// offered twice.
    pub(crate) fn absorb(
        &mut self,
        batch: &[u8],
        open: usize,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let Shape { width, size } = self.shape;
        for block in batch.chunks((2048 / size).clamp(1, BLOCK) * size) {
            self.reserve(block.len() / size, budget)?;
            // With constant sizes, comparing and copying a record are single instructions.
            match (width, size) {
                (4, 4) => self.insert(block, open, Shape::new(4, false)),
                (4, 8) => self.insert(block, open, Shape::new(4, true)),
                (8, 8) => self.insert(block, open, Shape::new(8, false)),
                (8, 16) => self.insert(block, open, Shape::new(8, true)),
                _ => self.insert(block, open, self.shape),
            }
        }
        Ok(())
    }

    fn reserve(&mut self, more: usize, budget: &Budget) -> Result<(), Limit> {
        let shape = self.shape;
        if self.len + more > self.index.capacity() {
            let records = self.records.chunks_exact(shape.size);
            let hashes = records.map(|record| shape.hash(record));
            self.index.rebuild(self.len + more, hashes, budget)?;
        }
        budget.reserve(&mut self.records, more * shape.size)
    }

    #[inline(always)]
    fn insert(&mut self, block: &[u8], open: usize, shape: Shape) {
        let Shape { width, size } = shape;
        let mut hashes = [0; BLOCK];
        for (hash, record) in hashes.iter_mut().zip(block.chunks_exact(size)) {
            *hash = shape.hash(record);
            self.index.prefetch(*hash);
        }
        for (&hash, record) in hashes.iter().zip(block.chunks_exact(size)) {
            let (state, parent) = record.split_at(width);
            let matches = |at: usize| self.records[at * size..][..width] == *state;
            match self.index.find(hash, matches) {
                Err(slot) => {
                    self.index.fill(slot, self.len);
                    self.records.extend_from_slice(record);
                    self.len += 1;
                }
                Ok(at) if size > width && at >= open => {
                    let kept = &mut self.records[at * size + width..][..width];
                    if *parent < *kept {
                        kept.copy_from_slice(parent);
                    }
                }
                Ok(_) => {}
            }
        }
    }
}
