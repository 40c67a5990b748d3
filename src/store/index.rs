//! A hash index over a list that someone else owns.
//!
//! The table is an array of groups of eight `u32` slots, filled from the left. A slot is zero
//! when empty. Otherwise its low bits are a position in the list plus one, and the bits that
//! positions do not need are a tag: the same bits of the item's hash.
//!
//! That is five to ten bytes an item, and the list keeps the order of insertion. Nothing needs
//! the old table when the index grows, so the two never exist at once.

use std::hash::Hash;

use super::cache::prefetch;
use crate::run::{Budget, Limit};

/// The hash of `item`, with every bit depending on all of it.
#[inline]
pub(crate) fn hash<T: Hash + ?Sized>(item: &T) -> u64 {
    // fxhash is one multiplication, so its low bits ignore a key's high bits. Folding a full
    // product brings them down.
    let product = u128::from(fxhash::hash64(item)) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

const LANES: usize = 8;
/// Items per group at which the index is full. Beyond it, too many spill into the next group.
const FILL: usize = 6;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Group([u32; LANES]);

impl Group {
    /// One bit for each slot that equals `value` in the bits of `mask`.
    #[inline(always)]
    fn lanes(&self, mask: u32, value: u32) -> u32 {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has SSE2, and any 32 bytes are two valid vectors.
        unsafe {
            use std::arch::x86_64::*;
            let halves: [__m128i; 2] = std::mem::transmute(self.0);
            let (mask, value) = (_mm_set1_epi32(mask as i32), _mm_set1_epi32(value as i32));
            let [low, high] = halves.map(|half| _mm_cmpeq_epi32(_mm_and_si128(half, mask), value));
            _mm_movemask_epi8(_mm_packs_epi16(
                _mm_packs_epi32(low, high),
                _mm_setzero_si128(),
            )) as u32
        }
        #[cfg(not(target_arch = "x86_64"))]
        (0..LANES).fold(0, |lanes, i| {
            lanes | u32::from(self.0[i] & mask == value) << i
        })
    }
}

/// An empty slot, valid until the index next changes.
#[derive(Clone, Copy)]
pub(crate) struct Vacancy {
    group: usize,
    lane: usize,
    tag: u32,
}

#[derive(Default)]
pub(crate) struct Index {
    groups: Vec<Group>,
    /// The bits of a slot that hold the tag.
    tag_mask: u32,
}

impl Index {
    /// How many items fit. Positions must stay below this as well.
    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.groups.len() * FILL
    }

    /// The least capacity for `items` in a series that doubles.
    #[inline]
    pub(crate) fn doubling(items: usize) -> usize {
        items.div_ceil(FILL).next_power_of_two() * FILL
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        // Bits 24 to 55: the tag has those below, and the choice of a bucket those above.
        ((u64::from((hash >> 24) as u32) * self.groups.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn after(&self, group: usize) -> usize {
        if group + 1 == self.groups.len() {
            0
        } else {
            group + 1
        }
    }

    /// The position for which `matches` holds, or the slot where such an item belongs.
    #[inline(always)]
    pub(crate) fn find(
        &self,
        hash: u64,
        mut matches: impl FnMut(usize) -> bool,
    ) -> Result<usize, Vacancy> {
        let tag = hash as u32 & self.tag_mask;
        let mut at = self.home(hash);
        while let Some(group) = self.groups.get(at) {
            let empty = group.lanes(u32::MAX, 0);
            let mut tagged = group.lanes(self.tag_mask, tag) & !empty;
            while tagged != 0 {
                let position =
                    (group.0[tagged.trailing_zeros() as usize % LANES] ^ tag) as usize - 1;
                if matches(position) {
                    return Ok(position);
                }
                tagged &= tagged - 1;
            }
            if empty != 0 {
                return Err(Vacancy {
                    group: at,
                    lane: empty.trailing_zeros() as usize,
                    tag,
                });
            }
            at = self.after(at);
        }
        Err(Vacancy {
            group: 0,
            lane: 0,
            tag,
        })
    }

    /// Where an item with this hash most likely is, if it is anywhere. Otherwise it is usually 0,
    /// and may be out of bounds.
    ///
    /// It does not branch on what it loads, so the cache misses of a run of calls overlap.
    #[inline(always)]
    pub(crate) fn guess(&self, hash: u64) -> usize {
        let Some(group) = self.groups.get(self.home(hash)) else {
            return 0;
        };
        let tag = hash as u32 & self.tag_mask;
        let lane = (group.lanes(self.tag_mask, tag) | 1 << LANES).trailing_zeros() as usize;
        let position = (group.0[lane % LANES] ^ tag).wrapping_sub(1);
        // A mask, since the compiler turns any comparison here into a branch that is often wrong.
        position as usize & (lane / LANES).wrapping_sub(1)
    }

    /// Records `position`, which must be below the capacity.
    #[inline(always)]
    pub(crate) fn fill(&mut self, slot: Vacancy, position: usize) {
        self.groups[slot.group].0[slot.lane % LANES] = slot.tag | (position as u32 + 1);
    }

    /// Starts afresh with room for `capacity` items, and enters `hashes` at positions 0, 1, 2...
    ///
    /// If the budget refuses, nothing changes. If the allocator does, the index is left with no
    /// capacity, so that its owner rebuilds it before the next insertion.
    pub(crate) fn rebuild(
        &mut self,
        capacity: usize,
        mut hashes: impl Iterator<Item = u64>,
        budget: &Budget,
    ) -> Result<(), Limit> {
        self.reset(capacity, budget)?;
        let mut position = 0;
        let mut block = [0; 64];
        loop {
            let len = block
                .iter_mut()
                .zip(hashes.by_ref())
                .map(|(slot, hash)| *slot = hash)
                .count();
            block[..len].iter().for_each(|&hash| self.prefetch(hash));
            for &hash in &block[..len] {
                let mut at = self.home(hash);
                while self.groups[at].0[LANES - 1] != 0 {
                    at = self.after(at);
                }
                let lane = self.groups[at].lanes(u32::MAX, 0).trailing_zeros() as usize;
                self.fill(
                    Vacancy {
                        group: at,
                        lane,
                        tag: hash as u32 & self.tag_mask,
                    },
                    position,
                );
                position += 1;
            }
            if len < block.len() {
                return Ok(());
            }
        }
    }

    /// Starts loading the memory that a look-up of `hash` will read.
    #[inline(always)]
    pub(crate) fn prefetch(&self, hash: u64) {
        prefetch(&self.groups, self.home(hash));
    }

    fn reset(&mut self, capacity: usize, budget: &Budget) -> Result<(), Limit> {
        let groups = capacity.div_ceil(FILL);
        let positions = (groups as u64 * FILL as u64 + 1).next_power_of_two();
        let highest = u32::try_from(positions - 1).map_err(|_| Limit::States)?;
        if groups > self.groups.capacity() {
            budget.charge(((groups - self.groups.capacity()) * size_of::<Group>()) as u64)?;
            self.groups = Vec::new();
            if self.groups.try_reserve_exact(groups).is_err() {
                budget.refund((groups * size_of::<Group>()) as u64);
                return Err(Limit::Memory);
            }
        }
        self.groups.clear();
        self.groups.resize(groups, Group::default());
        self.tag_mask = !highest;
        Ok(())
    }

    /// Makes room for `more` items beside those of `items`, which are all indexed.
    #[inline]
    pub(crate) fn reserve<T>(
        &mut self,
        items: &[T],
        more: usize,
        hash: impl Fn(&T) -> u64,
        budget: &Budget,
    ) -> Result<(), Limit> {
        if items.len() + more <= self.capacity() {
            return Ok(());
        }
        self.rebuild(
            Self::doubling(items.len() + more).max(48),
            items.iter().map(hash),
            budget,
        )
    }

    pub(crate) fn free(self, budget: &Budget) {
        budget.free(self.groups);
    }
}
