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
mod tiny;

use std::mem::{needs_drop, take};
use std::ops::Range;
use std::sync::OnceLock;

use smallvec::{SmallVec, smallvec};

use super::{Advance, Expander, Layers, Spot};
use crate::index::hash;
use crate::index::{LINE, prefetch};
use crate::problem::Problem;
use crate::runtime::{Budget, Context, Halt, Limit, heap_bytes};
use bucket::{Bucket, Link};
use tiny::TinyIndex;

const BUCKET_BITS: u32 = 8;
pub(crate) const BUCKETS: usize = 1 << BUCKET_BITS;
/// One table is faster until it outgrows the cache and a layer has work for every bucket.
const SPLIT_STATES: usize = 1 << 15;
const SPLIT_WIDTH: usize = 1 << 11;
/// Fewer states than this are not worth waking a thread for.
const SHARE: usize = 512;
/// Successors that own memory are checked this many at a time, while the allocator still has them
/// at hand.
const UNSIFTED: usize = 48;

/// The index uses a hash's low bits, so buckets take the high ones.
#[inline]
fn bucket_of(hash: u64) -> usize {
    (hash >> (u64::BITS - BUCKET_BITS)) as usize
}

/// One share's successors, by bucket.
type Outbox<S, L> = Box<[Vec<(S, L)>; BUCKETS]>;

/// Layers of states `S`. With links `L` of `u32` it looks for a goal; with `()` it only counts.
///
/// A state's number is its place in its bucket, then the bucket in the low `shift` bits.
pub(crate) struct HashedLayers<S, L> {
    buckets: SmallVec<[Bucket<S, L>; 1]>,
    /// Stands in for the only bucket's index while there are very few states.
    tiny: Option<TinyIndex>,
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
        Self {
            buckets: smallvec![Bucket::default()],
            tiny: None,
            shift: 0,
            reversible,
            width: 0,
            done: 0,
            outboxes: Vec::new(),
            fanout: 0,
        }
    }

    fn stored(&self) -> usize {
        self.buckets.iter().map(|bucket| bucket.states.len()).sum()
    }

    #[inline]
    fn turn(&mut self, cx: &mut Context) -> u64 {
        self.width = self
            .buckets
            .iter_mut()
            .map(|bucket| bucket.turn(self.reversible))
            .sum();
        self.done = 0;
        cx.hold(self.stored() as u64);
        self.width as u64
    }

    /// Expands states of the only bucket, inserting as it goes.
    #[inline]
    fn expand_in_place<P: Problem<State = S>, const SOLVE: bool>(
        &mut self,
        expander: &mut Expander<P>,
        cx: &Context,
    ) -> Result<Advance<S>, Halt> {
        let bucket = &mut self.buckets[0];
        for _ in 0..cx.allowance().min(self.width - self.done) {
            let at = bucket.layer.start + self.done;
            let link = L::to(u32::try_from(at).map_err(|_| Limit::States)?);
            expander.expand::<SOLVE>(&bucket.states[at], at as u64, &cx.watch)?;
            let sent = match &mut self.tiny {
                Some(tiny) if bucket.states.len() + expander.listed() <= TinyIndex::CAPACITY => {
                    expander.emit::<SOLVE>(|next| match tiny.admits(&next, &bucket.states) {
                        true => Ok(bucket.push(next, link, &cx.budget)?),
                        false => Ok(()),
                    })
                }
                tiny => {
                    *tiny = None;
                    bucket.reserve(expander.listed(), &cx.budget)?;
                    expander.emit::<SOLVE>(|next| Ok(bucket.insert(next, link, &cx.budget)?))
                }
            };
            if let Err(why) = sent {
                return expander.conclude(
                    why,
                    &bucket.states[bucket.layer.start + self.done],
                    at as u64,
                );
            }
            self.done += 1;
        }
        Ok(Advance::Partway)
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
            Ok(())
        });
        let dealt = dealt.and_then(|()| {
            new.iter_mut()
                .try_for_each(|bucket| bucket.reserve(0, budget))
        });
        if dealt.is_ok() {
            std::mem::swap(&mut self.buckets, &mut new);
            self.shift = BUCKET_BITS;
            if let Some(handle) = nearest {
                *handle = numbers[*handle as usize].into();
            }
        }
        new.into_iter().for_each(|bucket| bucket.free(budget));
        budget.free(numbers);
        dealt
    }

    /// How many states to expand before absorbing their successors.
    ///
    /// Large rounds use each fetched cache line more often, but the successors wait in memory.
    fn round_size(&self, cx: &Context) -> usize {
        let wanted = if needs_drop::<S>() {
            0
        } else {
            cx.budget.used() / if L::KEPT { 12 } else { 20 }
        };
        let bytes = wanted.max(2 << 20).min(cx.budget.limit / 32);
        let states = (bytes as usize).checked_div(self.fanout).unwrap_or(64);
        states
            .max(1)
            .min(self.width - self.done)
            .min(cx.allowance())
    }

    #[inline(never)]
    fn round<P: Problem<State = S>, const SOLVE: bool>(
        &mut self,
        expander: &mut Expander<P>,
        cx: &Context,
    ) -> Result<Advance<S>, Halt> {
        let size = self.round_size(cx);
        let shares = cx.workers.count().min(size.div_ceil(SHARE));
        while self.outboxes.len() < shares {
            cx.budget.charge(size_of::<[Vec<S>; BUCKETS]>() as u64)?;
            self.outboxes
                .push(Box::new(std::array::from_fn(|_| Vec::new())));
        }
        let mut outboxes = take(&mut self.outboxes);
        let edge = |share: usize| self.done + size * share / shares;
        let parts = outboxes[..shares]
            .iter_mut()
            .enumerate()
            .map(|(i, out)| (edge(i)..edge(i + 1), out));
        let mut result = expander.share(parts, cx, |expander, (part, outbox)| {
            self.scatter::<P, SOLVE>(part.clone(), outbox, expander, cx)
        });
        if matches!(result, Ok(Advance::Partway)) {
            let waiting = outboxes.iter().flat_map(|outbox| outbox.iter());
            let each = size_of::<(S, L)>() + self.heap_sample();
            self.fanout = 1 + waiting.map(Vec::len).sum::<usize>() * each / size.max(1);
            match self.gather(&mut outboxes[..shares], cx) {
                Ok(()) => self.done += size,
                Err(limit) => result = Err(limit.into()),
            }
        }
        // A round that a limit cut short is done again in full.
        outboxes
            .iter_mut()
            .for_each(|outbox| outbox.iter_mut().for_each(Vec::clear));
        self.outboxes = outboxes;
        result
    }

    /// What a recent state owns on the heap.
    fn heap_sample(&self) -> usize {
        let recent = self.buckets.iter().find_map(|bucket| bucket.states.last());
        recent.map_or(0, heap_bytes) as usize
    }

    /// Expands `part` of the layer, counted across the buckets in order, into `outbox`.
    fn scatter<P: Problem<State = S>, const SOLVE: bool>(
        &self,
        mut part: Range<usize>,
        outbox: &mut Outbox<S, L>,
        expander: &mut Expander<P>,
        cx: &Context,
    ) -> Result<Advance<S>, Halt> {
        let outbox = &mut **outbox;
        let mut sifted = 0;
        for (home, bucket) in self.buckets.iter().enumerate() {
            let (first, len) = (bucket.layer.start, bucket.layer.len());
            if L::KEPT && bucket.layer.end as u64 > 1 << (u32::BITS - self.shift) {
                return Err(Limit::States.into());
            }
            for at in first + part.start.min(len)..first + part.end.min(len) {
                let (state, number) = (&bucket.states[at], (at << self.shift | home) as u32);
                expander.expand::<SOLVE>(state, number.into(), &cx.watch)?;
                let sent = expander.emit::<SOLVE>(|next| {
                    let list = &mut outbox[if needs_drop::<S>() {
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
                if needs_drop::<S>() && outbox[0].len() - sifted >= UNSIFTED {
                    bucket.drop_known(&mut outbox[0], sifted);
                    sifted = outbox[0].len();
                }
            }
            part = part.start.saturating_sub(len)..part.end.saturating_sub(len);
        }
        Ok(Advance::Partway)
    }

    /// Has every bucket absorb its candidates, share by share.
    fn gather(&mut self, outboxes: &mut [Outbox<S, L>], cx: &Context) -> Result<(), Limit> {
        let shares = outboxes.len();
        let mut lanes: Vec<_> = outboxes
            .iter_mut()
            .map(|outbox| outbox.iter_mut())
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
            }
        }
        self.round::<P, SOLVE>(expander, cx)
    }
}

impl<P: Problem, L: Link> Layers<P> for HashedLayers<P::State, L> {
    fn seed(&mut self, starts: &[P::State], cx: &mut Context) -> Result<u64, Halt> {
        let bucket = &mut self.buckets[0];
        if let [start] = starts {
            cx.budget.reserve(&mut bucket.states, 48)?;
            cx.budget.reserve(&mut bucket.links, 48)?;
            bucket.push(start.clone(), L::to(0), &cx.budget)?;
            self.tiny.insert(TinyIndex::new()).admits(start, &[]);
        } else {
            bucket.reserve(starts.len(), &cx.budget)?;
            for start in starts {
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
        let mut path = Vec::with_capacity(spot.depth + 2);
        let mut number = spot.handle as usize;
        for _ in 0..=spot.depth {
            let (bucket, at) = (
                &self.buckets[number & ((1 << self.shift) - 1)],
                number >> self.shift,
            );
            path.push(bucket.states[at].clone());
            number = bucket.links[at].number() as usize;
        }
        path.reverse();
        Ok(path)
    }
}
