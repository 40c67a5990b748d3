//! Checks the doors that a list or a table hands over.

use std::borrow::Cow;

use crate::puzzles::blank::is_blank;
use crate::puzzles::nonary::map::{Door, Map};
use crate::puzzles::parse_error::ParseError;

pub(super) const A_DOOR: &str =
    "a door: its number, the room it leads from and the room it leads to";

/// The text, and the doors read from it so far.
pub(super) struct Reader<'a> {
    pub(super) text: &'a str,
    pub(super) doors: Vec<Door>,
}

impl Reader<'_> {
    pub(super) fn error(&self, token: &str, expected: impl Into<String>) -> ParseError {
        ParseError::at(self.text, token, expected)
    }

    /// Checks a door and adds it.
    pub(super) fn push(&mut self, cells: [&str; 3]) -> Result<(), ParseError> {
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
pub(super) fn is_title(line: &str) -> bool {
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
