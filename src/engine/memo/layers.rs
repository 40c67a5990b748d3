//! The entries of a sweep, in one list, of which only the last layer is indexed.
//!
//! With a [`Table`](crate::index::Table) for each layer and a list for the finished ones, a large
//! `Memo` search takes a third longer.

use std::hint::select_unpredictable;

use crate::index::{HashIndex, Key, are_worth_ranking, hash, prefetch};
use crate::problem::{Ranking, Storable};
use crate::runtime::{Account, Halt, Limit, threshold};

/// A layer of up to this many states stays in the cache.
const CACHED: usize = threshold(1 << 13, 2);

/// A path on its way into the last layer.
pub(super) struct Arrival<S, L> {
    state: S,
    load: L,
    key: Key,
    /// Where in the layer its state is likely to be.
    guess: u32,
}

pub(super) struct Layers<S, L> {
    pub(super) entries: Vec<(S, L)>,
    /// Where the last layer begins. The index counts from there.
    pub(super) last: usize,
    index: HashIndex,
    capacity: usize,
    /// Once it is not empty, it replaces the index: for each rank, a position in some layer. States are
    /// compared in full, so it is never cleared.
    ranked: Vec<u32>,
    pub(super) account: Account,
}

impl<S: Storable, L: Copy> Layers<S, L> {
    pub(super) fn new(account: Account) -> Self {
        Self {
            entries: Vec::new(),
            last: 0,
            index: HashIndex::default(),
            capacity: 0,
            ranked: Vec::new(),
            account,
        }
    }

    /// The size of the last layer.
    pub(super) fn width(&self) -> usize {
        self.entries.len() - self.last
    }

    /// The ranking, if it is in use.
    fn ranks<'r, R>(&self, ranking: &'r Option<R>) -> Option<&'r R> {
        ranking.as_ref().filter(|_| !self.ranked.is_empty())
    }

    #[inline]
    pub(super) fn arrival(
        &self,
        ranking: &Option<impl Ranking<S>>,
        state: S,
        load: L,
    ) -> Arrival<S, L> {
        let ranks = self.ranks(ranking);
        let key = ranks.map_or_else(|| hash(&state), |rule| rule.rank(&state));
        match ranks {
            Some(_) => prefetch(&self.ranked, key as usize),
            None => self.index.prefetch(key),
        }
        Arrival {
            state,
            load,
            key,
            guess: 0,
        }
    }

    /// Empties `batch` into the last layer. After a limit, both are as they were.
    #[inline(never)]
    pub(super) fn store(
        &mut self,
        ranking: &Option<impl Ranking<S>>,
        batch: &mut Vec<Arrival<S, L>>,
        merge: impl Fn(L, L) -> Option<L>,
    ) -> Result<(), Halt> {
        self.account.reserve(&mut self.entries, batch.len())?;
        let is_ranked = self.ranks(ranking).is_some();
        if !is_ranked && self.width() + batch.len() > self.capacity {
            self.grow(batch.len())?;
        }
        let owned = batch.iter().map(|new| self.account.owned_by(&new.state));
        let mut owned = owned.sum();
        self.account.charge(owned)?;
        let (last, ranked) = (self.last, is_ranked.then_some(&self.ranked[..]));
        if self.width() > CACHED {
            let missed = merge_guessed(
                &mut self.entries[last..],
                &self.index,
                ranked,
                batch,
                &merge,
            )?;
            batch.truncate(missed);
        }
        for new in batch.drain(..) {
            let layer = &mut self.entries[last..];
            let matches = |at| layer.get(at as usize).is_some_and(|old| old.0 == new.state);
            let end = layer.len() as u32;
            let at = if is_ranked {
                // The table of the recursion reports a rank that is out of range.
                let slot = self
                    .ranked
                    .get_mut(new.key as usize)
                    .ok_or(Halt::Unsuited)?;
                *slot = if matches(*slot) { *slot } else { end };
                *slot
            } else {
                let found = self.index.find(new.key, matches);
                let found = found.map_err(|vacancy| self.index.fill(vacancy, end));
                found.unwrap_or(end)
            };
            if let Some((_, old)) = layer.get_mut(at as usize) {
                *old = merge(*old, new.load).ok_or(Halt::Unsuited)?;
            } else {
                owned = owned.saturating_sub(self.account.owned_by(&new.state));
                self.entries.push((new.state, new.load));
            }
        }
        self.account.refund(owned);
        Ok(())
    }

    /// Drops the first `count` entries, and begins another layer.
    pub(super) fn turn(&mut self, ranking: &Option<impl Ranking<S>>, count: usize) {
        if let Some(rule) = ranking
            && self.ranked.is_empty()
            && are_worth_ranking(self.entries.len(), rule.size())
        {
            // Without the memory for it, the sweep goes on by hashes.
            _ = self
                .account
                .refill(&mut self.ranked, rule.size() as usize, 0);
        }
        // Clearing a large index for each of many thin layers would take quadratic time.
        if !self.ranked.is_empty() || self.capacity > 32 * self.width() + 1024 {
            self.index.free(&mut self.account);
            self.capacity = 0;
        }
        self.index.clear();
        let dropped = self.entries.drain(..count);
        let owned = dropped.map(|entry| self.account.owned_by(&entry.0));
        self.account.refund(owned.sum());
        self.last = self.entries.len();
    }

    #[cold]
    fn grow(&mut self, more: usize) -> Result<(), Limit> {
        let layer = &self.entries[self.last..];
        self.capacity = self.index.grow(layer.len() + more, &mut self.account)?;
        while self.index.enter_some(layer, |entry| hash(&entry.0), None) {}
        Ok(())
    }
}

/// Merges the arrivals whose state is where an index first looks, as most are. Moves the rest to the
/// front, and returns how many they are. Inlined, it would load the index's fields for each arrival.
#[inline(never)]
fn merge_guessed<S: Eq, L: Copy>(
    layer: &mut [(S, L)],
    index: &HashIndex,
    ranked: Option<&[u32]>,
    batch: &mut [Arrival<S, L>],
    merge: &impl Fn(L, L) -> Option<L>,
) -> Result<usize, Halt> {
    for new in batch.iter_mut() {
        new.guess = match ranked {
            Some(ranked) => *ranked.get(new.key as usize).unwrap_or(&0),
            None => index.guess(new.key),
        };
        let at = new.guess as usize;
        prefetch(layer, select_unpredictable(at < layer.len(), at, 0));
    }
    let mut missed = 0;
    for at in 0..batch.len() {
        let new = &batch[at];
        if let Some((state, load)) = layer.get_mut(new.guess as usize)
            && *state == new.state
        {
            *load = merge(*load, new.load).ok_or(Halt::Unsuited)?;
        } else {
            batch.swap(missed, at);
            missed += 1;
        }
    }
    Ok(missed)
}
