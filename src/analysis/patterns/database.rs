//! The database, and its look-ups.

use std::fmt;

use super::build::{tabulate, within_limits};
use super::table::Entries;
use crate::problem::{Estimate, Problem, Ranking, Value};
use crate::runtime::Error;
use crate::search::Search;

/// The best value to a goal from every state of an abstract problem `A`, as an estimate for a
/// real one.
///
/// The estimate is sound if the mapping from real states to abstract ones takes goals to goals,
/// and each real move either to an abstract move that is no worse, or to no change at all (under
/// [`MaxGain`](crate::MaxGain), only a move that gains nothing may vanish).
/// [`Search::check`] on the real problem tests that.
///
/// Any finite abstract problem will do. Two declarations make the database cheaper:
///
/// - With [`goal_states`](Problem::goal_states), and [`reversible`](Problem::reversible) or
///   [`predecessors`](Problem::predecessors), it is built backwards from the goals, and covers
///   every state. Otherwise, and under `MaxGain`, it is built from the graph of the states that
///   the abstract start leads to, and any other state is [`Estimate::Unknown`].
/// - With a [`ranking`](Problem::ranking), whole values from 0 to 253 take one byte a rank. Each
///   look-up calls `ranking`, so it should be cheap. Other values are hashed.
///
/// ```
/// use statesearch::{Estimate, FewestMoves, PatternDatabase, Search};
///
/// // A dial from 0 to 99 turns on by 7 or back by 3, and has to show 0.
/// let turns = |at: u8| [(at + 7) % 100, (at + 97) % 100];
/// let dial = FewestMoves::problem(
///     1,
///     |&at, out| turns(at).into_iter().for_each(|to| out.push((), to)),
///     |&at| at == 0,
/// );
/// let one_dial = PatternDatabase::build(dial)?;
///
/// // A lock has three dials, and a move turns one of them.
/// let lock = FewestMoves::problem(
///     [42u8, 17, 99],
///     |&dials, out| {
///         for (i, to) in (0..3).flat_map(|i| turns(dials[i]).map(|to| (i, to))) {
///             let mut next = dials;
///             next[i] = to;
///             out.push(i, next);
///         }
///     },
///     |&dials| dials == [0; 3],
/// )
/// .with_estimate(|dials| Estimate::sum_of_disjoint(dials.map(|at| one_dial.estimate(at))));
///
/// assert_eq!(Search::new(&lock).solve()?.solution.unwrap().value, 14 + 9 + 3);
/// # Ok::<(), statesearch::Error>(())
/// ```
pub struct PatternDatabase<A: Problem> {
    abstraction: A,
    entries: Entries<A::State, Value<A>>,
}

impl<A: Problem> PatternDatabase<A> {
    /// Solves `abstraction` from each of its states, on all cores and without limits.
    ///
    /// # Errors
    ///
    /// If the problem fails or breaks a rule, or a value overflows or is unbounded.
    pub fn build(abstraction: A) -> Result<Self, Error> {
        Self::build_with(abstraction, |search| search)
    }

    /// As [`build`](Self::build), with the limits, threads, starts and progress callback that
    /// `options` sets. The memory limit covers the search and the database together.
    ///
    /// ```
    /// use statesearch::{Error, FewestMoves, Limit, PatternDatabase};
    ///
    /// let endless = FewestMoves::problem(0u64, |&n, out| out.push((), n + 1), |&n| n == 9);
    /// let built = PatternDatabase::build_with(endless, |search| search.memory_limit(1 << 20));
    /// assert!(matches!(built, Err(Error::Stopped(Limit::Memory))));
    /// ```
    ///
    /// # Errors
    ///
    /// As for `build`; also if an option does not apply, and [`Error::Stopped`] at a limit.
    pub fn build_with(
        abstraction: A,
        options: impl FnOnce(Search<'_, A>) -> Search<'_, A>,
    ) -> Result<Self, Error> {
        let entries = within_limits(options(Search::new(&abstraction)), tabulate)?;
        Ok(Self::new(abstraction, entries))
    }

    pub(super) fn new(abstraction: A, entries: Entries<A::State, Value<A>>) -> Self {
        Self {
            abstraction,
            entries,
        }
    }

    /// The estimate for each real state that maps to `pattern`, which need not be canonical.
    #[inline]
    pub fn estimate(&self, pattern: A::State) -> Estimate<Value<A>> {
        let pattern = self.abstraction.canonical(pattern);
        let ranking = self.abstraction.ranking();
        let rank = ranking.as_ref().map(|ranking| ranking.rank(&pattern));
        self.entries.get(&pattern, rank).unwrap_or_else(|| {
            // Nothing is proved about what the ranking does not accept as a state.
            match ranking.zip(rank) {
                Some((ranking, rank)) if rank >= ranking.size() => Estimate::Unknown,
                _ if self.entries.is_complete => Estimate::DeadEnd,
                _ => Estimate::Unknown,
            }
        })
    }

    /// The estimate of real states through `mapping`, as a function for
    /// [`Model::with_estimate`](crate::Model::with_estimate).
    pub fn into_estimate<S>(
        self,
        mapping: impl Fn(&S) -> A::State + Sync,
    ) -> impl Fn(&S) -> Estimate<Value<A>> + Sync {
        move |state| self.estimate(mapping(state))
    }

    /// The abstract problem.
    #[inline]
    pub fn abstraction(&self) -> &A {
        &self.abstraction
    }

    /// The memory that the database takes.
    pub fn bytes(&self) -> u64 {
        self.entries.bytes
    }
}

impl<A: Problem> fmt::Debug for PatternDatabase<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PatternDatabase")
            .field("bytes", &self.bytes())
            .finish_non_exhaustive()
    }
}
