//! The index of a table: from a hash to a position in its list.
//!
//! It begins with [linear probing](super::linear), and becomes a [Swiss table](super::swiss) when it has
//! outgrown that. It is filled again from the list whenever it grows, so it needs no memory for the move.

use super::linear::Linear;
use super::swiss::{Swiss, Vacancy};
use crate::runtime::{Account, Limit, threshold};

/// Where a look-up begins: a hash, or in an index by rank a rank.
pub(crate) type Key = u64;

/// The numbers of positions in a new index, and up to which it probes linearly.
pub(super) const FIRST: usize = threshold(128, 1);
const SMALL: usize = threshold(1 << 14, 2);

/// A [`Table`](super::Table) has one. By itself it serves a list of another kind, such as a graph's nodes.
#[derive(Default)]
pub(crate) struct HashIndex {
    small: Linear,
    large: Swiss,
    /// How far [`Self::enter_some`] has come.
    entered: usize,
}

impl HashIndex {
    #[inline(always)]
    pub(crate) fn prefetch(&self, hash: Key) {
        self.large.prefetch(hash);
    }

    /// The position that a look-up will try first, or one out of range.
    #[inline(always)]
    pub(crate) fn guess(&self, hash: Key) -> u32 {
        self.large
            .guess(hash)
            .unwrap_or_else(|| self.small.guess(hash))
    }

    /// A position for which `matches` holds, or an empty slot.
    #[inline(always)]
    pub(crate) fn find(&self, hash: Key, matches: impl Fn(u32) -> bool) -> Result<u32, Vacancy> {
        if self.large.is_in_use() {
            return self.large.find(hash, matches);
        }
        match self.small.probe(hash, matches) {
            Ok((position, _)) => Ok(position),
            Err(at) => Err(Vacancy { at, tag: 0 }),
        }
    }

    #[inline(always)]
    pub(crate) fn fill(&mut self, vacancy: Vacancy, position: u32) {
        if self.large.is_in_use() {
            self.large.fill(vacancy, position);
        } else {
            self.small.set(vacancy.at, Some(position));
        }
    }

    /// Has the slot of the position `old` hold `new`, or nothing. Only the last slot that was filled may be
    /// emptied, since no look-up has to pass over it.
    pub(crate) fn replace(&mut self, hash: Key, old: u32, new: Option<u32>) {
        match self.small.probe(hash, |position| position == old) {
            Ok((_, at)) => self.small.set(at, new),
            Err(_) => self.large.replace(hash, old, new),
        }
    }

    pub(crate) fn clear(&mut self) {
        self.small.clear();
        self.large.clear();
        self.entered = 0;
    }

    /// Empties the index, and gives it room for `needed` positions or more. Returns that room. After
    /// a limit the index is as it was.
    pub(crate) fn grow(&mut self, needed: usize, account: &mut Account) -> Result<usize, Limit> {
        let needed = i32::try_from(needed).map_err(|_| Limit::States)? as usize;
        if needed <= SMALL && !self.large.is_in_use() {
            let capacity = if needed <= FIRST {
                FIRST
            } else {
                (2 * needed).next_power_of_two().min(SMALL)
            };
            if self.small.reset(capacity, account).is_ok() {
                self.entered = 0;
                return Ok(capacity);
            }
        }
        // Near the limit, what a doubled index does not use is better spent on states.
        let is_tight = account.used() > account.limit() / 3;
        let spare = if is_tight { needed / 2 } else { needed };
        // How many positions, and how many of them in each bucket.
        let mut reset =
            |(capacity, each)| self.large.reset(capacity, each, account).map(|()| capacity);
        let capacity =
            reset((needed + spare, 11)).or_else(|_| reset((needed + needed / 8 + 8, 13)))?;
        self.small.free(account);
        self.entered = 0;
        Ok(capacity)
    }

    pub(crate) fn free(&mut self, account: &mut Account) {
        self.small.free(account);
        self.large.free(account);
    }

    /// Goes on filling an emptied index with the positions of `items`, by the `hash` of each. Where
    /// `is_same` holds for two, the later takes the slot. Returns false once the index is complete, which
    /// can take seconds; until then it misses states.
    pub(crate) fn enter_some<T>(
        &mut self,
        items: &[T],
        hash: impl Fn(&T) -> Key,
        is_same: Option<&dyn Fn(u32, u32) -> bool>,
    ) -> bool {
        let is_zeroing = self.large.zero_some();
        if is_zeroing || items.is_empty() {
            return is_zeroing;
        }
        let mut hashes = [0; threshold(256, 2)];
        let len = (items.len() - self.entered).min(hashes.len());
        for at in 0..len {
            hashes[at] = hash(&items[self.entered + at]);
        }
        self.enter(self.entered as u32, &hashes[..len], is_same);
        self.entered += len;
        self.entered < items.len()
    }

    // Not generic, so that it is compiled once and not for each problem.
    fn enter(&mut self, first: u32, hashes: &[Key], is_same: Option<&dyn Fn(u32, u32) -> bool>) {
        let Some(is_same) = is_same else {
            return if self.large.is_in_use() {
                self.large.enter(first, hashes)
            } else {
                self.small.enter(first, hashes)
            };
        };
        hashes.iter().for_each(|&hash| self.prefetch(hash));
        for (position, &hash) in (first..).zip(hashes) {
            match self.find(hash, |old| is_same(old, position)) {
                Ok(old) => self.replace(hash, old, Some(position)),
                Err(vacancy) => self.fill(vacancy, position),
            }
        }
    }
}
