//! Writing the page so that nothing is lost: not what was printed, nor an earlier page if this fails.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use statesearch::Report;

use crate::failure::Failure;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub fn write(path: &Path, report: &Report) -> Result<(), Failure> {
    save(path, report.to_html().as_bytes()).map_err(|error| {
        Failure::other(format!(
            "cannot write the report to {}: {error}",
            path.display()
        ))
    })
}

fn save(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Opening a pipe to compare it would wait for its other end.
    if path.is_file()
        && let Ok(file) = OpenOptions::new().append(true).open(path)
    {
        let file = Handle::from_file(file)?;
        let mut streams = [Handle::stdout(), Handle::stderr()].into_iter().flatten();
        if let Some(mut stream) = streams.find(|stream| *stream == file) {
            return stream.as_file_mut().write_all(bytes);
        }
    }
    let path = follow_links(path)?;
    if is_descriptor(&path) || fs::metadata(&path).is_ok_and(|old| !old.is_file()) {
        return OpenOptions::new().append(true).open(path)?.write_all(bytes);
    }
    replace(&path, bytes)
}

/// Where `path` leads, whether or not a file is there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..=MOST_LINKS {
        match fs::read_link(&path) {
            Ok(target) if !is_descriptor(&path) => path.set_file_name(target),
            _ => return Ok(path),
        }
    }
    Err(io::Error::other("its links form a loop"))
}

/// Whether `path` is such as `/dev/fd/3`, a file that the shell opened and may be printing to.
fn is_descriptor(path: &Path) -> bool {
    let descriptors = fs::canonicalize("/dev/fd");
    let folder = path.parent().map(fs::canonicalize);
    matches!((descriptors, folder), (Ok(a), Some(Ok(b))) if a == b)
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let old = fs::metadata(path).ok();
    if let Some(old) = &old {
        // Renaming would succeed even over a file that may not be written.
        OpenOptions::new().write(true).open(path)?;
        builder.permissions(old.permissions());
    }
    let mut file = builder.tempfile_in(path.parent().unwrap_or(path))?;
    file.as_file_mut().write_all(bytes)?;
    if let Some(old) = &old {
        inherit(file.as_file(), old);
    }
    sync(file.as_file())?;
    file.persist(path)?;
    Ok(())
}

/// Passes over a file system that cannot sync, such as an SMB share on macOS.
fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        Err(error) if error.kind() == io::ErrorKind::Unsupported => Ok(()),
        #[cfg(unix)]
        Err(error) if error.raw_os_error() == Some(libc::ENOTSUP) => Ok(()),
        result => result,
    }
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
