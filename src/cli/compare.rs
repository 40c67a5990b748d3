//! `--compare` and `--strategies`: several strategies on one puzzle.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use statesearch::puzzles::{Answer, Settings};
use statesearch::{Comparison, Error, Status, Strategy};

use crate::failure::Failure;
use crate::puzzle::Puzzle;

/// What each strategy gets unless there is a `--time-limit`.
pub const TIME_EACH: Duration = Duration::from_secs(2);

pub struct Compared<Plan> {
    pub table: Comparison<u64>,
    /// The first proved answer, or else the first of the best plans, and who gave it.
    pub best: Option<(Strategy, Answer<Plan>)>,
    /// Why no strategy had to expand a state, if none did.
    pub no_search: Option<&'static str>,
}

/// Runs the `named` strategies, or the library's choice if there are none.
pub fn run<P: Puzzle>(
    puzzle: &P,
    settings: &Settings,
    named: &[Strategy],
) -> Result<Compared<P::Plan>, Error> {
    let rank = |answer: &Answer<P::Plan>| {
        let merit = |value: u64| i128::from(value) * if P::MORE_IS_BETTER { 1 } else { -1 };
        (is_proved(answer.status), answer.answer.map(merit))
    };
    let mut best: Option<(_, Answer<_>)> = None;
    let solve = |strategy| {
        let answer = puzzle.solve(&settings.clone().strategy(strategy))?;
        let row = (answer.status, answer.answer, answer.stats);
        if best
            .as_ref()
            .is_none_or(|(_, best)| rank(&answer) > rank(best))
        {
            best = Some((strategy, answer));
        }
        Ok(row)
    };
    let table = match named {
        [] => Comparison::of(solve),
        _ => Comparison::among(named, solve),
    }?;
    let is_idle = table.trials.iter().all(|trial| trial.stats.expanded == 0);
    let no_search = (best.as_ref())
        .filter(|(_, answer)| is_idle && is_proved(answer.status))
        .map(|(_, answer)| puzzle.why_no_search(answer.answer));
    Ok(Compared {
        table,
        best,
        no_search,
    })
}

fn is_proved(status: Status) -> bool {
    !matches!(status, Status::Stopped(_))
}

impl<Plan> Compared<Plan> {
    pub fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.table)?;
        match self.no_search {
            Some(why) => writeln!(out, "\nNo strategy expanded a state. {why}"),
            None => Ok(()),
        }
    }

    /// Who gave the best answer, as a sentence.
    pub fn credit(&self) -> Option<String> {
        let (asked, answer) = self.best.as_ref().filter(|_| self.no_search.is_none())?;
        let name = match (asked, answer.stats.strategy) {
            (Strategy::Auto, ran) if ran != Strategy::Auto => format!("auto ({ran})"),
            _ => asked.to_string(),
        };
        Some(match (is_proved(answer.status), answer.answer) {
            (true, _) => format!("Proved by {name}."),
            (false, Some(_)) => format!("The best plan of any strategy, found by {name}."),
            (false, None) => "No strategy found a plan before it stopped.".into(),
        })
    }

    /// A strategy that stopped is no failure here.
    pub fn verdict(&self) -> Result<ExitCode, Failure> {
        if self.table.agrees() {
            Ok(ExitCode::SUCCESS)
        } else {
            Err(Failure::other("the strategies proved different answers"))
        }
    }
}
