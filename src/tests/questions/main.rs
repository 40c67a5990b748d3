//! Counting, listing and measuring.

mod backtracking;
mod brute_force;
mod cases;
mod limits;
mod net;
mod published;
