//! The strategies side by side.

use serde::Serialize;

use super::chart::Bars;
use super::words::{clipped, tone};
use crate::analysis::compare::{Comparison, HEADINGS, Trial};
use crate::analysis::text;
use crate::problem::Number;
use crate::runtime::{Stats, Status};

#[derive(Clone, Debug, Serialize)]
pub(super) struct Table {
    headings: [&'static str; 7],
    rows: Vec<Row>,
    charts: Vec<Bars>,
    agrees: bool,
    /// Who won, as a sentence.
    verdict: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
struct Row {
    cells: [String; 7],
    tone: &'static str,
    is_stopped: bool,
    has_best_value: bool,
    /// What the winner is marked with.
    prize: Option<&'static str>,
    /// Why the strategy has no status.
    reason: String,
}

impl Table {
    pub(super) fn new<V: Number>(comparison: &Comparison<V>) -> Self {
        let trials = &comparison.trials;
        // A run that stopped early would look the fastest, so it has no length and comes last.
        let chart = |title, measure: fn(&Stats) -> (u64, String)| {
            let mut ran: Vec<_> = trials.iter().filter(|it| it.status.is_ok()).collect();
            ran.sort_by_key(|trial| (is_stopped(trial), measure(&trial.stats).0));
            let bar = |trial: &Trial<V>| match (trial.strategy.to_string(), measure(&trial.stats)) {
                (name, (_, label)) if is_stopped(trial) => {
                    (name, None, format!("stopped after {label}"))
                }
                (name, (amount, label)) => (name, Some(amount), label),
            };
            Bars::new(title, ran.into_iter().map(bar))
        };
        let time = chart("Time to a proof", |stats| {
            (stats.elapsed.as_nanos() as u64, text::time(stats.elapsed))
        });
        let states = chart("States expanded for a proof", |stats| {
            (stats.expanded, text::count(stats.expanded))
        });
        let winner = comparison.winner.and_then(|place| trials.get(place));
        Self {
            headings: HEADINGS,
            rows: trials.iter().map(|trial| Row::new(trial, winner)).collect(),
            verdict: winner.map(verdict),
            // Where nothing was searched, the times differ only by chance.
            charts: match (time, states) {
                (time, Some(states)) => time.into_iter().chain([states]).collect(),
                (_, None) => Vec::new(),
            },
            agrees: comparison.agrees(),
        }
    }
}

impl Row {
    fn new<V: Number>(trial: &Trial<V>, winner: Option<&Trial<V>>) -> Self {
        let (tone, reason) = match &trial.status {
            Ok(status) => (tone(*status), String::new()),
            Err(error) => ("faint", clipped(error.to_string())),
        };
        Self {
            cells: trial.cells(),
            tone,
            is_stopped: is_stopped(trial),
            has_best_value: trial.value.is_some()
                && winner.is_some_and(|it| it.value == trial.value),
            prize: (winner.filter(|&it| std::ptr::eq(it, trial))).map(|it| match is_stopped(it) {
                true => "best so far",
                false => "quickest proof",
            }),
            reason,
        }
    }
}

fn verdict<V: Number>(winner: &Trial<V>) -> String {
    let [name, _, value, time, ..] = winner.cells();
    match is_stopped(winner) {
        true => format!("No strategy finished. The best so far is {value}, by {name}."),
        false => format!("The quickest proof is by {name}, in {time}."),
    }
}

fn is_stopped<V>(trial: &Trial<V>) -> bool {
    matches!(trial.status, Ok(Status::Stopped(_)))
}
