//! `--compare` and `--strategies`: several strategies on one puzzle.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use statesearch::puzzles::{Answer, Settings};
use statesearch::{Comparison, Error, Limit, Status, Strategy, Trial};

use crate::failure::Failure;
use crate::puzzle::Puzzle;

/// What each strategy gets unless there is a `--time-limit`.
pub const TIME_EACH: Duration = Duration::from_secs(2);

/// A shorter run may be mostly the cost of starting up, which only the first to need it pays.
const SHORT: Duration = Duration::from_millis(100);

pub struct Compared<Plan> {
    pub table: Comparison<u64>,
    /// The quickest proof, or else the first of the best plans, and who gave it.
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
        let proof = is_proved(answer.status).then_some(Reverse(answer.stats.elapsed));
        (proof, answer.answer.map(merit))
    };
    let mut best: Option<(_, Answer<_>)> = None;
    let solve = |strategy| {
        let answer = solve_warm(puzzle, &settings.clone().strategy(strategy))
            .map_err(|error| in_own_words::<P>(strategy, error))?;
        let row = (answer.status, answer.answer, answer.stats);
        if best
            .as_ref()
            .is_none_or(|(_, best)| rank(&answer) > rank(best))
        {
            best = Some((strategy, answer));
        }
        Ok(row)
    };
    let mut table = match named {
        [] => Comparison::of(solve),
        _ => Comparison::among(named, solve),
    }?;
    if let Some((_, answer)) = best.as_ref().filter(|(_, it)| !is_proved(it.status)) {
        let is_best = |trial: &Trial<u64>| trial.value.is_some() && trial.value == answer.answer;
        table.winner = table.trials.iter().position(is_best);
    }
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

/// Solves the puzzle, and if that is quick, takes the quickest of three runs.
fn solve_warm<P: Puzzle>(puzzle: &P, settings: &Settings) -> Result<Answer<P::Plan>, Error> {
    let began = Instant::now();
    let mut quickest = puzzle.solve(settings)?;
    let is_short = began.elapsed() < SHORT && quickest.status != Status::Stopped(Limit::Time);
    let repeats = if is_short { 2 } else { 0 };
    for _ in 0..repeats {
        let answer = puzzle.solve(settings)?;
        let order = |it: &Answer<P::Plan>| (!is_proved(it.status), it.stats.elapsed);
        quickest = std::cmp::min_by_key(quickest, answer, order);
    }
    Ok(quickest)
}

/// The library's refusals speak of Rust types and methods, which mean nothing here.
fn in_own_words<P: Puzzle>(strategy: Strategy, error: Error) -> Error {
    use Strategy::{Bidirectional, Dijkstra, Memo, Perimeter, WeightedAStar};
    let why = match strategy {
        _ if !matches!(error, Error::Unsupported(_)) => return error,
        WeightedAStar(weight) if !(1.0..f64::INFINITY).contains(&weight) => return error,
        Dijkstra | WeightedAStar(_) | Bidirectional | Perimeter if P::MORE_IS_BETTER => {
            "it cannot maximise, and this puzzle asks for the most"
        }
        Bidirectional | Perimeter => {
            "it works back from the end, and this puzzle only runs forwards"
        }
        Memo => "it cannot follow moves that lead back to an earlier state",
        _ => "it cannot solve this puzzle",
    };
    Error::Unsupported(why.into())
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
            (true, _) => format!("Proved soonest by {name}."),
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
