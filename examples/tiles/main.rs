//! The fifteen puzzle and its smaller kin, solved optimally by IDA* with pattern databases.

mod boards;
mod model;
mod patterns;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use clap::Parser;
use encoding_rs::UTF_8;
use statesearch::{Model, Problem, Search, Strategy};

use boards::{guess_size, parse_board, parse_boards};
use model::Tiles;
use patterns::Patterns;

const BUILT_IN: &str = "\
    8 15 5 7 14 9 10 0 12 6 3 11 4 13 2 1
    8 7 5 13 1 6 9 10 2 4 11 15 14 12 0 3
    11 0 10 2 8 9 7 5 13 14 6 1 12 3 15 4";

/// Solves sliding-tile puzzles in the fewest moves.
#[derive(Parser)]
struct Args {
    /// Boards, each on one line or drawn row by row, with 0 for the blank [default: three at random]
    #[arg(group = "task")]
    file: Option<PathBuf>,
    /// Count the boards at each distance from the goal instead
    #[arg(long, group = "task")]
    census: bool,
    /// Rows and columns, such as 3x4 [default: what the first board shows, or 4x4]
    #[arg(long, requires = "task")]
    size: Option<Tiles>,
    /// The goal, as a board, such as "1 2 3 4 5 6 7 8 0" [default: 0, 1, 2 and so on]
    #[arg(long, value_name = "BOARD")]
    goal: Option<String>,
    /// Keep the pattern databases in this folder, so that later runs need not build them
    #[arg(long, value_name = "DIR", conflicts_with = "census")]
    databases: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let (name, bytes) = match &args.file {
        Some(file) => (file.display().to_string(), fs::read(file)),
        None => ("the built-in boards".into(), Ok(BUILT_IN.into())),
    };
    let bytes = bytes.with_context(|| format!("cannot read {name}"))?;
    let text = UTF_8.decode(&bytes).0;
    let mut tiles = args.size.unwrap_or_else(|| guess_size(&text));
    if let Some(goal) = &args.goal {
        tiles = tiles.with_goal(parse_board(&tiles, goal).context("cannot read --goal")?);
    }
    let goal = tiles.by_cell(tiles.start());
    let goal: Vec<_> = goal.iter().map(usize::to_string).collect();
    let goal = format!("goal: {} (--goal sets another)", goal.join(" "));
    if args.census {
        // Standard output is the table alone.
        writeln!(io::stderr(), "{goal}")?;
        return count(&tiles);
    }
    let boards = parse_boards(&tiles, &text).with_context(|| format!("cannot read {name}"))?;
    writeln!(io::stdout(), "{goal}")?;
    solve(&tiles, &boards, args.databases.as_deref())
}

fn solve(tiles: &Tiles, boards: &[u64], databases: Option<&Path>) -> Result<()> {
    let (mut out, began) = (io::stdout().lock(), Instant::now());
    let (patterns, got) = match databases {
        Some(folder) => (Patterns::load_or_build(tiles, folder)?, "loaded or built"),
        None => (Patterns::build(tiles)?, "built"),
    };
    let took = began.elapsed();
    writeln!(out, "{got} the pattern databases in {took:.2?}")?;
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
