//! The cluster as a store of [`Layers`].

use super::process::{Process, RoundOutcome};
use super::shard::SendBuffer;
use super::{Cluster, Terms};
use crate::engine::bfs::records::{Codec, Identity, SHARE};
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

    /// Expands a few of this process's states into its buffers.
    fn expand<P: Problem>(&mut self, expander: &mut Expander<P>, cx: &Context) -> Result<(), Halt>
    where
        E: Encoding<P::State>,
    {
        let process = &mut self.process;
        let shape = process.shard.shape;
        // Few enough that their successors do not overfill the round by much.
        let few = (Process::round_bytes(cx) / shape.size / 32).max(1);
        let size = process.left().min(cx.allowance()).min(few);
        let shares = cx.workers.count().min(size.div_ceil(SHARE as usize));
        while process.buffers.len() < shares {
            process
                .buffers
                .push(SendBuffer::new(process.shard.processes));
        }
        let edge = |share: usize| process.done + size * share / shares;
        let parts = (0..shares).map(|share| edge(share)..edge(share + 1));
        let ending = expander.share(
            parts.zip(&mut process.buffers),
            cx,
            |expander, (part, buffer)| {
                for records in process.shard.layer(part.clone()) {
                    // Once a goal is known, all that matters is whether a lesser state leads to one.
                    let lesser;
                    let records = match &process.goal {
                        None => records,
                        Some(goal) => {
                            let all = records.chunks_exact(shape.size);
                            lesser = Vec::from_iter(
                                all.filter(|record| shape.order(record, goal).is_lt()),
                            )
                            .concat();
                            &lesser
                        }
                    };
                    let send = |hash, record: &[u8]| buffer.push(hash, record, &cx.budget);
                    if let goal @ Advance::Goal(_) =
                        self.codec.expand(records, expander, &cx.watch, send)?
                    {
                        return Ok(goal);
                    }
                }
                Ok(Advance::Partway)
            },
        )?;
        // After a goal or a limit these states come up again, which only adds repeats.
        if let Advance::Goal(Goal { parent, state }) = ending {
            let mut goal = vec![0; 2 * shape.width];
            self.codec.encode(&parent.state, &mut goal[..shape.width])?;
            self.codec.encode(&state, &mut goal[shape.width..])?;
            process.offer_goal(&goal);
        } else {
            process.done += size;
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
    fn seed(&mut self, _: &[P::State], cx: &mut Context) -> Result<u64, Halt> {
        let width = self.process.seed(cx);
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
