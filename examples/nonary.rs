//! Solves the Nonary Game: `cargo run --example nonary [FILE]`.
//!
//! Players 1 to 9 start in room 0. A door is one-way and opens once, for 3 to 5 players whose sum
//! equals its number modulo 9. How many can reach the exit?
//!
//! The rooms and doors are a petgraph graph, and a set of players or of doors is a bitmask.

use std::collections::HashMap;
use std::env;
use std::fs::File;
use std::time::Duration;

use statesearch::bits::{ones, subsets};
use statesearch::petgraph::graph::{DiGraph, NodeIndex};
use statesearch::petgraph::visit::EdgeRef;
use statesearch::puzzles::nonary::{self, Map, Passage, Rules};
use statesearch::puzzles::{Settings, read_input};
use statesearch::{Error, MaxGain, Problem, Search, Status, Strategy, Successors};

/// Each door is `[number, from, to]`, and room -1 is the exit.
const MAP: &str = "[[2,0,1],[3,0,1],[5,1,2],[4,0,2],[9,2,-1],[9,2,-1]]";

/// A node is a room, and an edge is a door with its number.
struct Ship {
    rooms: DiGraph<(), u8>,
    start: NodeIndex,
    exit: NodeIndex,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    /// Who is in each room: bit `p` is player `p`.
    crowds: Vec<u16>,
    /// Bit `d` is set once door `d` has opened.
    used: u128,
}

impl Problem for Ship {
    type State = State;
    /// A door, and the group that passes it.
    type Move = (usize, u16);
    /// A move gains the players that it takes to the exit.
    type Objective = MaxGain<u32>;

    fn start(&self) -> State {
        let mut crowds = vec![0; self.rooms.node_count()];
        crowds[self.start.index()] = 0b11_1111_1110;
        State { crowds, used: 0 }
    }

    fn successors(&self, state: &State, out: &mut Successors<Self>) {
        for door in self.rooms.edge_references() {
            let (id, from, to) = (door.id().index(), door.source(), door.target());
            if state.used >> id & 1 == 1 {
                continue;
            }
            let groups = (3..=5).flat_map(|size| subsets(state.crowds[from.index()], size));
            let fits = |&group: &u16| ones(group).sum::<usize>() % 9 == *door.weight() as usize % 9;
            for group in groups.filter(fits) {
                let mut next = state.clone();
                next.used |= 1 << id;
                next.crowds[from.index()] &= !group;
                next.crowds[to.index()] |= group;
                let leaving = if to == self.exit { group } else { 0 };
                out.push((id, group), next, leaving.count_ones());
            }
        }
    }

    /// The players may stop at any time.
    fn is_goal(&self, _: &State) -> bool {
        true
    }
}

impl Ship {
    fn new(map: &Map) -> Ship {
        let mut rooms = DiGraph::new();
        let (start, exit) = (rooms.add_node(()), rooms.add_node(()));
        let mut nodes = HashMap::from([(Some(0), start), (None, exit)]);
        for door in map.doors() {
            let [from, to] = [Some(door.from), door.to]
                .map(|label| *nodes.entry(label).or_insert_with(|| rooms.add_node(())));
            rooms.add_edge(from, to, door.number);
        }
        Ship { rooms, start, exit }
    }
}

/// The most players who escape, and how, unless the map is too large for this model.
pub fn search(map: &Map) -> Result<Option<(u64, Vec<Passage>)>, Error> {
    // Each move uses up a door, so there are no cycles, and dynamic programming applies.
    let outcome = Search::new(&Ship::new(map))
        .strategy(Strategy::Memo)
        .state_limit(100_000)
        .solve()?;
    let (Status::Optimal, Some(best)) = (outcome.status, outcome.solution) else {
        return Ok(None);
    };
    let passage = |(door, group)| Passage::new(door, ones(group).map(|player| player as u32));
    let plan = best.moves.into_iter().map(passage).collect();
    Ok(Some((best.value.into(), plan)))
}

fn main() -> anyhow::Result<()> {
    let text = match env::args_os().nth(1) {
        Some(path) => read_input(File::open(path)?, Map::MAX_BYTES)?,
        None => MAP.into(),
    };
    let (map, rules) = (Map::parse(&text)?, Rules::default());

    let (status, escaped, plan) = match search(&map)? {
        Some((escaped, plan)) => (Status::Optimal, escaped, plan),
        // The library's model adds a bound and symmetry. A hard map ends with the best plan so far.
        None => {
            let settings = Settings::new().time_limit(Duration::from_secs(30));
            let best = nonary::solve(&map, &rules, &settings)?;
            (best.status, best.answer.unwrap_or(0), best.plan)
        }
    };
    println!("{escaped} of 9 players escape ({status:?}).\n");
    print!("{}", nonary::draw(&map, &rules, &plan));
    Ok(())
}
