//! Optimal solutions of Rubik's cube, with no estimate.

use statesearch::{Search, Strategy};

use crate::case::{Builder, Case, TWO_THREADS};
use crate::sides::{on_pathfinding, ours};
use crate::workloads::cube::Cube;

/// No prefix of it has a shorter solution.
const SCRAMBLE: &str = "R U2 F' L D B2 R' U F2 D' L2 B U' R2";

pub fn cases() -> Vec<Case> {
    vec![
        beside_peer("Rubik's cube, 10 moves", 10),
        beside_peer("Rubik's cube, 12 moves", 12),
        prefix("Rubik's cube, 14 moves in 512 MiB", 14)
            .side(TWO_THREADS, |cube| perimeter(cube, 2, Some(512 << 20)))
            .build(),
    ]
}

fn prefix(workload: &'static str, moves: usize) -> Builder<Cube> {
    let cube = move || vec![Cube::scrambled(SCRAMBLE.split(' ').take(moves))];
    Builder::new("Perimeter", workload, cube).expecting(moves as u64)
}

fn beside_peer(workload: &'static str, moves: usize) -> Case {
    prefix(workload, moves)
        .threaded(|cube, threads| perimeter(cube, threads, None))
        .peer("`bfs_bidirectional`", |cube| {
            on_pathfinding::bidirectional(cube, &Cube::SOLVED)
        })
        .build()
}

fn perimeter(cube: &Cube, threads: usize, memory: Option<u64>) -> u64 {
    let problem = ours::two_ended(cube, Cube::SOLVED);
    let mut search = Search::new(&problem)
        .strategy(Strategy::Perimeter)
        .threads(threads);
    if let Some(bytes) = memory {
        search = search.memory_limit(bytes);
    }
    ours::optimum(search).value
}
