//! Spaces large enough for buckets, batches, rank tables and threads, against plain loops.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;
use statesearch::{
    Bits, Estimate, FewestMoves, Limit, MinCost, Objective, Problem, Search, Status, Strategy,
};

use crate::models::boxed::boxed;
use crate::models::table::{OutcomeOf, Table, grid};

/// The distance of each state from state 0, by a textbook Dijkstra.
fn distances(edges: &[Vec<(u32, u32)>]) -> Vec<Option<u32>> {
    let mut known = vec![None; edges.len()];
    let mut heap = BinaryHeap::from([(Reverse(0), 0)]);
    while let Some((Reverse(distance), state)) = heap.pop() {
        if known[state as usize].is_none() {
            known[state as usize] = Some(distance);
            heap.extend(
                edges[state as usize]
                    .iter()
                    .map(|&(to, weight)| (Reverse(distance + weight), to)),
            );
        }
    }
    known
}

/// A random graph whose goal is one of the farthest states, and the goal's distance.
fn random_graph<O: Objective<Value = u32>>(
    seed: u64,
    states: u32,
    heaviest: u32,
    reversible: bool,
) -> (Table<O>, u32) {
    let mut rng = Rng::with_seed(seed);
    let mut edges = Vec::new();
    for from in (0..states).flat_map(|from| [from; 2]) {
        let (to, weight) = (rng.u32(..states), rng.u32(1..=heaviest));
        edges.push((from, to, weight));
        edges.extend(reversible.then_some((to, from, weight)));
    }
    let mut table = Table::<O>::new(states, edges, &[]);
    let (farthest, goal) = distances(&table.edges).into_iter().zip(0..).max().unwrap();
    (table.goals[goal], table.reversible) = (true, reversible);
    (table, farthest.unwrap())
}

/// Solves under limits that are raised a little at a time.
fn in_fits_and_starts<P: Problem>(search: Search<P>, mut bytes: u64) -> OutcomeOf<P> {
    let mut states = 0;
    let mut run = search
        .state_limit(states)
        .memory_limit(bytes)
        .begin()
        .unwrap();
    loop {
        let outcome = run.solve().unwrap();
        assert!(outcome.stats.peak_bytes <= bytes);
        match outcome.status {
            Status::Stopped(Limit::States) => states += 7919,
            Status::Stopped(Limit::Memory) => bytes += bytes / 16 + 100,
            _ => return outcome,
        }
        run.set_state_limit(states);
        run.set_memory_limit(bytes);
    }
}

/// Checks the value, and that neither threads nor stops change the moves.
fn check<O: Objective<Value = u32>>(table: &Table<O>, strategy: Strategy, value: u32) {
    let search = |threads| Search::new(table).strategy(strategy).threads(threads);
    let solution = search(1).solve().unwrap().solution.unwrap();
    assert_eq!(
        table
            .replay(&solution.states, &solution.moves)
            .iter()
            .sum::<u32>(),
        value,
        "{strategy}"
    );
    assert_eq!(
        search(4).solve().unwrap().solution.as_ref(),
        Some(&solution),
        "{strategy}"
    );
    let bytes = if table.ranked { 1 << 20 } else { 0 };
    assert_eq!(
        in_fits_and_starts(search(2), bytes).solution,
        Some(solution),
        "{strategy}"
    );
}

#[test]
fn layers_and_paths_are_right_in_every_store() {
    for (reversible, ranked) in [(false, false), (false, true), (true, false), (true, true)] {
        let (mut table, farthest) = random_graph::<FewestMoves>(1, 200_000, 1, reversible);
        table.ranked = ranked;
        let mut layers = vec![0; farthest as usize + 1];
        distances(&table.edges)
            .into_iter()
            .flatten()
            .for_each(|distance| layers[distance as usize] += 1);
        for threads in [1, 4] {
            let census = Search::new(&table).threads(threads).explore().unwrap();
            assert_eq!(
                (census.stats.expanded, &census.per_depth),
                (census.total(), &layers)
            );
        }
        check(&table, Strategy::Bfs, farthest);
    }
}

#[test]
fn weighted_strategies_are_right_on_large_graphs() {
    for heaviest in [3, 100] {
        let (table, farthest) = random_graph::<MinCost<u32>>(2, 60_000, heaviest, false);
        for strategy in [
            Strategy::Dijkstra,
            Strategy::Bfs,
            Strategy::Beam,
            Strategy::Bidirectional,
        ] {
            check(&table, strategy, farthest);
        }
    }
}

#[test]
fn a_ranking_changes_no_value_on_large_graphs() {
    let (mut table, farthest) = random_graph::<MinCost<u32>>(3, 60_000, 9, false);
    table.ranked = true;
    for strategy in [Strategy::Dijkstra, Strategy::Beam, Strategy::Bidirectional] {
        check(&table, strategy, farthest);
    }
    for reversible in [false, true] {
        let (mut table, farthest) = random_graph::<FewestMoves>(5, 60_000, 1, reversible);
        table.ranked = true;
        check(&table, Strategy::Bidirectional, farthest);
        let search = Search::new(&table).strategy(Strategy::Perimeter);
        let solution = search.solve().unwrap().solution.unwrap();
        let weights = table.replay(&solution.states, &solution.moves);
        assert_eq!(weights.len() as u32, farthest);
    }
}

#[test]
fn memo_agrees_with_dijkstra_on_a_large_acyclic_graph() {
    let (states, mut rng) = (60_000, Rng::with_seed(6));
    let edges = (0..states - 1).flat_map(|from| [from; 3]).map(|from| {
        let to = rng.u32(from + 1..states.min(from + 2000));
        (from, to, rng.u32(1..10))
    });
    let mut table = Table::<MinCost<u32>>::new(states, edges, &[states - 1]);
    let value = distances(&table.edges).pop().flatten().unwrap();
    for ranked in [false, true] {
        table.ranked = ranked;
        check(&table, Strategy::Memo, value);
    }
}

#[test]
fn batched_astar_stays_optimal_with_an_inconsistent_estimate() {
    let mut table = grid::<FewestMoves>(250);
    let mut rng = Rng::with_seed(4);
    for estimate in &mut table.estimates {
        let Estimate::Bound(exact) = *estimate else {
            unreachable!()
        };
        *estimate = Estimate::Bound(exact.min(rng.u32(..3)) + exact.saturating_sub(3) / 2);
    }
    check(&table, Strategy::AStar, 498);
}

#[test]
fn idastar_gives_the_same_moves_on_any_number_of_threads() {
    for seed in 0..6 {
        let (table, farthest) = random_graph::<MinCost<u32>>(seed, 400, 1 + seed as u32, false);
        check(&table, Strategy::IdaStar, farthest);
        let search = |threads| {
            Search::new(&table)
                .strategy(Strategy::IdaStar)
                .threads(threads)
        };
        assert_eq!(
            search(2).memo_slots(100).solve().unwrap().solution,
            search(1).solve().unwrap().solution
        );
    }
    // Every shortest path across a grid is optimal, so the threads race for ties.
    let mut ties = grid::<FewestMoves>(8);
    ties.estimates.fill(Estimate::Unknown);
    check(&ties, Strategy::IdaStar, 14);
}

#[test]
fn states_on_the_heap_give_the_published_pancake_layers_and_count_toward_the_limit() {
    let flips = |stack: &Vec<u8>, out: &mut statesearch::SuccessorList<_, _, FewestMoves>| {
        for count in 2..=stack.len() {
            let mut next = stack.clone();
            next[..count].reverse();
            out.push(count, next);
        }
    };
    let pancakes = FewestMoves::problem((0..9).collect(), flips, |_| false);
    // OEIS A092113.
    assert_eq!(
        Search::new(&pancakes).explore().unwrap().per_depth,
        [
            1, 8, 56, 391, 2278, 10666, 38015, 93585, 132697, 79379, 5804
        ]
    );
    let tall = Search::new(&pancakes)
        .starts([(0..250).collect()])
        .memory_limit(8 << 20)
        .solve()
        .unwrap();
    assert_eq!(tall.status, Status::Stopped(Limit::Memory));
    assert!(tall.stats.stored * 250 < 8 << 20);
}

#[test]
fn knowledge_shrinks_a_census_and_a_table_too_large_gives_way_to_hashing() {
    let census = |reversible, bits: u32, limit| {
        let steps = |&cell: &u64, out: &mut statesearch::SuccessorList<_, _, FewestMoves>| {
            let (x, y) = (cell % 1024, cell / 1024);
            for (x, y) in [(x + 1, y), (x + 1023, y), (x, y + 1), (x, y + 1023)] {
                out.push(0u64, x % 1024 + y % 1024 * 1024);
            }
        };
        let torus = boxed(
            FewestMoves::problem(0, steps, |_| false)
                .with_reversible(reversible)
                .with_ranking(Bits(bits)),
        );
        let census = Search::new(&torus).memory_limit(limit).explore().unwrap();
        (census.stopped, census.total() == 1 << 20)
    };
    assert_eq!(census(false, 20, 3 << 17), (None, true));
    assert_eq!(census(true, 64, 1 << 20), (None, true));
    assert_eq!(census(false, 64, 1 << 20), (Some(Limit::Memory), false));
    assert_eq!(census(false, 28, 40 << 20), (None, true));
    assert_eq!(census(false, 64, u64::MAX), (None, true));
}

/// The flips of a stack of 11 pancakes, at four bits each.
fn flips(stack: u64) -> impl Iterator<Item = u64> {
    (2..=11).map(move |count| {
        let top = (0..count).fold(0, |top, at| top << 4 | stack >> (4 * at) & 15);
        stack >> (4 * count) << (4 * count) | top
    })
}

/// It overlooks the two smallest pancakes, and so is zero for some stacks that are not sorted.
fn gaps(stack: u64) -> u32 {
    let size = |at: u32| (stack | 11 << 44) >> (4 * at) & 15;
    let is_gap = |&at: &u32| size(at).abs_diff(size(at + 1)) > 1 && size(at).min(size(at + 1)) > 1;
    (0..11).filter(is_gap).count() as u32
}

#[test]
fn a_weak_estimate_breaks_ties_as_well_as_a_heap_does() {
    const SORTED: u64 = 0xa98_7654_3210;
    let (mut rng, mut by_heap, mut stored) = (Rng::with_seed(1), 0, 0);
    for _ in 0..12 {
        let start = (0..99).fold(SORTED, |stack, _| {
            flips(stack).nth(rng.usize(..10)).unwrap()
        });
        let mut costs = rustc_hash::FxHashMap::from_iter([(start, 0)]);
        let mut heap = BinaryHeap::from([Reverse((gaps(start), gaps(start), start))]);
        let mut best = u32::MAX;
        while let Some(Reverse((f, h, stack))) = heap.pop()
            && f < best
        {
            for next in flips(stack) {
                let (g, h) = (f - h + 1, gaps(next));
                if g + h < best && costs.get(&next).is_none_or(|&old| g < old) {
                    costs.insert(next, g);
                    heap.push(Reverse((g + h, h, next)));
                    best = if next == SORTED { g } else { best };
                }
            }
        }
        let pancakes = FewestMoves::problem(
            start,
            |&stack, out| flips(stack).for_each(|next| out.push(next, next)),
            |&stack| stack == SORTED,
        );
        let pancakes = boxed(pancakes.with_estimate(|&stack| Estimate::Bound(gaps(stack))));
        let outcome = Search::new(&pancakes).solve().unwrap();
        assert_eq!(outcome.solution.unwrap().value, best);
        (by_heap, stored) = (by_heap + costs.len() as u64, stored + outcome.stats.stored);
    }
    assert!(4 * stored < 5 * by_heap, "{stored} against {by_heap}");
}
