//! The successors of one layer, by hash bucket, before their duplicates are dropped.
//!
//! A bucket's records collect in memory, and each full chunk is appended to a scratch file with a
//! link to the chunk before it. So any number of buckets share a few files, memory does not grow
//! with what is written, and a thin layer never touches the disk.

use std::mem::take;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::checksum::{CHECKSUM, checked, checksum};
use super::error::damaged;
use super::file::DataFile;
use super::folder::{Folder, Name};
use super::plan::Partition;
use crate::engine::bfs::records::{HashRange, take_number};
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
    pub(super) fn rewind(&mut self, threads: usize, folder: &Folder) -> Result<(), Error> {
        for number in self.0.len()..threads.min(FILES) {
            let file = DataFile::create(folder.path_of(Name::Spool(number as u64)))?;
            self.0.push((file, AtomicU64::new(0)));
        }
        self.0.iter_mut().for_each(|(_, end)| *end.get_mut() = 0);
        Ok(())
    }

    fn of(&self, thread: usize) -> &(DataFile, AtomicU64) {
        &self.0[thread % FILES]
    }
}

/// The records that one thread has put in one bucket.
#[derive(Default)]
pub(super) struct ChunkList {
    tail: Vec<u8>,
    thread: usize,
    /// The offset and length of the last chunk written. A length of 0 ends the list.
    last: (u64, u64),
    spilled: u64,
}

impl ChunkList {
    pub(super) fn bytes(&self) -> u64 {
        self.spilled + self.tail.len() as u64
    }

    fn spill(&mut self, spool: &Spool) -> Result<(), Error> {
        if self.tail.is_empty() {
            return Ok(());
        }
        let (file, end) = spool.of(self.thread);
        self.spilled += self.tail.len() as u64;
        let len = (self.tail.len() + TRAILER) as u64;
        let offset = end.fetch_add(len, Relaxed);
        self.tail.extend(self.last.0.to_le_bytes());
        self.tail.extend(self.last.1.to_le_bytes());
        self.tail
            .extend(checksum(&[&offset.to_le_bytes()], &self.tail));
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
        let (file, _) = spool.of(self.thread);
        let (mut offset, mut len) = self.last;
        while len > 0 {
            buffer.reserve_exact((len as usize).saturating_sub(buffer.len()));
            buffer.resize(len as usize, 0);
            file.read(offset, buffer)?;
            let chunk = checked(&[&offset.to_le_bytes()], buffer).and_then(|mut link| {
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

/// One thread's means of partitioning the records of a hash range into buckets.
pub(super) struct Partitioner {
    range: HashRange,
    partition: Partition,
    lists: Vec<ChunkList>,
}

/// All the records of a hash range.
pub(super) struct Bucket {
    pub(super) range: HashRange,
    pub(super) lists: Vec<ChunkList>,
}

impl Partitioner {
    pub(super) fn new(range: HashRange, partition: Partition, thread: usize) -> Self {
        let lists = (0..1 << partition.bits).map(|_| ChunkList {
            thread,
            ..ChunkList::default()
        });
        Self {
            range,
            partition,
            lists: lists.collect(),
        }
    }

    /// The most memory that it takes.
    pub(super) fn bytes(&self) -> u64 {
        (self.lists.len() * (self.partition.chunk + size_of::<ChunkList>() + size_of::<Bucket>()))
            as u64
    }

    #[inline(always)]
    pub(super) fn push(&mut self, hash: u64, record: &[u8], spool: &Spool) -> Result<(), Halt> {
        let list = &mut self.lists[self.range.part_of(hash, self.partition.bits)];
        if list.tail.capacity() - list.tail.len() < record.len() + TRAILER {
            Self::make_room(list, self.partition.chunk, spool)?;
        }
        list.tail.extend_from_slice(record);
        Ok(())
    }

    #[cold]
    fn make_room(list: &mut ChunkList, chunk: usize, spool: &Spool) -> Result<(), Halt> {
        list.spill(spool)?;
        list.tail.reserve_exact(chunk);
        Ok(())
    }

    /// Moves all records to disk, and frees their memory.
    pub(super) fn spill(&mut self, spool: &Spool) -> Result<(), Error> {
        self.lists.iter_mut().try_for_each(|list| {
            list.spill(spool)?;
            list.tail = Vec::new();
            Ok(())
        })
    }

    /// The buckets of `partitioners`, which all have one partition, from the highest hashes down.
    pub(super) fn gather(partitioners: &mut [Self]) -> Vec<Bucket> {
        let Some(&Self {
            range, partition, ..
        }) = partitioners.first()
        else {
            return Vec::new();
        };
        let buckets = (0..1 << partition.bits).rev().map(|number| Bucket {
            range: range.part(number, partition.bits),
            lists: partitioners
                .iter_mut()
                .map(|partitioner| take(&mut partitioner.lists[number]))
                .collect(),
        });
        buckets
            .filter(|bucket| bucket.lists.iter().any(|list| list.bytes() > 0))
            .collect()
    }
}
