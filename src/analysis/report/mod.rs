//! One self-contained HTML page about a search.
//!
//! The page is complete as it leaves here: the scripts only step through, and zoom into,
//! what is there. All text goes through the template's escaping.

mod chart;
mod page;
mod solve;
mod table;
mod words;

pub use page::Report;
