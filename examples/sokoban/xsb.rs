//! Levels from XSB files.
//!
//! A level is a run of rows. Any other line, such as a title or an empty one, stands between levels,
//! and `;` begins a comment.

use std::iter;

use anyhow::{Context, Result, bail, ensure};

use super::model::Level;

/// With these, a cell's number fits a `u16` and the model's tables stay small.
const LONGEST_SIDE: usize = 255;
const MOST_BOXES: usize = 255;

/// Web pages keep their spaces from collapsing by writing one of the last three.
const FLOOR: &str = " -_\u{a0}";
const PLAYERS: &str = "@+pP";
const BOXES: &str = "$*bB";
const GOALS: &str = ".+*PB";

/// The rows of a level, each after the number of its line.
pub type Drawing<'a> = [(usize, &'a str)];

/// The levels of a file, not yet checked, so that a mistake in one does not spoil the others.
pub fn drawings(text: &str) -> Vec<Vec<(usize, &str)>> {
    let lines = (text.lines()).flat_map(|line| line.trim_end_matches('\r').split('\r'));
    let lines = lines.map(|line| {
        line.split_once(';')
            .map_or(line, |parts| parts.0)
            .trim_end()
    });
    let rows: Vec<_> = (1..).zip(lines).filter(|(_, line)| is_row(line)).collect();
    let runs = rows.chunk_by(|above, below| above.0 + 1 == below.0);
    // A rule of `#` under a title is no level.
    let has_pieces = |run: &&Drawing| run.iter().any(|(_, row)| row.contains(is_piece));
    runs.filter(has_pieces).map(Vec::from).collect()
}

fn is_piece(c: char) -> bool {
    [PLAYERS, BOXES, GOALS].iter().any(|kind| kind.contains(c))
}

fn is_cell(c: char) -> bool {
    c == '#' || FLOOR.contains(c) || is_piece(c)
}

/// A mistyped row still has a wall at each end. It must not pass for a title that splits its level.
fn is_row(line: &str) -> bool {
    let line = line.trim_start();
    let is_known = |c: char| is_cell(c) || c.is_ascii_digit() || c == '|';
    let is_clean = line.chars().all(is_known) && !line.ends_with(|c: char| c.is_ascii_digit());
    line.contains('#') && is_clean || line.starts_with('#') && line.ends_with('#')
}

/// Reads one level.
pub fn parse(drawing: &Drawing) -> Result<Level> {
    let rows = rows(drawing)?;
    let width = rows.iter().map(|(_, row)| row.len()).max().unwrap_or(0);
    let padded = rows.iter().flat_map(|(_, row)| {
        let cells = row.iter().copied().chain(iter::repeat(' '));
        cells.take(width)
    });
    let cells: Vec<char> = padded.collect();
    let all = |kind: &str| -> Vec<u16> {
        let found = (0..).zip(&cells).filter(|&(_, &c)| kind.contains(c));
        found.map(|(cell, _)| cell).collect()
    };
    let (players, boxes, goals) = (all(PLAYERS), all(BOXES), all(GOALS));

    let lines = format!("lines {} to {}", rows[0].0, rows[rows.len() - 1].0);
    let [player] = players[..] else {
        let found = players.len();
        bail!("{lines}: found {found} players, expected one @ or +, and no empty line in a level");
    };
    ensure!(
        boxes.len() == goals.len() && boxes.len() <= MOST_BOXES,
        "{lines}: found {} boxes and {} goals, expected as many of each, up to {MOST_BOXES}",
        boxes.len(),
        goals.len()
    );

    let mut floor = vec![false; cells.len()];
    let mut reached = vec![usize::from(player)];
    while let Some(cell) = reached.pop() {
        if cells[cell] != '#' && !floor[cell] {
            let (row, column) = (cell / width, cell % width);
            ensure!(
                (1..rows.len() - 1).contains(&row) && (1..width - 1).contains(&column),
                "line {}, column {}: found a way out, expected walls all round the player",
                rows[row].0,
                column + 1
            );
            floor[cell] = true;
            reached.extend([cell - 1, cell - width, cell + 1, cell + width]);
        }
    }
    Ok(Level {
        width,
        floor,
        boxes,
        goals,
        player,
    })
}

/// The cells of each row. In run-length form, `3#` is `###` and `|` begins a new row.
fn rows(drawing: &Drawing) -> Result<Vec<(usize, Vec<char>)>> {
    // A tab has no known width, which is harmless only where all rows begin with it.
    let tabs = |(_, line): &(usize, &str)| line.len() - line.trim_start_matches('\t').len();
    let indent = drawing.iter().map(tabs).min().context("found no rows")?;
    let mut rows = Vec::new();
    for &(number, line) in drawing {
        for text in line[indent..].split_terminator('|') {
            let (mut row, mut count) = (Vec::new(), 0);
            for c in text.chars() {
                if let Some(digit) = c.to_digit(10) {
                    count = 10 * count + digit as usize;
                } else {
                    ensure!(
                        is_cell(c),
                        "line {number}: found {c:?}, expected a space or one of #@+$*."
                    );
                    row.extend(iter::repeat_n(c, count.max(1)));
                    count = 0;
                }
                ensure!(
                    row.len() + count <= LONGEST_SIDE && rows.len() < LONGEST_SIDE,
                    "line {number}: found too large a level, expected up to {LONGEST_SIDE} cells a side"
                );
            }
            rows.extend((!row.is_empty()).then_some((number, row)));
        }
    }
    Ok(rows)
}
