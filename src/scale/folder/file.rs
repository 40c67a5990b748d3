//! Reading, writing and syncing a file.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use super::error::failed;
use crate::runtime::{Error, lock, sync};

/// An open file that threads share. Unless it is kept, it is deleted when dropped, so a failure
/// leaves no half-written file behind.
pub(crate) struct DataFile {
    pub(crate) path: PathBuf,
    file: Mutex<File>,
    is_kept: bool,
}

impl DataFile {
    pub(crate) fn create(path: PathBuf) -> Result<Self, Error> {
        Ok(Self {
            file: File::create_new(&path)
                .map_err(failed("create", &path))?
                .into(),
            path,
            is_kept: false,
        })
    }

    pub(crate) fn open(path: PathBuf) -> Result<Self, Error> {
        Ok(Self {
            file: File::open(&path).map_err(failed("open", &path))?.into(),
            path,
            is_kept: true,
        })
    }

    fn access<T>(&self, verb: &str, act: impl FnOnce(&File) -> io::Result<T>) -> Result<T, Error> {
        act(&lock(&self.file)).map_err(failed(verb, &self.path))
    }

    pub(crate) fn len(&self) -> Result<u64, Error> {
        self.access("read", |file| Ok(file.metadata()?.len()))
    }

    pub(crate) fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<(), Error> {
        self.access("read", |mut file| {
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(bytes)
        })
    }

    pub(crate) fn write(&self, offset: u64, bytes: &[u8]) -> Result<(), Error> {
        self.access("write", |mut file| {
            file.seek(SeekFrom::Start(offset))?;
            file.write_all(bytes)
        })
    }

    /// Makes the file outlive this value, and a loss of power.
    pub(crate) fn keep(&mut self) -> Result<(), Error> {
        if !self.is_kept {
            self.access("write", sync)?;
            self.is_kept = true;
        }
        Ok(())
    }
}

impl Drop for DataFile {
    fn drop(&mut self) {
        if !self.is_kept {
            // The next run clears away whatever is left.
            let _ = fs::remove_file(&self.path);
        }
    }
}
