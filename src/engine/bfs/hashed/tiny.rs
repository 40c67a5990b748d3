//! The index of a search's first few states, which needs no allocation.

/// Open addressing over bytes: 0 is empty, and anything else a position plus one.
pub(crate) struct TinyIndex([u8; 256]);

impl TinyIndex {
    pub(crate) const CAPACITY: usize = 128;

    pub(crate) fn new() -> Self {
        Self([0; 256])
    }

    /// Whether `item` is missing from `items`. If so it is entered as their next, and the caller
    /// must push it.
    #[inline(always)]
    pub(crate) fn admits<T: Eq + std::hash::Hash>(&mut self, item: &T, items: &[T]) -> bool {
        // The top byte of fxhash depends on the whole key, so it needs no further mixing.
        let mut slot = (fxhash::hash64(item) >> 56) as u8;
        while let Some(known) = items.get(usize::from(self.0[usize::from(slot)]).wrapping_sub(1)) {
            if known == item {
                return false;
            }
            slot = slot.wrapping_add(1);
        }
        self.0[usize::from(slot)] = items.len() as u8 + 1;
        true
    }
}
