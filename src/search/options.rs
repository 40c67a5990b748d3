//! What a search has been told, and the check that none of it is ignored.

use std::fmt;

use super::Search;
use crate::engine::Starts;
use crate::problem::Problem;
use crate::runtime::{Error, Limits, Strategy};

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
}

/// An option that only some methods take. All take limits, starts and progress.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extra {
    Strategy,
    CostBound,
    DepthLimit,
    Tolerance,
    MemoSlots,
    OnSolution,
    Placement,
}

impl<P: Problem> Search<'_, P> {
    /// Fails if an option is invalid, or if one is set that `method` does not take.
    pub(crate) fn check_options(
        &self,
        method: impl fmt::Display,
        takes: impl Fn(Extra) -> bool,
    ) -> Result<(), Error> {
        let Options {
            strategy,
            ref limits,
            cost_bound,
            depth_limit,
            tolerance,
            memo_slots,
            ..
        } = self.options;
        let given = [
            (Extra::Strategy, "strategy", strategy != Strategy::Auto),
            (Extra::CostBound, "cost_bound", cost_bound.is_some()),
            (Extra::DepthLimit, "depth_limit", depth_limit.is_some()),
            (Extra::Tolerance, "tolerance", tolerance.is_some()),
            (Extra::MemoSlots, "memo_slots", memo_slots.is_some()),
            (Extra::OnSolution, "on_solution", self.on_solution.is_some()),
        ];
        let unwanted = given
            .into_iter()
            .find(|&(extra, _, set)| set && !takes(extra));
        let complaint = if let Some((_, name, _)) = unwanted {
            format!("the option `{name}` does not apply to {method}; leave it out")
        } else if let Some(placement) = &self.placement
            && !takes(Extra::Placement)
        {
            placement.refusal(method)
        } else if limits.threads == 0 {
            "found 0 threads, expected at least 1".into()
        } else if cost_bound.is_some_and(|bound| bound.partial_cmp(&bound).is_none()) {
            "found the cost bound NaN, expected a number".into()
        } else if let Some(tolerance) = tolerance.filter(|tolerance| !(0.0..).contains(tolerance)) {
            format!("found the tolerance {tolerance}, expected zero or more")
        } else {
            return Ok(());
        };
        Err(Error::Unsupported(complaint))
    }
}
