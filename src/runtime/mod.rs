//! What every loop shares: limits, statistics, outcomes, errors, path values and replay.

mod account;
mod bounds;
pub(crate) mod checks;
mod context;
mod count;
mod error;
mod free_memory;
mod heap;
mod limit;
mod monitor;
mod moves;
mod nearest;
mod outcome;
mod paths;
mod replay;
mod strategy;
mod sum;
mod sync;
mod threshold;
mod watch;
mod workers;

pub use count::Count;
pub use error::Error;
pub use free_memory::free_memory;
pub use limit::Limit;
pub use outcome::{Census, Outcome, PartialPath, Progress, Solution, Stats, Status};
pub use strategy::Strategy;
pub use watch::CancelToken;

pub(crate) use account::Account;
pub(crate) use bounds::Bounds;
pub(crate) use context::Context;
pub(crate) use error::Halt;
pub(crate) use heap::{hashed_bytes, prefer_huge_pages};
pub(crate) use monitor::{Limits, Monitor, Reporter};
pub(crate) use moves::{Direction, generate};
pub(crate) use nearest::Nearest;
pub(crate) use outcome::SolutionOf;
pub(crate) use paths::{
    Prospect, SumOf, beats, checked_weight, extend, is_dead_end, is_unbounded, join, prospect,
    tighter,
};
pub(crate) use replay::{Step, Stepper, replay, step_into};
pub(crate) use sum::Sum;
pub(crate) use sync::{is_unsupported, sync};
pub(crate) use threshold::threshold;
pub(crate) use watch::{Ticking, Watch};
pub(crate) use workers::lock;
