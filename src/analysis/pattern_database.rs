//! Estimates from the exact answers to a smaller problem.

use std::fmt;

use super::pattern_table::{Table, TableBuilder};
use super::sense::needs_sums;
use crate::problem::{Estimate, Number, Problem, Ranking, Rules, Value};
use crate::runtime::{CancelToken, Direction, Error};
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
    table: Table<A::State, Value<A>>,
    /// What holds for a state that the build did not reach.
    unreached: Estimate<Value<A>>,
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
        let search = options(Search::new(&abstraction));
        check_options(&search)?;
        let (table, backwards) = tabulate(search)?;
        Ok(Self::new(abstraction, table, backwards))
    }

    pub(super) fn new(abstraction: A, table: Table<A::State, Value<A>>, backwards: bool) -> Self {
        Self {
            abstraction,
            table,
            unreached: match backwards {
                true => Estimate::DeadEnd,
                false => Estimate::Unknown,
            },
        }
    }

    /// The estimate for each real state that maps to `pattern`, which need not be canonical.
    #[inline]
    pub fn estimate(&self, pattern: A::State) -> Estimate<Value<A>> {
        let pattern = self.abstraction.canonical(pattern);
        let ranking = self.abstraction.ranking();
        let rank = ranking.as_ref().map(|ranking| ranking.rank(&pattern));
        self.table.get(&pattern, rank).unwrap_or_else(|| {
            // Nothing is proved about what the ranking does not accept as a state.
            match ranking.zip(rank) {
                Some((ranking, rank)) if rank >= ranking.size() => Estimate::Unknown,
                _ => self.unreached,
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
        self.table.bytes
    }
}

impl<A: Problem> fmt::Debug for PatternDatabase<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PatternDatabase")
            .field("bytes", &self.bytes())
            .finish_non_exhaustive()
    }
}

/// Fails if no database can be made from `search`.
pub(super) fn check_options<A: Problem>(search: &Search<A>) -> Result<(), Error> {
    needs_sums::<A::Objective>("a pattern database")?;
    search.check_options("a pattern database", |_| false)
}

/// How to search from the goals, and what they are, if the database can be built that way.
pub(super) fn way_back<A: Problem>(abstraction: &A) -> Option<(Direction, Vec<A::State>)> {
    let direction = Direction::from_goals(abstraction).filter(|_| !A::Objective::MAXIMISE)?;
    Some((direction, abstraction.goal_states()?))
}

/// The table, and whether it was built backwards.
pub(super) fn tabulate<A: Problem>(
    search: Search<A>,
) -> Result<(Table<A::State, Value<A>>, bool), Error> {
    Ok(match way_back(search.problem) {
        Some((direction, goals)) => (backwards(search.starts(goals), direction)?, true),
        None => (forwards(search)?, false),
    })
}

/// The table of a search that starts at the goals.
fn backwards<A: Problem>(
    mut search: Search<A>,
    direction: Direction,
) -> Result<Table<A::State, Value<A>>, Error> {
    let (problem, limits) = (search.problem, &mut search.options.limits);
    let ranking = problem.ranking();
    // Breadth-first search over ranks needs two bits for each byte of the table.
    let parts = if ranking.is_some() && A::Objective::UNIT {
        4
    } else {
        2
    };
    let table = TableBuilder::new(ranking, limits.memory - limits.memory / parts);
    limits.memory /= parts;

    // Breadth-first search visits states as it goes, and only a token can end it once the table
    // is full. A weighted search visits them after it has ended.
    let stop = CancelToken::new();
    let cancel = A::Objective::UNIT
        .then(|| limits.cancel.replace(stop.clone()))
        .flatten();
    let searched = search.visit_distances(direction, |state, value| {
        let entered = table.enter(state, Estimate::Bound(value));
        if !entered || cancel.as_ref().is_some_and(CancelToken::is_cancelled) {
            stop.cancel();
        }
    });
    let table = table.finish().map_err(Error::Stopped)?;
    searched.map(|()| table)
}

/// The table of the graph that the starts lead to.
fn forwards<A: Problem>(search: Search<A>) -> Result<Table<A::State, Value<A>>, Error> {
    let (problem, memory) = (search.problem, search.options.limits.memory);
    let graph = search.class_graph()?;
    let table = TableBuilder::new(
        problem.ranking(),
        memory.saturating_sub(graph.stats().peak_bytes),
    );
    for state in graph.dead_ends() {
        table.enter(state, Estimate::DeadEnd);
    }
    for state in graph.petgraph().node_weights() {
        if let Some(value) = graph.distance(state) {
            table.enter(state, Estimate::Bound(value));
        }
    }
    table.finish().map_err(Error::Stopped)
}

/// Ways to combine estimates. In each, one dead end makes the whole a dead end.
impl<V: Number> Estimate<V> {
    /// The greatest of the known bounds, which is the tightest for a cost or a number of moves.
    ///
    /// ```
    /// use statesearch::Estimate::{self, Bound, Unknown};
    ///
    /// assert_eq!(Estimate::max_of([Bound(3), Unknown, Bound(5)]), Bound(5));
    /// ```
    #[inline]
    pub fn max_of(estimates: impl IntoIterator<Item = Self>) -> Self {
        Self::tightest(estimates, |a, b| if b > a { b } else { a })
    }

    /// The least of the known bounds, which is the tightest for a gain.
    #[inline]
    pub fn min_of(estimates: impl IntoIterator<Item = Self>) -> Self {
        Self::tightest(estimates, |a, b| if b < a { b } else { a })
    }

    /// The sum of estimates that the caller declares disjoint: between them, they count the
    /// weight of each real move no more than once (a gain, no less than once).
    ///
    /// It is unknown if a part is, or if the sum overflows.
    #[inline]
    pub fn sum_of_disjoint(estimates: impl IntoIterator<Item = Self>) -> Self {
        let mut sum = Some(V::ZERO);
        for estimate in estimates {
            match estimate {
                Self::Bound(part) => sum = sum.and_then(|sum| sum.plus(part)),
                Self::Unknown => sum = None,
                Self::DeadEnd => return Self::DeadEnd,
            }
        }
        sum.map_or(Self::Unknown, Self::Bound)
    }

    #[inline]
    fn tightest(estimates: impl IntoIterator<Item = Self>, tighter: impl Fn(V, V) -> V) -> Self {
        let mut best = None;
        for estimate in estimates {
            match estimate {
                Self::Bound(bound) => best = Some(best.map_or(bound, |best| tighter(best, bound))),
                Self::Unknown => {}
                Self::DeadEnd => return Self::DeadEnd,
            }
        }
        best.map_or(Self::Unknown, Self::Bound)
    }
}
