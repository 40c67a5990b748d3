//! Sokoban: push every box onto a goal, in the fewest pushes or in any way at all.

mod model;
mod xsb;

use std::fs;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::Parser;
use encoding_rs::UTF_8;
use statesearch::{Search, Status};

use model::Sokoban;

const BUILT_IN: &str = "
 #######
##  .  #
# $ #$ #
# .$@. ##
## #$#  #
 #  .   #
 ########";

/// Solves a Sokoban level in the fewest pushes.
#[derive(Parser)]
struct Args {
    /// An XSB file: # is a wall, @ the player, $ a box, . a goal, and * or + a box or the player on
    /// a goal [default: a small level]
    file: Option<PathBuf>,
    /// Which level of the file, counting from 1
    #[arg(long, value_name = "N", default_value = "1")]
    level: NonZeroUsize,
    /// Settle for any solution, which can be much quicker
    #[arg(long)]
    any: bool,
    /// Settle for the best solution so far after this long, such as 90s or 2h
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    time_limit: Option<Duration>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let bytes = match &args.file {
        Some(file) => fs::read(file).with_context(|| format!("cannot read {}", file.display()))?,
        None => BUILT_IN.into(),
    };
    let text = UTF_8.decode(&bytes).0;
    let (drawings, number) = (xsb::drawings(&text), args.level);
    let count = drawings.len();
    let drawing = (drawings.get(number.get() - 1))
        .with_context(|| format!("found {count} levels, expected at least {number}"))?;
    let level = xsb::parse(drawing).with_context(|| format!("cannot read level {number}"))?;

    let mut out = io::stdout().lock();
    writeln!(out, "level {number} of {count}:")?;
    for (_, row) in drawing {
        writeln!(out, "{row}")?;
    }

    let sokoban = Sokoban::new(level);
    let mut search = Search::new(&sokoban);
    if args.any {
        search = search.first_solution();
    }
    if let Some(time) = args.time_limit {
        search = search.time_limit(time);
    }
    let outcome = search.solve()?;

    let (status, stats) = (outcome.status, outcome.stats);
    writeln!(
        out,
        "{status} after {} states, in {:.1?}",
        stats.expanded, stats.elapsed
    )?;
    match outcome.solution {
        Some(solution) => {
            let steps = sokoban.steps(&solution.states, &solution.moves);
            writeln!(out, "{} pushes: {steps}", solution.value)?;
        }
        None if status == Status::Unsolvable => writeln!(out, "the level has no solution")?,
        None => bail!("no solution was found"),
    }
    Ok(())
}
