//! The limits that can strike at any moment, on any thread.
//!
//! Reading the clock costs as much as expanding a state, and reading it on every nth state is too
//! seldom once states turn slow. So loops read one counter, the epoch, before each call of the
//! problem's code, and look closer only when it has moved. A cancellation moves it, and so does one
//! ticking thread for as long as any search waits on the clock.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Arc, LazyLock, OnceLock};
use std::thread::{self, Thread};
use std::time::Duration;

use web_time::Instant;

use super::limit::Limit;

static EPOCH: AtomicU32 = AtomicU32::new(0);

/// Stops a search from another thread or from a callback. Clones share one flag.
#[doc(alias("abort", "interrupt"))]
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
        EPOCH.fetch_add(1, Release);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    #[must_use]
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Watch {
    pub(crate) deadline: Option<Instant>,
    pub(crate) cancel: Option<CancelToken>,
    /// Cancelled when another thread of the same round has failed.
    abort: Option<CancelToken>,
    /// When the step should end, though the search goes on.
    pause: Option<Instant>,
    /// If a limit is to take effect a moment late: when it first struck.
    pub(super) grace: Option<OnceLock<Instant>>,
    /// The last epoch in which none of these had struck.
    seen: AtomicU32,
}

impl Watch {
    #[inline]
    pub(crate) fn new(
        deadline: Option<Instant>,
        cancel: Option<CancelToken>,
        pause: Option<Instant>,
    ) -> Self {
        Self {
            deadline,
            cancel,
            abort: None,
            pause,
            grace: None,
            seen: AtomicU32::new(EPOCH.load(Relaxed).wrapping_sub(1)),
        }
    }

    pub(super) fn fork(&self, abort: &CancelToken) -> Self {
        Self {
            abort: Some(abort.clone()),
            ..Self::new(self.deadline, self.cancel.clone(), self.pause)
        }
    }

    /// Whether nothing can have struck since the last look.
    #[inline(always)]
    pub(crate) fn is_quiet(&self) -> bool {
        EPOCH.load(Relaxed) == self.seen.load(Relaxed)
    }

    /// As [`Self::check`], at the cost of two loads.
    #[inline(always)]
    pub(crate) fn poll(&self) -> Result<(), Limit> {
        if self.is_quiet() {
            Ok(())
        } else {
            self.check()
        }
    }

    #[cold]
    pub(crate) fn check(&self) -> Result<(), Limit> {
        let epoch = EPOCH.load(Acquire);
        let mut tokens = self.cancel.iter().chain(&self.abort);
        let is_cancelled = tokens.any(CancelToken::is_cancelled);
        if is_cancelled || is_past(self.deadline) {
            let is_late =
                |struck: &OnceLock<Instant>| struck.get_or_init(Instant::now).elapsed() > GRACE;
            if self.grace.as_ref().is_none_or(is_late) {
                return Err(if is_cancelled {
                    Limit::Cancelled
                } else {
                    Limit::Time
                });
            }
            return Ok(());
        }
        if !is_past(self.pause) {
            self.seen.store(epoch, Relaxed);
        }
        Ok(())
    }

    /// Whether the step has lasted long enough, as of the last tick.
    #[inline(always)]
    pub(crate) fn is_overdue(&self) -> bool {
        !self.is_quiet() && is_past(self.pause)
    }
}

fn is_past(time: Option<Instant>) -> bool {
    time.is_some_and(|time| Instant::now() >= time)
}

const GRACE: Duration = Duration::from_millis(40);
const TICK: Duration = Duration::from_millis(5);
static LISTENERS: AtomicUsize = AtomicUsize::new(0);

/// Where there are no threads, the clock is read only between steps.
static TICKER: LazyLock<Option<Thread>> = LazyLock::new(|| {
    let tick = || {
        loop {
            if LISTENERS.load(Relaxed) == 0 {
                thread::park();
            }
            thread::sleep(TICK);
            EPOCH.fetch_add(1, Relaxed);
        }
    };
    let builder = thread::Builder::new().name("statesearch clock".into());
    Some(builder.spawn(tick).ok()?.thread().clone())
});

/// Keeps the epoch moving for as long as it lives.
pub(crate) struct Ticking(());

impl Ticking {
    pub(crate) fn start() -> Self {
        LISTENERS.fetch_add(1, Relaxed);
        TICKER.iter().for_each(Thread::unpark);
        Self(())
    }
}

impl Drop for Ticking {
    fn drop(&mut self) {
        LISTENERS.fetch_sub(1, Relaxed);
    }
}
