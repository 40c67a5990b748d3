//! Fast, exact state-space search.
//!
//! Describe a problem once, as closures or by implementing [`Problem`], and hand it to a
//! [`Search`]:
//!
//! ```
//! use statesearch::{FewestMoves, Search, Status};
//!
//! // From 1 to 100, by doubling and by adding one.
//! let problem = FewestMoves::problem(
//!     1u64,
//!     |&n, out| {
//!         out.push("double", 2 * n);
//!         out.push("add one", n + 1);
//!     },
//!     |&n| n == 100,
//! );
//! let outcome = Search::new(&problem).solve()?;
//! assert_eq!(outcome.status, Status::Optimal);
//! assert_eq!(outcome.solution.unwrap().moves.len(), 8);
//! # Ok::<(), statesearch::Error>(())
//! ```
//!
//! | To | See |
//! | --- | --- |
//! | give moves costs or gains | [`MinCost::problem`], [`MaxGain::problem`] |
//! | add an estimate, symmetry, dominance or a ranking | [`Problem`], [`Model`], [`PatternDatabase`] |
//! | search a petgraph graph | [`graph_problem`], [`weighted_graph_problem`] |
//! | choose how to search, and set limits | [`Strategy`], [`Search`], [`Search::compare`] |
//! | read the result | [`Outcome`], [`Status`], [`Error`] |
//! | get a good answer to a hard problem | [`Search::time_limit`], [`Problem::guide`], [`Search::lns`] |
//! | step through a search, or go on after a limit | [`Run`] |
//! | count states or solutions | [`Search::explore`], [`Search::count_solutions`] |
//! | find all distances, or all best solutions | [`Search::distances`], [`Search::optimal_graph`], [`Search::graph`] |
//! | solve a two-player game, or one with chance | [`games`] |
//! | test a model | [`Search::check`] |
//! | go on when memory ends | [`Strategy::Perimeter`], [`Search::work_dir`] |
//!
//! The cargo features are `cli` (the default, which builds the program), `puzzles`, `report` and
//! `cluster`. Everything above works without any of them.

// Signatures spell out `Outcome<State, Move, Value>`, which an alias would hide from readers.
#![allow(clippy::type_complexity)]

mod analysis;
pub mod bits;
mod engine;
pub mod games;
mod index;
mod problem;
#[cfg(feature = "puzzles")]
pub mod puzzles;
mod runtime;
mod scale;
mod search;

#[cfg(feature = "report")]
pub use analysis::Report;
pub use analysis::{
    CheckReport, Comparison, Finding, PatternDatabase, Rule, StateGraph, Trial, Witness,
};
pub use petgraph;
pub use problem::{
    Bits, Cost, Dominance, Encoding, Estimate, FewestMoves, LittleEndian, MaxGain, MinBottleneck,
    MinCost, Model, Number, Objective, Predecessors, Problem, Ranking, SuccessorList, Successors,
    Value, dominance_by, graph_problem, weighted_graph_problem,
};
pub use problem::{PartialPermutations, Permutations};
pub use runtime::{
    CancelToken, Census, Count, Error, Limit, Outcome, PartialPath, Progress, Solution, Stats,
    Status, Strategy, free_memory,
};
#[cfg(feature = "cluster")]
pub use scale::cluster::Cluster;
pub use search::{Distances, Run, Search};

#[cfg(test)]
extern crate self as statesearch;
#[cfg(test)]
#[path = "tests/inside/mod.rs"]
mod inside;

/// Runs the Rust blocks of the README and the manual as tests.
#[cfg(all(doctest, feature = "cli"))]
mod manual {
    macro_rules! pages {
        ($($name:ident: $path:literal,)*) => {$(
            #[doc = include_str!($path)]
            mod $name {}
        )*};
    }

    pages! {
        readme: "../README.md",
        analysis: "../docs/analysis.md",
        benchmarking: "../docs/benchmarking.md",
        control: "../docs/control.md",
        format: "../docs/format.md",
        from_pathfinding: "../docs/from-pathfinding.md",
        game_loop: "../docs/game-loop.md",
        games: "../docs/games.md",
        hard_problems: "../docs/hard-problems.md",
        nonary: "../docs/nonary.md",
        pattern_databases: "../docs/pattern-databases.md",
        problems: "../docs/problems.md",
        report: "../docs/report.md",
        santa: "../docs/santa.md",
        scale: "../docs/scale.md",
        tutorial: "../docs/tutorial.md",
        wildfire: "../docs/wildfire.md",
    }
}
