//! Maps, and how they are read.

use std::str::FromStr;

use super::house::House;
use crate::puzzles::blank::is_blank;
use crate::puzzles::input::lines;
use crate::puzzles::parse_error::ParseError;

/// The pairs of quotes that may surround a whole map.
const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];

/// One or more houses, in the order in which they are served.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map {
    houses: Vec<House>,
}

impl Map {
    /// The most bytes worth reading: enough for the largest map, with spaces.
    pub const MAX_BYTES: u64 = 128 << 20;
    /// The most houses on a map.
    pub const MAX_HOUSES: usize = 4_000_000;
    /// The most people of each kind in a house.
    pub const MAX_PEOPLE: u32 = 1_000_000_000;

    /// Reads houses `naughty*nice`, separated by `+` or a line break.
    ///
    /// A missing number is 0. Blank lines, spaces around `*` and `+`, and
    /// quotes around the whole map are allowed.
    ///
    /// ```
    /// use statesearch::puzzles::santa::{House, Map};
    ///
    /// let map = Map::parse("1*3 + 2*\n*")?;
    /// assert_eq!(map.houses(), [House::new(1, 3), House::new(2, 0), House::new(0, 0)]);
    /// # Ok::<(), statesearch::puzzles::ParseError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// On anything else, on a text without a house, and past
    /// [`MAX_HOUSES`](Self::MAX_HOUSES) or [`MAX_PEOPLE`](Self::MAX_PEOPLE).
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        let body = unquote(text)?;
        let mut houses = Vec::new();
        for token in lines(body).flat_map(|line| line.split('+')) {
            if houses.len() == Self::MAX_HOUSES {
                let expected = format!("at most {} houses", Self::MAX_HOUSES);
                return Err(ParseError::at(text, token, expected).found("one house too many"));
            }
            houses.push(house(text, token)?);
        }
        if houses.is_empty() {
            return Err(ParseError::at(text, &body[..0], A_HOUSE));
        }
        Ok(Map { houses })
    }

    /// The houses, empty ones included.
    pub fn houses(&self) -> &[House] {
        &self.houses
    }

    /// The house that is hardest to search, going by how many different
    /// amounts of work can be left in it.
    pub fn hardest_house(&self) -> House {
        let amounts = |house: &House| (u64::from(house.naughty) + 1) * (u64::from(house.nice) + 1);
        let hardest = self.houses.iter().copied().max_by_key(amounts);
        hardest.expect("`parse` refuses a map without a house")
    }
}

impl FromStr for Map {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Map::parse(text)
    }
}

const A_HOUSE: &str = "a house such as `1*3` (naughty*nice)";

// The functions below work on slices of `text`, which is how an error finds
// its line and column without anything counting them along the way.

fn unquote(text: &str) -> Result<&str, ParseError> {
    let body = text.trim_matches(is_blank);
    for (open, close) in QUOTES {
        if let Some(inside) = body.strip_prefix(open) {
            let end = &inside[inside.len()..];
            let unclosed = || ParseError::at(text, end, format!("a closing `{close}`"));
            return match inside.split_once(close) {
                Some((map, "")) => Ok(map),
                Some((_, after)) => Err(unexpected(text, after, "nothing after the quoted map")),
                None => Err(unclosed()),
            };
        }
    }
    Ok(body)
}

fn house(text: &str, token: &str) -> Result<House, ParseError> {
    let (naughty, rest) = number(text, token)?;
    let Some(rest) = rest.strip_prefix('*') else {
        let expected = naughty.map_or(A_HOUSE, |_| "`*` after the number of naughty people");
        return Err(unexpected(text, rest, expected));
    };
    let (nice, rest) = number(text, rest)?;
    match nice {
        _ if rest.is_empty() => Ok(House::new(naughty.unwrap_or(0), nice.unwrap_or(0))),
        Some(_) => Err(unexpected(text, rest, "`+` or the end of the line")),
        None => Err(unexpected(
            text,
            rest,
            "a number of nice people, `+` or the end of the line",
        )),
    }
}

/// The number at the front of `rest`, if there is one, and what follows it.
fn number<'a>(text: &str, rest: &'a str) -> Result<(Option<u32>, &'a str), ParseError> {
    let (digits, rest) = split_digits(rest);
    let rest = rest.trim_start_matches(is_blank);
    match digits.parse() {
        _ if digits.is_empty() => Ok((None, rest)),
        Ok(people) if people <= Map::MAX_PEOPLE => Ok((Some(people), rest)),
        _ => {
            let expected = format!("at most {} people of each kind", Map::MAX_PEOPLE);
            Err(ParseError::at(text, digits, expected))
        }
    }
}

fn split_digits(rest: &str) -> (&str, &str) {
    let rest = rest.trim_start_matches(is_blank);
    rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count())
}

/// An error that quotes the number or the character at the front of `rest`.
fn unexpected(text: &str, rest: &str, expected: &str) -> ParseError {
    ParseError::at(text, split_digits(rest).0, expected)
}
