//! Two ways to prove that a house misses a deadline without searching all of it.
//!
//! Each swaps the house for a smaller problem that is solvable whenever the
//! house is. If the engine finds no solution to that, there is none.

mod remainders;
mod shorten;

pub(super) use remainders::Remainders;
pub(super) use shorten::shorten;
