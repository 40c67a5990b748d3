//! The successors of one layer, by hash bucket, before their repeats are dropped.
//!
//! A bucket's records collect in memory, and each full chunk is appended to a scratch file with a
//! link to the chunk before it. So any number of buckets share a few files, memory does not grow
//! with what is written, and a thin layer never touches the disk.

use std::mem::take;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::folder::{CHECKSUM, DataFile, Folder, Name, checked, checksum, damaged};
use super::plan::Deal;
use crate::engine::bfs::records::HashRange;
use crate::engine::bfs::records::take_number;
use crate::runtime::{Error, Halt};

/// Threads take turns at a file, so each has its own up to this many.
const FILES: usize = 8;
/// A chunk ends with the offset and length of the one before it, then a checksum.
const TRAILER: usize = 16 + CHECKSUM;

/// The scratch files, each with its length.
#[derive(Default)]
pub(super) struct Spool(Vec<(DataFile, AtomicU64)>);

impl Spool {
    /// Empties the spool for a new layer. Files keep their space, since overwriting is faster.
    pub(super) fn rewind(&mut self, lanes: usize, folder: &Folder) -> Result<(), Error> {
        for number in self.0.len()..lanes.min(FILES) {
            let file = DataFile::create(folder.path_of(Name::Spool(number as u64)))?;
            self.0.push((file, AtomicU64::new(0)));
        }
        self.0.iter_mut().for_each(|(_, end)| *end.get_mut() = 0);
        Ok(())
    }

    fn of(&self, lane: usize) -> &(DataFile, AtomicU64) {
        &self.0[lane % FILES]
    }
}

/// The records that one lane has put in one bucket.
#[derive(Default)]
pub(super) struct Pile {
    tail: Vec<u8>,
    lane: usize,
    /// The offset and length of the last chunk written. A length of 0 ends the list.
    last: (u64, u64),
    spilled: u64,
}

impl Pile {
    pub(super) fn bytes(&self) -> u64 {
        self.spilled + self.tail.len() as u64
    }

    fn spill(&mut self, spool: &Spool) -> Result<(), Error> {
        if self.tail.is_empty() {
            return Ok(());
        }
        let (file, end) = spool.of(self.lane);
        self.spilled += self.tail.len() as u64;
        let len = (self.tail.len() + TRAILER) as u64;
        let offset = end.fetch_add(len, Relaxed);
        self.tail.extend(self.last.0.to_le_bytes());
        self.tail.extend(self.last.1.to_le_bytes());
        self.tail
            .extend(checksum(&offset.to_le_bytes(), &self.tail));
        file.write(offset, &self.tail)?;
        self.last = (offset, len);
        self.tail.clear();
        Ok(())
    }

    /// Hands every record to `take`, a chunk at a time.
    pub(super) fn read(
        &self,
        spool: &Spool,
        buffer: &mut Vec<u8>,
        take: &mut dyn FnMut(&[u8]) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        take(&self.tail)?;
        let (file, _) = spool.of(self.lane);
        let (mut offset, mut len) = self.last;
        while len > 0 {
            buffer.reserve_exact((len as usize).saturating_sub(buffer.len()));
            buffer.resize(len as usize, 0);
            file.read(offset, buffer)?;
            let chunk = checked(&offset.to_le_bytes(), buffer).and_then(|mut link| {
                let records = link.split_off(..len as usize - TRAILER)?;
                Some((records, take_number(&mut link)?, take_number(&mut link)?))
            });
            let records;
            (records, offset, len) =
                chunk.ok_or_else(|| damaged(&file.path, "it changed while the search ran"))?;
            take(records)?;
        }
        Ok(())
    }
}

/// One lane's means of dealing the records of a hash range into buckets.
pub(super) struct Outbox {
    range: HashRange,
    deal: Deal,
    piles: Vec<Pile>,
}

/// All the records of a hash range.
pub(super) struct Bucket {
    pub(super) range: HashRange,
    pub(super) piles: Vec<Pile>,
}

impl Outbox {
    pub(super) fn new(range: HashRange, deal: Deal, lane: usize) -> Self {
        let piles = (0..1 << deal.bits).map(|_| Pile {
            lane,
            ..Pile::default()
        });
        Self {
            range,
            deal,
            piles: piles.collect(),
        }
    }

    /// The most memory that it takes.
    pub(super) fn bytes(&self) -> u64 {
        (self.piles.len() * (self.deal.chunk + size_of::<Pile>() + size_of::<Bucket>())) as u64
    }

    #[inline(always)]
    pub(super) fn push(&mut self, hash: u64, record: &[u8], spool: &Spool) -> Result<(), Halt> {
        let pile = &mut self.piles[self.range.part_of(hash, self.deal.bits)];
        if pile.tail.capacity() - pile.tail.len() < record.len() + TRAILER {
            Self::make_room(pile, self.deal.chunk, spool)?;
        }
        pile.tail.extend_from_slice(record);
        Ok(())
    }

    #[cold]
    fn make_room(pile: &mut Pile, chunk: usize, spool: &Spool) -> Result<(), Halt> {
        pile.spill(spool)?;
        pile.tail.reserve_exact(chunk);
        Ok(())
    }

    /// Moves all records to disk, and frees their memory.
    pub(super) fn spill(&mut self, spool: &Spool) -> Result<(), Error> {
        self.piles.iter_mut().try_for_each(|pile| {
            pile.spill(spool)?;
            pile.tail = Vec::new();
            Ok(())
        })
    }

    /// The buckets of `outboxes`, which all deal alike, from the highest hashes down.
    pub(super) fn gather(outboxes: &mut [Self]) -> Vec<Bucket> {
        let Some(&Self { range, deal, .. }) = outboxes.first() else {
            return Vec::new();
        };
        let buckets = (0..1 << deal.bits).rev().map(|number| Bucket {
            range: range.part(number, deal.bits),
            piles: outboxes
                .iter_mut()
                .map(|outbox| take(&mut outbox.piles[number]))
                .collect(),
        });
        buckets
            .filter(|bucket| bucket.piles.iter().any(|pile| pile.bytes() > 0))
            .collect()
    }
}
