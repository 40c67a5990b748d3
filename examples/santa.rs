//! Schedules Santa's elves: `cargo run --example santa [FILE [ELVES]]`.
//!
//! Coal for a naughty person takes 3 elves 5 seconds, and a present for a nice one takes 2 elves 4
//! seconds. Houses are served one after another. How soon can the elves be done?
//!
//! What the elves can do from second to second is a petgraph graph, which all houses share. A
//! state is a node of it and the work that is left, packed into the bits of one word.

use std::env;
use std::fs::File;

use statesearch::bits::Field;
use statesearch::petgraph::graphmap::DiGraphMap;
use statesearch::puzzles::santa::{self, House, Map};
use statesearch::puzzles::{Settings, read_input};
use statesearch::{Error, FewestMoves, Problem, Search, Status, Successors};

/// Each house is `naughty*nice`. The last is fastest if elves wait on purpose.
const MAP: &str = "1*3+2*+*5+*+4*8";
const ELVES: u32 = 10;

/// How many deliveries of coal, and of presents, begin in one second.
pub type Batch = (u8, u8);

/// A node says how many elves come back in 1, 2, 3 and 4 seconds, a byte each. An edge is a second.
pub type Graph = DiGraphMap<u32, Batch>;

const DUE: Field = Field::new(0, 32);
const COAL: Field = DUE.then(16);
const PRESENTS: Field = COAL.then(16);

struct Visit<'a> {
    graph: &'a Graph,
    house: House,
}

impl Problem for Visit<'_> {
    type State = u64;
    type Move = Batch;
    /// A move is one second, so the fewest moves are the least time.
    type Objective = FewestMoves;

    fn start(&self) -> u64 {
        COAL.set(0, self.house.naughty.into()) | PRESENTS.set(0, self.house.nice.into())
    }

    fn successors(&self, &state: &u64, out: &mut Successors<Self>) {
        for (_, due, &(coal, presents)) in self.graph.edges(DUE.get(state) as u32) {
            if let Some(coal_left) = COAL.get(state).checked_sub(coal.into())
                && let Some(presents_left) = PRESENTS.get(state).checked_sub(presents.into())
            {
                let left = COAL.set(0, coal_left) | PRESENTS.set(0, presents_left);
                out.push((coal, presents), DUE.set(left, due.into()));
            }
        }
    }

    /// Nothing is left to deliver, and nobody is out.
    fn is_goal(&self, &state: &u64) -> bool {
        state == 0
    }
}

/// Every way in which `elves` can spend a second, waiting included.
pub fn graph(elves: u8) -> Graph {
    let mut graph = Graph::new();
    let mut pending = vec![graph.add_node(0)];
    while let Some(now) = pending.pop() {
        let due = now.to_le_bytes();
        let free = elves - due.iter().sum::<u8>();
        for coal in 0..=free / 3 {
            for presents in 0..=(free - 3 * coal) / 2 {
                let next = u32::from_le_bytes([due[1], due[2], due[3] + 2 * presents, 3 * coal]);
                if !graph.contains_node(next) {
                    pending.push(next);
                }
                graph.add_edge(now, next, (coal, presents));
            }
        }
    }
    graph
}

/// For each house, what begins in each second. `None` if the elves are too few for one of them.
pub fn search(map: &Map, graph: &Graph) -> Result<Option<Vec<Vec<Batch>>>, Error> {
    let schedule = |&house| {
        let outcome = Search::new(&Visit { graph, house }).solve()?;
        Ok(outcome.solution.map(|best| best.moves))
    };
    map.houses().iter().map(schedule).collect()
}

/// Whether this model is quick: its graph grows with the fourth power of the elves.
pub fn is_small(map: &Map, elves: u32) -> bool {
    let has_few_people = |house: &House| house.naughty + house.nice <= 16;
    elves <= 30 && map.houses().len() <= 30 && map.houses().iter().all(has_few_people)
}

/// A timeline of each house, one character a second.
fn draw(map: &Map, schedules: &[Vec<Batch>]) -> String {
    let mut text = String::new();
    for ((number, house), batches) in (1..).zip(map.houses()).zip(schedules) {
        let seconds = batches.len();
        text += &format!("House {number} ({house}): {seconds} seconds\n");
        for (second, &(coal, presents)) in batches.iter().enumerate() {
            for (bar, count) in [("C----", coal), ("P---", presents)] {
                let row = format!("  {:.<seconds$}\n", ".".repeat(second) + bar);
                text += &row.repeat(count.into());
            }
        }
    }
    text + "\nC---- coal (3 elves)   P--- a present (2 elves)"
}

fn main() -> anyhow::Result<()> {
    let text = match env::args_os().nth(1) {
        Some(path) => read_input(File::open(path)?, Map::MAX_BYTES)?,
        None => MAP.into(),
    };
    let elves = match env::args_os().nth(2) {
        Some(number) => number.to_string_lossy().parse()?,
        None => ELVES,
    };
    let map = Map::parse(&text)?;

    let found = if is_small(&map, elves) {
        search(&map, &graph(elves as u8))?.map(|schedules| {
            let seconds = schedules.iter().map(|batches| batches.len() as u64).sum();
            (Status::Optimal, seconds, draw(&map, &schedules))
        })
    } else {
        // The library's solver searches only where a schedule and a bound differ.
        let best = santa::solve(&map, elves, &Settings::new())?;
        (best.answer).map(|seconds| (best.status, seconds, best.plan.to_string()))
    };
    match found {
        Some((status, seconds, timeline)) => {
            println!("{elves} elves take {seconds} seconds ({status:?}).\n\n{timeline}");
        }
        None => println!("{elves} elves are too few."),
    }
    Ok(())
}
