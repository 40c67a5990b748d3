//! The builder, the choice of a loop, and the search as a value.

mod builder;
mod census;
mod choice;
mod goals;
mod run;
mod scale;

pub use builder::Search;
pub use run::Run;
