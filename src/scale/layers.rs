//! The search over shares, as a store of [`Layers`].

use std::path::Path;

use super::buffer::Buffer;
use super::closed::Segment;
use super::codec::{encode, encoding};
use super::fingerprint::fingerprint;
use super::identity::{Identity, digest_of_set};
use super::open::Expansion;
use super::peers::{Alone, Peers};
use super::plan::GRAIN;
use super::process::{Process, Stage, trace};
use crate::engine::breadth_first::{Advance, Goal, Layers, Scan, Spot};
use crate::engine::{Items, Round};
use crate::problem::{Encoding, Problem};
use crate::runtime::{Context, Error, Halt, Watch};

pub(crate) struct SharedLayers<'a, P: Problem> {
    process: Process,
    /// The most moves that the search may go.
    depth_limit: u32,
    round: Round<(Scan<'a, P>, Found)>,
}

/// The first state of a thread's part of a round that led to a goal, then that goal.
type Found = Option<Vec<u8>>;

/// What a census pays for the size of a layer, in the manifest and in its bytes.
const COUNT: u64 = 16;

impl<'a, P: Problem> SharedLayers<'a, P> {
    pub(crate) fn open(
        problem: &P,
        seeks_goal: bool,
        folder: Option<(&Path, &str)>,
        peers: Box<dyn Peers>,
        depth_limit: u32,
    ) -> Result<Self, Error> {
        let width = encoding(problem)?.width() as u64;
        if width == 0 {
            return Err(Error::Model(
                "found an encoding of width 0, expected at least 1 byte".into(),
            ));
        }
        let (path, name) = folder.unzip();
        let identity = Identity {
            seeks_goal,
            is_reversible: problem.reversible(),
            width,
            name: name.unwrap_or_default().into(),
            starts: 0,
            share: peers.share(),
            fingerprint: Vec::new(),
        };
        Ok(Self {
            process: Process::new(identity, path, peers)?,
            depth_limit,
            round: Round::new(GRAIN as usize, 1),
        })
    }

    /// Takes up the saved layers, or makes the first. Returns the size of the first.
    fn begin(&mut self, problem: &P, starts: &[P::State], cx: &mut Context) -> Result<u64, Halt> {
        let (process, encoding) = (&mut self.process, encoding(problem)?);
        let mut bytes = vec![0; encoding.width()];
        let identity = &mut process.closed.manifest.identity;
        let seeks_goal = identity.seeks_goal;
        if let Stage::Unidentified = process.stage {
            let mut hashes = Buffer::with_capacity(starts.len(), cx)?;
            for start in starts {
                cx.watch.poll()?;
                hashes.push(encode(&encoding, start, &mut bytes)?);
            }
            identity.starts = digest_of_set(&mut hashes, &cx.watch)?;
            identity.fingerprint = fingerprint(problem, starts, seeks_goal, self.depth_limit, cx)?;
            process.stage = Stage::Joining(self.depth_limit);
        }
        loop {
            match &mut process.stage {
                Stage::Idle if process.closed.manifest.layers > 0 => {
                    return Ok(process.closed.manifest.size_at(0));
                }
                Stage::Idle => process.begin_layer(starts.len() as u64, cx)?,
                // Processes may list the starts in different orders, so each sends them all.
                Stage::Expanding(expansion) if expansion.is_ready() => {
                    for at in expansion
                        .rest
                        .clone()
                        .take(expansion.plan.listed() as usize)
                    {
                        cx.watch.poll()?;
                        let hash = encode(&encoding, &starts[at as usize], &mut bytes)?;
                        // A start is its own parent.
                        let record = bytes.repeat(1 + usize::from(seeks_goal));
                        expansion.partitioner().push(hash, &record, cx)?;
                        expansion.rest.start += 1;
                    }
                }
                _ => _ = process.advance(cx)?,
            }
        }
    }

    fn next_layer(
        &mut self,
        scan: &mut Scan<'a, P>,
        cx: &mut Context,
    ) -> Result<Advance<P::State>, Halt> {
        let (process, next) = (&mut self.process, scan.depth as u64 + 1);
        process.abandon_oversized_layer(cx);
        // The loop is led through the saved layers, so that it applies its bounds to them too.
        if matches!(process.stage, Stage::Idle) && next == process.closed.manifest.layers {
            cx.may_expand()?;
            process.begin_layer(process.closed.current().span.records, cx)?;
        }
        while !self.process.advance(cx)? {
            self.expand_some(scan, cx)?;
        }
        let Stage::Tracing(path) = &self.process.stage else {
            cx.account.charge(COUNT * u64::from(!scan.seeks_goal))?;
            return Ok(Advance::Layer(self.process.closed.manifest.size_at(next)));
        };
        let encoding = encoding(scan.expander.problem)?;
        let (goal, rest) = path.split_at(encoding.width());
        Ok(Advance::Goal(Goal {
            parent: encoding.decode(&rest[..goal.len()]),
            state: encoding.decode(goal),
        }))
    }

    /// Does a round of expansions, unless successors must be sent first.
    fn expand_some(&mut self, scan: &mut Scan<'a, P>, cx: &mut Context) -> Result<(), Halt> {
        if let Stage::Expanding(expansion) = &mut self.process.stage
            && expansion.is_ready()
        {
            let (layer, rest) = (self.process.closed.current(), &expansion.rest);
            let shares = scan.round(
                &mut self.round,
                (
                    rest.start as usize..rest.end as usize,
                    expansion.plan.listed(),
                ),
                cx,
                |_| None,
                |scan, found, items, cx| expand(scan, layer, items, expansion, found, cx),
            )?;
            for goal in shares.iter_mut().flat_map(|share| &share.scratch().1) {
                expansion.offer_goal(goal, layer)?;
            }
            let mut next = 0;
            self.round.pace.settle(Ok(()), &mut next, cx)?;
            expansion.rest.start = next as u64;
        }
        Ok(())
    }
}

/// Expands the states at the places `items` of `layer`, up to the first that leads to a goal.
fn expand<P: Problem>(
    scan: &mut Scan<P>,
    layer: &Segment,
    items: &mut Items,
    expansion: &Expansion,
    found: &mut Found,
    cx: &mut Context,
) -> Result<(), Halt> {
    let (problem, seeks_goal) = (scan.expander.problem, scan.seeks_goal);
    let (encoding, mut reader, mut partitioner) =
        (encoding(problem)?, layer.reader(), expansion.partitioner());
    let mut record = vec![0; 2 * encoding.width()];
    *found = None;
    while let Some(at) = items.next(cx) {
        let parent = &reader.record(at as u64)?[..encoding.width()];
        record[encoding.width()..].copy_from_slice(parent);
        scan.list(&encoding.decode(parent), cx)?;
        scan.expander.each(cx, |_, next, _, cx| {
            // Asking the encoding each time lets the compiler see a constant width.
            let width = encoding.width();
            let hash = encode(&encoding, &next, &mut record[..width])?;
            if !seeks_goal {
                return partitioner.push(hash, &record[..width], cx);
            } else if problem.is_goal(&next) {
                *found = Some([parent, &record[..width]].concat());
                return Err(Halt::Solved);
            }
            partitioner.push(hash, &record[..2 * width], cx)
        })?;
    }
    Ok(())
}

impl<'a, P: Problem> Layers<'a, P> for SharedLayers<'a, P> {
    fn seed(&mut self, problem: &P, starts: &[P::State], cx: &mut Context) -> Result<u64, Halt> {
        let width = self.begin(problem, starts, cx);
        self.process.peers.note(width.as_ref().err(), cx);
        width
    }

    fn advance(
        &mut self,
        scan: &mut Scan<'a, P>,
        cx: &mut Context,
    ) -> Result<Advance<P::State>, Halt> {
        let advance = self.next_layer(scan, cx);
        self.process.peers.note(advance.as_ref().err(), cx);
        if !self.process.is_alone() {
            // The way there leads through the shares of processes that may have left.
            scan.nearest.0 = None;
        }
        advance
    }

    fn path_to(
        &self,
        problem: &P,
        spot: &Spot<P::State>,
        watch: &Watch,
    ) -> Result<Vec<P::State>, Halt> {
        let encoding = encoding(problem)?;
        let width = encoding.width();
        let mut path = vec![0; width];
        encode(&encoding, &spot.state, &mut path)?;
        if let Stage::Tracing(traced) = &self.process.stage
            && traced[width..].starts_with(&path)
        {
            path = traced[width..].into();
        }
        trace(
            &mut path,
            spot.depth as u64,
            &self.process.closed,
            &mut Alone,
            watch,
        )?;
        let states = path.rchunks(width).map(|state| encoding.decode(state));
        Ok(states.collect())
    }
}
