//! Escapes a burning field: `cargo run --example wildfire [FILE]`.
//!
//! Each second the player steps to a neighbouring cell, and the fire spreads to all of its own.
//! Fire wins ties, and walls stop both. How soon can the player step off the field?
//!
//! The field is a petgraph graph, and the cells that burn are a bitmask.

use std::env;
use std::fs::File;

use statesearch::bits::ones;
use statesearch::petgraph::graphmap::DiGraphMap;
use statesearch::puzzles::wildfire::{self, Cell, Field, Step};
use statesearch::puzzles::{Settings, read_input};
use statesearch::{Error, FewestMoves, Problem, Search, Status, Successors};

/// The gap in the north is nearest, but the fire gets there first.
const FIELD: &str = "
    ####.###########
    #F.......#.....#
    #######..#.###.#
    #......O.#.#.#.#
    #.######...#.#.#
    #......#####.#..
    ################";

/// Cells are numbered row by row, and must stay below this number, which is all that lies outside.
pub const OUTSIDE: usize = 127;

struct Wildfire {
    /// A node is a cell, and an edge is a step.
    cells: DiGraphMap<usize, Step>,
    start: State,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    player: usize,
    /// Bit `c` is set if cell `c` burns.
    fire: u128,
}

impl Problem for Wildfire {
    type State = State;
    type Move = Step;
    /// A move is one second, so the fewest moves are the least time.
    type Objective = FewestMoves;

    fn start(&self) -> State {
        self.start
    }

    fn successors(&self, state: &State, out: &mut Successors<Self>) {
        let catching = ones(state.fire).flat_map(|cell| self.cells.neighbors(cell));
        let fire = catching.fold(state.fire, |fire, cell| fire | 1 << cell) & !(1 << OUTSIDE);
        for (_, player, &step) in self.cells.edges(state.player) {
            if fire >> player & 1 == 0 {
                out.push(step, State { player, fire });
            }
        }
    }

    fn is_goal(&self, state: &State) -> bool {
        state.player == OUTSIDE
    }
}

impl Wildfire {
    fn new(field: &Field) -> Wildfire {
        let (width, height) = (field.width(), field.height());
        let number = |(row, column)| match row < height && column < width {
            true => row * width + column,
            false => OUTSIDE,
        };
        let number_of = |cell: Cell| field.position(cell).map_or(OUTSIDE, number);

        let mut cells = DiGraphMap::new();
        for cell in 0..width * height {
            let (row, column) = (cell / width, cell % width);
            cells.add_edge(cell, number((row.wrapping_sub(1), column)), Step::Up);
            cells.add_edge(cell, number((row + 1, column)), Step::Down);
            cells.add_edge(cell, number((row, column.wrapping_sub(1))), Step::Left);
            cells.add_edge(cell, number((row, column + 1)), Step::Right);
        }
        for wall in field.walls() {
            cells.remove_node(number_of(wall));
        }
        let start = State {
            player: number_of(field.player()),
            fire: field.fires().map(|cell| 1 << number_of(cell)).sum(),
        };
        Wildfire { cells, start }
    }
}

/// The quickest way out of a small field. It has no steps if the player dies.
pub fn search(field: &Field) -> Result<Vec<Step>, Error> {
    let outcome = Search::new(&Wildfire::new(field)).solve()?;
    Ok(outcome.solution.map_or(Vec::new(), |best| best.moves))
}

fn main() -> anyhow::Result<()> {
    let text = match env::args_os().nth(1) {
        Some(path) => read_input(File::open(path)?, Field::MAX_BYTES)?,
        None => FIELD.into(),
    };
    let field = Field::parse(&text)?;

    let route = if field.width() * field.height() <= OUTSIDE {
        search(&field)?
    } else {
        // The library's model keeps the fire out of the state, and so takes millions of cells.
        let escape = wildfire::solve(&field, &Settings::new())?;
        if let Status::Stopped(limit) = escape.status {
            anyhow::bail!("stopped by {limit}");
        }
        escape.plan
    };
    match route.len() {
        0 => println!("The player dies.\n"),
        seconds => println!("The player survives, leaving at second {seconds}.\n"),
    }
    print!("{}", wildfire::draw(&field, &route));
    Ok(())
}
