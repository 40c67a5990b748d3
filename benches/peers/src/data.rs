//! The public benchmark files, which are no part of this repository.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

fn path(file: &str) -> PathBuf {
    let folder = std::env::var_os("STATESEARCH_DATA").unwrap_or_else(|| "../shared".into());
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    root.join(folder).join("benchmarks").join(file)
}

pub fn read(file: &str) -> Result<String> {
    let path = path(file);
    std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
}

/// Whether `file` is there. If not, it says that `rows` are skipped.
pub fn is_present(file: &str, rows: &str) -> bool {
    let path = path(file);
    let present = path.exists();
    if !present {
        eprintln!(
            "note: skipping {rows}: there is no {}; set STATESEARCH_DATA",
            path.display()
        );
    }
    present
}
