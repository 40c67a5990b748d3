//! Runs a loop in steps, and between them keeps the limits and reports progress.

use std::time::Duration;

use web_time::Instant;

use super::watch::Ticking;
use super::{Budget, CancelToken, Context, Halt, Limit, Progress, Stats, Strategy, Watch, Workers};

/// Whether a loop has more to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    Running,
    Finished,
    /// The problem has turned out not to suit the loop, and another must take over.
    Unsuited,
}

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

/// Long enough to hide the cost of a step, and short enough to feel immediate.
const STEP: Duration = Duration::from_millis(20);

pub(crate) struct Monitor<'a> {
    pub(crate) limits: Limits,
    pub(crate) cx: Context,
    /// Memory that was taken before the first step, and is still to be charged.
    pub(crate) unpaid: u64,
    strategy: Strategy,
    reporter: Option<Reporter<'a>>,
    /// Time spent inside steps, and its value at the last report.
    elapsed: Duration,
    reported: Duration,
    /// How many states fill a step, going by the last one.
    pace: u64,
}

impl<'a> Monitor<'a> {
    #[inline]
    pub(crate) fn new(limits: Limits, strategy: Strategy, reporter: Option<Reporter<'a>>) -> Self {
        let cx = Context {
            budget: Budget::new(limits.memory),
            watch: Watch::default(),
            workers: Workers::new(limits.threads),
            until: 0,
            eager: false,
            expanded: 0,
            generated: 0,
            stored: 0,
        };
        Self {
            limits,
            cx,
            unpaid: 0,
            strategy,
            reporter,
            elapsed: Duration::ZERO,
            reported: Duration::ZERO,
            pace: 1,
        }
    }

    /// Lets `advance` work for a while: briefly if `brief` or if something waits on the clock, and
    /// otherwise up to the state limit.
    pub(crate) fn step(
        &mut self,
        brief: bool,
        advance: &mut dyn FnMut(&mut Context) -> Result<Flow, Halt>,
    ) -> Result<Flow, Halt> {
        let Limits {
            time,
            memory,
            states,
            ref cancel,
            ..
        } = self.limits;
        let began = Instant::now();
        let deadline = time.and_then(|time| began.checked_add(time.saturating_sub(self.elapsed)));
        let paced = brief || time.is_some() || self.reporter.is_some();
        let _ticking = paced.then(Ticking::start);
        self.cx.watch = Watch::new(deadline, cancel.clone(), paced.then(|| began + 2 * STEP));
        self.cx.watch.check()?;
        self.cx.budget.limit = memory;
        self.cx.budget.charge(self.unpaid)?;
        self.unpaid = 0;
        let before = self.cx.expanded;
        self.cx.until = if paced {
            states.min(before + self.pace)
        } else {
            states
        };

        let flow = advance(&mut self.cx);

        let took = began.elapsed();
        self.elapsed += took;
        if paced {
            let wanted = self
                .reporter
                .as_ref()
                .map_or(STEP, |reporter| STEP.min(reporter.interval / 2));
            let done = self.cx.expanded.saturating_sub(before);
            let fitting = done as f64 * wanted.as_secs_f64() / took.as_secs_f64();
            // Work that the deadline cut short may be done again, so the next try is smaller.
            let most = if matches!(flow, Err(Halt::Limit(Limit::Time))) {
                done / 2
            } else {
                self.pace * 8
            };
            self.pace = (fitting as u64).min(most).max(1);
        }
        match flow? {
            Flow::Running if self.cx.expanded >= states => Err(Limit::States.into()),
            flow => Ok(flow),
        }
    }

    /// Steps until `advance` has finished, and reports progress on the way.
    pub(crate) fn run(
        &mut self,
        advance: &mut dyn FnMut(&mut Context) -> Result<Flow, Halt>,
    ) -> Result<(), Halt> {
        while self.step(false, advance)? == Flow::Running {
            self.report(None, None);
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
        let progress = Progress {
            stats: self.stats(),
            best,
            bound,
        };
        if self.report_is_due()
            && let Some(reporter) = &mut self.reporter
        {
            self.reported = self.elapsed;
            (reporter.callback)(&progress);
        }
    }

    #[inline]
    pub(crate) fn stats(&self) -> Stats {
        Stats {
            expanded: self.cx.expanded,
            generated: self.cx.generated,
            stored: self.cx.stored,
            peak_bytes: self.cx.budget.peak(),
            elapsed: self.elapsed,
            strategy: self.strategy,
        }
    }
}
