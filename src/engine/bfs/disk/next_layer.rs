//! The making of the next layer, from the first successor to its place in the closed list.

use std::time::Duration;

use web_time::Instant;

use super::closed_list::ClosedList;
use super::deduplicator::{Deduplicated, Deduplicator};
use super::plan::Plan;
use super::spool::{Bucket, Partitioner, Spool};
use super::writer::Writer;
use crate::engine::bfs::records::{HashRange, SHARE};
use crate::runtime::{Context, Error, Halt, Limit};

/// How long to deduplicate before the progress callback gets a turn.
const TIME_SLICE: Duration = Duration::from_millis(50);

pub(super) struct NextLayer {
    plan: Plan,
    /// How many states of the current layer are expanded.
    pub(super) done: u64,
    /// One for each thread, until the whole layer is expanded.
    pub(super) partitioners: Vec<Partitioner>,
    partitioner_bytes: u64,
    /// The buckets still to be deduplicated, from the highest hashes down.
    pending: Vec<Bucket>,
    deduplicators: Vec<Deduplicator>,
    writer: Writer,
}

impl NextLayer {
    pub(super) fn begin(
        closed: &mut ClosedList,
        spool: &mut Spool,
        cx: &mut Context,
    ) -> Result<Self, Halt> {
        let (shape, plan) = (closed.identity.shape, closed.plan(cx)?);
        note(closed.prepare(plan, &cx.watch)?, cx)?;

        let width = closed.current().span.records;
        let threads = width.div_ceil(SHARE).min(plan.threads as u64) as usize;
        spool.rewind(threads, &closed.folder)?;
        let partition = plan.successors(width);
        let partitioners: Vec<_> = (0..threads)
            .map(|thread| Partitioner::new(HashRange::ALL, partition, thread))
            .collect();
        let next = Self {
            plan,
            done: 0,
            partitioner_bytes: partitioners.iter().map(Partitioner::bytes).sum(),
            partitioners,
            pending: Vec::new(),
            deduplicators: (0..threads)
                .map(|thread| Deduplicator::new(thread, shape, plan))
                .collect(),
            writer: closed.next_layer(plan.room()),
        };
        next.account(closed, cx)?;
        Ok(next)
    }

    /// Whether the memory limit has been lowered since the layer began.
    pub(super) fn is_too_large(&self, cx: &Context) -> bool {
        self.plan.limit > cx.budget.limit
    }

    fn account(&self, closed: &ClosedList, cx: &Context) -> Result<(), Limit> {
        let deduplicators: u64 = self
            .deduplicators
            .iter()
            .map(|deduplicator| deduplicator.peak)
            .sum();
        let segments = closed.bytes() + self.writer.peak_bytes();
        note(self.partitioner_bytes + deduplicators + segments, cx)
    }

    /// Deduplicates for a while, once the whole layer is expanded. Returns whether all is done.
    pub(super) fn deduplicate(
        &mut self,
        closed: &ClosedList,
        spool: &Spool,
        cx: &mut Context,
    ) -> Result<bool, Halt> {
        if !self.partitioners.is_empty() {
            self.pending = Partitioner::gather(&mut self.partitioners);
            self.partitioners.clear();
        }
        let began = Instant::now();
        while !self.pending.is_empty() {
            // With no allowance left this may be the last step, and it should save the layer.
            if cx.until > cx.expanded && began.elapsed() > TIME_SLICE {
                cx.until = cx.expanded;
                return Ok(false);
            }
            self.deduplicate_lowest(closed, spool, cx)?;
            self.account(closed, cx)?;
        }
        Ok(true)
    }

    /// Has each thread deduplicate one of the lowest buckets.
    fn deduplicate_lowest(
        &mut self,
        closed: &ClosedList,
        spool: &Spool,
        cx: &Context,
    ) -> Result<(), Halt> {
        let jobs = self.deduplicators.iter_mut().zip(self.pending.iter().rev());
        let mut jobs: Vec<_> = jobs.map(|job| (job, None)).collect();
        cx.workers
            .each(jobs.iter_mut(), |((deduplicator, bucket), result)| {
                *result = Some(deduplicator.deduplicate(bucket, closed, spool, &cx.watch));
            });
        let results = jobs.into_iter().filter_map(|(_, result)| result);
        let results = results.collect::<Result<Vec<_>, _>>()?;

        let mut in_order = true;
        for (at, result) in (0..self.pending.len()).rev().zip(results) {
            match result {
                Deduplicated::Fresh(records) if in_order => {
                    self.writer.push(&records, &closed.folder)?;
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

    /// Makes the new layer current, and returns its size.
    pub(super) fn finish(self, closed: &mut ClosedList, cx: &mut Context) -> Result<u64, Error> {
        drop(self.deduplicators);
        let layer = self.writer.finish()?;
        let width = layer.span.records;
        cx.hold(closed.records() + width);
        closed.push(layer, self.plan)?;
        Ok(width)
    }
}

/// Tells the search's budget of a peak. Each part keeps to its own share of the [`Plan`].
fn note(bytes: u64, cx: &Context) -> Result<(), Limit> {
    cx.budget.charge(bytes)?;
    cx.budget.refund(bytes);
    Ok(())
}
