//! What counts as nothing in a puzzle's text.

/// Whether `c` is white space, or a byte order mark that was left in the text.
pub(crate) fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}
