//! Schedules Santa's elves: `cargo run --example santa [FILE [ELVES]]`.

use std::env;
use std::fs::File;

use statesearch::puzzles::santa::{self, Map};
use statesearch::puzzles::{Settings, read_input};

/// Each house is `naughty*nice`. The last is fastest if elves wait on purpose.
const MAP: &str = "1*3+2*+*5+*+4*8";
const ELVES: u32 = 10;

fn main() -> anyhow::Result<()> {
    let text = match env::args_os().nth(1) {
        Some(path) => read_input(File::open(path)?, Map::MAX_BYTES)?,
        None => MAP.into(),
    };
    let elves = match env::args_os().nth(2) {
        Some(number) => number.to_string_lossy().parse()?,
        None => ELVES,
    };
    let best = santa::solve(&Map::parse(&text)?, elves, &Settings::new())?;

    match best.answer {
        Some(seconds) => {
            println!(
                "{elves} elves take {seconds} seconds ({:?}).\n",
                best.status
            );
            println!("{}", best.plan);
        }
        None => println!("{elves} elves are too few."),
    }
    Ok(())
}
