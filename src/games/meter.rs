//! Keeps a solver's limits, counts its work and reports its progress.
//!
//! A `Monitor` does that between the steps of a loop that can pause. No solver is ever resumed, so here
//! it happens inside the poll.

use web_time::Instant;

use crate::runtime::{Account, Halt, Limit, Limits, Progress, Reporter, Stats, Ticking, Watch};

pub(super) struct Meter<'a> {
    pub(super) account: Account,
    pub(super) watch: Watch,
    pub(super) stats: Stats,
    state_limit: u64,
    polls: u16,
    began: Instant,
    reported: Instant,
    reporter: Option<Reporter<'a>>,
    _ticking: Option<Ticking>,
}

impl<'a> Meter<'a> {
    #[inline]
    pub(super) fn new(limits: Limits, reporter: Option<Reporter<'a>>) -> Self {
        let began = Instant::now();
        let deadline = limits.time.and_then(|time| began.checked_add(time));
        Self {
            account: Account::new(limits.memory),
            watch: Watch::new(deadline, limits.cancel, None),
            stats: Stats::default(),
            state_limit: limits.states,
            polls: 0,
            began,
            reported: began,
            _ticking: (deadline.is_some() || reporter.is_some()).then(Ticking::start),
            reporter,
        }
    }

    #[inline]
    pub(super) fn poll(&mut self) -> Result<(), Halt> {
        // The count serves where there is no thread to tick.
        self.polls = self.polls.wrapping_add(1);
        if self.polls != 0 && self.watch.is_quiet() {
            return Ok(());
        }
        self.look_closer()
    }

    /// Counts an expansion, if the limits allow one.
    #[inline]
    pub(super) fn expand(&mut self) -> Result<(), Halt> {
        self.poll()?;
        if self.stats.expanded >= self.state_limit {
            return Err(Limit::States.into());
        }
        self.stats.expanded += 1;
        Ok(())
    }

    #[cold]
    #[inline]
    fn look_closer(&mut self) -> Result<(), Halt> {
        if let Some(mut reporter) = self.reporter.take() {
            if self.reported.elapsed() >= reporter.interval {
                (reporter.callback)(&Progress {
                    stats: self.stats(),
                    ..Progress::default()
                });
                self.reported = Instant::now();
            }
            self.reporter = Some(reporter);
        }
        Ok(self.watch.check()?)
    }

    /// Notes that the solver holds this many states.
    #[inline]
    pub(super) fn hold(&mut self, states: usize) {
        self.stats.stored = self.stats.stored.max(states as u64);
    }

    #[inline]
    pub(super) fn stats(&self) -> Stats {
        Stats {
            peak_bytes: self.account.peak(),
            elapsed: self.began.elapsed(),
            ..self.stats
        }
    }
}
