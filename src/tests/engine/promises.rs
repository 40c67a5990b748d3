//! Models that break a promise. Each gets the right answer, or an error that names the method.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use statesearch::{Error, Estimate, FewestMoves, MinCost, Search, Status, Strategy};

use crate::models::boxed::boxed;
use crate::models::table::{STRATEGIES, Table, grid, line, with_each, with_these};

type Moves = Table<FewestMoves>;

fn assert_blames(error: Error, method: &str) {
    let Error::Model(text) = error else {
        panic!("{error:?}")
    };
    for part in [method, "the state (", "Search::check"] {
        assert!(text.contains(part), "{text}");
    }
}

fn assert_right_or_blames(table: &Moves, moves: u32, method: &str) {
    with_each(
        table,
        |search| search,
        |strategy, result| match result {
            Ok(outcome) => {
                let solution = outcome.solution.unwrap_or_else(|| panic!("{strategy}"));
                table.replay(&solution.states, &solution.moves);
                assert_eq!(solution.value, moves, "{strategy}");
            }
            Err(error) => assert_blames(error, method),
        },
    );
}

fn assert_counted_or_blames(table: &Moves, method: &str) {
    let states = table.edges.len() as u64;
    match Search::new(table).state_limit(4 * states).explore() {
        Ok(census) => assert_eq!((census.total(), census.stopped), (states, None)),
        Err(error) => assert_blames(error, method),
    }
}

#[test]
fn ranks_that_collide_prove_nothing() {
    for (last, ranks) in [(20, 16), (5000, 4096), (70_100, 70_000)] {
        let mut table: Moves = line(last, &[1], 1, last);
        (table.ranked, table.ranks) = (true, Some(ranks));
        table.estimates = (0..=last).rev().map(Estimate::Bound).collect();
        assert_right_or_blames(&table, last, "`ranking`");
        assert_counted_or_blames(&table, "`ranking`");
    }
}

#[test]
fn an_estimate_that_the_returned_path_refutes_is_an_error() {
    let moves = (1..400).flat_map(|n| [(n, n + 1, 1), (n, 2 * n, 1)]);
    let mut table = Moves::new(800, moves, &[100]);
    table.estimates = (0..800)
        .map(|n| Estimate::Bound(100u32.abs_diff(n)))
        .collect();
    let mut refused = 0;
    with_each(
        &table,
        |search| search.starts([1]),
        |strategy, result| match result {
            Ok(outcome) => assert_eq!(outcome.solution.unwrap().value, 8, "{strategy}"),
            Err(error) => {
                assert!(error.to_string().contains("`guide`"), "{error}");
                assert_blames(error, "`estimate`");
                refused += 1;
            }
        },
    );
    assert!(refused > 0);
}

#[test]
fn a_solution_ends_at_a_real_goal() {
    let mut table: Moves = line(20, &[1], 1, 20);
    table.class[3] = 20;
    assert_right_or_blames(&table, 20, "`canonical`");
}

#[test]
fn moves_that_are_not_reversible_are_found_out() {
    let mut ring = Moves::new(300, (0..300).map(|n| (n, (n + 1) % 300, 1)), &[]);
    let mut long: Moves = line(99_999, &[1, 7], 1, 0);
    let mut short: Moves = line(5, &[1], 1, 5);
    for table in [&mut ring, &mut long, &mut short] {
        (table.reversible, table.has_predecessors) = (true, false);
        assert_counted_or_blames(table, "`reversible`");
    }
    assert_right_or_blames(&short, 5, "`reversible`");
}

#[test]
fn a_goal_that_is_not_listed_is_found_out() {
    let mut table: Moves = line(100, &[1, -1], 1, 40);
    (table.reversible, table.listed) = (true, Some(Vec::new()));
    assert_right_or_blames(&table, 40, "`goal_states`");
}

/// The estimate is exact, but summed from the other end, so it rounds otherwise than the path does.
#[test]
fn rounding_never_makes_a_sound_model_look_wrong() {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..200 {
        let (last, scale) = (rng.u32(1..60), 10f64.powi(rng.i32(-12..12)));
        let weight = |_| rng.f64() * scale * 1000f64.powi(rng.i32(0..3));
        let weights: Vec<_> = (0..last).map(weight).collect();
        let both_ways = |(n, &w): (u32, &f64)| [(n, n + 1, w), (n + 1, n, w)];
        let moves = (0..).zip(&weights).flat_map(both_ways);
        let mut table = Table::<MinCost<f64>>::new(last + 1, moves, &[last]);
        let left = |n: usize| Estimate::Bound(weights[n..].iter().rev().sum());
        table.estimates = (0..=last as usize).map(left).collect();
        (table.reversible, table.ranked) = (true, rng.bool());
        with_each(
            &table,
            |search| search,
            |_, result| assert_eq!(result.unwrap().solution.unwrap().moves.len(), last as usize),
        );
    }
}

#[test]
fn the_checks_add_few_calls() {
    let (mut table, calls) = (grid::<FewestMoves>(200), Arc::new(AtomicU64::new(0)));
    let counter = calls.clone();
    table.on_expand = Some(Box::new(move || _ = counter.fetch_add(1, Relaxed)));
    table.reversible = true;
    let census = Search::new(&table).threads(1).explore().unwrap();
    assert_eq!(census.total(), 40_000);
    assert!(calls.load(Relaxed) <= 40_800, "{calls:?}");
}

#[test]
fn a_problem_may_read_or_replace_its_list() {
    let tree = boxed(FewestMoves::problem(
        1u64,
        |&n, out| {
            assert!(out.is_empty());
            (0..3).for_each(|child| out.push(child, 2 * n + child));
            let mut all = std::mem::take(out);
            out.extend(all.drain().take(2).filter(|step| step.1 < 1 << 17));
        },
        |_| false,
    ));
    assert_eq!(Search::new(&tree).explore().unwrap().total(), (1 << 17) - 1);
}

#[test]
fn every_number_may_be_extreme() {
    let table: Moves = line(2, &[1], 1, 2);
    with_these(
        STRATEGIES,
        &table,
        |search| {
            let search = search
                .threads(usize::MAX)
                .time_limit(std::time::Duration::MAX);
            let search = search.memory_limit(u64::MAX).state_limit(u64::MAX);
            search.cost_bound(u32::MAX).depth_limit(u32::MAX)
        },
        |_, result| assert_eq!(result.unwrap().status, Status::Optimal),
    );
    let search = || Search::new(&table).memory_limit(64 << 20);
    for search in [
        search().beam_width(usize::MAX),
        search().memo_slots(usize::MAX),
        search().reserve(usize::MAX),
        search().reserve(0),
        search().strategy(Strategy::AStar).reserve(usize::MAX),
        search().strategy(Strategy::WeightedAStar(f64::MAX)),
    ] {
        assert_eq!(search.solve().unwrap().solution.unwrap().value, 2);
    }
}
