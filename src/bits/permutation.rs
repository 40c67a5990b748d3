//! The arithmetic of numbering permutations.
//!
//! Read an arrangement from its last item to its first. Each item gives one digit: how many of
//! the values not yet read are smaller. The digits, in a mixed radix, are the rank. So the last
//! item is the most significant, and packed permutations are ranked in numeric order: `0x012`,
//! `0x021`, `0x102` and so on.

use super::sets::ones;

/// Stands for the rank of something that is not an arrangement. No ranking is this large.
pub(crate) const NO_RANK: u64 = u64::MAX;

/// The number of ways to arrange `chosen` of `values` things, if it fits.
pub(crate) fn arrangements(chosen: usize, values: usize) -> Option<u64> {
    (values.checked_sub(chosen)?..values).try_fold(1u64, |ways, i| ways.checked_mul(i as u64 + 1))
}

/// The rank of `items`, which should be distinct and less than `values`.
#[inline(always)]
pub(crate) fn rank(items: &[u8], values: usize) -> u64 {
    let (mut rank, mut valid) = (0u64, true);
    for (read, &item) in items.iter().rev().enumerate() {
        let mut digit = item;
        for &later in &items[items.len() - read..] {
            digit = digit.wrapping_sub(u8::from(later < item));
            valid &= later != item;
        }
        valid &= usize::from(item) < values;
        let radix = (values - read) as u64;
        rank = rank.wrapping_mul(radix).wrapping_add(digit.into());
    }
    if valid { rank } else { NO_RANK }
}

/// As [`rank`], for `count` items of four bits each.
#[inline(always)]
pub(crate) fn rank_packed(packed: u64, count: usize, values: usize) -> u64 {
    // Four bits for each value: its digit, were it read next.
    let mut digits = 0xfedc_ba98_7654_3210_u64;
    let (mut rank, mut faults) = (0u64, 0);
    let mut taken = u64::MAX.unbounded_shl(4 * values as u32);
    for read in 0..count {
        let shift = (packed >> (4 * (count - 1 - read)) & 15) * 4;
        rank = rank * (values - read) as u64 + (digits >> shift & 15);
        digits = digits.wrapping_sub(0x1111_1111_1111_1110 << shift);
        faults |= taken >> shift;
        taken |= 1 << shift;
    }
    let valid = faults & 1 == 0 && packed.unbounded_shr(4 * count as u32) == 0;
    if valid { rank } else { NO_RANK }
}

/// Undoes [`rank`].
#[inline(always)]
pub(crate) fn unrank(mut rank: u64, items: &mut [u8], values: usize) {
    let unused = values - items.len();
    for i in 0..items.len() {
        let radix = (unused + i + 1) as u64;
        let digit = (rank % radix) as u8;
        rank /= radix;
        // The earlier items were numbered as if this value did not exist.
        for earlier in &mut items[..i] {
            *earlier += u8::from(*earlier >= digit);
        }
        items[i] = digit;
    }
}

/// Undoes [`rank_packed`].
#[inline]
pub(crate) fn unrank_packed(rank: u64, count: usize, values: usize) -> u64 {
    let mut items = [0; 16];
    unrank(rank, &mut items[..count], values);
    pack(&items[..count])
}

#[inline]
fn pack(items: &[u8]) -> u64 {
    let append = |packed: u64, &item: &u8| packed << 4 | u64::from(item);
    items.iter().rev().fold(0, append)
}

const FACTORIAL: [u64; 17] = {
    let mut table = [1; 17];
    let mut n = 1;
    while n < table.len() {
        table[n] = table[n - 1] * n as u64;
        n += 1;
    }
    table
};

/// The two items in a byte, as a set in the form of a row's offset in [`Tables::pairs`].
static PAIR_SET: [u32; 256] = {
    let mut table = [0; 256];
    let mut pair = 0;
    while pair < table.len() {
        table[pair] = (1 << (pair & 15) ^ 1 << (pair >> 4)) << 8;
        pair += 1;
    }
    table
};

/// Tables that rank whole packed permutations a chunk at a time, in a quarter of the time of
/// [`rank_packed`].
///
/// A permutation is cut into its first four items, pairs, and its last three or four. The digits
/// of a chunk depend only on the chunk and on the set of items before it. That set is empty for
/// the first chunk and implied for the last, so ten items take three look-ups.
pub(crate) struct Tables {
    /// How many items come before the last chunk.
    split: usize,
    /// By the first chunk: its set of items times 256, plus its digits.
    first: Box<[u32; 1 << 16]>,
    /// By the set of earlier items times 256, plus a pair: its digits.
    pairs: Vec<u8>,
    /// By the last chunk: the set of earlier items, and its digits.
    last: Vec<[u16; 2]>,
    /// The inverses give a chunk by its digits and, but for the last, by the set of items up to
    /// its end.
    first_inverse: Vec<[u16; 24]>,
    pairs_inverse: Vec<u8>,
    last_inverse: Vec<[u16; 2]>,
    /// 2^128 / n!, rounded up.
    reciprocal: u128,
}

impl Tables {
    /// The tables for permutations of `n` items, from 5 to 16.
    pub(crate) fn new(n: usize) -> Self {
        let split = (n - 4).next_multiple_of(2).max(4);
        let pair_rows = if split > 4 { 256 << n } else { 0 };
        let mut tables = Self {
            split,
            first: vec![0; 1 << 16].try_into().expect("the lengths agree"),
            pairs: vec![0; pair_rows],
            last: vec![[u16::MAX; 2]; 1 << (4 * (n - split))],
            first_inverse: vec![[0; 24]; 1 << n],
            pairs_inverse: vec![0; pair_rows],
            last_inverse: Vec::new(),
            reciprocal: u128::MAX / u128::from(FACTORIAL[n]) + 1,
        };
        for set in 0..1usize << n {
            let end = set.count_ones() as usize;
            if end == n {
                for (digits, chunk, earlier) in chunks(set, n - split) {
                    tables.last[chunk] = [earlier as u16, digits as u16];
                    tables.last_inverse.push([earlier as u16, chunk as u16]);
                }
            } else if end == 4 {
                for (digits, chunk, _) in chunks(set, 4) {
                    tables.first[chunk] = (set << 8 | digits) as u32;
                    tables.first_inverse[set][digits] = chunk as u16;
                }
            } else if (6..=split).contains(&end) && end.is_multiple_of(2) {
                for (digits, pair, earlier) in chunks(set, 2) {
                    tables.pairs[earlier << 8 | pair] = digits as u8;
                    tables.pairs_inverse[set << 8 | digits] = pair as u8;
                }
            }
        }
        tables
    }

    #[inline(always)]
    pub(crate) fn rank(&self, packed: u64) -> u64 {
        let first = self.first[packed as u16 as usize];
        let (mut earlier, mut rank) = (first & !255, u64::from(first & 255));
        // A constant range unrolls, which makes the shifts and factorials constants too.
        for at in [4, 6, 8, 10, 12] {
            if at == self.split {
                // An item that is repeated or too large leaves `earlier` at odds with `expected`.
                return match self.last.get((packed >> (4 * at)) as usize) {
                    Some(&[expected, digits]) if u32::from(expected) << 8 == earlier => {
                        rank + u64::from(digits) * FACTORIAL[at]
                    }
                    _ => NO_RANK,
                };
            }
            let pair = (packed >> (4 * at)) as u8 as usize;
            let Some(&digits) = self.pairs.get(earlier as usize | pair) else {
                break;
            };
            rank += u64::from(digits) * FACTORIAL[at];
            earlier ^= PAIR_SET[pair];
        }
        NO_RANK
    }

    #[inline(always)]
    pub(crate) fn unrank(&self, rank: u64) -> u64 {
        // Multiplying the fraction rank / n! by each radix yields the digits without division.
        let mut fraction = (self.reciprocal.wrapping_mul(rank.into()) >> 64) as u64 + 1;
        let mut digits = |radix: usize| {
            let product = u128::from(fraction) * radix as u128;
            fraction = product as u64;
            (product >> 64) as usize
        };
        let [earlier, chunk] = self.last_inverse[digits(self.last_inverse.len())];
        let (mut set, mut packed) = (usize::from(earlier) << 8, u64::from(chunk));
        for end in [12, 10, 8, 6] {
            if end <= self.split {
                let pair = self.pairs_inverse[set | digits(end * (end - 1))];
                set ^= PAIR_SET[usize::from(pair)] as usize;
                packed = packed << 8 | u64::from(pair);
            }
        }
        packed << 16 | u64::from(self.first_inverse[set >> 8][digits(24)])
    }
}

/// Each way to end an arrangement of `set` with `count` items: its digits as one number, the
/// packed items, and the rest of the set.
fn chunks(set: usize, count: usize) -> impl Iterator<Item = (usize, usize, usize)> {
    let members: Vec<usize> = ones(set).collect();
    (0..arrangements(count, members.len()).unwrap_or(0)).map(move |digits| {
        let (mut items, mut rest) = ([0; 4], set);
        unrank(digits, &mut items[..count], members.len());
        for item in &mut items[..count] {
            *item = members[usize::from(*item)] as u8;
            rest ^= 1 << *item;
        }
        (digits as usize, pack(&items) as usize, rest)
    })
}
