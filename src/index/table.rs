//! States in order of arrival, each with a payload, behind an index that is hashed or ranked.
//!
//! A table begins hashed, since a ranking may be far larger than what a search reaches, and moves to
//! an array of ranks once that is worth filling. Either way it compares states in full. A ranking
//! need not be `Send`, so the table does not keep it: pass the same one to every call.

use std::hash::Hash;
use std::hint::select_unpredictable;
use std::ops::{Deref, DerefMut};

use super::hashing::hash;
use super::prefetch::prefetch;
use super::slots::{FIRST, HashIndex, Key};
use super::swiss::Vacancy;
use crate::problem::{Absent, Ranking, may_exist};
use crate::runtime::{Account, Halt, Limit, Watch, checks, threshold};

/// The ranking of a table that is always hashed.
pub(crate) const HASHED: &Option<Absent> = &None;

/// It derefs to its entries. Their states must not be changed.
pub(crate) struct Table<S, T = ()> {
    entries: Vec<(S, T)>,
    hashed: HashIndex,
    /// Each rank's position plus one. It is empty while the table is hashed.
    ranked: Vec<u32>,
    /// How many entries fit the index, and how many are known to fit both it and the list.
    slots: usize,
    capacity: usize,
    /// Whether an entry has been [superseded](Self::supersede).
    has_twins: bool,
    /// Whether the index has yet to be filled again. The next `reserve` sees to that.
    is_behind: bool,
    account: Account,
}

impl<S: Eq + Hash, T> Table<S, T> {
    /// An empty table, which opens an account beside `account`.
    #[inline]
    pub(crate) fn new(account: &Account) -> Self {
        Self {
            entries: Vec::new(),
            hashed: HashIndex::default(),
            ranked: Vec::new(),
            slots: 0,
            capacity: 0,
            has_twins: false,
            is_behind: false,
            account: account.open(),
        }
    }

    /// The table's account, which may also pay for lists that live as long.
    #[inline]
    pub(crate) fn account(&mut self) -> &mut Account {
        &mut self.account
    }

    /// Whether the table has moved to ranks. That happens in [`Self::reserve`], and voids all keys.
    #[inline(always)]
    pub(crate) fn is_ranked<R>(&self, _: &Option<R>) -> bool {
        (const { may_exist::<R>() }) && !self.ranked.is_empty()
    }

    /// Whether a look-up is likely to miss the cache.
    #[inline]
    pub(crate) fn outgrows_cache(&self) -> bool {
        size_of_val(&self.entries[..]) > threshold(1 << 20, 1 << 5)
    }

    #[inline(always)]
    pub(crate) fn key(&self, ranking: &Option<impl Ranking<S>>, state: &S) -> Key {
        match ranking {
            Some(rule) if self.is_ranked(ranking) => rule.rank(state),
            _ => hash(state),
        }
    }

    /// Renews keys that were made when the table `was_ranked`, or was not.
    #[inline]
    pub(crate) fn rekey<X>(
        &self,
        ranking: &Option<impl Ranking<S>>,
        was_ranked: bool,
        candidates: &mut [(S, Key, X)],
    ) {
        if self.is_ranked(ranking) != was_ranked {
            candidates
                .iter_mut()
                .for_each(|(state, key, _)| *key = self.key(ranking, state));
        }
    }

    /// Starts loading the slot that a look-up of `key` reads.
    #[inline(always)]
    pub(crate) fn prefetch<R>(&self, ranking: &Option<R>, key: Key) {
        if self.is_ranked(ranking) {
            prefetch(&self.ranked, key as usize);
        } else {
            self.hashed.prefetch(key);
        }
    }

    /// Starts loading the entry that a look-up of `key` will try first, and returns its position or 0.
    #[inline(always)]
    pub(super) fn prefetch_entry<R>(&self, ranking: &Option<R>, key: Key) -> usize {
        // An address out of range would cost a walk of the page tables.
        let guess = self.guess(ranking, key);
        let at = select_unpredictable(guess < self.entries.len(), guess, 0);
        prefetch(&self.entries, at);
        at
    }

    /// The position that a look-up of `key` will try first, or one out of range.
    #[inline(always)]
    fn guess<R>(&self, ranking: &Option<R>, key: Key) -> usize {
        if !self.is_ranked(ranking) {
            return self.hashed.guess(key) as usize;
        }
        let slot = usize::try_from(key)
            .ok()
            .and_then(|rank| self.ranked.get(rank));
        slot.map_or(u32::MAX, |slot| slot.wrapping_sub(1)) as usize
    }

    /// The position of `state`, or where it belongs.
    #[inline(always)]
    pub(crate) fn find<R>(&self, ranking: &Option<R>, key: Key, state: &S) -> Result<u32, Vacancy> {
        let matches = move |at: usize| self.entries.get(at).is_some_and(|entry| entry.0 == *state);
        if !self.is_ranked(ranking) {
            return self.hashed.find(key, move |at| matches(at as usize));
        }
        match self.guess(ranking, key) {
            at if matches(at) => Ok(at as u32),
            _ => Err(Vacancy {
                at: usize::try_from(key).unwrap_or(usize::MAX),
                tag: 0,
            }),
        }
    }

    /// The position of `state`.
    #[inline]
    pub(crate) fn position(&self, ranking: &Option<impl Ranking<S>>, state: &S) -> Option<u32> {
        if self.is_behind {
            return self.scan_for(state);
        }
        self.find(ranking, self.key(ranking, state), state).ok()
    }

    #[cold]
    fn scan_for(&self, state: &S) -> Option<u32> {
        Some(self.entries.iter().rposition(|entry| entry.0 == *state)? as u32)
    }

    #[inline(always)]
    pub(crate) fn has_room(&self, more: usize) -> bool {
        self.entries.len() + more <= self.capacity
    }

    /// Makes room for `more` entries, apart from what their states own on the heap.
    #[inline(always)]
    pub(crate) fn reserve(
        &mut self,
        ranking: &Option<impl Ranking<S>>,
        more: usize,
    ) -> Result<(), Halt> {
        self.reserve_under(None, ranking, more)
    }

    /// The same, where a limit of the `watch` can stop the growth of a large index. [`Self::find`] then
    /// misses states until a later call has succeeded.
    #[inline(always)]
    pub(crate) fn reserve_under(
        &mut self,
        watch: Option<&Watch>,
        ranking: &Option<impl Ranking<S>>,
        more: usize,
    ) -> Result<(), Halt> {
        if !self.has_room(more) {
            self.grow(watch, ranking, more)?;
        }
        Ok(())
    }

    /// Adds a state where [`Self::find`] has said, and returns its position. Room must have been reserved
    /// before that look-up. After a limit nothing has changed.
    #[inline(always)]
    pub(crate) fn insert<R: Ranking<S>>(
        &mut self,
        ranking: &Option<R>,
        vacancy: Vacancy,
        state: S,
        payload: T,
    ) -> Result<u32, Halt> {
        self.account.charge(self.account.owned_by(&state))?;
        let position = self.entries.len() as u32;
        if const { !may_exist::<R>() } || self.ranked.is_empty() {
            self.hashed.fill(vacancy, position);
        } else if let Some(slot @ 0) = self.ranked.get_mut(vacancy.at) {
            *slot = position + 1;
        } else {
            return Err(self.misranked(ranking, &state));
        }
        self.entries.push((state, payload));
        Ok(position)
    }

    /// Adds `state` unless it is known. Returns its position, and whether it is new.
    #[inline]
    pub(crate) fn add(
        &mut self,
        ranking: &Option<impl Ranking<S>>,
        state: S,
        payload: T,
    ) -> Result<(u32, bool), Halt> {
        self.reserve(ranking, 1)?;
        Ok(
            match self.find(ranking, self.key(ranking, &state), &state) {
                Ok(known) => (known, false),
                Err(vacancy) => (self.insert(ranking, vacancy, state, payload)?, true),
            },
        )
    }

    /// Makes room to [`Self::append`] `more` entries.
    #[inline]
    pub(crate) fn reserve_list(&mut self, more: usize) -> Result<(), Limit> {
        self.account.reserve(&mut self.entries, more)
    }

    /// Adds an entry that no look-up will find, to a table that serves as a plain list.
    #[inline]
    pub(crate) fn append(&mut self, state: S, payload: T) -> Result<u32, Limit> {
        let position = i32::try_from(self.entries.len() + 1).map_err(|_| Limit::States)? - 1;
        self.reserve_list(1)?;
        self.account.charge(self.account.owned_by(&state))?;
        self.entries.push((state, payload));
        Ok(position as u32)
    }

    /// Adds a second entry for the state at `old`, which look-ups find from now on. Room must have been
    /// reserved.
    pub(crate) fn supersede(
        &mut self,
        ranking: &Option<impl Ranking<S>>,
        old: u32,
        state: S,
        payload: T,
    ) -> Result<u32, Limit> {
        let key = self.key(ranking, &state);
        let new = self.append(state, payload)?;
        self.has_twins = true;
        if !self.is_ranked(ranking) {
            self.hashed.replace(key, old, Some(new));
        } else if let Some(slot) = self.ranked.get_mut(key as usize) {
            *slot = new + 1;
        }
        Ok(new)
    }

    /// Removes the newest entry.
    #[inline]
    pub(crate) fn pop(&mut self, ranking: &Option<impl Ranking<S>>) -> Option<(S, T)> {
        let entry = self.entries.pop()?;
        let key = self.key(ranking, &entry.0);
        if !self.is_ranked(ranking) {
            self.hashed.replace(key, self.entries.len() as u32, None);
        } else if let Some(slot) = self.ranked.get_mut(key as usize) {
            *slot = 0;
        }
        self.account.refund(self.account.owned_by(&entry.0));
        Some(entry)
    }

    /// Removes the oldest `count` entries of a hashed table, and keeps their room. The positions of the
    /// rest move down, and the next `reserve` indexes them.
    pub(crate) fn forget(&mut self, count: usize) {
        let gone = self.entries.drain(..count);
        let owned = gone.map(|entry| self.account.owned_by(&entry.0)).sum();
        self.account.refund(owned);
        // The index is rebuilt anyway, so it may as well fit what is left.
        let (left, account) = (self.entries.len(), &mut self.account);
        match (left > 0).then(|| self.hashed.grow(left, account)) {
            Some(Ok(slots)) => self.slots = slots,
            _ => self.hashed.clear(),
        }
        if left > 0 {
            (self.is_behind, self.capacity) = (true, 0);
        }
    }

    /// How many more entries fit before the index has to grow.
    #[inline]
    pub(crate) fn spare(&self) -> usize {
        self.slots.saturating_sub(self.entries.len())
    }

    #[cold]
    fn grow<R: Ranking<S>>(
        &mut self,
        watch: Option<&Watch>,
        ranking: &Option<R>,
        more: usize,
    ) -> Result<(), Halt> {
        if more > self.spare() {
            self.grow_index(ranking, more)?;
        }
        let entries = &self.entries;
        let is_same = |a: u32, b: u32| entries[a as usize].0 == entries[b as usize].0;
        let is_same = self.has_twins.then_some(&is_same as _);
        while self.is_behind
            && self
                .hashed
                .enter_some(entries, |entry| hash(&entry.0), is_same)
        {
            watch.map_or(Ok(()), Watch::poll)?;
        }
        self.is_behind = false;
        // The allocator is quickest with blocks of up to a kilobyte.
        let first = FIRST.min(1024 / size_of::<(S, T)>().max(1));
        let least = first.saturating_sub(self.entries.len());
        self.account.reserve(&mut self.entries, more.max(least))?;
        self.capacity = self.slots.min(self.entries.capacity());
        Ok(())
    }

    fn grow_index<R: Ranking<S>>(&mut self, ranking: &Option<R>, more: usize) -> Result<(), Halt> {
        let needed = self.entries.len().saturating_add(more);
        if const { may_exist::<R>() }
            && let Some(rule) = ranking
            && (self.is_ranked(ranking) || self.move_to_ranks(rule, needed)?)
        {
            self.slots =
                i32::try_from(needed).map_or(Err(Limit::States), |_| Ok(i32::MAX as usize))?;
            return Ok(());
        }
        self.slots = self.hashed.grow(needed, &mut self.account)?;
        (self.is_behind, self.capacity) = (true, 0);
        Ok(())
    }

    /// Returns false if the ranks are too many for `needed` states, or for the memory.
    fn move_to_ranks(&mut self, rule: &impl Ranking<S>, needed: usize) -> Result<bool, Halt> {
        let size = rule.size();
        if !are_worth_ranking(needed, size)
            || self
                .account
                .refill(&mut self.ranked, size as usize, 0)
                .is_err()
        {
            return Ok(false);
        }
        self.hashed.free(&mut self.account);
        self.is_behind = false;
        for (position, (state, _)) in (1..).zip(&self.entries) {
            let rank = checks::checked_rank(rule.rank(state), size, state)?;
            let old = std::mem::replace(&mut self.ranked[rank as usize], position);
            if let Some((twin, _)) = self.entries.get((old as usize).wrapping_sub(1))
                && twin != state
            {
                return Err(checks::shared_rank(rank, state, twin));
            }
        }
        Ok(true)
    }

    /// The error for a new state whose rank is out of range, or taken.
    #[cold]
    fn misranked(&self, ranking: &Option<impl Ranking<S>>, state: &S) -> Halt {
        let rank = self.key(ranking, state);
        let twin = self.entries.get(self.guess(ranking, rank));
        let out_of_range = checks::checked_rank(rank, self.ranked.len() as u64, state).err();
        out_of_range
            .unwrap_or_else(|| checks::shared_rank(rank, state, twin.map_or(state, |twin| &twin.0)))
    }
}

/// Whether so many `states` would fill enough of an array of `ranks`.
pub(crate) fn are_worth_ranking(states: usize, ranks: u64) -> bool {
    // A small array is quick to clear, so it may be emptier than a large one.
    let states = states.min(1 << 27) as u64;
    (1..=16 * states + (256 * states).min(1 << 20)).contains(&ranks)
}

impl<S, T> Deref for Table<S, T> {
    type Target = [(S, T)];

    #[inline(always)]
    fn deref(&self) -> &[(S, T)] {
        &self.entries
    }
}

impl<S, T> DerefMut for Table<S, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [(S, T)] {
        &mut self.entries
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::Bits;

    /// Adds, supersedes and pops at random, beside a map that says where each state should be.
    fn agrees_with_a_map(ranking: &Option<Bits>, pops: bool) {
        let account = Account::new(u64::MAX);
        let (mut table, mut map) = (Table::<u32, ()>::new(&account), HashMap::new());
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..6000 {
            let state = rng.u32(..4096);
            let (mut at, is_new) = table.add(ranking, state, ()).unwrap();
            assert_eq!(map.get(&state), (!is_new).then_some(&at));
            if !is_new && !pops {
                at = table.supersede(ranking, at, state, ()).unwrap();
            }
            map.insert(state, at);
            if pops && rng.u8(..3) == 0 {
                map.remove(&table.pop(ranking).unwrap().0);
            }
        }
        assert_eq!(table.is_ranked(ranking), ranking.is_some());
        for state in 0..4096 {
            assert_eq!(table.position(ranking, &state), map.get(&state).copied());
        }
        assert!(account.used() > 0);
        drop(table);
        assert_eq!(account.used(), 0);
    }

    #[test]
    fn a_growth_that_is_stopped_at_every_step_loses_no_state() {
        let (mut table, token) = (
            Table::<u32>::new(&Account::new(u64::MAX)),
            crate::CancelToken::new(),
        );
        token.cancel();
        let (watch, mut stops) = (Watch::new(None, Some(token), None), 0);
        for state in 0..500 {
            while table.reserve_under(Some(&watch), HASHED, 1).is_err() {
                stops += 1;
                assert_eq!(
                    table.position(HASHED, &(state / 2)),
                    (state > 0).then_some(state / 2)
                );
            }
            assert!((0..state).all(|old| table.find(HASHED, hash(&old), &old).ok() == Some(old)));
            assert_eq!(table.add(HASHED, state, ()).unwrap(), (state, true));
        }
        assert!(stops > 100);
    }

    #[test]
    fn a_table_finds_the_newest_entry_of_each_state_and_refunds_all() {
        for pops in [false, true] {
            agrees_with_a_map(&None, pops);
            agrees_with_a_map(&Some(Bits(12)), pops);
        }
    }
}
