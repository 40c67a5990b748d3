//! The builder of a search.

use std::fmt;
use std::time::Duration;

use super::initial::Initial;
use super::placement::Placement;
use super::plan::{self, Parts};
use super::step_cache;
use crate::engine::breadth_first::OnState;
use crate::engine::{Starts, Task};
use crate::problem::{Problem, Value};
use crate::runtime::{
    Bounds, CancelToken, Limits, Monitor, Progress, Reporter, Solution, SolutionOf, Strategy,
};

pub(crate) type OnSolution<'a, P> = Box<dyn FnMut(&SolutionOf<P>, Option<Value<P>>) + Send + 'a>;

/// The options that are plain data.
#[derive(Clone)]
pub(crate) struct Options<S, V> {
    pub(crate) strategy: Strategy,
    pub(crate) limits: Limits,
    pub(crate) starts: Option<Starts<S>>,
    pub(crate) cost_bound: Option<V>,
    pub(crate) depth_limit: Option<u32>,
    pub(crate) tolerance: Option<f64>,
    pub(crate) memo_slots: Option<usize>,
    pub(crate) beam_width: Option<usize>,
    pub(crate) first_solution: bool,
    pub(crate) reserve: Option<usize>,
}

/// A problem and the options to search it with.
///
/// Set options, then end with [`solve`](Self::solve), [`explore`](Self::explore) or another
/// method that consumes the search. An option that does not apply to that method or to the
/// strategy is an error; none is ignored.
///
/// ```
/// use std::time::Duration;
/// use statesearch::{FewestMoves, Search, Status, Strategy};
///
/// let problem = FewestMoves::problem(
///     1u64,
///     |&n, out| {
///         out.push("+1", n + 1);
///         out.push("*2", n * 2);
///     },
///     |&n| n == 10,
/// );
/// let outcome = Search::new(&problem)
///     .strategy(Strategy::Bfs)
///     .time_limit(Duration::from_secs(5))
///     .solve()?;
/// assert_eq!(outcome.status, Status::Optimal);
/// assert_eq!(outcome.solution.unwrap().states, [1, 2, 4, 5, 10]);
/// # Ok::<(), statesearch::Error>(())
/// ```
#[must_use = "a search does nothing until `solve`, `explore` or the like is called"]
pub struct Search<'a, P: Problem> {
    pub(crate) problem: &'a P,
    pub(crate) options: Options<P::State, Value<P>>,
    pub(crate) reporter: Option<Reporter<'a>>,
    pub(crate) on_solution: Option<OnSolution<'a, P>>,
    pub(super) on_state: Option<OnState<'a, P::State>>,
    pub(super) initial: Option<Initial<'a, P>>,
    pub(crate) placement: Option<Box<Placement<P>>>,
    pub(crate) parts: Parts<P>,
}

impl<'a, P: Problem> Search<'a, P> {
    /// A search of `problem` with [`Strategy::Auto`], on all cores, and with no limit but the memory
    /// that is [free](crate::free_memory).
    pub fn new(problem: &'a P) -> Self {
        let options = Options {
            strategy: Strategy::Auto,
            limits: Limits::default(),
            starts: None,
            cost_bound: None,
            depth_limit: None,
            tolerance: None,
            memo_slots: None,
            beam_width: None,
            first_solution: false,
            reserve: None,
        };
        Self {
            problem,
            options,
            reporter: None,
            on_solution: None,
            on_state: None,
            initial: None,
            placement: None,
            parts: Parts::NONE,
        }
    }

    /// Chooses the way to search.
    #[inline(always)]
    pub fn strategy(mut self, strategy: Strategy) -> Self {
        self.parts.named = Some(plan::loops_of(strategy));
        self.options.strategy = strategy;
        self
    }

    /// Uses at most this many threads, and no more than there are cores. The solution is the same
    /// for any number. Small searches, and some strategies, stay on the calling thread.
    pub fn threads(mut self, threads: usize) -> Self {
        self.options.limits.threads = threads;
        self
    }

    /// Stops after searching for this long. [`Strategy::Auto`] then also runs beams, so that it has
    /// a good solution when the time is up. Only the replay of that solution runs on past the limit.
    #[doc(alias("timeout", "deadline"))]
    pub fn time_limit(mut self, time: Duration) -> Self {
        self.options.limits.time = Some(time);
        self.parts.anytime = Some(plan::widening);
        self
    }

    /// Stops before the search would hold more than `bytes`, even while a table grows. The returned
    /// path is not counted. Without this limit, a search stops before the system's memory runs out.
    ///
    /// What states own on the heap is measured on Linux with glibc's allocator, and is elsewhere taken
    /// to be the bytes that they hash.
    pub fn memory_limit(mut self, bytes: u64) -> Self {
        self.options.limits.memory = bytes;
        self
    }

    /// Sizes the tables for this many states at the start, as far as the memory limit allows, so that none
    /// has to grow in the middle of a [step](crate::Run::step_for). It does not apply to `Backtrack`,
    /// `IdaStar`, `Perimeter` or `Beam`.
    #[doc(alias("capacity", "preallocate"))]
    pub fn reserve(mut self, states: usize) -> Self {
        self.options.reserve = Some(states);
        self
    }

    /// Stops after expanding this many states, that is, listing their successors.
    pub fn state_limit(mut self, states: u64) -> Self {
        self.options.limits.states = states;
        self
    }

    /// Stops when `token`, or a clone of it, is cancelled.
    pub fn cancel_token(mut self, token: CancelToken) -> Self {
        self.options.limits.cancel = Some(token);
        self
    }

    /// Begins from any of these states, in place of [`Problem::start`].
    pub fn starts(mut self, starts: impl IntoIterator<Item = P::State>) -> Self {
        self.options.starts = Some(starts.into_iter().collect());
        self
    }

    /// Accepts only solutions that cost at most `bound`, or that gain at least `bound`.
    pub fn cost_bound(mut self, bound: Value<P>) -> Self {
        self.options.cost_bound = Some(bound);
        self
    }

    /// Accepts only solutions of at most this many moves. [`explore`](Self::explore) ends at this depth.
    pub fn depth_limit(mut self, moves: u32) -> Self {
        self.options.depth_limit = Some(moves);
        self
    }

    /// Stops once the solution is proved to be within this fraction of the bound: with `0.1`, it
    /// costs at most 10% more than the optimum.
    #[doc(alias = "optimality gap")]
    pub fn tolerance(mut self, fraction: f64) -> Self {
        self.options.tolerance = Some(fraction);
        self.parts.anytime = Some(plan::widening);
        self
    }

    /// Lets [`Strategy::IdaStar`] remember this many states, which helps where many paths lead to
    /// the same one.
    #[doc(alias = "transposition table")]
    pub fn memo_slots(mut self, slots: usize) -> Self {
        self.options.memo_slots = Some(slots);
        self.parts.implied = Some((Strategy::IdaStar, plan::loops_of(Strategy::IdaStar)));
        self
    }

    /// Calls `callback` about once per `interval`, on the calling thread.
    pub fn on_progress(
        mut self,
        interval: Duration,
        callback: impl FnMut(&Progress) + Send + 'a,
    ) -> Self {
        self.reporter = Some(Reporter {
            interval,
            callback: Box::new(callback),
        });
        self
    }

    /// Calls `callback` with each better solution as it is found, and with the bound proved by
    /// then.
    pub fn on_solution(
        mut self,
        callback: impl FnMut(&Solution<P::State, P::Move, Value<P>>, Option<Value<P>>) + Send + 'a,
    ) -> Self {
        self.on_solution = Some(Box::new(callback));
        self.parts.step_cache = Some(step_cache::cached);
        self.parts.anytime = Some(plan::widening);
        self
    }

    #[inline]
    pub(crate) fn take_monitor(&mut self, strategy: Strategy) -> Monitor<'a> {
        let mut monitor = Monitor::new(self.options.limits.clone(), strategy, self.reporter.take());
        monitor.cx.reserve = self.options.reserve.unwrap_or(0);
        monitor
    }

    /// The real states that the search begins from.
    #[inline]
    pub(crate) fn take_starts(&mut self) -> Starts<P::State> {
        self.options
            .starts
            .take()
            .unwrap_or_else(|| Starts::from_buf([self.problem.start()]))
    }

    #[inline]
    pub(crate) fn bounds(&self) -> Bounds<P::Objective> {
        Bounds::new(self.options.cost_bound, self.options.depth_limit)
    }

    /// The task, whose starts are yet to be put in canonical form.
    #[inline]
    pub(crate) fn take_task(&mut self) -> Task<'a, P> {
        Task::new(self.problem, self.take_starts(), self.bounds())
    }
}

impl<P: Problem> fmt::Debug for Search<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Options {
            strategy, limits, ..
        } = &self.options;
        f.debug_struct("Search")
            .field("strategy", strategy)
            .field("limits", limits)
            .finish_non_exhaustive()
    }
}
