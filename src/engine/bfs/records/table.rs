//! A set of records in memory.

use std::ops::Range;

use super::record::Shape;
use crate::index::prefetch;
use crate::index::{Index, OldVacancy};
use crate::runtime::{Budget, Limit};

/// Records are looked up in blocks of at most this many, so that their cache misses overlap.
const BLOCK: usize = 128;

/// Compiles `$body` again for each common shape. With constant sizes, comparing and copying a
/// record are single instructions.
macro_rules! specialise {
    ($of:expr, |$shape:ident| $body:expr) => {
        specialise!($of, |$shape| $body, (4, 4), (4, 8), (8, 8), (8, 16), (16, 16), (16, 32))
    };
    ($of:expr, |$shape:ident| $body:expr, $(($width:literal, $size:literal)),*) => {
        match $of {
            $($shape @ Shape { width: $width, size: $size } => $body,)*
            $shape => $body,
        }
    };
}

/// The hash for the index. A table's records share the top bits of their own hash, however many
/// their bucket fixes, and would crowd into a few groups. A product refills those from below.
#[inline(always)]
fn scatter(record: &[u8], shape: Shape) -> u64 {
    shape.hash(record).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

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
        self.records(at..at + 1)
    }

    #[inline]
    pub(crate) fn records(&self, places: Range<usize>) -> &[u8] {
        &self.records[places.start * self.shape.size..places.end * self.shape.size]
    }

    /// The place of the state that `record` begins with.
    #[cfg(feature = "cluster")]
    #[inline]
    pub(crate) fn find(&self, record: &[u8]) -> Option<usize> {
        self.locate(scatter(record, self.shape), record, self.shape)
            .ok()
    }

    /// Drops the oldest `count` records, and expects about as many new ones.
    pub(crate) fn forget(&mut self, count: usize, budget: &Budget) -> Result<(), Limit> {
        let shape = self.shape;
        let kept = self.records[count * shape.size..].chunks_exact(shape.size);
        let hashes = kept.map(|record| scatter(record, shape));
        self.index
            .rebuild(Index::doubling(self.len), hashes, budget)?;
        self.records.drain(..count * shape.size);
        self.len -= count;
        Ok(())
    }

    /// Adds the unknown states in `batch`. A known state at place `open` or later keeps the parent
    /// with the least bytes, so the order of arrival never changes a path, and a batch may be
    /// offered twice.
    pub(crate) fn insert_all(
        &mut self,
        batch: &[u8],
        open: usize,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let size = self.shape.size;
        for block in batch.chunks((2048 / size).clamp(1, BLOCK) * size) {
            self.reserve(block.len() / size, budget)?;
            specialise!(self.shape, |shape| self.insert(block, open, shape));
        }
        Ok(())
    }

    /// Sets the flag in `known` of each state that is also in `batch`.
    pub(crate) fn mark(&self, batch: &[u8], known: &mut [bool]) {
        for block in batch.chunks(BLOCK * self.shape.size) {
            specialise!(self.shape, |shape| {
                let misses = self.screen(block, shape, |at, hit| known[at] |= hit);
                for (hash, record) in misses.of(block, shape) {
                    if let Ok(at) = self.locate(hash, record, shape) {
                        known[at] = true;
                    }
                }
            });
        }
    }

    /// The records with these places, in a list.
    pub(crate) fn gather(&self, places: impl ExactSizeIterator<Item = usize>) -> Vec<u8> {
        let mut list = Vec::with_capacity(places.len() * self.shape.size);
        specialise!(self.shape, |shape| for at in places {
            list.extend_from_slice(&self.records[at * shape.size..][..shape.size]);
        });
        list
    }

    fn reserve(&mut self, more: usize, budget: &Budget) -> Result<(), Limit> {
        let shape = self.shape;
        if self.len + more > self.index.capacity() {
            let records = self.records.chunks_exact(shape.size);
            let hashes = records.map(|record| scatter(record, shape));
            self.index
                .rebuild(Index::doubling(self.len + more), hashes, budget)?;
        }
        budget.reserve(&mut self.records, more * shape.size)
    }

    #[inline(always)]
    fn holds(&self, at: usize, record: &[u8], shape: Shape) -> bool {
        self.records[at * shape.size..][..shape.width] == record[..shape.width]
    }

    #[inline(always)]
    fn locate(&self, hash: u64, record: &[u8], shape: Shape) -> Result<usize, OldVacancy> {
        self.index.find(hash, |at| self.holds(at, record, shape))
    }

    /// Compares each record of `block` with the index's first guess, tells `seen` the place and
    /// whether it was right, and returns the records that need a full look-up.
    ///
    /// Most records are repeats. Dropping them without a branch spares the processor a wrong
    /// prediction for each, and lets it fetch many at once.
    #[inline(always)]
    fn screen(&self, block: &[u8], shape: Shape, mut seen: impl FnMut(usize, bool)) -> Misses {
        let mut misses = Misses {
            hashes: [0; BLOCK],
            numbers: [0; BLOCK],
            count: 0,
        };
        for (hash, record) in misses.hashes.iter_mut().zip(block.chunks_exact(shape.size)) {
            *hash = scatter(record, shape);
            self.index.prefetch(*hash);
        }
        if self.len == 0 {
            (misses.numbers, misses.count) =
                (std::array::from_fn(|i| i as u8), block.len() / shape.size);
            return misses;
        }
        let mut guesses = [0; BLOCK];
        for (guess, &hash) in guesses
            .iter_mut()
            .zip(&misses.hashes[..block.len() / shape.size])
        {
            *guess = self.index.guess(hash) as u32;
            prefetch(&self.records, *guess as usize * shape.size);
        }
        for (number, (record, &at)) in block.chunks_exact(shape.size).zip(&guesses).enumerate() {
            let at = at as usize;
            let hit = self.holds(at, record, shape);
            seen(at, hit);
            misses.numbers[misses.count % BLOCK] = number as u8;
            // A repeat may still bring a lesser parent.
            let settled = hit & !self.is_improved_by(at, record, shape);
            misses.count += usize::from(!settled);
        }
        misses
    }

    /// Whether `record` has a parent with lesser bytes than the one at place `at`.
    #[inline(always)]
    fn is_improved_by(&self, at: usize, record: &[u8], shape: Shape) -> bool {
        let kept = &self.records[at * shape.size..][..shape.size];
        match (&record[shape.width..], &kept[shape.width..]) {
            ([], _) => false,
            // The order of the bytes, without a call to `memcmp`.
            (new, kept) => match (new.try_into(), kept.try_into()) {
                (Ok(new), Ok(kept)) => u64::from_be_bytes(new) < u64::from_be_bytes(kept),
                _ => new < kept,
            },
        }
    }

    #[inline(always)]
    fn insert(&mut self, block: &[u8], open: usize, shape: Shape) {
        let size = shape.size;
        for (hash, record) in self.screen(block, shape, |_, _| {}).of(block, shape) {
            match self.locate(hash, record, shape) {
                Err(slot) => {
                    self.index.fill(slot, self.len);
                    self.records.extend_from_slice(record);
                    self.len += 1;
                }
                Ok(at) if at >= open && self.is_improved_by(at, record, shape) => {
                    self.records[at * size..][..size].copy_from_slice(record);
                }
                Ok(_) => {}
            }
        }
    }
}

/// The hashes of a block's records, and the numbers of those that need a full look-up.
struct Misses {
    hashes: [u64; BLOCK],
    numbers: [u8; BLOCK],
    count: usize,
}

impl Misses {
    #[inline(always)]
    fn of<'a>(&self, block: &'a [u8], shape: Shape) -> impl Iterator<Item = (u64, &'a [u8])> {
        self.numbers[..self.count].iter().map(move |&number| {
            let number = usize::from(number) % BLOCK;
            (
                self.hashes[number],
                &block[number * shape.size..][..shape.size],
            )
        })
    }
}
