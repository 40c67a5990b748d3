//! The successors of one layer, by hash bucket, before their duplicates are dropped.
//!
//! Each thread collects a bucket's records in a chunk. A full chunk is appended to a scratch file,
//! with a link to the bucket's chunk before it. So any number of buckets share a few files, memory
//! does not grow with what is written, and a thin layer never touches the disk. Without a work
//! folder, the chunks stay in memory.

use std::hint::select_unpredictable;
use std::mem::take;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::index::{LINE, prefetch};
use crate::runtime::{Context, Error, Halt, lock};
use crate::scale::buffer::Buffer;
use crate::scale::folder::{CHECKSUM, DataFile, checked, checksum, damaged, spool_name};
use crate::scale::plan::Partition;
use crate::scale::record::{HashRange, Shape, Share, specialise, take_numbers};

/// A chunk in a file ends with the offset and length of the one before it, then a checksum.
const TRAILER: usize = 16 + CHECKSUM;

/// The scratch files, each with its length. There are none without a work folder.
#[derive(Clone, Default)]
pub(crate) struct Spool(Vec<Arc<(DataFile, AtomicU64)>>);

impl Spool {
    pub(crate) fn create(folder: &Path, threads: usize) -> Result<Self, Error> {
        let create = |number| DataFile::create(folder.join(spool_name(number)));
        // Threads take turns at a file, so a few more files spare them most waits.
        let files =
            (0..(threads * threads).min(8)).map(|number| Ok(Arc::new((create(number)?, 0.into()))));
        files.collect::<Result<_, _>>().map(Self)
    }

    /// Empties the spool for a new layer. Files keep their space, since overwriting is faster.
    pub(super) fn rewind(&self) {
        self.0.iter().for_each(|file| file.1.store(0, Relaxed));
    }
}

/// The records of a hash range.
#[derive(Default)]
pub(super) struct Bucket {
    pub(super) range: HashRange,
    pub(super) bytes: u64,
    /// How many bytes were left when its duplicates were last dropped.
    pub(super) distinct: u64,
    chunks: Vec<Buffer>,
    file: Option<Arc<(DataFile, AtomicU64)>>,
    /// The offset and length of the last chunk written. A length of 0 ends the list.
    last: [u64; 2],
}

impl Bucket {
    /// Takes the records of `chunk`, and leaves it empty. It stays in memory unless it `spills`.
    fn append(&mut self, chunk: &mut Buffer, spills: bool) -> Result<(), Error> {
        self.bytes += chunk.len() as u64;
        match self.file.as_deref() {
            _ if chunk.is_empty() => {}
            Some((file, end)) if spills => {
                let len = (chunk.len() + TRAILER) as u64;
                let offset = end.fetch_add(len, Relaxed);
                chunk.extend(self.last.map(u64::to_le_bytes).as_flattened());
                let checksum = checksum(&offset.to_le_bytes(), chunk);
                chunk.extend(checksum);
                file.write(offset, chunk)?;
                self.last = [offset, len];
                chunk.clear();
            }
            _ => self.chunks.push(take(chunk)),
        }
        Ok(())
    }

    /// Replaces the records of a bucket in memory with the `distinct` ones.
    pub(super) fn replace(&mut self, distinct: Buffer) {
        (self.bytes, self.distinct) = (distinct.len() as u64, distinct.len() as u64);
        self.chunks = vec![distinct];
    }

    /// Hands every record to `take`, a chunk at a time.
    pub(super) fn read(
        &self,
        cx: &Context,
        mut take: impl FnMut(&[u8]) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        for chunk in &self.chunks {
            cx.watch.poll()?;
            take(chunk)?;
        }
        let ([mut offset, mut len], mut buffer) = (self.last, Buffer::default());
        while let (1.., Some((file, _))) = (len, self.file.as_deref()) {
            cx.watch.poll()?;
            if buffer.len() < len as usize {
                drop(buffer);
                buffer = Buffer::zeros(len as usize, cx)?;
            }
            let chunk = &mut buffer[..len as usize];
            file.read(offset, chunk)?;
            let (records, link) = checked(&offset.to_le_bytes(), chunk)
                .and_then(<[u8]>::split_last_chunk::<16>)
                .ok_or_else(|| damaged(&file.path, "it changed while the search ran"))?;
            [offset, len] = take_numbers(&mut &link[..]).unwrap_or_default();
            take(records)?;
        }
        Ok(())
    }
}

/// One thread's means of sorting the records of a hash range: this process's into buckets, which
/// threads share, and the rest into outboxes.
pub(crate) struct Partitioner {
    share: Share,
    range: HashRange,
    partition: Partition,
    pub(super) buckets: Arc<[Mutex<Bucket>]>,
    /// One for each bucket, and then an outbox for each process.
    chunks: Vec<Buffer>,
}

impl Partitioner {
    pub(super) fn new(share: Share, range: HashRange, partition: Partition, spool: &Spool) -> Self {
        let (count, mut files) = (1 << partition.bits, spool.0.iter().cycle());
        let bucket = |number| Bucket {
            range: range.part(number, partition.bits),
            file: files.next().cloned(),
            ..Bucket::default()
        };
        let chunks = (0..count + share.processes as usize).map(|_| Buffer::default());
        Self {
            share,
            range,
            partition,
            buckets: (0..count).map(bucket).map(Mutex::new).collect(),
            chunks: chunks.collect(),
        }
    }

    /// Another thread's way to the same buckets.
    pub(super) fn fork(&self) -> Self {
        let chunks = self.chunks.iter().map(|_| Buffer::default()).collect();
        Self {
            buckets: self.buckets.clone(),
            chunks,
            ..*self
        }
    }

    /// Sends a record on its way to its owner. A repeat does no harm.
    #[inline(always)]
    pub(crate) fn push(&mut self, hash: u64, record: &[u8], cx: &Context) -> Result<(), Halt> {
        let mut number = self.range.part_of(hash, self.partition.bits);
        if self.share.processes > 1 {
            let owner = self.share.owner(hash);
            let outbox = self.buckets.len() + owner as usize;
            number = select_unpredictable(owner == self.share.process, number, outbox);
        }
        let (chunk, needed) = (&mut self.chunks[number], record.len() + TRAILER);
        if chunk.capacity() - chunk.len() < needed {
            let bucket = self.buckets.get(number);
            make_space(chunk, bucket, needed, self.partition.chunk, cx)?;
        }
        // The processor does not foresee writes to this many lists at once.
        prefetch(chunk, chunk.len() + LINE);
        chunk.extend_from_slice(record);
        Ok(())
    }

    pub(super) fn push_all(
        &mut self,
        records: &[u8],
        shape: Shape,
        cx: &Context,
    ) -> Result<(), Halt> {
        specialise!(shape, |shape| {
            let mut records = records.chunks_exact(shape.size);
            records.try_for_each(|record| self.push(shape.hash(record), record, cx))
        })
    }

    pub(super) fn outboxes(&mut self) -> &mut [Buffer] {
        &mut self.chunks[self.buckets.len()..]
    }

    /// Hands its chunks to the buckets. Unless it `spills`, they stay in memory.
    pub(super) fn flush(&mut self, spills: bool) -> Result<(), Error> {
        let mut pairs = self.buckets.iter().zip(&mut self.chunks);
        pairs.try_for_each(|(bucket, chunk)| lock(bucket).append(chunk, spills))
    }

    /// Takes the buckets that have records, from the highest hashes down.
    pub(super) fn take(&self) -> Vec<Bucket> {
        let buckets = self
            .buckets
            .iter()
            .rev()
            .map(|bucket| take(&mut *lock(bucket)));
        buckets.filter(|bucket| bucket.bytes > 0).collect()
    }
}

/// A bucket's chunk is emptied, and has its `whole` length. An outbox grows by what is `needed`.
#[cold]
fn make_space(
    chunk: &mut Buffer,
    bucket: Option<&Mutex<Bucket>>,
    needed: usize,
    whole: usize,
    cx: &Context,
) -> Result<(), Halt> {
    if let Some(bucket) = bucket {
        lock(bucket).append(chunk, true)?;
    }
    Ok(chunk.reserve(bucket.map_or(needed, |_| whole), cx)?)
}
