//! Tables of distances from TSPLIB files.

use std::collections::HashMap;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};

use super::model::MOST_CITIES;

/// The words of each keyword's value or section, with their line numbers.
struct Entries<'a>(HashMap<&'a str, Vec<(usize, &'a str)>>);

impl<'a> Entries<'a> {
    fn new(text: &'a str) -> Self {
        let (mut entries, mut key) = (HashMap::<_, Vec<_>>::new(), "");
        for (number, mut line) in (1..).zip(text.lines().map(str::trim)) {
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
    let metric = match entries.words("EDGE_WEIGHT_TYPE")?[0] {
        (_, "EXPLICIT") => return explicit(&entries, cities),
        (_, "EUC_2D") => euclidean,
        (_, "GEO") => geographic,
        (line, other) => bail!("line {line}: found {other:.20}, expected EXPLICIT, EUC_2D or GEO"),
    };
    let numbers: Vec<f64> = entries.numbers("NODE_COORD_SECTION", 3 * cities, "a number")?;
    if let Some(huge) = numbers
        .iter()
        .find(|number| !(-1e9..=1e9).contains(*number))
    {
        bail!("found the coordinate {huge:e}, expected -1e9 to 1e9");
    }
    let points: Vec<_> = numbers.chunks(3).map(|row| [row[1], row[2]]).collect();
    Ok(table(&points, metric))
}

/// The distances between `points`.
pub fn table(points: &[[f64; 2]], metric: fn([f64; 2], [f64; 2]) -> u32) -> Vec<Vec<u32>> {
    let row = |&from| points.iter().map(|&to| metric(from, to)).collect();
    points.iter().map(row).collect()
}

fn explicit(entries: &Entries, cities: usize) -> Result<Vec<Vec<u32>>> {
    let (line, format) = entries.words("EDGE_WEIGHT_FORMAT")?[0];
    let is_listed: fn(&(usize, usize)) -> bool = match format {
        "FULL_MATRIX" => |_| true,
        "UPPER_ROW" => |(row, column)| row < column,
        "LOWER_ROW" => |(row, column)| row > column,
        "UPPER_DIAG_ROW" => |(row, column)| row <= column,
        "LOWER_DIAG_ROW" => |(row, column)| row >= column,
        _ => bail!("line {line}: found {format:.20}, expected FULL_MATRIX or a format in rows"),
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

/// Kilometres between two places whose latitude and longitude are written as degrees.minutes.
#[expect(
    clippy::approx_constant,
    reason = "the published optima use this value of pi"
)]
fn geographic(a: [f64; 2], b: [f64; 2]) -> u32 {
    let radians = |angle: f64| 3.141592 * (angle.trunc() + angle.fract() * 5.0 / 3.0) / 180.0;
    let (a, b) = (a.map(radians), b.map(radians));
    let across = (a[1] - b[1]).cos();
    let cosine = (1.0 + across) * (a[0] - b[0]).cos() - (1.0 - across) * (a[0] + b[0]).cos();
    (6378.388 * (cosine / 2.0).min(1.0).acos() + 1.0) as u32
}
