//! States as they are stored and sent: a record is an encoded state, followed by its encoded
//! parent if the search needs a path.

use std::cmp::Ordering;

/// The sizes of a record, in bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    /// One state.
    pub(super) width: usize,
    /// The whole record: `width`, or twice that with a parent.
    pub(super) size: usize,
}

impl Shape {
    #[inline]
    pub(super) fn new(width: usize, with_parent: bool) -> Self {
        let size = if with_parent { 2 * width } else { width };
        Self { width, size }
    }

    #[inline]
    pub(super) fn hash(self, record: &[u8]) -> u64 {
        digest(&record[..self.width])
    }

    /// The order of a layer: by the state's hash, then by its bytes.
    #[inline]
    pub(super) fn order(self, a: &[u8], b: &[u8]) -> Ordering {
        let by_bytes = || a[..self.width].cmp(&b[..self.width]);
        self.hash(a).cmp(&self.hash(b)).then_with(by_bytes)
    }
}

/// Compiles `$body` again for each common shape. With constant sizes, comparing and copying a
/// record are single instructions.
macro_rules! specialise {
    ($of:expr, |$shape:ident| $body:expr) => {
        specialise!($of, |$shape| $body, (4, 4), (4, 8), (8, 8), (8, 16), (16, 16), (16, 32))
    };
    ($of:expr, |$shape:ident| $body:expr, $(($width:literal, $size:literal)),*) => {
        match $of {
            $($shape @ $crate::scale::record::Shape { width: $width, size: $size } => $body,)*
            $shape => $body,
        }
    };
}
pub(super) use specialise;

/// The finaliser of Steele, Lea and Flood's SplitMix64, which takes one more word into a hash.
#[inline(always)]
pub(super) fn mix(hash: u64, word: u64) -> u64 {
    let mut x = hash ^ word;
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

/// The hash of no bytes.
pub(super) const SEED: u64 = 0x9e37_79b9_7f4a_7c15;

/// The hash that orders states and shares them out. Saved searches depend on it, so it must never
/// change.
#[inline(always)]
pub(super) fn digest(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let mut hash = SEED;
    for &word in words {
        hash = mix(hash, u64::from_le_bytes(word));
    }
    if rest.is_empty() {
        return hash;
    }
    let padded = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
    mix(hash, rest.iter().rfold(0, padded))
}

/// Reads little-endian numbers from the front of `bytes`.
pub(super) fn take_numbers<const N: usize>(bytes: &mut &[u8]) -> Option<[u64; N]> {
    let (words, _) = bytes.split_off(..8 * N)?.as_chunks();
    Some(std::array::from_fn(|at| u64::from_le_bytes(words[at])))
}

pub(super) fn put_numbers(numbers: impl IntoIterator<Item = u64>) -> Vec<u8> {
    numbers.into_iter().flat_map(u64::to_le_bytes).collect()
}

/// The states that one process owns.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Share {
    pub(super) process: u64,
    pub(super) processes: u64,
}

impl Share {
    pub(super) const WHOLE: Self = Self {
        process: 0,
        processes: 1,
    };

    /// The low half of a hash picks the process, so that the high half, which orders a layer, is
    /// uniform in every share.
    #[inline]
    pub(super) fn owner(self, hash: u64) -> u64 {
        (u64::from(hash as u32) * self.processes) >> 32
    }
}

/// The hashes that share their top `bits` bits with `first`, which is the lowest of them.
#[derive(Clone, Copy, Default)]
pub(super) struct HashRange {
    pub(super) first: u64,
    pub(super) bits: u32,
}

impl HashRange {
    pub(super) const ALL: Self = Self { first: 0, bits: 0 };

    /// The first hash after these, if there is one.
    pub(super) fn end(self) -> Option<u64> {
        (self.first | u64::MAX >> self.bits).checked_add(1)
    }

    /// The 32 bits of `hash` that follow the shared ones.
    #[inline]
    pub(super) fn position(self, hash: u64) -> u64 {
        hash << self.bits >> 32
    }

    /// Which of `1 << bits` equal parts holds `hash`.
    #[inline]
    pub(super) fn part_of(self, hash: u64, bits: u32) -> usize {
        (self.position(hash) >> (32 - bits)) as usize
    }

    pub(super) fn part(self, number: usize, bits: u32) -> Self {
        let bits = self.bits + bits;
        let first = self.first | (number as u64).unbounded_shl(u64::BITS - bits);
        Self { first, bits }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_has_its_documented_values() {
        // The first output of SplitMix64 from the seed 0.
        assert_eq!(digest(&[0; 8]), 0xe220_a839_7b1d_cdaf);
        assert_eq!(digest(&[1, 2, 3]), digest(&[1, 2, 3, 0, 0, 0, 0, 0]));
        assert_eq!(digest(b"statesearch"), 0x928a_f11c_22cd_1da2);
    }
}
