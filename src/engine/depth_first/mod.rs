//! Depth-first search, in the memory of a path. Read `dfs.rs` first.
//!
//! | For | Driver | Visitor of `dfs` |
//! | --- | --- | --- |
//! | `IdaStar` and `Backtrack` | `ida_star` | `branch_and_bound` |
//! | `Perimeter` | `perimeter` | `fixed_depth` |
//! | `solutions`, and counts under `Backtrack` | `enumerate` | `simple_paths` |
//!
//! `blocks` is a second loop, for counts with neither cycles nor bounds. `parallel` puts either loop on
//! all threads.

mod blocked;
mod blocks;
mod branch_and_bound;
mod dfs;
mod enumerate;
mod fixed_depth;
mod ida_star;
mod parallel;
mod perimeter;
mod schedule;
mod simple_paths;
mod stack;
mod transpositions;
mod tree;
mod visitor;

pub(crate) use blocks::count_in_blocks;
pub(crate) use enumerate::{Listing, count};
pub(crate) use ida_star::{backtrack, ida_star};
pub(crate) use perimeter::{before_perimeter, perimeter};
