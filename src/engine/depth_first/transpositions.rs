//! A transposition table: each state has one slot, and evicts what was there.
//!
//! It only saves time. So it grows as it fills, up to its size, and stays as it is when memory is short.

use std::hash::Hash;
use std::num::NonZero;

use super::parallel::Ids;
use super::stack::Stack;
use crate::runtime::{Account, threshold};

const FIRST_SIZE: usize = threshold(1 << 12, 2);

pub(super) struct Transpositions<S, T> {
    /// Each entry has the id of the stack that made it, or of the root if that stack was the first.
    slots: Stack<Option<(S, NonZero<u64>, T)>>,
    /// The most slots that it may have.
    size: usize,
    /// The insertions since it last grew.
    inserted: usize,
}

impl<S: Clone + Eq + Hash, T> Transpositions<S, T> {
    pub(super) fn new(size: usize, account: &Account) -> Self {
        Self {
            slots: Stack::new(account),
            size,
            inserted: 0,
        }
    }

    #[inline(always)]
    fn slot(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    /// What this search has noted of `state`, and whether that surely came earlier in depth-first order.
    #[inline(always)]
    pub(super) fn get(&self, state: &S, hash: u64, ids: Ids) -> Option<(&T, bool)> {
        let (known, id, value) = self.slots.get(self.slot(hash))?.as_ref()?;
        let is_earlier = id.get() == ids.root || id.get() == ids.own;
        (known == state && id.get() >= ids.root).then_some((value, is_earlier))
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, state: &S, hash: u64, value: T, ids: Ids, account: &Account) {
        self.inserted += 1;
        if self.inserted > self.slots.len() / 4 && self.slots.len() < self.size {
            self.grow(account.owned_by(state), account);
        }
        let (at, id) = (
            self.slot(hash),
            if ids.is_first { ids.root } else { ids.own },
        );
        if let Some(slot) = self.slots.get_mut(at) {
            *slot = NonZero::new(id).map(|id| (state.clone(), id, value));
        }
    }

    /// Begins afresh with more slots, for states that own about `owned` bytes each.
    #[cold]
    fn grow(&mut self, owned: u64, account: &Account) {
        let each = size_of::<Option<(S, NonZero<u64>, T)>>() as u64 + owned;
        // The rest is for the path.
        let fitting = account.limit().saturating_sub(account.used()) / 2 / each;
        let wanted = (4 * self.slots.len()).max(FIRST_SIZE).min(self.size);
        let (len, mut slots) = ((wanted as u64).min(fitting) as usize, Stack::new(account));
        if len > self.slots.len() && slots.reserve_for(len, owned).is_ok() {
            slots.resize_with(len, || None);
            self.slots = slots;
        }
        self.inserted = 0;
    }
}
