//! Rubik's cube, solved in the fewest turns from its moves and its goal alone.

mod model;
mod notation;
mod stickers;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::Parser;
use statesearch::{Progress, Search, Status, Strategy};

use model::{Cube, Scrambled, Turn};

/// Solves Rubik's cube in the fewest turns. A half turn counts as one.
#[derive(Parser)]
struct Args {
    /// The turns that scrambled the cube, of the faces U, D, R, L, F and B; or its 54 stickers,
    /// as those letters, for the faces U, R, F, D, L and B in turn
    #[arg(default_value = "R U2 F' L D B2 R' U F2 D'")]
    scramble: Vec<String>,
    /// Give up after this long, such as 90s or 2h
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    time_limit: Option<Duration>,
    /// Keep the search's tables within this size, such as 64M or 2G (powers of 1024)
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = bytes)]
    memory_limit: u64,
    /// Use at most this many threads [default: all cores]
    #[arg(long, value_name = "T")]
    threads: Option<NonZeroUsize>,
}

fn bytes(text: &str) -> Result<u64, parse_size::Error> {
    parse_size::Config::new().with_binary().parse_size(text)
}

fn main() -> Result<()> {
    let args = Args::parse();
    let text = args.scramble.join(" ");
    let cube = Scrambled(if stickers::resemble(&text) {
        let cube = stickers::parse(&text).context("cannot read the stickers")?;
        writeln!(io::stdout(), "stickers: {}", text.trim())?;
        cube
    } else {
        let scramble = notation::parse(&text).context("cannot read the scramble")?;
        writeln!(io::stdout(), "scramble: {}", spell(&scramble))?;
        Cube::SOLVED.after(&scramble)
    });
    let mut search = Search::new(&cube)
        .strategy(Strategy::Perimeter)
        .memory_limit(args.memory_limit)
        .on_progress(Duration::from_millis(10), show_each_depth());
    if let Some(time) = args.time_limit {
        search = search.time_limit(time);
    }
    if let Some(threads) = args.threads {
        search = search.threads(threads.get());
    }
    let outcome = search.solve()?;

    let (status, stats) = (outcome.status, outcome.stats);
    let (Status::Optimal, Some(solution)) = (status, outcome.solution) else {
        let bound = outcome.bound.unwrap_or(0);
        bail!("{status}; a solution takes at least {bound} turns");
    };
    let (mut out, megabytes) = (io::stdout(), stats.peak_bytes as f64 / 1e6);
    writeln!(out, "solution: {}", spell(&solution.moves))?;
    write!(out, "optimal at depth {}, ", solution.value)?;
    writeln!(out, "in {:.2?} and {megabytes:.1} MB", stats.elapsed)?;
    Ok(())
}

/// A callback that prints a line whenever the search has ruled out all shorter solutions.
fn show_each_depth() -> impl FnMut(&Progress) {
    let mut shown = 0.0;
    move |progress| {
        if let Some(depth) = progress.bound.filter(|&depth| depth > shown) {
            shown = depth;
            let (cubes, time) = (progress.stats.generated, progress.stats.elapsed);
            // A closed pipe is reported by the next write, outside the search.
            let _ = writeln!(
                io::stdout(),
                "  depth {depth:>2}: {cubes:>13} cubes after {time:.2?}"
            );
        }
    }
}

fn spell(turns: &[Turn]) -> String {
    let words: Vec<_> = turns.iter().map(Turn::to_string).collect();
    words.join(" ")
}
