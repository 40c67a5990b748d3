//! The index of a search's first few states, which needs no allocation.

use std::hash::Hash;

use crate::index::rough_hash;
use crate::runtime::threshold;

/// Open addressing over bytes: 0 is empty, and anything else a position plus one.
pub(crate) struct TinyIndex([u8; 256]);

impl TinyIndex {
    pub(crate) const CAPACITY: usize = threshold(128, 2);

    pub(crate) fn new() -> Self {
        Self([0; 256])
    }

    /// The position of `item` in `items`, or the slot where it belongs.
    #[inline(always)]
    pub(crate) fn find<T: Eq + Hash>(&self, item: &T, items: &[T]) -> Result<usize, u8> {
        let mut slot = (rough_hash(item) >> 56) as u8;
        loop {
            let at = usize::from(self.0[usize::from(slot)]).wrapping_sub(1);
            match items.get(at) {
                None => return Err(slot),
                Some(known) if known == item => return Ok(at),
                Some(_) => slot = slot.wrapping_add(1),
            }
        }
    }

    #[inline(always)]
    pub(crate) fn fill(&mut self, slot: u8, position: usize) {
        self.0[usize::from(slot)] = position as u8 + 1;
    }
}
