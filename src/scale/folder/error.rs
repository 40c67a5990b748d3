//! The errors of a work folder, each of which names its file.

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::runtime::Error;

/// Adds the file and the action to a system error, and keeps its kind.
pub(super) fn failed<'a>(verb: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Error + 'a {
    move |error| {
        let advice = match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                "; the saved layers are safe, so make room and run the search again"
            }
            _ => "",
        };
        let text = format!("cannot {verb} {}: {error}{advice}", path.display());
        Error::Disk(io::Error::new(error.kind(), text))
    }
}

pub(super) fn refusal(kind: ErrorKind, path: &Path, complaint: impl Display) -> Error {
    Error::Disk(io::Error::new(
        kind,
        format!("{} {complaint}", path.display()),
    ))
}

pub(crate) fn damaged(path: &Path, evidence: impl Display) -> Error {
    let complaint =
        format!("is damaged: {evidence}; restore it, or start again in an empty folder");
    refusal(ErrorKind::InvalidData, path, complaint)
}
