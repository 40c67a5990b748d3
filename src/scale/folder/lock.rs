//! The work folder: its lock, and the names of the search's files.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::error::{failed, refusal};
use crate::runtime::{Error, is_unsupported, sync};

pub(super) const MANIFEST: &str = "statesearch.manifest";
/// The next manifest, until all processes have written theirs.
pub(super) const DRAFT: &str = "statesearch.draft";

/// The file of the layers from one depth to another, inclusive.
pub(super) fn segment_name(first: u64, last: u64) -> String {
    format!("statesearch-{first}-{last}.layers")
}

pub(crate) fn spool_name(number: usize) -> String {
    format!("statesearch-{number}.spool")
}

/// `name`, if it is exactly that of a segment or a spool. A search never touches others' files.
fn data_name(name: &str) -> Option<String> {
    let (numbers, _) = name.strip_prefix("statesearch-")?.split_once('.')?;
    let exact = match numbers.split_once('-') {
        Some((first, last)) => segment_name(first.parse().ok()?, last.parse().ok()?),
        None => spool_name(numbers.parse().ok()?),
    };
    (exact == name).then_some(exact)
}

/// A folder that this search alone is using.
pub(crate) struct Folder {
    pub(crate) path: PathBuf,
    /// The system releases the lock when the process ends, however it ends.
    lock: File,
}

impl Folder {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        // The program may change its directory while the search runs.
        let path = std::path::absolute(path).map_err(failed("find the work folder", path))?;
        let missing = path.ancestors().take_while(|path| !path.exists()).count();
        fs::create_dir_all(&path).map_err(failed("create the work folder", &path))?;
        // A folder's own name is in its parent, however new or old the folder is.
        for parent in path.ancestors().skip(1).take(missing.max(1)) {
            sync_folder(parent).map_err(failed("write to", parent))?;
        }
        let lock_path = path.join("statesearch.lock");
        let lock = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(&lock_path)
            .map_err(failed("open", &lock_path))?;
        match lock.try_lock() {
            // Without locks, two searches in one folder can fail but cannot err: no file is ever
            // written twice, and each block says whose it is.
            Err(TryLockError::Error(error)) if !is_unsupported(&error) => {
                Err(failed("lock", &lock_path)(error))
            }
            Err(TryLockError::WouldBlock) => Err(refusal(
                ErrorKind::ResourceBusy,
                &path,
                "is in use by another search; wait for it to end, or use another folder",
            )),
            _ => Ok(Self { path, lock }),
        }
    }

    /// The segments and spools that are in the folder.
    pub(crate) fn data_files(&self) -> Result<Vec<String>, Error> {
        let mut names = Vec::new();
        for entry in fs::read_dir(&self.path).map_err(failed("list", &self.path))? {
            let name = entry.map_err(failed("list", &self.path))?.file_name();
            names.extend(name.to_str().and_then(data_name));
        }
        Ok(names)
    }

    pub(crate) fn remove(&self, name: &str) -> Result<(), Error> {
        let path = self.path.join(name);
        match fs::remove_file(&path) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(failed("remove", &path)(error))
            }
            _ => Ok(()),
        }
    }

    /// Makes the creation and renaming of files so far survive a loss of power.
    pub(crate) fn sync(&self) -> Result<(), Error> {
        sync_folder(&self.path).map_err(failed("write to", &self.path))
    }
}

fn sync_folder(path: &Path) -> io::Result<()> {
    match File::open(path) {
        // Windows cannot open a folder, and a parent may let us in but not let us list it.
        Err(error) if !cfg!(unix) || error.kind() == ErrorKind::PermissionDenied => Ok(()),
        folder => sync(&folder?),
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
        for name in [segment_name(3, 17), spool_name(0)] {
            assert_eq!(data_name(&name), Some(name));
        }
        for text in [
            "statesearch-3-17.layers.bak",
            "statesearch-03-17.layers",
            "statesearch-3-17.spool",
            "statesearch-notes.txt",
        ] {
            assert_eq!(data_name(text), None);
        }
    }
}
