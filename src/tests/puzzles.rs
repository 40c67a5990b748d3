//! The program's three puzzles and the examples' models, through the public API.

#[path = "puzzle_kit/mod.rs"]
mod kit;
mod nonary;
#[path = "models/packed.rs"]
mod packed;
mod published;
mod santa;
mod wildfire;
