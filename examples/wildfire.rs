//! Escapes a burning field: `cargo run --example wildfire [FILE]`.

use std::env;
use std::fs::File;

use statesearch::puzzles::wildfire::{self, Field};
use statesearch::puzzles::{Settings, read_input};

/// The gap in the north is nearest, but the fire gets there first.
const FIELD: &str = "
    ####.###########
    #F.......#.....#
    #######..#.###.#
    #......O.#.#.#.#
    #.######...#.#.#
    #......#####.#..
    ################";

fn main() -> anyhow::Result<()> {
    let text = match env::args_os().nth(1) {
        Some(path) => read_input(File::open(path)?, Field::MAX_BYTES)?,
        None => FIELD.into(),
    };
    let field = Field::parse(&text)?;
    let escape = wildfire::solve(&field, &Settings::new())?;

    match escape.answer {
        Some(seconds) => println!("The player survives, leaving at second {seconds}.\n"),
        None => println!("The player dies.\n"),
    }
    print!("{}", wildfire::draw(&field, &escape.plan));
    Ok(())
}
