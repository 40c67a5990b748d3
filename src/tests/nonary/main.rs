//! The Nonary Game, through the public API.

mod answers;
mod input;
#[path = "../puzzle_kit/mod.rs"]
mod kit;
