//! One thread's depth-first walk through an iteration of IDA*.

use std::hint::select_unpredictable;
use std::sync::{Mutex, PoisonError};

use super::{
    path::{Path, Snapshot},
    transpositions::Transpositions,
};
use crate::index::hash;
use crate::problem::{Arithmetic, Estimate, Problem, Rules, Successors, Value};
use crate::runtime::{Bounds, Budget, Context, Error, Halt, Nearest, add, generate};

/// The depths at which an iteration can be cut into tasks.
pub(crate) const SHALLOW: usize = 64;

/// A solution's value, and its place in depth-first order.
///
/// Of equal solutions the first in that order wins, whichever thread finds it and when. One from
/// an earlier iteration has the last place, so it yields to any equal.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Incumbent<V> {
    pub(crate) value: V,
    pub(crate) place: u64,
}

/// What the walkers of one iteration share.
pub(crate) struct Iteration<V> {
    /// Paths whose bound is worse than this wait for a later iteration.
    pub(crate) threshold: V,
    /// No solution is better than this.
    pub(crate) proved: Option<V>,
    /// Whether each state is looked for on its own path.
    pub(crate) guarded: bool,
    pub(crate) best: Mutex<Option<Incumbent<V>>>,
}

impl<V: Copy> Iteration<V> {
    pub(crate) fn claim(&self) -> Option<Incumbent<V>> {
        *self.best.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A state that waits to be entered.
pub(crate) struct Node<S, V> {
    state: S,
    g: V,
    f: Option<V>,
    depth: u32,
}

// Aligned so that two threads' walkers never share a cache line.
#[repr(align(128))]
pub(crate) struct DfsWorker<'a, P: Problem> {
    problem: &'a P,
    pub(crate) bounds: Bounds<P::Objective>,
    /// Whether the walk comes before the best solution, and so may replace it with an equal.
    ties: bool,
    /// The place of the current task in depth-first order.
    pub(crate) place: u64,
    path: Path<P::State, Value<P>>,
    waiting: Vec<Node<P::State, Value<P>>>,
    list: Successors<P>,
    /// How often a state was found on its own path.
    pub(crate) cycles: u64,
    pub(crate) memo: Transpositions<P::State, P::Objective>,
    /// The best bound among the paths that the threshold has held back.
    pub(crate) held_back: Option<Value<P>>,
    /// The states expanded at each shallow depth in this iteration.
    pub(crate) widths: [u64; SHALLOW],
    pub(crate) found: Option<Incumbent<Value<P>>>,
    pub(crate) solution: Snapshot<P::State>,
    pub(crate) nearest: Nearest<Value<P>, ()>,
    pub(crate) partial: Snapshot<P::State>,
    pub(crate) expanded: u64,
    pub(crate) generated: u64,
}

impl<'a, P: Problem> DfsWorker<'a, P> {
    pub(crate) fn new(problem: &'a P, bounds: Bounds<P::Objective>, memo_slots: usize) -> Self {
        Self {
            problem,
            memo: Transpositions::new(memo_slots, bounds.depth_limit.is_some()),
            bounds,
            ties: false,
            place: 0,
            path: Path::default(),
            waiting: Vec::new(),
            list: Successors::<P>::new(),
            cycles: 0,
            held_back: None,
            widths: [0; SHALLOW],
            found: None,
            solution: Snapshot::default(),
            nearest: Nearest(None),
            partial: Snapshot::default(),
            expanded: 0,
            generated: 0,
        }
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.waiting.is_empty()
    }

    /// About the most states that the walker has held.
    pub(crate) fn held(&self) -> usize {
        self.path.deepest() + self.waiting.len() + self.memo.len()
    }

    /// Forgets the last iteration, and takes `starts` as its work.
    pub(crate) fn restart(
        &mut self,
        starts: &[P::State],
        iteration: &Iteration<Value<P>>,
        budget: &Budget,
    ) -> Result<(), Halt> {
        self.waiting.clear();
        self.path.restart(iteration.guarded);
        self.memo.forget();
        (self.place, self.held_back, self.widths) = (0, None, [0; SHALLOW]);
        self.sync(iteration);
        budget.reserve(&mut self.waiting, starts.len())?;
        let zero = Value::<P>::ZERO;
        starts
            .iter()
            .rev()
            .try_for_each(|start| self.offer(start.clone(), zero, 0, iteration.threshold, budget))
    }

    /// Takes over the next node of `dealer`, with the path that leads to it.
    pub(crate) fn adopt(&mut self, dealer: &mut Self, budget: &Budget) -> Result<(), Halt> {
        self.path.copy_from(&dealer.path, budget)?;
        budget.reserve(&mut self.waiting, 1)?;
        self.waiting.extend(dealer.waiting.pop());
        // The dealer's own solutions fall between those of the tasks.
        self.place = dealer.place + 1;
        dealer.place += 2;
        Ok(())
    }

    /// Catches up with the best solution of all walkers.
    fn sync(&mut self, iteration: &Iteration<Value<P>>) {
        let Some(best) = iteration.claim() else {
            return;
        };
        self.bounds.best = Some(best.value);
        self.ties = self.place < best.place;
        if !self.ties
            && iteration
                .proved
                .is_some_and(|proved| !P::Objective::better(proved, best.value))
        {
            self.waiting.clear();
        }
    }

    #[inline(always)]
    fn admits(&mut self, f: Option<Value<P>>) -> bool {
        self.bounds.admits(f) || (self.ties && f == self.bounds.best)
    }

    /// Puts a successor of the path in line, unless it is pruned or has to wait.
    #[inline(always)]
    fn offer(
        &mut self,
        state: P::State,
        g: Value<P>,
        depth: u32,
        threshold: Value<P>,
        budget: &Budget,
    ) -> Result<(), Halt> {
        let estimate = self.problem.estimate(&state);
        let Some(prospect) = self.bounds.prospect(g, estimate)? else {
            return Ok(());
        };
        if self.nearest.would_take(estimate)
            && self.admits(prospect.f)
            && self.bounds.allows(depth as usize)
        {
            self.note_nearest(&state, estimate, budget);
        }
        // Whether a path has to wait is a coin toss, so the usual cases here take no branch on it.
        let f = prospect.f.unwrap_or(threshold);
        let waits = P::Objective::better(threshold, f);
        let is_next = match self.held_back {
            Some(held) => P::Objective::better(select_unpredictable(waits, f, held), held),
            None => waits,
        };
        if is_next && self.admits(Some(f)) {
            self.held_back = Some(f);
        }
        let len = self.waiting.len();
        self.waiting.push(Node {
            state,
            g,
            f: prospect.f,
            depth,
        });
        self.waiting.truncate(len + usize::from(!waits));
        Ok(())
    }

    #[cold]
    fn note_nearest(&mut self, state: &P::State, estimate: Estimate<Value<P>>, budget: &Budget) {
        // The partial path is a courtesy, so without room for it the search just goes on.
        if self.partial.take(&self.path, state, budget).is_ok() {
            self.nearest.offer(estimate, || ());
        }
    }

    #[cold]
    fn note_solution(
        &mut self,
        iteration: &Iteration<Value<P>>,
        budget: &Budget,
    ) -> Result<(), Halt> {
        let Some(node) = self.waiting.last() else {
            return Ok(());
        };
        let claim = Incumbent {
            value: node.g,
            place: self.place,
        };
        let mut best = iteration
            .best
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let order = |old: Incumbent<Value<P>>| {
            P::Objective::order(claim.value, old.value).then(claim.place.cmp(&old.place))
        };
        if best.is_none_or(|old| order(old).is_lt()) {
            self.solution.take(&self.path, &node.state, budget)?;
            (*best, self.found) = (Some(claim), Some(claim));
        }
        Ok(())
    }

    /// Walks on until it has no work, finds a solution, has expanded `until` states, or its next node
    /// is at depth `deal_at`. Returns whether it was the last.
    pub(crate) fn walk(
        &mut self,
        iteration: &Iteration<Value<P>>,
        until: u64,
        deal_at: u32,
        cx: &Context,
    ) -> Result<bool, Halt> {
        self.sync(iteration);
        let mut list = std::mem::take(&mut self.list);
        let Bounds {
            best,
            bound,
            depth_limit,
            ..
        } = self.bounds;
        let plain = !iteration.guarded
            && self.memo.is_off()
            && best.or(bound).is_none()
            && depth_limit.is_none();
        let dealt = if P::Objective::UNIT && plain {
            self.walk_with::<true>(&mut list, iteration, until, deal_at, cx)
        } else {
            self.walk_with::<false>(&mut list, iteration, until, deal_at, cx)
        };
        self.list = list;
        dealt
    }

    /// `PLAIN` leaves out the checks that most iterations do not need, until a solution turns up.
    #[inline(always)]
    fn walk_with<const PLAIN: bool>(
        &mut self,
        list: &mut Successors<P>,
        iteration: &Iteration<Value<P>>,
        until: u64,
        deal_at: u32,
        cx: &Context,
    ) -> Result<bool, Halt> {
        while let Some(&Node { g, f, depth, .. }) = self.waiting.last() {
            self.path.truncate(depth as usize);
            if !PLAIN && (!self.admits(f) || !self.bounds.allows(depth as usize)) {
                self.waiting.pop();
                continue;
            }
            if depth == deal_at {
                return Ok(true);
            }
            let state = &self.waiting[self.waiting.len() - 1].state;
            let hash = if PLAIN { 0 } else { hash(state) };
            if !PLAIN && let Some(before) = self.path.value_at(state, hash) {
                if P::Objective::better(g, before) {
                    return Err(Error::PositiveCycle.into());
                }
                self.cycles += 1;
                self.waiting.pop();
                continue;
            }
            if !PLAIN && self.memo.covers(state, hash, g, depth) {
                self.waiting.pop();
                continue;
            }
            if self.problem.is_goal(state) {
                if self.admits(Some(g)) {
                    self.note_solution(iteration, &cx.budget)?;
                    self.sync(iteration);
                    break;
                }
                // Going on from a goal can only add cost.
                if !P::Objective::MAXIMISE {
                    self.waiting.pop();
                    continue;
                }
            }
            if self.expanded >= until {
                break;
            }
            cx.watch.poll(self.expanded)?;
            self.expand::<PLAIN>(list, hash, iteration.threshold, &cx.budget)?;
        }
        Ok(false)
    }

    /// Moves the next node onto the path, and offers its successors. A limit changes nothing.
    #[inline(always)]
    fn expand<const PLAIN: bool>(
        &mut self,
        list: &mut Successors<P>,
        hash: u64,
        threshold: Value<P>,
        budget: &Budget,
    ) -> Result<(), Halt> {
        let Some(node) = self.waiting.last() else {
            return Ok(());
        };
        generate(self.problem, &node.state, list)?;
        self.path.reserve(&node.state, list.len(), budget)?;
        budget.reserve(&mut self.waiting, list.len())?;
        if !PLAIN && let Some(node) = self.waiting.last() {
            self.memo
                .insert(&node.state, hash, node.g, node.depth, budget)?;
        }
        let Some(Node {
            state, g, depth, ..
        }) = self.waiting.pop()
        else {
            return Ok(());
        };
        self.path.push(state, hash, g);
        self.expanded += 1;
        self.generated += list.len() as u64;
        self.widths[(depth as usize).min(SHALLOW - 1)] += 1;

        for (_, next, weight) in list.drain().rev() {
            let next = self.problem.canonical(next);
            let g = add::<P::Objective>(g, weight)?;
            // Under `MaxGain`, a step straight back has to be checked for gain like any cycle.
            if !P::Objective::MAXIMISE && self.path.came_from(&next) {
                continue;
            }
            match g {
                Some(g) => self.offer(next, g, depth + 1, threshold, budget)?,
                None => {
                    self.bounds.overflowed |=
                        !matches!(self.problem.estimate(&next), Estimate::DeadEnd)
                }
            }
        }
        Ok(())
    }
}
