//! How to search, apart from what to search.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use crate::{CancelToken, Limit, Problem, Progress, Search, Strategy};

/// In all three puzzles very many paths lead to each state, and IDA* would walk
/// every one of them without a memo. This one takes a few megabytes.
const IDA_MEMO_SLOTS: usize = 1 << 16;

type Listener = Arc<dyn Fn(&Progress) + Send + Sync>;

/// The options of a [`Search`], kept apart from any problem, because solving
/// one puzzle may take many searches.
///
/// ```
/// use std::time::Duration;
/// use statesearch::Strategy;
/// use statesearch::puzzles::Settings;
///
/// let settings = Settings::new()
///     .strategy(Strategy::AStar)
///     .time_limit(Duration::from_secs(2));
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Settings {
    strategy: Strategy,
    threads: Option<usize>,
    time_limit: Option<Duration>,
    memory_limit: Option<u64>,
    cancel_token: Option<CancelToken>,
    progress: Option<(Duration, Listener)>,
    /// When the time limit began to run.
    started: Option<Instant>,
}

impl Settings {
    /// The automatic strategy on all cores, with no limit but the memory that is free.
    pub fn new() -> Self {
        Settings::default()
    }

    /// See [`Search::strategy`].
    pub fn strategy(mut self, strategy: Strategy) -> Self {
        self.strategy = strategy;
        self
    }

    /// See [`Search::threads`].
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// The time for one puzzle, however many searches that takes.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = Some(limit);
        self
    }

    /// See [`Search::memory_limit`]. It applies to each search.
    pub fn memory_limit(mut self, bytes: u64) -> Self {
        self.memory_limit = Some(bytes);
        self
    }

    /// See [`Search::cancel_token`].
    pub fn cancel_token(mut self, token: CancelToken) -> Self {
        self.cancel_token = Some(token);
        self
    }

    /// See [`Search::on_progress`]. Each report is of the search that is running.
    pub fn on_progress(
        mut self,
        interval: Duration,
        listener: impl Fn(&Progress) + Send + Sync + 'static,
    ) -> Self {
        self.progress = Some((interval, Arc::new(listener)));
        self
    }

    /// A search of `problem` with these settings.
    pub fn search<'a, P: Problem>(&'a self, problem: &'a P) -> Search<'a, P> {
        let mut search = Search::new(problem).strategy(self.strategy);
        if self.strategy == Strategy::IdaStar {
            search = search.memo_slots(IDA_MEMO_SLOTS);
        }
        if let Some(threads) = self.threads {
            search = search.threads(threads);
        }
        if let Some(left) = self.time_left() {
            search = search.time_limit(left);
        }
        if let Some(bytes) = self.memory_limit {
            search = search.memory_limit(bytes);
        }
        if let Some(token) = &self.cancel_token {
            search = search.cancel_token(token.clone());
        }
        if let Some((interval, listener)) = &self.progress {
            search = search.on_progress(*interval, |progress| listener(progress));
        }
        search
    }

    /// A copy whose searches share one time limit, which runs from now unless
    /// it is running already. Each puzzle's `solve` begins with this.
    pub(crate) fn started(&self) -> Settings {
        Settings {
            started: self.started.or_else(|| Some(Instant::now())),
            ..self.clone()
        }
    }

    /// The limit that has ended the work, for checks between searches.
    pub(crate) fn limit_reached(&self) -> Option<Limit> {
        if (self.cancel_token.as_ref()).is_some_and(CancelToken::is_cancelled) {
            return Some(Limit::Cancelled);
        }
        (self.time_left()?.is_zero()).then_some(Limit::Time)
    }

    pub(crate) fn chosen_strategy(&self) -> Strategy {
        self.strategy
    }

    pub(crate) fn max_bytes(&self) -> u64 {
        self.memory_limit.unwrap_or(u64::MAX)
    }

    fn time_left(&self) -> Option<Duration> {
        let limit = self.time_limit?;
        let spent = self.started.map_or(Duration::ZERO, |start| start.elapsed());
        Some(limit.saturating_sub(spent))
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings")
            .field("strategy", &self.strategy)
            .field("threads", &self.threads)
            .field("time_limit", &self.time_limit)
            .field("memory_limit", &self.memory_limit)
            .finish_non_exhaustive()
    }
}
