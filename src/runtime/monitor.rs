//! Runs a loop in steps, and between them keeps the limits and reports progress.

use std::time::Duration;

use web_time::Instant;

use super::account::Account;
use super::context::Context;
use super::error::Halt;
use super::limit::Limit;
use super::outcome::{Progress, Stats};
use super::strategy::Strategy;
use super::watch::{CancelToken, Ticking, Watch};

/// What a search may use.
#[derive(Clone, Debug)]
pub(crate) struct Limits {
    pub(crate) threads: usize,
    pub(crate) time: Option<Duration>,
    pub(crate) memory: u64,
    pub(crate) states: u64,
    pub(crate) cancel: Option<CancelToken>,
}

impl Default for Limits {
    #[inline]
    fn default() -> Self {
        Self {
            threads: usize::MAX,
            time: None,
            memory: u64::MAX,
            states: u64::MAX,
            cancel: None,
        }
    }
}

/// The user's progress callback.
pub(crate) struct Reporter<'a> {
    pub(crate) interval: Duration,
    pub(crate) callback: Box<dyn FnMut(&Progress) + Send + 'a>,
}

/// The longest step while something waits on the clock: long enough to hide the cost of a step, and
/// short enough to feel immediate.
const STEP: Duration = Duration::from_millis(20);

/// A loop, as the monitor sees it. It has finished when it returns `Ok`.
type Work<'w> = &'w mut dyn FnMut(&mut Context) -> Result<(), Halt>;

pub(crate) struct Monitor<'a> {
    pub(crate) limits: Limits,
    pub(crate) cx: Context,
    pub(crate) strategy: Strategy,
    reporter: Option<Reporter<'a>>,
    /// Time spent inside steps, and its value at the last report.
    elapsed: Duration,
    reported: Duration,
    /// The expansions of the last step that was sized by the clock, and the seconds that each took.
    pace: (u64, f64),
}

impl<'a> Monitor<'a> {
    pub(crate) fn new(limits: Limits, strategy: Strategy, reporter: Option<Reporter<'a>>) -> Self {
        let account = Account::new(limits.memory);
        Self {
            cx: Context::new(account, Watch::default(), limits.threads),
            limits,
            strategy,
            reporter,
            elapsed: Duration::ZERO,
            reported: Duration::ZERO,
            pace: (0, 0.0),
        }
    }

    /// Lets `work` go on for about `slice`, or less if something else waits on the clock. Returns
    /// whether it has finished. `work` runs even if a limit has struck, and must poll.
    pub(crate) fn step(&mut self, slice: Option<Duration>, work: Work) -> Result<bool, Halt> {
        let began = Instant::now();
        let left = self
            .limits
            .time
            .map(|time| time.saturating_sub(self.elapsed));
        let interval = self.reporter.as_ref().map(|reporter| reporter.interval);
        // Only half, since the next states may be slower than the last.
        let waits = [slice, left, interval].into_iter().flatten();
        let slice = waits.min().map(|wait| STEP.min(wait / 2));
        let _ticking = slice.map(|_| Ticking::start());

        let cx = &mut self.cx;
        let deadline = left.and_then(|left| began.checked_add(left));
        let pause = slice.map(|slice| began + 2 * slice);
        cx.watch = Watch::new(deadline, self.limits.cancel.clone(), pause);
        cx.account.set_limit(self.limits.memory);
        (cx.since, cx.until) = (cx.expanded, self.limits.states);
        if let Some(slice) = slice {
            let (last, each) = self.pace;
            let fitting = ((slice.as_secs_f64() / each) as u64).min(8 * last).max(1);
            cx.until = cx.until.min(cx.expanded + fitting);
        }

        let result = work(cx);
        let took = began.elapsed();
        self.elapsed += took;
        if slice.is_some() {
            let done = cx.expanded.saturating_sub(cx.since);
            // A step that ended early says nothing against the size of the last.
            let size = if cx.expanded < cx.until {
                done.max(self.pace.0)
            } else {
                done
            };
            self.pace = (size, took.as_secs_f64() / done.max(1) as f64);
        }
        match result {
            Err(Halt::Pause) if cx.expanded >= self.limits.states => Err(Limit::States.into()),
            Err(Halt::Pause) => Ok(false),
            result => result.map(|()| true),
        }
    }

    /// Steps until `work` has finished, and reports progress on the way.
    pub(crate) fn run(&mut self, work: Work) -> Result<(), Halt> {
        while !self.step(None, work)? {
            self.report(None, self.cx.bound);
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn report_is_due(&self) -> bool {
        self.reporter
            .as_ref()
            .is_some_and(|reporter| self.elapsed - self.reported >= reporter.interval)
    }

    /// Calls the progress callback, if it is time.
    pub(crate) fn report(&mut self, best: Option<f64>, bound: Option<f64>) {
        let stats = self.stats();
        if self.report_is_due()
            && let Some(reporter) = &mut self.reporter
        {
            self.reported = self.elapsed;
            (reporter.callback)(&Progress { stats, best, bound });
        }
    }

    #[inline]
    pub(crate) fn stats(&self) -> Stats {
        Stats {
            expanded: self.cx.expanded,
            generated: self.cx.generated,
            stored: self.cx.stored,
            peak_bytes: self.cx.account.peak(),
            elapsed: self.elapsed,
            strategy: self.strategy,
        }
    }
}
