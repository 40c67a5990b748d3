//! Writing the page so that a failure leaves an earlier file whole.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use statesearch::Report;

use crate::failure::Failure;

pub fn write(path: &Path, report: &Report) -> Result<(), Failure> {
    replace(path, report.to_html().as_bytes()).map_err(|error| {
        Failure::other(format!(
            "cannot write the report to {}: {error}",
            path.display()
        ))
    })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A link keeps pointing at the page.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    if let Ok(old) = fs::metadata(&path) {
        // Renaming would succeed even over a file that may not be written.
        let mut file = OpenOptions::new().write(true).open(&path)?;
        if !old.is_file() {
            return file.write_all(bytes);
        }
        builder.permissions(old.permissions());
    }
    let mut file = builder.tempfile_in(path.parent().unwrap_or(&path))?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
