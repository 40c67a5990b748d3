//! The table form: one door a line, as typed or saved from a spreadsheet.

use super::reader::{A_DOOR, Reader, is_title};
use crate::puzzles::blank::is_blank;
use crate::puzzles::input::lines;
use crate::puzzles::parse_error::ParseError;

pub(super) fn read(reader: &mut Reader) -> Result<(), ParseError> {
    let text = reader.text;
    let mut rows = lines(text).filter(|line| cells(line).any(|cell| !cell.is_empty()));

    // Above a header, a title may be freer, since it cannot be the first door.
    let mut above = rows
        .clone()
        .take_while(|line| line.contains(char::is_alphabetic) || is_title(line));
    let header = above.find_map(Header::parse);
    let is_heading = |line: &&str| match &header {
        Some(header) => line.as_ptr() <= header.line.as_ptr(),
        None => is_title(line),
    };
    let last_heading = rows.clone().take_while(is_heading).last();
    if let Some(line) = last_heading.filter(|line| header.is_none() && Header::resembles(line)) {
        return Err(reader.error(line, "a header with the names `door`, `from` and `to`"));
    }

    for line in rows.by_ref().skip_while(is_heading) {
        let door = match &header {
            Some(header) => header.door(reader, line)?,
            None => door_in_order(reader, line)?,
        };
        reader.push(door)?;
    }
    if reader.doors.is_empty() {
        let place = last_heading.unwrap_or(&text[text.len()..]);
        return Err(reader.error(place, A_DOOR));
    }
    Ok(())
}

/// A row that names the columns. Columns with other names are ignored.
struct Header<'a> {
    line: &'a str,
    /// The columns of `door`, `from` and `to`.
    columns: [usize; 3],
    width: usize,
}

impl<'a> Header<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let only_column = |name| {
            let mut named = cells(line)
                .enumerate()
                .filter(|(_, cell)| column_named(cell) == Some(name));
            let (column, _) = named.next()?;
            named.next().is_none().then_some(column)
        };
        let columns = [only_column(0)?, only_column(1)?, only_column(2)?];
        let width = cells(line).count();
        // "Each door from here to the exit" is a title.
        (width == 3 || is_delimited(line)).then_some(Header {
            line,
            columns,
            width,
        })
    }

    /// Whether `line` seems to name columns. If the names are unknown, so is their order.
    fn resembles(line: &str) -> bool {
        let names = cells(line).filter(|cell| !cell.is_empty());
        match names.clone().count() {
            3.. if is_delimited(line) => true,
            3 => names.filter_map(column_named).count() >= 2,
            _ => false,
        }
    }

    fn door(&self, reader: &Reader, line: &'a str) -> Result<[&'a str; 3], ParseError> {
        if let Some(extra) = cells(line).skip(self.width).find(|cell| !cell.is_empty()) {
            return Err(reader.error(extra, "no more cells than the header has"));
        }
        let [number, from, to] = self.columns.map(|column| {
            cells(line)
                .nth(column)
                .ok_or_else(|| too_short(reader, line))
        });
        Ok([number?, from?, to?])
    }
}

/// 0 for `door`, 1 for `from` and 2 for `to`.
fn column_named(cell: &str) -> Option<usize> {
    let names = [("door", 0), ("number", 0), ("from", 1), ("to", 2)];
    let known = names
        .iter()
        .find(|(name, _)| cell.eq_ignore_ascii_case(name));
    known.map(|&(_, column)| column)
}

/// A row with no header above it. Empty columns may stand on either side.
fn door_in_order<'a>(reader: &Reader, line: &'a str) -> Result<[&'a str; 3], ParseError> {
    let mut cells = cells(line).skip_while(|cell| cell.is_empty());
    let mut next = || cells.next().ok_or_else(|| too_short(reader, line));
    let door = [next()?, next()?, next()?];
    match cells.find(|cell| !cell.is_empty()) {
        Some(extra) => Err(reader.error(extra, "the end of the line after a door's three numbers")),
        None => Ok(door),
    }
}

fn too_short(reader: &Reader, line: &str) -> ParseError {
    reader.error(&line[line.len()..], format!("three numbers for {A_DOOR}"))
}

fn is_delimited(line: &str) -> bool {
    line.contains([',', ';', '\t'])
}

/// The cells of `line`, trimmed and without their quotes. They stay slices of
/// the text, which a CSV reader's copies would not, so errors have a column.
fn cells(line: &str) -> impl Iterator<Item = &str> + Clone {
    let punctuated = line.contains([',', ';']);
    let mut quoted = false;
    let separates = move |c| {
        quoted ^= c == '"';
        !quoted
            && if punctuated {
                c == ',' || c == ';'
            } else {
                is_blank(c)
            }
    };
    let cells = line
        .split(separates)
        .filter(move |cell| punctuated || !cell.is_empty());
    cells.map(|cell| {
        let cell = cell.trim_matches(is_blank);
        let unquoted = cell
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'));
        unquoted.map_or(cell, |inner| inner.trim_matches(is_blank))
    })
}
