//! What a loop is handed each time that it advances.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use super::{Budget, Limit, Workers};

/// Stops a search from another thread or from a callback. Clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// A token that is not cancelled.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops every search that holds this token, now or later.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    #[must_use]
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// The limits that can strike at any moment, on any thread.
#[derive(Debug, Default)]
pub(crate) struct Watch {
    pub(crate) deadline: Option<Instant>,
    pub(crate) cancel: Option<CancelToken>,
}

impl Watch {
    pub(crate) fn check(&self) -> Result<(), Limit> {
        if self.cancel.as_ref().is_some_and(CancelToken::is_cancelled) {
            Err(Limit::Cancelled)
        } else if self
            .deadline
            .is_some_and(|deadline| Instant::now() >= deadline)
        {
            Err(Limit::Time)
        } else {
            Ok(())
        }
    }

    /// Checks on some values of a running `count` only, since reading the clock costs as much as
    /// expanding a state.
    #[inline]
    pub(crate) fn poll(&self, count: u64) -> Result<(), Limit> {
        if count % 128 == 127 {
            self.check()
        } else {
            Ok(())
        }
    }
}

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
        usize::try_from(self.until.saturating_sub(self.expanded)).unwrap_or(usize::MAX)
    }

    /// Notes that the loop holds this many states.
    #[inline]
    pub(crate) fn hold(&mut self, states: u64) {
        self.stored = self.stored.max(states);
    }
}
