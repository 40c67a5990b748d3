//! Printing an answer: for a person, as one word, or as JSON.

use std::io::{self, BufWriter, ErrorKind, Write};

use anstyle::AnsiColor;
use indicatif::{HumanBytes, HumanCount};
use serde::{Serialize, Serializer};
use statesearch::puzzles::Answer;
use statesearch::{Limit, Stats, Status};

use crate::args::Options;
use crate::failure::Failure;
use crate::interrupt;
use crate::puzzle::Puzzle;
use crate::signals::Signal;

pub fn print<P: Puzzle>(
    puzzle: &P,
    answer: &Answer<P::Plan>,
    options: &Options,
) -> Result<(), Failure> {
    to_stdout(|out| match options {
        Options { json: true, .. } => json::<P>(out, answer),
        Options { quiet: true, .. } if is_unknown(answer) => writeln!(out, "unknown"),
        Options { quiet: true, .. } => writeln!(out, "{}", puzzle.word(answer.answer)),
        _ => for_a_person(out, puzzle, answer),
    })
}

/// Lets `write` fill standard output. Colour is dropped unless the terminal and
/// `NO_COLOR` allow it.
pub fn to_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut out = BufWriter::with_capacity(1 << 16, anstream::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        // A reader such as `head` has all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => {
            result.map_err(|error| Failure::other(format!("cannot write the answer: {error}")))
        }
    }
}

/// Whether the search stopped with no plan, which is not the same as "impossible".
fn is_unknown<Plan>(answer: &Answer<Plan>) -> bool {
    answer.answer.is_none() && answer.status != Status::Unsolvable
}

pub fn headline<P: Puzzle>(puzzle: &P, answer: &Answer<P::Plan>) -> String {
    if is_unknown(answer) {
        "No answer yet.".into()
    } else {
        puzzle.headline(answer.answer)
    }
}

fn for_a_person<P: Puzzle>(
    out: &mut dyn Write,
    puzzle: &P,
    answer: &Answer<P::Plan>,
) -> io::Result<()> {
    let colour = match answer.status {
        Status::Optimal => AnsiColor::Green,
        Status::Unsolvable => AnsiColor::Red,
        _ => AnsiColor::Yellow,
    };
    let (loud, faint) = (colour.on_default().bold(), anstyle::Style::new().dimmed());
    writeln!(out, "{loud}{}{loud:#}", headline(puzzle, answer))?;
    if let Status::Stopped(limit) = answer.status {
        let bound = answer
            .bound
            .map(|bound| format!(" {}", puzzle.bound(bound)));
        let cause = limit_names(limit).1;
        writeln!(
            out,
            "Not proved: stopped by {cause}.{}",
            bound.unwrap_or_default()
        )?;
    }
    let drawing = puzzle.draw(answer);
    if !drawing.is_empty() {
        write!(out, "\n{drawing}")?;
    }
    writeln!(out, "\n{faint}{}{faint:#}", effort(answer))
}

fn effort<Plan>(Answer { status, stats, .. }: &Answer<Plan>) -> String {
    let verb = if matches!(status, Status::Stopped(_)) {
        "Stopped"
    } else {
        "Proved"
    };
    if stats.expanded == 0 {
        return format!("{verb} with no state expanded.");
    }
    let (states, bytes) = (HumanCount(stats.expanded), HumanBytes(stats.peak_bytes));
    let (time, strategy) = (stats.elapsed, stats.strategy);
    format!("{verb} in {time:.1?} ({strategy}; states expanded: {states}; peak memory: {bytes}).")
}

/// A limit's name in JSON, and in a sentence.
fn limit_names(limit: Limit) -> (&'static str, &'static str) {
    match limit {
        Limit::Time => ("time", "the time limit"),
        Limit::Memory => ("memory", "the memory limit"),
        Limit::States => ("states", "the limit on states"),
        Limit::Cancelled => (
            "cancelled",
            interrupt::cause().map_or("Ctrl-C", Signal::name),
        ),
        _ => ("other", "a limit"),
    }
}

#[derive(Serialize)]
#[serde(bound = "")]
struct Json<'a, P: Puzzle> {
    status: &'static str,
    answer: Option<u64>,
    bound: Option<u64>,
    stats: JsonStats,
    #[serde(serialize_with = "steps::<P, _>")]
    plan: &'a P::Plan,
}

#[derive(Serialize)]
struct JsonStats {
    strategy: String,
    expanded: u64,
    generated: u64,
    stored: u64,
    peak_bytes: u64,
    seconds: f64,
    stopped_by: Option<&'static str>,
}

fn steps<P: Puzzle, S: Serializer>(plan: &&P::Plan, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(P::steps(plan))
}

fn json<P: Puzzle>(out: &mut dyn Write, answer: &Answer<P::Plan>) -> io::Result<()> {
    let (status, stopped_by) = match answer.status {
        Status::Optimal => ("optimal", None),
        Status::Unsolvable => ("unsolvable", None),
        Status::Stopped(limit) => ("stopped", Some(limit_names(limit).0)),
        _ => ("stopped", None),
    };
    let Stats {
        strategy,
        expanded,
        generated,
        stored,
        peak_bytes,
        elapsed,
        ..
    } = answer.stats;
    let json = Json::<P> {
        status,
        answer: answer.answer,
        bound: answer.bound,
        stats: JsonStats {
            strategy: strategy.to_string(),
            expanded,
            generated,
            stored,
            peak_bytes,
            seconds: elapsed.as_secs_f64(),
            stopped_by,
        },
        plan: &answer.plan,
    };
    serde_json::to_writer(&mut *out, &json)?;
    writeln!(out)
}
