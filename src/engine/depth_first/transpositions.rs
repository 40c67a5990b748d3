//! A memo of bounded size for IDA*: each state has one slot, and evicts what was there.

use std::hash::Hash;

use crate::problem::Objective;
use crate::runtime::{Budget, Limit, heap_bytes};

struct Visit<S, V> {
    state: S,
    g: V,
    depth: u32,
    iteration: u64,
}

pub(crate) struct Transpositions<S, O: Objective> {
    /// Allocated at the first insertion.
    slots: Vec<Option<Visit<S, O::Value>>>,
    size: usize,
    filled: usize,
    depth_matters: bool,
    iteration: u64,
}

impl<S: Clone + Eq + Hash, O: Objective> Transpositions<S, O> {
    /// With a size of zero it remembers nothing.
    pub(crate) fn new(size: usize, depth_matters: bool) -> Self {
        Self {
            slots: Vec::new(),
            size,
            filled: 0,
            depth_matters,
            iteration: 0,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.filled
    }

    pub(crate) fn is_off(&self) -> bool {
        self.size == 0
    }

    /// A visit says nothing about the next iteration, which looks further.
    pub(crate) fn forget(&mut self) {
        self.iteration += 1;
    }

    #[inline(always)]
    fn slot(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.size as u128) >> 64) as usize
    }

    /// Whether this iteration has already entered `state` by a path at least as good.
    #[inline(always)]
    pub(crate) fn covers(&self, state: &S, hash: u64, g: O::Value, depth: u32) -> bool {
        !self.slots.is_empty()
            && self.slots[self.slot(hash)].as_ref().is_some_and(|visit| {
                visit.iteration == self.iteration
                    && visit.state == *state
                    && !O::better(g, visit.g)
                    && (!self.depth_matters || visit.depth <= depth)
            })
    }

    #[inline(always)]
    pub(crate) fn insert(
        &mut self,
        state: &S,
        hash: u64,
        g: O::Value,
        depth: u32,
        budget: &Budget,
    ) -> Result<(), Limit> {
        if self.size == 0 {
            return Ok(());
        }
        if self.slots.is_empty() {
            budget.reserve(&mut self.slots, self.size)?;
            self.slots.resize_with(self.size, || None);
        }
        let at = self.slot(hash);
        if self.slots[at].is_none() {
            budget.charge(heap_bytes(state))?;
            self.filled += 1;
        }
        self.slots[at] = Some(Visit {
            state: state.clone(),
            g,
            depth,
            iteration: self.iteration,
        });
        Ok(())
    }
}
