//! `--compare`: every strategy on one puzzle.

use std::process::ExitCode;
use std::time::Duration;

use statesearch::puzzles::{Answer, Settings};
use statesearch::{Comparison, Error, Status};

use crate::failure::Failure;
use crate::puzzle::Puzzle;

/// What each strategy gets unless there is a `--time-limit`.
pub const TIME_EACH: Duration = Duration::from_secs(2);

/// The table, and an answer for a report to show: the first that is proved, or else the first.
type Compared<Plan> = (Comparison<u64>, Option<Answer<Plan>>);

pub fn run<P: Puzzle>(puzzle: &P, settings: &Settings) -> Result<Compared<P::Plan>, Error> {
    let is_open = |answer: &Answer<P::Plan>| matches!(answer.status, Status::Stopped(_));
    let mut kept = None;
    let comparison = Comparison::of(|strategy| {
        let answer = puzzle.solve(&settings.clone().strategy(strategy))?;
        let row = (answer.status, answer.answer, answer.stats);
        if kept
            .as_ref()
            .is_none_or(|kept| is_open(kept) && !is_open(&answer))
        {
            kept = Some(answer);
        }
        Ok(row)
    })?;
    Ok((comparison, kept))
}

/// A strategy that stopped is no failure here.
pub fn verdict(comparison: &Comparison<u64>) -> Result<ExitCode, Failure> {
    if comparison.agrees() {
        Ok(ExitCode::SUCCESS)
    } else {
        Err(Failure::other("the strategies proved different answers"))
    }
}
