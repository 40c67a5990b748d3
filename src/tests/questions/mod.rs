//! Counting, listing and measuring.

mod backtracking;
mod brute_force;
mod cases;
mod limits;
mod published;

// For the modules that `inside` runs too.
use crate::models::table;
