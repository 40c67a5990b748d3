//! Depth-first branch and bound, under a threshold if it is an iteration of IDA*.
//!
//! It finds the first best solution in depth-first order, whatever the threshold that admits it: a
//! path is only ever dropped for one that is better, or as good and earlier.

use super::crew::Shared;
use super::log::Log;
use super::trail::Node;
use super::transpositions::Transpositions;
use super::walker::{NodeOf, Origin, Screen, TrailOf, Visitor};
use crate::index::hash;
use crate::problem::{Arithmetic, Number, Problem, Rules, Value};
use crate::runtime::{
    Context, Error, Halt, Limit, Prospect, Sum, SumOf, Watch, beats, checked_weight, extend,
    is_dead_end, is_unbounded, prospect, threshold,
};

/// Twins are looked for in this many batches, and then in one of so many until some turn up.
const SAMPLE: u64 = threshold(256, 2) as u64;

#[derive(Clone, Copy)]
pub(super) struct Note<V: Number> {
    g: Sum<V>,
    pub(super) f: Sum<V>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Plain,
    /// It had the lowest estimate so far.
    Nearest,
    Overflow,
    /// A sibling is in the same class, and no worse.
    Twin,
}

pub(super) struct Solver<P: Problem> {
    /// Paths whose `f` is worse wait for a later iteration. With none, children go best first.
    threshold: Option<SumOf<P>>,
    /// No solution is better than this.
    proved: Option<SumOf<P>>,
    /// The best `f` among the paths that wait.
    pub(super) held_back: Option<SumOf<P>>,
    /// A path with this `f` has been given up or waits, so nothing is to be learnt from another.
    horizon: Option<Value<P>>,
    /// The value and depth with which this iteration has entered a state.
    memo: Transpositions<P::State, (SumOf<P>, u32)>,
    memo_slots: usize,
    /// How many batches have shown no twins, if none has.
    twinless: Option<u64>,
    hashes: Vec<(u64, usize)>,
}

impl<P: Problem> Solver<P> {
    pub(super) fn new(memo_slots: usize) -> Self {
        Self {
            threshold: None,
            proved: None,
            held_back: None,
            horizon: None,
            memo: Transpositions::new(memo_slots),
            memo_slots,
            twinless: Some(0),
            hashes: Vec::new(),
        }
    }

    pub(super) fn begin(&mut self, threshold: Option<SumOf<P>>, proved: Option<SumOf<P>>) {
        (self.threshold, self.proved, self.held_back, self.horizon) =
            (threshold, proved, None, None);
    }

    #[inline(always)]
    fn waits(&self, f: SumOf<P>) -> bool {
        self.threshold
            .is_some_and(|threshold| beats::<P::Objective>(threshold, f))
    }

    #[inline(always)]
    fn is_in_sight(&self, f: SumOf<P>) -> bool {
        self.horizon
            .is_none_or(|horizon| P::Objective::better(f.value, horizon))
    }

    #[inline(always)]
    fn may_beat(&self, f: SumOf<P>, best: Option<SumOf<P>>) -> bool {
        best.is_none_or(|best| {
            let wins = |f: SumOf<P>| {
                is_unbounded::<P::Objective>(f.value) || beats::<P::Objective>(f, best)
            };
            wins(f) && self.proved.is_none_or(wins)
        })
    }

    fn give_up(&mut self, f: SumOf<P>, for_now: bool) {
        if self.is_in_sight(f) {
            self.horizon = Some(f.value);
        }
        if for_now
            && self
                .held_back
                .is_none_or(|held| P::Objective::better(f.value, held.value))
        {
            self.held_back = Some(f);
        }
    }

    /// Of the siblings in one class, marks all but the best, and of equal ones the first.
    fn mark_twins(&mut self, siblings: &mut [NodeOf<P, Self>], cx: &Context) {
        self.hashes.clear();
        if siblings.len() < 2 || cx.budget.reserve(&mut self.hashes, siblings.len()).is_err() {
            return;
        }
        let sound = siblings
            .iter()
            .enumerate()
            .filter(|(_, node)| node.note.kind != Kind::Overflow);
        self.hashes
            .extend(sound.map(|(at, node)| (hash(&node.state), at)));
        self.hashes.sort_unstable();
        let mut hashes = self.hashes.iter().rev();
        let Some(mut kept) = hashes.next() else {
            return;
        };
        for later in hashes {
            let (old, new) = (&siblings[kept.1], &siblings[later.1]);
            if later.0 != kept.0 || new.state != old.state {
                kept = later;
                continue;
            }
            self.twinless = None;
            if !P::Objective::better(new.note.g.value, old.note.g.value) {
                siblings[later.1].note.kind = Kind::Twin;
                continue;
            }
            // A larger weight may hide the difference, and then the earlier one wins.
            if !P::Objective::BOTTLENECK {
                siblings[kept.1].note.kind = Kind::Twin;
            }
            kept = later;
        }
    }
}

impl<P: Problem> Visitor<P> for Solver<P> {
    type Note = Note<Value<P>>;
    // With floats, a node that is expanded early could lead to a solution that wins by rounding.
    const WIDEST: usize = if Value::<P>::FLOAT { 1 } else { 64 };
    const JUDGES_CYCLES: bool = P::Objective::MAXIMISE;

    #[inline(always)]
    fn offer(
        &self,
        problem: &P,
        log: &Log<P>,
        state: &P::State,
        _: u32,
        origin: Origin<P, Self::Note>,
    ) -> Result<(Self::Note, bool), Halt> {
        let g = match origin {
            Some((parent, _, weight)) => {
                extend::<P::Objective>(parent.g, checked_weight::<P::Objective>(weight)?)
            }
            None => Some(Sum::ZERO),
        };
        let estimate = problem.estimate(state);
        if let Some(g) = g
            && let Prospect::Open { f, .. } = prospect::<P::Objective>(g, estimate)?
        {
            let is_nearest = log.nearest.would_take(estimate);
            let kind = if is_nearest {
                Kind::Nearest
            } else {
                Kind::Plain
            };
            return Ok((Note { g, f, kind }, is_nearest | self.is_in_sight(f)));
        }
        let top = Sum::exact(Arithmetic::TOP_VALUE);
        Ok((
            Note {
                g: top,
                f: top,
                kind: Kind::Overflow,
            },
            !is_dead_end::<P::Objective>(estimate),
        ))
    }

    #[inline]
    fn arrange(&mut self, children: &mut [NodeOf<P, Self>], cx: &Context) {
        self.twinless = self.twinless.map(|batches| batches + 1);
        let has_twins = self
            .twinless
            .is_none_or(|batches| batches < SAMPLE || batches % SAMPLE == 0);
        if has_twins || self.threshold.is_none() {
            for siblings in children.chunk_by_mut(|a, b| a.parent == b.parent) {
                if self.threshold.is_none() {
                    siblings.sort_by(|a, b| P::Objective::order(b.note.f.value, a.note.f.value));
                }
                if has_twins {
                    self.mark_twins(siblings, cx);
                }
            }
        }
    }

    #[inline(always)]
    fn screen(
        &mut self,
        problem: &P,
        log: &Log<P>,
        node: &NodeOf<P, Self>,
        watch: &Watch,
    ) -> Result<Screen, Limit> {
        let (Note { f, kind, .. }, bounds) = (node.note, &log.bounds);
        let is_too_deep =
            !P::Objective::UNIT && bounds.depth_limit.is_some_and(|limit| node.depth > limit);
        let is_out = bounds
            .bound
            .is_some_and(|bound| P::Objective::better(bound, f.value));
        if kind != Kind::Plain
            || is_too_deep
            || is_out
            || self.waits(f)
            || !self.may_beat(f, bounds.best)
        {
            // A float that ties with the incumbent may yet be a goal that is better by rounding.
            let is_known = kind == Kind::Plain && !Value::<P>::FLOAT && !self.is_in_sight(f);
            let is_needless = kind == Kind::Twin
                || is_known
                || (is_too_deep && bounds.cut && kind == Kind::Plain);
            return Ok(if is_needless {
                Screen::Drop
            } else {
                Screen::Attend
            });
        }
        watch.poll()?;
        Ok(if self.memo.size > 0 || problem.is_goal(&node.state) {
            Screen::Attend
        } else {
            Screen::Expand
        })
    }

    fn attend(
        &mut self,
        problem: &P,
        log: &mut Log<P>,
        trail: &TrailOf<P, Self>,
        cx: &Context,
    ) -> Result<bool, Halt> {
        let &Node {
            ref state,
            depth,
            note: Note { g, f, kind },
            ..
        } = trail.head();
        cx.watch.poll()?;
        if !log.bounds.allows(depth as usize) {
            return Ok(false);
        }
        if kind == Kind::Overflow {
            return log.bounds.overflow().map(|()| false);
        }
        if kind == Kind::Nearest && log.bounds.admits(f) {
            log.approach(trail, problem.estimate(state), &cx.budget)?;
        }
        let is_goal = problem.is_goal(state);
        if is_goal && log.bounds.would_win(g) {
            if self.waits(g) {
                self.give_up(g, true);
            } else {
                log.record(trail, g, &cx.budget)?;
            }
        }
        // Going on from a goal can only add cost.
        if is_goal && !P::Objective::MAXIMISE {
            return Ok(false);
        }
        let is_admitted = log.bounds.admits(f) && self.may_beat(f, log.bounds.best);
        if !is_admitted || self.waits(f) {
            self.give_up(f, is_admitted);
            return Ok(false);
        }
        if self.memo.size > 0 {
            let (hash, is_limited) = (hash(state), log.bounds.depth_limit.is_some());
            let covers = |&(old, at): &(SumOf<P>, u32)| {
                !beats::<P::Objective>(g, old) && (at <= depth || !is_limited)
            };
            if self.memo.get(state, hash).is_some_and(covers) {
                return Ok(false);
            }
            self.memo.insert(state, hash, (g, depth), &cx.budget)?;
        }
        Ok(true)
    }

    fn close_cycle(first: &Self::Note, again: &Self::Note) -> Result<(), Halt> {
        let gains = P::Objective::MAXIMISE && beats::<P::Objective>(again.g, first.g);
        if gains {
            Err(Error::PositiveCycle.into())
        } else {
            Ok(())
        }
    }
}

impl<P: Problem> Shared<P> for Solver<P> {
    fn fork(&mut self, ways: usize, cx: &Context) -> Self {
        self.memo.resize(self.memo_slots.div_ceil(ways), &cx.budget);
        Self {
            memo: Transpositions::new(self.memo.size),
            hashes: Vec::new(),
            ..*self
        }
    }

    fn adopt(&mut self, _: &[NodeOf<P, Self>], _: &Context) {
        // The new task may have a worse incumbent than the last.
        self.horizon = self.held_back.map(|held| held.value);
    }

    fn forget(&mut self) {
        self.memo.forget();
    }
}
