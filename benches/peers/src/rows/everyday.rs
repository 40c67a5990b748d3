//! The searches that people run every day: most have weights, and fit the cache.

use ordered_float::OrderedFloat;
use statesearch::{Estimate, MaxGain, MinCost, Search, Strategy};

use super::seeded;
use crate::case::{Answer, Builder, Case, HAND_WRITTEN, ONE_THREAD};
use crate::puzzles::Tsp;
use crate::sides::{by_hand, on_pathfinding, ours};
use crate::workloads::Weighted;
use crate::workloads::amphipods::Amphipods;
use crate::workloads::cube::PocketCube;
use crate::workloads::grid::Grid;
use crate::workloads::held_karp::TourRanks;
use crate::workloads::knapsack::Knapsack;
use crate::workloads::lattice::Lattice;
use crate::workloads::maze::Maze;
use crate::workloads::moving_ai::{self, Query};
use crate::workloads::turning::Turning;

const MEMOISED: &str = "memoised function";

pub fn cases() -> Vec<Case> {
    let turning = || seeded(1, |rng| Turning(Grid::random(141, 141, rng)));
    let tour = || seeded(1, |rng| Tsp::random(CITIES as usize, rng));
    vec![
        dijkstra("turning rules, 40,000 states", turning()).build(),
        Builder::new(
            "Dijkstra, ranked",
            "turning rules, 40,000 states",
            turning(),
        )
        .threaded(|z, threads| {
            ours::solve(
                &ours::weighted(z).with_ranking(z),
                Strategy::Dijkstra,
                threads,
            )
        })
        .peer("`dijkstra`", on_pathfinding::dijkstra)
        .build(),
        dijkstra("amphipods", || vec![Amphipods])
            .expecting(Amphipods::OPTIMUM)
            .build(),
        dijkstra("lattice, 20 million states", || vec![Lattice(272)]).build(),
        astar("weighted 512x512 grid", 512, 512),
        astar("weighted grid of 30 states", 6, 5),
        moving_ai("Moving AI arena, 160 queries", "movingai/arena.map", 1),
        moving_ai(
            "Moving AI maze, 21 queries",
            "movingai/maze512-32-9.map",
            400,
        ),
        Builder::new(
            "Bfs",
            "maze of 14,000 cells",
            seeded(1, |rng| Maze::random(165, rng)),
        )
        .threaded(|z, threads| ours::solve(&ours::plain(z), Strategy::Bfs, threads))
        .peer("`bfs`", on_pathfinding::bfs)
        .side(HAND_WRITTEN, by_hand::bfs)
        .build(),
        bidirectional("2x2x2 cube, 100 scrambles of 6", 6),
        bidirectional("2x2x2 cube, 100 scrambles of 40", 40),
        Builder::new("Memo", "Held-Karp, 18 cities", tour())
            .side(ONE_THREAD, |z| {
                ours::solve(&ours::weighted(z), Strategy::Memo, 1)
            })
            .peer(MEMOISED, |z| by_hand::memoised(z, u32::min))
            .build(),
        Builder::new("Memo, ranked", "Held-Karp, 18 cities", tour())
            .side(ONE_THREAD, |z| {
                let problem = ours::weighted(z).with_ranking(TourRanks::<CITIES>);
                ours::solve(&problem, Strategy::Memo, 1)
            })
            .peer(MEMOISED, |z| by_hand::memoised(z, u32::min))
            .build(),
        knapsack(),
    ]
}

/// This many give Held-Karp 1.1 million states.
const CITIES: u32 = 18;

fn dijkstra<Z: Weighted>(
    workload: &'static str,
    instances: impl Fn() -> Vec<Z> + 'static,
) -> Builder<Z> {
    Builder::new("Dijkstra", workload, instances)
        .threaded(|z, threads| ours::solve(&ours::weighted(z), Strategy::Dijkstra, threads))
        .peer("`dijkstra`", on_pathfinding::dijkstra)
}

fn astar(workload: &'static str, width: i32, height: i32) -> Case {
    Builder::new(
        "AStar",
        workload,
        seeded(1, move |rng| Grid::random(width, height, rng)),
    )
    .threaded(|z, threads| ours::solve(&ours::weighted_informed(z), Strategy::AStar, threads))
    .peer("`astar`", on_pathfinding::weighted_astar)
    .build()
}

fn moving_ai(workload: &'static str, file: &'static str, stride: usize) -> Case {
    let on_ours = |query: &Query, threads| {
        let problem = MinCost::<f64>::problem(
            query.start,
            |cell, out| {
                query
                    .moves(cell)
                    .for_each(|(next, cost)| out.push((), next, cost))
            },
            |cell| *cell == query.goal,
        )
        .with_estimate(|cell| Estimate::Bound(query.estimate(cell)));
        let search = Search::new(&problem)
            .strategy(Strategy::AStar)
            .threads(threads);
        let outcome = search.solve().expect("the model is sound");
        Answer {
            value: query.checked(outcome.solution.map(|solution| solution.value)),
            states: outcome.stats.stored,
        }
    };
    let on_peer = |query: &Query| {
        let found = pathfinding::prelude::astar(
            &query.start,
            |cell| {
                query
                    .moves(cell)
                    .map(|(next, cost)| (next, OrderedFloat(cost)))
            },
            |cell| OrderedFloat(query.estimate(cell)),
            |cell| *cell == query.goal,
        );
        query.checked(found.map(|(_, cost)| cost.0))
    };
    Builder::from_file("AStar", workload, file, move |file| {
        moving_ai::read(file, stride)
    })
    .threaded(on_ours)
    .peer("`astar`", on_peer)
    .build()
}

fn bidirectional(workload: &'static str, turns: usize) -> Case {
    let scrambles = seeded(100, move |rng| PocketCube::scrambled(turns, rng));
    Builder::new("Bidirectional", workload, scrambles)
        .threaded(|z, threads| {
            ours::solve(
                &ours::two_ended(z, PocketCube::SOLVED),
                Strategy::Bidirectional,
                threads,
            )
        })
        .peer("`bfs_bidirectional`", |z| {
            on_pathfinding::bidirectional(z, &PocketCube::SOLVED)
        })
        .build()
}

fn knapsack() -> Case {
    let instance = seeded(1, |rng| Knapsack::random(250, 5000, rng));
    Builder::new("Memo", "knapsack, 250 items", instance)
        .side(ONE_THREAD, |z| {
            let problem = MaxGain::<u32>::problem(
                z.start(),
                |state, out| {
                    z.moves(state)
                        .for_each(|(next, gain)| out.push((), next, gain))
                },
                |state| z.is_goal(state),
            );
            ours::solve(&problem, Strategy::Memo, 1)
        })
        .peer(MEMOISED, |z| by_hand::memoised(z, u32::max))
        .build()
}
