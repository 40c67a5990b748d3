//! The progress of a search, kept for the curves on its page.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use statesearch::Progress;
use statesearch::puzzles::{Answer, Settings};

use super::picture::Pictured;
use crate::interrupt;

/// The reports of a running search.
#[derive(Clone)]
pub struct History {
    reports: Arc<Mutex<Vec<Progress>>>,
    began: Instant,
}

impl History {
    pub fn new() -> Self {
        History {
            reports: Arc::default(),
            began: Instant::now(),
        }
    }

    pub fn record(&self, progress: &Progress) {
        self.reports
            .lock()
            .expect("no holder panics")
            .push(*progress);
    }

    /// The curve that ends in `answer`.
    ///
    /// Reports cost time, so the search made few. One that ended before it had made enough is
    /// cheap to repeat with more.
    pub fn finish<P: Pictured>(
        self,
        puzzle: &P,
        settings: Settings,
        answer: &Answer<P::Plan>,
    ) -> Vec<Progress> {
        const SHORT: Duration = Duration::from_millis(500);
        if !P::ONE_SEARCH {
            return Vec::new();
        }
        let take = |history: &History| {
            std::mem::take(&mut *history.reports.lock().expect("no holder panics"))
        };
        let mut reports = take(&self);
        if self.began.elapsed() < SHORT && interrupt::cause().is_none() {
            let listener = self.clone();
            let closely = settings.on_progress(answer.stats.elapsed / 100, move |progress| {
                listener.record(progress)
            });
            if puzzle.solve(&closely).is_ok() && interrupt::cause().is_none() {
                reports = take(&self);
            }
        }
        reports.retain(|progress| progress.stats.expanded < answer.stats.expanded);
        let mut end = Progress::default();
        end.stats = answer.stats;
        [end.best, end.bound] =
            [answer.answer, answer.bound].map(|value| value.map(|value| value as f64));
        reports.push(end);
        reports
    }
}
