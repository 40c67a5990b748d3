//! An index with linear probing, which moves to a table of ranks once that is no larger.
//!
//! A slot is zero when empty. Otherwise its low bits are a position in the list plus one, and the
//! rest are a tag from the hash. The table of ranks, if any, comes before the hashed slots. A rank
//! is only trusted to say where to look: a state whose rank is out of range, or taken by another,
//! is hashed.

use super::{Lookup, prefetch};
use crate::runtime::{Budget, Limit, prefer_huge_pages, threshold};

/// Where a look-up begins: a rank, or a hash with the top bit set.
#[derive(Clone, Copy)]
pub(crate) struct Key(u64);

const HASHED: u64 = 1 << 63;

impl Key {
    #[inline(always)]
    fn new<S, L: Lookup<S>>(lookup: &L, state: &S, ranks: usize) -> Self {
        let rank = if L::MAY_RANK && ranks > 0 {
            lookup.rank(state)
        } else {
            u64::MAX
        };
        Self(if rank < ranks as u64 {
            rank
        } else {
            lookup.group_hash(state) | HASHED
        })
    }
}

/// Writes the keys of the states from a position on, for a table of so many ranks.
type Keys<'a> = &'a dyn Fn(usize, usize, &mut [Key]);

/// An empty slot, valid until the index next changes.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    at: u32,
    tag: u32,
}

#[derive(Default)]
pub(crate) struct StateIndex {
    slots: Vec<u32>,
    /// How many of the slots go by rank, and how many by hash.
    ranks: usize,
    span: usize,
    /// How many hashed slots are taken, and how many may be.
    hashed: usize,
    room: usize,
    tag_mask: u32,
}

impl StateIndex {
    /// Changes when the index moves to ranks, which voids all keys.
    #[inline(always)]
    pub(crate) fn is_ranked(&self) -> bool {
        self.ranks > 0
    }

    #[inline(always)]
    pub(crate) fn key<S>(&self, lookup: &impl Lookup<S>, state: &S) -> Key {
        Key::new(lookup, state, self.ranks)
    }

    #[inline(always)]
    fn home(&self, Key(key): Key) -> usize {
        if key < HASHED {
            return key as usize;
        }
        self.ranks + ((u64::from((key >> 31) as u32) * self.span as u64) >> 32) as usize
    }

    /// Starts loading the slot that a look-up of `key` reads first.
    #[inline(always)]
    pub(crate) fn prefetch(&self, key: Key) {
        prefetch(&self.slots, self.home(key));
    }

    /// The position in that slot, which is out of range if the slot is empty.
    #[inline(always)]
    pub(crate) fn guess(&self, key: Key) -> usize {
        let slot = self.slots.get(self.home(key)).copied().unwrap_or(0);
        ((slot & !self.tag_mask) as usize).wrapping_sub(1)
    }

    #[inline(always)]
    fn home_for<S, L: Lookup<S>>(&self, _: &L, Key(key): Key) -> usize {
        if L::MAY_RANK {
            self.home(Key(key))
        } else {
            ((u64::from((key >> 31) as u32) * self.span as u64) >> 32) as usize
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch_for<S>(&self, lookup: &impl Lookup<S>, key: Key) {
        prefetch(&self.slots, self.home_for(lookup, key));
    }

    /// The position in that slot, which is out of range unless the slot's tag fits.
    #[inline(always)]
    pub(crate) fn likeliest<S, L: Lookup<S>>(&self, lookup: &L, key: Key) -> usize {
        let tag = if L::MAY_RANK && key.0 < HASHED {
            0
        } else {
            key.0 as u32 & self.tag_mask
        };
        (self.slots[self.home_for(lookup, key)] ^ tag).wrapping_sub(1) as usize
    }

    /// The position of the one of `items` for which `matches` holds, or the slot where `state` belongs.
    #[inline(always)]
    pub(crate) fn find<S, L: Lookup<S>, T>(
        &self,
        lookup: &L,
        (state, mut key): (&S, Key),
        items: &[T],
        matches: impl Fn(&T) -> bool,
    ) -> Result<u32, Slot> {
        let matches = |position: u32| items.get(position as usize).is_some_and(&matches);
        if L::MAY_RANK && key.0 < HASHED {
            let slot = self.slots[key.0 as usize];
            if matches(slot.wrapping_sub(1)) {
                return Ok(slot - 1);
            }
            if slot == 0 {
                let at = key.0 as u32;
                return Err(Slot { at, tag: 0 });
            }
            key = Key::new(lookup, state, 0);
        }
        self.probe(self.home_for(lookup, key), key, matches)
    }

    /// An empty slot, or one with another tag, shows `matches` a position that is out of range.
    #[inline(always)]
    fn probe(&self, mut at: usize, key: Key, matches: impl Fn(u32) -> bool) -> Result<u32, Slot> {
        let tag = key.0 as u32 & self.tag_mask;
        while let Some(&slot) = self.slots.get(at) {
            let position = (slot ^ tag).wrapping_sub(1);
            if matches(position) {
                return Ok(position);
            }
            if slot == 0 {
                break;
            }
            at = self.after(at);
        }
        Err(Slot { at: at as u32, tag })
    }

    #[inline(always)]
    fn after(&self, at: usize) -> usize {
        if at + 1 == self.slots.len() {
            self.ranks
        } else {
            at + 1
        }
    }

    /// Records `position`. Room must have been reserved.
    #[inline(always)]
    pub(crate) fn fill(&mut self, slot: Slot, position: usize) {
        self.slots[slot.at as usize] = slot.tag | (position as u32 + 1);
        self.hashed += usize::from(slot.at as usize >= self.ranks);
    }

    /// Forgets `state`, which must be the last one entered: no probe has passed over its slot.
    #[inline]
    pub(crate) fn pop<S>(&mut self, lookup: &impl Lookup<S>, state: &S, position: usize) {
        let holds = |slot: u32| slot & !self.tag_mask == position as u32 + 1;
        let mut at = self.home(self.key(lookup, state));
        if at < self.ranks && !holds(self.slots[at]) {
            at = self.home(Key::new(lookup, state, 0));
        }
        while self.slots[at] != 0 && !holds(self.slots[at]) {
            at = self.after(at);
        }
        self.hashed -= usize::from(at >= self.ranks && self.slots[at] != 0);
        self.slots[at] = 0;
    }

    /// Forgets every position and keeps the room.
    pub(crate) fn clear(&mut self) {
        self.slots.fill(0);
        self.hashed = 0;
    }

    /// Makes room for `more` states beside the `len` that are indexed.
    #[inline(always)]
    pub(crate) fn reserve<'s, S: 's>(
        &mut self,
        lookup: &impl Lookup<S>,
        len: usize,
        more: usize,
        state: impl Fn(usize) -> &'s S,
        budget: &Budget,
    ) -> Result<(), Limit> {
        if self.hashed + more <= self.room {
            return Ok(());
        }
        let keys = |first: usize, ranks: usize, keys: &mut [Key]| {
            for (at, key) in keys.iter_mut().enumerate() {
                *key = Key::new(lookup, state(first + at), ranks);
            }
        };
        self.grow(len, more, lookup.ranks(), &keys, budget)
    }

    // Not generic, so that it is compiled once and not for each problem.
    #[cold]
    fn grow(
        &mut self,
        len: usize,
        more: usize,
        ranks: u64,
        keys: Keys,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let needed = more + if self.is_ranked() { self.hashed } else { len };
        // Probes are shortest in a sparse table, for as long as it stays in the cache.
        let (room, span) = match needed.max(2 * self.room) {
            ..=SPARSE => (needed.max(4 * self.room).max(64), 4.0),
            room @ ..=CACHED => (room, 3.5),
            room @ ..=DENSE => (room, 2.0),
            room => (room, 1.4),
        };
        let span = (room as f64 * span) as usize;
        let tight = needed + needed / 8 + 8;
        let resized = if self.is_ranked() {
            self.resize(self.ranks, room, span, budget)
        } else if ranks <= 3 * span as u64 {
            self.resize(ranks as usize, tight, tight + tight / 3, budget)
        } else {
            Err(Limit::Memory)
        };
        let ranks = self.ranks;
        resized
            .or_else(|_| self.resize(ranks, room, span, budget))
            .or_else(|_| self.resize(ranks, tight, tight + tight / 4, budget))?;
        self.enter_all(len, keys);
        Ok(())
    }

    /// Empties the index. If the budget or the allocator refuses, nothing changes.
    fn resize(
        &mut self,
        ranks: usize,
        room: usize,
        span: usize,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let positions = u32::try_from(ranks + room)
            .ok()
            .filter(|&all| all < 1 << 31);
        let positions = positions.ok_or(Limit::States)?;
        // The old slots are not needed to fill the new, so the two never exist at once.
        let more = (ranks + span).saturating_sub(self.slots.capacity()) * size_of::<u32>();
        budget.charge(more as u64)?;
        if self
            .slots
            .try_reserve_exact((ranks + span).saturating_sub(self.slots.len()))
            .is_err()
        {
            budget.refund(more as u64);
            return Err(Limit::Memory);
        }
        prefer_huge_pages(
            self.slots.as_ptr().addr(),
            self.slots.capacity() * size_of::<u32>(),
        );
        self.slots.clear();
        self.slots.resize(ranks + span, 0);
        (self.ranks, self.span, self.hashed, self.room) = (ranks, span, 0, room);
        self.tag_mask = !(u32::MAX >> positions.leading_zeros());
        Ok(())
    }

    fn enter_all(&mut self, len: usize, keys: Keys) {
        let mut block = [Key(0); 64];
        for first in (0..len).step_by(block.len()) {
            let block = &mut block[..(len - first).min(64)];
            keys(first, self.ranks, block);
            block.iter().for_each(|&key| self.prefetch(key));
            for (position, key) in (first..).zip(block) {
                if key.0 < HASHED {
                    if let slot @ 0 = &mut self.slots[key.0 as usize] {
                        *slot = position as u32 + 1;
                        continue;
                    }
                    keys(position, 0, std::slice::from_mut(key));
                }
                let mut at = self.home(*key);
                while self.slots[at] != 0 {
                    at = self.after(at);
                }
                self.slots[at] = key.0 as u32 & self.tag_mask | (position as u32 + 1);
                self.hashed += 1;
            }
        }
    }

    pub(crate) fn free(self, budget: &Budget) {
        budget.free(self.slots);
    }
}

/// The numbers of states up to which the index is a quarter full at most, nearly so, and half full.
const SPARSE: usize = threshold(1 << 15, 4);
const CACHED: usize = threshold(1 << 18, 6);
const DENSE: usize = threshold(1 << 21, 8);
