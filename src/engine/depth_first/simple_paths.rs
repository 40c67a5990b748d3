//! Backtracking over every path of real states that repeats none. Only what rules out a solution may
//! prune here: a dead end, the cost bound and the depth limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::visitor::{Action, NodeOf, TreeOf, Visitor};
use crate::problem::{Arithmetic, Estimate, Problem, Rules, Value};
use crate::runtime::{
    Bounds, Context, Error, Halt, Limit, Prospect, Sum, SumOf, extend, is_dead_end, prospect,
};

/// Counts the solutions, and halts with [`Halt::Solved`] at each if it is to `LIST` them.
pub(super) struct SimplePaths<'a, P: Problem, const LIST: bool> {
    problem: &'a P,
    bounds: Bounds<P::Objective>,
    /// The most moves in a path.
    deepest: usize,
    /// Whether the bounds have ended a path, on any thread.
    is_cut: Arc<AtomicBool>,
    /// Whether it has halted at the head already.
    is_listed: bool,
    pub(super) count: u64,
}

impl<'a, P: Problem, const LIST: bool> SimplePaths<'a, P, LIST> {
    pub(super) fn new(problem: &'a P, bounds: Bounds<P::Objective>) -> Self {
        let deepest = match bounds.bound {
            Some(bound) if P::Objective::UNIT => bound.to_f64() as usize,
            _ => bounds
                .depth_limit
                .map_or(usize::MAX, |limit| limit as usize),
        };
        Self {
            problem,
            bounds,
            deepest,
            is_cut: Arc::default(),
            is_listed: false,
            count: 0,
        }
    }

    /// Passes on whether a path `is_within` the bounds.
    #[inline]
    fn record(&self, is_within: bool) -> bool {
        if !is_within && self.blocks_failures() {
            self.is_cut.store(true, Relaxed);
        }
        is_within
    }

    /// Whether the estimate allows a solution that meets the cost bound.
    #[inline]
    fn may_meet(&self, g: Option<SumOf<P>>, estimate: Estimate<Value<P>>) -> Result<bool, Halt> {
        let Some(g) = g else {
            return Ok(P::Objective::MAXIMISE);
        };
        let prospect = prospect::<P::Objective>(g, estimate)?;
        Ok(matches!(prospect, Prospect::Open { f, .. } if self.bounds.clone().admits(f)))
    }
}

impl<P: Problem, const LIST: bool> Visitor<P> for SimplePaths<'_, P, LIST> {
    /// The value of the path unless it has overflowed, and its last move if it is to be listed.
    type Note = (Option<SumOf<P>>, Option<P::Move>);
    const ROOT: Self::Note = (Some(Sum::ZERO), None);
    // A block would do work for solutions that may never be asked for.
    const BLOCK: usize = if LIST { 1 } else { 64 };
    const IS_CANONICAL: bool = false;

    #[inline(always)]
    fn note(
        &self,
        parent: &Self::Note,
        (mv, weight): (Option<P::Move>, Value<P>),
        state: &P::State,
        _: usize,
    ) -> Result<(Self::Note, bool), Halt> {
        let g = parent.0.and_then(|g| extend::<P::Objective>(g, weight));
        let estimate = self
            .problem
            .estimate(&self.problem.canonical(state.clone()));
        // Where moves weigh 1, the depth keeps the bound.
        let is_free = self.bounds.bound.is_none()
            || (P::Objective::UNIT && matches!(estimate, Estimate::Unknown));
        let keep = !is_dead_end::<P::Objective>(estimate)
            && (is_free || self.record(self.may_meet(g, estimate)?));
        Ok(((g, mv.filter(|_| LIST)), keep))
    }

    #[inline(always)]
    fn screen(
        &mut self,
        node: &NodeOf<P, Self>,
        depth: usize,
        cx: &Context,
    ) -> Result<Action, Limit> {
        cx.watch.poll()?;
        Ok(if self.problem.is_goal(&node.state) {
            Action::Inspect
        } else if self.record(depth < self.deepest) {
            Action::Expand
        } else {
            Action::Skip
        })
    }

    fn inspect(&mut self, tree: &TreeOf<P, Self>, _: &Context) -> Result<bool, Halt> {
        let g = tree.head().note.0;
        if !std::mem::take(&mut self.is_listed)
            && (self.bounds.bound.is_none() || self.bounds.is_met_by(g.ok_or(Error::Overflow)?))
        {
            self.count += 1;
            if LIST {
                self.is_listed = true;
                return Err(Halt::Solved);
            }
        }
        // The head has not failed, so this need not be recorded.
        Ok(tree.depth() < self.deepest)
    }

    /// What fails within the bounds may succeed at the end of a shorter path.
    #[inline]
    fn blocks_failures(&self) -> bool {
        !self.is_cut.load(Relaxed)
    }

    fn fork(&mut self, _: &Context) -> Option<Self> {
        Some(Self {
            is_cut: self.is_cut.clone(),
            ..Self::new(self.problem, self.bounds.clone())
        })
    }
}
