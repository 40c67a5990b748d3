//! The index of a small table: linear probing, at most a quarter full.
//!
//! While it fits the cache, a look-up takes about a third fewer instructions than in a Swiss table.

use crate::runtime::{Account, Limit};

#[derive(Default)]
pub(super) struct Linear {
    /// Each is a position plus one, or zero. Their number is a power of two.
    slots: Vec<u16>,
}

impl Linear {
    #[inline(always)]
    fn wrap(&self, at: usize) -> usize {
        at & self.slots.len().wrapping_sub(1)
    }

    #[inline(always)]
    pub(super) fn guess(&self, hash: u64) -> u32 {
        let slot = self.slots.get(self.wrap(hash as usize));
        u32::from(*slot.unwrap_or(&0)).wrapping_sub(1)
    }

    /// A position for which `matches` holds and its slot, or an empty slot.
    #[inline(always)]
    pub(super) fn probe(
        &self,
        hash: u64,
        matches: impl Fn(u32) -> bool,
    ) -> Result<(u32, usize), usize> {
        let mut at = self.wrap(hash as usize);
        while let Some(&slot @ 1..) = self.slots.get(at) {
            let position = u32::from(slot) - 1;
            if matches(position) {
                return Ok((position, at));
            }
            at = self.wrap(at + 1);
        }
        Err(at)
    }

    #[inline(always)]
    pub(super) fn set(&mut self, at: usize, position: Option<u32>) {
        self.slots[at] = position.map_or(0, |position| position as u16 + 1);
    }

    /// Enters `hashes` at the positions from `first` on, whether or not their states are known.
    pub(super) fn enter(&mut self, first: u32, hashes: &[u64]) {
        for (position, &hash) in (first..).zip(hashes) {
            if let Err(at) = self.probe(hash, |_| false) {
                self.set(at, Some(position));
            }
        }
    }

    pub(super) fn clear(&mut self) {
        self.slots.fill(0);
    }

    /// Empties the index, and sizes it for `capacity` positions: a power of two that fits a slot.
    pub(super) fn reset(&mut self, capacity: usize, account: &mut Account) -> Result<(), Limit> {
        account.refill(&mut self.slots, 4 * capacity, 0)
    }

    pub(super) fn free(&mut self, account: &mut Account) {
        account.free(std::mem::take(&mut self.slots));
    }
}
