//! The parts of a page, and the methods that add them.

use std::hash::Hash;

use minijinja::{Environment, context};
use serde::Serialize;

use super::chart::{self, Bars, Plot};
use super::table::Table;
use super::words::{clipped, tone};
use crate::analysis::check::CheckReport;
use crate::analysis::compare::Comparison;
use crate::analysis::graph::StateGraph;
use crate::analysis::text;
use crate::problem::Number;
use crate::runtime::{Census, Progress, Stats, Status};

/// A web page in one file, which loads nothing from the network. It needs the feature `report`.
///
/// [`Search::report`](crate::Search::report) solves a problem and begins its report. The methods
/// here add parts, or replace them when called again.
///
/// ```
/// use statesearch::{FewestMoves, Search};
///
/// let clock = FewestMoves::problem(0, |&hour, out| out.push("+5", (hour + 5) % 12), |&hour| hour == 1);
/// let html = Search::new(&clock)
///     .report("Five hours at a time")?
///     .graph(&Search::new(&clock).graph()?)
///     .check(&Search::new(&clock).check()?)
///     .to_html();
/// assert!(html.contains("Solved in 5 moves."));
/// # Ok::<(), statesearch::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a report does nothing until `to_html` is called"]
pub struct Report(pub(super) Page);

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Page {
    title: String,
    headline: String,
    notes: Vec<String>,
    effort: Option<Effort>,
    /// SVG markup, and the only field that is not escaped.
    picture: Option<String>,
    legend: Vec<(String, String)>,
    pub(super) steps: Vec<Step>,
    census: Option<(String, Option<Plot>)>,
    graph: Vec<Fact>,
    check: Option<(String, Vec<String>)>,
    comparison: Option<Table>,
    value_name: Option<String>,
}

type Fact = (&'static str, String);

#[derive(Clone, Debug, Serialize)]
struct Effort {
    status: String,
    tone: &'static str,
    facts: Vec<Fact>,
    totals: Option<Bars>,
    plots: Vec<Plot>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Step {
    pub(super) caption: String,
    /// Shown when there is no picture.
    pub(super) state: String,
}

impl Report {
    /// A page with a title and nothing else.
    pub fn new(title: impl AsRef<str>) -> Self {
        Self(Page {
            title: clipped(title),
            ..Page::default()
        })
    }

    /// Sets the answer, as a sentence at the top.
    pub fn headline(mut self, sentence: impl AsRef<str>) -> Self {
        self.0.headline = clipped(sentence);
        self
    }

    /// Adds one more remark under the headline.
    pub fn note(mut self, sentence: impl AsRef<str>) -> Self {
        self.0.notes.push(clipped(sentence));
        self
    }

    /// Shows how a search ended and what it cost. `history` holds any number of its reports to
    /// [`on_progress`](crate::Search::on_progress), which are drawn as curves.
    pub fn effort(mut self, status: Status, stats: &Stats, history: &[Progress]) -> Self {
        let counts = [
            ("generated", stats.generated),
            ("expanded", stats.expanded),
            ("stored", stats.stored),
        ];
        let totals = counts.map(|(name, count)| (name.into(), Some(count), text::count(count)));
        let has_searched = stats.expanded > 0;
        self.0.effort = Some(Effort {
            status: match status {
                Status::Stopped(_) => format!("not proved: {status}"),
                _ => status.to_string(),
            },
            tone: tone(status),
            facts: vec![
                ("Strategy", stats.strategy.to_string()),
                ("Time", text::time(stats.elapsed)),
                ("States expanded", text::count(stats.expanded)),
                ("Peak memory", text::bytes(stats.peak_bytes)),
            ],
            totals: Bars::new("States in all", totals).filter(|_| has_searched),
            plots: chart::history(if has_searched { history } else { &[] }),
        });
        self
    }

    /// Plays a picture step by step, with one caption for each step from 0. An empty caption
    /// leaves its step out of the list.
    ///
    /// `svg` is an `<svg>` element. It is markup and goes into the page as it is, so escape any
    /// text in it that you do not trust. These attributes animate its parts:
    ///
    /// - `data-from="3"` hides a part before step 3, and sets its CSS property `--age` to the
    ///   steps since then;
    /// - `data-places="0,0 40,0 40,25"` moves it to one place after another;
    /// - `data-pinned="left"` or `"top"` keeps it in view while the picture scrolls. If it runs
    ///   along that edge, it is an axis, and keeps its size when the picture is zoomed;
    /// - `data-until="90"` lets a `<text>` of an axis slide as far as that to stay in view.
    ///
    /// A picture with a `viewBox` can be zoomed, and opens large enough to read its text. The
    /// `<svg>` itself may have `data-min-scale="2"`, to open with at least that many pixels to a
    /// unit, and `data-max-age="10"`, which caps `--age` and so speeds up a picture of many parts.
    pub fn animation(
        mut self,
        svg: impl Into<String>,
        captions: impl IntoIterator<Item: AsRef<str>>,
    ) -> Self {
        let step = |caption| Step {
            caption: clipped(caption),
            state: String::new(),
        };
        self.0.steps = captions.into_iter().map(step).collect();
        self.0.picture = Some(svg.into());
        self
    }

    /// Explains the picture's colours under it. Each entry is a CSS colour or gradient, and what
    /// it stands for.
    pub fn legend(
        mut self,
        entries: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Self {
        let entry = |(colour, meaning)| (clipped(colour), clipped(meaning));
        self.0.legend = entries.into_iter().map(entry).collect();
        self
    }

    /// Charts the states at each depth.
    pub fn census(mut self, census: &Census) -> Self {
        let mut summary = format!(
            "{} states in {} layers",
            text::count(census.total()),
            text::count(census.per_depth.len())
        );
        summary.extend(census.stopped.map(|limit| format!(", stopped by {limit}")));
        let layers = (0..)
            .zip(&census.per_depth)
            .map(|(depth, &states)| (f64::from(depth), states as f64));
        self.0.census = Some((
            summary,
            Plot::new(
                "States at each depth",
                "moves from the start",
                [("states", layers.collect())],
            ),
        ));
        self
    }

    /// Shows the size of the graph, its optimal solutions, dead ends and hardest start.
    pub fn graph<S: Clone + Eq + Hash, M: Clone, V: Number>(
        mut self,
        graph: &StateGraph<S, M, V>,
    ) -> Self {
        let solutions =
            graph
                .count_optimal()
                .map_or("endless".into(), |count| match count.to_string() {
                    digits if digits.len() > 15 => {
                        format!("{}.{}e{}", &digits[..1], &digits[1..4], digits.len() - 1)
                    }
                    digits => text::count(digits),
                });
        let hardest = match graph.hardest_start() {
            Ok(solution) => solution.map_or("none".into(), |solution| solution.value.to_string()),
            Err(_) => "overflows".into(),
        };
        self.0.graph = vec![
            ("States", text::count(graph.state_count())),
            ("Moves", text::count(graph.petgraph().edge_count())),
            ("Optimal solutions", solutions),
            ("Dead ends", text::count(graph.dead_ends().count())),
            ("Hardest start", hardest),
        ];
        self
    }

    /// Lists the findings of a model check.
    pub fn check<S, M>(mut self, report: &CheckReport<S, M>) -> Self {
        self.0.check = Some((
            report.summary(),
            report.findings.iter().map(ToString::to_string).collect(),
        ));
        self
    }

    /// Shows the strategies side by side, and marks the [`winner`](Comparison::winner). Only those
    /// that finished are ranked in the charts.
    pub fn comparison<V: Number>(mut self, comparison: &Comparison<V>) -> Self {
        self.0.comparison = Some(Table::new(comparison));
        self
    }

    /// Says what a solution's value counts, such as "seconds", for the heading of its column in
    /// the [`comparison`](Self::comparison).
    pub fn value_name(mut self, name: impl AsRef<str>) -> Self {
        self.0.value_name = Some(clipped(name));
        self
    }

    /// The page.
    #[must_use]
    pub fn to_html(&self) -> String {
        let values = context! {
            page => self.0,
            style => include_str!("page.css"),
            script => concat!(
                include_str!("stage.js"),
                include_str!("pins.js"),
                include_str!("viewer.js"),
                include_str!("player.js"),
            ),
        };
        // The name's ending turns escaping on.
        let html =
            Environment::new().render_named_str("page.html", include_str!("page.html"), values);
        html.expect("the template is valid for any page")
    }
}
