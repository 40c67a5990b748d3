//! The builder, the choice of a loop, and the search as a value.

mod anytime;
mod builder;
mod census;
mod count;
mod distances;
mod goals;
mod initial;
mod options;
mod origins;
mod placement;
mod plan;
mod replayer;
mod run;
mod scale;
mod schedule;
mod solutions;
mod solver;
mod step_cache;

pub use builder::Search;
pub(crate) use census::prepare;
pub use distances::Distances;
pub(crate) use options::Extra;
pub use run::Run;
