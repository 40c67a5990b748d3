//! From text to a [`Map`].
//!
//! A map is a bracketed [`list`] or a [`table`], and either may have a title.
//! Both hand over each door as three slices of the text, which are checked
//! here, so that every error knows its place.

mod list;
mod table;

use std::borrow::Cow;
use std::str::FromStr;

use super::{Door, Map};
use crate::puzzles::ParseError;
use crate::puzzles::input::{is_blank, lines};

const A_DOOR: &str = "a door: its number, the room it leads from and the room it leads to";

impl Map {
    /// Reads `[[8,0,1],[9,1,-1]]`, or a table with one door a line.
    ///
    /// A table's cells are separated by spaces, tabs, commas or semicolons.
    /// A header with the names `door`, `from` and `to` sets their order.
    ///
    /// # Errors
    ///
    /// On anything that is not a door, a title or a header; a door 9 that is
    /// not an exit, or the reverse; and more than [`Map::MAX_DOORS`] doors.
    pub fn parse(text: &str) -> Result<Map, ParseError> {
        let mut reader = Reader {
            text,
            doors: Vec::new(),
        };
        match lines(text).find(|line| !is_title(line)) {
            Some(first) if first.starts_with(['[', '(']) => list::read(&mut reader, first)?,
            _ => table::read(&mut reader)?,
        }
        let doors = reader.doors;
        Ok(Map { doors })
    }
}

impl FromStr for Map {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Map, ParseError> {
        Map::parse(text)
    }
}

/// The text, and the doors read from it so far.
struct Reader<'a> {
    text: &'a str,
    doors: Vec<Door>,
}

impl Reader<'_> {
    fn error(&self, token: &str, expected: impl Into<String>) -> ParseError {
        ParseError::at(self.text, token, expected)
    }

    /// Checks a door and adds it.
    fn push(&mut self, cells: [&str; 3]) -> Result<(), ParseError> {
        let [number, from, to] = cells;
        if self.doors.len() == Map::MAX_DOORS {
            let error = self.error(number, format!("at most {} doors", Map::MAX_DOORS));
            return Err(error.found("one door too many"));
        }
        let Ok(number @ 1..=9) = whole(number).parse() else {
            return Err(self.error(number, "a door number from 1 to 9"));
        };
        let from = self.room(from)?;
        let to = match (number, &*whole(to)) {
            (9, "-1" | "\u{2212}1") => None,
            (9, _) => return Err(self.error(to, "-1, since a door 9 leads to the exit")),
            (_, "-1") => return Err(self.error(to, "a room, since only a door 9 is an exit")),
            _ => Some(self.room(to)?),
        };
        self.doors.push(Door { number, from, to });
        Ok(())
    }

    fn room(&self, label: &str) -> Result<u64, ParseError> {
        let error = |_| self.error(label, format!("a room number from 0 to {}", u64::MAX));
        whole(label).parse().map_err(error)
    }
}

/// `cell` in plain digits, if it is a whole number as data frames and NumPy write them: `8.0` or
/// `8.000e+00`. But `2.000` may be two thousand, and a long label has lost digits to its exponent.
fn whole(cell: &str) -> Cow<'_, str> {
    let is_exact = |number: &f64| number.fract() == 0.0 && number.abs() < 1e6;
    match cell.parse().ok().filter(is_exact) {
        Some(number) if cell.contains(['e', 'E']) => number.to_string().into(),
        _ => cell.strip_suffix(".0").unwrap_or(cell).into(),
    }
}

/// Whether `line` is prose. A mistyped door such as `8,0,x` must not pass for
/// a title, or it would be dropped in silence, so words have to predominate.
fn is_title(line: &str) -> bool {
    if !line.contains(char::is_numeric) {
        return !line.starts_with(['[', '(']) || line.contains(char::is_alphabetic);
    }
    let tokens = line.split(|c| is_blank(c) || ",;\"'[]()".contains(c));
    let tokens = tokens.filter(|token| !token.is_empty());
    let is_word =
        |token: &&str| !token.starts_with(char::is_numeric) && token.contains(char::is_alphabetic);
    let words = tokens.clone().filter(is_word).count();
    let numbers = tokens
        .clone()
        .filter(|token| token.parse::<f64>().is_ok())
        .count();
    let starts_as_a_door = tokens
        .clone()
        .next()
        .is_some_and(|first| matches!(first.parse(), Ok(1..=9_u8)));
    words >= numbers.max(1) && numbers < 3 && !(starts_as_a_door && tokens.count() <= 3)
}
