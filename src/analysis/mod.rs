//! Questions beyond the best solution: the state graph, the model check and the comparison.

mod check;
mod compare;
mod cost_to_go;
mod graph;
mod one_step;
mod patterns;
#[cfg(feature = "report")]
mod report;
mod sense;
mod space;
mod text;

pub use check::{CheckReport, Finding, Rule, Witness};
pub use compare::{Comparison, Trial};
pub use graph::StateGraph;
pub use patterns::PatternDatabase;
#[cfg(feature = "report")]
pub use report::Report;
