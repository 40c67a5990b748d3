//! IDA* (Korf): depth-first walks under a threshold that rises from one iteration to the next.
//! Backtracking is one such walk with no threshold.
//!
//! Invariant: no solution is better than `proved`. Unlike the textbook's, the threshold may leap
//! past that, and an iteration then goes on after a solution, by branch and bound.

use std::sync::Arc;

use super::crew::Crew;
use super::schedule::Schedule;
use super::solver::Solver;
use crate::engine::{Found, OldBoxed, OldEngine, OldTask, Starts};
use crate::problem::{Arithmetic, Estimate, Problem, Rules, Value};
use crate::runtime::{Bounds, Context, Flow, Halt, Sum, SumOf, Watch, beats, is_unbounded};

struct IdaStar<'a, P: Problem> {
    starts: Arc<Starts<P::State>>,
    crew: Crew<'a, P, Solver<P>>,
    threshold: Option<SumOf<P>>,
    proved: Option<SumOf<P>>,
    schedule: Schedule,
}

pub(crate) fn ida_star<P: Problem>(task: OldTask<'_, P>, memo_slots: usize) -> OldBoxed<'_, P> {
    // A threshold that holds back the starts costs nothing, and finds their bound.
    let is_estimated = |start| matches!(task.problem.estimate(start), Estimate::Bound(_));
    let from_top = P::Objective::MAXIMISE && task.starts.first().is_some_and(is_estimated);
    let threshold = if from_top {
        Sum::exact(Arithmetic::TOP_VALUE)
    } else {
        Sum::ZERO
    };
    IdaStar::boxed(task, Some(threshold), memo_slots)
}

pub(crate) fn backtrack<P: Problem>(task: OldTask<'_, P>) -> OldBoxed<'_, P> {
    IdaStar::boxed(task, None, 0)
}

impl<'a, P: Problem> IdaStar<'a, P> {
    fn boxed(
        task: OldTask<'a, P>,
        threshold: Option<SumOf<P>>,
        memo_slots: usize,
    ) -> OldBoxed<'a, P> {
        let mut crew = Crew::new(task.problem, task.bounds, Solver::new(memo_slots));
        // Rounding lets a float bound prune a better path, so the winner would depend on timing.
        crew.may_share = !Value::<P>::FLOAT;
        let proved = (!P::Objective::MAXIMISE).then_some(Sum::ZERO);
        let mut search = Box::new(Self {
            starts: task.starts,
            crew,
            threshold,
            proved,
            schedule: Schedule::default(),
        });
        search.begin();
        search
    }

    fn begin(&mut self) {
        self.crew.restart(&self.starts, |solver| {
            solver.begin(self.threshold, self.proved)
        });
    }

    /// Begins the next iteration after a finished one. Returns false if none is needed.
    fn deepen(&mut self) -> bool {
        let held_back = self
            .crew
            .walkers()
            .filter_map(|walker| walker.visitor.held_back);
        let next = held_back.min_by(|a, b| P::Objective::order(a.value, b.value));
        let may_win = |&next: &SumOf<P>| {
            self.crew
                .bounds
                .best
                .is_none_or(|best| beats::<P::Objective>(next, best))
        };
        let (Some(next), Some(last)) = (next.filter(may_win), self.threshold) else {
            return false;
        };
        let rise = if is_unbounded::<P::Objective>(last.value) {
            0.0
        } else {
            next.value.to_f64() - last.value.to_f64()
        };
        self.schedule.finish(self.crew.spent, rise.abs());
        let leap = if P::Objective::MAXIMISE {
            -self.schedule.leap
        } else {
            self.schedule.leap
        };
        let leapt = Value::<P>::from_f64(next.value.to_f64() + leap);
        let leaps = leap != 0.0 && P::Objective::better(next.value, leapt);
        (self.threshold, self.proved) = (
            Some(if leaps { Sum::exact(leapt) } else { next }),
            Some(next),
        );
        self.begin();
        true
    }
}

impl<P: Problem> OldEngine<P> for IdaStar<'_, P> {
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        let before = self.crew.bounds.best_value();
        loop {
            if self
                .crew
                .round(self.schedule.patience() - self.crew.spent, cx)?
            {
                if !self.deepen() {
                    return Ok(Flow::Finished);
                }
            } else if self.crew.spent >= self.schedule.patience() {
                (self.schedule.leap, self.threshold) = (0.0, self.proved);
                self.begin();
            }
            if cx.allowance() == 0 || (cx.eager && self.crew.bounds.best_value() != before) {
                return Ok(Flow::Running);
            }
        }
    }

    fn bounds(&mut self) -> &mut Bounds<P::Objective> {
        &mut self.crew.bounds
    }

    fn solution(&mut self) -> Found<P> {
        Ok(self.crew.solution.clone())
    }

    fn partial(&mut self, _: &Watch) -> Found<P> {
        Ok(self.crew.partial())
    }

    fn bound(&self) -> Option<Value<P>> {
        if self.threshold.is_some() {
            return self.proved.map(|proved| proved.value);
        }
        let mut open = self
            .crew
            .unconfirmed()
            .map(|value| value.value)
            .reduce(P::Objective::best);
        for walker in self.crew.walkers() {
            open = walker
                .frontier()?
                .map(|node| node.note.f.value)
                .chain(open)
                .reduce(P::Objective::best);
        }
        open.filter(|&bound| !is_unbounded::<P::Objective>(bound))
    }
}
