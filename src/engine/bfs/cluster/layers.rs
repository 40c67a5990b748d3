//! The cluster as a store of [`Layers`].

use std::cell::Cell;

use super::process::{Process, RoundOutcome};

use super::{Cluster, Terms};
use crate::engine::bfs::records::{Codec, Identity};
use crate::engine::bfs::{Advance, Expander, Goal, Layers, Spot};
use crate::problem::{Encoding, Problem};
use crate::runtime::{Context, Halt};

pub(crate) struct ClusterLayers<E, const SOLVE: bool> {
    codec: Codec<E, SOLVE>,
    process: Process,
}

impl<E, const SOLVE: bool> ClusterLayers<E, SOLVE> {
    pub(crate) fn new(
        cluster: Cluster,
        terms: Terms,
        identity: Identity,
        codec: Codec<E, SOLVE>,
        state_limit: u64,
    ) -> Self {
        Self {
            codec,
            process: Process::new(cluster, terms, identity, state_limit),
        }
    }

    /// Expands a few of this process's states into its buffers, and stops when the round is full.
    fn expand<P: Problem>(&mut self, expander: &mut Expander<P>, cx: &Context) -> Result<(), Halt>
    where
        E: Encoding<P::State>,
    {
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
                let ending = self.codec.expand(records, expander, &cx.watch, send);
                rest.start += done;
                ending
            },
        );
        // After a goal or a limit these states come up again, which only adds repeats.
        let whole = matches!(ending, Ok(Advance::Partway));
        process.postpone(if whole { rests } else { parts }.into_iter());
        if let Advance::Goal(Goal { parent, state }) = ending? {
            let mut goal = vec![0; 2 * shape.width];
            self.codec.encode(&parent.state, &mut goal[..shape.width])?;
            self.codec.encode(&state, &mut goal[shape.width..])?;
            process.offer_goal(&goal);
        }
        Ok(())
    }

    fn work<P: Problem>(
        &mut self,
        expander: &mut Expander<P>,
        cx: &mut Context,
    ) -> Result<Advance<P::State>, Halt>
    where
        E: Encoding<P::State>,
    {
        self.expand(expander, cx)?;
        Ok(match self.process.exchange(expander.depth, cx)? {
            RoundOutcome::Partway => Advance::Partway,
            RoundOutcome::Layer(width) => Advance::Layer(width),
            RoundOutcome::Path => {
                let goal = self.process.goal.as_deref().unwrap_or_default();
                let (parent, state) = goal.split_at(self.process.shard.shape.width);
                let parent = Spot {
                    state: self.codec.0.decode(parent),
                    depth: expander.depth,
                    handle: 0,
                };
                Advance::Goal(Goal {
                    parent,
                    state: self.codec.0.decode(state),
                })
            }
        })
    }
}

impl<P: Problem, E: Encoding<P::State>, const SOLVE: bool> Layers<P> for ClusterLayers<E, SOLVE> {
    fn seed(&mut self, starts: &[P::State], cx: &mut Context) -> Result<u64, Halt> {
        let identity = &mut self.process.identity;
        let complete = self.codec.complete(identity, starts, &cx.budget, &cx.watch);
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
    fn path_to(&self, _: &P, _: &Spot<P::State>) -> Result<Vec<P::State>, Halt> {
        let mut path = self.codec.decode_all(&self.process.path);
        path.reverse();
        Ok(path)
    }
}
