//! Writing the page so that a failure leaves an earlier file whole.

use std::fs::{self, File, Metadata, OpenOptions};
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
    let old = fs::metadata(&path).ok();
    if let Some(old) = &old {
        // Renaming would succeed even over a file that may not be written.
        let mut file = OpenOptions::new().write(true).open(&path)?;
        if !old.is_file() {
            return file.write_all(bytes);
        }
        builder.permissions(old.permissions());
    }
    let mut file = builder.tempfile_in(path.parent().unwrap_or(&path))?;
    file.as_file_mut().write_all(bytes)?;
    if let Some(old) = &old {
        inherit(file.as_file(), old);
    }
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

/// Gives `file` the group, the owner and the mode of `old`, whatever the umask took away.
///
/// Only root may give a file away, and some file systems have no modes. Neither is worth the page.
fn inherit(file: &File, old: &Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(file, None, Some(old.gid()));
        let _ = fchown(file, Some(old.uid()), None);
    }
    let _ = file.set_permissions(old.permissions());
}
