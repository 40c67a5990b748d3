//! How far the threshold of IDA* rises between iterations.

/// Chooses thresholds. The next is the best bound that the last held back, unless iterations grow
/// so slowly that repeating them dominates, as with float costs. Then it leaps further.
#[derive(Default)]
pub(super) struct Schedule {
    pub(super) leap: f64,
    /// States expanded in the last finished iteration, in the current one, and in all.
    pub(super) last: u64,
    pub(super) current: u64,
    pub(super) total: u64,
    pub(super) finished: u64,
}

impl Schedule {
    /// `rise` is how far the threshold would move without a leap.
    pub(super) fn finish(&mut self, rise: f64) {
        self.total += self.current;
        self.finished += 1;
        if self.current > 4 * self.last {
            self.leap = 0.0;
        } else if self.current < 2 * self.last && self.total > 6 * self.current {
            self.leap = rise.max(2.0 * self.leap);
        }
        self.last = std::mem::take(&mut self.current);
    }

    /// How many more states the iteration may expand. A leap can land in a far bushier part of the
    /// tree, and is then taken back.
    pub(super) fn patience(&self) -> u64 {
        if self.leap > 0.0 {
            (16 * self.last + 1000).saturating_sub(self.current)
        } else {
            u64::MAX
        }
    }
}
