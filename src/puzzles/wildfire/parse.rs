//! From text to a [`Field`].

use std::borrow::Cow;
use std::str::FromStr;

use bitvec::prelude::*;

use super::{Cell, Field};
use crate::puzzles::ParseError;
use crate::puzzles::input::{is_blank, lines};

const A_CELL: &str = "`.` (wheat), `F` (fire), `#` (wall) or `O` (the player)";

impl Field {
    /// The most cells that a field may have: 10,000 by 10,000, or any other shape.
    pub const MAX_CELLS: usize = 100_000_000;

    /// The longest input to read. It holds 8192x8192 cells, spaced, in UTF-16.
    pub const MAX_BYTES: u64 = 300 << 20;

    /// Reads rows of `.` (wheat), `F` (fire), `#` (wall) and one `O` (the
    /// player). Case, blank lines and spaces do not matter.
    ///
    /// # Errors
    ///
    /// On any other character, rows of unequal length, no player or two, and
    /// more than [`Field::MAX_CELLS`] cells.
    pub fn parse(text: &str) -> Result<Field, ParseError> {
        let end = &text[text.len()..];
        let first = lines(text).next();
        let first = first.ok_or_else(|| ParseError::at(text, end, format!("rows of {A_CELL}")))?;
        let width = cells(text, first)?.len();
        let too_large = |line| {
            let expected = format!("at most {} cells", Field::MAX_CELLS);
            ParseError::at(text, line, expected).found("a field that is too large")
        };
        if width > Field::MAX_CELLS {
            return Err(too_large(first));
        }

        let stride = width + 2;
        let (mut walls, mut fire) = (bitvec![0; stride], bitvec![0; stride]);
        let mut player = None;
        let mut height = 0;
        for line in lines(text) {
            let row = cells(text, line)?;
            height += 1;
            if row.len() != width {
                let expected = format!("{width}, as in the first row");
                let found = format!("a row of {} cells", row.len());
                return Err(ParseError::at(text, from_cell(line, width), expected).found(found));
            }
            if height * width > Field::MAX_CELLS {
                return Err(too_large(line));
            }
            for (column, _) in row.match_indices('O') {
                let cell = Cell((height * stride + column + 1) as u32);
                if player.replace(cell).is_some() {
                    let error = ParseError::at(text, from_cell(line, column), "exactly one `O`");
                    return Err(error.found("a second player"));
                }
            }
            push_row(&mut walls, &row, b'#');
            push_row(&mut fire, &row, b'F');
        }

        let no_player = || ParseError::at(text, first, "exactly one `O`").found("no player");
        let size = (height + 2) * stride;
        walls.resize(size, false);
        fire.resize(size, false);
        let mut outside = bitvec![1; size];
        for row in 1..=height {
            outside[row * stride + 1..][..width].fill(false);
        }
        Ok(Field {
            width,
            height,
            walls: walls.into(),
            fire: fire.into(),
            outside: outside.into(),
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

/// The cells of one line, in upper case and without spaces.
fn cells<'a>(text: &str, line: &'a str) -> Result<Cow<'a, str>, ParseError> {
    // Without an early exit, the compiler tests many bytes at a time.
    let is_cell = |byte| (byte == b'.') | (byte == b'F') | (byte == b'#') | (byte == b'O');
    if line.bytes().fold(true, |clean, byte| clean & is_cell(byte)) {
        return Ok(Cow::Borrowed(line));
    }
    let visible = line.char_indices().filter(|&(_, c)| !is_blank(c));
    visible
        .map(|(at, c)| match c.to_ascii_uppercase() {
            cell @ ('.' | 'F' | '#' | 'O') => Ok(cell),
            _ => Err(ParseError::at(text, &line[at..at], A_CELL)),
        })
        .collect()
}

/// The rest of `line` from the cell in `column`, to place an error.
fn from_cell(line: &str, column: usize) -> &str {
    let mut visible = line.char_indices().filter(|&(_, c)| !is_blank(c));
    &line[visible.nth(column).map_or(line.len(), |(at, _)| at)..]
}

/// Appends to `layer` which cells of `row` are `wanted`, and the ring cell on
/// either side. It stores a word at a time, since single bits are slow.
fn push_row(layer: &mut BitVec, row: &str, wanted: u8) {
    const WORD: usize = usize::BITS as usize;
    let start = layer.len() + 1;
    layer.resize(start + row.len() + 1, false);
    for (index, chunk) in row.as_bytes().chunks(WORD).enumerate() {
        let bits = chunk.iter().rev().map(|&cell| usize::from(cell == wanted));
        let word = bits.fold(0, |word, bit| word << 1 | bit);
        layer[start + index * WORD..][..chunk.len()].store_le(word);
    }
}
