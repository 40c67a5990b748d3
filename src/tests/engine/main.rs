//! The engine through its public API: known failures of search libraries, and random problems
//! against brute force.

mod answers;
mod anytime;
mod control;
mod growth;
mod large;
mod perimeter;
mod promptness;
mod random;
mod sums;
mod table;
