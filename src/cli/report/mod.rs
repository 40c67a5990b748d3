//! `--report`: the answer as a web page, with the plan played step by step.

mod file;
mod nonary;
mod pen;
mod santa;
mod wildfire;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use statesearch::puzzles::{Answer, Settings};
use statesearch::{Progress, Report, Status};

pub use file::write;

use crate::compare::Compared;
use crate::puzzle::Puzzle;
use crate::{interrupt, output};

/// The steps after which no colour in `pictures.css` changes any more.
const MAX_AGE: u32 = 10;

/// A puzzle that has a picture.
pub trait Pictured: Puzzle + Sized {
    /// The first words of the page's title.
    const NAME: &str;
    /// What the answer counts.
    const VALUE: &str;
    /// Whether the answer comes from one search, whose progress then makes a curve.
    const ONE_SEARCH: bool = true;

    fn picture(&self, answer: &Answer<Self::Plan>) -> Picture;

    /// The headline and the status beside it.
    fn verdict(&self, answer: &Answer<Self::Plan>) -> (String, Status) {
        (output::headline(self, answer), answer.status)
    }
}

/// What [`Report::animation`] plays.
pub struct Picture {
    /// The left, top, width and height of what is drawn.
    frame: [f64; 4],
    /// The fewest pixels to a unit at which the shapes can be told apart. Text sees to itself.
    min_scale: f64,
    /// SVG shapes. They hold numbers and fixed words, never a user's text.
    shapes: String,
    /// Each colour in CSS, and what it stands for.
    legend: Vec<(&'static str, String)>,
    captions: Vec<String>,
    /// Remarks, such as how a large puzzle was summarised.
    notes: Vec<String>,
}

/// The page of one search.
pub fn page<P: Pictured>(
    puzzle: &P,
    input: &str,
    answer: &Answer<P::Plan>,
    history: &[Progress],
) -> Report {
    with_answer(titled::<P>(input), puzzle, answer, history)
}

/// The page of the best answer, with the table of all.
pub fn comparison<P: Pictured>(puzzle: &P, input: &str, compared: &Compared<P::Plan>) -> Report {
    let report = titled::<P>(input).comparison(&compared.table);
    let report = compared.credit().into_iter().fold(report, Report::note);
    match &compared.best {
        Some((_, answer)) => with_answer(report, puzzle, answer, &[]),
        None => report,
    }
}

fn titled<P: Pictured>(input: &str) -> Report {
    Report::new(format!("{} · {input}", P::NAME)).value_name(P::VALUE)
}

fn with_answer<P: Pictured>(
    report: Report,
    puzzle: &P,
    answer: &Answer<P::Plan>,
    history: &[Progress],
) -> Report {
    let Picture {
        frame: [left, top, width, height],
        min_scale,
        shapes,
        legend,
        captions,
        notes,
    } = puzzle.picture(answer);
    let style = include_str!("pictures.css");
    let svg = format!(
        r#"<svg viewBox="{left} {top} {width} {height}" data-min-scale="{min_scale}" data-max-age="{MAX_AGE}" role="img" aria-label="{}"><style>{style}</style>{shapes}</svg>"#,
        P::NAME
    );
    let remark = match answer.status {
        Status::Stopped(_) => answer.bound.map(|bound| puzzle.bound(bound)),
        _ => (answer.stats.expanded == 0).then(|| puzzle.why_no_search(answer.answer).into()),
    };
    let (headline, status) = puzzle.verdict(answer);
    let report = report
        .headline(headline)
        .effort(status, &answer.stats, history)
        .animation(svg, captions)
        .legend(legend);
    remark.into_iter().chain(notes).fold(report, Report::note)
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
