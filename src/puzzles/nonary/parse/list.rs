//! The bracketed form: `[[8,0,1],[9,1,-1]]`.

use super::reader::{A_DOOR, Reader};
use crate::puzzles::blank::is_blank;
use crate::puzzles::parse_error::ParseError;

/// Reads the list that begins at `first`, a slice of the text. Its outer
/// brackets may be left out.
pub(super) fn read<'a>(reader: &mut Reader<'a>, first: &'a str) -> Result<(), ParseError> {
    let start = first.as_ptr().addr() - reader.text.as_ptr().addr();
    let mut tokens = Tokens(&reader.text[start..]);

    let mut inside = tokens;
    let outer = closer(inside.take());
    let close = match (outer, inside.peek()) {
        (Some(close), "[" | "(" | "]" | ")") => {
            tokens = inside;
            close
        }
        _ => "",
    };
    while tokens.peek() != close {
        let open = tokens.take();
        let Some(door_close) = closer(open) else {
            let expected = match close {
                "" => "a door in brackets".into(),
                _ => format!("a door in brackets, or `{close}`"),
            };
            return Err(reader.error(open, expected));
        };
        let door = door(reader, &mut tokens, door_close)?;
        reader.push(door)?;
    }
    tokens.take_item();
    match tokens.peek() {
        "" => Ok(()),
        extra => Err(reader.error(extra, "nothing after the list")),
    }
}

/// The three numbers after a door's opening bracket.
fn door<'a>(
    reader: &Reader,
    tokens: &mut Tokens<'a>,
    close: &str,
) -> Result<[&'a str; 3], ParseError> {
    let cells = [(); 3].map(|()| tokens.take_item());
    let is_missing = |cell: &&&str| cell.is_empty() || cell.starts_with(is_punctuation);
    if let Some(cell) = cells.iter().find(is_missing) {
        return Err(reader.error(cell, format!("three numbers for {A_DOOR}")));
    }
    match tokens.take_item() {
        end if end == close => Ok(cells),
        extra => Err(reader.error(extra, format!("`{close}` after a door's three numbers"))),
    }
}

/// The bracket that closes `token`, if it opens one.
fn closer(token: &str) -> Option<&'static str> {
    match token {
        "[" => Some("]"),
        "(" => Some(")"),
        _ => None,
    }
}

fn is_punctuation(c: char) -> bool {
    matches!(c, '[' | ']' | '(' | ')' | ',')
}

/// The text that is still to read. A token is a bracket, a comma or a word,
/// and is empty at the end.
#[derive(Clone, Copy)]
struct Tokens<'a>(&'a str);

impl<'a> Tokens<'a> {
    fn take(&mut self) -> &'a str {
        let rest = self.0.trim_start_matches(is_blank);
        let word_end = rest.find(|c| is_blank(c) || is_punctuation(c));
        let token;
        (token, self.0) = rest.split_at(word_end.map_or(rest.len(), |end| end.max(1)));
        token
    }

    /// Takes a token, and the comma that may follow it.
    fn take_item(&mut self) -> &'a str {
        let token = self.take();
        if self.peek() == "," {
            self.take();
        }
        token
    }

    fn peek(mut self) -> &'a str {
        self.take()
    }
}
