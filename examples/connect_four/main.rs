//! Connect Four: score a position exactly, or play against the machine.

mod model;

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;
use statesearch::games::Solver;

use model::{ConnectFour, Position};

const BUILT_IN: &str = "4444443265";
const MEMORY: u64 = 512 << 20;

/// Scores a position of Connect Four, or plays against you.
#[derive(Parser)]
struct Args {
    /// The columns played so far, counted from 1, such as 4453 [default: a sample, or none with
    /// --play or another size]
    moves: Option<String>,
    /// Play from this position; you move first
    #[arg(long)]
    play: bool,
    /// Let the machine move first
    #[arg(long, requires = "play")]
    second: bool,
    /// Think this long about a move, such as 200ms
    #[arg(long, requires = "play", default_value = "1s", value_parser = humantime::parse_duration)]
    time: Duration,
    #[arg(long, default_value_t = 7)]
    width: u8,
    #[arg(long, default_value_t = 6)]
    height: u8,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let game = ConnectFour::new(args.width, args.height)?;
    let shows_sample = !args.play && (args.width, args.height) == (7, 6);
    let default = if shows_sample { BUILT_IN } else { "" };
    let position = game.parse(args.moves.as_deref().unwrap_or(default))?;
    let out = &mut io::stdout().lock();
    if args.play {
        play(&game, position, &args, out)
    } else {
        score(&game, position, out)
    }
}

fn player(side: i32) -> char {
    if side > 0 { 'X' } else { 'O' }
}

fn result(value: i32) -> String {
    match value {
        0 => "a draw".into(),
        _ => format!("{} wins", player(value)),
    }
}

fn score(game: &ConnectFour, position: Position, out: &mut impl Write) -> Result<()> {
    writeln!(out, "{}\n", game.draw(position))?;
    let solver = Solver::new(game).start(position).memory_limit(MEMORY);
    let verdict = solver.solve()?;
    let (value, side) = (verdict.value, position.side());
    writeln!(
        out,
        "score {} for {}: {}",
        side * value,
        player(side),
        result(value)
    )?;
    if let Some(column) = verdict.best {
        writeln!(out, "best move: column {column}")?;
    }
    let stats = verdict.stats;
    writeln!(out, "{} positions in {:.2?}", stats.expanded, stats.elapsed)?;
    Ok(())
}

fn play(
    game: &ConnectFour,
    mut position: Position,
    args: &Args,
    out: &mut impl Write,
) -> Result<()> {
    let machine = position.side() * if args.second { 1 } else { -1 };
    let mut lines = io::stdin().lines();
    loop {
        if let Some(score) = game.score(position) {
            writeln!(out, "\n{}\n\n{}", game.draw(position), result(score))?;
            return Ok(());
        }
        if position.side() == machine {
            let solver = Solver::new(game).start(position).memory_limit(MEMORY);
            let choice = solver.time_limit(args.time).choose()?;
            let column = choice.best.context("the game is over")?;
            let outlook = match choice.proved {
                true => format!("with best play, {}", result(choice.guess as i32)),
                false => format!("looked {} moves ahead", choice.depth),
            };
            writeln!(out, "{} plays {column} ({outlook})", player(machine))?;
            position = game.play(position, &column.to_string())?;
            continue;
        }
        write!(
            out,
            "\n{}\n\nyour move, {}: ",
            game.draw(position),
            player(-machine)
        )?;
        out.flush()?;
        let Some(line) = lines.next() else {
            return Ok(writeln!(out)?);
        };
        match game.play(position, line?.trim()) {
            Ok(next) => position = next,
            Err(complaint) => writeln!(out, "{complaint}")?,
        }
    }
}
