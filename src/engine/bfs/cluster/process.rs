//! One process's part in the rounds of a search, in terms of bytes.

use std::ops::Range;

use super::exchange::AllToAll;
use super::shard::{SendBuffer, Shard, garbled};
use super::transport::LeaveReason;
use super::{Cluster, Terms};
use crate::engine::bfs::records::{Identity, SHARE, take_number};
use crate::runtime::{Budget, Context, Error, Halt, Limit, Watch};

/// The bytes that timely keeps for each direction of a connection, whatever is sent.
const SLAB: usize = 1 << 20;
/// The places in [`Process::in_flight`].
const SENT: usize = 0;
const RECEIVED: usize = 1;

/// Which messages this process has sent, and is waiting for its peers' to match.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Awaiting {
    Nothing,
    /// Whether the sender has more to expand, its least goal if it has one, and successors.
    Successors,
    /// The size of the sender's part of the next layer.
    Widths,
    /// The parent of the last state traced, from the process that holds it.
    Parent,
}

/// What all processes have learnt from a round.
pub(super) enum RoundOutcome {
    Partway,
    Layer(u64),
    /// [`Process::path`] is complete.
    Path,
}

pub(super) struct Process {
    cluster: Cluster,
    terms: Terms,
    pub(super) identity: Identity,
    peers: Option<AllToAll>,
    awaiting: Awaiting,
    pub(super) shard: Shard,
    pub(super) buffers: Vec<SendBuffer>,
    /// What is left to expand of this process's part of the layer, with the first states last.
    pending: Vec<Range<usize>>,
    /// What is charged for the largest round sent, and for the largest received.
    in_flight: [u64; 2],
    /// The least state of the layer that is known to lead to a goal, then that goal. Taking the
    /// least makes the path the same for any number of processes.
    pub(super) goal: Option<Vec<u8>>,
    /// The states from the goal's parent back toward a start.
    pub(super) path: Vec<u8>,
    /// What is needed to tell the peers why this process left, since the store is only dropped.
    leave_reason: Option<LeaveReason>,
    watch: Watch,
    state_limit: u64,
}

impl Process {
    pub(super) fn new(
        cluster: Cluster,
        terms: Terms,
        identity: Identity,
        state_limit: u64,
    ) -> Self {
        Self {
            shard: Shard::new(identity.shape, cluster.process, cluster.hosts.len()),
            cluster,
            terms,
            identity,
            peers: None,
            awaiting: Awaiting::Nothing,
            buffers: Vec::new(),
            pending: Vec::new(),
            in_flight: [0; 2],
            goal: None,
            path: Vec::new(),
            leave_reason: None,
            watch: Watch::default(),
            state_limit,
        }
    }

    /// Joins the cluster and takes this process's starts. Returns how many all have together.
    pub(super) fn seed(&mut self, cx: &mut Context) -> Result<u64, Halt> {
        if self.peers.is_none() {
            self.terms.search = self.identity.digest();
            self.peers = Some(AllToAll::open(&self.cluster, self.terms, &cx.watch)?);
        }
        let insert = |record: &[u8]| Ok(self.shard.insert_own(record, &cx.budget)?);
        let starts = self.identity.first_layer(&cx.watch, insert)?;
        self.shard.next_layer(false, &cx.budget)?;
        self.postpone(std::iter::once(0..self.shard.width));
        Ok(starts)
    }

    /// The bytes of successors that fill a round.
    ///
    /// Large rounds use each fetched cache line more often, but the successors wait in memory.
    pub(super) fn round_bytes(cx: &Context) -> usize {
        (cx.budget.used() / 32)
            .clamp(2 << 20, 32 << 20)
            .min(cx.budget.limit / 32) as usize
    }

    /// The bytes of successors that this round still has room for.
    pub(super) fn room(&self, cx: &Context) -> usize {
        Self::round_bytes(cx).saturating_sub(self.waiting())
    }

    fn waiting(&self) -> usize {
        self.buffers.iter().map(SendBuffer::bytes).sum()
    }

    /// Whether this process may expand more states before it must [`exchange`](Self::exchange).
    fn can_expand(&self) -> bool {
        self.awaiting == Awaiting::Nothing && !self.pending.is_empty()
    }

    /// The next states to expand, in one part for each thread that is worth waking.
    pub(super) fn take_parts(&mut self, cx: &Context) -> Vec<Range<usize>> {
        if !self.can_expand() {
            return Vec::new();
        }
        // Few enough that the threads seldom fill the round before their parts end.
        let few = (Self::round_bytes(cx) / self.shard.shape.size / 32).max(1);
        let left: usize = self.pending.iter().map(Range::len).sum();
        let most = cx.allowance().min(few);
        let size = left.min(most);
        let threads = cx.workers.count().min(size.div_ceil(SHARE as usize));
        while self.buffers.len() < threads {
            self.buffers.push(SendBuffer::new(self.shard.processes));
        }
        let take = |_| {
            let Range { start, end } = self.pending.pop()?;
            let middle = end.min(start + size.div_ceil(threads).min(most / threads));
            self.postpone(std::iter::once(middle..end));
            Some(start..middle)
        };
        (0..threads).map_while(take).collect()
    }

    /// Makes `parts` the next states to expand.
    pub(super) fn postpone(&mut self, parts: impl DoubleEndedIterator<Item = Range<usize>>) {
        self.pending
            .extend(parts.rev().filter(|part| !part.is_empty()));
    }

    /// Charges for messages of `bytes` in one direction, unless a larger round has. Beyond its
    /// slabs, the transport keeps up to three more copies of the `remote` ones, and never shrinks.
    fn charge(
        &mut self,
        direction: usize,
        bytes: usize,
        remote: usize,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let copied = remote.saturating_sub(SLAB * (self.shard.processes - 1));
        let more = ((bytes + 3 * copied) as u64).saturating_sub(self.in_flight[direction]);
        budget.charge(more)?;
        self.in_flight[direction] += more;
        Ok(())
    }

    pub(super) fn offer_goal(&mut self, goal: &[u8]) {
        let shape = self.shard.shape;
        if self
            .goal
            .as_ref()
            .is_none_or(|least| shape.order(goal, least).is_lt())
        {
            self.goal = Some(goal.into());
        }
    }

    /// Ends the round if it is full, and does what follows from it. `depth` is the current layer's.
    pub(super) fn exchange(
        &mut self,
        depth: usize,
        cx: &mut Context,
    ) -> Result<RoundOutcome, Halt> {
        if self.can_expand() && self.room(cx) > 0 {
            return Ok(RoundOutcome::Partway);
        }
        let mut peers = self.peers.take().ok_or_else(garbled)?;
        let outcome = loop {
            if let Some(outcome) = self.step(&mut peers, depth, cx).transpose() {
                break outcome;
            }
        };
        self.peers = Some(peers);
        outcome
    }

    fn step(
        &mut self,
        peers: &mut AllToAll,
        depth: usize,
        cx: &mut Context,
    ) -> Result<Option<RoundOutcome>, Halt> {
        let width = self.shard.shape.width;
        match self.awaiting {
            Awaiting::Nothing => {
                let remote = self.waiting() - self.waiting() / self.shard.processes;
                self.charge(SENT, remote, remote, &cx.budget)?;
                let flags = [self.can_expand(), self.goal.is_some()].map(u8::from);
                peers.send(|to| {
                    let mut message =
                        [&flags[..], self.goal.as_deref().unwrap_or_default()].concat();
                    for buffer in &mut self.buffers {
                        buffer.pack(to, &mut message, &cx.budget);
                    }
                    message
                });
                self.awaiting = Awaiting::Successors;
            }
            Awaiting::Successors => {
                if peers.receive(&cx.watch, |messages| self.read_successors(messages, cx))? {
                    self.awaiting = Awaiting::Nothing;
                    return Ok(Some(RoundOutcome::Partway));
                } else if let Some(goal) = &self.goal {
                    self.path = goal[..width].into();
                    return Ok(self.ask_parent(peers, depth));
                }
                peers.send(|_| (self.shard.width as u64).to_le_bytes().into());
                self.awaiting = Awaiting::Widths;
            }
            Awaiting::Widths => {
                let total = peers.receive(&cx.watch, |messages| {
                    let widths = messages
                        .iter()
                        .map(|&(mut message)| take_number(&mut message));
                    Ok(widths.sum::<Option<u64>>().ok_or_else(garbled)?)
                })?;
                cx.hold(self.shard.stored());
                self.awaiting = Awaiting::Nothing;
                self.postpone(std::iter::once(0..self.shard.width));
                return Ok(Some(RoundOutcome::Layer(total)));
            }
            Awaiting::Parent => {
                peers.receive(&cx.watch, |messages| {
                    let parent = messages.iter().find(|message| message.len() == width);
                    self.path.extend_from_slice(parent.ok_or_else(garbled)?);
                    Ok(())
                })?;
                return Ok(self.ask_parent(peers, depth));
            }
        }
        Ok(None)
    }

    /// Returns whether any process has more of the layer to expand. If not, the next one begins.
    fn read_successors(&mut self, messages: &[&[u8]], cx: &Context) -> Result<bool, Halt> {
        let bytes = messages.iter().map(|message| message.len()).sum();
        let remote = bytes - messages[self.cluster.process].len();
        self.charge(RECEIVED, bytes, remote, &cx.budget)?;
        let (mut more, mut batches) = (false, Vec::new());
        for message in messages {
            let (&[has_more, has_goal], mut rest) =
                message.split_first_chunk().ok_or_else(garbled)?;
            more |= has_more != 0;
            if has_goal != 0 {
                self.offer_goal(
                    rest.split_off(..2 * self.shard.shape.width)
                        .ok_or_else(garbled)?,
                );
            }
            batches.push(rest);
        }
        if self.goal.is_none() {
            self.shard.insert_all(&batches, cx)?;
            if !more {
                self.shard.next_layer(self.identity.forgets(), &cx.budget)?;
            }
        }
        Ok(more)
    }

    fn ask_parent(&mut self, peers: &mut AllToAll, depth: usize) -> Option<RoundOutcome> {
        let last = self.path.len() - self.shard.shape.width;
        if last == depth * self.shard.shape.width {
            return Some(RoundOutcome::Path);
        }
        peers.send(|_| {
            self.shard
                .parent(&self.path[last..])
                .unwrap_or_default()
                .into()
        });
        self.awaiting = Awaiting::Parent;
        None
    }

    /// Notes how a call ended, in case it was the last.
    pub(super) fn note(&mut self, halt: Option<&Halt>, cx: &Context) {
        self.watch = Watch::new(cx.watch.deadline, cx.watch.cancel.clone(), None);
        self.leave_reason = match halt {
            None | Some(Halt::Pause | Halt::Solved | Halt::Unsuited) => {
                (cx.expanded >= self.state_limit).then_some(LeaveReason::Stopped(Limit::States))
            }
            Some(Halt::Limit(limit)) => Some(LeaveReason::Stopped(*limit)),
            Some(Halt::Error(error)) => {
                // A run that failed may be kept for long, and the peers should not wait for that.
                let reason = match &**error {
                    Error::Cluster(complaint) => LeaveReason::Failed(complaint.clone()),
                    error => self.failure(format_args!("failed: {error}")),
                };
                return self.leave(reason);
            }
        };
    }

    fn failure(&self, what: impl std::fmt::Display) -> LeaveReason {
        LeaveReason::Failed(format!(
            "{} {what}",
            self.cluster.name(self.cluster.process)
        ))
    }

    fn leave(&mut self, reason: LeaveReason) {
        if let Some(peers) = self.peers.take() {
            peers.close(reason);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.peers.is_none() {
            return;
        }
        let reason = match self.leave_reason.take() {
            _ if std::thread::panicking() => self.failure("panicked"),
            Some(leave_reason) => leave_reason,
            None => LeaveReason::Stopped(self.watch.check().err().unwrap_or(Limit::Cancelled)),
        };
        self.leave(reason);
    }
}
