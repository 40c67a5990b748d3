//! Solves the Nonary Game: `cargo run --example nonary [FILE]`.

use std::env;
use std::fs::File;
use std::time::Duration;

use statesearch::puzzles::nonary::{self, Map, Rules};
use statesearch::puzzles::{Settings, read_input};

/// Each door is `[number, from, to]`, and room -1 is the exit.
const MAP: &str = "[[2,0,1],[3,0,1],[5,1,2],[4,0,2],[9,2,-1],[9,2,-1]]";

fn main() -> anyhow::Result<()> {
    let text = match env::args_os().nth(1) {
        Some(path) => read_input(File::open(path)?, Map::MAX_BYTES)?,
        None => MAP.into(),
    };
    let (map, rules) = (Map::parse(&text)?, Rules::default());

    // A hard map ends with the best plan so far.
    let settings = Settings::new().time_limit(Duration::from_secs(30));
    let best = nonary::solve(&map, &rules, &settings)?;

    let escaped = best.answer.unwrap_or(0);
    println!("{escaped} of 9 players escape ({:?}).\n", best.status);
    print!("{}", nonary::draw(&map, &rules, &best.plan));
    Ok(())
}
