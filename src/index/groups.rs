//! A hash index in groups of one cache line, after the Swiss table.
//!
//! The table is an array of groups, each a cache line of sixteen 32-bit slots, filled from the
//! left. A slot is zero when empty. Otherwise its top bit is set, its low bits are a position in the
//! list, and up to fifteen bits in between are a tag from the item's hash.
//!
//! That is five to ten bytes an item, and the list keeps the order of insertion. Nothing needs
//! the old table when the index grows, so the two never exist at once.

use super::prefetch;
use crate::runtime::{Budget, Limit};

const LANES: usize = 16;
/// Items per group at which the index is full. Beyond it, too many spill into the next group.
const FILL: usize = 12;
const TAKEN: u16 = 1 << 15;

/// The halves of the slots lie apart, so that a look-up compares only the upper ones.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Group {
    upper: [u16; LANES],
    lower: [u16; LANES],
}

impl Group {
    /// One bit for each slot whose upper half equals `value` in the bits of `mask`.
    #[inline(always)]
    fn lanes(&self, mask: u16, value: u16) -> u32 {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has SSE2, and any 32 bytes are two valid vectors.
        unsafe {
            use std::arch::x86_64::*;
            let vectors: [__m128i; 2] = std::mem::transmute(self.upper);
            let (mask, value) = (_mm_set1_epi16(mask as i16), _mm_set1_epi16(value as i16));
            let [left, right] =
                vectors.map(|eight| _mm_cmpeq_epi16(_mm_and_si128(eight, mask), value));
            _mm_movemask_epi8(_mm_packs_epi16(left, right)) as u32
        }
        #[cfg(not(target_arch = "x86_64"))]
        (0..LANES).fold(0, |lanes, i| {
            lanes | u32::from(self.upper[i] & mask == value) << i
        })
    }

    /// The first empty slot, or `LANES` if there is none.
    #[inline(always)]
    fn len(&self) -> usize {
        self.lanes(TAKEN, TAKEN).trailing_ones() as usize
    }

    /// The position in slot `lane`, which has the tag `tag`.
    #[inline(always)]
    fn position(&self, lane: usize, tag: u16) -> usize {
        usize::from(self.upper[lane % LANES] ^ tag) << 16 | usize::from(self.lower[lane % LANES])
    }
}

/// An empty slot, valid until the index next changes.
#[derive(Clone, Copy)]
pub(crate) struct Vacancy {
    group: usize,
    lane: usize,
    tag: u16,
}

#[derive(Default)]
pub(crate) struct Index {
    groups: Vec<Group>,
    /// The bits of a slot's upper half that positions do not need.
    tag_mask: u16,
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
    fn tag(&self, hash: u64) -> u16 {
        hash as u16 & self.tag_mask | TAKEN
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
        let tag = self.tag(hash);
        let mut at = self.home(hash);
        while let Some(group) = self.groups.get(at) {
            let mut tagged = group.lanes(self.tag_mask, tag);
            while tagged != 0 {
                let position = group.position(tagged.trailing_zeros() as usize, tag);
                if matches(position) {
                    return Ok(position);
                }
                tagged &= tagged - 1;
            }
            let lane = group.len();
            if lane < LANES {
                return Err(Vacancy {
                    group: at,
                    lane,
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

    /// Where an item with this hash most likely is, if it is anywhere. The guess is always 0 or the
    /// position of some item.
    ///
    /// It does not branch on what it loads, so the cache misses of a run of calls overlap.
    #[inline(always)]
    pub(crate) fn guess(&self, hash: u64) -> usize {
        let Some(group) = self.groups.get(self.home(hash)) else {
            return 0;
        };
        let tag = self.tag(hash);
        let lane = (group.lanes(self.tag_mask, tag) | 1 << LANES).trailing_zeros() as usize;
        // A mask, since the compiler turns any comparison here into a branch that is often wrong.
        group.position(lane, tag) & (lane / LANES).wrapping_sub(1)
    }

    /// Records `position`, which must be below the capacity.
    #[inline(always)]
    pub(crate) fn fill(&mut self, slot: Vacancy, position: usize) {
        let group = &mut self.groups[slot.group];
        group.upper[slot.lane % LANES] = slot.tag | (position >> 16) as u16;
        group.lower[slot.lane % LANES] = position as u16;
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
                while self.groups[at].upper[LANES - 1] != 0 {
                    at = self.after(at);
                }
                let lane = self.groups[at].len();
                self.fill(
                    Vacancy {
                        group: at,
                        lane,
                        tag: self.tag(hash),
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
        let positions = (groups as u64 * FILL as u64).next_power_of_two();
        let highest = u16::try_from((positions - 1) >> 16)
            .ok()
            .filter(|&upper| upper < TAKEN)
            .ok_or(Limit::States)?;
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
