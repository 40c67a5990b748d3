//! Breadth-first layers in hash buckets.
//!
//! A search starts with one bucket and inserts each successor at once. When its layers grow wide,
//! it splits into 256 buckets and works in rounds: threads expand shares of the layer and sort
//! the successors by bucket, then each bucket absorbs its own. That turns random access to all of
//! memory into access to one small table at a time, and needs no locks.
//!
//! States that own heap memory stay in one bucket, where they keep the order in which they were
//! allocated. Threads then drop the known successors, and the caller inserts the rest.
//!
//! A bucket always receives its candidates in the order of the layer, so neither the number of
//! threads nor the size of a round changes the result.

mod bucket;
mod in_place;
mod meeting;
mod tiny;

use std::mem::{needs_drop, take};
use std::ops::Range;
use std::sync::OnceLock;

use smallvec::{SmallVec, smallvec};

use super::{Advance, Expander, Layers, Spot};
use crate::index::hash;
use crate::index::{LINE, prefetch};
use crate::problem::Problem;
use crate::runtime::{Budget, Context, Halt, Limit, threshold};
use bucket::{Bucket, Link};
use in_place::EarlyIndex;

const BUCKET_BITS: u32 = threshold(8, 2) as u32;
pub(crate) const BUCKETS: usize = 1 << BUCKET_BITS;
/// One table is faster until it outgrows the cache and a layer has work for every bucket.
const SPLIT_STATES: usize = threshold(1 << 15, 3);
const SPLIT_WIDTH: usize = threshold(1 << 11, 2);
/// Fewer states than this are not worth waking a thread for.
const SHARE: usize = threshold(512, 1);
/// Successors that own memory are checked this many at a time, while the allocator still has them
/// at hand.
const UNSIFTED: usize = 48;

/// The index uses a hash's low bits, so buckets take the high ones.
#[inline]
fn bucket_of(hash: u64) -> usize {
    (hash >> (u64::BITS - BUCKET_BITS)) as usize
}

/// One share of a round.
struct Outbox<S, L> {
    /// The successors, by bucket, and how many they are.
    lists: Vec<Vec<(S, L)>>,
    listed: usize,
    /// The part of the layer that is still to expand, counted across the buckets in order.
    left: Range<usize>,
}

/// Layers of states `S`. With links `L` of `u32` it looks for a goal; with `()` it only counts.
///
/// A state's number is its place in its bucket, then the bucket in the low `shift` bits.
pub(crate) struct HashedLayers<S, L> {
    buckets: SmallVec<[Bucket<S, L>; 1]>,
    early: EarlyIndex,
    shift: u32,
    reversible: bool,
    /// How many states the current layer has, and how many of them are expanded.
    width: usize,
    done: usize,
    outboxes: Vec<Outbox<S, L>>,
    /// What one state's successors took in the last round, in bytes.
    fanout: usize,
}

impl<S: Clone + Eq + std::hash::Hash + Send + Sync, L: Link> HashedLayers<S, L> {
    pub(crate) fn new(reversible: bool) -> Self {
        let mut only = Bucket::default();
        only.alone = true;
        Self {
            buckets: smallvec![only],
            early: EarlyIndex::None,
            shift: 0,
            reversible,
            width: 0,
            done: 0,
            outboxes: Vec::new(),
            fanout: 0,
        }
    }

    #[inline]
    pub(crate) fn stored(&self) -> usize {
        match &self.buckets[..] {
            [only] => only.states.len(),
            all => all.iter().map(|bucket| bucket.states.len()).sum(),
        }
    }

    /// The state of this number, which is at `depth`, and those before it, back to a start.
    pub(crate) fn ancestors(&self, mut number: u32, depth: usize) -> Vec<S> {
        let mut path = Vec::with_capacity(depth + 2);
        let buckets = &self.buckets[..];
        path.extend((0..depth + 1).map(|_| {
            let bucket = &buckets[number as usize & ((1 << self.shift) - 1)];
            let at = (number >> self.shift) as usize;
            number = bucket.links[at].number();
            bucket.states[at].clone()
        }));
        path
    }

    #[inline]
    fn turn(&mut self, cx: &mut Context) -> u64 {
        self.width = match &mut self.buckets[..] {
            [only] => only.turn(self.reversible),
            all => all.iter_mut().map(|one| one.turn(self.reversible)).sum(),
        };
        self.done = 0;
        cx.hold(self.stored() as u64);
        self.width as u64
    }

    /// Deals the only bucket's states out to [`BUCKETS`] buckets, keeping their order.
    #[inline(never)]
    fn split(&mut self, nearest: Option<&mut u64>, budget: &Budget) -> Result<(), Limit> {
        let old = &self.buckets[0];
        let mut new: SmallVec<[_; 1]> = (0..BUCKETS).map(|_| Bucket::<S, L>::default()).collect();
        let mut numbers: Vec<u32> = Vec::new();
        let dealt = old.states.iter().enumerate().try_for_each(|(at, state)| {
            let home = bucket_of(hash(state));
            let bucket: &mut Bucket<S, L> = &mut new[home];
            if L::KEPT {
                let number = (bucket.states.len() << BUCKET_BITS) + home;
                budget.push(
                    &mut numbers,
                    u32::try_from(number).map_err(|_| Limit::States)?,
                )?;
            }
            let parent = numbers
                .get(old.links[at].number() as usize)
                .copied()
                .unwrap_or(0);
            bucket.push(state.clone(), L::to(parent), budget)?;
            bucket.stale += usize::from(at < old.stale);
            bucket.layer.start += usize::from(at < old.layer.start);
            bucket.layer.end += 1;
            bucket.compared += 1;
            Ok(())
        });
        let dealt = dealt.and_then(|()| {
            new.iter_mut()
                .try_for_each(|bucket| bucket.reserve(0, budget))
        });
        if dealt.is_ok() {
            std::mem::swap(&mut self.buckets, &mut new);
            self.shift = BUCKET_BITS;
            self.early.free(budget);
            if let Some(handle) = nearest {
                *handle = numbers[*handle as usize].into();
            }
        }
        new.into_iter().for_each(|bucket| bucket.free(budget));
        budget.free(numbers);
        dealt
    }

    /// The bytes of successors to list before absorbing them.
    ///
    /// Large rounds use each fetched cache line more often, but the successors wait in memory.
    fn round_bytes(cx: &Context) -> usize {
        let wanted = if needs_drop::<S>() {
            0
        } else {
            cx.budget.used() / if L::KEPT { 12 } else { 20 }
        };
        wanted.max(2 << 20).min(cx.budget.limit / 32) as usize
    }

    #[inline(never)]
    fn round<P: Problem<State = S>, const SOLVE: bool>(
        &mut self,
        expander: &mut Expander<P>,
        cx: &Context,
    ) -> Result<Advance<S>, Halt> {
        let bytes = Self::round_bytes(cx);
        let size = bytes
            .checked_div(self.fanout)
            .unwrap_or(64)
            .max(1)
            .min(self.width - self.done)
            .min(cx.allowance());
        let shares = cx.workers.count().min(size.div_ceil(SHARE));
        while self.outboxes.len() < shares {
            cx.budget.charge(size_of::<[Vec<S>; BUCKETS]>() as u64)?;
            self.outboxes.push(Outbox {
                lists: std::iter::repeat_with(Vec::new).take(BUCKETS).collect(),
                left: 0..0,
                listed: 0,
            });
        }
        let mut outboxes = take(&mut self.outboxes);
        for (i, outbox) in outboxes[..shares].iter_mut().enumerate() {
            outbox.left = self.done + size * i / shares..self.done + size * (i + 1) / shares;
        }
        let recent = self.buckets[0].states.last();
        let each = size_of::<(S, L)>().max(1)
            + recent.map_or(0, |state| cx.budget.owned_by(state)) as usize;
        // The last round says little about this one's successors, so a share ends when it is full.
        let room = 2 * bytes / each / shares.max(1);
        let mut result = expander.share(outboxes[..shares].iter_mut(), cx, |expander, outbox| {
            self.scatter::<P, SOLVE>(outbox, room, expander, cx)
        });
        if matches!(result, Ok(Advance::Partway)) {
            let (mut end, mut listed, mut kept) = (self.done, 0, 0);
            for outbox in &outboxes[..shares] {
                (end, listed, kept) = (outbox.left.start, listed + outbox.listed, kept + 1);
                if !outbox.left.is_empty() {
                    break;
                }
            }
            self.fanout = 1 + listed * each / (end - self.done).max(1);
            match self.gather(&mut outboxes[..kept], cx) {
                Ok(()) => self.done = end,
                Err(limit) => result = Err(limit.into()),
            }
        }
        // A round that a limit cut short is done again in full.
        for outbox in &mut outboxes {
            outbox.lists.iter_mut().for_each(Vec::clear);
        }
        self.outboxes = outboxes;
        result
    }

    /// Expands what is left of a share, until it has listed more than `room` successors.
    fn scatter<P: Problem<State = S>, const SOLVE: bool>(
        &self,
        outbox: &mut Outbox<S, L>,
        room: usize,
        expander: &mut Expander<P>,
        cx: &Context,
    ) -> Result<Advance<S>, Halt> {
        let (lists, mut part) = (&mut outbox.lists[..BUCKETS], outbox.left.clone());
        let (mut done, mut listed, mut sifted) = (0, 0, 0);
        'buckets: for (home, bucket) in self.buckets.iter().enumerate() {
            let (first, len) = (bucket.layer.start, bucket.layer.len());
            if L::KEPT && bucket.layer.end as u64 > 1 << (u32::BITS - self.shift) {
                return Err(Limit::States.into());
            }
            for at in first + part.start.min(len)..first + part.end.min(len) {
                let (state, number) = (&bucket.states[at], (at << self.shift | home) as u32);
                expander.expand::<SOLVE>(state, number.into(), cx)?;
                listed += expander.listed();
                let sent = expander.emit::<SOLVE>(cx, |next| {
                    let list = &mut lists[if needs_drop::<S>() {
                        0
                    } else {
                        bucket_of(hash(&next))
                    }];
                    // The processor cannot follow this many streams of writes by itself.
                    prefetch(list, list.len() + LINE / size_of::<(S, L)>().max(1));
                    Ok(cx.budget.push(list, (next, L::to(number)))?)
                });
                if let Err(why) = sent {
                    return expander.conclude(why, state, number.into());
                }
                if needs_drop::<S>() && lists[0].len() - sifted >= UNSIFTED {
                    bucket.drop_known(&mut lists[0], sifted);
                    (sifted, listed) = (lists[0].len(), lists[0].len());
                }
                done += 1;
                if listed > room || cx.watch.is_paused() {
                    break 'buckets;
                }
            }
            part = part.start.saturating_sub(len)..part.end.saturating_sub(len);
        }
        (outbox.left.start, outbox.listed) = (outbox.left.start + done, listed);
        expander.stopped_short = !outbox.left.is_empty();
        Ok(Advance::Partway)
    }

    /// Has every bucket absorb its candidates, share by share.
    fn gather(&mut self, outboxes: &mut [Outbox<S, L>], cx: &Context) -> Result<(), Limit> {
        let shares = outboxes.len();
        let mut lanes: Vec<_> = outboxes
            .iter_mut()
            .map(|outbox| outbox.lists.iter_mut())
            .collect();
        let inboxes = self.buckets.iter_mut().map(|bucket| {
            (
                bucket,
                lanes
                    .iter_mut()
                    .filter_map(Iterator::next)
                    .collect::<SmallVec<[_; 8]>>(),
            )
        });
        let stop = OnceLock::new();
        let absorb = |(bucket, inbox): (&mut Bucket<S, L>, SmallVec<[&mut Vec<(S, L)>; 8]>)| {
            // Neighbouring buckets share cache lines, so each is worked on out of place.
            let mut own = take(bucket);
            if let Err(limit) = inbox
                .into_iter()
                .try_for_each(|list| own.absorb(list, &cx.budget))
            {
                stop.get_or_init(|| limit);
            }
            *bucket = own;
        };
        if shares > 1 {
            cx.workers.each(inboxes, absorb)
        } else {
            inboxes.for_each(absorb)
        }
        stop.into_inner().map_or(Ok(()), Err)
    }

    fn expand<P: Problem<State = S>, const SOLVE: bool>(
        &mut self,
        expander: &mut Expander<P>,
        cx: &Context,
    ) -> Result<Advance<S>, Halt> {
        if self.shift == 0 {
            if self.width < SPLIT_WIDTH || self.buckets[0].layer.end < SPLIT_STATES {
                return self.expand_in_place::<P, SOLVE>(expander, cx);
            }
            if !needs_drop::<S>() {
                let nearest = expander
                    .nearest
                    .0
                    .as_mut()
                    .map(|(_, spot)| &mut spot.handle);
                self.split(nearest, &cx.budget)?;
            } else if !matches!(self.early, EarlyIndex::None) {
                self.buckets[0].reindex(0, &cx.budget)?;
                self.early.free(&cx.budget);
            }
        }
        self.round::<P, SOLVE>(expander, cx)
    }
}

impl<P: Problem, L: Link> Layers<P> for HashedLayers<P::State, L> {
    fn seed(&mut self, _: &P, starts: &[P::State], cx: &mut Context) -> Result<u64, Halt> {
        let bucket = &mut self.buckets[0];
        if let [start] = starts {
            cx.budget.reserve(&mut bucket.states, 48)?;
            cx.budget.reserve(&mut bucket.links, 48)?;
            bucket.push(start.clone(), L::to(0), &cx.budget)?;
            self.early = EarlyIndex::of(start);
        } else {
            bucket.reserve(starts.len(), &cx.budget)?;
            for start in starts {
                cx.watch.poll()?;
                bucket.insert(start.clone(), L::to(0), &cx.budget)?;
            }
        }
        Ok(self.turn(cx))
    }

    fn advance(
        &mut self,
        expander: &mut Expander<P>,
        cx: &mut Context,
    ) -> Result<Advance<P::State>, Halt> {
        let result = if L::KEPT {
            self.expand::<P, true>(expander, cx)
        } else {
            self.expand::<P, false>(expander, cx)
        };
        if self.done == self.width && matches!(result, Ok(Advance::Partway)) {
            return Ok(Advance::Layer(self.turn(cx)));
        }
        cx.hold(self.stored() as u64);
        result
    }

    fn path_to(&self, _: &P, spot: &Spot<P::State>) -> Result<Vec<P::State>, Halt> {
        let mut path = self.ancestors(spot.handle as u32, spot.depth);
        path.reverse();
        Ok(path)
    }

    fn visit(
        &self,
        _: &P,
        visit: &mut dyn FnMut(&P::State) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        for bucket in self.buckets.iter().filter(|_| !L::KEPT) {
            bucket.states[bucket.layer.clone()]
                .iter()
                .try_for_each(&mut *visit)?;
        }
        Ok(())
    }
}
