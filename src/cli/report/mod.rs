//! `--report`: the answer as a web page, with the plan played step by step.

mod file;
mod nonary;
mod santa;
mod wildfire;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use statesearch::puzzles::{Answer, Settings};
use statesearch::{Progress, Report, Status};

pub use file::write;

use crate::puzzle::Puzzle;
use crate::{interrupt, output};

/// A puzzle that has a picture.
pub trait Pictured: Puzzle {
    /// The first words of the page's title.
    const NAME: &str;
    /// Whether the answer comes from one search, whose progress then makes a curve.
    const ONE_SEARCH: bool = true;

    fn picture(&self, answer: &Answer<Self::Plan>) -> Picture;
}

/// What [`Report::animation`] plays.
pub struct Picture {
    /// The left, top, width and height of what is drawn.
    frame: [f64; 4],
    /// SVG shapes. They hold numbers and fixed words, never a user's text.
    shapes: String,
    captions: Vec<String>,
    /// Remarks, such as how a large puzzle was summarised.
    notes: Vec<String>,
}

pub fn page<P: Pictured>(
    puzzle: &P,
    input: &str,
    answer: &Answer<P::Plan>,
    history: &[Progress],
) -> Report {
    let Picture {
        frame: [left, top, width, height],
        shapes,
        captions,
        notes,
    } = puzzle.picture(answer);
    let style = include_str!("pictures.css");
    let svg = format!(
        r#"<svg viewBox="{left} {top} {width} {height}" role="img" aria-label="{}"><style>{style}</style>{shapes}</svg>"#,
        P::NAME
    );
    let bound = answer
        .bound
        .filter(|_| matches!(answer.status, Status::Stopped(_)));
    let report = Report::new(format!("{} · {input}", P::NAME))
        .headline(output::headline(puzzle, answer))
        .effort(answer.status, &answer.stats, history)
        .animation(svg, captions);
    bound
        .map(|bound| puzzle.bound(bound))
        .into_iter()
        .chain(notes)
        .fold(report, Report::note)
}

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
