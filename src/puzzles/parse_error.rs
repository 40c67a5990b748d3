//! The one error of all three parsers.

use super::blank::is_blank;

/// How many characters of the input a message may quote.
const EXCERPT: usize = 24;

/// Text that is not a puzzle: where, what was found and what was expected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: found {found}, expected {expected}")]
#[non_exhaustive]
pub struct ParseError {
    /// The line, from 1.
    pub line: usize,
    /// The character within the line, from 1.
    pub column: usize,
    /// What stands there: a short excerpt or a description.
    pub found: String,
    /// What would have been valid.
    pub expected: String,
}

impl ParseError {
    /// An error at byte `offset` of `text`, with `found` in the parser's words.
    pub(crate) fn new(
        text: &str,
        offset: usize,
        found: impl Into<String>,
        expected: impl Into<String>,
    ) -> Self {
        let before = &text[..offset];
        let breaks = before.lines().map(|line| line.matches('\r').count());
        let line_start = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
        ParseError {
            line: 1 + before.matches('\n').count() + breaks.sum::<usize>(),
            column: 1 + before[line_start..].chars().count(),
            found: found.into(),
            expected: expected.into(),
        }
    }

    /// An error that quotes `token`, which must be a slice of `text`. An empty
    /// token stands for whatever comes next.
    pub(crate) fn at(text: &str, token: &str, expected: impl Into<String>) -> Self {
        let offset = token.as_ptr().addr() - text.as_ptr().addr();
        let rest = &text[offset..];
        let found = match rest.chars().next() {
            _ if !token.is_empty() => quote(token),
            _ if text.chars().all(is_blank) => "an empty input".into(),
            None => "the end of the input".into(),
            Some('\n' | '\r') => "the end of the line".into(),
            Some(next) => quote(&rest[..next.len_utf8()]),
        };
        ParseError::new(text, offset, found, expected)
    }

    /// The same error, with `found` in the parser's words in place of a quote.
    pub(crate) fn found(self, found: impl Into<String>) -> Self {
        let found = found.into();
        ParseError { found, ..self }
    }
}

/// The start of `token` in backticks, with nothing that could steer a terminal.
pub(crate) fn quote(token: &str) -> String {
    let mut chars = token.chars();
    let mut quoted = String::from('`');
    for c in chars.by_ref().take(EXCERPT) {
        match c {
            '"' | '\'' | '\\' => quoted.push(c),
            _ => quoted.extend(c.escape_debug()),
        }
    }
    quoted + if chars.next().is_some() { "...`" } else { "`" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_place_counts_characters_and_every_kind_of_line_break() {
        let text = "a\r\nb\rc\néé?";
        let error = ParseError::at(text, &text[text.len() - 1..], "a digit");
        assert_eq!(
            error.to_string(),
            "line 4, column 3: found `?`, expected a digit"
        );
    }

    #[test]
    fn a_huge_token_gives_a_short_message_without_control_characters() {
        let text = "\x1b".repeat(100_000);
        let message = ParseError::at(&text, &text, "a digit").to_string();
        assert!(message.len() < 250 && !message.contains('\x1b'));
    }

    #[test]
    fn an_empty_token_names_what_comes_next() {
        let found = |text: &str, at| ParseError::at(text, &text[at..at], "").found;
        assert_eq!(found("ab\n", 1), "`b`");
        assert_eq!(found("ab\n", 2), "the end of the line");
        assert_eq!(found("ab\n", 3), "the end of the input");
        assert_eq!(found(" \n", 2), "an empty input");
    }
}
