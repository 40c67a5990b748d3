//! The entries of a pattern database: a byte for each rank, and a hash table for the rest.

use std::hash::Hash;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::index::{Index, hash};
use crate::problem::{Estimate, Number, Ranking};
use crate::runtime::{Budget, Limit, hashed_bytes};

/// Any smaller byte is a bound.
const DEAD_END: u8 = 254;
/// The entry is hashed, or there is none.
pub(super) const ELSEWHERE: u8 = 255;
/// A ranking may be far larger than the part of it that is used. Entries are hashed until there
/// is one for this many ranks.
const SPARSEST: u64 = 256;

pub(super) struct Table<S, V> {
    by_rank: Vec<u8>,
    /// The number that each byte stands for. Reading it is faster than a generic conversion.
    numbers: Box<[V; 256]>,
    hashed: Hashed<S, V>,
    pub(super) bytes: u64,
}

impl<S: Eq + Hash, V: Number> Table<S, V> {
    #[inline(always)]
    pub(super) fn get(&self, state: &S, rank: Option<u64>) -> Option<Estimate<V>> {
        match rank.and_then(|rank| self.by_rank.get(usize::try_from(rank).ok()?)) {
            Some(&byte @ ..DEAD_END) => Some(Estimate::Bound(self.numbers[usize::from(byte)])),
            Some(&DEAD_END) => Some(Estimate::DeadEnd),
            _ => self.hashed.get(state),
        }
    }

    /// The byte of each rank, if there are any, and the hashed entries.
    pub(super) fn parts(&self) -> (&[u8], &[(S, Estimate<V>)]) {
        (&self.by_rank, &self.hashed.entries)
    }

    /// A table of hashed entries alone, with `by_rank` added.
    pub(super) fn with_ranks(mut self, by_rank: Vec<u8>) -> Self {
        self.bytes += by_rank.len() as u64;
        Self { by_rank, ..self }
    }
}

struct Hashed<S, V> {
    entries: Vec<(S, Estimate<V>)>,
    index: Index,
}

impl<S, V> Default for Hashed<S, V> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            index: Index::default(),
        }
    }
}

impl<S: Eq + Hash, V: Number> Hashed<S, V> {
    fn get(&self, state: &S) -> Option<Estimate<V>> {
        let found = self
            .index
            .find(hash(state), |at| self.entries[at].0 == *state);
        found.ok().map(|at| self.entries[at].1)
    }

    fn insert(&mut self, state: &S, estimate: Estimate<V>, budget: &Budget) -> Result<(), Limit>
    where
        S: Clone,
    {
        let Self { entries, index } = self;
        index.reserve(entries, 1, |entry| hash(&entry.0), budget)?;
        if let Err(vacancy) = index.find(hash(state), |at| entries[at].0 == *state) {
            budget.charge(hashed_bytes(state))?;
            budget.push(entries, (state.clone(), estimate))?;
            index.fill(vacancy, entries.len() - 1);
        }
        Ok(())
    }
}

/// A table that several threads fill, within a memory limit.
pub(super) struct TableBuilder<S, V, R> {
    ranking: Option<R>,
    by_rank: OnceLock<Vec<AtomicU8>>,
    /// The hashed entries, and how many of them would fit a byte.
    hashed: Mutex<(Hashed<S, V>, u64)>,
    budget: Budget,
    stopped: OnceLock<Limit>,
}

impl<S: Clone + Eq + Hash, V: Number, R: Ranking<S>> TableBuilder<S, V, R> {
    pub(super) fn new(ranking: Option<R>, memory_limit: u64) -> Self {
        Self {
            ranking,
            by_rank: OnceLock::new(),
            hashed: Mutex::default(),
            budget: Budget::new(memory_limit),
            stopped: OnceLock::new(),
        }
    }

    /// Enters `state`, which may come again with the same estimate. Returns whether it had room.
    #[inline]
    pub(super) fn enter(&self, state: &S, estimate: Estimate<V>) -> bool {
        self.enter_by_rank(state, estimate)
            || (self.enter_hashed(state, estimate))
                .map_err(|limit| self.stopped.set(limit))
                .is_ok()
    }

    #[inline]
    fn enter_by_rank(&self, state: &S, estimate: Estimate<V>) -> bool {
        let entered = || {
            let (ranking, by_rank) = (self.ranking.as_ref()?, self.by_rank.get()?);
            let slot = by_rank.get(usize::try_from(ranking.rank(state)).ok()?)?;
            as_byte(estimate).map(|byte| slot.store(byte, Relaxed))
        };
        entered().is_some()
    }

    fn enter_hashed(&self, state: &S, estimate: Estimate<V>) -> Result<(), Limit> {
        let (hashed, small) = &mut *self.hashed.lock().unwrap_or_else(PoisonError::into_inner);
        // Another thread may have made the table while this one waited.
        if self.enter_by_rank(state, estimate) {
            return Ok(());
        }
        hashed.insert(state, estimate, &self.budget)?;
        if let (Some(ranking), Some(_)) = (&self.ranking, as_byte(estimate)) {
            *small += 1;
            if *small == ranking.size().div_ceil(SPARSEST) {
                self.move_to_ranks(ranking.size(), hashed)?;
            }
        }
        Ok(())
    }

    /// Moves what it can of `hashed` to a table of `size` bytes, if there is room for one.
    #[cold]
    fn move_to_ranks(&self, size: u64, hashed: &mut Hashed<S, V>) -> Result<(), Limit> {
        let (mut by_rank, size) = (Vec::new(), usize::try_from(size).unwrap_or(usize::MAX));
        if self.budget.reserve(&mut by_rank, size).is_err() {
            return Ok(());
        }
        by_rank.resize_with(size, || AtomicU8::new(ELSEWHERE));
        self.by_rank.get_or_init(|| by_rank);
        let Hashed { entries, index } = std::mem::take(hashed);
        index.free(&self.budget);
        for (state, estimate) in &entries {
            self.budget.refund(hashed_bytes(state));
            if !self.enter_by_rank(state, *estimate) {
                hashed.insert(state, *estimate, &self.budget)?;
            }
        }
        self.budget.free(entries);
        Ok(())
    }

    /// The table, unless an entry had no room.
    pub(super) fn finish(self) -> Result<Table<S, V>, Limit> {
        self.stopped.into_inner().map_or(Ok(()), Err)?;
        let by_rank = self.by_rank.into_inner().unwrap_or_default();
        let (hashed, _) = self
            .hashed
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        Ok(Table {
            by_rank: by_rank.into_iter().map(AtomicU8::into_inner).collect(),
            numbers: Box::new(std::array::from_fn(|byte| V::from_f64(byte as f64))),
            hashed,
            bytes: self.budget.used(),
        })
    }
}

#[inline]
fn as_byte<V: Number>(estimate: Estimate<V>) -> Option<u8> {
    match estimate {
        Estimate::Bound(value) => value.to_byte().filter(|&byte| byte < DEAD_END),
        Estimate::DeadEnd => Some(DEAD_END),
        Estimate::Unknown => None,
    }
}
