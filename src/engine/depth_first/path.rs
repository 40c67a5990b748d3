//! The current path of a depth-first walk, and cheap copies of it.

use std::hash::Hash;

use crate::index::hash;
use crate::runtime::{Budget, Limit, heap_bytes};

#[derive(Clone)]
struct Step<S, V> {
    state: S,
    g: V,
    /// The hash chain that this step heads, and the position plus one of the step before it there.
    chain: u32,
    below: u32,
    /// Differs between any two steps ever pushed.
    serial: u64,
}

/// A stack of states that can tell in constant time whether it holds a given one.
pub(crate) struct Path<S, V> {
    steps: Vec<Step<S, V>>,
    /// For each hash chain, the position plus one of its latest step.
    heads: Vec<u32>,
    /// Without it the chains are not kept, and no state is found.
    guarded: bool,
    pushed: u64,
    deepest: usize,
}

impl<S, V> Default for Path<S, V> {
    fn default() -> Self {
        Self {
            steps: Vec::new(),
            heads: Vec::new(),
            guarded: true,
            pushed: 0,
            deepest: 0,
        }
    }
}

/// Chains per step. They are nearly all empty, so that a look-up rarely takes a branch.
const SPARSENESS: usize = 16;

impl<S: Clone + Eq + Hash, V: Copy> Path<S, V> {
    pub(crate) fn deepest(&self) -> usize {
        self.deepest
    }

    #[inline(always)]
    fn chain(&self, hash: u64) -> usize {
        hash as usize & self.heads.len().wrapping_sub(1)
    }

    pub(crate) fn restart(&mut self, guarded: bool) {
        self.steps.clear();
        self.heads.fill(0);
        self.guarded = guarded;
    }

    #[inline(always)]
    pub(crate) fn truncate(&mut self, len: usize) {
        if !self.guarded {
            return self.steps.truncate(len);
        }
        while self.steps.len() > len
            && let Some(step) = self.steps.pop()
        {
            self.heads[step.chain as usize] = step.below;
        }
    }

    /// The value with which the path passed through `state`, if it did.
    #[inline(always)]
    pub(crate) fn value_at(&self, state: &S, hash: u64) -> Option<V> {
        if !self.guarded {
            return None;
        }
        let mut link = *self.heads.get(self.chain(hash))?;
        loop {
            let step = self.steps.get((link as usize).wrapping_sub(1))?;
            if step.state == *state {
                return Some(step.g);
            }
            link = step.below;
        }
    }

    /// Whether `state` is the last state but one.
    #[inline(always)]
    pub(crate) fn came_from(&self, state: &S) -> bool {
        matches!(&self.steps[..], [.., before, _] if before.state == *state)
    }

    /// Makes room for `state`, and for the heap memory of as many more as `siblings`.
    #[inline(always)]
    pub(crate) fn reserve(
        &mut self,
        state: &S,
        siblings: usize,
        budget: &Budget,
    ) -> Result<(), Limit> {
        if self.steps.len() < self.deepest {
            Ok(())
        } else {
            self.deepen(state, siblings, budget)
        }
    }

    #[cold]
    fn deepen(&mut self, state: &S, siblings: usize, budget: &Budget) -> Result<(), Limit> {
        if self.deepest >= u32::MAX as usize / 2 {
            return Err(Limit::States);
        }
        budget.reserve(&mut self.steps, 1)?;
        let wanted = (self.deepest + 1).max((self.deepest * SPARSENESS).clamp(64, 4096));
        if self.heads.len() < wanted {
            let more = wanted.next_power_of_two() - self.heads.len();
            budget.reserve(&mut self.heads, more)?;
            self.heads.clear();
            self.heads.resize(wanted.next_power_of_two(), 0);
            for at in 0..self.steps.len() {
                let chain = self.chain(hash(&self.steps[at].state));
                let below = std::mem::replace(&mut self.heads[chain], at as u32 + 1);
                (self.steps[at].chain, self.steps[at].below) = (chain as u32, below);
            }
        }
        budget.charge(heap_bytes(state) * (1 + siblings as u64))?;
        self.deepest += 1;
        Ok(())
    }

    /// Room must have been reserved.
    #[inline(always)]
    pub(crate) fn push(&mut self, state: S, hash: u64, g: V) {
        let (mut chain, mut below) = (0, 0);
        if self.guarded {
            chain = self.chain(hash);
            below = std::mem::replace(&mut self.heads[chain], self.steps.len() as u32 + 1);
        }
        self.pushed += 1;
        self.steps.push(Step {
            state,
            g,
            chain: chain as u32,
            below,
            serial: self.pushed,
        });
    }

    pub(crate) fn copy_from(&mut self, other: &Self, budget: &Budget) -> Result<(), Limit> {
        self.truncate(0);
        for step in &other.steps {
            self.reserve(&step.state, 0, budget)?;
            self.push(step.state.clone(), hash(&step.state), step.g);
        }
        Ok(())
    }
}

/// A copy of a [`Path`] and one more state. Taking it again copies only the steps that have
/// changed, or a long path that improves at each step would take quadratic time.
pub(crate) struct Snapshot<S>(Vec<(S, u64)>);

impl<S> Default for Snapshot<S> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<S: Clone> Snapshot<S> {
    pub(crate) fn take<V>(
        &mut self,
        path: &Path<S, V>,
        last: &S,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let more = (path.steps.len() + 1).saturating_sub(self.0.len());
        budget.reserve(&mut self.0, more)?;
        let mut pairs = self.0.iter().zip(&path.steps);
        let kept = pairs
            .rposition(|((_, serial), step)| *serial == step.serial)
            .map_or(0, |at| at + 1);
        self.0.truncate(kept);
        self.0.extend(
            path.steps[kept..]
                .iter()
                .map(|step| (step.state.clone(), step.serial)),
        );
        self.0.push((last.clone(), 0));
        Ok(())
    }

    pub(crate) fn states(&self) -> Vec<S> {
        self.0.iter().map(|(state, _)| state.clone()).collect()
    }
}
