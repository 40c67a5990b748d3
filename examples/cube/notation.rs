//! Scrambles as cubers write them.

use anyhow::{Context, Result};

use super::model::{FACES, Turn};

/// The apostrophe, and what word processors and web pages make of it.
const PRIMES: [char; 6] = ['\'', '’', '‘', '′', '`', '´'];

/// Reads turns such as `R`, `R'`, `R2` and `R2'`, with or without spaces or commas between them.
pub fn parse(text: &str) -> Result<Vec<Turn>> {
    let mut chars = (1..).zip(text.chars()).peekable();
    let mut turns = Vec::new();
    while let Some((place, letter)) =
        chars.find(|(_, c)| !c.is_whitespace() && !"\u{feff},".contains(*c))
    {
        let face = FACES
            .iter()
            .position(|&face| face == letter)
            .with_context(|| {
                format!(
                    "character {place}: found {letter:?}, expected a turn such as R, R' or R2, \
                 of the face U, D, R, L, F or B"
                )
            })?;
        let is_half = chars.next_if(|&(_, c)| c == '2').is_some();
        let is_back = chars.next_if(|(_, c)| PRIMES.contains(c)).is_some();
        turns.push(Turn {
            face: face as u8,
            quarters: match (is_half, is_back) {
                (true, _) => 2,
                (_, true) => 3,
                (_, false) => 1,
            },
        });
    }
    Ok(turns)
}
