//! The brute-force tests once more, inside the crate. Here every `threshold` is tiny and there are
//! up to 8 threads on any machine, so small problems reach the ranked, batched and
//! threaded paths.

#[path = "../questions/brute_force.rs"]
mod brute_force;
#[path = "../engine/random.rs"]
mod random;
#[path = "../engine/sums.rs"]
mod sums;
#[allow(dead_code, reason = "the target `library` uses the rest")]
#[path = "../models/table.rs"]
mod table;
