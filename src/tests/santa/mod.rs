//! Santa's elves, through the public API.

mod cases;
mod checker;
mod drawing;
mod example;
mod input;
mod limits;
mod properties;

use statesearch::puzzles::santa::{self, Map, Plan};
use statesearch::puzzles::{Answer, Settings};
use statesearch::{Status, Strategy};

const STRATEGIES: [Strategy; 9] = [
    Strategy::Auto,
    Strategy::Bfs,
    Strategy::Dfs,
    Strategy::Memo,
    Strategy::Dijkstra,
    Strategy::AStar,
    Strategy::Greedy,
    Strategy::IdaStar,
    Strategy::Beam,
];

/// Solves a map, and has the checker replay whatever plan comes back.
#[track_caller]
fn solve(text: &str, elves: u32, settings: &Settings) -> Answer<Plan> {
    let map = Map::parse(text).unwrap();
    let found = santa::solve(&map, elves, settings).unwrap();
    match found.answer {
        Some(seconds) => {
            let replayed = checker::replay(map.houses(), elves, found.plan.dispatches());
            assert_eq!(replayed, Ok(seconds), "{text:.60} with {elves} elves");
            assert!(found.bound.unwrap() <= seconds);
            assert_eq!(found.status == Status::Optimal, found.bound == found.answer);
        }
        None => assert_eq!(found.plan.dispatches().count(), 0),
    }
    found
}

/// The least time for a map, or `None` if it is impossible. Either is proved.
#[track_caller]
fn proved(text: &str, elves: u32, settings: &Settings) -> Option<u64> {
    let found = solve(text, elves, settings);
    let proof = found.answer.map_or(Status::Unsolvable, |_| Status::Optimal);
    assert_eq!(
        found.status, proof,
        "{text:.60}, {elves} elves, {settings:?}"
    );
    found.answer
}
