//! The names of the ways to search.

use std::fmt;
use std::str::FromStr;

use super::error::Error;

/// A way to search. The choice changes time and memory, never the value found.
///
/// It prints and parses as its name in lower case: `astar`, `idastar`, `weighted-astar:1.5`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Strategy {
    /// Picks from what the problem declares, and reports its pick in
    /// [`Stats::strategy`](crate::Stats::strategy). Given a time limit, a tolerance or
    /// `on_solution`, it also runs ever wider beams, so that a search that is stopped still has a
    /// good solution.
    #[default]
    Auto,
    /// Layer by layer. Under [`FewestMoves`](crate::FewestMoves) it runs on all cores, and uses
    /// rankings and reversibility. With weights it goes on until no path can improve.
    Bfs,
    /// Depth-first branch and bound, with a memo of the best way to each state. It finds some
    /// solution early. If it keeps revisiting states, it finishes the proof best first.
    Dfs,
    /// Dynamic programming, which solves each state once. A cycle is an error.
    #[doc(alias("memoization", "dp"))]
    Memo,
    /// Cheapest state first. Of the estimate it uses only dead ends. Not for
    /// [`MaxGain`](crate::MaxGain).
    #[doc(alias = "uniform cost")]
    Dijkstra,
    /// Most promising state first, by path value plus estimate.
    AStar,
    /// A* that multiplies the estimate by a weight of at least 1, to find a good solution sooner.
    /// It then goes on to the optimum, unless [`Search::tolerance`](crate::Search::tolerance)
    /// or a limit stops it. Not for [`MaxGain`](crate::MaxGain).
    WeightedAStar(f64),
    /// Best first by the [`guide`](crate::Problem::guide) alone, or by the estimate if there is no
    /// guide. It reopens nothing before its first solution, and then goes on to the optimum unless
    /// [`Search::first_solution`](crate::Search::first_solution) or a limit stops it.
    #[doc(alias("GBFS", "satisficing"))]
    Greedy,
    /// Iterative deepening on all cores, in memory that grows only with the path.
    IdaStar,
    /// Layer by layer, keeping the most promising states of each, and again with a wider beam
    /// until the optimum is proved. It runs on all cores, and follows the
    /// [`guide`](crate::Problem::guide) if there is one.
    #[doc(alias("CABS", "anytime"))]
    Beam,
    /// From both ends at once. It needs [`goal_states`](crate::Problem::goal_states), and
    /// [`reversible`](crate::Problem::reversible) or
    /// [`predecessors`](crate::Problem::predecessors). Not for [`MaxGain`](crate::MaxGain).
    Bidirectional,
    /// Depth-first branch and bound on all cores, with no table. It suits problems in which paths
    /// seldom meet, and it can [count](crate::Search::count_solutions) where there are cycles.
    Backtrack,
    /// Iterative deepening toward filters of the states around the goals, on all cores and in fixed
    /// memory. It needs [`FewestMoves`](crate::FewestMoves) and what `Bidirectional` needs.
    Perimeter,
}

impl Strategy {
    /// Every strategy, with a weight of 2 for `WeightedAStar`. Later releases may add more.
    pub const ALL: &'static [Strategy] = &[
        Self::Auto,
        Self::Bfs,
        Self::Dfs,
        Self::Memo,
        Self::Dijkstra,
        Self::AStar,
        Self::WeightedAStar(2.0),
        Self::Greedy,
        Self::IdaStar,
        Self::Beam,
        Self::Bidirectional,
        Self::Backtrack,
        Self::Perimeter,
    ];
}

const WEIGHTED: &str = "weighted-astar:";

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self {
            Self::WeightedAStar(weight) => format!("{WEIGHTED}{weight}"),
            plain => format!("{plain:?}").to_ascii_lowercase(),
        })
    }
}

impl FromStr for Strategy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text.to_ascii_lowercase();
        if let Some(Ok(weight)) = lower.strip_prefix(WEIGHTED).map(str::parse) {
            return Ok(Self::WeightedAStar(weight));
        }
        let is_plain = |strategy: &&Self| !matches!(strategy, Self::WeightedAStar(_));
        let plain = Self::ALL.iter().filter(is_plain);
        let named = plain.clone().find(|plain| plain.to_string() == lower);
        named.copied().ok_or_else(|| {
            let names = Vec::from_iter(plain.map(Self::to_string)).join(", ");
            Error::Unsupported(format!(
                "found strategy {text:?}, expected {names} or {WEIGHTED}W"
            ))
        })
    }
}
