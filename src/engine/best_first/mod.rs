//! Best-first search.

mod astar;
mod bidirectional;
mod goals;
mod heap;
mod nodes;
mod open;
mod queue;

use super::{Engine, Found, Starts, Task};
pub(crate) use astar::{Aim, BestFirst, Guide};
pub(crate) use bidirectional::Bidirectional;
pub(crate) use goals::Stream;
use nodes::{Label, NodeTable, Place};
pub(crate) use open::{Frontier, OpenEntry};
