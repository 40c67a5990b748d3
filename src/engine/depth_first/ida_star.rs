//! IDA* (Korf): depth-first searches under a threshold that rises from one iteration to the next.
//! Backtracking is one such search with no threshold.
//!
//! Invariant: no solution is better than `proved`. Unlike the textbook's, the threshold may leap
//! past that, and an iteration then goes on after a solution, by branch and bound.

use super::branch_and_bound::{BranchAndBound, Iteration};
use super::dfs::Dfs;
use super::parallel::Parallel;
use super::schedule::Schedule;
use super::tree::{Copied, NearestPath};
use crate::engine::task::{Boxed, Engine, Task};
use crate::problem::{Arithmetic, Estimate, Problem, Rules, Value};
use crate::runtime::{Context, Halt, Sum, SumOf, beats, is_unbounded};

struct IdaStar<'a, P: Problem> {
    search: Parallel<Dfs<'a, P, BranchAndBound<'a, P>>>,
    threshold: Option<SumOf<P>>,
    proved: Option<SumOf<P>>,
    schedule: Schedule,
    /// Whether the iteration for `threshold` has begun.
    has_begun: bool,
}

pub(crate) fn ida_star<'a, P: Problem>(
    task: &Task<'a, P>,
    cx: &Context,
    memo_slots: usize,
) -> Boxed<'a, P> {
    IdaStar::boxed(task, cx, Some(Sum::ZERO), memo_slots)
}

pub(crate) fn backtrack<'a, P: Problem>(task: &Task<'a, P>, cx: &Context) -> Boxed<'a, P> {
    IdaStar::boxed(task, cx, None, 0)
}

impl<P: Problem> Engine<P> for IdaStar<'_, P> {
    fn advance(&mut self, task: &mut Task<P>, cx: &mut Context) -> Result<(), Halt> {
        let mut copied = Copied::default();
        loop {
            match self.iterate(task, cx) {
                Ok(()) if self.deepen(task) => self.has_begun = false,
                Err(Halt::Solved) => {
                    if let Some(tree) = self.search.stacks().next()
                        && task.bounds.improves(tree.head().note.g)
                    {
                        tree.copy_path(&mut task.path, &mut copied);
                    }
                    if cx.eager {
                        return Err(Halt::Pause);
                    }
                }
                Err(Halt::Pause) if self.search.spent >= self.schedule.allowance() => {
                    self.schedule.take_back();
                    (self.threshold, self.has_begun) = (self.proved, false);
                }
                result => return result,
            }
        }
    }

    fn bound(&self) -> Option<Value<P>> {
        if self.threshold.is_some() || !self.has_begun {
            return self.proved.map(|proved| proved.value);
        }
        let waiting = self.search.stacks().flat_map(|tree| tree.waiting());
        let best = waiting
            .map(|node| node.note.f.value)
            .reduce(P::Objective::best);
        best.filter(|&bound| !is_unbounded::<P::Objective>(bound))
    }

    fn nearest(&mut self, _: &Context) -> Result<Option<Vec<P::State>>, Halt> {
        Ok(NearestPath::of(
            self.search.walkers.iter().map(|dfs| &dfs.visitor.nearest),
        ))
    }
}

impl<'a, P: Problem> IdaStar<'a, P> {
    fn boxed(
        task: &Task<'a, P>,
        cx: &Context,
        threshold: Option<SumOf<P>>,
        memo_slots: usize,
    ) -> Boxed<'a, P> {
        let visitor = BranchAndBound::new(task.problem, task.bounds.clone(), memo_slots, cx);
        Box::new(Self {
            search: Parallel::new(Dfs::new(task.problem, visitor)),
            threshold,
            proved: (!P::Objective::MAXIMISE).then_some(Sum::ZERO),
            schedule: Schedule::default(),
            has_begun: false,
        })
    }

    /// Works on this iteration, for as long as the schedule allows.
    fn iterate(&mut self, task: &mut Task<P>, cx: &mut Context) -> Result<(), Halt> {
        if !self.has_begun {
            self.begin(task, cx)?;
        }
        for dfs in &mut self.search.walkers {
            dfs.visitor.set_incumbent(task.bounds.best);
        }
        let (until, left) = (cx.until, self.schedule.allowance() - self.search.spent);
        cx.until = until.min(cx.expanded.saturating_add(left));
        let result = self.search.advance(cx);
        cx.until = until;
        for dfs in &self.search.walkers {
            task.bounds.merge(&dfs.visitor.bounds);
        }
        result
    }

    fn begin(&mut self, task: &Task<P>, cx: &Context) -> Result<(), Halt> {
        cx.watch.poll()?;
        // A first threshold that holds back the starts costs nothing, and finds their bound.
        if let (None, Some(threshold), [start, ..]) =
            (self.proved, &mut self.threshold, &task.starts[..])
            && let Estimate::Bound(_) = task.problem.estimate(start)
        {
            *threshold = Sum::exact(Arithmetic::TOP_VALUE);
        }
        for dfs in &mut self.search.walkers {
            dfs.visitor.iteration = Iteration::new(self.threshold, self.proved);
        }
        let tree = self.search.walkers[0].plant(&task.starts, cx)?;
        self.search.begin(tree);
        self.has_begun = true;
        Ok(())
    }

    /// Chooses the threshold after a finished iteration. Returns false if no other is needed.
    fn deepen(&mut self, task: &Task<P>) -> bool {
        let walkers = self.search.walkers.iter();
        let held_back = walkers.filter_map(|dfs| dfs.visitor.iteration.held_back);
        let next = held_back.min_by(|a, b| P::Objective::order(a.value, b.value));
        let Some((next, last)) = next.zip(self.threshold) else {
            return false;
        };
        if task
            .bounds
            .best
            .is_some_and(|best| !beats::<P::Objective>(next, best))
        {
            return false;
        }
        let last = if is_unbounded::<P::Objective>(last.value) {
            next
        } else {
            last
        };
        let leapt = Value::<P>::from_f64(self.schedule.after(
            self.search.spent,
            last.value.to_f64(),
            next.value.to_f64(),
        ));
        let leaps = self.schedule.has_leapt() && P::Objective::better(next.value, leapt);
        self.threshold = Some(if leaps { Sum::exact(leapt) } else { next });
        self.proved = Some(next);
        true
    }
}
