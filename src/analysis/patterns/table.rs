//! The entries of a pattern database: a byte for each rank, and a hash table for the rest.

use std::hash::Hash;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::index::{HASHED, Table};
use crate::problem::{Estimate, Number, Ranking};
use crate::runtime::{Account, Halt, checks, lock};

/// Any smaller byte is a bound.
const DEAD_END: u8 = 254;
/// The entry is hashed, or there is none.
pub(super) const ELSEWHERE: u8 = 255;
/// A ranking may be far larger than the part of it that is used. Entries are hashed until there
/// is one for this many ranks.
const SPARSEST: u64 = 256;

pub(super) struct Entries<S, V> {
    /// Empty, or a byte for each rank.
    pub(super) by_rank: Vec<u8>,
    pub(super) hashed: Table<S, Estimate<V>>,
    /// Whether they were found from the goals, so that a state without one is a dead end.
    pub(super) is_complete: bool,
    pub(super) bytes: u64,
}

impl<S: Eq + Hash, V: Number> Entries<S, V> {
    #[inline(always)]
    pub(super) fn get(&self, state: &S, rank: Option<u64>) -> Option<Estimate<V>> {
        match rank.and_then(|rank| self.by_rank.get(usize::try_from(rank).ok()?)) {
            Some(&byte @ ..DEAD_END) => Some(Estimate::Bound(V::from_byte(byte))),
            Some(&DEAD_END) => Some(Estimate::DeadEnd),
            _ => self.get_hashed(state),
        }
    }

    fn get_hashed(&self, state: &S) -> Option<Estimate<V>> {
        Some(self.hashed[self.hashed.position(HASHED, state)? as usize].1)
    }
}

/// Entries that several threads add to, within a memory limit.
pub(super) struct EntriesBuilder<S, V, R> {
    pub(super) ranking: Option<R>,
    by_rank: OnceLock<Vec<AtomicU8>>,
    rest: Mutex<Rest<S, V>>,
}

struct Rest<S, V> {
    hashed: Table<S, Estimate<V>>,
    /// How many of those would fit a byte.
    small: u64,
    account: Account,
}

impl<S: Clone + Eq + Hash, V: Number, R: Ranking<S>> EntriesBuilder<S, V, R> {
    pub(super) fn new(ranking: Option<R>, memory_limit: u64) -> Self {
        let account = Account::new(memory_limit);
        let rest = Rest {
            hashed: Table::new(&account),
            small: 0,
            account,
        };
        Self {
            ranking,
            by_rank: OnceLock::new(),
            rest: Mutex::new(rest),
        }
    }

    /// Enters `state`, which may come again with the same estimate.
    #[inline]
    pub(super) fn enter(&self, state: &S, estimate: Estimate<V>) -> Result<(), Halt> {
        match self.enter_by_rank(state, estimate) {
            Some(()) => Ok(()),
            None => self.enter_hashed(state, estimate),
        }
    }

    #[inline]
    fn enter_by_rank(&self, state: &S, estimate: Estimate<V>) -> Option<()> {
        let (ranking, by_rank) = (self.ranking.as_ref()?, self.by_rank.get()?);
        let slot = by_rank.get(usize::try_from(ranking.rank(state)).ok()?)?;
        as_byte(estimate).map(|byte| slot.store(byte, Relaxed))
    }

    fn enter_hashed(&self, state: &S, estimate: Estimate<V>) -> Result<(), Halt> {
        if let Some(ranking) = &self.ranking {
            checks::checked_rank(ranking.rank(state), ranking.size(), state)?;
        }
        let rest = &mut *lock(&self.rest);
        // Another thread may have made the bytes while this one waited.
        if self.enter_by_rank(state, estimate).is_some() {
            return Ok(());
        }
        rest.hashed.add(HASHED, state.clone(), estimate)?;
        if let (Some(ranking), Some(_)) = (&self.ranking, as_byte(estimate)) {
            rest.small += 1;
            if rest.small == ranking.size().div_ceil(SPARSEST) {
                self.move_to_ranks(ranking.size(), rest)?;
            }
        }
        Ok(())
    }

    /// Moves what it can of the hashed entries to `size` bytes, if those fit the limit.
    #[cold]
    fn move_to_ranks(&self, size: u64, rest: &mut Rest<S, V>) -> Result<(), Halt> {
        let (mut by_rank, size) = (Vec::new(), usize::try_from(size).unwrap_or(usize::MAX));
        if rest.account.reserve(&mut by_rank, size).is_err() {
            return Ok(());
        }
        by_rank.resize_with(size, || AtomicU8::new(ELSEWHERE));
        self.by_rank.get_or_init(|| by_rank);
        let all = std::mem::replace(&mut rest.hashed, Table::new(&rest.account));
        for (state, estimate) in all.iter() {
            if self.enter_by_rank(state, *estimate).is_none() {
                rest.hashed.add(HASHED, state.clone(), *estimate)?;
            }
        }
        Ok(())
    }

    pub(super) fn finish(self, is_complete: bool) -> Entries<S, V> {
        let by_rank = self.by_rank.into_inner().unwrap_or_default();
        let rest = self
            .rest
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        Entries {
            by_rank: by_rank.into_iter().map(AtomicU8::into_inner).collect(),
            hashed: rest.hashed,
            is_complete,
            bytes: rest.account.used(),
        }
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
