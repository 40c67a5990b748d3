//! The brute-force tests once more, inside the crate. Here every `threshold` is tiny and there are
//! up to 8 threads on any machine, so small problems reach the bucketed, ranked, batched and
//! threaded paths.

#[path = "../engine/random.rs"]
mod random;
#[path = "../engine/sums.rs"]
mod sums;
#[allow(
    dead_code,
    reason = "the other modules of the `engine` tests use the rest"
)]
#[path = "../engine/table.rs"]
mod table;
