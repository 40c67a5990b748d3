//! The command line.

use std::path::PathBuf;

use clap::Parser;

use crate::case::{HAND_WRITTEN, ONE_THREAD, PEER, RPID, SIDES, TWO_THREADS};

/// Prints Markdown tables of speed and memory beside other search libraries.
#[derive(Parser)]
pub struct Args {
    /// Run only the rows whose name contains one of these, in upper or lower case.
    filters: Vec<String>,
    /// Print the names of the rows, and run nothing.
    #[arg(long)]
    pub list: bool,
    /// Run each side this many times, taking turns, and keep its best run.
    #[arg(long, visible_alias = "rounds", default_value_t = 3,
          value_parser = clap::value_parser!(u32).range(1..))]
    pub runs: u32,
    /// Leave this side out of the first table. Without the peer, it gives times in place of ratios.
    #[arg(long, value_parser = [PEER, ONE_THREAD, TWO_THREADS, HAND_WRITTEN, RPID])]
    pub skip: Vec<String>,
    /// Also run `stateright`, which takes three minutes a round.
    #[arg(long)]
    pub stateright: bool,
    /// Also draw the speeds of the first table in this SVG file.
    #[arg(long)]
    pub chart: Option<PathBuf>,
    /// Run this side of the first matching row in this process, as a profiler needs, and print JSON.
    #[arg(long, value_parser = SIDES)]
    pub side: Option<String>,
    /// A job of the second table as JSON, to run in this process.
    #[arg(long, hide = true)]
    pub job: Option<String>,
}

impl Args {
    pub fn selects(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        let mut filters = self.filters.iter();
        self.filters.is_empty() || filters.any(|filter| name.contains(&filter.to_lowercase()))
    }
}
