//! Classic puzzles, most of them with millions of states.

use fastrand::Rng;
use statesearch::{Bits, Permutations, Ranking, Strategy};

use super::seeded;
use crate::case::{Builder, Case, HAND_WRITTEN, RPID, STATERIGHT};
use crate::puzzles::{HARDEST_TEN, Hanoi, HeapPancakes, Jugs, Pancakes, Puzzle, Tiles, Tsp};
use crate::sides::{by_hand, on_pathfinding, on_rpid, on_stateright, ours};

pub fn cases() -> Vec<Case> {
    let boards = || seeded(8, |rng| Tiles::scrambled(4, 70, rng));
    let stacks = || seeded(8, Pancakes::<12>::shuffled);
    let ten = || Pancakes::new(HARDEST_TEN);
    let jugs = Jugs {
        sizes: (7, 9),
        wanted: 8,
    };
    vec![
        large_bfs("10 pancakes", ten()),
        large_bfs("Hanoi, 12 discs", Hanoi(12)),
        large_bfs("3x4 tiles", Tiles::scrambled(3, 38, &mut Rng::with_seed(2))),
        large_bfs("10 pancakes in a Vec", HeapPancakes(HARDEST_TEN)),
        reversible("10 pancakes", ten()),
        reversible("Hanoi, 12 discs", Hanoi(12)),
        ranked("10 pancakes", move || (ten(), Permutations::new(10))),
        ranked("Hanoi, 12 discs", || (Hanoi(12), Bits(24))),
        astar("4x4 tiles, 8 boards", boards()),
        astar("12 pancakes, 8 stacks", stacks()),
        tsp(),
        idastar("4x4 tiles, 8 boards", boards()),
        idastar("12 pancakes, 8 stacks", stacks()),
        bfs("jugs", jugs).build(),
    ]
}

fn bfs<Z: Puzzle>(workload: &'static str, puzzle: Z) -> Builder<Z> {
    Builder::new("Bfs", workload, move || vec![puzzle.clone()])
        .threaded(|z, threads| ours::solve(&ours::plain(z), Strategy::Bfs, threads))
        .peer("`bfs`", on_pathfinding::bfs)
        .side(HAND_WRITTEN, by_hand::bfs)
}

fn large_bfs<Z: Puzzle>(workload: &'static str, puzzle: Z) -> Case {
    bfs(workload, puzzle)
        .side(STATERIGHT, on_stateright::bfs)
        .build()
}

fn reversible<Z: Puzzle>(workload: &'static str, puzzle: Z) -> Case {
    Builder::new("explore, reversible", workload, move || {
        vec![puzzle.clone()]
    })
    .threaded(|z, threads| ours::explore(&ours::plain(z).with_reversible(true), threads))
    .peer("`bfs_reach`", on_pathfinding::census)
    .side(HAND_WRITTEN, by_hand::census)
    .side(STATERIGHT, on_stateright::census)
    .build()
}

fn ranked<Z: Puzzle, R: Ranking<Z::State> + 'static>(
    workload: &'static str,
    instance: impl Fn() -> (Z, R) + 'static,
) -> Case {
    Builder::new("explore, ranked", workload, move || vec![instance()])
        .threaded(|(z, ranking), threads| {
            ours::explore(&ours::plain(z).with_ranking(ranking), threads)
        })
        .peer("`bfs_reach`", |(z, _)| on_pathfinding::census(z))
        .side(HAND_WRITTEN, |(z, ranking)| {
            by_hand::ranked_census(z, ranking)
        })
        .build()
}

fn astar<Z: Puzzle>(workload: &'static str, instances: impl Fn() -> Vec<Z> + 'static) -> Case {
    Builder::new("AStar", workload, instances)
        .threaded(|z, threads| ours::solve(&ours::informed(z), Strategy::AStar, threads))
        .peer("`astar`", on_pathfinding::astar)
        .side(HAND_WRITTEN, by_hand::astar)
        .build()
}

fn tsp() -> Case {
    Builder::new(
        "AStar",
        "TSP, 21 cities",
        seeded(1, |rng| Tsp::random(21, rng)),
    )
    .threaded(|z, threads| ours::solve(&ours::weighted_informed(z), Strategy::AStar, threads))
    .peer("`astar`", on_pathfinding::weighted_astar)
    .side(RPID, on_rpid::astar)
    .build()
}

fn idastar<Z: Puzzle>(workload: &'static str, instances: impl Fn() -> Vec<Z> + 'static) -> Case {
    Builder::new("IdaStar", workload, instances)
        .threaded(|z, threads| ours::solve(&ours::informed(z), Strategy::IdaStar, threads).value)
        .peer("`idastar`", on_pathfinding::idastar)
        .side(HAND_WRITTEN, by_hand::idastar)
        .build()
}
