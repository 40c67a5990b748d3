//! Tables of distances from TSPLIB files.

use std::collections::HashMap;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};

use super::model::MOST_CITIES;

/// The distance between two points, as a whole number.
type Metric = fn(&[f64], &[f64]) -> f64;

/// The words of each keyword's value or section, with their line numbers.
struct Entries<'a>(HashMap<&'a str, Vec<(usize, &'a str)>>);

impl<'a> Entries<'a> {
    fn new(text: &'a str) -> Self {
        let (mut entries, mut key) = (HashMap::<_, Vec<_>>::new(), "");
        let lines = text.lines().flat_map(|line| line.split('\r'));
        for (number, mut line) in (1..).zip(lines.map(str::trim)) {
            if line.starts_with(|c: char| c.is_ascii_uppercase()) {
                (key, line) = line.split_once(':').unwrap_or((line, ""));
            }
            let words = line.split_whitespace().map(|word| (number, word));
            entries.entry(key.trim()).or_default().extend(words);
        }
        Self(entries)
    }

    fn words(&self, key: &str) -> Result<&[(usize, &'a str)]> {
        let words = self.0.get(key).filter(|words| !words.is_empty());
        Ok(words.with_context(|| format!("found no {key}, expected a TSPLIB file"))?)
    }

    fn numbers<T: FromStr>(&self, key: &str, count: usize, kind: &str) -> Result<Vec<T>> {
        let parse = |&(line, word): &(usize, &str)| {
            let complaint = || format!("line {line}: found {word:.20}, expected {kind}");
            word.parse().ok().with_context(complaint)
        };
        let numbers: Vec<T> = self.words(key)?.iter().map(parse).collect::<Result<_>>()?;
        let found = numbers.len();
        ensure!(
            found == count,
            "found {found} numbers in {key}, expected {count}"
        );
        Ok(numbers)
    }
}

/// The distance from each city to each other.
pub fn parse(text: &str) -> Result<Vec<Vec<u32>>> {
    let entries = Entries::new(text);
    let (line, kind) = entries.words("TYPE")?[0];
    ensure!(
        ["TSP", "ATSP"].contains(&kind),
        "line {line}: found {kind:.20}, expected TSP or ATSP"
    );
    ensure!(
        !entries.0.contains_key("FIXED_EDGES_SECTION"),
        "found fixed edges, expected none"
    );
    let cities: usize = entries.numbers("DIMENSION", 1, "a whole number")?[0];
    ensure!(
        (1..=MOST_CITIES).contains(&cities),
        "found {cities} cities, expected 1 to {MOST_CITIES}"
    );
    let (line, kind) = entries.words("EDGE_WEIGHT_TYPE")?[0];
    let (axes, metric): (usize, Metric) = match kind {
        "EXPLICIT" => return explicit(&entries, cities),
        "EUC_2D" => (2, |a, b| euclidean([a[0], a[1]], [b[0], b[1]]).into()),
        "EUC_3D" => (3, |a, b| squared(a, b).sqrt().round()),
        "CEIL_2D" => (2, |a, b| squared(a, b).sqrt().ceil()),
        "MAN_2D" => (2, manhattan),
        "MAN_3D" => (3, manhattan),
        "MAX_2D" => (2, maximum),
        "MAX_3D" => (3, maximum),
        "ATT" => (2, |a, b| (squared(a, b) / 10.0).sqrt().ceil()),
        "GEO" => (2, geographic),
        _ => bail!(
            "line {line}: found {kind:.20}, expected EXPLICIT, GEO, ATT, CEIL_2D, \
             or EUC, MAN or MAX with _2D or _3D"
        ),
    };
    let points = points(&entries, cities, axes)?;
    let distance = |from: usize, to: usize| {
        let distance = metric(&points[from], &points[to]);
        u32::try_from(distance as u64).ok().with_context(|| {
            let (from, to) = (from + 1, to + 1);
            format!("found the distance {distance} from {from} to {to}, expected under 2^32")
        })
    };
    let row = |from| (0..cities).map(|to| distance(from, to)).collect();
    (0..cities).map(row).collect()
}

/// The coordinates of each city, in the order of the cities' numbers.
fn points(entries: &Entries, cities: usize, axes: usize) -> Result<Vec<Vec<f64>>> {
    const KEY: &str = "NODE_COORD_SECTION";
    let numbers: Vec<f64> = entries.numbers(KEY, (1 + axes) * cities, "a number")?;
    let labels = entries.words(KEY)?.iter().step_by(1 + axes);
    let mut points = vec![Vec::new(); cities];
    for (row, (line, label)) in numbers.chunks(1 + axes).zip(labels) {
        let city = (0..cities)
            .find(|&city| (city + 1) as f64 == row[0])
            .with_context(|| {
                format!("line {line}: found the city {label:.20}, expected 1 to {cities}")
            })?;
        ensure!(
            points[city].is_empty(),
            "line {line}: found the city {label:.20} twice, expected each once"
        );
        if let Some(huge) = row.iter().find(|number| !(-1e9..=1e9).contains(*number)) {
            bail!("found the coordinate {huge:e} in line {line}, expected -1e9 to 1e9");
        }
        points[city] = row[1..].to_vec();
    }
    Ok(points)
}

/// The distances between `points`.
pub fn table(points: &[[f64; 2]], metric: fn([f64; 2], [f64; 2]) -> u32) -> Vec<Vec<u32>> {
    let row = |&from| points.iter().map(|&to| metric(from, to)).collect();
    points.iter().map(row).collect()
}

fn explicit(entries: &Entries, cities: usize) -> Result<Vec<Vec<u32>>> {
    let (line, format) = entries.words("EDGE_WEIGHT_FORMAT")?[0];
    // One triangle by columns is the other by rows.
    let is_listed: fn(&(usize, usize)) -> bool = match format {
        "FULL_MATRIX" => |_| true,
        "UPPER_ROW" | "LOWER_COL" => |(row, column)| row < column,
        "LOWER_ROW" | "UPPER_COL" => |(row, column)| row > column,
        "UPPER_DIAG_ROW" | "LOWER_DIAG_COL" => |(row, column)| row <= column,
        "LOWER_DIAG_ROW" | "UPPER_DIAG_COL" => |(row, column)| row >= column,
        _ => bail!("line {line}: found {format:.20}, expected FULL_MATRIX or a triangle"),
    };
    let cells = (0..cities * cities)
        .map(|i| (i / cities, i % cities))
        .filter(is_listed);
    let count = cells.clone().count();
    let weights = entries.numbers(
        "EDGE_WEIGHT_SECTION",
        count,
        "a distance from 0 to 2^32 - 1",
    )?;
    let mut distance = vec![vec![0; cities]; cities];
    for ((row, column), weight) in cells.zip(weights) {
        distance[row][column] = weight;
        if !is_listed(&(column, row)) {
            distance[column][row] = weight;
        }
    }
    Ok(distance)
}

pub fn euclidean(a: [f64; 2], b: [f64; 2]) -> u32 {
    (a[0] - b[0]).hypot(a[1] - b[1]).round() as u32
}

fn gaps(a: &[f64], b: &[f64]) -> impl Iterator<Item = f64> {
    a.iter().zip(b).map(|(a, b)| (a - b).abs())
}

fn squared(a: &[f64], b: &[f64]) -> f64 {
    gaps(a, b).map(|gap| gap * gap).sum()
}

fn manhattan(a: &[f64], b: &[f64]) -> f64 {
    gaps(a, b).sum::<f64>().round()
}

fn maximum(a: &[f64], b: &[f64]) -> f64 {
    gaps(a, b).fold(0.0, f64::max).round()
}

/// Kilometres between two places whose latitude and longitude are written as degrees.minutes.
#[expect(
    clippy::approx_constant,
    reason = "the published optima use this value of pi"
)]
fn geographic(a: &[f64], b: &[f64]) -> f64 {
    let radians = |angle: f64| 3.141592 * (angle.trunc() + angle.fract() * 5.0 / 3.0) / 180.0;
    let (a, b) = ([a[0], a[1]].map(radians), [b[0], b[1]].map(radians));
    let across = (a[1] - b[1]).cos();
    let cosine = (1.0 + across) * (a[0] - b[0]).cos() - (1.0 - across) * (a[0] + b[0]).cos();
    (6378.388 * (cosine / 2.0).min(1.0).acos() + 1.0).floor()
}
