//! Two-player games and chance, solved exactly.
//!
//! Implement [`Game`], and hand it to a [`Solver`]. Every value is Max's.
//!
//! ```
//! use statesearch::games::{Game, Moves, Solver, Turn};
//!
//! /// Take one to three matches in turn. Whoever takes the last wins.
//! struct Matches(u32);
//!
//! impl Game for Matches {
//!     type State = (u32, bool);
//!     type Move = u32;
//!     type Score = i32;
//!
//!     fn start(&self) -> (u32, bool) {
//!         (self.0, true)
//!     }
//!
//!     fn turn(&self, &(left, is_max): &(u32, bool), moves: &mut Moves<Self>) -> Turn<i32> {
//!         for take in 1..=left.min(3) {
//!             moves.push(take, (left - take, !is_max));
//!         }
//!         match (left, is_max) {
//!             (0, true) => Turn::Over(-1),
//!             (0, false) => Turn::Over(1),
//!             (_, true) => Turn::Max,
//!             (_, false) => Turn::Min,
//!         }
//!     }
//! }
//!
//! let verdict = Solver::new(&Matches(22)).solve()?;
//! assert_eq!((verdict.value, verdict.best), (1, Some(2)));
//! # Ok::<(), statesearch::Error>(())
//! ```

// Every function here is generic or `#[inline]`, so a program without games compiles none of them.

mod alpha_beta;
mod bounds;
mod components;
mod deepening;
mod elimination;
mod end_components;
mod equations;
mod expander;
mod game;
mod graph;
mod induction;
mod meter;
mod proof;
mod retrograde;
mod solver;
mod table;
mod transpositions;
mod traps;

pub use deepening::Choice;
pub use game::{Game, Moves, Pushed, Score, Turn};
pub use solver::{Solver, Verdict};
pub use table::Table;
