//! One hash bucket of a breadth-first search: its states in order of arrival, and their index.

use std::hash::Hash;
use std::mem::{needs_drop, take};
use std::ops::Range;

use super::index::{Index, hash, prefetch};
use crate::run::{Budget, Limit, heap_bytes};

/// What is kept beside each state: its parent's number, or nothing in a census.
pub(crate) trait Link: Copy + Send + Sync {
    const KEPT: bool = size_of::<Self>() > 0;

    fn to(number: u32) -> Self;
    fn number(self) -> u32;
}

impl Link for u32 {
    #[inline]
    fn to(number: u32) -> Self {
        number
    }
    #[inline]
    fn number(self) -> u32 {
        self
    }
}

impl Link for () {
    #[inline]
    fn to(_: u32) {}
    #[inline]
    fn number(self) -> u32 {
        0
    }
}

/// Candidates are checked in blocks of this many, so that their cache misses overlap.
const BLOCK: usize = 128;

/// A set of states. Each layer is a range of `states`, so no state is stored twice.
pub(crate) struct Bucket<S, L> {
    pub(crate) states: Vec<S>,
    pub(crate) links: Vec<L>,
    /// The layer being expanded. The states after it are the next layer.
    pub(crate) layer: Range<usize>,
    /// States before this cannot be generated again. They leave the index when it is next full,
    /// and the bucket too unless links lead to them.
    pub(crate) stale: usize,
    /// The index covers the states from here on.
    indexed: usize,
    index: Index,
}

impl<S, L> Default for Bucket<S, L> {
    fn default() -> Self {
        let (states, links, index) = Default::default();
        Self {
            states,
            links,
            layer: 0..0,
            stale: 0,
            indexed: 0,
            index,
        }
    }
}

impl<S: Clone + Eq + Hash, L: Link> Bucket<S, L> {
    #[inline]
    pub(crate) fn contains(&self, state: &S, hash: u64) -> bool {
        self.index
            .find(hash, |at| self.states[self.indexed + at] == *state)
            .is_ok()
    }

    /// Makes room for `more` states, apart from what they own on the heap.
    #[inline]
    pub(crate) fn reserve(&mut self, more: usize, budget: &Budget) -> Result<(), Limit> {
        if self.states.len() - self.indexed + more > self.index.capacity() {
            self.reindex(more, budget)?;
        }
        budget.reserve(&mut self.states, more)?;
        budget.reserve(&mut self.links, more)
    }

    #[cold]
    fn reindex(&mut self, more: usize, budget: &Budget) -> Result<(), Limit> {
        let live = &self.states[self.stale..];
        // The slack keeps rebuilds rare when the bucket sheds states as fast as it gains them.
        let capacity = (live.len() + live.len() / 2 + more).max(48);
        self.index
            .rebuild(capacity, live.iter().map(hash), budget)?;
        if !L::KEPT {
            let gone = take(&mut self.stale);
            budget.refund(
                self.states
                    .drain(..gone)
                    .map(|state| heap_bytes(&state))
                    .sum(),
            );
            self.links.drain(..gone);
            self.layer = self.layer.start - gone..self.layer.end - gone;
        }
        self.indexed = self.stale;
        Ok(())
    }

    /// Adds `state` unless it is known. Room must have been reserved.
    #[inline(always)]
    pub(crate) fn insert(&mut self, state: S, link: L, budget: &Budget) -> Result<(), Limit> {
        let known = &self.states[self.indexed..];
        if let Err(slot) = self.index.find(hash(&state), |at| known[at] == state) {
            budget.charge(heap_bytes(&state))?;
            self.index.fill(slot, known.len());
            self.states.push(state);
            self.links.push(link);
        }
        Ok(())
    }

    /// Adds the unknown among `candidates`, in order, and empties the list. After a limit, offering
    /// the same candidates again has the same effect as if there had been none.
    pub(crate) fn absorb(
        &mut self,
        candidates: &mut Vec<(S, L)>,
        budget: &Budget,
    ) -> Result<(), Limit> {
        if needs_drop::<S>() {
            self.reserve(candidates.len(), budget)?;
            return candidates
                .drain(..)
                .try_for_each(|(state, link)| self.insert(state, link, budget));
        }
        for block in candidates.chunks(BLOCK) {
            let mut fresh = [0; BLOCK];
            let count = self.sift(block, &mut fresh);
            self.reserve(count, budget)?;
            for &i in &fresh[..count] {
                let (state, link) = block[usize::from(i)].clone();
                self.insert(state, link, budget)?;
            }
        }
        candidates.clear();
        Ok(())
    }

    /// Lists the places in `block` of the states that may be new, and returns how many there are.
    ///
    /// Most candidates are repeats. Dropping them without a branch spares the processor a wrong
    /// prediction for each, and lets it fetch many at once.
    #[inline]
    fn sift(&self, block: &[(S, L)], fresh: &mut [u8; BLOCK]) -> usize {
        let known = &self.states[self.indexed..];
        let Some(last) = known.len().checked_sub(1) else {
            *fresh = std::array::from_fn(|i| i as u8);
            return block.len();
        };
        let mut hashes = [0; BLOCK];
        for (slot, (state, _)) in hashes.iter_mut().zip(block) {
            *slot = hash(state);
            self.index.prefetch(*slot);
        }
        for slot in &mut hashes[..block.len()] {
            let guess = last.min(self.index.guess(*slot) as usize);
            prefetch(known, guess);
            *slot = guess as u64;
        }
        let mut count = 0;
        for (i, ((state, _), &guess)) in block.iter().zip(&hashes).enumerate() {
            fresh[count % BLOCK] = i as u8;
            count += usize::from(known[guess as usize] != *state);
        }
        count
    }

    /// Makes the next layer current, and returns its size.
    #[inline]
    pub(crate) fn turn(&mut self, reversible: bool) -> usize {
        // A reversible move changes the depth by at most one.
        if reversible {
            self.stale = self.layer.start;
        }
        self.layer = self.layer.end..self.states.len();
        self.layer.len()
    }

    pub(crate) fn free(self, budget: &Budget) {
        budget.refund(self.states.iter().map(heap_bytes).sum());
        budget.free(self.states);
        budget.free(self.links);
        self.index.free(budget);
    }
}
