//! How far the threshold of IDA* rises between iterations.

/// Chooses thresholds. The next is the best bound that the last held back, unless iterations grow
/// so slowly that repeating them dominates, as with float costs. Then it leaps further.
#[derive(Default)]
pub(super) struct Schedule {
    pub(super) leap: f64,
    /// States expanded in the last finished iteration, and in all.
    last: u64,
    total: u64,
}

impl Schedule {
    /// After an iteration of `size` expansions. Without a leap, the threshold would move by `rise`.
    pub(super) fn finish(&mut self, size: u64, rise: f64) {
        self.total += size;
        if size > 4 * self.last {
            self.leap = 0.0;
        } else if size < 2 * self.last && self.total > 6 * size {
            self.leap = rise.max(2.0 * self.leap);
        }
        self.last = size;
    }

    /// How many states the iteration may expand. A leap can land in a far bushier part of the tree,
    /// and is then taken back.
    pub(super) fn patience(&self) -> u64 {
        if self.leap > 0.0 {
            16 * self.last + 1000
        } else {
            u64::MAX
        }
    }
}
