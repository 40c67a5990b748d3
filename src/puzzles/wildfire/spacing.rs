//! Telling spaces that lay a field out from spaces that stand for wheat.
//!
//! Dropping spaces is harmless if every row has its cells in the same columns.
//! If not, it is still taken to be harmless where the rows look carelessly
//! indented: wheat is typed as `.`, each row is evenly spaced, and the lines
//! form no rectangle that would be a field with its spaces left in.

use crate::puzzles::blank::is_blank;
use crate::puzzles::parse_error::ParseError;

/// What the lines so far show about their spaces.
pub(super) struct Spacing<'a> {
    text: &'a str,
    /// The first line with cells, and its length in characters.
    first: &'a str,
    length: usize,
    /// The first row whose cells are not under those of `first`.
    shifted: Option<&'a str>,
    /// A line of spaces alone that is as long as `first`.
    blank_row: Option<&'a str>,
    is_even: bool,
    is_rectangle: bool,
}

impl<'a> Spacing<'a> {
    pub(super) fn new(text: &'a str, first: &'a str) -> Self {
        Spacing {
            text,
            first,
            length: first.chars().count(),
            shifted: None,
            blank_row: None,
            is_even: true,
            is_rectangle: true,
        }
    }

    /// Takes note of a line with cells.
    pub(super) fn see_row(&mut self, line: &'a str) {
        let blanks = |line: &'a str| line.trim_end_matches(is_blank).chars().map(is_blank);
        if self.shifted.is_none() && blanks(line).zip(blanks(self.first)).any(|(a, b)| a != b) {
            self.shifted = Some(line);
        }
        self.is_even = self.is_even && is_evenly_spaced(line);
        self.is_rectangle = self.is_rectangle && self.is_as_long(line);
    }

    /// Takes note of a line without cells.
    pub(super) fn see_blank(&mut self, line: &'a str) {
        if self.is_as_long(line) {
            self.blank_row.get_or_insert(line);
        }
    }

    /// Fails if the spaces seen may stand for cells.
    pub(super) fn check(&self) -> Result<(), ParseError> {
        let lacks_wheat = || !self.text.contains('.');
        match (self.shifted, self.blank_row) {
            (Some(row), _) if self.is_rectangle || !self.is_even || lacks_wheat() => {
                Err(self.blame(row))
            }
            (_, Some(row)) if lacks_wheat() => Err(self.blame(row).found("a row of spaces")),
            _ => Ok(()),
        }
    }

    /// Fails if spaces explain why `line` has other cells than the first row.
    pub(super) fn check_ragged(&self, line: &str) -> Result<(), ParseError> {
        self.check()?;
        match self.is_as_long(line) {
            true => Err(self.blame(line)),
            false => Ok(()),
        }
    }

    fn is_as_long(&self, line: &str) -> bool {
        line.chars().count() == self.length
    }

    /// An error where the spaces of `row` first differ from those of the first row.
    fn blame(&self, row: &str) -> ParseError {
        let mut pairs = row.char_indices().zip(self.first.chars());
        let differs = pairs.find(|&((_, a), b)| is_blank(a) != is_blank(b));
        let place = &row[differs.map_or(0, |((at, _), _)| at)..];
        let expected = "`.` for wheat, and the same spacing in every row";
        ParseError::at(self.text, place, expected).found("spaces that differ from the first row's")
    }
}

fn is_evenly_spaced(line: &str) -> bool {
    let cells = (line.chars().enumerate()).filter_map(|(at, c)| (!is_blank(c)).then_some(at));
    let mut gaps = cells.clone().zip(cells.skip(1)).map(|(a, b)| b - a);
    gaps.next().is_none_or(|gap| gaps.all(|other| other == gap))
}
