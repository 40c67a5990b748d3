//! From a bucket of successors to the new states among them.

use super::closed_list::ClosedList;
use super::plan::Plan;
use super::segment::{BLOCK, Segment};
use super::spool::{Bucket, Partitioner, Spool};
use crate::engine::bfs::records::{HashRange, Shape, Table};
use crate::runtime::{Budget, Halt, Limit, Watch};

/// Looking a state up costs about as much as scanning this many records.
const LOOKUP_IN_MEMORY: u64 = 8;
const LOOKUP_ON_DISK: u64 = 512;
/// Only states of one hash could overflow a range this narrow.
const FINEST: u32 = 48;

pub(super) enum Deduplicated {
    /// The records of the bucket's new states, in the order of a layer.
    Fresh(Vec<u8>),
    /// The bucket was too large. These are its parts, from the highest hashes down.
    Split(Vec<Bucket>),
}

/// One thread's working memory.
pub(super) struct Deduplicator {
    thread: usize,
    shape: Shape,
    plan: Plan,
    table: Table,
    budget: Budget,
    chunk: Vec<u8>,
    /// The most bytes held at once.
    pub(super) peak: u64,
}

impl Deduplicator {
    pub(super) fn new(thread: usize, shape: Shape, plan: Plan) -> Self {
        Self {
            thread,
            shape,
            plan,
            table: Table::new(shape),
            budget: Budget::new(plan.table()),
            chunk: Vec::new(),
            peak: 0,
        }
    }

    /// Drops the duplicates in `bucket`, and the states that are in `closed`. It leaves the
    /// bucket as it was, so it can be called again after a limit.
    pub(super) fn deduplicate(
        &mut self,
        bucket: &Bucket,
        closed: &ClosedList,
        spool: &Spool,
        watch: &Watch,
    ) -> Result<Deduplicated, Halt> {
        match self.load(bucket, spool, watch) {
            Err(Halt::Limit(Limit::Memory | Limit::States)) if bucket.range.bits < FINEST => {
                return self.split(bucket, spool, watch).map(Deduplicated::Split);
            }
            loaded => loaded?,
        }
        let known = self.known(closed, bucket.range, watch)?;
        let fresh = self.sorted(bucket.range, &known);
        self.note((known.len() + fresh.len() + fresh.len() / self.shape.size * 8) as u64);
        Ok(Deduplicated::Fresh(fresh))
    }

    fn note(&mut self, extra: u64) {
        let buffers = self.chunk.capacity() + BLOCK.max(self.shape.size);
        self.peak = self.peak.max(self.budget.peak() + buffers as u64 + extra);
    }

    fn load(&mut self, bucket: &Bucket, spool: &Spool, watch: &Watch) -> Result<(), Halt> {
        self.table.forget(self.table.len(), &self.budget)?;
        bucket.lists.iter().try_for_each(|list| {
            list.read(spool, &mut self.chunk, &mut |records| {
                watch.check()?;
                Ok(self.table.insert_all(records, 0, &self.budget)?)
            })
        })
    }

    fn split(
        &mut self,
        bucket: &Bucket,
        spool: &Spool,
        watch: &Watch,
    ) -> Result<Vec<Bucket>, Halt> {
        let shape = self.shape;
        self.table = Table::new(shape);
        self.budget.refund_down_to(0);
        let bytes: u64 = bucket.lists.iter().map(|list| list.bytes()).sum();
        let partition = self.plan.split(bytes / shape.size as u64);
        let mut partitioner = Partitioner::new(bucket.range, partition, self.thread);
        for list in &bucket.lists {
            list.read(spool, &mut self.chunk, &mut |records| {
                watch.check()?;
                let mut records = records.chunks_exact(shape.size);
                records.try_for_each(|record| partitioner.push(shape.hash(record), record, spool))
            })?;
        }
        partitioner.spill(spool)?;
        self.note(partitioner.bytes());
        Ok(Partitioner::gather(&mut [partitioner]))
    }

    /// Which of the table's states are in `closed`.
    fn known(
        &self,
        closed: &ClosedList,
        range: HashRange,
        watch: &Watch,
    ) -> Result<Vec<bool>, Halt> {
        let mut known = vec![false; self.table.len()];
        let mut suspects: Vec<_> = (0..known.len() as u32).collect();
        if let Some(filter) = &closed.filter {
            suspects
                .retain(|&at| filter.may_contain(self.shape.hash(self.table.record(at as usize))));
        }
        // Most duplicates are recent, and recent segments are small.
        for segment in closed.reachable().iter().rev() {
            self.mark_known(segment, range, &suspects, &mut known, watch)?;
            // Without a filter the segments are mostly scanned, and then this would not pay.
            if closed.filter.is_some() {
                suspects.retain(|&at| !known[at as usize]);
            }
        }
        Ok(known)
    }

    /// Marks the `suspects` that are in `segment`, by look-ups or by a scan, whichever is cheaper.
    fn mark_known(
        &self,
        segment: &Segment,
        range: HashRange,
        suspects: &[u32],
        known: &mut [bool],
        watch: &Watch,
    ) -> Result<(), Halt> {
        let mut reader = segment.reader();
        let lookup = if segment.resident.is_empty() {
            LOOKUP_ON_DISK
        } else {
            LOOKUP_IN_MEMORY
        };
        if suspects.len() as u64 * lookup <= segment.span.records >> range.bits {
            for at in suspects.iter().map(|&at| at as usize) {
                watch.poll()?;
                known[at] = known[at] || reader.find(self.table.record(at))?.is_some();
            }
            return Ok(());
        }
        let places = reader.rank(range.first)?..match range.last().checked_add(1) {
            Some(beyond) => reader.rank(beyond)?,
            None => segment.span.records,
        };
        reader.scan(places, watch, |records| {
            self.table.mark(records, known);
            Ok(())
        })
    }

    /// The table's records that are not `known`, in the order of a layer.
    fn sorted(&self, range: HashRange, known: &[bool]) -> Vec<u8> {
        let record = |key: u64| self.table.record(key as u32 as usize);
        // A key is 32 bits of a hash above a place in the table. Plain numbers sort fastest.
        let mut keys = vec![0; known.iter().filter(|&&known| !known).count() + 1];
        let mut count = 0;
        for (at, &known) in known.iter().enumerate() {
            keys[count] = at as u64;
            count += usize::from(!known);
        }
        keys.pop();
        for key in &mut keys {
            *key |= range.position(self.shape.hash(record(*key))) << 32;
        }
        keys.sort_unstable();
        for ties in keys
            .chunk_by_mut(|a, b| a >> 32 == b >> 32)
            .filter(|ties| ties.len() > 1)
        {
            ties.sort_unstable_by(|&a, &b| self.shape.order(record(a), record(b)));
        }
        self.table
            .gather(keys.iter().map(|&key| key as u32 as usize))
    }
}
