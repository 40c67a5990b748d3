//! The state graph, and what can be read from it.

mod build;
mod calls;
mod dot;
mod optimal;
mod ranked;
mod state_graph;

pub use state_graph::StateGraph;
