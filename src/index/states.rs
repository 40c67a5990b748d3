//! An index in buckets of four slots, which moves to a table of ranks once that is worth filling.
//!
//! A slot is zero when empty. Otherwise its low bits are a position in the list plus one, and the
//! rest are a tag from the hash. A bucket holds its newest slot first, and a full one spills into the
//! next. A rank is only trusted to say where to look: a state whose rank is out of range, or taken by
//! another, is hashed.

use super::{Lookup, prefetch};
use crate::runtime::{Budget, Limit, prefer_huge_pages, threshold};

/// The numbers of states up to which the index grows fourfold, and up to which it is half empty.
const SPARSE: usize = threshold(1 << 15, 4);
const DENSE: usize = threshold(1 << 21, 8);

/// Where a look-up begins: a hash, or with [`RANKED`] set a rank.
#[derive(Clone, Copy)]
pub(crate) struct Key(u64);

const RANKED: u64 = 1 << 63;

impl Key {
    #[inline(always)]
    fn new<S, L: Lookup<S>>(lookup: &L, state: &S, ranks: usize) -> Self {
        if L::MAY_RANK && ranks > 0 {
            let rank = lookup.rank(state);
            if rank < ranks as u64 {
                return Self(rank | RANKED);
            }
        }
        Self(lookup.group_hash(state) >> 1)
    }

    #[inline(always)]
    fn rank<S, L: Lookup<S>>(self, _: &L) -> Option<usize> {
        (L::MAY_RANK && self.0 >= RANKED).then_some(self.0 as u32 as usize)
    }
}

/// Writes the keys of the states from a position on, for a table of so many ranks.
type Keys<'a> = &'a dyn Fn(usize, usize, &mut [Key]);

/// An empty slot, valid until the index next changes.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    /// A rank, or a bucket with room.
    at: u32,
    /// [`BY_RANK`] in the table of ranks.
    tag: u32,
}

/// No tag has its lowest bit set.
const BY_RANK: u32 = 1;

const LANES: usize = 4;

#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Bucket([u32; LANES]);

impl Bucket {
    /// One bit for each slot that equals `value` in the bits of `mask`.
    #[inline(always)]
    fn lanes(&self, mask: u32, value: u32) -> u32 {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has SSE2, and a bucket is 16 aligned bytes. With the portable
        // form below, a large `Memo` search takes about 5% longer.
        unsafe {
            use std::arch::x86_64::*;
            let slots = _mm_load_si128(self.0.as_ptr().cast());
            let slots = _mm_and_si128(slots, _mm_set1_epi32(mask as i32));
            let equal = _mm_cmpeq_epi32(slots, _mm_set1_epi32(value as i32));
            _mm_movemask_ps(_mm_castsi128_ps(equal)) as u32
        }
        #[cfg(not(target_arch = "x86_64"))]
        (0..LANES).fold(0, |lanes, i| {
            lanes | u32::from(self.0[i] & mask == value) << i
        })
    }

    /// The position in the first of `lanes`. It is out of range if that slot is empty or has another
    /// tag.
    #[inline(always)]
    fn position(&self, lanes: u32, tag: u32) -> u32 {
        (self.0[lanes.trailing_zeros() as usize % LANES] ^ tag).wrapping_sub(1)
    }

    /// Puts `slot` first, and returns the one that falls off the end. Unlike a write to the first empty
    /// lane, its address does not wait for the bucket to load, and so holds up no later look-up.
    #[inline(always)]
    fn push(&mut self, slot: u32) -> u32 {
        let [a, b, c, oldest] = self.0;
        self.0 = [slot, a, b, c];
        oldest
    }
}

#[derive(Default)]
pub(crate) struct StateIndex {
    by_rank: Vec<u32>,
    /// How many positions have been forgotten. Slots by rank count on from there, so they need no clearing.
    forgotten: u32,
    buckets: Vec<Bucket>,
    /// How many hashed slots are taken, and how many may be.
    hashed: usize,
    room: usize,
    tag_mask: u32,
}

impl StateIndex {
    /// Changes when the index moves to ranks, which voids all keys.
    #[inline(always)]
    pub(crate) fn is_ranked(&self) -> bool {
        !self.by_rank.is_empty()
    }

    #[inline(always)]
    pub(crate) fn key<S>(&self, lookup: &impl Lookup<S>, state: &S) -> Key {
        Key::new(lookup, state, self.by_rank.len())
    }

    #[inline(always)]
    fn home(&self, Key(hash): Key) -> usize {
        (((hash >> 31) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn tag(&self, Key(hash): Key) -> u32 {
        (hash as u32) << 1 & self.tag_mask
    }

    /// Starts loading the slot that a look-up of `key` reads first.
    #[inline(always)]
    pub(crate) fn prefetch<S>(&self, lookup: &impl Lookup<S>, key: Key) {
        match key.rank(lookup) {
            Some(rank) => prefetch(&self.by_rank, rank),
            None => prefetch(&self.buckets, self.home(key)),
        }
    }

    /// The position that such a look-up will try first, or one out of range. It takes no branch on
    /// what it loads.
    #[inline(always)]
    pub(crate) fn guess<S>(&self, lookup: &impl Lookup<S>, key: Key) -> usize {
        if let Some(rank) = key.rank(lookup) {
            return self.by_rank[rank].wrapping_sub(self.forgotten + 1) as usize;
        }
        self.buckets.get(self.home(key)).map_or(0, |bucket| {
            bucket.position(bucket.lanes(self.tag_mask, self.tag(key)), self.tag(key)) as usize
        })
    }

    /// The position of the one of `items` for which `matches` holds, or the slot where `state` belongs.
    #[inline(always)]
    pub(crate) fn find<S, T>(
        &self,
        lookup: &impl Lookup<S>,
        (state, mut key): (&S, Key),
        items: &[T],
        matches: impl Fn(&T) -> bool,
    ) -> Result<u32, Slot> {
        let matches = |position: u32| items.get(position as usize).is_some_and(&matches);
        if let Some(rank) = key.rank(lookup) {
            let slot = self.by_rank[rank];
            let position = slot.wrapping_sub(self.forgotten + 1);
            if matches(position) {
                return Ok(position);
            }
            if slot <= self.forgotten {
                return Err(Slot {
                    at: rank as u32,
                    tag: BY_RANK,
                });
            }
            key = Key::new(lookup, state, 0);
        }
        self.probe(key, matches).map(|(position, _)| position)
    }

    /// The same in a list of bare states.
    #[inline(always)]
    pub(crate) fn locate<S: Eq>(
        &self,
        lookup: &impl Lookup<S>,
        state: &S,
        states: &[S],
    ) -> Result<u32, Slot> {
        self.find(lookup, (state, self.key(lookup, state)), states, |known| {
            known == state
        })
    }

    /// A position for which `matches` holds and the number of its bucket, or an empty slot.
    #[inline(always)]
    fn probe(&self, key: Key, matches: impl Fn(u32) -> bool) -> Result<(u32, usize), Slot> {
        let (mut at, tag) = (self.home(key), self.tag(key));
        while let Some(bucket) = self.buckets.get(at) {
            let mut tagged = bucket.lanes(self.tag_mask, tag);
            while tagged != 0 {
                let position = bucket.position(tagged, tag);
                if matches(position) {
                    return Ok((position, at));
                }
                tagged &= tagged - 1;
            }
            if bucket.0[LANES - 1] == 0 {
                return Err(Slot { at: at as u32, tag });
            }
            at = if at + 1 < self.buckets.len() {
                at + 1
            } else {
                0
            };
        }
        Err(Slot { at: 0, tag })
    }

    /// Records `position`. Room must have been reserved.
    #[inline(always)]
    pub(crate) fn fill(&mut self, Slot { at, tag }: Slot, position: usize) {
        if tag == BY_RANK {
            self.by_rank[at as usize] = self.forgotten + position as u32 + 1;
        } else {
            self.buckets[at as usize].push(tag | (position as u32 + 1));
            self.hashed += 1;
        }
    }

    /// The same, but in the first bucket for `key`, from which an older position spills if need be
    /// (last-come-first-served hashing). Searches mostly look for what is new, so [`Self::guess`] then
    /// seldom misses.
    #[inline(always)]
    pub(crate) fn fill_first(&mut self, key: Key, slot: Slot, position: usize) {
        let home = self.home(key);
        if key.0 >= RANKED || home == slot.at as usize {
            return self.fill(slot, position);
        }
        let oldest = self.buckets[home].push(slot.tag | (position as u32 + 1));
        self.buckets[slot.at as usize].push(oldest);
        self.hashed += 1;
    }

    /// Forgets `state`, which must be the last one entered: no probe has passed over its slot.
    #[inline]
    pub(crate) fn pop<S>(&mut self, lookup: &impl Lookup<S>, state: &S, position: usize) {
        let rank = self.key(lookup, state).rank(lookup);
        if let Some(rank) =
            rank.filter(|&rank| self.by_rank[rank] == self.forgotten + position as u32 + 1)
        {
            self.by_rank[rank] = 0;
        } else if let Ok((_, at)) =
            self.probe(Key::new(lookup, state, 0), |at| at as usize == position)
        {
            let [_, a, b, c] = self.buckets[at].0;
            self.buckets[at].0 = [a, b, c, 0];
            self.hashed -= 1;
        }
    }

    /// Forgets all `len` positions, and keeps the room.
    pub(crate) fn clear(&mut self, len: usize) {
        self.forgotten += len as u32;
        if self.forgotten >= 1 << 31 {
            self.by_rank.fill(0);
            self.forgotten = 0;
        }
        self.buckets.fill(Bucket::default());
        self.hashed = 0;
    }

    #[inline(always)]
    pub(crate) fn has_room(&self, more: usize) -> bool {
        self.hashed + more <= self.room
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
        if self.has_room(more) {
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
        let (room, slots) = match needed.max(2 * self.room) {
            ..=SPARSE => (needed.max(4 * self.room).max(64), 2.0),
            room @ ..=DENSE => (room, 2.0),
            room => (room, 1.4),
        };
        let slots = (room as f64 * slots) as usize;
        let tight = needed + needed / 8 + 8;
        let seen = needed as u64 + u64::from(self.forgotten);
        // A small table of ranks is quick to clear, so it may be emptier than a large one.
        let worth_ranks = 16 * seen + (32 * seen).min(1 << 20);
        let ranked = !self.is_ranked()
            && (1..=worth_ranks).contains(&ranks)
            && self
                .resize(ranks as usize, tight, tight + tight / 3, budget)
                .is_ok();
        if !ranked {
            let ranks = self.by_rank.len();
            self.resize(ranks, room, slots, budget)
                .or_else(|_| self.resize(ranks, tight, tight + tight / 4, budget))?;
        }
        self.enter_all(len, keys);
        Ok(())
    }

    /// Empties the index. If the budget or the allocator refuses, nothing changes.
    fn resize(
        &mut self,
        ranks: usize,
        room: usize,
        slots: usize,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let positions = u32::try_from(ranks + room)
            .ok()
            .filter(|&all| all < 1 << 31);
        let positions = positions.ok_or(Limit::States)?;
        let buckets = slots.div_ceil(LANES);
        make_room(&mut self.buckets, buckets, budget)?;
        make_room(&mut self.by_rank, ranks, budget)?;
        self.by_rank.clear();
        self.by_rank.resize(ranks, 0);
        self.buckets.clear();
        self.buckets.resize(buckets, Bucket::default());
        (self.hashed, self.room) = (0, room);
        self.tag_mask = !(u32::MAX >> positions.leading_zeros());
        Ok(())
    }

    fn enter_all(&mut self, len: usize, keys: Keys) {
        let mut block = [Key(0); 64];
        for first in (0..len).step_by(block.len()) {
            let block = &mut block[..(len - first).min(64)];
            keys(first, self.by_rank.len(), block);
            block
                .iter()
                .for_each(|&key| prefetch(&self.buckets, self.home(Key(key.0 & !RANKED))));
            for (position, key) in (first..).zip(block) {
                if key.0 >= RANKED {
                    if let slot @ 0 = &mut self.by_rank[key.0 as u32 as usize] {
                        *slot = self.forgotten + position as u32 + 1;
                        continue;
                    }
                    keys(position, 0, std::slice::from_mut(key));
                }
                if let Err(slot) = self.probe(*key, |_| false) {
                    self.fill(slot, position);
                }
            }
        }
    }

    pub(crate) fn free(self, budget: &Budget) {
        budget.free(self.by_rank);
        budget.free(self.buckets);
    }
}

/// Gives `table` the capacity `len`. The old slots are not needed to fill the new, so only the
/// difference is charged.
fn make_room<T>(table: &mut Vec<T>, len: usize, budget: &Budget) -> Result<(), Limit> {
    if len <= table.capacity() {
        return Ok(());
    }
    let more = ((len - table.capacity()) * size_of::<T>()) as u64;
    budget.charge(more)?;
    if table.try_reserve_exact(len - table.len()).is_err() {
        budget.refund(more);
        return Err(Limit::Memory);
    }
    prefer_huge_pages(table.as_ptr().addr(), len * size_of::<T>());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::PLAIN;

    #[test]
    fn the_newest_state_is_in_its_first_bucket_and_displaces_none_for_good() {
        let (mut index, budget) = (StateIndex::default(), Budget::new(u64::MAX));
        let mut states = Vec::new();
        for state in 0..5000u32 {
            index
                .reserve(&PLAIN, states.len(), 1, |at| &states[at], &budget)
                .unwrap();
            let key = index.key(&PLAIN, &state);
            let slot = index.locate(&PLAIN, &state, &states).unwrap_err();
            index.fill_first(key, slot, states.len());
            states.push(state);
            let (_, at) = index.probe(key, |at| at == state).ok().unwrap();
            assert_eq!(at, index.home(key));
            let older = state / 2;
            assert_eq!(index.locate(&PLAIN, &older, &states).ok(), Some(older));
        }
        assert!(
            states
                .iter()
                .all(|state| index.locate(&PLAIN, state, &states).ok() == Some(*state))
        );
    }

    #[test]
    fn popping_the_newest_state_leaves_all_the_older_ones() {
        let (mut index, budget) = (StateIndex::default(), Budget::new(u64::MAX));
        let (mut states, mut rng) = (Vec::new(), fastrand::Rng::with_seed(1));
        for state in 0..3000u32 {
            index
                .reserve(&PLAIN, states.len(), 1, |at| &states[at], &budget)
                .unwrap();
            let slot = index.locate(&PLAIN, &state, &states).unwrap_err();
            index.fill(slot, states.len());
            states.push(state);
            while rng.u8(..3) == 0
                && let Some(newest) = states.pop()
            {
                index.pop(&PLAIN, &newest, states.len());
            }
        }
        assert_eq!(index.hashed, states.len());
        for state in 0..3000 {
            let found = index.locate(&PLAIN, &state, &states).ok();
            assert_eq!(
                found.map(|at| at as usize),
                states.binary_search(&state).ok()
            );
        }
    }
}
