//! What solving a puzzle gives.

use crate::{Outcome, Solution, Stats, Status};

/// The best that was found for a puzzle, and how sure that is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer<Plan> {
    /// Whether the answer is proved.
    pub status: Status,
    /// What the plan achieves: players who escape, or seconds. `None` if the
    /// puzzle is impossible, or if the search stopped before it had a plan.
    pub answer: Option<u64>,
    /// What no plan can beat, if that is known. It equals a proved answer.
    pub bound: Option<u64>,
    /// The effort of the search, or of all of them together.
    pub stats: Stats,
    /// How to achieve the answer. Empty if there is none.
    pub plan: Plan,
}

impl<Plan: Default> Answer<Plan> {
    /// The answer of a puzzle that takes one search.
    pub(crate) fn from_outcome<S, M>(
        outcome: Outcome<S, M, u32>,
        plan: impl FnOnce(Solution<S, M, u32>) -> Plan,
    ) -> Self {
        Answer {
            status: outcome.status,
            answer: outcome.solution.as_ref().map(|best| best.value.into()),
            bound: outcome.bound.map(u64::from),
            stats: outcome.stats,
            plan: outcome.solution.map(plan).unwrap_or_default(),
        }
    }
}
