//! Instances in the format of Manuel López-Ibáñez and Christian Blum.
//!
//! A file has the number of nodes, a square table of travel times whose row is the node left, and
//! each node's opening and closing time. `#` begins a comment, and a line that begins with a word
//! is a heading.

use std::iter;

use anyhow::{Context, Error, Result, anyhow, ensure};

use super::model::Window;

/// A time has up to this many digits, so that an `f64` holds it exactly and a whole tour fits an `i64`.
const DIGITS: u32 = 15;
const LATEST: f64 = 1e12;

/// Times are whole numbers of `10^-decimals`, so that sums are exact.
#[derive(Debug, PartialEq, Eq)]
pub struct Instance {
    pub travel: Vec<Vec<u64>>,
    pub windows: Vec<Window>,
    pub decimals: u32,
    /// Whether the file has more decimals than that.
    pub is_rounded: bool,
}

impl Instance {
    /// Reads an instance of at most `most_nodes`.
    pub fn parse(text: &str, most_nodes: usize) -> Result<Self> {
        let lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
        let words: Vec<(usize, &str)> = lines
            .flat_map(|(number, line)| words(line).into_iter().map(move |word| (number, word)))
            .collect();
        let (&(line, word), rest) =
            (words.split_first()).context("line 1: found nothing, expected the number of nodes")?;
        let nodes = (1..=most_nodes).find(|&nodes| word.parse() == Ok(nodes as f64));
        let nodes = nodes.with_context(|| {
            format!("line {line}: found {word:.20}, expected the number of nodes, from 1 to {most_nodes}")
        })?;

        let times: Vec<f64> = rest.iter().map(time).collect::<Result<_>>()?;
        ensure!(times.len() == nodes * (nodes + 2), miscount(&words, nodes));
        let is_exact = |&decimals: &u32| {
            let scale = 10_u64.pow(decimals) as f64;
            times
                .iter()
                .all(|&time| (time * scale).round() / scale == time)
        };
        let latest = times.iter().fold(1.0, |latest, &time| time.max(latest));
        let most_decimals = DIGITS - 1 - (latest as u64).ilog10();
        let exact = (0..=most_decimals).find(is_exact);
        let decimals = exact.unwrap_or(most_decimals);
        let whole = |time: &f64| (time * 10_u64.pow(decimals) as f64).round() as u64;

        let (table, pairs) = times.split_at(nodes * nodes);
        let window = |(pair, words): (&[f64], &[(usize, &str)])| {
            let ((line, opens), (_, closes)) = (words[0], words[1]);
            ensure!(
                pair[0] <= pair[1],
                "line {line}: found a window from {opens:.20} to {closes:.20}, expected the earlier time first"
            );
            Ok(Window {
                opens: whole(&pair[0]),
                closes: whole(&pair[1]),
            })
        };
        let windows = pairs.chunks(2).zip(rest[table.len()..].chunks(2));
        Ok(Self {
            travel: table
                .chunks(nodes)
                .map(|row| row.iter().map(whole).collect())
                .collect(),
            windows: windows.map(window).collect::<Result<_>>()?,
            decimals,
            is_rounded: exact.is_none(),
        })
    }

    /// A time in the units of the file.
    pub fn spell(&self, time: u64) -> String {
        let (scale, places) = (10_u64.pow(self.decimals), self.decimals as usize);
        match places {
            0 => time.to_string(),
            _ => format!("{}.{:0places$}", time / scale, time % scale),
        }
    }
}

/// Commas part words only where nothing else does, so that `1 0,5 2` is refused and not misread.
fn words(line: &str) -> Vec<&str> {
    let line = line.split_once('#').map_or(line, |parts| parts.0);
    let words = line.split(|c: char| c.is_whitespace() || c == ';');
    let words = words.map(|word| word.trim_matches([',', '"']));
    let mut words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    if let [only] = words[..] {
        words = only.split(',').map(|word| word.trim_matches('"')).collect();
    }
    // A mistyped row that passes for a heading is missed when the times are counted.
    if words
        .first()
        .is_some_and(|word| word.starts_with(char::is_alphabetic))
    {
        words.clear();
    }
    words
}

fn time(&(line, word): &(usize, &str)) -> Result<f64> {
    let time = word
        .parse()
        .ok()
        .filter(|time| (0.0..=LATEST).contains(time));
    time.with_context(|| {
        format!("line {line}: found {word:.20}, expected a time from 0 to {LATEST:e}")
    })
}

/// Why `words` are too few or too many. Line breaks are free, but if the file keeps a row to a
/// line, the first line that does not is the one to blame.
fn miscount(words: &[(usize, &str)], nodes: usize) -> Error {
    let lines: Vec<_> = words.chunk_by(|a, b| a.0 == b.0).collect();
    let rows = iter::repeat_n((nodes, "a row of travel times"), nodes);
    let layout = rows.chain(iter::repeat_n((2, "a window"), nodes));
    let is_by_rows = lines[0].len() == 1 && lines.iter().any(|line| line.len() == nodes);
    let odd = (lines[1..].iter().zip(layout)).find(|(line, (count, _))| line.len() != *count);
    let (found, expected) = (words.len() - 1, nodes * (nodes + 2));
    match (odd.filter(|_| is_by_rows), words.get(1 + expected)) {
        (Some((line, (count, what))), _) => {
            let (number, found) = (line[0].0, line.len());
            anyhow!("line {number}: found {found} numbers, expected {count} for {what}")
        }
        (None, Some((line, word))) => {
            anyhow!("line {line}: found {word:.20}, expected the end after {nodes} windows")
        }
        (None, None) => {
            let line = words[found].0;
            anyhow!(
                "line {line}: found the end after {found} times, expected {expected} for {nodes} nodes"
            )
        }
    }
}
