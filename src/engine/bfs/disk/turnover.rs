//! The making of the next layer, from the first successor to its place in the archive.

use std::time::{Duration, Instant};

use super::archive::Archive;
use super::plan::Plan;
use super::sieve::{Sieve, Sifted};
use super::spool::{Bucket, Outbox, Spool};
use super::writer::Writer;
use crate::engine::bfs::records::HashRange;
use crate::engine::bfs::records::SHARE;
use crate::runtime::{Context, Error, Halt, Limit};

/// How long to sift before the progress callback gets a turn.
const STINT: Duration = Duration::from_millis(50);

pub(super) struct Turnover {
    plan: Plan,
    /// How many states of the current layer are expanded, and the lanes' outboxes until all are.
    pub(super) done: u64,
    pub(super) outboxes: Vec<Outbox>,
    outbox_bytes: u64,
    /// The buckets still to be sifted, from the highest hashes down.
    pending: Vec<Bucket>,
    sieves: Vec<Sieve>,
    writer: Writer,
}

impl Turnover {
    pub(super) fn begin(
        archive: &mut Archive,
        spool: &mut Spool,
        cx: &mut Context,
    ) -> Result<Self, Halt> {
        let shape = archive.layout.shape;
        let plan = Plan::new(shape, cx)?;
        archive.evict(plan.room())?;
        let bytes = archive.resident_bytes() + archive.compact(plan.room(), &cx.watch)?;
        note(bytes, cx)?;

        let width = archive.current().span.records;
        let lanes = width.div_ceil(SHARE).min(plan.lanes as u64) as usize;
        spool.rewind(lanes, &archive.folder)?;
        let deal = plan.successors(width);
        let outboxes: Vec<_> = (0..lanes)
            .map(|lane| Outbox::new(HashRange::ALL, deal, lane))
            .collect();
        let turnover = Self {
            plan,
            done: 0,
            outbox_bytes: outboxes.iter().map(Outbox::bytes).sum(),
            outboxes,
            pending: Vec::new(),
            sieves: (0..lanes)
                .map(|lane| Sieve::new(lane, shape, plan))
                .collect(),
            writer: archive.next_layer(plan.room()),
        };
        turnover.account(archive, cx)?;
        Ok(turnover)
    }

    /// Whether the memory limit has been lowered since the layer began.
    pub(super) fn is_too_large(&self, cx: &Context) -> bool {
        self.plan.memory > cx.budget.limit
    }

    fn account(&self, archive: &Archive, cx: &Context) -> Result<(), Limit> {
        let sieves: u64 = self.sieves.iter().map(|sieve| sieve.peak).sum();
        let segments = archive.resident_bytes() + self.writer.peak_bytes();
        note(self.outbox_bytes + sieves + segments, cx)
    }

    /// Sifts buckets for a while, once the whole layer is expanded. Returns whether all are done.
    pub(super) fn sift(
        &mut self,
        archive: &Archive,
        spool: &Spool,
        cx: &mut Context,
    ) -> Result<bool, Halt> {
        if !self.outboxes.is_empty() {
            self.pending = Outbox::gather(&mut self.outboxes);
            self.outboxes.clear();
        }
        let began = Instant::now();
        while !self.pending.is_empty() {
            // With no allowance left this may be the last step, and it should save the layer.
            if cx.allowance() > 0 && began.elapsed() > STINT {
                cx.until = cx.expanded;
                return Ok(false);
            }
            self.wave(archive, spool, cx)?;
            self.account(archive, cx)?;
        }
        Ok(true)
    }

    /// Has each lane sift one of the lowest buckets.
    fn wave(&mut self, archive: &Archive, spool: &Spool, cx: &Context) -> Result<(), Halt> {
        let jobs = self.sieves.iter_mut().zip(self.pending.iter().rev());
        let mut jobs: Vec<_> = jobs.map(|job| (job, None)).collect();
        cx.workers
            .each(jobs.iter_mut(), |((sieve, bucket), result)| {
                *result = Some(sieve.sift(bucket, archive.reachable(), spool, &cx.watch));
            });
        let results = jobs.into_iter().filter_map(|(_, result)| result);
        let results = results.collect::<Result<Vec<_>, _>>()?;

        let mut in_order = true;
        for (at, result) in (0..self.pending.len()).rev().zip(results) {
            match result {
                Sifted::Fresh(records) if in_order => {
                    self.writer.push(&records, &archive.folder)?;
                    self.pending.pop();
                }
                // The parts of a lower bucket must be written first, so this one is sifted again.
                Sifted::Fresh(_) => {}
                Sifted::Split(parts) => {
                    self.pending.splice(at..=at, parts);
                    in_order = false;
                }
            }
        }
        Ok(())
    }

    /// Makes the new layer current, and returns its size.
    pub(super) fn finish(self, archive: &mut Archive, cx: &mut Context) -> Result<u64, Error> {
        drop(self.sieves);
        let layer = self.writer.finish()?;
        let width = layer.span.records;
        cx.hold(archive.records() + width);
        archive.push(layer, self.plan.room())?;
        Ok(width)
    }
}

/// Tells the search's budget of a peak. Each part keeps to its own share of the [`Plan`].
fn note(bytes: u64, cx: &Context) -> Result<(), Limit> {
    cx.budget.charge(bytes)?;
    cx.budget.refund(bytes);
    Ok(())
}
