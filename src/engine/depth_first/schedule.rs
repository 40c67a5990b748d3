//! How far the threshold of IDA* moves between iterations.

/// Chooses thresholds. The next is the best bound that the last held back, unless iterations grow
/// so slowly that repeating them dominates, as with float costs. Then it leaps further.
#[derive(Default)]
pub(super) struct Schedule {
    leap: f64,
    /// States expanded in the last finished iteration, and in all.
    last: u64,
    total: u64,
}

impl Schedule {
    /// The threshold after an iteration of `size` expansions under `old`, which has held back `next`.
    pub(super) fn after(&mut self, size: u64, old: f64, next: f64) -> f64 {
        self.total += size;
        if size > 4 * self.last {
            self.leap = 0.0;
        } else if size < 2 * self.last && self.total > 6 * size {
            self.leap = (next - old).abs().max(2.0 * self.leap);
        }
        self.last = size;
        next + self.leap.copysign(next - old)
    }

    pub(super) fn has_leapt(&self) -> bool {
        self.leap > 0.0
    }

    /// How many states the iteration may expand. A leap can land in a far bushier part of the tree,
    /// and is then [taken back](Self::take_back).
    pub(super) fn allowance(&self) -> u64 {
        if self.has_leapt() {
            16 * self.last + 1000
        } else {
            u64::MAX
        }
    }

    pub(super) fn take_back(&mut self) {
        self.leap = 0.0;
    }
}
