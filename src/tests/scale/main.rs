//! Searches in a work folder and in a cluster.

#[cfg(feature = "cluster")]
mod cluster;
mod disk;
mod maze;

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;
#[cfg(unix)]
use std::process::Command;

use statesearch::Error;
use tempfile::{TempDir, tempdir};

/// The layers of a 4x4 grid.
const GRID: [u64; 7] = [1, 2, 3, 4, 3, 2, 1];
/// The smallest memory limit that a search on disk accepts.
const TINY: u64 = 64 << 10;

#[track_caller]
fn assert_says(result: Result<impl Debug, Error>, words: &str) {
    let error = result.unwrap_err();
    assert!(error.to_string().contains(words), "{error}");
}

#[track_caller]
fn assert_refused(result: Result<impl Debug, Error>, kind: ErrorKind, words: &str) {
    assert!(
        matches!(&result, Err(Error::Disk(error)) if error.kind() == kind),
        "{result:?}"
    );
    assert_says(result, words);
}

/// Every file in `folder`, by name.
fn contents(folder: impl AsRef<Path>) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let file = |entry: fs::DirEntry| {
        (
            entry.file_name().into_string().unwrap(),
            fs::read(entry.path()).unwrap(),
        )
    };
    entries.map(file).collect()
}

/// Copies the files in the folder `from` to the folder `to`.
fn copy(from: impl AsRef<Path>, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for (name, bytes) in contents(from) {
        fs::write(to.join(name), bytes).unwrap();
    }
}

/// A copy of a folder that a release saved. Never regenerate these.
fn saved(name: &str) -> TempDir {
    let all = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/tests/scale/saved");
    let folder = tempdir().unwrap();
    copy(all.join(name), folder.path());
    folder
}

/// Runs the current test again in a process of its own, after the shell commands `setup`. There,
/// [`child_folder`] gives `folder`.
#[cfg(unix)]
fn child(setup: &str, folder: &(impl AsRef<Path> + ?Sized)) -> Command {
    let mut command = Command::new("sh");
    command
        .args(["-c", &format!("{setup}\nexec \"$0\" --exact \"$1\"")])
        .arg(std::env::current_exe().unwrap())
        .arg(std::thread::current().name().unwrap())
        .env("STATESEARCH_TEST_FOLDER", folder.as_ref());
    command
}

#[cfg(unix)]
fn child_folder() -> Option<std::ffi::OsString> {
    std::env::var_os("STATESEARCH_TEST_FOLDER")
}

#[cfg(unix)]
fn assert_passes(mut child: Command) {
    let output = child.output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(text.contains("1 passed"), "{text}");
}
