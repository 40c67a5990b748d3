//! The rows of the comparison: a workload, and each side that can do it.

use std::hint::black_box;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use statesearch::{Bits, Permutations, Ranking, Strategy};

use crate::puzzles::{HARDEST_TEN, Hanoi, HeapPancakes, Jugs, Pancakes, Puzzle, Tiles, Tsp};
use crate::{by_hand, on_pathfinding, on_rpid, on_stateright, ours};

/// What a side found. All sides must agree on the value.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Answer {
    pub value: u64,
    /// How many states `statesearch` reached. Zero from a peer.
    pub states: u64,
}

pub const ONE_THREAD: &str = "1 thread";
pub const TWO_THREADS: &str = "2 threads";
pub const PATHFINDING: &str = "pathfinding";
pub const PEERS: [&str; 4] = [PATHFINDING, "hand-written", "stateright", "rpid"];

pub struct Case {
    pub search: &'static str,
    pub workload: &'static str,
    pub sides: Vec<Side>,
}

/// A name, and the work to time.
type Side = (&'static str, Box<dyn Fn() -> Answer>);

/// A case being put together, whose sides each solve all `instances`.
struct Builder<Z: 'static>(Case, &'static [Z]);

impl<Z> Builder<Z> {
    fn new(search: &'static str, workload: &'static str, instances: Vec<Z>) -> Self {
        Self(
            Case {
                search,
                workload,
                sides: Vec::new(),
            },
            instances.leak(),
        )
    }

    fn side(mut self, name: &'static str, solve: impl Fn(&Z) -> Answer + 'static) -> Self {
        let instances = self.1;
        let add = |a: Answer, b: Answer| Answer {
            value: a.value + b.value,
            states: a.states.max(b.states),
        };
        let all = move || {
            instances
                .iter()
                .map(|instance| solve(black_box(instance)))
                .fold(Answer::default(), add)
        };
        self.0.sides.push((name, Box::new(all)));
        self
    }

    fn threaded(self, solve: impl Fn(&Z, usize) -> Answer + Copy + 'static) -> Self {
        self.side(ONE_THREAD, move |z| solve(z, 1))
            .side(TWO_THREADS, move |z| solve(z, 2))
    }

    fn peer(self, name: &'static str, solve: impl Fn(&Z) -> u64 + 'static) -> Self {
        self.side(name, move |instance| Answer {
            value: solve(instance),
            states: 0,
        })
    }
}

fn bfs<Z: Puzzle>(workload: &'static str, instances: Vec<Z>) -> Builder<Z> {
    Builder::new("Bfs", workload, instances)
        .threaded(|z, threads| ours::solve(&ours::plain(z), Strategy::Bfs, threads))
        .peer(PATHFINDING, on_pathfinding::bfs)
        .peer("hand-written", by_hand::bfs)
}

fn large_bfs<Z: Puzzle>(workload: &'static str, puzzle: Z) -> Case {
    bfs(workload, vec![puzzle])
        .peer("stateright", on_stateright::bfs)
        .0
}

fn reversible<Z: Puzzle>(workload: &'static str, puzzle: Z) -> Case {
    Builder::new("explore, reversible", workload, vec![puzzle])
        .threaded(|z, threads| ours::explore(&ours::plain(z).with_reversible(true), threads))
        .peer(PATHFINDING, on_pathfinding::census)
        .peer("hand-written", by_hand::census)
        .peer("stateright", on_stateright::census)
        .0
}

fn ranked<Z: Puzzle, R: Ranking<Z::State> + 'static>(
    workload: &'static str,
    puzzle: Z,
    ranking: R,
) -> Case {
    Builder::new("explore, ranked", workload, vec![(puzzle, ranking)])
        .threaded(|(z, ranking), threads| {
            ours::explore(&ours::plain(z).with_ranking(ranking), threads)
        })
        .peer(PATHFINDING, |(z, _)| on_pathfinding::census(z))
        .peer("hand-written", |(z, ranking)| {
            by_hand::ranked_census(z, ranking)
        })
        .0
}

fn astar<Z: Puzzle>(workload: &'static str, instances: Vec<Z>) -> Case {
    Builder::new("AStar", workload, instances)
        .side(ONE_THREAD, |z| {
            ours::solve(&ours::informed(z), Strategy::AStar, 1)
        })
        .peer(PATHFINDING, on_pathfinding::astar)
        .peer("hand-written", by_hand::astar)
        .0
}

fn idastar<Z: Puzzle>(workload: &'static str, instances: Vec<Z>) -> Case {
    Builder::new("IdaStar", workload, instances)
        .threaded(|z, threads| Answer {
            states: 0,
            ..ours::solve(&ours::informed(z), Strategy::IdaStar, threads)
        })
        .peer(PATHFINDING, on_pathfinding::idastar)
        .peer("hand-written", by_hand::idastar)
        .0
}

fn seeded<Z>(count: usize, make: impl Fn(&mut Rng) -> Z) -> Vec<Z> {
    let mut rng = Rng::with_seed(1);
    (0..count).map(|_| make(&mut rng)).collect()
}

pub fn all() -> Vec<Case> {
    let boards = |count| seeded(count, |rng| Tiles::scrambled(4, 70, rng));
    let stacks = |count| seeded(count, Pancakes::<12>::shuffled);
    let tsp = Builder::new(
        "AStar",
        "TSP, 21 cities",
        seeded(1, |rng| Tsp::random(21, rng)),
    )
    .side(ONE_THREAD, |tsp| {
        ours::solve(&ours::tsp(tsp), Strategy::AStar, 1)
    })
    .peer(PATHFINDING, on_pathfinding::tsp)
    .peer("rpid", on_rpid::astar);
    vec![
        large_bfs("10 pancakes", Pancakes::new(HARDEST_TEN)),
        large_bfs("Hanoi, 12 discs", Hanoi(12)),
        large_bfs("3x4 tiles", Tiles::scrambled(3, 38, &mut Rng::with_seed(2))),
        large_bfs("10 pancakes in a Vec", HeapPancakes(HARDEST_TEN)),
        reversible("10 pancakes", Pancakes::new(HARDEST_TEN)),
        reversible("Hanoi, 12 discs", Hanoi(12)),
        ranked(
            "10 pancakes",
            Pancakes::new(HARDEST_TEN),
            Permutations::new(10),
        ),
        ranked("Hanoi, 12 discs", Hanoi(12), Bits(24)),
        astar("4x4 tiles, 8 boards", boards(8)),
        astar("12 pancakes, 8 stacks", stacks(8)),
        tsp.0,
        idastar("4x4 tiles, 8 boards", boards(8)),
        idastar("12 pancakes, 8 stacks", stacks(8)),
        bfs(
            "jugs, 500,000 times",
            vec![
                Jugs {
                    sizes: (7, 9),
                    wanted: 8
                };
                500_000
            ],
        )
        .0,
    ]
}
