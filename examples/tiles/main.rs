//! The fifteen puzzle and its smaller kin, solved optimally by IDA* with pattern databases.

mod model;
mod patterns;

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use clap::Parser;
use statesearch::{Model, Search, Strategy};

use model::Tiles;
use patterns::Patterns;

const BUILT_IN: &str = "\
    8 15 5 7 14 9 10 0 12 6 3 11 4 13 2 1
    8 7 5 13 1 6 9 10 2 4 11 15 14 12 0 3
    11 0 10 2 8 9 7 5 13 14 6 1 12 3 15 4";

/// Solves sliding-tile puzzles in the fewest moves. The goal has the blank at top left.
#[derive(Parser)]
struct Args {
    /// Boards, one a line: the tiles in row order, with 0 for the blank [default: three at random]
    #[arg(group = "task")]
    file: Option<PathBuf>,
    /// Count the boards at each distance from the goal instead
    #[arg(long, group = "task")]
    census: bool,
    /// Rows and columns
    #[arg(long, default_value = "4x4", requires = "task")]
    size: Tiles,
}

fn main() -> Result<()> {
    let Args {
        file,
        census,
        size: tiles,
    } = Args::parse();
    if census {
        return count(&tiles);
    }
    let Some(file) = file else {
        return solve(&tiles, &tiles.parse_boards(BUILT_IN)?);
    };
    let read = || tiles.parse_boards(&fs::read_to_string(&file)?);
    solve(
        &tiles,
        &read().with_context(|| format!("cannot read {}", file.display()))?,
    )
}

fn solve(tiles: &Tiles, boards: &[u64]) -> Result<()> {
    let (mut out, began) = (io::stdout().lock(), Instant::now());
    let patterns = Patterns::build(tiles)?;
    writeln!(
        out,
        "built the pattern databases in {:.2?}",
        began.elapsed()
    )?;
    let guided = Model::new(tiles).with_estimate(|board| patterns.estimate(board));

    let (mut moves, mut generated) = (0, 0);
    for (number, &board) in (1..).zip(boards) {
        if !tiles.is_solvable(board) {
            writeln!(out, "board {number}: unsolvable")?;
            continue;
        }
        let outcome = Search::new(&guided)
            .starts([board])
            .strategy(Strategy::IdaStar)
            .solve()?;
        let (solution, stats) = (outcome.solution.context(outcome.status)?, outcome.stats);
        let slid: Vec<_> = solution.moves.iter().map(u8::to_string).collect();
        write!(out, "board {number}: {} moves, ", solution.value)?;
        writeln!(out, "{} states in {:.2?}", stats.generated, stats.elapsed)?;
        writeln!(out, "  slide {}", slid.join(" "))?;
        (moves, generated) = (moves + solution.value, generated + stats.generated);
    }
    writeln!(
        out,
        "in all: {moves} moves, {generated} states in {:.2?}",
        began.elapsed()
    )?;
    Ok(())
}

fn count(tiles: &Tiles) -> Result<()> {
    let mut out = io::stdout().lock();
    let census = Search::new(tiles).memory_limit(2 << 30).explore()?;
    for (depth, boards) in census.per_depth.iter().enumerate() {
        writeln!(out, "{depth:>5} {boards:>12}")?;
    }
    writeln!(out, "total {:>12}", census.total())?;
    if let Some(limit) = census.stopped {
        bail!("stopped by {limit} of 2 GiB, so deeper layers are missing");
    }
    Ok(())
}
