//! The engine through its public API: known failures of search libraries, and random problems
//! against brute force.

mod answers;
mod control;
mod large;
mod random;
mod table;
