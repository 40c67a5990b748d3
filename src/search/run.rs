//! A search for the best solution, as a value that can stop and go on.

use std::fmt;
use std::time::Duration;

use web_time::Instant;

use super::incumbent::Incumbent;
use super::{Extra, Search};
use crate::engine::{OldBoxed, Reach, Reached, tighter};
use crate::problem::{Arithmetic, Problem, Rules, Value};
use crate::runtime::{
    CancelToken, Context, Error, Flow, Halt, Limit, Monitor, Outcome, Prospect, Stats, Status,
    Strategy, Sum, is_unbounded, prospect,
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
        self.into_run(false)?.solve()
    }

    /// Sets up the search of [`solve`](Self::solve) without running it.
    ///
    /// # Errors
    ///
    /// If the strategy or an option does not suit the problem.
    pub fn begin(self) -> Result<Run<'a, P>, Error> {
        self.into_run(true)
    }

    fn into_run(mut self, resumable: bool) -> Result<Run<'a, P>, Error> {
        let (problem, origins) = (self.problem, self.take_origins());
        let strategy = self.pick(&origins.canonical);
        let is_auto = self.options.strategy == Strategy::Auto;
        self.check_options(format_args!("{strategy:?}"), |extra| match extra {
            Extra::MemoSlots => strategy == Strategy::IdaStar,
            Extra::BeamWidth => strategy == Strategy::Beam,
            Extra::Lns if self.options.beam_width.is_some() => false,
            Extra::Lns => strategy == Strategy::Beam || (is_auto && strategy != Strategy::IdaStar),
            Extra::Placement => strategy == Strategy::Bfs,
            extra => extra != Extra::OnState,
        })?;
        let (mut task, mut monitor) = self.prepare(&origins, strategy);
        monitor.cx.eager = self.on_solution.is_some() || self.options.tolerance.is_some();
        let cache = self
            .parts
            .step_cache
            .map(|cached| cached(problem, monitor.limits.memory));
        let listener = self.on_solution.take().zip(cache);
        let mut incumbent = Incumbent {
            problem,
            origins,
            bounds: task.bounds.clone(),
            solution: None,
            is_new: false,
            listener,
        };
        let mut suggestion = Vec::new();
        if let Some(initial) = self.initial.take() {
            let (solution, sum) = initial(&incumbent.origins.real)?;
            for state in &solution.states {
                suggestion.push(problem.canonical(state.clone()));
            }
            task.bounds.best = incumbent.offer(solution, sum).then_some(sum);
        }
        let seen = task.bounds.best_value();
        let mut engine = self.engine(strategy, task, resumable)?;
        if seen.is_some() {
            engine.suggest(&suggestion);
        }
        Ok(Run {
            engine,
            monitor,
            incumbent,
            seen,
            tolerance: self.options.tolerance,
            unfound: None,
            bound_due: 0,
            stage: Stage::Searching,
            resumable,
        })
    }
}

/// A search that can be advanced step by step, or continued after a limit. It comes to the same
/// value as one uninterrupted run, and unless memory ran short, to the same moves.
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
    engine: OldBoxed<'a, P>,
    monitor: Monitor<'a>,
    incumbent: Incumbent<'a, P>,
    /// The loop's best value when its solution was last fetched.
    seen: Option<Value<P>>,
    tolerance: Option<f64>,
    /// The tightest bound so far on the solutions still to be found, once one has been asked for.
    unfound: Option<Option<Value<P>>>,
    /// A bound can take a scan of the open list, so the tolerance waits for this many expansions.
    bound_due: u64,
    stage: Stage,
    /// Whether more than one outcome may be asked for.
    resumable: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Searching,
    /// The loop has ended without a solution, but an overflow may have hidden one.
    Doubting,
    Proved(Status),
    Failed,
}

impl<P: Problem> Run<'_, P> {
    /// Works for a moment, at most some milliseconds unless one state takes longer. Returns the
    /// outcome if the search has ended or is at a limit.
    ///
    /// # Errors
    ///
    /// As for [`Search::solve`]. A run cannot go on after an error.
    pub fn step(&mut self) -> Result<Option<Outcome<P::State, P::Move, Value<P>>>, Error> {
        self.advance(true)
    }

    /// Works until the search ends or reaches a limit. After a limit, raise it and call again.
    ///
    /// # Errors
    ///
    /// As for [`Search::solve`]. A run cannot go on after an error.
    pub fn solve(&mut self) -> Result<Outcome<P::State, P::Move, Value<P>>, Error> {
        loop {
            if let Some(outcome) = self.advance(self.tolerance.is_some())? {
                return Ok(outcome);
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

    fn advance(&mut self, brief: bool) -> Result<Option<OutcomeOf<P>>, Error> {
        let outcome = match self.stage {
            Stage::Failed => {
                return Err(Error::Unsupported(
                    "a run cannot go on after an error; begin a new one".into(),
                ));
            }
            Stage::Proved(status) => Ok(Some(status)),
            _ => self.work(brief),
        };
        match outcome.and_then(|status| status.map(|status| self.outcome(status)).transpose()) {
            Ok(outcome) => Ok(outcome),
            Err(halt) => {
                self.stage = Stage::Failed;
                Err(halt.into())
            }
        }
    }

    /// Takes one step, and returns the status if that was the last.
    fn work(&mut self, brief: bool) -> Result<Option<Status>, Halt> {
        self.announce();
        let (engine, incumbent, stage) = (&mut self.engine, &self.incumbent, &mut self.stage);
        let stepped = self.monitor.old_step(brief, &mut |cx| {
            if *stage == Stage::Searching && engine.advance(cx)? == Flow::Running {
                return Ok(Flow::Running);
            }
            *stage = Stage::Doubting;
            let bounds = engine.bounds();
            let is_proved = bounds.best.is_some() || bounds.bound.is_some() || !bounds.overflowed;
            *stage = Stage::Proved(if is_proved {
                bounds.verdict()
            } else {
                after_overflow(incumbent, cx)?
            });
            Ok(Flow::Finished)
        });
        let mut status = match (stepped, self.stage) {
            (Err(Halt::Limit(limit)), _) => Some(Status::Stopped(limit)),
            (Err(error), _) => return Err(error),
            (_, Stage::Proved(status)) => Some(status),
            _ => None,
        };
        // The path to a goal can improve while its stored value stays, so the last step looks again.
        if status.is_some()
            || (self.monitor.cx.eager && self.engine.bounds().best_value() != self.seen)
        {
            self.fetch_solution()?;
        }
        if status == Some(Status::Optimal) && self.incumbent.solution.is_none() {
            // The loop's test of a float bound is lax, and the best that it let through has failed.
            (status, self.stage) = (
                Some(Status::NoneWithinBound),
                Stage::Proved(Status::NoneWithinBound),
            );
        }
        self.announce();
        if status.is_none() && self.is_close_enough() {
            // Asked to go on from here, the search heads for the optimum.
            (status, self.tolerance) = (Some(Status::Stopped(Limit::Tolerance)), None);
        } else if status.is_none() && self.monitor.report_is_due() {
            let (best, bound) = (self.best(), self.bound());
            self.monitor
                .report(best.map(Arithmetic::to_f64), bound.map(Arithmetic::to_f64));
        }
        Ok(status)
    }

    fn fetch_solution(&mut self) -> Result<(), Halt> {
        (self.seen, self.bound_due) = (self.engine.bounds().best_value(), 0);
        if let Some(path) = self.engine.solution()? {
            let (solution, sum) = self.incumbent.replay(path)?;
            self.incumbent.offer(solution, sum);
        }
        Ok(())
    }

    fn announce(&mut self) {
        if self.incumbent.is_new && self.incumbent.listener.is_some() {
            let bound = self.bound();
            self.incumbent.announce(bound);
        }
    }

    fn is_close_enough(&mut self) -> bool {
        let expanded = self.monitor.cx.expanded;
        let (Some(tolerance), Some(best), true) = (
            self.tolerance,
            self.incumbent.value(),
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

    /// The value of the best solution, whether or not it has been fetched.
    fn best(&mut self) -> Option<Value<P>> {
        let bounds = self.engine.bounds();
        let unfetched = bounds
            .best
            .filter(|&best| Some(best.value) != self.seen && bounds.is_met_by(best));
        let values = unfetched
            .map(|best| best.value)
            .into_iter()
            .chain(self.incumbent.value());
        values.reduce(P::Objective::best)
    }

    /// No solution is better than this.
    fn bound(&mut self) -> Option<Value<P>> {
        let best = self.best();
        if matches!(self.stage, Stage::Proved(_)) {
            return best;
        }
        let earlier = self.unfound.unwrap_or_else(|| self.root_bound());
        let unfound = (*self
            .unfound
            .insert(tighter::<P>(earlier, self.engine.bound())))?;
        let unfound = Sum::optimistic(unfound, P::Objective::MAXIMISE);
        Some(best.map_or(unfound, |best| P::Objective::best(best, unfound)))
    }

    /// What the estimates of the starts prove about every solution, unless they take too long.
    fn root_bound(&self) -> Option<Value<P>> {
        // Dijkstra is what one uses with an estimate that cannot be trusted.
        if self.stats().strategy == Strategy::Dijkstra {
            return None;
        }
        let (began, mut bound) = (Instant::now(), None);
        for start in self.incumbent.origins.canonical.iter() {
            if let Prospect::Open { f, .. } =
                prospect::<P::Objective>(Sum::ZERO, self.incumbent.problem.estimate(start)).ok()?
            {
                bound = Some(bound.map_or(f.value, |bound| P::Objective::best(bound, f.value)));
            }
            if self.incumbent.origins.canonical.len() > 1
                && began.elapsed() > Duration::from_millis(20)
            {
                return None;
            }
        }
        bound.filter(|&bound| !is_unbounded::<P::Objective>(bound))
    }

    fn outcome(&mut self, status: Status) -> Result<OutcomeOf<P>, Halt> {
        let mut partial = None;
        if matches!(status, Status::Stopped(_))
            && self.incumbent.solution.is_none()
            && let Some(path) = self.engine.partial(&self.monitor.cx.watch)?
        {
            partial = Some(self.incumbent.replay(path)?.0.into_partial());
        }
        let bound = self.bound();
        let solution = if self.resumable {
            self.incumbent.solution.clone()
        } else {
            self.incumbent.solution.take()
        };
        Ok(Outcome {
            status,
            solution,
            bound,
            partial,
            stats: self.stats(),
        })
    }
}

/// An overflow matters only if a goal can be reached at all.
fn after_overflow<P: Problem>(incumbent: &Incumbent<P>, cx: &Context) -> Result<Status, Halt> {
    let extent = (incumbent.bounds.depth_limit, (1 << 16) + 4 * cx.expanded);
    let mut reach = Reach::new();
    let reached = reach.spread(incumbent.problem, &incumbent.origins.canonical, extent, cx);
    reach.free(cx);
    match reached? {
        Reached::Goal => Err(Error::Overflow.into()),
        Reached::DepthLimit => Ok(Status::NoneWithinBound),
        Reached::Nothing => Ok(Status::Unsolvable),
    }
}

impl<P: Problem> fmt::Debug for Run<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run")
            .field("stats", &self.stats())
            .finish_non_exhaustive()
    }
}
