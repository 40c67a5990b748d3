//! Forward dynamic programming, layer by layer, as in the transfer-matrix method.
//!
//! Invariant: an entry of layer `d` sums up all the paths of `d` moves to its state. Only the next
//! layer is ever looked up, and in blocks, so a sweep is several times as fast as a table of all
//! states. But a state is expanded once for each layer that it is in, and a tree is held a whole
//! layer at a time. So it gives up if states recur, as they do on a cycle, or if paths seldom meet.

use std::mem::take;

use super::Stop;
use crate::engine::OldReach;
use crate::index::{Lookup, OldKey, StateIndex, hash, prefetch};
use crate::problem::{Problem, Value};
use crate::runtime::{Context, Direction, MoveList, checked_weight, threshold};

/// How many successors are looked up together.
const BLOCK: usize = threshold(96, 2);
/// In a layer of more states than this, paths have to meet.
const WIDE: usize = threshold(1 << 16, 3);
/// One state in this many is watched for a return, besides the first of each layer. At first
/// it is the root of that, so that a small space shows soon what it is like.
const SAMPLING: u64 = threshold(256, 2) as u64;

/// What paths carry forward.
pub(super) trait Carrier<P: Problem> {
    type Load: Copy;
    const START: Self::Load;
    /// Whether finished layers are still needed.
    const KEEPS_LAYERS: bool;

    /// The form in which a state is stored.
    fn form(&self, state: P::State) -> P::State;
    /// Sees a finished entry of layer `depth`, and says whether paths go on from it.
    fn visit(
        &mut self,
        entry: &(P::State, Self::Load),
        at: usize,
        depth: usize,
        cx: &Context,
    ) -> Result<bool, Stop>;
    /// What a move carries on from the entry `at`, unless that overflows.
    fn carry(load: Self::Load, at: usize, weight: Value<P>) -> Option<Self::Load>;
    /// What two ways to a state come to, unless that overflows.
    fn merge(old: Self::Load, new: Self::Load) -> Option<Self::Load>;
}

/// A path on its way into the next layer.
struct Arrival<S, L> {
    state: S,
    load: L,
    key: OldKey,
    /// Where in the layer the state is likely to be.
    guess: u32,
}

pub(super) struct Sweep<'a, P: Problem, C: Carrier<P>> {
    problem: &'a P,
    pub(super) carrier: C,
    pub(super) entries: Vec<(P::State, C::Load)>,
    /// The next entry to expand, and the first of the next layer, which is the one indexed.
    served: usize,
    next_layer: usize,
    index: StateIndex,
    /// The most states that the index has held.
    widest: usize,
    /// The number of the next layer, and how many paths have arrived in it.
    depth: usize,
    arrivals: usize,
    /// How many of its states have been considered for watching.
    sampled: usize,
    begun: usize,
    list: MoveList<P>,
    block: Vec<Arrival<P::State, C::Load>>,
    /// The hashes of the watched states, and how many of them are new less eight for each return.
    watched: OldReach<u64>,
    credit: i64,
}

impl<'a, P: Problem, C: Carrier<P>> Sweep<'a, P, C> {
    pub(super) fn new(problem: &'a P, carrier: C) -> Self {
        Self {
            problem,
            carrier,
            entries: Vec::new(),
            served: 0,
            next_layer: 0,
            index: StateIndex::default(),
            widest: 0,
            depth: 0,
            arrivals: 0,
            sampled: 0,
            begun: 0,
            list: MoveList::new(),
            block: Vec::new(),
            watched: OldReach::new(),
            credit: 0,
        }
    }

    /// Visits all that `starts` lead to. It can go on after a pause, and after a limit if a second
    /// visit does no harm.
    pub(super) fn run(
        &mut self,
        lookup: &impl Lookup<P::State>,
        starts: &[P::State],
        cx: &mut Context,
    ) -> Result<(), Stop> {
        loop {
            while self.block.len() < BLOCK
                && let Some(start) = starts.get(self.begun)
            {
                cx.watch.poll()?;
                let state = self.carrier.form(start.clone());
                let key = self.index.key(lookup, &state);
                let start = Arrival {
                    state,
                    load: C::START,
                    key,
                    guess: 0,
                };
                cx.budget.push(&mut self.block, start)?;
                self.begun += 1;
            }
            while self.block.len() < BLOCK && self.served < self.next_layer {
                self.expand(lookup, cx)?;
                self.served += 1;
            }
            self.store(lookup, cx)?;
            let width = self.entries.len() - self.next_layer;
            if width > WIDE && self.arrivals < width + width / 4 {
                return Err(Stop::Unsuited);
            }
            if self.served == self.next_layer && self.begun == starts.len() {
                if width == 0 {
                    return Ok(());
                }
                self.turn(width, cx)?;
            }
        }
    }

    #[inline(always)]
    fn expand(&mut self, lookup: &impl Lookup<P::State>, cx: &mut Context) -> Result<(), Stop> {
        if cx.allowance() == 0 {
            return Err(Stop::Pause);
        }
        cx.watch.poll()?;
        let (at, entry) = (self.served, &self.entries[self.served]);
        if !self.carrier.visit(entry, at, self.depth - 1, cx)? {
            return Ok(());
        }
        self.list
            .fill(self.problem, Direction::Forward, &entry.0, cx)?;
        let (load, listed) = (entry.1, self.list.len());
        cx.budget.reserve(&mut self.block, listed)?;
        self.list
            .filter_into::<false, _, Stop>(&mut self.block, |_, next, weight, room| {
                cx.watch.poll()?;
                let load = C::carry(load, at, checked_weight::<P::Objective>(weight)?)
                    .ok_or(Stop::Unsuited)?;
                let state = self.carrier.form(next);
                let key = self.index.key(lookup, &state);
                self.index.prefetch(lookup, key);
                room.put(
                    Arrival {
                        state,
                        load,
                        key,
                        guess: 0,
                    },
                    true,
                );
                Ok(())
            })?;
        cx.expanded += 1;
        cx.generated += listed as u64;
        Ok(())
    }

    /// Moves the block into the next layer.
    #[inline(never)]
    fn store(&mut self, lookup: &impl Lookup<P::State>, cx: &mut Context) -> Result<(), Stop> {
        let (first, more, budget) = (self.next_layer, self.block.len(), &cx.budget);
        budget.reserve(&mut self.entries, more)?;
        let (entries, index) = (&mut self.entries, &mut self.index);
        let layer = &entries[first..];
        let was_ranked = index.is_ranked();
        index.reserve(lookup, layer.len(), more, |at| &layer[at].0, budget)?;
        if index.is_ranked() != was_ranked {
            for arrival in &mut self.block {
                arrival.key = index.key(lookup, &arrival.state);
            }
        }
        budget.charge(
            self.block
                .iter()
                .map(|arrival| budget.owned_by(&arrival.state))
                .sum(),
        )?;
        for arrival in &mut self.block {
            arrival.guess = index.guess(lookup, arrival.key) as u32;
            prefetch(layer, arrival.guess as usize);
        }
        let mut dropped = 0;
        for Arrival {
            state,
            load,
            key,
            guess,
        } in self.block.drain(..)
        {
            let layer = &mut entries[first..];
            let old = match layer.get_mut(guess as usize) {
                Some(old) if old.0 == state => old,
                _ => match index.find(lookup, (&state, key), layer, |old| old.0 == state) {
                    Ok(at) => &mut layer[at as usize],
                    Err(slot) => {
                        index.fill(slot, layer.len());
                        entries.push((state, load));
                        continue;
                    }
                },
            };
            old.1 = C::merge(old.1, load).ok_or(Stop::Unsuited)?;
            dropped += budget.owned_by(&state);
        }
        budget.refund(dropped);
        self.arrivals += more;
        cx.hold(self.entries.len() as u64);
        Ok(())
    }

    /// Makes the next layer, of `width` states, the one to expand.
    fn turn(&mut self, width: usize, cx: &Context) -> Result<(), Stop> {
        let sampling = if self.credit < 64 {
            SAMPLING.isqrt()
        } else {
            SAMPLING
        };
        // A cycle keeps the layers coming, so in the end their first states recur.
        while let Some((state, _)) = self.entries.get(self.next_layer + self.sampled) {
            let hash = hash(state);
            if self.sampled == 0 || hash & (sampling - 1) == 0 {
                self.credit += if self.watched.insert(hash, cx)? {
                    1
                } else {
                    -8
                };
            }
            self.sampled += 1;
        }
        if self.credit < 0 {
            return Err(Stop::Unsuited);
        }
        if !C::KEEPS_LAYERS {
            let old = self.entries.drain(..take(&mut self.served));
            cx.budget
                .refund(old.map(|(state, _)| cx.budget.owned_by(&state)).sum());
        }
        // Clearing a large index for each of many thin layers would take quadratic time.
        if self.widest > 16 * width + BLOCK && !self.index.is_ranked() {
            take(&mut self.index).free(&cx.budget);
            self.widest = 0;
        }
        self.index.clear(width);
        self.widest = self.widest.max(width);
        (self.next_layer, self.depth) = (self.entries.len(), self.depth + 1);
        (self.arrivals, self.sampled) = (0, 0);
        Ok(())
    }
}
