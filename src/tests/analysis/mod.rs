//! The state graph, the model check, the comparison and pattern databases, through the public API.

mod adaptors;
mod check;
mod compare;
mod counting;
mod gains;
mod large_checks;
mod patterns;
mod positions;
#[cfg(feature = "puzzles")]
mod puzzles;
mod random;
mod stops;

use statesearch::{FewestMoves, Objective, Problem, Search, StateGraph};

use crate::models::boxed::{Boxed, boxed};
use crate::models::table::Table;

fn graph_of<O: Objective>(table: &Table<O>) -> StateGraph<u32, usize, O::Value> {
    Search::new(table).graph().unwrap()
}

/// A binary tree without end or goal.
fn endless() -> Boxed<'static> {
    boxed(FewestMoves::problem(
        1u64,
        |&n, out| (0..2).for_each(|bit| out.push(bit, 2 * n + bit)),
        |_| false,
    ))
}

fn assert_sound(problem: &impl Problem) {
    let report = Search::new(problem).check().unwrap();
    assert!(report.findings.is_empty() && report.complete, "{report}");
}
