//! What a loop is handed each time that it advances.

use super::{Budget, Watch, Workers};

/// The resources and counters of one search.
#[derive(Debug)]
pub(crate) struct Context {
    pub(crate) budget: Budget,
    pub(crate) watch: Watch,
    pub(crate) workers: Workers,
    /// The value of `expanded` at which the loop must hand control back.
    pub(crate) until: u64,
    /// Whether the loop must also hand control back when it finds a better solution.
    pub(crate) eager: bool,
    pub(crate) expanded: u64,
    pub(crate) generated: u64,
    pub(crate) stored: u64,
}

impl Context {
    /// How many more states the loop may expand in this step.
    #[inline]
    pub(crate) fn allowance(&self) -> usize {
        if self.watch.is_paused() {
            return 0;
        }
        usize::try_from(self.until.saturating_sub(self.expanded)).unwrap_or(usize::MAX)
    }

    /// Notes that the loop holds this many states.
    #[inline]
    pub(crate) fn hold(&mut self, states: u64) {
        self.stored = self.stored.max(states);
    }
}
