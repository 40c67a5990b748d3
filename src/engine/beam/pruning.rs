//! The tests that a path has to pass to become a candidate for the next layer.
//!
//! They read only what is fixed for a whole block of parents, so any thread can make them.

use super::layer::{Child, Priority};
use super::stretch::Stretch;
use super::tree::Link;
use crate::engine::nodes::{Node, Nodes, group_hash};
use crate::problem::{Arithmetic, Dominance, Problem, Rules, Value};
use crate::runtime::{Bounds, Halt, Nearest, SumOf, Watch, is_unbounded};

/// A solution: its value, its last link, and in a [`Stretch`] the moves that are left after that.
pub(super) type Goal<P> = (SumOf<P>, Link<<P as Problem>::State>, usize);

/// What the tests have shown, apart from the paths that passed.
pub(super) struct Findings<P: Problem> {
    pub(super) bounds: Bounds<P::Objective>,
    pub(super) goal: Option<Goal<P>>,
    pub(super) nearest: Nearest<Value<P>, Link<P::State>>,
    /// The best `f` of the paths that did not fit their layer.
    pub(super) dropped: Option<SumOf<P>>,
}

impl<P: Problem> Findings<P> {
    pub(super) fn new(bounds: &Bounds<P::Objective>) -> Self {
        Self {
            bounds: bounds.clone(),
            goal: None,
            nearest: Nearest(None),
            dropped: None,
        }
    }

    /// Takes over the findings of later parents.
    pub(super) fn merge(&mut self, later: &mut Self) {
        self.bounds.merge(&later.bounds);
        if let Some(goal) = later.goal.take() {
            self.offer(goal);
        }
        self.nearest.merge(&mut later.nearest);
        self.dropped = later.dropped.into_iter().fold(self.dropped, best::<P>);
    }

    fn offer(&mut self, goal: Goal<P>) {
        let wins = |old: &Goal<P>| P::Objective::better(goal.0.value, old.0.value);
        if self.goal.as_ref().is_none_or(wins) {
            self.goal = Some(goal);
        }
    }

    #[inline]
    pub(super) fn drop(&mut self, f: SumOf<P>) {
        self.dropped = best::<P>(self.dropped, f);
    }
}

#[inline]
pub(super) fn best<P: Problem>(old: Option<SumOf<P>>, new: SumOf<P>) -> Option<SumOf<P>> {
    old.filter(|old| P::Objective::better(old.value, new.value))
        .or(Some(new))
}

/// A value as a priority.
#[inline]
pub(super) fn signed<P: Problem>(value: f64) -> f64 {
    if P::Objective::MAXIMISE {
        -value
    } else {
        value
    }
}

/// What a layer that is full asks of further paths.
#[derive(Clone, Copy)]
pub(super) struct Cutoff {
    /// The layer has enough candidates that are at least this good.
    pub(super) priority: Priority,
    /// A parent with a worse `f` than this is unlikely to have a child that does better.
    pub(super) f: f64,
    /// Nor is a child that has cost more than this likely to, whatever its estimate.
    pub(super) cost: f64,
}

pub(super) struct Pruning<'a, P: Problem> {
    pub(super) problem: &'a P,
    /// The number of moves of a child.
    pub(super) depth: usize,
    pub(super) cutoff: Option<Cutoff>,
    /// The paths of the earlier layers, if they are kept.
    pub(super) closed: Option<Nodes<P::State, P::Objective>>,
    pub(super) stretch: Option<Stretch<P>>,
}

impl<P: Problem> Pruning<'_, P> {
    /// Puts a path through the tests, cheapest first. No solution through it is better than `floor`.
    #[inline(always)]
    pub(super) fn test(
        &self,
        rule: &Option<impl Dominance<P::State>>,
        (state, node, floor): (P::State, Node<Value<P>>, SumOf<P>),
        found: &mut Findings<P>,
        watch: &Watch,
    ) -> Result<Option<Child<P>>, Halt> {
        let (g, maximise) = (node.g(), P::Objective::MAXIMISE);
        let link = || (state.clone(), node.parent());
        if let Some(closed) = &self.closed
            && closed
                .place_for(rule, None, (&state, node), watch)?
                .is_none()
        {
            return Ok(None);
        }
        if !found.bounds.allows(self.depth) || !maximise && !found.bounds.would_win(g) {
            return Ok(None);
        }
        if let Some(stretch) = &self.stretch
            && let Some((value, left)) = stretch.shortcut(&state, g)
            && found.bounds.allows(self.depth + left)
        {
            found.offer((value, link(), left));
        }
        // A lap of a cycle can gain by rounding alone, which `admits` does not count.
        if self.problem.is_goal(&state) && (!maximise || found.bounds.admits(g)) {
            found.offer((g, link(), 0));
            if !maximise {
                return Ok(None);
            }
        }
        let so_far = g.value.to_f64();
        if !maximise && self.cutoff.is_some_and(|cutoff| so_far > cutoff.cost) {
            found.drop(if g.value < floor.value { floor } else { g });
            return Ok(None);
        }
        let estimate = self.problem.estimate(&state);
        let Some((f, h)) = found.bounds.judge(g, estimate)? else {
            return Ok(None);
        };
        found.nearest.offer(estimate, link);
        let (total, rest) = match self.problem.guide(&state).filter(|guess| !guess.is_nan()) {
            Some(guess) if P::Objective::BOTTLENECK => (so_far.max(guess), guess),
            Some(guess) => (so_far + guess, guess),
            None if is_unbounded::<P::Objective>(f.value) => (so_far, 0.0),
            None => (f.value.to_f64(), h.to_f64()),
        };
        let priority = (signed::<P>(total), rest as f32);
        if self
            .cutoff
            .is_some_and(|cutoff| priority >= cutoff.priority)
        {
            found.drop(f);
            return Ok(None);
        }
        let hash = group_hash(rule, &state);
        Ok(Some((state, node, f, priority, hash)))
    }
}
