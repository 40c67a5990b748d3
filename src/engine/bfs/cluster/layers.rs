//! The cluster as a store of [`Layers`].

use std::cell::Cell;

use super::process::{Process, RoundOutcome};

use super::{Cluster, Terms};
use crate::engine::bfs::records::{Identity, codec};
use crate::engine::bfs::{Advance, Expander, Goal, Layers, Spot};
use crate::problem::{Encoding, Problem};
use crate::runtime::{Context, Halt};

pub(crate) struct ClusterLayers<const SOLVE: bool> {
    process: Process,
}

impl<const SOLVE: bool> ClusterLayers<SOLVE> {
    pub(crate) fn new(
        cluster: Cluster,
        terms: Terms,
        identity: Identity,
        state_limit: u64,
    ) -> Self {
        Self {
            process: Process::new(cluster, terms, identity, state_limit),
        }
    }

    /// Expands a few of this process's states into its buffers, and stops when the round is full.
    fn expand<P: Problem>(&mut self, expander: &mut Expander<P>, cx: &Context) -> Result<(), Halt> {
        let codec = codec::<P, SOLVE>(expander.problem)?;
        let process = &mut self.process;
        let shape = process.shard.shape;
        let parts = process.take_parts(cx);
        let quota = (process.room(cx) / parts.len().max(1)).max(1);
        let mut rests = parts.clone();
        let ending = expander.share(
            rests.iter_mut().zip(&mut process.buffers),
            cx,
            |expander, (rest, buffer)| {
                let (sent, mut done) = (Cell::new(0), 0);
                let records = (process.shard.layer(rest.clone()))
                    .flat_map(|records| records.chunks_exact(shape.size))
                    .take_while(|_| sent.get() < quota)
                    .inspect(|_| done += 1)
                    // Once a goal is known, only a lesser state that leads to one matters.
                    .filter(|record| {
                        let goal = process.goal.as_ref();
                        goal.is_none_or(|goal| shape.order(record, goal).is_lt())
                    });
                let send = |hash, record: &[u8]| {
                    sent.set(sent.get() + record.len());
                    buffer.push(hash, record, &cx.budget)
                };
                let ending = codec.expand(records, expander, cx, send);
                rest.start += done;
                ending
            },
        );
        // After a goal or a limit these states come up again, which only adds repeats.
        let whole = matches!(ending, Ok(Advance::Partway));
        process.postpone(if whole { rests } else { parts }.into_iter());
        if let Advance::Goal(Goal { parent, state }) = ending? {
            let mut goal = vec![0; 2 * shape.width];
            codec.encode(&parent.state, &mut goal[..shape.width])?;
            codec.encode(&state, &mut goal[shape.width..])?;
            process.offer_goal(&goal);
        }
        Ok(())
    }

    fn work<P: Problem>(
        &mut self,
        expander: &mut Expander<P>,
        cx: &mut Context,
    ) -> Result<Advance<P::State>, Halt> {
        let codec = codec::<P, SOLVE>(expander.problem)?;
        self.expand(expander, cx)?;
        Ok(match self.process.exchange(expander.depth, cx)? {
            RoundOutcome::Partway => Advance::Partway,
            RoundOutcome::Layer(width) => Advance::Layer(width),
            RoundOutcome::Path => {
                let goal = self.process.goal.as_deref().unwrap_or_default();
                let (parent, state) = goal.split_at(self.process.shard.shape.width);
                let parent = Spot {
                    state: codec.0.decode(parent),
                    depth: expander.depth,
                    handle: 0,
                };
                Advance::Goal(Goal {
                    parent,
                    state: codec.0.decode(state),
                })
            }
        })
    }
}

impl<P: Problem, const SOLVE: bool> Layers<P> for ClusterLayers<SOLVE> {
    fn seed(&mut self, problem: &P, starts: &[P::State], cx: &mut Context) -> Result<u64, Halt> {
        let codec = codec::<P, SOLVE>(problem)?;
        let identity = &mut self.process.identity;
        let complete = codec.complete(identity, starts, &cx.budget, &cx.watch);
        let width = complete.and_then(|()| self.process.seed(cx));
        self.process.note(width.as_ref().err(), cx);
        width
    }

    fn advance(
        &mut self,
        expander: &mut Expander<P>,
        cx: &mut Context,
    ) -> Result<Advance<P::State>, Halt> {
        let advance = self.work(expander, cx);
        expander.report(cx);
        // Tracing a partial path needs the peers, which have left by the time that it is wanted.
        expander.nearest.0 = None;
        self.process.note(advance.as_ref().err(), cx);
        advance
    }

    /// Only the goal's parent is ever asked for, and its path is traced already.
    fn path_to(&self, problem: &P, _: &Spot<P::State>) -> Result<Vec<P::State>, Halt> {
        let codec = codec::<P, SOLVE>(problem)?;
        let mut path = codec.decode_all(&self.process.path);
        path.reverse();
        Ok(path)
    }
}
