//! Depth-first search, in the memory of a path.
//!
//! One [`Walker`](walker::Walker) does all the walking, and a [`Crew`](crew::Crew) shares its walk
//! among threads. A [`Visitor`](walker::Visitor) makes it a strategy:
//!
//! | Visitor | For |
//! | --- | --- |
//! | `Solver` | `IdaStar` and `Backtrack` |
//! | `Counter`, `Lister` | `count_solutions` under `Backtrack`, and `solutions` |
//! | `Prober` | `Perimeter` |

mod blocks;
mod crew;
mod enumerate;
mod ida_star;
mod log;
mod parallel;
mod perimeter;
mod schedule;
mod solver;
mod stack;
mod trail;
mod transpositions;
mod walker;

pub(crate) use blocks::BlockCounter;
pub(crate) use enumerate::{Listing, count};
pub(crate) use ida_star::{backtrack, ida_star};
pub(crate) use perimeter::perimeter;
