//! The report of any problem's solution.

use std::fmt::{Debug, Display};

use super::page::{Report, Step};
use super::words::clipped;
use crate::analysis::text;
use crate::problem::{Arithmetic, Problem, Rules, Value};
use crate::runtime::{Error, Limit, Outcome, Progress, Status};
use crate::search::Search;

/// Of a longer solution, the page shows this many steps at each end.
const STEPS_AT_EACH_END: usize = 250;

impl<P: Problem> Search<'_, P> {
    /// Solves the problem, and begins a [`Report`] with the solution step by step and charts of
    /// the effort. States and moves are shown through `Debug`.
    ///
    /// # Errors
    ///
    /// As for [`solve`](Self::solve).
    pub fn report(self, title: impl AsRef<str>) -> Result<Report, Error>
    where
        P::State: Debug,
        P::Move: Debug,
    {
        self.report_with(title, |state| format!("{state:?}"), |mv| format!("{mv:?}"))
    }

    /// As [`report`](Self::report), with your own labels. They are shown as plain text, and a
    /// state's may have several lines, such as a board.
    ///
    /// # Errors
    ///
    /// As for [`solve`](Self::solve).
    pub fn report_with<A: Display, B: Display>(
        self,
        title: impl AsRef<str>,
        state_label: impl Fn(&P::State) -> A,
        move_label: impl Fn(&P::Move) -> B,
    ) -> Result<Report, Error> {
        let (outcome, history) = self.solve_with_history()?;
        let mut report = Report::new(title).headline(headline::<P>(&outcome)).effort(
            outcome.status,
            &outcome.stats,
            &history,
        );
        report = report.value_name(match (P::Objective::UNIT, P::Objective::MAXIMISE) {
            (true, _) => "moves",
            (_, false) => "cost",
            (_, true) => "gain",
        });
        // No cost is below zero anyway.
        let bound = (outcome.bound).filter(|bound| P::Objective::MAXIMISE || bound.to_f64() > 0.0);
        if let (Status::Stopped(_), Some(bound)) = (outcome.status, bound) {
            report = report.note(format!("No solution is better than {bound}."));
        }
        let Some(solution) = outcome.solution else {
            return Ok(report);
        };
        let hidden = STEPS_AT_EACH_END..solution.states.len().saturating_sub(STEPS_AT_EACH_END);
        if !hidden.is_empty() {
            report = report.note(format!("The solution is long, so only its first and last {STEPS_AT_EACH_END} steps are shown."));
        }
        let step = |(i, state): (usize, _)| Step {
            caption: match i.checked_sub(1) {
                None => "Start".into(),
                Some(before) => clipped(format!("{i}. {}", move_label(&solution.moves[before]))),
            },
            state: clipped(state_label(state).to_string()),
        };
        report.0.steps = solution
            .states
            .iter()
            .enumerate()
            .filter(|(i, _)| !hidden.contains(i))
            .map(step)
            .collect();
        Ok(report)
    }

    /// Pauses the search at growing numbers of states. Unlike a timer, that gives a curve for the
    /// shortest search, and few points for the longest.
    fn solve_with_history(
        self,
    ) -> Result<(Outcome<P::State, P::Move, Value<P>>, Vec<Progress>), Error> {
        let limit = self.options.limits.states;
        let (mut run, mut history) = (self.begin()?, Vec::new());
        let mut pause = 0u64;
        loop {
            pause = pause.saturating_add(1 + pause / 8).min(limit);
            run.set_state_limit(pause);
            let outcome = run.solve()?;
            history.push(Progress {
                stats: outcome.stats,
                best: outcome
                    .solution
                    .as_ref()
                    .map(|solution| solution.value.to_f64()),
                bound: outcome.bound.map(Arithmetic::to_f64),
            });
            if outcome.status != Status::Stopped(Limit::States) || pause == limit {
                return Ok((outcome, history));
            }
        }
    }
}

fn headline<P: Problem>(outcome: &Outcome<P::State, P::Move, Value<P>>) -> String {
    let Some(solution) = &outcome.solution else {
        return match outcome.status {
            Status::Unsolvable => "There is no solution.",
            Status::NoneWithinBound => "There is no solution within the bound.",
            _ => "No solution yet.",
        }
        .into();
    };
    let (moves, value) = (text::moves(solution.moves.len()), solution.value);
    match (P::Objective::UNIT, P::Objective::MAXIMISE) {
        (true, _) => format!("Solved in {moves}."),
        (_, false) => format!("Solved in {moves}, at a cost of {value}."),
        (_, true) => format!("Solved in {moves}, with a gain of {value}."),
    }
}
