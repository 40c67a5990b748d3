//! What a search returns. Nothing here borrows from the problem.

use std::fmt;
use std::time::Duration;

use super::limit::Limit;
use super::strategy::Strategy;
use crate::problem::{Problem, Value};

pub(crate) type SolutionOf<P> = Solution<<P as Problem>::State, <P as Problem>::Move, Value<P>>;

/// The result of [`Search::solve`](crate::Search::solve), over states `S`, moves `M` and values `V`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome<S, M, V> {
    /// What was proved, or what stopped the search.
    pub status: Status,
    /// The best solution found, which is the optimum if the status says so.
    pub solution: Option<Solution<S, M, V>>,
    /// A proved bound, if one is known: no solution is better than this.
    pub bound: Option<V>,
    /// If there is no solution, the path to the state with the lowest estimate, if the problem gave
    /// any. It may be cut short to keep a time limit.
    pub partial: Option<PartialPath<S, M, V>>,
    /// What the search cost.
    pub stats: Stats,
}

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The solution is proved to be the best, within any cost bound and depth limit.
    Optimal,
    /// It is proved that no goal can be reached.
    Unsolvable,
    /// It is proved that no solution lies within the cost bound and the depth limit. There may be
    /// one beyond them.
    NoneWithinBound,
    /// The search ended before it had a proof.
    Stopped(Limit),
}

/// A path from a start to a goal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution<S, M, V> {
    /// The number of moves, or the sum of their weights.
    pub value: V,
    /// The moves, in order.
    pub moves: Vec<M>,
    /// The states, from the start to the goal: one more than there are moves.
    pub states: Vec<S>,
}

/// A path from a start that has not reached a goal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PartialPath<S, M, V> {
    /// The number of moves so far, or the sum of their weights.
    pub value: V,
    /// The moves, in order.
    pub moves: Vec<M>,
    /// The states, start first.
    pub states: Vec<S>,
}

impl<S, M, V> Solution<S, M, V> {
    pub(crate) fn into_partial(self) -> PartialPath<S, M, V> {
        PartialPath {
            value: self.value,
            moves: self.moves,
            states: self.states,
        }
    }
}

/// The result of [`Search::explore`](crate::Search::explore).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Census {
    /// The number of canonical states at each distance from the start. Complete layers only.
    pub per_depth: Vec<u64>,
    /// The limit that ended the count early, if any.
    pub stopped: Option<Limit>,
    /// What the count cost.
    pub stats: Stats,
}

impl Census {
    /// The number of states in all layers.
    #[must_use]
    pub fn total(&self) -> u64 {
        self.per_depth.iter().sum()
    }
}

/// What a search has cost. The counters repeat from run to run on one thread.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// States whose successors were listed.
    pub expanded: u64,
    /// Successors listed, repeats included.
    pub generated: u64,
    /// The most states held at once.
    pub stored: u64,
    /// The most memory held at once, as the memory limit counts it.
    pub peak_bytes: u64,
    /// Time spent searching.
    pub elapsed: Duration,
    /// The strategy that ran.
    pub strategy: Strategy,
}

/// A running search, as [`Search::on_progress`](crate::Search::on_progress) sees it.
///
/// Values are `f64` so that one callback serves any problem.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The cost so far.
    pub stats: Stats,
    /// The value of the best solution so far.
    pub best: Option<f64>,
    /// No solution is better than this. In a census, it is the depth being counted.
    pub bound: Option<f64>,
}

impl Progress {
    /// States expanded per second.
    #[must_use]
    pub fn rate(&self) -> f64 {
        self.stats.expanded as f64 / self.stats.elapsed.as_secs_f64().max(1e-9)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Optimal => f.pad("optimal"),
            Self::Unsolvable => f.pad("unsolvable"),
            Self::NoneWithinBound => f.pad("none within the bound"),
            Self::Stopped(limit) => f.pad(&format!("stopped by {limit}")),
        }
    }
}
