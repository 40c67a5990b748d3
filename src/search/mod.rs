//! The builder, the choice of a loop, and the search as a value.

mod anytime;
mod builder;
mod census;
mod choice;
mod count;
mod distances;
mod goals;
mod incumbent;
mod options;
mod origins;
mod run;
mod scale;
mod solutions;
mod step_cache;

pub use builder::Search;
pub use distances::Distances;
pub(crate) use options::Extra;
pub use run::Run;
