//! Count the ways to place queens so that none attacks another, and draw the first two.
//!
//! The one argument is the size of the board, which is 8 if left out.

use anyhow::{Result, ensure};
use statesearch::{FewestMoves, Search, Strategy, bits::ones};

fn main() -> Result<()> {
    let size = std::env::args()
        .nth(1)
        .map_or(Ok(8), |size| size.parse::<usize>())?;
    ensure!(
        (1..32).contains(&size),
        "found the size {size}, expected 1 to 31"
    );
    let row = (1u32 << size) - 1;

    // A state is the squares of the next row that are attacked, straight and along each diagonal.
    // Filling the rows in order gives each placement one path.
    let queens = FewestMoves::problem(
        (0u32, 0u32, 0u32),
        |&(straight, left, right), out| {
            for column in ones(row & !(straight | left | right)) {
                let queen = 1 << column;
                out.push(
                    column,
                    (straight | queen, (left | queen) << 1, (right | queen) >> 1),
                );
            }
        },
        |&(straight, _, _)| straight == row,
    );

    for solution in Search::new(&queens).solutions()?.take(2) {
        for column in solution?.moves {
            println!("{}Q{}", ". ".repeat(column), " .".repeat(size - 1 - column));
        }
        println!();
    }
    // Paths seldom meet, so a table would not help.
    let search = Search::new(&queens).strategy(Strategy::Backtrack);
    println!("solutions: {}", search.count_solutions()?);
    Ok(())
}
