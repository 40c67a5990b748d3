//! Several strategies on one problem, side by side.

use std::cmp::min_by_key;
use std::fmt;
use std::time::Duration;

use web_time::Instant;

use super::sense::Sense;
use super::text;
use crate::problem::{Number, Problem, Value};
use crate::runtime::{Error, Limit, Stats, Status, Strategy, Sum};
use crate::search::{Extra, Search};

const DEFAULT_TIME: Duration = Duration::from_secs(2);
/// A shorter run may be mostly the cost of starting up, which only the first to need it pays.
const SHORT: Duration = Duration::from_millis(100);

impl<P: Problem> Search<'_, P> {
    /// Solves the problem with [every strategy](Strategy::ALL) in turn, each under the same options.
    /// [`compare_with`](Self::compare_with) takes your own choice.
    ///
    /// Each gets 2 seconds, unless there is a [`time_limit`](Self::time_limit). One that stops or
    /// does not apply is a row like any other. [`memo_slots`](Self::memo_slots) go to IDA* alone.
    /// A run of under 100 ms is made three times, unless its time ran out. The quickest counts, so
    /// that no row pays for starting up.
    ///
    /// ```
    /// use statesearch::{FewestMoves, Search};
    ///
    /// let stairs = FewestMoves::problem(0, |&n, out| (n + 1..=9).take(2).for_each(|up| out.push((), up)), |&n| n == 9);
    /// let comparison = Search::new(&stairs).compare()?;
    /// println!("{comparison}");
    /// assert!(comparison.agrees());
    /// # Ok::<(), statesearch::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an option does not apply, or the problem [fails](crate::SuccessorList::fail).
    pub fn compare(self) -> Result<Comparison<Value<P>>, Error> {
        self.compare_with(Strategy::ALL)
    }

    /// As [`compare`](Self::compare), with a row for each of `strategies`, in their order.
    ///
    /// ```
    /// use statesearch::{FewestMoves, Search, Strategy};
    ///
    /// let clock = FewestMoves::problem(0, |&hour, out| out.push((), (hour + 5) % 12), |&hour| hour == 1);
    /// let comparison = Search::new(&clock).compare_with(&[Strategy::Bfs, Strategy::IdaStar])?;
    /// assert_eq!(comparison.trials[1].value, Some(5));
    /// # Ok::<(), statesearch::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`compare`](Self::compare), and if there are no `strategies`.
    pub fn compare_with(mut self, strategies: &[Strategy]) -> Result<Comparison<Value<P>>, Error> {
        self.check_options("`compare`", |extra| {
            matches!(
                extra,
                Extra::CostBound | Extra::DepthLimit | Extra::Tolerance | Extra::MemoSlots
            )
        })?;
        let mut comparison = Comparison::among(strategies, |strategy| {
            let began = Instant::now();
            let mut quickest = self.try_strategy(strategy)?;
            let is_short = began.elapsed() < SHORT && quickest.0 != Status::Stopped(Limit::Time);
            let repeats = if is_short { 2 } else { 0 };
            for _ in 0..repeats {
                quickest = min_by_key(
                    quickest,
                    self.try_strategy(strategy)?,
                    |(status, _, stats)| (matches!(status, Status::Stopped(_)), stats.elapsed),
                );
            }
            Ok(quickest)
        })?;
        let sense = Sense::of::<P::Objective>();
        comparison.winner = comparison.winner.or(comparison.best_unproved(sense));
        Ok(comparison)
    }

    fn try_strategy(
        &mut self,
        strategy: Strategy,
    ) -> Result<(Status, Option<Value<P>>, Stats), Error> {
        let mut search = Search::new(self.problem);
        search.options = self.options.clone();
        search.parts = self.parts.clone();
        search.parts.implied = None;
        search
            .options
            .memo_slots
            .take_if(|_| strategy != Strategy::IdaStar);
        if let Some(reporter) = &mut self.reporter {
            search = search.on_progress(reporter.interval, &mut reporter.callback);
        }
        let time = self.options.limits.time.unwrap_or(DEFAULT_TIME);
        let outcome = search.time_limit(time).strategy(strategy).solve()?;
        Ok((
            outcome.status,
            outcome.solution.map(|it| it.value),
            outcome.stats,
        ))
    }
}

/// The result of [`Search::compare`]. It prints as a table.
#[derive(Debug)]
#[non_exhaustive]
pub struct Comparison<V> {
    /// One for each strategy, in the order that they ran. Unless you named them, `Auto` is first.
    pub trials: Vec<Trial<V>>,
    /// The place in `trials` of the quickest proof, or if there is no proof, of the best solution.
    /// There is none if the proofs disagree, or if nothing was expanded. Only your own solver knows
    /// which of its unproved values is best, so [`among`](Self::among) leaves that to you.
    pub winner: Option<usize>,
}

/// How one strategy did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Trial<V> {
    /// The strategy that was asked for. What `Auto` picked is in the [`stats`](Self::stats).
    pub strategy: Strategy,
    /// How it ended, or why it does not apply or has no answer.
    pub status: Result<Status, Error>,
    /// The value of the best solution that it found.
    pub value: Option<V>,
    /// What it cost, or zeros if it has no status.
    pub stats: Stats,
}

impl<V: Number> Comparison<V> {
    /// Compares the strategies through a solver of your own, such as one that runs several
    /// searches. `solve` returns the status, the value and the cost, and sets its own limits.
    ///
    /// # Errors
    ///
    /// [`Error::Problem`] from `solve`. Any other error becomes that strategy's row.
    pub fn of(
        solve: impl FnMut(Strategy) -> Result<(Status, Option<V>, Stats), Error>,
    ) -> Result<Self, Error> {
        Self::among(Strategy::ALL, solve)
    }

    /// As [`of`](Self::of), with a row for each of `strategies`, in their order.
    ///
    /// # Errors
    ///
    /// As for [`of`](Self::of), and if there are no `strategies`.
    pub fn among(
        strategies: &[Strategy],
        mut solve: impl FnMut(Strategy) -> Result<(Status, Option<V>, Stats), Error>,
    ) -> Result<Self, Error> {
        if strategies.is_empty() {
            return Err(Error::Unsupported(
                "found no strategies to compare, expected at least one".into(),
            ));
        }
        let trial = |&strategy| {
            let (status, value, stats) = match solve(strategy) {
                Ok((status, value, stats)) => (Ok(status), value, stats),
                Err(error @ Error::Problem(_)) => return Err(error),
                Err(error) => (
                    Err(error),
                    None,
                    Stats {
                        strategy,
                        ..Stats::default()
                    },
                ),
            };
            Ok(Trial {
                strategy,
                status,
                value,
                stats,
            })
        };
        let mut comparison = Self {
            trials: strategies.iter().map(trial).collect::<Result<_, _>>()?,
            winner: None,
        };
        comparison.winner = comparison.quickest_proof();
        Ok(comparison)
    }

    fn quickest_proof(&self) -> Option<usize> {
        // Where nothing was searched, the times differ only by chance.
        let has_searched = self.trials.iter().any(|trial| trial.stats.expanded > 0);
        let proofs = (0..self.trials.len()).filter(|&place| self.trials[place].is_proof());
        let quickest = proofs.min_by_key(|&place| self.trials[place].stats.elapsed);
        quickest.filter(|_| has_searched && self.agrees())
    }

    /// The first trial with the best value, unless some trial has a proof.
    fn best_unproved(&self, sense: Sense) -> Option<usize> {
        let values =
            (self.trials.iter().enumerate()).filter_map(|(place, it)| Some((place, it.value?)));
        let best = values.reduce(|best, it| if sense.better(it.1, best.1) { it } else { best });
        best.filter(|_| !self.trials.iter().any(Trial::is_proof))
            .map(|(place, _)| place)
    }

    /// Whether all strategies that proved an answer have the same one, up to float rounding. If
    /// not, the model breaks a rule, and [`Search::check`] can tell which.
    #[must_use]
    pub fn agrees(&self) -> bool {
        let values: Vec<_> = self
            .trials
            .iter()
            .filter(|trial| trial.is_proof())
            .map(|trial| trial.value)
            .collect();
        values.windows(2).all(|pair| match (pair[0], pair[1]) {
            (Some(a), Some(b)) => Sum::exact(a).loosened(1.0).ties(Sum::exact(b)),
            (a, b) => a == b,
        })
    }
}

pub(super) const HEADINGS: [&str; 7] = [
    "strategy", "status", "value", "time", "expanded", "stored", "memory",
];

impl<V: Number> Trial<V> {
    fn is_proof(&self) -> bool {
        !matches!(self.status, Err(_) | Ok(Status::Stopped(_)))
    }

    /// The text under each of the [`HEADINGS`].
    pub(super) fn cells(&self) -> [String; 7] {
        let Stats {
            strategy: ran,
            elapsed,
            expanded,
            stored,
            peak_bytes,
            ..
        } = self.stats;
        let name = match self.strategy {
            Strategy::Auto if ran != Strategy::Auto => format!("auto ({ran})"),
            asked => asked.to_string(),
        };
        let measured = |cell| {
            if self.status.is_ok() {
                cell
            } else {
                "-".into()
            }
        };
        [
            name,
            match &self.status {
                Ok(status) => status.to_string(),
                Err(Error::Unsupported(_)) => "does not apply".into(),
                Err(_) => "failed".into(),
            },
            self.value.map_or("-".into(), |value| value.to_string()),
            measured(text::time(elapsed)),
            measured(text::count(expanded)),
            measured(text::count(stored)),
            measured(text::bytes(peak_bytes)),
        ]
    }
}

impl<V: Number> fmt::Display for Comparison<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings = std::iter::once(HEADINGS.map(String::from));
        let rows: Vec<_> = headings
            .chain(self.trials.iter().map(Trial::cells))
            .collect();
        let width = |column: usize| {
            rows.iter()
                .map(|row| row[column].chars().count())
                .max()
                .unwrap_or(0)
        };
        for (i, row) in rows.iter().enumerate() {
            let newline = if i == 0 { "" } else { "\n" };
            write!(
                f,
                "{newline}{:<2$}  {:<3$}",
                row[0],
                row[1],
                width(0),
                width(1)
            )?;
            (2..row.len())
                .try_for_each(|column| write!(f, "  {:>1$}", row[column], width(column)))?;
        }
        let mut gap = "\n";
        for trial in &self.trials {
            if let Err(reason) = &trial.status {
                write!(
                    f,
                    "{}\n{}: {reason}",
                    std::mem::take(&mut gap),
                    trial.strategy
                )?;
            }
        }
        if !self.agrees() {
            f.write_str("\n\nThe proved values disagree, so the model breaks a rule; `Search::check` tells which.")?;
        }
        Ok(())
    }
}
