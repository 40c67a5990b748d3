//! Where two breadth-first searches from opposite ends touch.

use std::hash::Hash;
use std::sync::Mutex;

use super::bucket::Bucket;
use super::{EarlyIndex, HashedLayers, SHARE, SPLIT_STATES, bucket_of};
use crate::index::{Lookup, hash};
use crate::runtime::{Context, lock};

impl<S: Clone + Eq + Hash + Send + Sync> HashedLayers<S, u32> {
    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        if self.shift == 0 { 0 } else { bucket_of(hash) }
    }

    /// The place of the first of `states` that is stored here, and its number. Old layers of a
    /// reversible problem may be missed.
    pub(crate) fn first_known(
        &self,
        lookup: &impl Lookup<S>,
        states: &[S],
    ) -> Option<(usize, u32)> {
        let (only, mut numbered) = (&self.buckets[0], states.iter().enumerate());
        match &self.early {
            EarlyIndex::Tiny(tiny) => numbered
                .find_map(|(at, state)| Some((at, tiny.find(state, &only.states).ok()? as u32))),
            EarlyIndex::Ranked(index) => numbered.find_map(|(at, state)| {
                Some((at, index.locate(lookup, state, &only.states).ok()?))
            }),
            EarlyIndex::None if self.shift == 0 && only.states.len() < SPLIT_STATES => {
                numbered.find_map(|(at, state)| Some((at, only.find(state, hash(state))? as u32)))
            }
            EarlyIndex::None => self.first_known_in_blocks(states),
        }
    }

    /// Looks up the states stored since the last call in `other`, and returns the two numbers of one
    /// that is there. It is the one with the first parent, so the size of rounds does not matter.
    pub(crate) fn meet(
        &mut self,
        other: &Self,
        lookup: &impl Lookup<S>,
        cx: &Context,
    ) -> Option<(u32, u32)> {
        let (shift, first) = (self.shift, Mutex::new(None));
        let compare = |(home, bucket): (usize, &mut Bucket<S, u32>)| {
            let from = std::mem::replace(&mut bucket.compared, bucket.states.len());
            if let Some((at, twin)) = other.first_known(lookup, &bucket.states[from..]) {
                let parent = bucket.links[from + at].rotate_right(shift);
                let met = (parent, ((from + at) << shift | home) as u32, twin);
                let mut first = lock(&first);
                *first = Some(first.map_or(met, |first| met.min(first)));
            }
        };
        let fresh = self.buckets[0].states.len() - self.buckets[0].compared;
        if shift > 0 && fresh << shift > 8 * SHARE {
            cx.workers
                .each(self.buckets.iter_mut().enumerate(), compare);
        } else {
            self.buckets.iter_mut().enumerate().for_each(compare);
        }
        lock(&first).map(|(_, own, twin)| (own, twin))
    }

    fn first_known_in_blocks(&self, states: &[S]) -> Option<(usize, u32)> {
        let mut hashes = [0; 32];
        for (block, states) in states.chunks(hashes.len()).enumerate() {
            for (at, state) in states.iter().enumerate() {
                hashes[at] = hash(state);
                self.buckets[self.home(hashes[at])].prefetch(hashes[at]);
            }
            for (at, state) in states.iter().enumerate() {
                let home = self.home(hashes[at]);
                if let Some(place) = self.buckets[home].find(state, hashes[at]) {
                    let number = (place << self.shift | home) as u32;
                    return Some((block * hashes.len() + at, number));
                }
            }
        }
        None
    }
}
