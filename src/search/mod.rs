//! The builder, the choice of a loop, and the search as a value.

mod builder;
mod census;
mod choice;
mod goals;
mod options;
mod run;
mod scale;

pub use builder::Search;
pub(crate) use options::Extra;
pub use run::Run;
