//! A word as a set: bit `i` says whether `i` is a member.

use std::iter;

use super::word::Word;

/// The positions of the set bits of `mask`, lowest first.
///
/// ```
/// use statesearch::bits::ones;
///
/// assert!(ones(0b1_0110_u8).eq([1, 2, 4]));
/// ```
#[inline]
pub fn ones<W: Word>(mut mask: W) -> impl Iterator<Item = usize> + Clone {
    iter::from_fn(move || {
        let rest = mask.widen();
        (rest != 0).then(|| {
            mask = W::truncate(rest & (rest - 1));
            rest.trailing_zeros() as usize
        })
    })
}

/// Every subset of `mask` with exactly `size` members, in increasing order.
///
/// ```
/// use statesearch::bits::subsets;
///
/// assert!(subsets(0b1101_u8, 2).eq([0b0101, 0b1001, 0b1100]));
/// ```
#[inline]
pub fn subsets<W: Word>(mask: W, size: u32) -> impl Iterator<Item = W> + Clone {
    let mask = mask.widen();
    let first = (size <= mask.count_ones()).then(|| W::truncate(lowest(mask, size)));
    iter::successors(first, move |subset| {
        // Adding the lowest member clears the lowest run of members and sets
        // the bit after it. Filling the mask's gaps lets the carry cross them.
        let subset = subset.widen();
        let carried = (subset | !mask).wrapping_add(subset & subset.wrapping_neg()) & mask;
        (carried != 0).then(|| W::truncate(carried | lowest(mask, size - carried.count_ones())))
    })
}

/// The `count` lowest set bits of `mask`.
#[inline]
fn lowest(mask: u128, count: u32) -> u128 {
    mask ^ (0..count).fold(mask, |rest, _| rest & rest.wrapping_sub(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ones_reaches_both_ends_of_the_widest_word() {
        assert!(ones(1_u128 << 127 | 1 << 64 | 1).eq([0, 64, 127]));
        assert_eq!(ones(0_u64).count(), 0);
    }

    #[test]
    fn subsets_match_filtering_every_byte() {
        for mask in 0..=u8::MAX {
            for size in 0..=9 {
                let filtered = (0..=u8::MAX).filter(|s| s & !mask == 0 && s.count_ones() == size);
                assert!(subsets(mask, size).eq(filtered), "{size} of {mask:#b}");
            }
        }
    }

    #[test]
    fn subsets_end_at_the_top_of_the_widest_word() {
        assert_eq!(subsets(u128::MAX, 2).count(), 128 * 127 / 2);
        assert!(subsets(u128::MAX, 128).eq([u128::MAX]));
    }
}
