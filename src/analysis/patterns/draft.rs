//! Making a file appear whole or not at all, while other processes may be making it too.
//!
//! Each writer fills a draft of its own beside the file, and the first to finish links its draft
//! to the file's name. Once the file exists no draft is of any use, so the winner deletes them
//! all, those of killed writers included. That needs no lock.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::runtime::sync;

const SUFFIX: &str = ".draft";

/// A new file named `NAME.PROCESS-COUNT.draft`, which is deleted when this is dropped.
pub(super) struct Draft<'a> {
    pub(super) file: File,
    path: PathBuf,
    target: &'a Path,
}

impl<'a> Draft<'a> {
    /// An empty draft of `target`, whose folder is made if it is missing.
    pub(super) fn new(target: &'a Path) -> io::Result<Self> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let prefix = prefix(target)?;
        fs::create_dir_all(folder(target))?;
        loop {
            let mut name = prefix.clone();
            name.push(format!(
                "{}-{}{SUFFIX}",
                process::id(),
                COUNT.fetch_add(1, Relaxed)
            ));
            let path = target.with_file_name(name);
            match File::create_new(&path) {
                // A process of the same number may have died here, or run on another machine.
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                file => {
                    return Ok(Draft {
                        file: file?,
                        path,
                        target,
                    });
                }
            }
        }
    }

    /// Makes the draft the file, unless there is one by now. Returns whether it did.
    pub(super) fn publish(self) -> io::Result<bool> {
        sync(&self.file)?;
        // Unlike a rename, a link never replaces a file. But some file systems have no links.
        if fs::hard_link(&self.path, self.target).is_err() {
            let is_taken = || fs::symlink_metadata(self.target).is_ok();
            if is_taken() {
                return Ok(false);
            }
            if let Err(error) = fs::rename(&self.path, self.target) {
                return if is_taken() { Ok(false) } else { Err(error) };
            }
        }
        // Neither failure harms the file: at worst a draft stays, or a crash costs one more build.
        let _ = delete_drafts(self.target);
        let _ = File::open(folder(self.target)).and_then(|folder| sync(&folder));
        Ok(true)
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn folder(target: &Path) -> &Path {
    let parent = target.parent().filter(|parent| *parent != Path::new(""));
    parent.unwrap_or(Path::new("."))
}

/// How the names of the drafts of `target` begin.
fn prefix(target: &Path) -> io::Result<OsString> {
    let unnamed = || io::Error::new(ErrorKind::InvalidInput, "found no file name, expected one");
    let mut prefix = target.file_name().ok_or_else(unnamed)?.to_owned();
    prefix.push(".");
    Ok(prefix)
}

fn delete_drafts(target: &Path) -> io::Result<()> {
    let prefix = prefix(target)?;
    let is_draft = |name: &[u8]| {
        let rest = str::from_utf8(name.strip_prefix(prefix.as_encoded_bytes())?).ok()?;
        let (process, count) = rest.strip_suffix(SUFFIX)?.split_once('-')?;
        Some(process.parse::<u32>().is_ok() && count.parse::<u64>().is_ok())
    };
    for entry in fs::read_dir(folder(target))?.flatten() {
        if is_draft(entry.file_name().as_encoded_bytes()) == Some(true) {
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}
