//! One process's share of the states.
//!
//! There are [`BUCKETS`] buckets for each process, numbered in the order of their hashes and dealt
//! out in turn. So all processes move through a layer from low hashes to high ones at one pace.

use std::ops::Range;
use std::sync::OnceLock;

use crate::engine::bfs::records::{Shape, Table, take_number};
use crate::runtime::{Budget, Context, Error, Halt, Limit};

const BUCKETS: usize = 256;
/// Messages of fewer bytes than this are not worth waking a thread for.
const PARALLEL: usize = 1 << 16;

/// One thread's successors, by bucket.
pub(super) struct SendBuffer(Vec<Vec<u8>>);

impl SendBuffer {
    pub(super) fn new(processes: usize) -> Self {
        Self(vec![Vec::new(); processes * BUCKETS])
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    #[inline(always)]
    pub(super) fn push(&mut self, hash: u64, record: &[u8], budget: &Budget) -> Result<(), Halt> {
        let bucket = bucket_of(hash, self.0.len());
        budget.reserve(&mut self.0[bucket], record.len())?;
        self.0[bucket].extend_from_slice(record);
        Ok(())
    }

    /// Moves the records for process `to` into `message`. For each of its buckets that has any,
    /// that is its place, a length, and that many bytes.
    pub(super) fn pack(&mut self, to: usize, message: &mut Vec<u8>, budget: &Budget) {
        let processes = self.0.len() / BUCKETS;
        let own = self.0[to..].iter().step_by(processes);
        let lengths = own.map(Vec::len).filter(|&len| len > 0);
        message.reserve_exact(lengths.map(|len| 16 + len).sum());
        for (place, records) in self.0[to..].iter_mut().step_by(processes).enumerate() {
            let len = records.len();
            if len > 0 {
                message.extend((place as u64).to_le_bytes());
                message.extend((len as u64).to_le_bytes());
                message.append(records);
            }
            // Copies of one state can fill a round in one bucket, and the next in another.
            if records.capacity() > 4 * len.max(1 << 10) {
                budget.free(std::mem::take(records));
            }
        }
    }
}

#[inline(always)]
fn bucket_of(hash: u64, buckets: usize) -> usize {
    (((hash >> 32) * buckets as u64) >> 32) as usize
}

struct Bucket {
    table: Table,
    /// The layer being expanded. The records after it are the next layer.
    layer: Range<usize>,
}

pub(super) struct Shard {
    pub(super) shape: Shape,
    pub(super) processes: usize,
    process: usize,
    buckets: Vec<Bucket>,
    /// This process's part of the current layer.
    pub(super) width: usize,
}

impl Shard {
    pub(super) fn new(shape: Shape, process: usize, processes: usize) -> Self {
        let bucket = |_| Bucket {
            table: Table::new(shape),
            layer: 0..0,
        };
        Self {
            shape,
            processes,
            process,
            buckets: (0..BUCKETS).map(bucket).collect(),
            width: 0,
        }
    }

    pub(super) fn stored(&self) -> u64 {
        self.buckets
            .iter()
            .map(|bucket| bucket.table.len() as u64)
            .sum()
    }

    /// The place of the bucket for `record`, if it is this process's.
    fn place(&self, record: &[u8]) -> Option<usize> {
        let bucket = bucket_of(self.shape.hash(record), self.processes * BUCKETS);
        (bucket % self.processes == self.process).then_some(bucket / self.processes)
    }

    /// Adds `record` to the next layer, if it is this process's.
    pub(super) fn insert_own(&mut self, record: &[u8], budget: &Budget) -> Result<(), Limit> {
        match self.place(record) {
            Some(place) => self.buckets[place].table.insert_all(record, 0, budget),
            None => Ok(()),
        }
    }

    /// The parent of `state`, if this process holds it.
    pub(super) fn parent(&self, state: &[u8]) -> Option<&[u8]> {
        let table = &self.buckets[self.place(state)?].table;
        Some(&table.record(table.find(state)?)[self.shape.width..])
    }

    /// The records in `part` of the layer, counted across the buckets in order.
    pub(super) fn layer(&self, mut part: Range<usize>) -> impl Iterator<Item = &[u8]> {
        let slices = self.buckets.iter().map(move |Bucket { table, layer }| {
            let at = |offset: usize| layer.start + offset.min(layer.len());
            let records = table.records(at(part.start)..at(part.end));
            part = part.start.saturating_sub(layer.len())..part.end.saturating_sub(layer.len());
            records
        });
        slices.filter(|records| !records.is_empty())
    }

    /// Adds what [`SendBuffer::pack`] wrote to the next layer. A limit allows a second try.
    pub(super) fn insert_all(&mut self, messages: &[&[u8]], cx: &Context) -> Result<(), Halt> {
        let mut inboxes = vec![Vec::new(); BUCKETS];
        for mut message in messages.iter().copied() {
            while !message.is_empty() {
                let (place, records) = self.unpack(&mut message).ok_or_else(garbled)?;
                inboxes[place].push(records);
            }
        }
        let stop = OnceLock::new();
        let insert_all = |(bucket, inbox): (&mut Bucket, Vec<&[u8]>)| {
            if inbox.is_empty() {
                return;
            }
            // Neighbouring buckets share cache lines, so each is worked on out of place.
            let mut table = std::mem::replace(&mut bucket.table, Table::new(self.shape));
            let insert_all = |records| table.insert_all(records, bucket.layer.end, &cx.budget);
            if let Err(limit) = inbox.into_iter().try_for_each(insert_all) {
                stop.get_or_init(|| limit);
            }
            bucket.table = table;
        };
        let bytes: usize = messages.iter().map(|message| message.len()).sum();

        let jobs = self.buckets.iter_mut().zip(inboxes);
        if bytes >= PARALLEL {
            cx.workers.each(jobs, insert_all);
        } else {
            jobs.for_each(insert_all);
        }

        stop.into_inner().map_or(Ok(()), |limit| Err(limit.into()))
    }

    fn unpack<'a>(&self, message: &mut &'a [u8]) -> Option<(usize, &'a [u8])> {
        let mut number = || usize::try_from(take_number(message)?).ok();
        let (place, len) = (number()?, number()?);
        let sound = place < BUCKETS && len.is_multiple_of(self.shape.size);
        message
            .split_off(..len)
            .filter(|_| sound)
            .map(|records| (place, records))
    }

    /// Makes the next layer current. With `forget`, only the one before it is kept.
    pub(super) fn next_layer(&mut self, forget: bool, budget: &Budget) -> Result<(), Limit> {
        for Bucket { table, layer } in &mut self.buckets {
            if forget && layer.start > 0 {
                table.forget(layer.start, budget)?;
                *layer = 0..layer.len();
            }
        }
        for Bucket { table, layer } in &mut self.buckets {
            *layer = layer.end..table.len();
        }
        self.width = self.buckets.iter().map(|bucket| bucket.layer.len()).sum();
        Ok(())
    }
}

pub(super) fn garbled() -> Error {
    Error::Cluster("a peer sent data that does not fit this search".into())
}
