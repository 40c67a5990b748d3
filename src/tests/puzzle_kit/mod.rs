//! What the tests and benchmarks of the puzzles share.

// Each target uses its own part.
#![allow(dead_code)]

pub mod data;
pub mod fields;
pub mod ships;

use serde_json::Value;
use statesearch::Strategy;

/// The named strategies.
pub fn strategies(names: &str) -> Vec<Strategy> {
    let parse = |name: &str| name.parse().expect("a strategy's name");
    names.split(' ').map(parse).collect()
}

/// The cases of one puzzle, from the folder of outside data.
pub fn shared_cases(puzzle: &str) -> Vec<Value> {
    let path = format!("cases/{puzzle}.jsonl");
    let text = data::read(&path);
    let cases: Vec<_> = text
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(!cases.is_empty(), "{path} is empty");
    cases
}
