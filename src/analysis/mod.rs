//! Questions beyond the best solution: the state graph, the model check and the comparison.

mod check;
mod compare;
mod cost_to_go;
mod graph;
mod pattern_codec;
mod pattern_database;
mod pattern_draft;
mod pattern_file;
mod pattern_identity;
mod pattern_saving;
mod pattern_table;
#[cfg(feature = "report")]
mod report;
mod sense;
mod space;
mod text;

pub use check::{CheckReport, Finding, Rule, Witness};
pub use compare::{Comparison, Trial};

pub use graph::StateGraph;
pub use pattern_database::PatternDatabase;
#[cfg(feature = "report")]
pub use report::Report;
