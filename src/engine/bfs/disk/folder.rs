//! The work folder: its lock, and the names of the search's files.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::error::{failed, refusal};
use crate::runtime::Error;

/// The version of the file format that this release writes.
pub(super) const VERSION: u64 = 1;

/// A file that a search may make. It never touches a file of any other name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Name {
    Lock,
    Manifest,
    /// The next manifest, until it is complete.
    Draft,
    /// The layers from one depth to another, inclusive.
    Segment(u64, u64),
    Spool(u64),
}

impl Name {
    fn text(self) -> String {
        match self {
            Self::Lock => "statesearch.lock".into(),
            Self::Manifest => "statesearch.manifest".into(),
            Self::Draft => "statesearch.draft".into(),
            Self::Segment(first, last) => format!("statesearch-{first}-{last}.layers"),
            Self::Spool(number) => format!("statesearch-{number}.spool"),
        }
    }

    /// The segment or spool that is called exactly `text`.
    fn of_data(text: &str) -> Option<Self> {
        let (numbers, _) = text.strip_prefix("statesearch-")?.split_once('.')?;
        let name = match numbers.split_once('-') {
            Some((first, last)) => Self::Segment(first.parse().ok()?, last.parse().ok()?),
            None => Self::Spool(numbers.parse().ok()?),
        };
        (name.text() == text).then_some(name)
    }
}

/// A folder that this search alone is using.
pub(super) struct Folder {
    pub(super) path: PathBuf,
    /// The system releases the lock when the process ends, however it ends.
    lock: File,
}

impl Folder {
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        // The program may change its directory while the search runs.
        let path = std::path::absolute(path).map_err(failed("find the work folder", path))?;
        fs::create_dir_all(&path).map_err(failed("create the work folder", &path))?;
        let lock_path = path.join(Name::Lock.text());
        let lock = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(&lock_path)
            .map_err(failed("open", &lock_path))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path, lock }),
            Err(TryLockError::Error(error)) => Err(failed("lock", &lock_path)(error)),
            Err(TryLockError::WouldBlock) => Err(refusal(
                ErrorKind::ResourceBusy,
                &path,
                "is in use by another search; wait for it to end, or use another folder",
            )),
        }
    }

    pub(super) fn path_of(&self, name: Name) -> PathBuf {
        self.path.join(name.text())
    }

    /// The segments and spools that are in the folder.
    pub(super) fn data_files(&self) -> Result<Vec<Name>, Error> {
        let mut names = Vec::new();
        for entry in fs::read_dir(&self.path).map_err(failed("list", &self.path))? {
            let name = entry.map_err(failed("list", &self.path))?.file_name();
            names.extend(name.to_str().and_then(Name::of_data));
        }
        Ok(names)
    }

    pub(super) fn remove(&self, name: Name) -> Result<(), Error> {
        let path = self.path_of(name);
        match fs::remove_file(&path) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(failed("remove", &path)(error))
            }
            _ => Ok(()),
        }
    }

    /// Makes the creation and renaming of files so far survive a loss of power.
    pub(super) fn sync(&self) -> Result<(), Error> {
        sync_folder(&self.path).map_err(failed("write to", &self.path))
    }
}

fn sync_folder(path: &Path) -> io::Result<()> {
    if !cfg!(unix) {
        return Ok(());
    }
    match File::open(path)?.sync_all() {
        // Some network file systems cannot sync a folder.
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::InvalidInput | ErrorKind::Unsupported
            ) =>
        {
            Ok(())
        }
        synced => synced,
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // Closing is not enough while a child that another thread is starting shares the file.
        let _ = self.lock.unlock();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(target_os = "linux")]
    #[test]
    fn a_file_system_that_cannot_sync_a_folder_is_no_error() {
        let folder = Path::new("/proc");
        assert!(sync_folder(folder).is_ok());
        assert!(sync_folder(&folder.join("no such folder")).is_err());
    }

    #[test]
    fn only_exact_names_are_taken_for_the_searchs_own() {
        for name in [Name::Segment(3, 17), Name::Spool(0)] {
            assert_eq!(Name::of_data(&name.text()), Some(name));
        }
        for text in [
            "statesearch-3-17.layers.bak",
            "statesearch-03-17.layers",
            "statesearch-3-17.spool",
            "statesearch-notes.txt",
        ] {
            assert_eq!(Name::of_data(text), None);
        }
    }
}
