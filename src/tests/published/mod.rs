//! The examples' models, and a few others, against published answers.
//!
//! Tests that read benchmark files, or take seconds, are ignored by default. Those that take
//! minutes have `slow_` in their names. `puzzle_kit/data.rs` has the commands and the sources.

mod cube;
mod hanoi;
mod klotski;
mod moving_ai;
mod pancake;
mod rush_hour;
mod sokoban;
mod tiles;
mod tsp;
mod tsptw;

use std::fmt::Debug;

use statesearch::{Problem, Search, Solution, Status, Value};

fn benchmark(name: &str) -> String {
    crate::kit::data::read(&format!("benchmarks/{name}"))
}

fn numbers(text: &str) -> Vec<u64> {
    text.split_whitespace()
        .map(|word| word.parse().unwrap())
        .collect()
}

/// The solution of a search that has to prove it optimal.
fn optimum<P: Problem>(search: Search<P>) -> Solution<P::State, P::Move, Value<P>> {
    let outcome = search.solve().unwrap();
    assert_eq!(outcome.status, Status::Optimal);
    outcome.solution.unwrap()
}

fn per_depth<P: Problem>(search: Search<P>) -> Vec<u64> {
    let census = search.explore().unwrap();
    assert_eq!(census.stopped, None);
    census.per_depth
}

/// Runs the model check, on a part of the space if it is large.
fn assert_sound<P: Problem<State: Debug, Move: Debug>>(search: Search<P>) {
    let report = search.state_limit(50_000).check().unwrap();
    assert!(report.findings.is_empty(), "{report}");
}

/// The whole message with which a parser refuses its input.
fn complaint<T>(parsed: anyhow::Result<T>) -> String {
    format!("{:#}", parsed.err().expect("bad input is refused"))
}
