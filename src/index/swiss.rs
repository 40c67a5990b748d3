//! The index of a large table: a Swiss table of positions.
//!
//! A bucket is one cache line of sixteen slots, the newest first, and a full one overflows into the
//! next. A slot is zero when empty. Otherwise its low bits are a position, and up to sixteen bits above
//! them are a tag from the hash, which is never zero.

use std::slice::{from_raw_parts, from_raw_parts_mut};

use super::prefetch::{AHEAD, LINE, prefetch};
use crate::runtime::{Account, Limit, threshold};

/// Where a new state goes, valid until the table next changes.
#[derive(Clone, Copy)]
pub(crate) struct Vacancy {
    /// An empty slot, a bucket that has one, or a rank.
    pub(super) at: usize,
    pub(super) tag: u16,
}

const LANES: usize = 16;

/// The upper halves of its slots, which a look-up compares, and then the lower ones.
type Bucket = [u16; 2 * LANES];

/// One bit for each slot whose upper half equals `value` in the bits of `mask`.
#[inline(always)]
fn lanes(bucket: &Bucket, mask: &[u16; 8], value: u16) -> u32 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE2, and any 16 bytes are a valid vector.
    unsafe {
        use std::{arch::x86_64::*, mem::transmute};
        let [left, right, ..] = transmute::<Bucket, [__m128i; 4]>(*bucket);
        let (mask, value) = (
            transmute::<[u16; 8], __m128i>(*mask),
            _mm_set1_epi16(value as i16),
        );
        let left = _mm_cmpeq_epi16(_mm_and_si128(left, mask), value);
        let right = _mm_cmpeq_epi16(_mm_and_si128(right, mask), value);
        _mm_movemask_epi8(_mm_packs_epi16(left, right)) as u32
    }
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    // SAFETY: the target has NEON, and the same holds for its vectors. The portable form below takes four
    // times the instructions.
    unsafe {
        use std::{arch::aarch64::*, mem::transmute};
        let [left, right, ..] = transmute::<Bucket, [uint16x8_t; 4]>(*bucket);
        let bits = transmute::<[u16; 8], uint16x8_t>([1, 2, 4, 8, 16, 32, 64, 128]);
        let equal = |half| vceqq_u16(vandq_u16(half, vdupq_n_u16(mask[0])), vdupq_n_u16(value));
        let (left, right) = (vandq_u16(equal(left), bits), vandq_u16(equal(right), bits));
        vaddvq_u16(vsliq_n_u16::<8>(left, right)).into()
    }
    #[cfg(not(any(
        target_arch = "x86_64",
        all(target_arch = "aarch64", target_feature = "neon")
    )))]
    (0..LANES).fold(0, |lanes, i| {
        lanes | u32::from(bucket[i] & mask[0] == value) << i
    })
}

#[inline(always)]
fn is_full(bucket: &Bucket) -> bool {
    bucket[LANES - 1] != 0
}

/// The position in a slot. It is out of range if that is empty or has another tag.
#[inline(always)]
fn position(bucket: &Bucket, lane: u32, tag: u16) -> u32 {
    let lane = lane as usize % LANES;
    u32::from(bucket[lane] ^ tag) << 16 | u32::from(bucket[LANES + lane])
}

#[inline(always)]
fn set(bucket: &mut Bucket, lane: usize, tag: u16, position: u32) {
    (bucket[lane], bucket[LANES + lane]) = (tag | (position >> 16) as u16, position as u16);
}

/// Enough to begin at a cache line.
fn halves_for(buckets: usize) -> usize {
    (buckets + 1) * 2 * LANES - 1
}

#[derive(Default)]
pub(super) struct Swiss {
    /// The buckets lie in here from `first` on, where a cache line begins. The allocator would be slow with
    /// an aligned block, and would copy it to grow it.
    halves: Vec<u16>,
    first: usize,
    /// There are none until [`Self::zero_some`] has made all that are planned.
    buckets: usize,
    planned: usize,
    tag_mask: [u16; 8],
}

impl Swiss {
    #[inline(always)]
    pub(super) fn is_in_use(&self) -> bool {
        self.planned > 0
    }

    /// The first bucket for `hash`, and its tag.
    #[inline(always)]
    fn home(&self, hash: u64) -> (usize, u16) {
        let at = ((hash >> 32) * self.buckets as u64) >> 32;
        let mask = self.tag_mask[0];
        (at as usize, (hash as u16 & mask).max(mask.wrapping_neg()))
    }

    #[inline(always)]
    fn buckets(&self) -> &[Bucket] {
        // SAFETY: `zero_some` has made room for this many after `first`. Checks would cost every look-up.
        unsafe { from_raw_parts(self.halves.as_ptr().add(self.first).cast(), self.buckets) }
    }

    #[inline(always)]
    fn buckets_mut(&mut self) -> &mut [Bucket] {
        // SAFETY: as above.
        unsafe {
            from_raw_parts_mut(
                self.halves.as_mut_ptr().add(self.first).cast(),
                self.buckets,
            )
        }
    }

    #[inline(always)]
    fn after(&self, at: usize) -> usize {
        if at + 1 < self.buckets { at + 1 } else { 0 }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, hash: u64) {
        prefetch(self.buckets(), self.home(hash).0);
    }

    /// It takes no branch on what it loads, so the cache misses of a run of calls overlap.
    #[inline(always)]
    pub(super) fn guess(&self, hash: u64) -> Option<u32> {
        let (at, tag) = self.home(hash);
        let bucket = self.buckets().get(at)?;
        let newest = lanes(bucket, &self.tag_mask, tag).trailing_zeros();
        Some(position(bucket, newest, tag))
    }

    #[inline(always)]
    pub(super) fn find(&self, hash: u64, matches: impl Fn(u32) -> bool) -> Result<u32, Vacancy> {
        let (at, tag) = self.home(hash);
        // The first try nearly always settles it. Searches mostly look up recent states, so where tags are
        // short and several match, it is the newest.
        if let Some(bucket) = self.buckets().get(at) {
            let tagged = lanes(bucket, &self.tag_mask, tag);
            if tagged != 0 {
                let position = position(bucket, tagged.trailing_zeros(), tag);
                if matches(position) {
                    return Ok(position);
                }
            } else if !is_full(bucket) {
                return Err(Vacancy { at, tag });
            }
        }
        self.probe(at, tag, matches)
            .map(|(position, _)| position)
            .map_err(|at| Vacancy { at, tag })
    }

    /// The same from the bucket `at` on. It says in which slot the position is, or which bucket has room.
    #[cold]
    fn probe(
        &self,
        mut at: usize,
        tag: u16,
        matches: impl Fn(u32) -> bool,
    ) -> Result<(u32, usize), usize> {
        while let Some(bucket) = self.buckets().get(at) {
            let mut tagged = lanes(bucket, &self.tag_mask, tag);
            while tagged != 0 {
                let lane = tagged.trailing_zeros();
                if matches(position(bucket, lane, tag)) {
                    return Ok((position(bucket, lane, tag), at * LANES + lane as usize));
                }
                tagged &= tagged - 1;
            }
            if !is_full(bucket) {
                break;
            }
            at = self.after(at);
        }
        Err(at)
    }

    /// Unlike a write to the first empty slot, this one's address does not wait for the bucket to load, so
    /// it holds up no later look-up.
    #[inline(always)]
    pub(super) fn fill(&mut self, Vacancy { at, tag }: Vacancy, position: u32) {
        let bucket = &mut self.buckets_mut()[at];
        let [older @ .., _] = *bucket;
        bucket[1..].copy_from_slice(&older);
        set(bucket, 0, tag, position);
    }

    pub(super) fn replace(&mut self, hash: u64, old: u32, new: Option<u32>) {
        let (home, tag) = self.home(hash);
        let Ok((_, at)) = self.probe(home, tag, |position| position == old) else {
            return;
        };
        let bucket = &mut self.buckets_mut()[at / LANES];
        if let Some(new) = new {
            set(bucket, at % LANES, tag, new);
        } else {
            bucket.copy_within(1.., 0);
            set(bucket, LANES - 1, 0, 0);
        }
    }

    pub(super) fn clear(&mut self) {
        self.halves.fill(0);
    }

    /// Empties the index, and sizes it for `capacity` positions, of which a bucket has `each`.
    pub(super) fn reset(
        &mut self,
        capacity: usize,
        each: usize,
        account: &mut Account,
    ) -> Result<(), Limit> {
        let highest = (i32::try_from(capacity).map_err(|_| Limit::States)? >> 16) as u16;
        let planned = capacity.div_ceil(each);
        account.renew(&mut self.halves, halves_for(planned))?;
        (self.first, self.buckets, self.planned) = (0, 0, planned);
        self.tag_mask = [!((highest + 1).next_power_of_two() - 1); 8];
        Ok(())
    }

    /// Returns false once the buckets are ready.
    pub(super) fn zero_some(&mut self) -> bool {
        if self.buckets < self.planned {
            let (whole, step) = (halves_for(self.planned), threshold(1 << 22, 64));
            self.halves.resize(whole.min(self.halves.len() + step), 0);
            if self.halves.len() == whole {
                self.first = self.halves.as_ptr().addr().wrapping_neg() % LINE / 2;
                self.buckets = self.planned;
            }
        }
        self.buckets < self.planned
    }

    pub(super) fn free(&mut self, account: &mut Account) {
        account.free(std::mem::take(self).halves);
    }

    /// Enters `hashes` at the positions from `first` on, whether or not their states are known.
    pub(super) fn enter(&mut self, first: u32, hashes: &[u64]) {
        let (soon, mut later) = hashes.split_at(hashes.len().min(2 * AHEAD));
        soon.iter().for_each(|&hash| self.prefetch(hash));
        for (position, &hash) in (first..).zip(hashes) {
            later
                .split_off_first()
                .inspect(|&&hash| self.prefetch(hash));
            let (mut at, tag) = self.home(hash);
            while is_full(&self.buckets()[at]) {
                at = self.after(at);
            }
            self.fill(Vacancy { at, tag }, position);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vector_comparison_agrees_with_a_loop() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let bucket: Bucket = std::array::from_fn(|_| rng.u16(..));
            let mask = u16::MAX << rng.u32(10..16);
            let value = rng.u16(..) & mask;
            let equal = (0..LANES).filter(|&lane| bucket[lane] & mask == value);
            let expected: u32 = equal.map(|lane| 1 << lane).sum();
            assert_eq!(lanes(&bucket, &[mask; 8], value), expected);
        }
    }
}
