//! The secret of a cluster, and the file that holds it by default.

use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::{fmt, fs};

use crate::runtime::{Error, sync};

const FILE: &str = ".statesearch-secret";

#[derive(Clone)]
pub(super) struct Secret(pub(super) Vec<u8>);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("..")
    }
}

impl Secret {
    /// The one in the home folder, which the first process to ask makes.
    pub(super) fn of_user() -> Result<Self, Error> {
        let refusal = |cause| Error::Cluster(format!("{cause}; or call `Cluster::secret`"));
        let home = std::env::home_dir();
        let home =
            home.ok_or_else(|| refusal(format!("found no home folder for {FILE}; set HOME")))?;
        let path = home.join(FILE);
        read_or_make(&home, &path).map(Self).map_err(|error| {
            let path = path.display();
            refusal(format!(
                "cannot use {path}: {error}; put the cluster's secret there"
            ))
        })
    }
}

fn read_or_make(home: &Path, path: &Path) -> io::Result<Vec<u8>> {
    if !path.try_exists()? {
        // A temporary file is its owner's alone, and no other process sees it half written.
        let mut draft = tempfile::NamedTempFile::new_in(home)?;
        for _ in 0..4 {
            write!(draft, "{:016x}", getrandom::u64()?)?;
        }
        sync(draft.as_file())?;
        if let Err(refused) = draft.persist_noclobber(path)
            && refused.error.kind() != ErrorKind::AlreadyExists
        {
            return Err(refused.error);
        }
    }
    let bytes = fs::read(path)?;
    if bytes.is_empty() {
        return Err(io::Error::other("it is empty"));
    }
    Ok(bytes)
}
