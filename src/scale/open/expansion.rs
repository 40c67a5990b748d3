//! The first step of a layer: from this process's share of it to the buckets of the successors' owners.
//!
//! Successors for a cluster wait in outboxes, and a round of messages comes whenever one is full.
//! That bounds what is in flight, since the transport has no back-pressure.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

use super::bucket::{Bucket, Partitioner, Spool};
use super::deduplication::{Deduplication, Deduplicator};
use super::threads::each;
use crate::runtime::{Context, Error, Halt, lock};
use crate::scale::buffer::Buffer;
use crate::scale::closed::{ClosedList, Segment};
use crate::scale::peers::{LONGEST_MESSAGE, Peers, garbled};
use crate::scale::plan::{GRAIN, Plan};
use crate::scale::record::HashRange;

/// A bucket in memory is not worth compacting below this many bytes.
const CROWDED: u64 = 1 << 16;

pub(crate) struct Expansion {
    pub(crate) plan: Plan,
    /// The places in the current layer that are left to expand.
    pub(crate) rest: Range<u64>,
    partitioners: Vec<Mutex<Partitioner>>,
    /// The most bytes that a message takes from one outbox.
    piece: usize,
    /// The messages of the last round, until their successors are in the buckets.
    inbox: Vec<Vec<u8>>,
    /// The first state of the layer that is known to lead to a goal, then that goal.
    pub(crate) goal: Option<Vec<u8>>,
}

impl Expansion {
    /// The expansion of `width` states.
    pub(crate) fn new(
        width: u64,
        closed: &mut ClosedList,
        spool: &Spool,
        cx: &Context,
    ) -> Result<Self, Halt> {
        let (plan, share) = (closed.plan(width, cx)?, closed.manifest.identity.share);
        spool.rewind();
        let first = Partitioner::new(share, HashRange::ALL, plan.successors(), spool);
        let piece = (2 * plan.round() / share.processes).min(LONGEST_MESSAGE as u64) / plan.threads;
        Ok(Self {
            plan,
            rest: 0..width,
            partitioners: (0..plan.threads).map(|_| first.fork().into()).collect(),
            piece: (piece as usize / plan.shape.size).max(1) * plan.shape.size,
            inbox: Vec::new(),
            goal: None,
        })
    }

    /// Whether there are states to expand, and no outbox is full.
    pub(crate) fn is_ready(&self) -> bool {
        !self.rest.is_empty() && !self.is_full()
    }

    fn is_full(&self) -> bool {
        let is_full = |outbox: &Buffer| outbox.len() > self.piece;
        self.partitioners
            .iter()
            .any(|partitioner| lock(partitioner).outboxes().iter().any(is_full))
    }

    /// One that no other thread is using. If the memory is too little for one each, threads wait.
    pub(crate) fn partitioner(&self) -> MutexGuard<'_, Partitioner> {
        let free = self
            .partitioners
            .iter()
            .find_map(|partitioner| partitioner.try_lock().ok());
        free.unwrap_or_else(|| lock(&self.partitioners[0]))
    }

    /// Buckets that cannot spill drop their duplicates early, whenever they have doubled and have
    /// outgrown the part of the closed list that this must scan.
    fn compact(&self, closed: &ClosedList, cx: &Context) -> Result<(), Halt> {
        let buckets = &self.partitioner().buckets;
        let scanned =
            closed.reachable().iter().map(Segment::bytes).sum::<u64>() / buckets.len() as u64;
        let is_crowded =
            |bucket: &Bucket| bucket.bytes > 2 * bucket.distinct + CROWDED.max(2 * scanned);
        let crowded: Vec<_> = buckets
            .iter()
            .filter(|bucket| is_crowded(&lock(bucket)))
            .collect();
        let compact = |buckets: &[_]| {
            let mut deduplicator = Deduplicator::new(self.plan);
            for &bucket in buckets {
                let mut bucket = lock(bucket);
                let distinct = deduplicator.fresh(&bucket, closed, false, cx)?;
                bucket.replace(distinct);
            }
            Ok(())
        };
        each(
            cx,
            crowded.chunks(crowded.len() / self.partitioners.len() + 1),
            compact,
        )
        .map(drop)
    }

    /// Notes a goal. Only the states of `layer` before its parent could lead to one that wins.
    pub(crate) fn offer_goal(&mut self, goal: &[u8], layer: &Segment) -> Result<(), Error> {
        if self
            .goal
            .as_ref()
            .is_none_or(|first| layer.shape.order(goal, first).is_lt())
        {
            self.goal = Some(goal.into());
            (self.rest.end, _) = layer.reader().find(goal)?;
        }
        Ok(())
    }

    /// Has a round of messages, if one is due. Returns whether all processes are done.
    pub(crate) fn exchange(
        &mut self,
        peers: &mut dyn Peers,
        closed: &ClosedList,
        cx: &Context,
    ) -> Result<bool, Halt> {
        if closed.folder.is_none() {
            self.compact(closed, cx)?;
        }
        let mut inbox = std::mem::take(&mut self.inbox);
        if inbox.is_empty() {
            if self.is_ready() {
                return Ok(false);
            }
            let has_more = !self.rest.is_empty() || self.is_full();
            inbox = peers.exchange(&mut |to| self.message(to, has_more), &cx.watch)?;
        }
        self.read(&inbox, closed, cx)
            .inspect_err(|_| self.inbox = inbox)
    }

    /// Whether this process has more to send, whether it knows a goal, that goal, and successors.
    fn message(&self, to: usize, has_more: bool) -> Vec<u8> {
        let mut message = vec![has_more.into(), self.goal.is_some().into()];
        message.extend(self.goal.iter().flatten());
        for partitioner in &self.partitioners {
            let mut partitioner = lock(partitioner);
            let outbox = &mut partitioner.outboxes()[to];
            let kept = outbox.len().saturating_sub(self.piece);
            message.extend_from_slice(outbox.drain(kept..).as_slice());
        }
        message
    }

    fn read(
        &mut self,
        messages: &[Vec<u8>],
        closed: &ClosedList,
        cx: &Context,
    ) -> Result<bool, Halt> {
        let (shape, mut is_done, mut pieces) = (self.plan.shape, true, Vec::new());
        for message in messages {
            let (&[has_more, has_goal], mut rest) =
                message.split_first_chunk().ok_or_else(garbled)?;
            is_done &= has_more == 0;
            if has_goal != 0 {
                let goal = rest.split_off(..2 * shape.width).ok_or_else(garbled)?;
                self.offer_goal(goal, closed.current())?;
            }
            if !rest.len().is_multiple_of(shape.size) {
                return Err(garbled().into());
            }
            pieces.extend(rest.chunks(16 * GRAIN as usize * shape.size));
        }
        if self.goal.is_none() {
            each(cx, pieces.into_iter(), |records| {
                self.partitioner().push_all(records, shape, cx)
            })?;
        }
        Ok(is_done)
    }

    /// The step that follows, once all successors have arrived.
    pub(crate) fn finish(&self, closed: &ClosedList) -> Result<Deduplication, Error> {
        for partitioner in &self.partitioners {
            lock(partitioner).flush(false)?;
        }
        Ok(Deduplication::new(
            self.partitioner().take(),
            self.plan,
            closed,
        ))
    }
}
