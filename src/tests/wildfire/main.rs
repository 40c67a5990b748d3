//! Wildfire, through the public API.

mod answers;
mod example;
mod graphs;
mod input;
#[path = "../puzzle_kit/mod.rs"]
mod kit;
