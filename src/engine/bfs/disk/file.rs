//! Reading and writing a file at any offset.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use super::error::failed;
use crate::runtime::Error;

/// An open file that threads share. Unless it is kept, it is deleted when dropped, so a failure
/// leaves no half-written file behind.
pub(super) struct DataFile {
    pub(super) path: PathBuf,
    file: Mutex<File>,
    pub(super) keep: bool,
}

impl DataFile {
    pub(super) fn create(path: PathBuf) -> Result<Self, Error> {
        Self::with(path, true)
    }

    pub(super) fn open(path: PathBuf) -> Result<Self, Error> {
        Self::with(path, false)
    }

    fn with(path: PathBuf, new: bool) -> Result<Self, Error> {
        let file = File::options()
            .read(true)
            .write(new)
            .create_new(new)
            .open(&path);
        Ok(Self {
            file: Mutex::new(file.map_err(failed(if new { "create" } else { "open" }, &path))?),
            path,
            keep: !new,
        })
    }

    fn access<T>(&self, verb: &str, act: impl FnOnce(&File) -> io::Result<T>) -> Result<T, Error> {
        let file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        act(&file).map_err(failed(verb, &self.path))
    }

    pub(super) fn len(&self) -> Result<u64, Error> {
        self.access("read", |file| Ok(file.metadata()?.len()))
    }

    pub(super) fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<(), Error> {
        self.access("read", |mut file| {
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(bytes)
        })
    }

    pub(super) fn begins_with(&self, parts: &[&[u8]]) -> Result<bool, Error> {
        let (mut buffer, mut offset, len) = ([0; 1 << 14], 0, self.len()?);
        for expected in parts.iter().flat_map(|part| part.chunks(1 << 14)) {
            let (found, end) = (
                &mut buffer[..expected.len()],
                offset + expected.len() as u64,
            );
            if end > len {
                return Ok(false);
            }
            self.read(offset, found)?;
            if found != expected {
                return Ok(false);
            }
            offset = end;
        }
        Ok(true)
    }

    pub(super) fn write(&self, offset: u64, bytes: &[u8]) -> Result<(), Error> {
        self.access("write", |mut file| {
            file.seek(SeekFrom::Start(offset))?;
            file.write_all(bytes)
        })
    }

    pub(super) fn sync(&self) -> Result<(), Error> {
        self.access("write", File::sync_all)
    }
}

impl Drop for DataFile {
    fn drop(&mut self) {
        if !self.keep {
            // The next run clears away whatever is left.
            let _ = fs::remove_file(&self.path);
        }
    }
}
