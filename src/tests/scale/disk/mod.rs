//! One process with a work folder.

mod answers;
mod faults;
#[cfg(target_os = "linux")]
mod file_systems;
mod formats;
mod growth;
mod resume;
mod rules;
