//! Depth-first search.

mod ida_star;
mod path;
mod schedule;
mod transpositions;
mod worker;

use super::{Engine, Found, Starts, Task};
pub(crate) use ida_star::IdaStar;
