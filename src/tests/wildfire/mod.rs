//! Wildfire, through the public API.

mod answers;
mod example;
mod graphs;
mod input;
