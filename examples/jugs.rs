//! Measure out 4 litres with a tap, a drain, a 3-litre jug and a 5-litre jug.

use statesearch::{Error, FewestMoves, Search};

const SMALL: u32 = 3;
const LARGE: u32 = 5;

fn main() -> Result<(), Error> {
    let jugs = FewestMoves::problem(
        (0, 0),
        |&(small, large), out| {
            out.push("fill the small jug", (SMALL, large));
            out.push("fill the large jug", (small, LARGE));
            out.push("empty the small jug", (0, large));
            out.push("empty the large jug", (small, 0));
            let poured = u32::min(small, LARGE - large);
            out.push("pour small into large", (small - poured, large + poured));
            let poured = u32::min(large, SMALL - small);
            out.push("pour large into small", (small + poured, large - poured));
        },
        |&(_, large)| large == 4,
    );

    let outcome = Search::new(&jugs).solve()?;
    println!("{}", outcome.status);
    if let Some(solution) = outcome.solution {
        for (action, (small, large)) in solution.moves.iter().zip(&solution.states[1..]) {
            println!("{action:<22} {small} {large}");
        }
    }
    Ok(())
}
