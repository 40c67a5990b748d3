//! Rush Hour: slide cars and lorries until the red car reaches the right edge.

mod boards;
mod model;

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use encoding_rs::UTF_8;
use statesearch::{Problem, Search};

use boards::parse_boards;
use model::RushHour;

const BUILT_IN: &str = "LLJJJCoooMFCAAoMFIDKKEEIDoGBBBHHGooo";

/// Solves Rush Hour boards, and counts the positions that each can reach.
#[derive(Parser)]
struct Args {
    /// Boards, each on one line or on six: 36 cells, with . or o empty, x a wall and A or X the red car
    file: Option<PathBuf>,
}

fn main() -> Result<()> {
    let mut out = io::stdout().lock();
    let Some(file) = Args::parse().file else {
        return show(&BUILT_IN.parse()?, &mut out);
    };
    let read = || parse_boards(&UTF_8.decode(&fs::read(&file)?).0);
    let boards = read().with_context(|| format!("cannot read {}", file.display()))?;
    writeln!(out, "moves {:36} positions", "board")?;
    for board in boards {
        let solution = Search::new(&board).solve()?.solution;
        let moves = solution.map_or("none".into(), |solution| solution.value.to_string());
        let positions = Search::new(&board).explore()?.total();
        writeln!(
            out,
            "{moves:>5} {} {positions:>9}",
            board.spell(board.start())
        )?;
    }
    Ok(())
}

fn show(board: &RushHour, out: &mut impl Write) -> Result<()> {
    let solution = Search::new(board)
        .solve()?
        .solution
        .context("the red car is stuck")?;
    let ends = [0, solution.moves.len()];
    let [before, after] = ends.map(|step| board.spell(solution.states[step]).replace('o', "."));
    for row in (0..36).step_by(6) {
        writeln!(out, "{}    {}", &before[row..][..6], &after[row..][..6])?;
    }
    let slides: Vec<_> = solution.moves.iter().map(ToString::to_string).collect();
    writeln!(out, "\n{} moves, where + is right or down:", solution.value)?;
    for line in slides.chunks(15) {
        writeln!(out, "{}", line.join(" "))?;
    }
    let census = Search::new(board).explore()?;
    writeln!(out, "\n{} positions can be reached", census.total())?;
    Ok(())
}
