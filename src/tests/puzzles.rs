//! The program's three puzzles and the examples' models, through the public API.

#[path = "puzzle_kit/mod.rs"]
mod kit;
mod nonary;
mod published;
mod santa;
mod wildfire;
