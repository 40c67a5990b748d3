//! Dynamic programming over a space without cycles.
//!
//! [`table`] holds the one loop. What it works out for each state is a recurrence: the [`best`] way
//! to a goal, the [`count`] of all ways, or the count of those within bounds ([`bounded`]).

mod best;
mod bounded;
mod count;
mod numbers;
mod table;

pub(crate) use best::{attempt, solve};
pub(crate) use count::count;
