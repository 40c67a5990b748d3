//! The library through its public API. It is one target, since each target compiles the search
//! loops again for the problem types that it uses.

mod analysis;
mod engine;
mod models;
mod questions;
