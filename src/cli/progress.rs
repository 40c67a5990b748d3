//! The progress line, on standard error and only if that is a terminal.

use std::time::Duration;

use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressStyle};
use statesearch::Progress;
use statesearch::puzzles::Settings;

use crate::puzzle::Filter;
use crate::report::History;

const INTERVAL: Duration = Duration::from_millis(100);

/// The line. Dropping it wipes it.
pub struct Line {
    bar: ProgressBar,
    filter: Filter,
}

impl Line {
    pub fn new(quiet: bool, filter: Filter) -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
        let bar = match quiet {
            true => ProgressBar::hidden(),
            false => ProgressBar::new_spinner().with_style(style.expect("the template is valid")),
        };
        Line { bar, filter }
    }

    /// `settings`, with their searches reporting to this line and to any `history`.
    pub fn follow(&self, settings: Settings, history: Option<History>) -> Settings {
        if self.bar.is_hidden() && history.is_none() {
            return settings;
        }
        // A puzzle may run many searches that are each too short to report.
        self.bar.enable_steady_tick(INTERVAL);
        let (bar, filter) = (self.bar.clone(), self.filter);
        settings.on_progress(INTERVAL, move |progress| {
            let progress = &filter.apply(*progress);
            bar.set_message(describe(progress));
            history.iter().for_each(|history| history.record(progress));
        })
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn describe(
    Progress {
        stats, best, bound, ..
    }: &Progress,
) -> String {
    let (states, bytes) = (HumanCount(stats.expanded), HumanBytes(stats.peak_bytes));
    let mut parts = vec![format!("{states} states"), bytes.to_string()];
    parts.extend(best.map(|best| format!("best {best}")));
    parts.extend(bound.map(|bound| format!("bound {bound}")));
    format!("{} (Ctrl-C prints the best so far)", parts.join(", "))
}
