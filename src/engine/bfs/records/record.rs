//! States as they are stored and sent: a record is an encoded state, followed by its encoded
//! parent if the search needs a path.

use std::cmp::Ordering;

/// The sizes of a record, in bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    /// One state.
    pub(crate) width: usize,
    /// The whole record: `width`, or twice that with a parent.
    pub(crate) size: usize,
}

impl Shape {
    #[inline]
    pub(crate) fn new(width: usize, with_parent: bool) -> Self {
        let size = if with_parent { 2 * width } else { width };
        Self { width, size }
    }

    #[inline]
    pub(crate) fn hash(self, record: &[u8]) -> u64 {
        digest(&record[..self.width])
    }

    /// The order of a layer: by the state's hash, then by its bytes.
    #[inline]
    pub(crate) fn order(self, a: &[u8], b: &[u8]) -> Ordering {
        let by_bytes = || a[..self.width].cmp(&b[..self.width]);
        self.hash(a).cmp(&self.hash(b)).then_with(by_bytes)
    }
}

/// The hash that assigns states to buckets. Saved searches depend on it, so it must never change.
///
/// Each word goes through the finaliser of Steele, Lea and Flood's SplitMix64.
#[inline(always)]
pub(crate) fn digest(bytes: &[u8]) -> u64 {
    let mix = |hash: u64, word: u64| {
        let mut x = hash ^ word;
        x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        x ^ x >> 31
    };
    let (words, rest) = bytes.as_chunks();
    let mut hash = 0x9e37_79b9_7f4a_7c15;
    for &word in words {
        hash = mix(hash, u64::from_le_bytes(word));
    }
    if rest.is_empty() {
        return hash;
    }
    let padded = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
    mix(hash, rest.iter().rfold(0, padded))
}

/// Reads a little-endian `u64` from the front of `bytes`.
pub(crate) fn take_number(bytes: &mut &[u8]) -> Option<u64> {
    let (number, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(u64::from_le_bytes(*number))
}

/// The hashes that share their top `bits` bits with `first`, which is the lowest of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HashRange {
    pub(crate) first: u64,
    pub(crate) bits: u32,
}

impl HashRange {
    pub(crate) const ALL: Self = Self { first: 0, bits: 0 };

    pub(crate) fn last(self) -> u64 {
        self.first | u64::MAX >> self.bits
    }

    /// The 32 bits of `hash` that follow the shared ones.
    #[inline]
    pub(crate) fn position(self, hash: u64) -> u64 {
        hash << self.bits >> 32
    }

    /// Which of `1 << bits` equal parts holds `hash`.
    #[inline]
    pub(crate) fn part_of(self, hash: u64, bits: u32) -> usize {
        (self.position(hash) >> (32 - bits)) as usize
    }

    pub(crate) fn part(self, number: usize, bits: u32) -> Self {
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
