//! The names of the ways to search.

use std::fmt;
use std::str::FromStr;

use super::Error;

/// A way to search. The choice changes time and memory, never the value found.
///
/// It prints and parses as its name in lower case: `astar`, `idastar`, `weighted-astar:1.5`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Strategy {
    /// Picks from what the problem declares, and reports its pick in
    /// [`Stats::strategy`](crate::Stats::strategy).
    #[default]
    Auto,
    /// Layer by layer. Under [`FewestMoves`](crate::FewestMoves) it runs on all cores, and uses
    /// rankings and reversibility. With weights it goes on until no path can improve.
    Bfs,
    /// Depth-first branch and bound, with a memo of the best way to each state. It finds some
    /// solution early. If it keeps revisiting states, it finishes the proof best first.
    Dfs,
    /// Dynamic programming, which solves each state once. A cycle is an error.
    Memo,
    /// Cheapest state first. Of the estimate it uses only dead ends. Not for
    /// [`MaxGain`](crate::MaxGain).
    Dijkstra,
    /// Most promising state first, by path value plus estimate.
    AStar,
    /// A* that multiplies the estimate by a weight of at least 1, to find a good solution sooner.
    /// It then goes on to the optimum, unless [`Search::tolerance`](crate::Search::tolerance)
    /// or a limit stops it. Not for [`MaxGain`](crate::MaxGain).
    WeightedAStar(f64),
    /// Iterative deepening on all cores, in memory that grows only with the path.
    IdaStar,
    /// Layer by layer, keeping the most promising states of each, and again with a wider beam
    /// until the optimum is proved.
    Beam,
    /// From both ends at once. It needs [`goal_states`](crate::Problem::goal_states), and
    /// [`reversible`](crate::Problem::reversible) or
    /// [`predecessors`](crate::Problem::predecessors). Not for [`MaxGain`](crate::MaxGain).
    Bidirectional,
}

const NAMES: [(&str, Strategy); 9] = [
    ("auto", Strategy::Auto),
    ("bfs", Strategy::Bfs),
    ("dfs", Strategy::Dfs),
    ("memo", Strategy::Memo),
    ("dijkstra", Strategy::Dijkstra),
    ("astar", Strategy::AStar),
    ("idastar", Strategy::IdaStar),
    ("beam", Strategy::Beam),
    ("bidirectional", Strategy::Bidirectional),
];
const WEIGHTED: &str = "weighted-astar:";

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::WeightedAStar(weight) = self {
            return f.pad(&format!("{WEIGHTED}{weight}"));
        }
        f.pad(
            NAMES
                .iter()
                .find(|(_, strategy)| strategy == self)
                .map_or("", |(name, _)| name),
        )
    }
}

impl FromStr for Strategy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text.to_ascii_lowercase();
        let plain = NAMES
            .iter()
            .find(|(name, _)| *name == lower)
            .map(|&(_, strategy)| strategy);
        let weighted = || {
            Some(Self::WeightedAStar(
                lower.strip_prefix(WEIGHTED)?.parse().ok()?,
            ))
        };
        plain.or_else(weighted).ok_or_else(|| {
            let names = NAMES.map(|(name, _)| name).join(", ");
            Error::Unsupported(format!(
                "found strategy {text:?}, expected {names} or {WEIGHTED}W"
            ))
        })
    }
}
