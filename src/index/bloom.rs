//! A Bloom filter in which each hash sets four bits of one word, so that a test is one load.
//!
//! The top of a hash picks the word, so hashes in sorted order fill the words in order.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::prefetch::prefetch;
use crate::runtime::{Account, Limit};

/// Threads may insert and test at once.
pub(crate) struct Bloom {
    words: Vec<AtomicU64>,
    _account: Account,
}

impl Bloom {
    /// Reserves about `words` words, which [`Self::zero_some`] then makes usable.
    pub(crate) fn with_capacity(words: usize, account: &Account) -> Result<Self, Limit> {
        let (mut list, mut account) = (Vec::new(), account.open());
        account.reserve(&mut list, words.max(1))?;
        Ok(Self {
            words: list,
            _account: account,
        })
    }

    /// Returns false once all the capacity is zeroed. A large filter takes long enough to meet a limit, so
    /// poll between the calls.
    pub(crate) fn zero_some(&mut self) -> bool {
        let capacity = self.words.capacity();
        let len = capacity.min(self.words.len() + (1 << 16));
        self.words.resize_with(len, AtomicU64::default);
        len < capacity
    }

    #[inline(always)]
    fn word(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.words.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    fn bits(hash: u64) -> u64 {
        (0..4).fold(0, |bits, i| bits | 1 << (hash >> (6 * i + 1) & 63))
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, hash: u64) {
        prefetch(&self.words, self.word(hash));
    }

    #[inline(always)]
    pub(crate) fn may_contain(&self, hash: u64) -> bool {
        !self.words[self.word(hash)].load(Relaxed) & Self::bits(hash) == 0
    }

    /// Returns whether the hash was surely new.
    #[inline(always)]
    pub(crate) fn insert(&self, hash: u64) -> bool {
        let is_new = !self.may_contain(hash);
        self.words[self.word(hash)].fetch_or(Self::bits(hash), Relaxed);
        is_new
    }
}
