//! The second step of a layer: from the buckets to this process's share of the next layer.

use super::bucket::{Bucket, Partitioner, Spool};
use super::table::Table;
use super::threads::each;
use crate::runtime::{Context, Halt, Limit};
use crate::scale::buffer::Buffer;
use crate::scale::closed::{ClosedList, Segment, Writer};
use crate::scale::plan::Plan;
use crate::scale::record::{HashRange, Share, specialise};

/// Looking a state up costs about as much as scanning this many records.
const LOOKUP_IN_MEMORY: u64 = 8;
const LOOKUP_ON_DISK: u64 = 512;
/// Only states of one hash could overflow a range this narrow.
const FINEST: u32 = 48;

enum Deduplicated {
    Fresh(Buffer),
    Split(Vec<Bucket>),
}

pub(crate) struct Deduplication {
    pub(crate) plan: Plan,
    /// The buckets that are left, from the highest hashes down.
    pending: Vec<Bucket>,
    /// One for each thread.
    deduplicators: Vec<Deduplicator>,
    pub(crate) layer: Writer,
}

impl Deduplication {
    pub(super) fn new(pending: Vec<Bucket>, plan: Plan, closed: &ClosedList) -> Self {
        let depth = closed.manifest.layers;
        Self {
            plan,
            pending,
            deduplicators: (0..plan.threads).map(|_| Deduplicator::new(plan)).collect(),
            layer: closed.writer(depth, depth, plan),
        }
    }

    /// Works until all is done, or the step is over.
    pub(crate) fn advance(
        &mut self,
        closed: &ClosedList,
        spool: &Spool,
        cx: &Context,
    ) -> Result<(), Halt> {
        while !self.pending.is_empty() {
            self.take_lowest(closed, spool, cx)?;
            // With no allowance left this may be the last step, and it should save the layer.
            if cx.until > cx.expanded && cx.watch.is_overdue() {
                return Err(Halt::Pause);
            }
        }
        Ok(())
    }

    /// Has each thread take one of the lowest buckets.
    fn take_lowest(
        &mut self,
        closed: &ClosedList,
        spool: &Spool,
        cx: &Context,
    ) -> Result<(), Halt> {
        let jobs = self.deduplicators.iter_mut().zip(self.pending.iter().rev());
        let results = each(cx, jobs, |(deduplicator, bucket)| {
            match deduplicator.fresh(bucket, closed, true, cx) {
                Err(Halt::Limit(Limit::Memory))
                    if closed.folder.is_some() && bucket.range.bits < FINEST =>
                {
                    deduplicator
                        .split(bucket, spool, cx)
                        .map(Deduplicated::Split)
                }
                fresh => fresh.map(Deduplicated::Fresh),
            }
        })?;
        let mut in_order = true;
        for (at, result) in (0..self.pending.len()).rev().zip(results) {
            match result {
                Deduplicated::Fresh(records) if in_order => {
                    self.layer.push(&records, cx)?;
                    self.pending.pop();
                }
                // The parts of a lower bucket must be written first, so this one is done again.
                Deduplicated::Fresh(_) => {}
                Deduplicated::Split(parts) => {
                    self.pending.splice(at..=at, parts);
                    in_order = false;
                }
            }
        }
        Ok(())
    }
}

/// One thread's working memory.
pub(super) struct Deduplicator {
    plan: Plan,
    table: Table,
}

impl Deduplicator {
    pub(super) fn new(plan: Plan) -> Self {
        Self {
            plan,
            table: Table::new(plan.shape, plan.capacity() as usize),
        }
    }

    /// The records of `bucket` without the duplicates, and without the states that are in `closed`.
    /// If they are to be `sorted`, they have the order of a layer.
    pub(super) fn fresh(
        &mut self,
        bucket: &Bucket,
        closed: &ClosedList,
        sorted: bool,
        cx: &Context,
    ) -> Result<Buffer, Halt> {
        self.table.clear();
        bucket.read(cx, |records| Ok(self.table.insert_all(records, cx)?))?;
        let mut places = self.unknown(closed, bucket.range, cx)?;
        let mut fresh = Buffer::with_capacity(places.len() * self.plan.shape.size, cx)?;
        specialise!(self.plan.shape, |shape| {
            let record = |key: u64| self.table.record(key as u32 as usize, shape);
            if sorted {
                // A key is 32 bits of a hash above a place in the table. Plain numbers sort fastest.
                for key in places.iter_mut() {
                    *key |= bucket.range.position(shape.hash(record(*key))) << 32;
                }
                self.sort(&mut places);
            }
            places
                .iter()
                .for_each(|&key| fresh.extend_from_slice(record(key)));
        });
        Ok(fresh)
    }

    fn sort(&self, keys: &mut [u64]) {
        let shape = self.plan.shape;
        let record = |key: u64| self.table.record(key as u32 as usize, shape);
        keys.sort_unstable();
        for ties in keys
            .chunk_by_mut(|a, b| a >> 32 == b >> 32)
            .filter(|ties| ties.len() > 1)
        {
            ties.sort_unstable_by(|&a, &b| shape.order(record(a), record(b)));
        }
    }

    /// The parts of a `bucket` that has overflowed the table, from the highest hashes down.
    fn split(&mut self, bucket: &Bucket, spool: &Spool, cx: &Context) -> Result<Vec<Bucket>, Halt> {
        *self = Self::new(self.plan);
        let shape = self.plan.shape;
        let partition = self.plan.split(bucket.bytes / shape.size as u64);
        let mut parts = Partitioner::new(Share::WHOLE, bucket.range, partition, spool);
        bucket.read(cx, |records| parts.push_all(records, shape, cx))?;
        parts.flush(true)?;
        Ok(parts.take())
    }

    /// The places of the table's states that are not in `closed`.
    fn unknown(
        &self,
        closed: &ClosedList,
        range: HashRange,
        cx: &Context,
    ) -> Result<Buffer<u64>, Halt> {
        let (shape, len) = (self.plan.shape, self.table.len);
        let mut known = Buffer::zeros(len + 1, cx)?;
        // First the states that may be known, and in the end those that are not.
        let mut places = Buffer::with_capacity(len, cx)?;
        places.extend(1..=len as u64);
        if let Some(filter) = &closed.filter {
            places.retain(|&at| {
                filter.may_contain(shape.hash(self.table.record(at as usize, shape)))
            });
        }
        // Most duplicates are recent, and recent segments are small.
        for segment in closed.reachable().iter().rev() {
            self.mark(segment, range, &places, &mut known, cx)?;
            // Without a filter the segments are mostly scanned, and then this would not pay.
            if closed.filter.is_some() {
                places.retain(|&at| !known[at as usize]);
            }
        }
        places.clear();
        places.extend((1..=len as u64).filter(|&at| !known[at as usize]));
        Ok(places)
    }

    /// Marks the `suspects` that are in `segment`, by look-ups or by a scan, whichever is cheaper.
    fn mark(
        &self,
        segment: &Segment,
        range: HashRange,
        suspects: &[u64],
        known: &mut [bool],
        cx: &Context,
    ) -> Result<(), Halt> {
        let lookup = if segment.resident.is_empty() {
            LOOKUP_ON_DISK
        } else {
            LOOKUP_IN_MEMORY
        };
        if suspects.len() as u64 * lookup > segment.span.records >> range.bits {
            return segment.scan(range, cx, |records| {
                self.table.mark(records, known);
                Ok(())
            });
        }
        let mut reader = segment.reader();
        for at in suspects.iter().map(|&at| at as usize) {
            cx.watch.poll()?;
            known[at] = known[at] || reader.find(self.table.record(at, segment.shape))?.1;
        }
        Ok(())
    }
}
