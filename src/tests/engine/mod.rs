//! The engine through its public API: known failures of search libraries, and random problems
//! against brute force.

mod answers;
mod anytime;
mod control;
mod frames;
mod growth;
mod large;
mod perimeter;
mod promises;
mod promptness;
mod random;
mod stops;
mod sums;

// For the modules that `inside` runs too.
use crate::models::table;
