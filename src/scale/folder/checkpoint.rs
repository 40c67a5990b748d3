//! Saving and resuming, by two-phase commit.
//!
//! Each process writes its next manifest as a draft. Once all have, each renames its draft over its
//! manifest. So wherever a crash comes, there is a checkpoint that all hold, as one or the other.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use web_time::Instant;

use super::error::{damaged, failed, refusal};
use super::file::DataFile;
use super::lock::{DRAFT, Folder, MANIFEST};
use super::manifest::Manifest;
use crate::runtime::{Error, sync};
use crate::scale::identity::Identity;

/// Each layer before this depth gets a checkpoint. Deeper ones wait for [`Checkpoints::due`].
const ALWAYS_SAVED: u64 = 64;
const INTERVAL: Duration = Duration::from_secs(2);

pub(crate) struct Checkpoints {
    pub(crate) folder: Folder,
    /// The layers of the manifest, and of the draft if that has more.
    pub(crate) held: [u64; 2],
    /// A checkpoint before this would take much of a thin search's time.
    due: Instant,
}

impl Checkpoints {
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self {
            folder: Folder::open(path)?,
            held: [0; 2],
            due: Instant::now(),
        })
    }

    fn read(&self, name: &str) -> Result<Option<Manifest>, Error> {
        Manifest::read(&self.folder.path.join(name))
    }

    /// Finds what the folder holds, and refuses that of another search.
    pub(crate) fn inspect(&mut self, identity: &Identity) -> Result<(), Error> {
        let path = &self.folder.path;
        let Some(manifest) = self.read(MANIFEST)? else {
            return match self.folder.data_files()?[..] {
                [] => Ok(()),
                _ => Err(damaged(path, "it has layers but no statesearch.manifest")),
            };
        };
        if let Some(difference) = identity.difference(&manifest.identity) {
            let complaint = format!("holds another search: {difference}; use another folder");
            return Err(refusal(ErrorKind::InvalidInput, path, complaint));
        }
        self.held = [manifest.layers; 2];
        // A draft that a crash cut short is only a leftover.
        if let Ok(Some(draft)) = self.read(DRAFT)
            && draft.owner == manifest.owner
        {
            self.held[1] = draft.layers.max(manifest.layers);
        }
        Ok(())
    }

    /// The newest checkpoint that all hold, given what is `held` by each process.
    pub(crate) fn choose(&mut self, all: &[[u64; 2]]) -> Result<Option<Manifest>, Error> {
        let [committed, newest] = self.held;
        let (finished, process) = all
            .iter()
            .map(|held| held[0])
            .zip(0..)
            .max()
            .unwrap_or_default();
        if !self.held.contains(&finished) {
            let complaint = format!(
                "is missing or out of date: found {newest} layers, expected the {finished} that \
                 process {process} has finished; restore it, or start all again in empty folders"
            );
            return Err(refusal(
                ErrorKind::InvalidData,
                &self.folder.path,
                complaint,
            ));
        }
        let is_agreed = newest == finished || all.iter().all(|held| held.contains(&newest));
        if newest == committed || !is_agreed {
            self.held[1] = committed;
            return self.read(MANIFEST);
        }
        // The crash may have come before the draft was synced.
        let path = self.folder.path.join(DRAFT);
        let draft = File::options().write(true).open(&path);
        draft
            .and_then(|draft| sync(&draft))
            .map_err(failed("write", &path))?;
        self.folder.sync()?;
        self.read(DRAFT)
    }

    /// Once all processes have found the chosen checkpoint sound, makes it the only one.
    pub(crate) fn resume(&mut self, chosen: &Manifest) -> Result<(), Error> {
        if self.held[0] < self.held[1] {
            self.commit(chosen)?;
        }
        // This claims a new folder before it has any data, and gives an old one the latest format
        // and the longest fingerprint.
        self.prepare(chosen)?;
        self.commit(chosen)?;
        self.sweep(chosen, ".spool")
    }

    pub(crate) fn is_due(&self) -> bool {
        self.held[0] < ALWAYS_SAVED || Instant::now() >= self.due
    }

    /// Writes the draft of a checkpoint. Its segments must be synced already.
    pub(crate) fn prepare(&mut self, draft: &Manifest) -> Result<(), Error> {
        self.folder.remove(DRAFT)?;
        // No draft may be found without its segments.
        self.folder.sync()?;
        let mut file = DataFile::create(self.folder.path.join(DRAFT))?;
        file.write(0, &draft.bytes())?;
        file.keep()?;
        self.folder.sync()?;
        self.held[1] = draft.layers;
        self.due = Instant::now() + INTERVAL;
        Ok(())
    }

    /// Makes the `draft` the manifest, in one step.
    pub(crate) fn commit(&mut self, draft: &Manifest) -> Result<(), Error> {
        let [from, to] = [DRAFT, MANIFEST].map(|name| self.folder.path.join(name));
        fs::rename(from, &to).map_err(failed("replace", &to))?;
        self.held[0] = draft.layers;
        self.folder.sync()?;
        self.sweep(draft, ".layers")
    }

    /// Deletes the search's files with this `ending` that `manifest` does not list.
    fn sweep(&self, manifest: &Manifest, ending: &str) -> Result<(), Error> {
        for name in self.folder.data_files()? {
            if name.ends_with(ending) && manifest.spans.iter().all(|span| span.name() != name) {
                self.folder.remove(&name)?;
            }
        }
        Ok(())
    }
}
