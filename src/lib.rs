//! Fast, exact state-space search.

// Signatures spell out `Outcome<State, Move, Value>`, which an alias would hide from readers.
#![allow(clippy::type_complexity)]

mod analysis;
pub mod bits;
#[cfg(feature = "cluster")]
mod cluster;
mod problem;
#[cfg(feature = "puzzles")]
pub mod puzzles;
mod run;
mod search;
mod store;
mod strategy;

#[cfg(feature = "report")]
pub use analysis::Report;
pub use analysis::{
    CheckReport, Comparison, Count, Finding, PatternDatabase, Rule, StateGraph, Trial, Witness,
};
#[cfg(feature = "cluster")]
pub use cluster::Cluster;
pub use petgraph;
pub use problem::{
    Bits, Cost, Dominance, Encoding, Estimate, FewestMoves, LittleEndian, MaxGain, MinCost, Model,
    Number, Objective, Predecessors, Problem, Ranking, SuccessorList, Successors, Value,
    dominance_by, graph_problem, weighted_graph_problem,
};
pub use problem::{PartialPermutations, Permutations};
pub use run::{
    CancelToken, Census, Error, Limit, Outcome, PartialPath, Progress, Solution, Stats, Status,
    Strategy,
};
pub use search::{Run, Search};
