//! One process's part in the rounds of a search, in terms of bytes.

use super::courier::Farewell;
use super::post::Post;
use super::shard::{Outbox, Shard, garbled};
use super::{Cluster, Terms};
use crate::engine::bfs::records::{Identity, take_number};
use crate::runtime::{Context, Error, Halt, Limit, Watch};

/// Which letters this process has sent, and is waiting for its peers' to match.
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
pub(super) enum Verdict {
    Partway,
    Layer(u64),
    /// [`Member::path`] is complete.
    Path,
}

pub(super) struct Member {
    cluster: Cluster,
    terms: Terms,
    identity: Identity,
    post: Option<Post>,
    awaiting: Awaiting,
    pub(super) shard: Shard,
    pub(super) outboxes: Vec<Outbox>,
    /// How many states of this process's part of the layer are expanded.
    pub(super) done: usize,
    /// The least state of the layer that is known to lead to a goal, then that goal. Taking the
    /// least makes the path the same for any number of processes.
    pub(super) goal: Option<Vec<u8>>,
    /// The states from the goal's parent back toward a start.
    pub(super) path: Vec<u8>,
    /// What is needed to tell the peers why this process left, since the store is only dropped.
    setback: Option<Farewell>,
    watch: Watch,
    state_limit: u64,
}

impl Member {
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
            post: None,
            awaiting: Awaiting::Nothing,
            outboxes: Vec::new(),
            done: 0,
            goal: None,
            path: Vec::new(),
            setback: None,
            watch: Watch::default(),
            state_limit,
        }
    }

    /// Joins the cluster and takes this process's starts. Returns how many all have together.
    pub(super) fn seed(&mut self, cx: &mut Context) -> Result<u64, Halt> {
        if self.post.is_none() {
            self.post = Some(Post::open(&self.cluster, self.terms, &cx.watch)?);
        }
        self.shard.adopt(&self.identity.first_layer(), &cx.budget)?;
        self.shard.turn(false, &cx.budget)?;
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

    /// How many states this process may expand before it must [`trade`](Self::trade).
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
    pub(super) fn trade(&mut self, depth: usize, cx: &mut Context) -> Result<Verdict, Halt> {
        let waiting = || self.outboxes.iter().map(Outbox::bytes).sum::<usize>();
        if self.left() > 0 && waiting() < Self::round_bytes(cx) {
            return Ok(Verdict::Partway);
        }
        let mut post = self.post.take().ok_or_else(garbled)?;
        let verdict = loop {
            if let Some(verdict) = self.step(&mut post, depth, cx).transpose() {
                break verdict;
            }
        };
        self.post = Some(post);
        verdict
    }

    fn step(
        &mut self,
        post: &mut Post,
        depth: usize,
        cx: &mut Context,
    ) -> Result<Option<Verdict>, Halt> {
        let width = self.shard.shape.width;
        match self.awaiting {
            Awaiting::Nothing => {
                let flags = [self.left() > 0, self.goal.is_some()].map(u8::from);
                post.send(|to| {
                    let mut letter =
                        [&flags[..], self.goal.as_deref().unwrap_or_default()].concat();
                    Outbox::pack(&mut self.outboxes, to, &mut letter);
                    letter
                });
                self.awaiting = Awaiting::Successors;
            }
            Awaiting::Successors => {
                if post.receive(&cx.watch, |letters| self.read_successors(letters, cx))? {
                    self.awaiting = Awaiting::Nothing;
                    return Ok(Some(Verdict::Partway));
                } else if let Some(goal) = &self.goal {
                    self.path = goal[..width].into();
                    return Ok(self.ask_parent(post, depth));
                }
                post.send(|_| (self.shard.width as u64).to_le_bytes().into());
                self.awaiting = Awaiting::Widths;
            }
            Awaiting::Widths => {
                let total = post.receive(&cx.watch, |letters| {
                    let widths = letters.iter().map(|&(mut letter)| take_number(&mut letter));
                    Ok(widths.sum::<Option<u64>>().ok_or_else(garbled)?)
                })?;
                cx.hold(self.shard.stored());
                (self.awaiting, self.done) = (Awaiting::Nothing, 0);
                return Ok(Some(Verdict::Layer(total)));
            }
            Awaiting::Parent => {
                post.receive(&cx.watch, |letters| {
                    let parent = letters.iter().find(|letter| letter.len() == width);
                    self.path.extend_from_slice(parent.ok_or_else(garbled)?);
                    Ok(())
                })?;
                return Ok(self.ask_parent(post, depth));
            }
        }
        Ok(None)
    }

    /// Returns whether any process has more of the layer to expand. If not, the layer turns.
    fn read_successors(&mut self, letters: &[&[u8]], cx: &Context) -> Result<bool, Halt> {
        let (mut more, mut batches) = (false, Vec::new());
        for letter in letters {
            let (&[has_more, has_goal], mut rest) =
                letter.split_first_chunk().ok_or_else(garbled)?;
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
            self.shard.absorb(&batches, cx)?;
            if !more {
                self.shard.turn(self.identity.forgets(), &cx.budget)?;
            }
        }
        Ok(more)
    }

    fn ask_parent(&mut self, post: &mut Post, depth: usize) -> Option<Verdict> {
        let last = self.path.len() - self.identity.width;
        if last == depth * self.identity.width {
            return Some(Verdict::Path);
        }
        post.send(|_| {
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
        self.setback = match halt {
            None => (cx.expanded >= self.state_limit).then_some(Farewell::Stopped(Limit::States)),
            Some(Halt::Limit(limit)) => Some(Farewell::Stopped(*limit)),
            Some(Halt::Error(error)) => {
                // A run that failed may be kept for long, and the peers should not wait for that.
                let farewell = match &**error {
                    Error::Cluster(complaint) => Farewell::Failed(complaint.clone()),
                    error => self.failure(format_args!("failed: {error}")),
                };
                return self.leave(farewell);
            }
        };
    }

    fn failure(&self, what: impl std::fmt::Display) -> Farewell {
        Farewell::Failed(format!(
            "{} {what}",
            self.cluster.name(self.cluster.process)
        ))
    }

    fn leave(&mut self, farewell: Farewell) {
        if let Some(post) = self.post.take() {
            post.close(farewell);
        }
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        if self.post.is_none() {
            return;
        }
        let farewell = match self.setback.take() {
            _ if std::thread::panicking() => self.failure("panicked"),
            Some(setback) => setback,
            None => Farewell::Stopped(self.watch.check().err().unwrap_or(Limit::Cancelled)),
        };
        self.leave(farewell);
    }
}
