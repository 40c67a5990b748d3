//! A transposition table of fixed size: each state has one slot, and evicts what was there.

use std::hash::Hash;
use std::mem::take;
use std::num::NonZero;

use crate::runtime::{Budget, Limit};

pub(super) struct Transpositions<S, T> {
    /// Allocated at the first insertion. An entry counts only in the era in which it was made.
    slots: Vec<Option<(S, NonZero<u64>, T)>>,
    pub(super) size: usize,
    era: NonZero<u64>,
    owned: u64,
}

impl<S: Clone + Eq + Hash, T> Transpositions<S, T> {
    /// With a size of zero it remembers nothing.
    pub(super) fn new(size: usize) -> Self {
        Self {
            slots: Vec::new(),
            size,
            era: NonZero::<u64>::MIN,
            owned: 0,
        }
    }

    pub(super) fn forget(&mut self) {
        self.era = self.era.saturating_add(1);
    }

    pub(super) fn resize(&mut self, size: usize, budget: &Budget) {
        budget.free(take(&mut self.slots));
        budget.refund(take(&mut self.owned));
        self.size = size;
    }

    #[inline(always)]
    fn slot(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.size as u128) >> 64) as usize
    }

    #[inline(always)]
    pub(super) fn get(&self, state: &S, hash: u64) -> Option<&T> {
        let (own, era, value) = self.slots.get(self.slot(hash))?.as_ref()?;
        (own == state && *era == self.era).then_some(value)
    }

    #[inline(always)]
    pub(super) fn insert(
        &mut self,
        state: &S,
        hash: u64,
        value: T,
        budget: &Budget,
    ) -> Result<(), Limit> {
        if self.slots.len() < self.size {
            budget.reserve(&mut self.slots, self.size)?;
            self.slots.resize_with(self.size, || None);
        }
        let at = self.slot(hash);
        if let Some(slot) = self.slots.get_mut(at) {
            if std::mem::needs_drop::<S>() && slot.is_none() {
                let owned = budget.owned_by(state);
                budget.charge(owned)?;
                self.owned += owned;
            }
            *slot = Some((state.clone(), self.era, value));
        }
        Ok(())
    }
}
