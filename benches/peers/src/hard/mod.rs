//! The second table: good answers to problems that are too hard to finish, beside `rpid`'s CABS.

mod child;
mod evaluate;
mod instances;
mod job;
mod on_rpid;
mod ours;
mod programs;
mod runner;
mod table;

pub use child::print_job;
pub use table::print_tables;
