//! A search for the best solution, as a value that can stop and go on.

use std::fmt;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::builder::Search;
use super::solver::Solver;
use crate::problem::{Problem, Value};
use crate::runtime::{CancelToken, Error, Outcome, Stats, lock};

/// The longest [`Run::step`].
const MOMENT: Duration = Duration::from_millis(4);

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
        Solver::new(self, false)?.solve()
    }

    /// Sets up the search of [`solve`](Self::solve) without running it.
    ///
    /// # Errors
    ///
    /// If the strategy or an option does not suit the problem.
    pub fn begin(self) -> Result<Run<'a, P>, Error> {
        Ok(Run(Mutex::new(Box::new(set_up(self)?))))
    }
}

fn set_up<P: Problem>(search: Search<'_, P>) -> Result<Solver<'_, P>, Error> {
    let mut solver = Solver::new(search, true)?;
    solver.set_up()?;
    Ok(solver)
}

/// A solver, alone or beside the problem that it borrows.
trait Holder<P: Problem>: Send {
    fn with(&mut self, action: &mut dyn FnMut(&mut Solver<P>));
}

impl<P: Problem> Holder<P> for Solver<'_, P> {
    fn with(&mut self, action: &mut dyn FnMut(&mut Solver<P>)) {
        action(self);
    }
}

#[ouroboros::self_referencing]
struct Owner<P: Problem + 'static> {
    problem: P,
    #[borrows(problem)]
    #[not_covariant]
    solver: Solver<'this, P>,
}

impl<P: Problem + Send> Holder<P> for Owner<P> {
    fn with(&mut self, action: &mut dyn FnMut(&mut Solver<P>)) {
        self.with_solver_mut(action);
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
// The lock only makes it `Sync`, whatever its callbacks.
pub struct Run<'a, P: Problem>(Mutex<Box<dyn Holder<P> + 'a>>);

impl<P: Problem + Send + 'static> Run<'static, P> {
    /// A run that owns its problem, so that it can live in a struct or in an entity's component.
    /// `options` sets up the search. Dropping the run drops the problem.
    ///
    /// ```
    /// use statesearch::{FewestMoves, Run};
    ///
    /// let chain = FewestMoves::problem(0, |&n, out| out.push((), n + 1), |&n| n == 10);
    /// let mut run = Run::owning(chain, |search| search.threads(1))?;
    /// assert_eq!(run.solve()?.solution.unwrap().value, 10);
    /// # Ok::<(), statesearch::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Search::begin`].
    pub fn owning(
        problem: P,
        options: impl for<'a> FnOnce(Search<'a, P>) -> Search<'a, P>,
    ) -> Result<Self, Error> {
        let owner = Owner::try_new(problem, |problem| set_up(options(Search::new(problem))))?;
        Ok(Self(Mutex::new(Box::new(owner))))
    }
}

impl<P: Problem> Run<'_, P> {
    /// Works for a moment, at most some milliseconds unless one state takes longer. Returns the
    /// outcome if the search has ended or is at a limit.
    ///
    /// # Errors
    ///
    /// As for [`Search::solve`]. A run cannot go on after an error.
    pub fn step(&mut self) -> Result<Option<Outcome<P::State, P::Move, Value<P>>>, Error> {
        self.with(|solver| solver.step(Some(MOMENT)))
    }

    /// Works for about `duration`, on the calling thread, and for at least one state. Returns the outcome
    /// if the search has ended or is at a limit; only then is a path replayed, unless
    /// [`on_solution`](Search::on_solution) waits for it.
    ///
    /// A table that grows takes a moment of its own, which [`Search::reserve`] avoids.
    ///
    /// # Errors
    ///
    /// As for [`Search::solve`]. A run cannot go on after an error.
    #[doc(alias("frame", "time slice"))]
    pub fn step_for(
        &mut self,
        duration: Duration,
    ) -> Result<Option<Outcome<P::State, P::Move, Value<P>>>, Error> {
        self.with(|solver| {
            let (before, mut left) = (solver.monitor.stats(), duration);
            let threads = std::mem::replace(&mut solver.monitor.cx.workers.limit, 1);
            let result = loop {
                let (result, now) = (solver.step(Some(left)), solver.monitor.stats());
                left = duration.saturating_sub(now.elapsed - before.elapsed);
                // Each step aims at half of what is left, so the last ones would be all overhead.
                if !matches!(result, Ok(None))
                    || (left <= duration / 16 && now.expanded != before.expanded)
                {
                    break result;
                }
            };
            solver.monitor.cx.workers.limit = threads;
            result
        })
    }

    /// Works until the search ends or reaches a limit. After a limit, raise it and call again.
    ///
    /// # Errors
    ///
    /// As for [`Search::solve`]. A run cannot go on after an error.
    pub fn solve(&mut self) -> Result<Outcome<P::State, P::Move, Value<P>>, Error> {
        self.with(|solver| solver.solve())
    }

    /// What the search has cost so far.
    #[must_use]
    pub fn stats(&self) -> Stats {
        let mut stats = Stats::default();
        lock(&self.0).with(&mut |solver| stats = solver.monitor.stats());
        stats
    }

    /// Replaces [`Search::time_limit`]. The time already spent searching counts toward it.
    pub fn set_time_limit(&mut self, time: Duration) {
        self.with(|solver| solver.monitor.limits.time = Some(time));
    }

    /// Replaces [`Search::memory_limit`].
    pub fn set_memory_limit(&mut self, bytes: u64) {
        self.with(|solver| solver.monitor.limits.memory = bytes);
    }

    /// Replaces [`Search::state_limit`]. The states already expanded count toward it.
    pub fn set_state_limit(&mut self, states: u64) {
        self.with(|solver| solver.monitor.limits.states = states);
    }

    /// Replaces [`Search::cancel_token`].
    pub fn set_cancel_token(&mut self, token: CancelToken) {
        self.with(|solver| solver.monitor.limits.cancel = Some(token.clone()));
    }

    fn with<T>(&mut self, mut action: impl FnMut(&mut Solver<P>) -> T) -> T {
        let (holder, mut result) = (
            self.0.get_mut().unwrap_or_else(PoisonError::into_inner),
            None,
        );
        holder.with(&mut |solver| result = Some(action(solver)));
        result.expect("a holder runs the action")
    }
}

impl<P: Problem> fmt::Debug for Run<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run")
            .field("stats", &self.stats())
            .finish_non_exhaustive()
    }
}
