//! The limits, by name.

use std::fmt;

/// What stopped a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// [`Search::time_limit`](crate::Search::time_limit).
    Time,
    /// [`Search::memory_limit`](crate::Search::memory_limit), or a failed allocation.
    Memory,
    /// [`Search::state_limit`](crate::Search::state_limit), or the two billion states
    /// that a table in memory can number.
    States,
    /// A [`CancelToken`](crate::CancelToken).
    Cancelled,
    /// [`Search::depth_limit`](crate::Search::depth_limit), in a census.
    Depth,
    /// [`Search::tolerance`](crate::Search::tolerance): the solution is close enough.
    Tolerance,
    /// [`Search::beam_width`](crate::Search::beam_width): the beam dropped a state that might
    /// have won.
    Width,
    /// [`Search::first_solution`](crate::Search::first_solution): there is a solution, and maybe a
    /// better one.
    Solution,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Time => "the time limit",
            Self::Memory => "the memory limit",
            Self::States => "the state limit",
            Self::Cancelled => "cancellation",
            Self::Depth => "the depth limit",
            Self::Tolerance => "the tolerance",
            Self::Width => "the beam's width",
            Self::Solution => "the first solution",
        })
    }
}
