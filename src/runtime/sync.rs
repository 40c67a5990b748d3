//! Flushing to disk, on file systems that may lack the call.

use std::fs::File;
use std::io::{self, ErrorKind};

/// Flushes a file or a folder to its disk, as far as the file system can.
pub(crate) fn sync(file: &File) -> io::Result<()> {
    let synced = file.sync_all();
    // On macOS that asks for more than `fsync` does, which an SMB share refuses.
    #[cfg(unix)]
    let synced = match synced {
        Err(error) if is_unsupported(&error) => {
            // SAFETY: `fsync` takes no pointer, and `file` keeps its descriptor open.
            match unsafe { libc::fsync(std::os::fd::AsRawFd::as_raw_fd(file)) } {
                0 => Ok(()),
                _ => Err(io::Error::last_os_error()),
            }
        }
        synced => synced,
    };
    match synced {
        Err(error) if is_unsupported(&error) => Ok(()),
        synced => synced,
    }
}

/// Whether the file system lacks the call, as network file systems may for syncs and locks.
pub(crate) fn is_unsupported(error: &io::Error) -> bool {
    #[cfg(unix)]
    if let Some(libc::ENOTSUP | libc::ENOTTY | libc::ENOLCK) = error.raw_os_error() {
        return true;
    }
    matches!(
        error.kind(),
        ErrorKind::InvalidInput | ErrorKind::Unsupported
    )
}

#[cfg(test)]
mod tests {
    #[cfg(unix)]
    #[test]
    fn a_sync_may_be_unsupported_but_not_fail() {
        let passes = |code| super::is_unsupported(&std::io::Error::from_raw_os_error(code));
        assert!(
            [libc::ENOTSUP, libc::ENOSYS, libc::EINVAL]
                .into_iter()
                .all(passes)
        );
        assert!(![libc::EIO, libc::ENOSPC].into_iter().any(passes));
    }
}
