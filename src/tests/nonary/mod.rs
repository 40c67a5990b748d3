//! The Nonary Game, through the public API.

mod answers;
mod example;
mod input;
