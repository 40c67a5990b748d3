//! Counting, listing and measuring.

mod brute_force;
mod cases;
mod limits;
mod net;
mod published;
