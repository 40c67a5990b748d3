//! A search for the best solution, as a value that can stop and go on.

use std::fmt;
use std::time::Duration;

use super::builder::{OnSolution, SolutionOf};
use super::choice::root_bound;
use super::{Extra, Search};
use crate::engine::{Engine, Found, Starts};
use crate::problem::{Arithmetic, Problem, Rules, Value};
use crate::runtime::{
    CancelToken, Error, Flow, Halt, Limit, Monitor, Outcome, PartialPath, Solution, Stats, Status,
    Strategy, replay,
};

type OutcomeOf<P> = Outcome<<P as Problem>::State, <P as Problem>::Move, Value<P>>;

impl<'a, P: Problem> Search<'a, P> {
    /// Finds the best solution, or proves that there is none, or stops at a limit.
    ///
    /// # Errors
    ///
    /// If the strategy or an option does not suit the problem, the problem fails or breaks a
    /// rule, or the optimum overflows or is unbounded.
    ///
    /// # Panics
    ///
    /// A panic in the problem's code, on any thread, resumes on the calling one.
    pub fn solve(self) -> Result<Outcome<P::State, P::Move, Value<P>>, Error> {
        self.begin()?.solve()
    }

    /// Sets up the search of [`solve`](Self::solve) without running it.
    ///
    /// # Errors
    ///
    /// If the strategy or an option does not suit the problem.
    pub fn begin(mut self) -> Result<Run<'a, P>, Error> {
        let starts = self.take_starts();
        let task = self.task(&starts);
        let strategy = self.pick(&task);
        self.check_options(format_args!("{strategy:?}"), |extra| match extra {
            Extra::MemoSlots => strategy == Strategy::IdaStar,
            Extra::Placement => strategy == Strategy::Bfs,
            _ => true,
        })?;
        let mut monitor = self.take_monitor(strategy);
        monitor.cx.eager = self.on_solution.is_some() || self.options.tolerance.is_some();
        Ok(Run {
            problem: self.problem,
            starts,
            engine: self.engine(strategy, task)?,
            monitor,
            on_solution: self.on_solution,
            tolerance: self.options.tolerance,
            announced: None,
            bound_due: 0,
            ended: None,
        })
    }
}

/// A search that can be advanced step by step, or continued after a limit. It comes to the same
/// solution as one uninterrupted run.
///
/// ```
/// use statesearch::{FewestMoves, Limit, Search, Status};
///
/// let chain = FewestMoves::problem(0, |&n, out| out.push((), n + 1), |&n| n == 1000);
/// let mut run = Search::new(&chain).state_limit(100).begin()?;
/// assert_eq!(run.solve()?.status, Status::Stopped(Limit::States));
///
/// run.set_state_limit(5000);
/// assert_eq!(run.solve()?.status, Status::Optimal);
/// # Ok::<(), statesearch::Error>(())
/// ```
#[must_use = "a run does nothing until `step` or `solve` is called"]
pub struct Run<'a, P: Problem> {
    problem: &'a P,
    starts: Starts<P::State>,
    engine: Box<dyn Engine<P> + 'a>,
    monitor: Monitor<'a>,
    on_solution: Option<OnSolution<'a, P>>,
    tolerance: Option<f64>,
    /// The value of the last solution passed to `on_solution`.
    announced: Option<Value<P>>,
    /// A bound can take a scan of the frontier, so the tolerance waits for this many expansions.
    bound_due: u64,
    /// The proved status, or `Err` after an error.
    ended: Option<Result<Status, ()>>,
}

impl<P: Problem> Run<'_, P> {
    /// Works for a moment, at most some milliseconds unless one state takes longer. Returns the
    /// outcome if the search has ended or is at a limit.
    ///
    /// # Errors
    ///
    /// As for [`Search::solve`]. A run cannot go on after an error.
    pub fn step(&mut self) -> Result<Option<Outcome<P::State, P::Move, Value<P>>>, Error> {
        self.advance(true)?
            .map(|status| self.outcome(status))
            .transpose()
    }

    /// Works until the search ends or reaches a limit. After a limit, raise it and call again.
    ///
    /// # Errors
    ///
    /// As for [`Search::solve`]. A run cannot go on after an error.
    pub fn solve(&mut self) -> Result<Outcome<P::State, P::Move, Value<P>>, Error> {
        loop {
            if let Some(status) = self.advance(self.tolerance.is_some())? {
                return self.outcome(status);
            }
        }
    }

    /// What the search has cost so far.
    #[must_use]
    pub fn stats(&self) -> Stats {
        self.monitor.stats()
    }

    /// Replaces [`Search::time_limit`]. The time already spent searching counts toward it.
    pub fn set_time_limit(&mut self, time: Duration) {
        self.monitor.limits.time = Some(time);
    }

    /// Replaces [`Search::memory_limit`].
    pub fn set_memory_limit(&mut self, bytes: u64) {
        self.monitor.limits.memory = bytes;
    }

    /// Replaces [`Search::state_limit`]. The states already expanded count toward it.
    pub fn set_state_limit(&mut self, states: u64) {
        self.monitor.limits.states = states;
    }

    /// Replaces [`Search::cancel_token`].
    pub fn set_cancel_token(&mut self, token: CancelToken) {
        self.monitor.limits.cancel = Some(token);
    }

    fn advance(&mut self, brief: bool) -> Result<Option<Status>, Error> {
        match self.ended {
            Some(Ok(status)) => Ok(Some(status)),
            Some(Err(())) => Err(Error::Unsupported(
                "a run cannot go on after an error; begin a new one".into(),
            )),
            None => self.work(brief).inspect_err(|_| self.ended = Some(Err(()))),
        }
    }

    fn work(&mut self, brief: bool) -> Result<Option<Status>, Error> {
        let before = self.engine.bounds().best;
        let mut status = match self.monitor.step(brief, &mut |cx| self.engine.advance(cx)) {
            Ok(Flow::Running) => None,
            Ok(Flow::Finished) => {
                let verdict = self.engine.bounds().verdict()?;
                self.ended = Some(Ok(verdict));
                Some(verdict)
            }
            Err(Halt::Limit(limit)) => Some(Status::Stopped(limit)),
            Err(Halt::Error(error)) => return Err(*error),
        };
        let best = self.engine.bounds().best;
        if best != before {
            self.announce()?;
            self.bound_due = 0;
        }
        if status.is_none() {
            if self.is_close_enough() {
                // Asked to go on from here, the search heads for the optimum.
                (status, self.tolerance) = (Some(Status::Stopped(Limit::Tolerance)), None);
            } else if self.monitor.report_is_due() {
                self.monitor.report(
                    best.map(Arithmetic::to_f64),
                    self.bound().map(Arithmetic::to_f64),
                );
            }
        }
        Ok(status)
    }

    fn announce(&mut self) -> Result<(), Error> {
        if self.on_solution.is_some()
            && let Some(solution) = self.replay(self.engine.solution())?
            && self
                .announced
                .is_none_or(|last| P::Objective::better(solution.value, last))
        {
            self.announced = Some(solution.value);
            let bound = self.bound();
            self.on_solution
                .iter_mut()
                .for_each(|callback| callback(&solution, bound));
        }
        Ok(())
    }

    fn is_close_enough(&mut self) -> bool {
        let expanded = self.monitor.cx.expanded;
        let (Some(tolerance), Some(best), true) = (
            self.tolerance,
            self.engine.bounds().best,
            expanded >= self.bound_due,
        ) else {
            return false;
        };
        self.bound_due = expanded + expanded / 16;
        // A solution that meets the bound is about to be proved, which is the better ending.
        let bound = self
            .bound()
            .filter(|&bound| bound != best)
            .map(Arithmetic::to_f64);
        bound.is_some_and(|bound| (best.to_f64() - bound).abs() <= tolerance * bound.abs())
    }

    /// No solution is better than this.
    fn bound(&self) -> Option<Value<P>> {
        let best = self.engine.bounds().best;
        if self.ended.is_some() {
            return best;
        }
        // Dijkstra is what one uses with an estimate that cannot be trusted.
        let root = (self.stats().strategy != Strategy::Dijkstra).then(|| {
            let starts: Starts<_> = self
                .starts
                .iter()
                .map(|start| self.problem.canonical(start.clone()))
                .collect();
            root_bound(self.problem, &starts)
        });
        let unfound = self
            .engine
            .bound()
            .into_iter()
            .chain(root.flatten())
            .reduce(P::Objective::worst)?;
        Some(best.map_or(unfound, |best| P::Objective::best(best, unfound)))
    }

    fn replay(&self, path: Found<P>) -> Result<Option<SolutionOf<P>>, Error> {
        Ok(path?
            .map(|path| replay(self.problem, &self.starts, path))
            .transpose()?)
    }

    fn outcome(&self, status: Status) -> Result<OutcomeOf<P>, Error> {
        let solution = self.replay(self.engine.solution())?;
        let (bound, partial) = match status {
            Status::Stopped(_) if solution.is_none() => {
                (self.bound(), self.replay(self.engine.partial())?)
            }
            Status::Stopped(_) => (self.bound(), None),
            _ => (solution.as_ref().map(|solution| solution.value), None),
        };
        let partial = partial.map(
            |Solution {
                 value,
                 moves,
                 states,
             }| PartialPath {
                value,
                moves,
                states,
            },
        );
        Ok(Outcome {
            status,
            solution,
            bound,
            partial,
            stats: self.stats(),
        })
    }
}

impl<P: Problem> fmt::Debug for Run<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run")
            .field("stats", &self.stats())
            .finish_non_exhaustive()
    }
}
