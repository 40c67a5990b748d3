//! Pareto fronts: of each group of comparable paths, those that no other covers.

use smallvec::{SmallVec, smallvec};

use super::{Lookup, NO_PARENT, Node};
use crate::problem::Objective;
use crate::runtime::{Budget, Limit, Watch, beats};

/// The numbers of nodes, oldest first.
type Front = SmallVec<[u32; 4]>;

pub(super) struct Fronts {
    fronts: Vec<Front>,
    /// The number of moves of each node, under a depth limit.
    pub(super) depths: Vec<u32>,
    depth_matters: bool,
}

impl Fronts {
    #[inline]
    pub(super) fn new(depth_matters: bool) -> Self {
        Self {
            fronts: Vec::new(),
            depths: Vec::new(),
            depth_matters,
        }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.fronts.len()
    }

    #[inline]
    pub(super) fn all(&self) -> &[Front] {
        &self.fronts
    }

    /// Any node of the front `at`.
    #[inline]
    pub(super) fn member(&self, at: usize) -> usize {
        self.fronts[at][0] as usize
    }

    #[inline]
    pub(super) fn reserve(
        &mut self,
        nodes: usize,
        more: usize,
        depths: bool,
        budget: &Budget,
    ) -> Result<(), Limit> {
        if nodes + more >= NO_PARENT as usize {
            return Err(Limit::States);
        }
        budget.reserve(&mut self.depths, if depths { more } else { 0 })?;
        budget.reserve(&mut self.fronts, more)
    }

    /// Whether a path in the front `at` makes `new`, of `depth` moves, needless. If none does,
    /// `beaten` gets those that `new` makes needless.
    pub(super) fn covers<S, O: Objective>(
        &self,
        at: usize,
        nodes: &[Node<S, O::Value>],
        lookup: &impl Lookup<S>,
        (new, depth): (&Node<S, O::Value>, u32),
        mut beaten: Option<&mut Vec<u32>>,
        watch: &Watch,
    ) -> Result<bool, Limit> {
        if let Some(beaten) = &mut beaten {
            beaten.clear();
        }
        for &number in &self.fronts[at] {
            watch.poll()?;
            let old = &nodes[number as usize];
            let old_depth = if self.depth_matters {
                self.depths[number as usize]
            } else {
                depth
            };
            if !beats::<O>(new.g, old.g)
                && old_depth <= depth
                && lookup.dominates(&old.state, &new.state)
            {
                return Ok(true);
            }
            if let Some(beaten) = &mut beaten
                && !beats::<O>(old.g, new.g)
                && depth <= old_depth
                && lookup.dominates(&new.state, &old.state)
            {
                beaten.push(number);
            }
        }
        Ok(false)
    }

    /// The bytes that one more node in the front `at` may take.
    #[inline]
    pub(super) fn growth(&self, at: u32) -> u64 {
        let front = &self.fronts[at as usize];
        if front.len() < front.capacity() {
            0
        } else {
            spilled(2 * front.len()) - spilled(front.len())
        }
    }

    #[inline]
    pub(super) fn begin(&mut self, node: u32) {
        self.fronts.push(smallvec![node]);
    }

    /// Puts `node` in the place of `beaten`, which are in the front's order.
    pub(super) fn replace(&mut self, at: u32, mut beaten: &[u32], node: u32) {
        let front = &mut self.fronts[at as usize];
        front.push(node);
        if !beaten.is_empty() {
            front.retain(|old| beaten.first() != Some(old) || beaten.split_off_first().is_none());
        }
    }

    pub(super) fn free(self, budget: &Budget) {
        budget.refund(
            self.fronts
                .iter()
                .map(|front| spilled(front.capacity()))
                .sum(),
        );
        budget.free(self.fronts);
        budget.free(self.depths);
    }
}

/// What a front with room for `nodes` takes on the heap.
#[inline]
fn spilled(nodes: usize) -> u64 {
    if nodes <= 4 {
        0
    } else {
        (nodes * size_of::<u32>() + 16) as u64
    }
}
