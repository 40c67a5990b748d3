//! The outside files that the ignored tests read.
//!
//! They belong to their authors. Put them in the folder that `STATESEARCH_DATA` names, which is
//! `../shared` by default:
//!
//! | Under it | Holds | From |
//! | --- | --- | --- |
//! | `benchmarks/korf100.txt` | a line for each board: its number, 16 tiles and the optimal length | Korf's paper, "Depth-first iterative-deepening" |
//! | `benchmarks/rushhour.txt` | a line for each board: the optimal moves, the board and its reachable positions | [Fogleman's database](https://www.michaelfogleman.com/rush/) |
//! | `benchmarks/microban.xsb`, `microban-pushes.txt` | the levels; a line with a level's number and its pushes | `OMerkel/Sokoban` and `martin-t/sokoban-solver` on GitHub |
//! | `benchmarks/tsplib/` | `.tsp` files, and `optima.txt` with a name and a length on each line | [TSPLIB95](http://comopt.ifi.uni-heidelberg.de/software/TSPLIB95/) |
//! | `benchmarks/movingai/` | `arena` and `maze512-32-9`, each a `.map` and a `.map.scen` | [Moving AI](https://movingai.com/benchmarks/) |
//! | `benchmarks/optimisation/` | four instances in each of the folders below, and `values.tsv` with class, file, value, status and source | |
//! | … `tsptw/` | tours with time windows | `xgillard/ddo` on GitHub |
//! | … `knapsack/` | Pisinger (2005); Jooken, Leyman and De Causmaecker (2022) | `xgillard/ddo`, `JorikJooken/knapsackProblemInstances` |
//! | … `tardiness/` | Crauwels, Potts and Van Wassenhove (1998) | J. E. Beasley's OR-Library |
//! | … `open-stacks/` | the 2005 Constraint Modelling Challenge; Chu and Stuckey (2009) | `Laps-F/PT-MOSP` |
//! | `cases/` | `nonary.jsonl`, `santa.jsonl` and `wildfire.jsonl` | the three challenges on Code Golf Stack Exchange, which the puzzles' pages credit, and generated cases |
//!
//! `.ci/run` runs those tests if the folder is there, except the few that take minutes:
//! `cargo test --release --test puzzles -- --ignored slow_`.

use std::path::Path;
use std::{env, fs};

/// The text of `name`, in the folder `STATESEARCH_DATA` or else in `../shared`. A relative folder
/// starts at the crate's root.
pub fn read(name: &str) -> String {
    let folder = env::var_os("STATESEARCH_DATA").unwrap_or_else(|| "../shared".into());
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join(folder)
        .join(name);
    fs::read_to_string(&path).unwrap_or_else(|error| {
        let path = path.display();
        panic!("cannot read {path}: {error}; set STATESEARCH_DATA to the folder that holds {name}")
    })
}
