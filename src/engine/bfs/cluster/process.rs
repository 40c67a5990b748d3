//! One process's part in the rounds of a search, in terms of bytes.

use super::exchange::AllToAll;
use super::shard::{SendBuffer, Shard, garbled};
use super::transport::LeaveReason;
use super::{Cluster, Terms};
use crate::engine::bfs::records::{Identity, take_number};
use crate::runtime::{Context, Error, Halt, Limit, Watch};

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
    identity: Identity,
    peers: Option<AllToAll>,
    awaiting: Awaiting,
    pub(super) shard: Shard,
    pub(super) buffers: Vec<SendBuffer>,
    /// How many states of this process's part of the layer are expanded.
    pub(super) done: usize,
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
            shard: Shard::new(identity.shape(), cluster.process, cluster.hosts.len()),
            cluster,
            terms,
            identity,
            peers: None,
            awaiting: Awaiting::Nothing,
            buffers: Vec::new(),
            done: 0,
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
            self.peers = Some(AllToAll::open(&self.cluster, self.terms, &cx.watch)?);
        }
        self.shard
            .insert_own(&self.identity.first_layer(), &cx.budget)?;
        self.shard.next_layer(false, &cx.budget)?;
        Ok((self.identity.starts.len() / self.identity.width) as u64)
    }

    /// The bytes of successors that fill a round.
    ///
    /// Large rounds use each fetched cache line more often, but the successors wait in memory.
    pub(super) fn round_bytes(cx: &Context) -> usize {
        (cx.budget.used() / 32)
            .clamp(2 << 20, 32 << 20)
            .min(cx.budget.limit / 32) as usize
    }

    /// How many states this process may expand before it must [`exchange`](Self::exchange).
    pub(super) fn left(&self) -> usize {
        if self.awaiting == Awaiting::Nothing {
            self.shard.width - self.done
        } else {
            0
        }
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
        let waiting = || self.buffers.iter().map(SendBuffer::bytes).sum::<usize>();
        if self.left() > 0 && waiting() < Self::round_bytes(cx) {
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
                let flags = [self.left() > 0, self.goal.is_some()].map(u8::from);
                peers.send(|to| {
                    let mut message =
                        [&flags[..], self.goal.as_deref().unwrap_or_default()].concat();
                    SendBuffer::pack(&mut self.buffers, to, &mut message);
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
                (self.awaiting, self.done) = (Awaiting::Nothing, 0);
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
        let (mut more, mut batches) = (false, Vec::new());
        for message in messages {
            let (&[has_more, has_goal], mut rest) =
                message.split_first_chunk().ok_or_else(garbled)?;
            more |= has_more != 0;
            if has_goal != 0 {
                self.offer_goal(
                    rest.split_off(..2 * self.identity.width)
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
        let last = self.path.len() - self.identity.width;
        if last == depth * self.identity.width {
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
        self.watch = Watch {
            deadline: cx.watch.deadline,
            cancel: cx.watch.cancel.clone(),
        };
        self.leave_reason = match halt {
            None => {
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
