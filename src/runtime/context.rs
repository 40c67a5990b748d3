//! What a loop is handed each time that it advances.

use std::sync::OnceLock;

use super::account::Account;
use super::error::Halt;
use super::watch::{CancelToken, Watch};
use super::workers::Workers;

/// The resources and counters of one search, or of one thread's share of it.
#[derive(Debug)]
pub(crate) struct Context {
    /// Pays for the starts. Loops [open](Account::open) their own accounts from it.
    pub(crate) account: Account,
    pub(crate) watch: Watch,
    pub(crate) workers: Workers,
    /// The values of `expanded` between which the step may pause for the clock, and at which it must.
    pub(crate) since: u64,
    pub(crate) until: u64,
    /// Whether a loop must also pause when it finds a better solution.
    pub(crate) eager: bool,
    /// How many states the tables should be sized for from the start.
    pub(crate) reserve: usize,
    pub(crate) expanded: u64,
    pub(crate) generated: u64,
    pub(crate) stored: u64,
    /// How often a better path has reached a state that was expanded already.
    pub(crate) reopened: u64,
    /// For progress reports.
    pub(crate) bound: Option<f64>,
}

impl Context {
    pub(super) fn new(account: Account, watch: Watch, threads: usize) -> Self {
        Self {
            account,
            watch,
            workers: Workers::new(threads),
            since: 0,
            until: u64::MAX,
            eager: false,
            reserve: 0,
            expanded: 0,
            generated: 0,
            stored: 0,
            reopened: 0,
            bound: None,
        }
    }

    /// The context of work on another thread. It keeps the same limits and also stops on `abort`. It
    /// never pauses, and its counters go on from these.
    pub(crate) fn fork(&self, abort: &CancelToken) -> Self {
        Self {
            since: u64::MAX,
            expanded: self.expanded,
            ..Self::new(self.account.open(), self.watch.fork(abort), 1)
        }
    }

    /// Fails if the loop must stop before its next expansion.
    #[inline(always)]
    pub(crate) fn may_expand(&self) -> Result<(), Halt> {
        if self.expanded < self.until && self.watch.is_quiet() {
            Ok(())
        } else {
            self.look_closer()
        }
    }

    #[cold]
    fn look_closer(&self) -> Result<(), Halt> {
        self.watch.poll()?;
        if self.allowance() == 0 {
            return Err(Halt::Pause);
        }
        Ok(())
    }

    /// How many more states the loop may expand in this step.
    #[inline]
    pub(crate) fn allowance(&self) -> usize {
        if self.expanded > self.since && self.watch.is_overdue() {
            return 0;
        }
        usize::try_from(self.until.saturating_sub(self.expanded)).unwrap_or(usize::MAX)
    }

    /// Has `reserve` size a table for as many states as the user expects, or as fit the memory limit.
    #[inline]
    pub(crate) fn presize(&self, mut reserve: impl FnMut(usize) -> Result<(), Halt>) {
        // The rest of the memory is for all that is not a table.
        let mut states = self.reserve.min((self.account.limit() / 64) as usize);
        while states > 0 && reserve(states).is_err() {
            states /= 2;
        }
    }

    /// Runs `work`, which a stop would waste, with a moment more than the limits allow.
    pub(crate) fn with_grace<T>(&mut self, work: &mut dyn FnMut(&Self) -> T) -> T {
        self.watch.grace = Some(OnceLock::new());
        let result = work(self);
        self.watch.grace = None;
        result
    }

    /// Notes that the loop holds this many states.
    #[inline]
    pub(crate) fn hold(&mut self, states: u64) {
        self.stored = self.stored.max(states);
    }
}
