//! Counting solutions, measuring all distances, and listing the best solutions.

use std::collections::HashMap;

use pathfinding::prelude::{astar_bag, dijkstra_all};
use statesearch::{Objective, Problem, Search, Strategy};

use super::seeded;
use crate::case::{Answer, Builder, Case, HAND_WRITTEN, ONE_THREAD};
use crate::puzzles::{Puzzle, Tiles};
use crate::sides::{by_hand, ours};
use crate::workloads::Weighted;
use crate::workloads::dominoes::Dominoes;
use crate::workloads::grid::Grid;
use crate::workloads::lattice::Lattice;
use crate::workloads::maze::Maze;
use crate::workloads::queens::Queens;

pub fn cases() -> Vec<Case> {
    vec![
        queens("count_solutions, Backtrack", Strategy::Backtrack)
            .peer("recursive function", |z| by_hand::count(z, &z.start()))
            .build(),
        queens("count_solutions", Strategy::Auto)
            .peer("memoised function", by_hand::count_memoised::<_, u64>)
            .side(HAND_WRITTEN, |z| by_hand::count(z, &z.start()))
            .build(),
        dominoes("dominoes on 8x8", 8, by_hand::count_memoised::<_, u64>)
            .expecting(12_988_816)
            .build(),
        dominoes("dominoes on 12x12", 12, by_hand::count_memoised::<_, u64>).build(),
        dominoes("dominoes on 16x16, past 64 bits", 16, |z| {
            folded(by_hand::count_memoised(z))
        })
        .build(),
        Builder::new("distances", "lattice, 4 million states", || {
            vec![Lattice(160)]
        })
        .threaded(|z, threads| distances(&ours::weighted(z), threads))
        .peer("`dijkstra_all`", |z| {
            total(&dijkstra_all(&z.start(), |state| z.moves(state)))
        })
        .build(),
        maze("maze of 14,000 cells", 165),
        maze("501x501 maze", 501),
        Builder::new(
            "optimal_graph",
            "4x4 tiles, 8 boards",
            seeded(8, |rng| Tiles::scrambled(4, 40, rng)),
        )
        .side(ONE_THREAD, |z| count_optimal(&ours::informed(z)))
        .peer("`astar_bag`", |z| {
            let moves = |state: &u64| z.moves(state).map(|next| (next, 1));
            let found = astar_bag(
                &z.start(),
                moves,
                |state| z.estimate(state),
                |state| z.is_goal(state),
            );
            found.map_or(0, |(paths, _)| paths.count() as u64)
        })
        .build(),
        Builder::new(
            "optimal_graph",
            "weighted 128x128 grid",
            seeded(1, |rng| Grid::random(128, 128, rng)),
        )
        .side(ONE_THREAD, |z| count_optimal(&ours::weighted_informed(z)))
        .peer("`astar_bag`", |z| {
            let found = astar_bag(
                &z.start(),
                |cell| z.moves(cell),
                |cell| z.estimate(cell),
                |cell| z.is_goal(cell),
            );
            found.map_or(0, |(paths, _)| paths.count() as u64)
        })
        .build(),
    ]
}

fn queens(search: &'static str, strategy: Strategy) -> Builder<Queens> {
    Builder::new(search, "14 queens", || vec![Queens(14)])
        .threaded(move |z, threads| count(&ours::plain(z), strategy, threads))
        .expecting(365_596)
}

fn dominoes(workload: &'static str, side: u32, peer: fn(&Dominoes) -> u64) -> Builder<Dominoes> {
    Builder::new("count_solutions", workload, move || vec![Dominoes(side)])
        .side(ONE_THREAD, |z| count(&ours::plain(z), Strategy::Auto, 1))
        .peer("memoised function", peer)
}

fn maze(workload: &'static str, side: usize) -> Case {
    Builder::new(
        "distances",
        workload,
        seeded(1, move |rng| Maze::random(side, rng)),
    )
    .threaded(|z, threads| distances(&ours::plain(z), threads))
    .peer("`dijkstra_all`", |z| {
        total(&dijkstra_all(&z.start(), |cell| {
            z.moves(cell).map(|next| (next, 1))
        }))
    })
    .build()
}

fn count(problem: &impl Problem, strategy: Strategy, threads: usize) -> u64 {
    let search = Search::new(problem).strategy(strategy).threads(threads);
    let count = search.count_solutions().expect("the model is sound");
    folded(count.to_u128().expect("the count fits 128 bits"))
}

/// A wide count as an answer, in which every bit plays a part.
fn folded(count: u128) -> u64 {
    count as u64 ^ (count >> 64) as u64
}

/// The sum of all distances.
fn distances(problem: &impl Problem<Objective: Objective<Value = u32>>, threads: usize) -> Answer {
    let distances = Search::new(problem)
        .threads(threads)
        .distances()
        .expect("the model is sound");
    Answer {
        value: distances.iter().map(|(_, cost)| u64::from(cost)).sum(),
        states: distances.len() as u64,
    }
}

fn total<S>(distances: &HashMap<S, (S, u32)>) -> u64 {
    distances.values().map(|&(_, cost)| u64::from(cost)).sum()
}

fn count_optimal(problem: &impl Problem) -> u64 {
    let graph = Search::new(problem)
        .threads(1)
        .optimal_graph()
        .expect("the model is sound");
    let count = graph.count_optimal().expect("no move is free");
    count.to_u64().expect("the count fits 64 bits")
}
