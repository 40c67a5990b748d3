//! From text to a [`Field`].

use std::str::FromStr;

use super::field::{Cell, Field};
use super::layer::{Layer, WORD};
use super::spacing::Spacing;
use crate::puzzles::blank::is_blank;
use crate::puzzles::parse_error::ParseError;

const A_CELL: &str = "`.` (wheat), `F` (fire), `#` (wall) or `O` (the player)";
const ONE_PLAYER: &str = "exactly one `O`";

// The kinds of byte in a row, as bits.
const WALL: u8 = 1;
const FIRE: u8 = 2;
const PLAYER: u8 = 4;
const NO_CELL: u8 = 8;

impl Field {
    /// The most cells that a field may have: 10,000 by 10,000, or any other shape.
    pub const MAX_CELLS: usize = 100_000_000;

    /// The longest input to read. It holds 8192x8192 cells, spaced, in UTF-16.
    pub const MAX_BYTES: u64 = 300 << 20;

    /// Reads rows of `.` (wheat), `F` (fire), `#` (wall) and one `O` (the
    /// player). Case, blank lines, indentation and even spacing do not matter.
    ///
    /// # Errors
    ///
    /// On any other character, spaces that may stand for cells, rows of unequal
    /// length, no player or two, and more than [`Field::MAX_CELLS`] cells.
    pub fn parse(text: &str) -> Result<Field, ParseError> {
        let body = text.trim_start_matches('\u{feff}');
        let Some(first) = first_row(body) else {
            let end = &text[text.len()..];
            return Err(ParseError::at(text, end, format!("rows of {A_CELL}")));
        };
        let mut cleaned = Vec::new();
        let width = cells(text, first, &mut cleaned)?.len();
        let too_large = |line: &str| {
            let expected = format!("at most {} cells", Field::MAX_CELLS);
            ParseError::at(text, from_cell(line, 0), expected).found("a field that is too large")
        };
        if width > Field::MAX_CELLS {
            return Err(too_large(first));
        }
        let max_height = ((body.len() + 1) / (width + 1)).min(Field::MAX_CELLS / width);
        let stride = width + 2;
        let layer =
            || Layer::try_clear((max_height + 2) * stride).map_err(|_| no_room(text, first));
        let (mut walls, mut fire, mut outside) = (layer()?, layer()?, layer()?);

        let mut spacing = Spacing::new(text, first);
        let (mut player, mut height, mut at) = (None, 0, 0);
        while at < body.len() {
            // A narrow field has millions of rows, so one that is bare cells takes a short cut.
            let bare = (first.len() == width).then(|| bare_row(&body.as_bytes()[at..], width));
            let (line, row, kinds) = if let Some((row, kinds)) = bare.flatten() {
                (&body[at..at + width], row, kinds)
            } else if matches!(body.as_bytes()[at], b'\n' | b'\r') {
                at += 1;
                continue;
            } else {
                let line = first_line(&body[at..]);
                let row = cells(text, line, &mut cleaned)?;
                if row.is_empty() {
                    spacing.see_blank(line);
                    at += line.len();
                    continue;
                }
                spacing.see_row(line);
                (line, row, kinds_in(row))
            };
            at += line.len() + 1;
            if row.len() != width {
                spacing.check_ragged(line)?;
                return Err(ragged(text, line, row.len(), width));
            }
            if height == max_height {
                return Err(too_large(line));
            }
            height += 1;
            let start = height * stride + 1;
            if kinds & PLAYER != 0 {
                for (column, _) in row.iter().enumerate().filter(|&(_, &cell)| cell == b'O') {
                    if player.replace(Cell((start + column) as u32)).is_some() {
                        let error = ParseError::at(text, from_cell(line, column), ONE_PLAYER);
                        return Err(error.found("a second player"));
                    }
                }
            }
            if kinds & WALL != 0 {
                mark(&mut walls, start, row, b'#');
            }
            if kinds & FIRE != 0 {
                mark(&mut fire, start, row, b'F');
            }
            outside.insert(start + width, 0b11);
        }
        spacing.check()?;

        let size = (height + 2) * stride;
        outside.fill(0..stride + 1);
        outside.fill(size - stride..size);
        for layer in [&mut walls, &mut fire, &mut outside] {
            layer.truncate(size);
        }
        let no_player = || ParseError::at(text, from_cell(first, 0), ONE_PLAYER).found("no player");
        Ok(Field {
            width,
            height,
            walls,
            fire,
            outside,
            player: player.ok_or_else(no_player)?,
        })
    }
}

impl FromStr for Field {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Field, ParseError> {
        Field::parse(text)
    }
}

fn first_line(text: &str) -> &str {
    let end = text.bytes().position(|byte| matches!(byte, b'\n' | b'\r'));
    &text[..end.unwrap_or(text.len())]
}

/// The first line that is not blank, with its spaces.
fn first_row(text: &str) -> Option<&str> {
    let before = &text[..text.find(|c| !is_blank(c))?];
    let start = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
    Some(first_line(&text[start..]))
}

/// The line at the front of `rest` and its kinds, if it is `width` cells and nothing else.
#[inline]
fn bare_row(rest: &[u8], width: usize) -> Option<(&[u8], u8)> {
    // Without this, each of many blank lines would cost as much as a row.
    if kinds_in(rest.get(..1)?) == NO_CELL {
        return None;
    }
    let (row, after) = rest.split_at_checked(width)?;
    let kinds = matches!(after, [] | [b'\n' | b'\r', ..]).then(|| kinds_in(row))?;
    (kinds & NO_CELL == 0).then_some((row, kinds))
}

#[inline]
fn kinds_in(row: &[u8]) -> u8 {
    // Without a branch or an early exit, the compiler tests many bytes at a time.
    row.iter().fold(0, |kinds, &byte| {
        let is = |cell| u8::from(byte == cell);
        let kind = (is(b'#') * WALL) | (is(b'F') * FIRE) | (is(b'O') * PLAYER);
        kinds | kind | (u8::from(kind | is(b'.') == 0) * NO_CELL)
    })
}

/// The cells of one line, in upper case and without spaces.
fn cells<'a>(text: &str, line: &'a str, cleaned: &'a mut Vec<u8>) -> Result<&'a [u8], ParseError> {
    if kinds_in(line.as_bytes()) & NO_CELL == 0 {
        return Ok(line.as_bytes());
    }
    cleaned.clear();
    (cleaned.try_reserve(line.len())).map_err(|_| no_room(text, line))?;
    for (at, c) in line.char_indices().filter(|&(_, c)| !is_blank(c)) {
        match c.to_ascii_uppercase() {
            cell @ ('.' | 'F' | '#' | 'O') => cleaned.push(cell as u8),
            _ => return Err(ParseError::at(text, &line[at..at], A_CELL)),
        }
    }
    Ok(cleaned)
}

/// Sets the bits from `start` on for the cells of `row` that are `wanted`. It
/// stores a word at a time, since single bits are slow.
#[inline]
fn mark(layer: &mut Layer, start: usize, row: &[u8], wanted: u8) {
    for (index, chunk) in row.chunks(WORD).enumerate() {
        let bits = chunk.iter().rev().map(|&cell| usize::from(cell == wanted));
        layer.insert(
            start + index * WORD,
            bits.fold(0, |word, bit| word << 1 | bit),
        );
    }
}

/// The rest of `line` from the cell in `column`, to place an error.
fn from_cell(line: &str, column: usize) -> &str {
    let line = line.trim_end_matches(is_blank);
    let mut visible = line.char_indices().filter(|&(_, c)| !is_blank(c));
    &line[visible.nth(column).map_or(line.len(), |(at, _)| at)..]
}

fn ragged(text: &str, line: &str, cells: usize, width: usize) -> ParseError {
    let expected = format!("{width}, as in the first row");
    ParseError::at(text, from_cell(line, width), expected).found(format!("a row of {cells} cells"))
}

fn no_room(text: &str, line: &str) -> ParseError {
    ParseError::at(text, line, "a smaller one").found("a field that does not fit in memory")
}
