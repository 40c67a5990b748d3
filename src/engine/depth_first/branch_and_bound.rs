//! Depth-first branch and bound, under a threshold if it is an iteration of IDA*.
//!
//! It finds the first best solution in depth-first order, whatever the threshold that admits it: a
//! path is only ever dropped for one that is better, or as good and earlier.

use super::parallel::Ids;
use super::transpositions::Transpositions;
use super::tree::{NearestPath, Node};
use super::visitor::{Action, NodeOf, TreeOf, Visitor};
use crate::index::hash;
use crate::problem::{Arithmetic, Number, Problem, Rules, Value};
use crate::runtime::{
    Bounds, Context, Halt, Limit, Prospect, Sum, SumOf, beats, extend, is_dead_end, prospect,
    threshold,
};

/// Equal siblings are looked for in this many expansions, and then in one of so many until some turn up.
const SAMPLE: u64 = threshold(256, 2) as u64;

#[derive(Clone, Copy)]
pub(super) struct Note<V: Number> {
    pub(super) g: Sum<V>,
    pub(super) f: Sum<V>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Plain,
    /// It had the lowest estimate so far.
    Nearest,
    /// Its `g` and `f` are its parent's.
    Overflow,
    /// A sibling has the same state, and is no worse.
    Repeat,
}

/// What is known of one iteration. Most nodes are settled by `expanded` or `pruned` alone.
#[derive(Clone, Copy, Default)]
pub(super) struct Iteration<T> {
    /// Paths whose `f` is worse wait for a later iteration.
    pub(super) threshold: Option<T>,
    /// No solution is better than this.
    pub(super) proved: Option<T>,
    /// The best `f` among the paths that wait.
    pub(super) held_back: Option<T>,
    /// The worst `f` that has been expanded under this incumbent, and the best that has been pruned.
    expanded: Option<T>,
    pruned: Option<T>,
}

impl<T> Iteration<T> {
    pub(super) fn new(threshold: Option<T>, proved: Option<T>) -> Self {
        Self {
            threshold,
            proved,
            held_back: None,
            expanded: None,
            pruned: None,
        }
    }
}

pub(super) struct BranchAndBound<'a, P: Problem> {
    problem: &'a P,
    pub(super) bounds: Bounds<P::Objective>,
    pub(super) iteration: Iteration<SumOf<P>>,
    pub(super) nearest: NearestPath<P::State, Value<P>>,
    /// The value and depth with which this iteration has entered a state.
    memo: Transpositions<P::State, (SumOf<P>, usize)>,
    /// The size of all the threads' memos together.
    memo_slots: usize,
    ids: Ids,
    /// How many expansions have shown no equal siblings, if none has.
    distinct: Option<u64>,
    /// By hash, the position of a sibling.
    siblings: [u32; 256],
}

impl<'a, P: Problem> BranchAndBound<'a, P> {
    pub(super) fn new(
        problem: &'a P,
        bounds: Bounds<P::Objective>,
        memo_slots: usize,
        cx: &Context,
    ) -> Self {
        Self {
            problem,
            bounds,
            iteration: Iteration::new(None, None),
            nearest: NearestPath::new(&cx.account),
            memo: Transpositions::new(memo_slots, &cx.account),
            memo_slots,
            ids: Ids::default(),
            distinct: Some(0),
            siblings: [0; 256],
        }
    }

    pub(super) fn set_incumbent(&mut self, best: Option<SumOf<P>>) {
        if best.map(|best| best.value) != self.bounds.best_value() {
            (self.bounds.best, self.iteration.expanded) = (best, None);
        }
    }

    fn waits(&self, f: SumOf<P>) -> bool {
        let threshold = self.iteration.threshold;
        threshold.is_some_and(|threshold| beats::<P::Objective>(threshold, f))
    }

    /// Whether `f` is better than `other`, if there is one.
    #[inline(always)]
    fn is_before(f: SumOf<P>, other: Option<SumOf<P>>) -> bool {
        other.is_none_or(|other| P::Objective::better(f.value, other.value))
    }

    fn give_up(&mut self, f: SumOf<P>, for_now: bool) {
        let iteration = &mut self.iteration;
        if Self::is_before(f, iteration.pruned) {
            iteration.pruned = Some(f);
        }
        if for_now && Self::is_before(f, iteration.held_back) {
            iteration.held_back = Some(f);
        }
    }

    /// Whether this iteration has been at `state` as cheaply. If not, it notes the visit.
    fn is_covered(&mut self, state: &P::State, g: SumOf<P>, depth: usize, cx: &Context) -> bool {
        let (hash, is_limited) = (hash(state), self.bounds.depth_limit.is_some());
        if let Some((&(old, old_depth), is_earlier)) = self.memo.get(state, hash, self.ids)
            && (old_depth <= depth || !is_limited)
            && if is_earlier {
                !beats::<P::Objective>(g, old)
            } else {
                Self::outweighs(old, g)
            }
        {
            return true;
        }
        self.memo
            .insert(state, hash, (g, depth), self.ids, &cx.account);
        false
    }

    /// Whether a later path to a state makes an earlier one needless. Under a bottleneck, a larger weight
    /// may yet hide the difference.
    fn outweighs(later: SumOf<P>, earlier: SumOf<P>) -> bool {
        !P::Objective::BOTTLENECK && P::Objective::better(later.value, earlier.value)
    }

    #[inline(never)]
    fn mark_equal(&mut self, children: &mut [NodeOf<P, Self>]) {
        for at in 0..children.len() {
            let (earlier, [new, ..]) = children.split_at_mut(at) else {
                return;
            };
            let slot = &mut self.siblings[usize::from(hash(&new.state) as u8)];
            if let Some(old) = earlier.get_mut(*slot as usize)
                && old.state == new.state
                && old.note.kind != Kind::Overflow
                && new.note.kind != Kind::Overflow
            {
                self.distinct = None;
                if !P::Objective::better(new.note.g.value, old.note.g.value) {
                    new.note.kind = Kind::Repeat;
                    continue;
                }
                if Self::outweighs(new.note.g, old.note.g) {
                    old.note.kind = Kind::Repeat;
                }
            }
            *slot = at as u32;
        }
    }
}

impl<P: Problem> Visitor<P> for BranchAndBound<'_, P> {
    type Note = Note<Value<P>>;
    const ROOT: Self::Note = Note {
        g: Sum::ZERO,
        f: if P::Objective::MAXIMISE {
            Sum::exact(Arithmetic::TOP_VALUE)
        } else {
            Sum::ZERO
        },
        kind: Kind::Plain,
    };
    // With floats, a node that is expanded early could lead to a solution that wins by rounding.
    const BLOCK: usize = if Value::<P>::FLOAT { 1 } else { 64 };

    #[inline(always)]
    fn note(
        &self,
        parent: &Self::Note,
        (_, weight): (Option<P::Move>, Value<P>),
        state: &P::State,
        _: usize,
    ) -> Result<(Self::Note, bool), Halt> {
        let estimate = self.problem.estimate(state);
        if let Some(g) = extend::<P::Objective>(parent.g, weight)
            && let Prospect::Open { mut f, .. } = prospect::<P::Objective>(g, estimate)?
        {
            // With pathmax, a new incumbent prunes all that was expanded too early below a node that it
            // prunes. So any number of threads meet the same cycle of gain.
            if P::Objective::MAXIMISE && P::Objective::better(f.value, parent.f.value) {
                f = parent.f;
            }
            let is_nearest = self.nearest.estimate.would_take(estimate);
            let kind = if is_nearest {
                Kind::Nearest
            } else {
                Kind::Plain
            };
            return Ok((
                Note { g, f, kind },
                is_nearest | Self::is_before(f, self.iteration.pruned),
            ));
        }
        let kind = Kind::Overflow;
        Ok((
            Note { kind, ..*parent },
            !is_dead_end::<P::Objective>(estimate),
        ))
    }

    #[inline(always)]
    fn arrange(&mut self, children: &mut [NodeOf<P, Self>], _: usize, _: &Context) {
        // With no threshold only the incumbent prunes, so a good one has to come early.
        if self.iteration.threshold.is_none() {
            children.sort_by(|a, b| P::Objective::order(a.note.f.value, b.note.f.value));
        }
        if let Some(count) = &mut self.distinct {
            *count += 1;
            if *count > SAMPLE && *count % SAMPLE > 0 {
                return;
            }
        }
        self.mark_equal(children);
    }

    #[inline(always)]
    fn screen(
        &mut self,
        node: &NodeOf<P, Self>,
        depth: usize,
        cx: &Context,
    ) -> Result<Action, Limit> {
        let Note { f, kind, .. } = node.note;
        let limit = self.bounds.depth_limit;
        let is_too_deep = !P::Objective::UNIT && limit.is_some_and(|limit| depth > limit as usize);
        let Iteration {
            expanded, pruned, ..
        } = self.iteration;
        Ok(match kind {
            Kind::Plain if is_too_deep && self.bounds.cut => Action::Skip,
            Kind::Plain
                if !is_too_deep
                    && expanded.is_some_and(|worst| !Self::is_before(worst, Some(f))) =>
            {
                cx.watch.poll()?;
                // A memo must not hold a path with a cycle, and every cycle of gain has to be seen.
                let is_plain = self.memo_slots == 0
                    && !P::Objective::MAXIMISE
                    && !self.problem.is_goal(&node.state);
                if is_plain {
                    Action::Expand
                } else {
                    Action::Inspect
                }
            }
            // A float that ties with the incumbent may yet be a goal that is better by rounding.
            Kind::Plain if !Value::<P>::FLOAT && !Self::is_before(f, pruned) => Action::Skip,
            Kind::Repeat => Action::Skip,
            _ => Action::Inspect,
        })
    }

    /// Halts with [`Halt::Solved`] at a goal that beats the incumbent.
    fn inspect(&mut self, tree: &TreeOf<P, Self>, cx: &Context) -> Result<bool, Halt> {
        let (Node { state, note, .. }, depth) = (tree.head(), tree.depth());
        let Note { g, f, kind } = *note;
        cx.watch.poll()?;
        if !self.bounds.allows(depth) {
            return Ok(false);
        }
        let is_admitted = self.bounds.admits(f);
        match kind {
            Kind::Overflow if is_admitted && P::Objective::MAXIMISE => return Err(Halt::Unsuited),
            Kind::Overflow => {
                self.bounds.overflowed |= !P::Objective::MAXIMISE;
                return Ok(false);
            }
            Kind::Nearest if is_admitted => {
                self.nearest.offer(tree, self.problem.estimate(state), cx)?
            }
            _ => {}
        }
        if self.problem.is_goal(state) {
            if self.bounds.would_win(g) {
                if !self.waits(g) {
                    return Err(Halt::Solved);
                }
                self.give_up(g, true);
            }
            // Going on from a goal can only add cost.
            if !P::Objective::MAXIMISE {
                return Ok(false);
            }
        }
        let known = self.iteration.proved.zip(self.bounds.best);
        let is_admitted =
            is_admitted && known.is_none_or(|(proved, best)| beats::<P::Objective>(proved, best));
        if !is_admitted || self.waits(f) {
            self.give_up(f, is_admitted);
            return Ok(false);
        }
        let worst = &mut self.iteration.expanded;
        if worst.is_none_or(|worst| Self::is_before(worst, Some(f))) {
            *worst = Some(f);
        }
        Ok(self.memo_slots == 0 || !self.is_covered(state, g, depth, cx))
    }

    fn close_cycle(&mut self, first: &Self::Note, again: &Self::Note) -> Result<(), Halt> {
        let gains = again.kind == Kind::Overflow || beats::<P::Objective>(again.g, first.g);
        if P::Objective::MAXIMISE && gains && self.bounds.admits(again.f) {
            return Err(Halt::Unsuited);
        }
        Ok(())
    }

    fn resume(&mut self, _: &TreeOf<P, Self>, ids: Ids, _: &Context) {
        self.ids = ids;
    }

    fn fork(&mut self, cx: &Context) -> Option<Self> {
        // Rounding lets a float bound prune a better path, so the winner would depend on timing.
        if Value::<P>::FLOAT {
            return None;
        }
        let memo =
            || Transpositions::new(self.memo_slots.div_ceil(cx.workers.count()), &cx.account);
        self.memo = memo();
        Some(Self {
            memo: memo(),
            bounds: self.bounds.clone(),
            nearest: NearestPath::new(&cx.account),
            ..*self
        })
    }
}
