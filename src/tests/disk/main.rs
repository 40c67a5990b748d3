//! Searches in a work folder.

mod answers;
mod faults;
mod growth;
mod maze;
mod resume;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

/// The smallest memory limit that a search on disk accepts.
const TINY: u64 = 64 << 10;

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
