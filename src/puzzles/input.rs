//! From bytes to text, and from text to lines.

use std::borrow::Cow;
use std::io::{self, Read};

use super::blank::is_blank;
use super::parse_error::ParseError;

/// Why a puzzle could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// The source failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The source holds something that is not a puzzle.
    #[error(transparent)]
    Parse(#[from] ParseError),
}

/// Reads UTF-8, or UTF-16 with a byte order mark, to its end.
///
/// Bytes that are not text become U+FFFD, which the parsers refuse wherever it
/// could change the answer.
///
/// # Errors
///
/// If the source fails or holds more than `max_bytes`, so endless input ends.
pub fn read_input(source: impl Read, max_bytes: u64) -> Result<String, InputError> {
    let mut bytes = Vec::new();
    source
        .take(max_bytes.saturating_add(1))
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        let expected = format!("at most {max_bytes} bytes");
        return Err(ParseError::new("", 0, "an input that is too long", expected).into());
    }
    Ok(match encoding_rs::UTF_8.decode(&bytes).0 {
        Cow::Owned(text) => text,
        // A plain copy would abort the program if it did not fit.
        Cow::Borrowed(text) => {
            let mut copy = String::new();
            (copy.try_reserve_exact(text.len())).map_err(io::Error::from)?;
            copy + text
        }
    })
}

/// The lines that are not blank, trimmed. Each is a slice of `text`, so
/// [`ParseError::at`] can place it.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    // `str::lines` finds `\n` many bytes at a time; a set of characters would not.
    text.lines()
        .flat_map(|line| line.split('\r'))
        .map(|line| line.trim_matches(is_blank))
        .filter(|line| !line.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_order_mark_is_honoured_and_dropped() {
        let encodings: [&[u8]; 4] = [
            b"1*",
            b"\xef\xbb\xbf1*",
            b"\xff\xfe1\0*\0",
            b"\xfe\xff\x001\0*",
        ];
        for bytes in encodings {
            assert_eq!(read_input(bytes, 6).unwrap(), "1*");
        }
    }

    #[test]
    fn endless_input_is_refused() {
        let error = read_input(io::repeat(b'['), 1000).unwrap_err();
        assert!(error.to_string().ends_with("at most 1000 bytes"), "{error}");
    }

    #[test]
    fn lines_end_in_any_convention() {
        assert!(lines(" a \r\n\n\tb\rc\n \n").eq(["a", "b", "c"]));
    }
}
