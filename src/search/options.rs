//! The check that no option is invalid or ignored.

use std::fmt;

use super::builder::Search;
use crate::problem::{Arithmetic, Problem};
use crate::runtime::{Error, Limits, Strategy};

/// An option that only some methods take. All take limits, starts and progress.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extra {
    Strategy,
    CostBound,
    DepthLimit,
    Tolerance,
    MemoSlots,
    BeamWidth,
    Lns,
    FirstSolution,
    Reserve,
    InitialSolution,
    OnSolution,
    OnState,
    Placement,
}

impl<P: Problem> Search<'_, P> {
    /// Fails if an option is invalid, or if one is set that `method` does not take.
    pub(crate) fn check_options(
        &self,
        method: impl fmt::Display,
        takes: impl Fn(Extra) -> bool,
    ) -> Result<(), Error> {
        self.check_all(&method, &takes)
    }

    fn check_all(
        &self,
        method: &dyn fmt::Display,
        takes: &dyn Fn(Extra) -> bool,
    ) -> Result<(), Error> {
        let options = &self.options;
        let given = [
            (
                Extra::Strategy,
                "strategy",
                options.strategy != Strategy::Auto,
            ),
            (Extra::CostBound, "cost_bound", options.cost_bound.is_some()),
            (
                Extra::DepthLimit,
                "depth_limit",
                options.depth_limit.is_some(),
            ),
            (Extra::Tolerance, "tolerance", options.tolerance.is_some()),
            (Extra::MemoSlots, "memo_slots", options.memo_slots.is_some()),
            (Extra::BeamWidth, "beam_width", options.beam_width.is_some()),
            (Extra::Lns, "lns", self.parts.lns.is_some()),
            (
                Extra::FirstSolution,
                "first_solution",
                options.first_solution,
            ),
            (Extra::Reserve, "reserve", options.reserve.is_some()),
            (
                Extra::InitialSolution,
                "initial_solution",
                self.initial.is_some(),
            ),
            (Extra::OnSolution, "on_solution", self.on_solution.is_some()),
            (Extra::OnState, "on_state", self.on_state.is_some()),
        ];
        check_given(&given, method, takes)?;
        if let Some(placement) = &self.placement {
            if !takes(Extra::Placement) {
                return Err(Error::Unsupported(placement.refusal(method)));
            }
            // A store may skip the layers that it has saved, and a cluster's processes must agree.
            let option = format_args!("a search with `{}`", placement.option());
            check_given(&given, &option, &|extra| {
                !matches!(
                    extra,
                    Extra::OnState | Extra::InitialSolution | Extra::Lns | Extra::Reserve
                )
            })?;
        }
        check_values(
            &options.limits,
            options.cost_bound.map(Arithmetic::to_f64),
            options.tolerance,
            options.beam_width,
        )
    }
}

fn check_given(
    given: &[(Extra, &str, bool)],
    method: &dyn fmt::Display,
    takes: &dyn Fn(Extra) -> bool,
) -> Result<(), Error> {
    match given.iter().find(|&&(extra, _, set)| set && !takes(extra)) {
        Some((_, name, _)) => Err(Error::Unsupported(format!(
            "the option `{name}` does not apply to {method}; leave it out"
        ))),
        None => Ok(()),
    }
}

fn check_values(
    limits: &Limits,
    cost_bound: Option<f64>,
    tolerance: Option<f64>,
    beam_width: Option<usize>,
) -> Result<(), Error> {
    Err(Error::Unsupported(if limits.threads == 0 {
        "found 0 threads, expected at least 1".into()
    } else if beam_width == Some(0) {
        "found the beam width 0, expected at least 1".into()
    } else if cost_bound.is_some_and(f64::is_nan) {
        "found the cost bound NaN, expected a number".into()
    } else if let Some(tolerance) = tolerance.filter(|tolerance| !(0.0..).contains(tolerance)) {
        format!("found the tolerance {tolerance}, expected zero or more")
    } else {
        return Ok(());
    }))
}
