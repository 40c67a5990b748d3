//! Text and tones that several parts of the page share.

use crate::runtime::Status;

/// Longer text is cut, so that the page still opens.
const MAX_CHARS: usize = 2000;

/// The CSS class of a status.
pub(super) fn tone(status: Status) -> &'static str {
    match status {
        Status::Optimal => "good",
        Status::Stopped(_) => "unsure",
        Status::Unsolvable | Status::NoneWithinBound => "bad",
    }
}

pub(super) fn clipped(text: impl AsRef<str>) -> String {
    let text = text.as_ref();
    match text.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{}… (cut short)", &text[..end]),
        None => text.into(),
    }
}
