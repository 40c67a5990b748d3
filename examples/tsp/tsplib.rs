//! Tables of distances from TSPLIB files.

use anyhow::{Context, Result, bail, ensure};

use super::entries::Entries;
use super::model::MOST_CITIES;

const POINTS: &str = "NODE_COORD_SECTION";
const TABLE: &str = "EDGE_WEIGHT_SECTION";

/// By how much rounding may change the short roads, of which a good tour is made.
const MOST_ROUNDING: f64 = 0.05;

/// The distance between two points.
type Metric = fn(&[f64], &[f64]) -> f64;

/// The distance from each city to each other.
pub fn parse(text: &str) -> Result<Vec<Vec<u32>>> {
    let entries = Entries::new(text)?;
    if let Some((line, kind)) = entries.choice("TYPE") {
        ensure!(
            ["TSP", "ATSP"].contains(&&*kind),
            "line {line}: found {kind:.20}, expected TSP or ATSP"
        );
    }
    let cities = match (entries.get("DIMENSION"), entries.get(POINTS)) {
        (None, Some(words)) => words.chunk_by(|a, b| a.0 == b.0).count() as f64,
        _ => entries.numbers("DIMENSION", 1)?[0],
    };
    let cities = (1..=MOST_CITIES)
        .find(|&count| count as f64 == cities)
        .with_context(|| format!("found {cities} cities, expected 1 to {MOST_CITIES}"))?;
    match (entries.choice("EDGE_WEIGHT_TYPE"), entries.get(TABLE)) {
        (Some((line, kind)), None) if kind != "EXPLICIT" => measured(&entries, cities, line, &kind),
        (Some((line, kind)), _) if kind != "EXPLICIT" => {
            bail!("line {line}: found {kind:.20}, expected EXPLICIT, since there is an {TABLE}")
        }
        (None, None) => bail!("found no EDGE_WEIGHT_TYPE, expected one such as EUC_2D"),
        _ => explicit(&entries, cities),
    }
}

/// The table for cities that have coordinates.
fn measured(entries: &Entries, cities: usize, line: usize, kind: &str) -> Result<Vec<Vec<u32>>> {
    let (axes, metric, round): (usize, Metric, fn(f64) -> f64) = match kind {
        "EUC_2D" => (2, straight, f64::round),
        "EUC_3D" => (3, straight, f64::round),
        "CEIL_2D" => (2, straight, f64::ceil),
        "MAN_2D" => (2, manhattan, f64::round),
        "MAN_3D" => (3, manhattan, f64::round),
        "MAX_2D" => (2, maximum, f64::round),
        "MAX_3D" => (3, maximum, f64::round),
        "ATT" => (2, |a, b| (squared(a, b) / 10.0).sqrt(), f64::ceil),
        "GEO" => (2, geographic, |kilometres| (kilometres + 1.0).floor()),
        _ => bail!(
            "line {line}: found {kind:.20}, expected EXPLICIT, GEO, ATT, CEIL_2D, \
             or EUC, MAN or MAX with _2D or _3D"
        ),
    };
    let points = points(entries, cities, axes)?;
    if kind == "GEO" {
        check_angles(&points)?;
    }
    let row = |from: &Vec<f64>| points.iter().map(|to| metric(from, to)).collect();
    let exact: Vec<Vec<f64>> = points.iter().map(row).collect();
    // Whoever writes whole coordinates has chosen the unit, and three cities have only one tour.
    if cities > 3 && points.iter().flatten().any(|value| value.fract() != 0.0) {
        check_rounding(&exact, round, kind)?;
    }
    let distance = |from: usize, to: usize| {
        let distance = round(exact[from][to]);
        whole(distance).with_context(|| {
            let (from, to) = (from + 1, to + 1);
            format!("found the distance {distance} from {from} to {to}, expected under 2^32")
        })
    };
    let row = |from| (0..cities).map(|to| distance(from, to)).collect();
    (0..cities).map(row).collect()
}

fn whole(distance: f64) -> Option<u32> {
    (f64::from(distance as u32) == distance).then_some(distance as u32)
}

/// Refuses cities so close that TSPLIB's rounding, and not the map, would choose the tour.
fn check_rounding(exact: &[Vec<f64>], round: fn(f64) -> f64, kind: &str) -> Result<()> {
    let (mut length, mut change) = (0.0, 0.0);
    for (from, row) in exact.iter().enumerate() {
        let mut roads = [&row[..from], &row[from + 1..]].concat();
        roads.sort_by(f64::total_cmp);
        for &road in roads.iter().filter(|&&road| road > 0.0).take(2) {
            length += road;
            change += (round(road) - road).abs();
        }
    }
    let remedy = match kind {
        "GEO" => "give metres in an EXPLICIT table",
        _ => "multiply the coordinates by 1000 or more",
    };
    ensure!(
        change <= MOST_ROUNDING * length,
        "found that rounding to whole numbers, as {kind} asks, changes the shortest roads by \
         {:.0}%, expected at most {:.0}%; {remedy}",
        100.0 * change / length,
        100.0 * MOST_ROUNDING
    );
    Ok(())
}

/// Refuses decimal degrees and swapped columns, where the numbers give them away.
fn check_angles(points: &[Vec<f64>]) -> Result<()> {
    for (city, point) in (1..).zip(points) {
        ensure!(
            point[0].abs() <= 90.0 && point.iter().all(|angle| angle.fract().abs() < 0.6),
            "found {point:?} for city {city}, expected a latitude and a longitude as \
             degrees.minutes, which is how GEO reads them"
        );
    }
    Ok(())
}

/// The coordinates of each city, in the order of the cities' numbers.
fn points(entries: &Entries, cities: usize, axes: usize) -> Result<Vec<Vec<f64>>> {
    let numbers = entries.numbers(POINTS, (1 + axes) * cities)?;
    let labels = entries.require(POINTS)?.iter().step_by(1 + axes);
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
    let format = entries.choice("EDGE_WEIGHT_FORMAT");
    let (line, format) = format.unwrap_or((0, "FULL_MATRIX".into()));
    // One triangle by columns is the other by rows.
    let is_listed: fn(&(usize, usize)) -> bool = match &*format {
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
    let weights = entries.numbers(TABLE, cells.clone().count())?;
    let weights = weights.into_iter().zip(entries.require(TABLE)?);
    let mut distance = vec![vec![0; cities]; cities];
    // No tour takes the diagonal, where people write 0, -1, inf or a huge number.
    for ((row, column), (weight, (line, word))) in cells.zip(weights).filter(|((a, b), _)| a != b) {
        let weight = whole(weight).with_context(|| {
            format!(
                "line {line}: found {word:.20}, expected a whole distance from 0 to 2^32 - 1; \
                 for fractions, use a smaller unit"
            )
        })?;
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

fn straight(a: &[f64], b: &[f64]) -> f64 {
    squared(a, b).sqrt()
}

fn manhattan(a: &[f64], b: &[f64]) -> f64 {
    gaps(a, b).sum()
}

fn maximum(a: &[f64], b: &[f64]) -> f64 {
    gaps(a, b).fold(0.0, f64::max)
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
    6378.388 * (cosine / 2.0).clamp(-1.0, 1.0).acos()
}
