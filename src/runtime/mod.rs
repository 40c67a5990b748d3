//! What every loop shares: limits, statistics, outcomes, errors and path replay.

mod bounds;
mod budget;
mod context;
mod error;
mod monitor;
mod outcome;
mod replay;
mod strategy;
mod workers;

pub use context::CancelToken;
pub use error::Error;
pub use outcome::{Census, Limit, Outcome, PartialPath, Progress, Solution, Stats, Status};
pub use strategy::Strategy;

pub(crate) use bounds::{Bounds, Nearest, add, checked_weight};
pub(crate) use budget::{Budget, heap_bytes};
pub(crate) use context::{Context, Watch};
pub(crate) use error::Halt;
pub(crate) use monitor::{Flow, Limits, Monitor, Reporter};
pub(crate) use replay::{Direction, generate, replay};
pub(crate) use workers::Workers;
