//! Pattern databases: estimates from the exact answers to a smaller problem.

mod build;
mod codec;
mod combine;
mod database;
mod draft;
mod file;
mod identity;
mod sample;
mod saving;
mod table;

pub use database::PatternDatabase;
