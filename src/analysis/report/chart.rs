//! The geometry of charts. Lengths are fractions of the drawing area, which the template sizes.

use serde::Serialize;

use crate::runtime::Progress;

/// A longer curve is thinned to about this many points.
const MAX_POINTS: usize = 400;

type Points = Vec<(f64, f64)>;

/// Counts as horizontal bars.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Bars {
    title: &'static str,
    /// A name, a length if the count is final, and a label.
    rows: Vec<(String, Option<f64>, String)>,
}

impl Bars {
    /// A chart of names, counts and labels, unless no bar would have a length.
    pub(super) fn new(
        title: &'static str,
        counts: impl IntoIterator<Item = (String, Option<u64>, String)>,
    ) -> Option<Self> {
        let counts: Vec<_> = counts.into_iter().collect();
        let longest = counts.iter().filter_map(|row| row.1).max();
        let longest = longest.filter(|&count| count > 0)? as f64;
        let rows = counts
            .into_iter()
            .map(|(name, count, label)| (name, count.map(|count| count as f64 / longest), label));
        Some(Self {
            title,
            rows: rows.collect(),
        })
    }
}

/// Curves on shared axes.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Plot {
    title: &'static str,
    x_name: &'static str,
    x_ticks: Vec<(f64, String)>,
    y_ticks: Vec<(f64, String)>,
    curves: Vec<(&'static str, Points)>,
}

impl Plot {
    /// A chart, unless it would show nothing but zeros.
    pub(super) fn new(
        title: &'static str,
        x_name: &'static str,
        curves: impl IntoIterator<Item = (&'static str, Points)>,
    ) -> Option<Self> {
        let curves: Vec<_> = curves
            .into_iter()
            .filter(|(_, points)| !points.is_empty())
            .collect();
        let points = curves.iter().flat_map(|(_, points)| points);
        points.clone().find(|at| at.1 != 0.0)?;
        let (x, y) = (
            Axis::over(points.clone().map(|at| at.0)),
            Axis::over(points.map(|at| at.1)),
        );
        let placed = |points: &Points| {
            let thinned = points
                .iter()
                .step_by(points.len().div_ceil(MAX_POINTS))
                .chain(points.last());
            thinned.map(|at| (x.place(at.0), y.place(at.1))).collect()
        };
        let curves = curves
            .iter()
            .map(|(name, points)| (*name, placed(points)))
            .collect();
        Some(Self {
            title,
            x_name,
            x_ticks: x.ticks(),
            y_ticks: y.ticks(),
            curves,
        })
    }
}

/// The charts of a search's reports.
pub(super) fn history(history: &[Progress]) -> Vec<Plot> {
    let curve = |value: fn(&Progress) -> Option<f64>| -> Points {
        let point = |progress| Some((progress, value(progress).filter(|y| y.is_finite())?));
        history
            .iter()
            .filter_map(point)
            .map(|(progress, y)| (progress.stats.expanded as f64, y))
            .collect()
    };
    let growth = [
        (
            "generated",
            curve(|progress| Some(progress.stats.generated as f64)),
        ),
        (
            "stored",
            curve(|progress| Some(progress.stats.stored as f64)),
        ),
    ];
    let values = [
        ("bound", curve(|progress| progress.bound)),
        ("best so far", curve(|progress| progress.best)),
    ];
    let plots = [
        ("Growth of the search", growth),
        ("Closing in on the optimum", values),
    ]
    .into_iter();
    let drawable = plots.filter(|(_, curves)| curves.iter().any(|(_, points)| points.len() > 1));
    drawable
        .filter_map(|(title, curves)| Plot::new(title, "states expanded", curves))
        .collect()
}

/// A range that holds zero and ends on round numbers: `first` to `last` times `step`.
struct Axis {
    step: f64,
    first: f64,
    last: f64,
}

impl Axis {
    fn over(values: impl Iterator<Item = f64> + Clone) -> Self {
        let (low, high) = (
            values.clone().fold(0.0, f64::min),
            values.clone().fold(0.0, f64::max),
        );
        let finest = if values.into_iter().all(|value| value.fract() == 0.0) {
            1.0
        } else {
            1e-300
        };
        let rough = (high / 5.0 - low / 5.0).max(finest);
        let power = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|digit| digit * power)
            .into_iter()
            .find(|&step| step >= rough)
            .unwrap_or(10.0 * power);
        let first = (low / step).floor();
        Self {
            step,
            first,
            last: (high / step).ceil().max(first + 1.0),
        }
    }

    fn place(&self, value: f64) -> f64 {
        (value / self.step - self.first) / (self.last - self.first)
    }

    fn ticks(&self) -> Vec<(f64, String)> {
        let values = (self.first as i32..=self.last as i32).map(|tick| f64::from(tick) * self.step);
        values
            .map(|value| (self.place(value), short(value)))
            .collect()
    }
}

/// `2.5M`. Going through `f32` drops the digits that are only rounding.
fn short(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        1e12.. | ..1e-3 => format!("{value:.1e}"),
        1e9.. => format!("{}G", (value / 1e9) as f32),
        1e6.. => format!("{}M", (value / 1e6) as f32),
        1e3.. => format!("{}k", (value / 1e3) as f32),
        _ => (value as f32).to_string(),
    }
}
