//! One hash bucket of a breadth-first search: its states in order of arrival, and their index.

use std::hash::Hash;
use std::mem::{needs_drop, take};
use std::ops::Range;

use crate::index::{Index, hash};
use crate::index::{prefetch, prefetch_owned, warm};
use crate::runtime::{Budget, Limit};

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
const BLOCK: usize = 256;

/// What [`Bucket::sift`] works out for each candidate of a block.
struct Sieve {
    hashes: [u64; BLOCK],
    guesses: [u32; BLOCK],
    fresh: [u8; BLOCK],
}

impl Sieve {
    #[inline(always)]
    fn new() -> Self {
        Self {
            hashes: [0; BLOCK],
            guesses: [0; BLOCK],
            fresh: [0; BLOCK],
        }
    }
}

/// A set of states. Each layer is a range of `states`, so no state is stored twice.
pub(crate) struct Bucket<S, L> {
    pub(crate) states: Vec<S>,
    pub(crate) links: Vec<L>,
    /// The layer being expanded. The states after it are the next layer.
    pub(crate) layer: Range<usize>,
    /// States before this cannot be generated again. They leave the index when it is next full,
    /// and the bucket too unless links lead to them.
    pub(crate) stale: usize,
    /// The states before this have been looked up in the search from the other end.
    pub(crate) compared: usize,
    /// Whether this is the only bucket, and so may be generous while it is small.
    pub(crate) alone: bool,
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
            compared: 0,
            alone: false,
            indexed: 0,
            index,
        }
    }
}

impl<S: Clone + Eq + Hash, L: Link> Bucket<S, L> {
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
    pub(crate) fn reindex(&mut self, more: usize, budget: &Budget) -> Result<(), Limit> {
        let live = &self.states[self.stale..];
        let spare = if self.alone && live.len() < 1 << 15 && budget.limit > 1 << 24 {
            3 * live.len() + 256
        } else {
            // Far less than double: the index is a third of all memory, and quick to rebuild.
            live.len() / if L::KEPT { 2 } else { 3 }
        };
        let capacity = (live.len() + spare + more).max(48);
        self.index
            .rebuild(capacity, live.iter().map(hash), budget)?;
        if !L::KEPT {
            let gone = take(&mut self.stale);
            budget.refund(
                self.states
                    .drain(..gone)
                    .map(|state| budget.owned_by(&state))
                    .sum(),
            );
            self.links.drain(..gone);
            self.layer = self.layer.start - gone..self.layer.end - gone;
        }
        self.indexed = self.stale;
        Ok(())
    }

    /// The place of `state`, if it is indexed.
    #[inline(always)]
    pub(crate) fn find(&self, state: &S, hash: u64) -> Option<usize> {
        let known = &self.states[self.indexed..];
        Some(self.indexed + self.index.find(hash, |at| known[at] == *state).ok()?)
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, hash: u64) {
        self.index.prefetch(hash);
    }

    /// Adds `state` and leaves it out of the index, which must not have been built yet.
    #[inline(always)]
    pub(crate) fn push(&mut self, state: S, link: L, budget: &Budget) -> Result<(), Limit> {
        budget.reserve(&mut self.states, 1)?;
        budget.reserve(&mut self.links, 1)?;
        budget.charge(budget.owned_by(&state))?;
        self.states.push(state);
        self.links.push(link);
        Ok(())
    }

    /// Adds `state` unless it is known. Room must have been reserved.
    #[inline(always)]
    pub(crate) fn insert(&mut self, state: S, link: L, budget: &Budget) -> Result<(), Limit> {
        let hash = hash(&state);
        self.insert_hashed(state, hash, link, budget)
    }

    #[inline(always)]
    fn insert_hashed(
        &mut self,
        state: S,
        hash: u64,
        link: L,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let known = &self.states[self.indexed..];
        if let Err(slot) = self.index.find(hash, |at| known[at] == state) {
            budget.charge(budget.owned_by(&state))?;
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
            let mut rest = candidates.drain(..);
            while let Some((state, link)) = rest.next() {
                if let Some((later, _)) = rest.as_slice().get(16) {
                    self.index.prefetch(hash(later));
                }
                self.insert(state, link, budget)?;
            }
            return Ok(());
        }
        let mut sieve = Sieve::new();
        let mut blocks = candidates.chunks(BLOCK).peekable();
        while let Some(block) = blocks.next() {
            blocks.peek().inspect(|next| warm(next));
            let fresh = self.sift(block, &mut sieve);
            self.reserve(fresh, budget)?;
            for i in sieve.fresh[..fresh].iter().map(|&i| usize::from(i)) {
                let (state, link) = block[i].clone();
                self.insert_hashed(state, sieve.hashes[i], link, budget)?;
            }
        }
        candidates.clear();
        Ok(())
    }

    /// Drops most of the known states among the candidates after the first `kept`.
    pub(crate) fn drop_known(&self, candidates: &mut Vec<(S, L)>, mut kept: usize) {
        let mut sieve = Sieve::new();
        for first in (kept..candidates.len()).step_by(BLOCK) {
            let fresh = self.sift(
                &candidates[first..candidates.len().min(first + BLOCK)],
                &mut sieve,
            );
            for &i in &sieve.fresh[..fresh] {
                candidates.swap(kept, first + usize::from(i));
                kept += 1;
            }
        }
        candidates.truncate(kept);
    }

    /// Lists in `sieve` the candidates in `block` that may be new, and returns how many they are.
    ///
    /// Most candidates are repeats. Dropping them without a branch spares the processor a wrong
    /// prediction for each, and short passes let it fetch many at once.
    #[inline(always)]
    fn sift(&self, block: &[(S, L)], sieve: &mut Sieve) -> usize {
        let known = &self.states[self.indexed..];
        for (slot, (state, _)) in sieve.hashes.iter_mut().zip(block) {
            *slot = hash(state);
            self.index.prefetch(*slot);
        }
        let guesses = &mut sieve.guesses[..block.len()];
        for (slot, &hash) in guesses.iter_mut().zip(&sieve.hashes) {
            *slot = self.index.guess(hash) as u32;
            prefetch(known, *slot as usize);
        }
        if needs_drop::<S>() {
            guesses
                .iter()
                .filter_map(|&guess| known.get(guess as usize))
                .for_each(prefetch_owned);
        }
        let mut count = 0;
        for (i, ((state, _), &guess)) in block.iter().zip(&*guesses).enumerate() {
            sieve.fresh[count % BLOCK] = i as u8;
            count += usize::from(known.get(guess as usize) != Some(state));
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
        budget.refund(self.states.iter().map(|state| budget.owned_by(state)).sum());
        budget.free(self.states);
        budget.free(self.links);
        self.index.free(budget);
    }
}
