//! From text to a [`Map`].
//!
//! A map is a bracketed [`list`] or a [`table`], and either may have a title.
//! Both hand over each door as three slices of the text, which a [`reader`]
//! checks, so that every error knows its place.

mod list;
mod reader;
mod table;

use std::str::FromStr;

use self::reader::{Reader, is_title};
use super::map::Map;
use crate::puzzles::input::lines;
use crate::puzzles::parse_error::ParseError;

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
