//! The search loops. Each is a value that advances in steps, and none recurses. All store states in a
//! [`Table`](crate::index::Table), call the problem through an [`Expander`], and use threads in a [`Round`].
//!
//! | Family | Strategies and calls |
//! | --- | --- |
//! | [`breadth_first`] | `Bfs` and `Bidirectional` when every move weighs 1, `explore` |
//! | [`best_first`] | `Dijkstra`, `AStar`, `WeightedAStar`, `Dfs`, the other `Bfs` and `Bidirectional`, `goals`, `distances`, `optimal_graph` |
//! | [`depth_first`] | `IdaStar`, `Backtrack`, `Perimeter`, `solutions` |
//! | [`beam`] | `Beam`, `lns` |
//! | [`memo`] | `Memo`, `count_solutions` |

pub(crate) mod beam;
pub(crate) mod best_first;
pub(crate) mod breadth_first;
mod cycles;
pub(crate) mod depth_first;
mod expander;
pub(crate) mod memo;
mod nodes;
mod reach;
mod round;
mod task;
pub(crate) mod turns;

pub(crate) use cycles::gainful_cycle;
pub(crate) use expander::Expander;
pub(crate) use reach::Reach;
pub(crate) use round::{Items, Round};
pub(crate) use task::{Boxed, Engine, Starts, Task, distinct_starts};
