//! A Bloom filter in which each state has all its bits in one word, so that a test is one load.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::index::prefetch;
use crate::runtime::{Context, Limit};

#[derive(Default)]
pub(super) struct Filter(Vec<AtomicU64>);

impl Filter {
    /// Sets aside the room for `words`, which [`Self::clear`] then makes usable.
    pub(super) fn with_room(words: usize, cx: &Context) -> Result<Self, Limit> {
        let mut filter = Self::default();
        cx.budget.reserve(&mut filter.0, words)?;
        Ok(filter)
    }

    /// Zeroes what is left of its room, which for a large filter takes long enough to meet a limit.
    pub(super) fn clear(&mut self, cx: &Context) -> Result<(), Limit> {
        while self.0.len() < self.0.capacity() {
            cx.watch.poll()?;
            self.0.resize_with(
                self.0.capacity().min(self.0.len() + (1 << 16)),
                AtomicU64::default,
            );
        }
        Ok(())
    }

    #[inline(always)]
    fn word(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.0.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    fn bits(hash: u64) -> u64 {
        (0..4).fold(0, |bits, i| bits | 1 << (hash >> (6 * i + 1) & 63))
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, hash: u64) {
        prefetch(&self.0, self.word(hash));
    }

    #[inline(always)]
    pub(super) fn may_hold(&self, hash: u64) -> bool {
        !self.0[self.word(hash)].load(Relaxed) & Self::bits(hash) == 0
    }

    /// Returns whether the state was surely new.
    #[inline(always)]
    pub(super) fn insert(&self, hash: u64) -> bool {
        let is_new = !self.may_hold(hash);
        self.0[self.word(hash)].fetch_or(Self::bits(hash), Relaxed);
        is_new
    }
}
