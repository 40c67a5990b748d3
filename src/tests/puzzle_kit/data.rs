//! The outside files that the ignored tests read.

use std::path::Path;
use std::{env, fs};

/// The text of `name`, in the folder `STATESEARCH_DATA` or else in `../shared`. A relative folder
/// starts at the crate's root.
pub fn read(name: &str) -> String {
    let folder = env::var_os("STATESEARCH_DATA").unwrap_or_else(|| "../shared".into());
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(folder)
        .join(name);
    fs::read_to_string(&path).unwrap_or_else(|error| {
        let path = path.display();
        panic!("cannot read {path}: {error}; set STATESEARCH_DATA to the folder that holds {name}")
    })
}
