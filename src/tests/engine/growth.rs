//! Work that has to grow no faster than the problem, judged by counts.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fastrand::Rng;
use statesearch::{Estimate, FewestMoves, MaxGain, MinCost, Objective, Search, Status, Strategy};

use crate::models::table::{Spy, Table, grid, line, tabled, with_each, with_these};

/// Moves of 1, 2 and 3 rungs with scattered costs, and the least cost to the top.
fn ladder<O: Objective>(top: u32, weight: impl Fn(u32) -> O::Value) -> (Table<O>, u32) {
    let mut rng = Rng::with_seed(1);
    let moves = (0..top).flat_map(|from| (from + 1..=top.min(from + 3)).map(move |to| (from, to)));
    let edges: Vec<_> = moves.map(|(from, to)| (from, to, rng.u32(1..10))).collect();
    let mut least = vec![u32::MAX; top as usize + 1];
    least[0] = 0;
    for &(from, to, cost) in &edges {
        least[to as usize] = least[to as usize].min(least[from as usize] + cost);
    }
    let edges = edges
        .into_iter()
        .map(|(from, to, cost)| (from, to, weight(cost)));
    (Table::new(top + 1, edges, &[top]), least[top as usize])
}

#[test]
fn a_depth_limit_that_does_not_bind_costs_next_to_nothing() {
    let (table, least) = ladder::<MinCost<u32>>(3000, |cost| cost);
    with_these(
        tabled(),
        &table,
        |search| search.depth_limit(4_000_000_000),
        |strategy, result| {
            let (limited, free) = (
                result.unwrap(),
                Search::new(&table).strategy(strategy).solve().unwrap(),
            );
            assert_eq!(limited.bound, Some(least));
            // `Auto` searches from both ends only without the limit.
            assert!(
                limited.stats.expanded <= free.stats.expanded.max(3000) * 3 / 2,
                "{limited:?}"
            );
        },
    );
    let mut goals = Search::new(&table)
        .depth_limit(4_000_000_000)
        .state_limit(4000)
        .goals()
        .unwrap();
    assert_eq!(goals.next().unwrap().unwrap().value, least);
}

#[test]
fn auto_maximises_over_an_acyclic_space_in_linear_work() {
    let (table, least) = ladder::<MaxGain<i32>>(20_000, |cost| -(cost as i32));
    let outcome = Search::new(&table).solve().unwrap();
    assert_eq!(outcome.bound, Some(-(least as i32)));
    assert!(
        outcome.stats.expanded < 30_000,
        "{}",
        outcome.stats.expanded
    );

    let (mut table, least) = ladder::<MaxGain<i32>>(2000, |cost| -(cost as i32));
    table.edges[1500].push((3, -5));
    assert_eq!(
        Search::new(&table).solve().unwrap().bound,
        Some(-(least as i32))
    );
}

#[test]
fn an_inconsistent_estimate_is_not_much_dearer_than_none() {
    const SIDE: u32 = 316;
    let mut rng = Rng::with_seed(2);
    let across = (0..SIDE * SIDE)
        .filter(|cell| cell % SIDE > 0)
        .map(|cell| (cell - 1, cell));
    let pairs = across.chain((SIDE..SIDE * SIDE).map(|cell| (cell - SIDE, cell)));
    let edges: Vec<_> = pairs
        .flat_map(|(a, b)| {
            let cost = rng.u32(1..10);
            [(a, b, cost), (b, a, cost)]
        })
        .collect();
    let goal = SIDE * SIDE - 1;
    let mut table = Table::<MinCost<u32>>::new(SIDE * SIDE, edges, &[goal]);
    let rest =
        pathfinding::prelude::dijkstra_all(&goal, |&cell| table.edges[cell as usize].clone());
    table.estimates = (0..=goal)
        .map(|cell| Estimate::Bound(rng.u32(0..=rest.get(&cell).map_or(0, |way| way.1))))
        .collect();
    let strategies = [
        Strategy::Auto,
        Strategy::AStar,
        Strategy::WeightedAStar(2.0),
        Strategy::Dfs,
    ];
    with_these(
        strategies,
        &table,
        |search| search,
        |strategy, result| {
            let outcome = result.unwrap();
            assert_eq!(outcome.bound, Some(rest[&0].1));
            let times = if matches!(strategy, Strategy::Auto | Strategy::AStar) {
                3
            } else {
                6
            };
            assert!(
                outcome.stats.expanded <= times * u64::from(goal),
                "{}",
                outcome.stats.expanded
            );
        },
    );
}

#[test]
fn calls_of_the_problem_do_not_grow_with_the_paths_handed_out() {
    const SIDE: u32 = 200;
    let (mut grid, calls) = (grid::<FewestMoves>(SIDE), Arc::new(AtomicU64::new(0)));
    let counting = || -> Option<Spy> {
        let calls = calls.clone();
        Some(Box::new(move || _ = calls.fetch_add(1, Relaxed)))
    };
    for (from, edges) in (0..).zip(&mut grid.edges) {
        edges.retain(|&(to, _)| to > from);
    }
    grid.goals.fill(true);
    grid.estimates.fill(Estimate::Unknown);
    (grid.has_predecessors, grid.on_expand) = (false, counting());
    let ends = Search::new(&grid).goals().unwrap().map(Result::unwrap);
    assert_eq!(
        ends.filter(|path| path
            .states
            .last()
            .is_some_and(|cell| cell % SIDE + cell / SIDE == path.value))
            .count(),
        40_000
    );
    assert!(calls.swap(0, Relaxed) <= 3 * 40_000);

    let mut climb = line::<MaxGain<i32>>(1000, &[1], 1, 0);
    climb.goals.fill(true);
    climb.on_expand = counting();
    let outcome = Search::new(&climb)
        .strategy(Strategy::Dfs)
        .on_solution(|_, _| {})
        .solve()
        .unwrap();
    assert_eq!(outcome.bound, Some(1000));
    assert!(calls.load(Relaxed) <= 3000);
}

#[test]
fn of_the_moves_into_one_class_only_the_best_is_followed() {
    let edges = (0..1024).flat_map(|on| (0..10).map(move |switch| (on, on ^ 1 << switch, 1)));
    let mut table = Table::<FewestMoves>::new(1024, edges, &[1023]);
    table.class = (0..1024u32).map(|on| (1 << on.count_ones()) - 1).collect();
    with_each(
        &table,
        |search| search,
        |_, result| {
            let outcome = result.unwrap();
            assert_eq!(outcome.bound, Some(10));
            assert!(outcome.stats.expanded < 1000);
        },
    );
}

#[test]
fn trees_take_linear_work_whether_long_wide_or_lopsided() {
    const STATES: u32 = 100_000;
    let shapes: [fn(u32) -> u32; 4] = [|n| n - 1, |_| 0, |n| (n - 1) / 2, |n| (n - 1) / 100 * 100];
    for parent in shapes {
        let mut table = Table::<MinCost<u32>>::new(
            STATES,
            (1..STATES).map(|n| (parent(n), n, 1 + n % 3)),
            &[STATES - 1],
        );
        let way =
            std::iter::successors(Some(STATES - 1), |&n| Some(parent(n)).filter(|&up| up > 0));
        let cost = way.map(|n| 1 + n % 3).sum();
        for ranked in [false, true] {
            table.ranked = ranked;
            with_each(
                &table,
                |search| search.state_limit(u64::from(STATES) * 40),
                |strategy, result| {
                    let outcome = result.unwrap();
                    assert_eq!(
                        (outcome.status, outcome.bound),
                        (Status::Optimal, Some(cost))
                    );
                    let repeats = matches!(strategy, Strategy::IdaStar | Strategy::Beam);
                    assert!(repeats || outcome.stats.expanded <= u64::from(STATES) + 1);
                },
            );
        }
    }
}
