//! The index of a table: from a hash or a rank to a position in its list.
//!
//! A hashed slot is zero when empty. Otherwise its low bits are a position plus one, and the rest are a
//! tag from the hash. Slots come in buckets of four, the newest first, and a full bucket spills its
//! oldest into the next. A search mostly looks up recent states, so it finds them at the first try.
//! Nothing needs the old slots when the index grows, so the two never exist at once.

use super::prefetch::prefetch;
use crate::runtime::{Account, Limit, threshold};

/// Where a look-up begins: a hash, or in an index by rank a rank.
pub(crate) type Key = u64;

/// Where a new state goes, valid until the table next changes.
#[derive(Clone, Copy)]
pub(crate) struct Vacancy {
    /// The first bucket of the look-up, or a rank.
    pub(super) at: u32,
    pub(super) tag: u32,
}

/// The numbers of positions in a new index, up to which it grows fourfold, and up to which it is half
/// empty.
pub(super) const FIRST: usize = threshold(100, 1);
const SMALL: usize = threshold(1 << 14, 4);
const LARGE: usize = threshold(1 << 21, 8);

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
}

/// A [`Table`](super::Table) has one. By itself it serves a list of another kind, such as a graph's nodes.
#[derive(Default)]
pub(crate) struct HashIndex {
    buckets: Vec<Bucket>,
    tag_mask: u32,
}

impl HashIndex {
    #[inline(always)]
    fn home(&self, hash: Key) -> usize {
        (((hash >> 32) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, hash: Key) {
        prefetch(&self.buckets, self.home(hash));
    }

    /// The position that a look-up will try first, or one out of range. It takes no branch on what it
    /// loads, so the cache misses of a run of calls overlap.
    #[inline(always)]
    pub(crate) fn guess(&self, hash: Key) -> u32 {
        let tag = hash as u32 & self.tag_mask;
        let first = |bucket: &Bucket| bucket.position(bucket.lanes(self.tag_mask, tag), tag);
        self.buckets.get(self.home(hash)).map_or(u32::MAX, first)
    }

    /// A position for which `matches` holds and the number of its bucket, or an empty slot. `matches`
    /// may be asked about positions that are out of range.
    #[inline(always)]
    pub(crate) fn find(
        &self,
        hash: Key,
        matches: impl Fn(u32) -> bool,
    ) -> Result<(u32, usize), Vacancy> {
        let (at, tag) = (self.home(hash), hash as u32 & self.tag_mask);
        // The first try nearly always settles it.
        if let Some(bucket) = self.buckets.get(at) {
            let tagged = bucket.lanes(self.tag_mask, tag);
            if tagged == 0 {
                if bucket.0[LANES - 1] == 0 {
                    return Err(Vacancy { at: at as u32, tag });
                }
            } else if matches(bucket.position(tagged, tag)) {
                return Ok((bucket.position(tagged, tag), at));
            }
        }
        self.probe(at, tag, matches)
    }

    #[cold]
    fn probe(
        &self,
        home: usize,
        tag: u32,
        matches: impl Fn(u32) -> bool,
    ) -> Result<(u32, usize), Vacancy> {
        let mut at = home;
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
                break;
            }
            at = self.after(at);
        }
        Err(Vacancy {
            at: home as u32,
            tag,
        })
    }

    #[inline(always)]
    fn after(&self, at: usize) -> usize {
        if at + 1 < self.buckets.len() {
            at + 1
        } else {
            0
        }
    }

    /// Puts `position` first in its bucket. Unlike a write to the first empty lane, the address does
    /// not wait for the bucket to load, and so holds up no later look-up.
    #[inline(always)]
    pub(crate) fn fill(&mut self, Vacancy { at, tag }: Vacancy, position: u32) {
        let (mut at, mut slot) = (at as usize, tag | (position + 1));
        loop {
            let [a, b, c, oldest] = self.buckets[at].0;
            self.buckets[at].0 = [slot, a, b, c];
            if oldest == 0 {
                return;
            }
            (at, slot) = (self.after(at), oldest);
        }
    }

    /// Has the slot of the position `old` hold `new`.
    pub(crate) fn redirect(&mut self, hash: Key, old: u32, new: u32) {
        if let Ok((_, at)) = self.find(hash, |position| position == old) {
            let tag = hash as u32 & self.tag_mask;
            for slot in &mut self.buckets[at].0 {
                if *slot == tag | (old + 1) {
                    *slot = tag | (new + 1);
                }
            }
        }
    }

    /// Undoes the last [`Self::fill`], which was for this `hash`. `hash_at` gives any position's.
    #[inline]
    pub(crate) fn pop(&mut self, hash: Key, hash_at: impl Fn(u32) -> Key) {
        let mut at = self.home(hash);
        loop {
            let ([_, a, b, c], next) = (self.buckets[at].0, self.after(at));
            let first = self.buckets[next].0[0];
            let is_spilt =
                c != 0 && first != 0 && self.home(hash_at((first & !self.tag_mask) - 1)) != next;
            self.buckets[at].0 = [a, b, c, if is_spilt { first } else { 0 }];
            if !is_spilt {
                return;
            }
            at = next;
        }
    }

    pub(crate) fn clear(&mut self) {
        self.buckets.fill(Bucket::default());
    }

    /// Empties the index, and gives it room for `needed` positions or more. Returns that room. After a
    /// limit the index is as it was.
    pub(crate) fn grow(
        &mut self,
        needed: usize,
        is_dense: bool,
        account: &mut Account,
    ) -> Result<usize, Limit> {
        let needed = i32::try_from(needed).map_err(|_| Limit::States)? as usize;
        let (capacity, slots_each) = match needed {
            _ if is_dense => (needed + needed / 2, 1.35),
            _ if needed <= FIRST => (FIRST, 2.4),
            _ if needed <= SMALL => (4 * needed, 2.25),
            _ if needed <= LARGE => (2 * needed, 2.0),
            _ => (2 * needed, 1.4),
        };
        let mut reset = |capacity: usize, slots_each: f64| {
            let bits = i32::try_from(capacity)
                .map_err(|_| Limit::States)?
                .leading_zeros();
            let buckets = (capacity as f64 * slots_each) as usize / LANES + 2;
            account.refill(&mut self.buckets, buckets, Bucket::default())?;
            self.tag_mask = !(u32::MAX >> bits);
            Ok(capacity)
        };
        reset(capacity, slots_each).or_else(|_: Limit| reset(needed + needed / 8 + 8, 1.25))
    }

    pub(crate) fn free(&mut self, account: &mut Account) {
        account.free(std::mem::take(&mut self.buckets));
    }

    /// Enters the positions below `len`. `hashes` writes the hashes from a position on. Where `is_same`
    /// holds for two positions, the later takes the slot.
    // Not generic, so that it is compiled once and not for each problem.
    pub(crate) fn enter_all(
        &mut self,
        len: usize,
        hashes: &dyn Fn(usize, &mut [Key]),
        is_same: &dyn Fn(u32, u32) -> bool,
    ) {
        let mut block = [0; 64];
        for first in (0..len).step_by(block.len()) {
            let block = &mut block[..(len - first).min(64)];
            hashes(first, block);
            block.iter().for_each(|&hash| self.prefetch(hash));
            for (position, &hash) in (first as u32..).zip(&*block) {
                // An older slot that this misses does no harm, since the newest is found first.
                let (old, tag) = (self.guess(hash), hash as u32 & self.tag_mask);
                if old < position && is_same(old, position) {
                    self.redirect(hash, old, position);
                } else {
                    let at = self.home(hash) as u32;
                    self.fill(Vacancy { at, tag }, position);
                }
            }
        }
    }
}
