//! Pig: the starter's chance of winning, and a picture of when to hold.

mod model;

use std::io::{self, Write};

use anyhow::{Result, ensure};
use clap::Parser;
use statesearch::games::{Solver, Table};

use model::{Move, Pig, Position};

/// Solves the dice game Pig.
#[derive(Parser)]
struct Args {
    /// The points that win
    #[arg(default_value_t = 100, value_parser = clap::value_parser!(u8).range(1..=200))]
    goal: u8,
    /// Draw when to hold against an opponent who has banked this much
    #[arg(long, value_name = "POINTS", default_value_t = 0)]
    opponent: u8,
}

fn main() -> Result<()> {
    let Args { goal, opponent } = Args::parse();
    ensure!(
        opponent < goal && opponent != 1,
        "found --opponent {opponent}, expected a bank below the goal of {goal}, which is never 1"
    );
    let pig = Pig { goal };
    let table = Solver::new(&pig).table()?;
    let out = &mut io::stdout().lock();
    if let Some((_, chance)) = table.iter().next() {
        writeln!(
            out,
            "The starter wins Pig to {goal} with probability {chance:.9}."
        )?;
    }
    writeln!(
        out,
        "{} positions in {:.2?}\n",
        table.len(),
        table.stats().elapsed
    )?;
    Ok(draw(&table, goal, opponent, out)?)
}

fn draw(table: &Table<Pig>, goal: u8, theirs: u8, out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        "Against a bank of {theirs}, hold at # and roll at .\n\nturn total"
    )?;
    // The picture keeps to 25 rows of 50 cells.
    let step = usize::from(goal.div_ceil(50));
    let banks = || (0..goal).step_by(step);
    for total in (2..=goal / 2 + 1).step_by(step).rev() {
        let cell = |mine| {
            let position = Position {
                mine,
                theirs,
                total,
                is_max: true,
                is_rolling: false,
            };
            match table.best(&position).first() {
                Some(Move::Hold) => '#',
                Some(_) => '.',
                None => ' ',
            }
        };
        let row: String = banks().map(cell).collect();
        writeln!(out, "{total:>4} {}", row.trim_end())?;
    }
    let labels: String = banks()
        .step_by(10)
        .map(|bank| format!("{bank:<10}"))
        .collect();
    writeln!(out, "     {labels}your bank")
}
