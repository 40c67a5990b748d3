//! Sums that round, overflow, are infinite or go round a cycle.

use std::f64::consts::SQRT_2;

use fastrand::Rng;
use statesearch::{Error, Estimate, MaxGain, MinCost, Objective, Search, Status, Strategy};

use super::table::{Table, assert_solved, tabled, with_each, with_these};

/// An open square with steps of 1 and the root of 2, and the octile estimate.
fn octile(side: u32, goal: (u32, u32)) -> Table<MinCost<f64>> {
    let steps = || {
        (-1..=1)
            .flat_map(|dx| (-1..=1).map(move |dy| (dx, dy)))
            .filter(|&step| step != (0, 0))
    };
    let edges = (0..side * side).flat_map(|cell| {
        steps().filter_map(move |(dx, dy)| {
            let (x, y) = (
                (cell % side).checked_add_signed(dx)?,
                (cell / side).checked_add_signed(dy)?,
            );
            (x < side && y < side)
                .then(|| (cell, y * side + x, if dx * dy == 0 { 1.0 } else { SQRT_2 }))
        })
    });
    let mut table = Table::new(side * side, edges, &[goal.1 * side + goal.0]);
    let estimate = |cell: u32| {
        let (dx, dy) = (
            f64::from((cell % side).abs_diff(goal.0)),
            f64::from((cell / side).abs_diff(goal.1)),
        );
        Estimate::Bound(dx.max(dy) + (SQRT_2 - 1.0) * dx.min(dy))
    };
    table.estimates = (0..side * side).map(estimate).collect();
    table
}

/// Every strategy's value meets a bound of that value in every strategy, and a tighter one in none.
fn assert_values_meet_their_bounds<O: Objective<Value = f64>>(table: &Table<O>, tighter: f64) {
    let mut values = Vec::new();
    with_each(
        table,
        |search| search,
        |_, result| values.extend(result.unwrap().bound),
    );
    values.sort_by(f64::total_cmp);
    values.dedup();
    for &value in &values {
        assert!((value - values[0]).abs() < 1e-12);
        with_each(
            table,
            |search| search.cost_bound(value),
            |_, result| {
                let outcome = result.unwrap();
                assert_eq!(outcome.status, Status::Optimal);
                assert!((outcome.solution.unwrap().value - value).abs() < 1e-12);
            },
        );
        assert_eq!(
            Search::new(table)
                .cost_bound(value)
                .goals()
                .unwrap()
                .map(Result::unwrap)
                .count(),
            1
        );
        let beyond = value + tighter;
        with_each(
            table,
            |search| search.cost_bound(beyond),
            |_, result| {
                let outcome = result.unwrap();
                assert_eq!(
                    (outcome.status, outcome.solution),
                    (Status::NoneWithinBound, None)
                );
            },
        );
        assert_eq!(
            Search::new(table)
                .cost_bound(beyond)
                .goals()
                .unwrap()
                .count(),
            0
        );
    }
}

#[test]
fn a_returned_float_meets_a_bound_of_that_value() {
    assert_values_meet_their_bounds(&octile(4, (2, 3)), -1e-9);
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let mut edges: Vec<_> = (0..9)
            .map(|from| (from, from + 1, f64::from(rng.u8(1..30)) / 10.0))
            .collect();
        for from in 0..8 {
            edges.push((
                from,
                rng.u32(from + 1..10.min(from + 4)),
                f64::from(rng.u8(1..60)) / 10.0,
            ));
        }
        assert_values_meet_their_bounds(
            &Table::<MinCost<f64>>::new(10, edges.clone(), &[9]),
            -1e-9,
        );
        let mixed = edges
            .iter()
            .map(|&(from, to, weight)| (from, to, weight - 1.7));
        assert_values_meet_their_bounds(&Table::<MaxGain<f64>>::new(10, mixed, &[9]), 1e-9);
    }
}

#[test]
fn floats_that_differ_only_by_rounding_are_ties() {
    let table = octile(500, (499, 250));
    with_these(
        [
            Strategy::Auto,
            Strategy::AStar,
            Strategy::IdaStar,
            Strategy::Dfs,
        ],
        &table,
        |search| search.state_limit(20_000),
        |_, result| {
            let outcome = result.unwrap();
            assert!(outcome.stats.expanded < 1500, "{}", outcome.stats.expanded);
            assert_eq!(outcome.solution.unwrap().moves.len(), 499);
        },
    );
    with_these(
        tabled(),
        &octile(40, (39, 21)),
        |search| search,
        |_, result| {
            assert!((result.unwrap().bound.unwrap() - 18.0 - 21.0 * SQRT_2).abs() < 1e-9);
        },
    );
}

fn assert_status<O: Objective>(table: &Table<O>, status: Status) {
    with_each(
        table,
        |search| search,
        |_, result| assert_eq!(result.unwrap().status, status),
    );
    assert_eq!(
        Search::new(table)
            .goals()
            .unwrap()
            .map(Result::unwrap)
            .count(),
        0
    );
}

fn assert_gainful<O: Objective>(table: &Table<O>) {
    with_each(
        table,
        |search| search,
        |_, result| assert!(matches!(result, Err(Error::PositiveCycle))),
    );
    assert!(matches!(
        Search::new(table).goals().unwrap().last(),
        Some(Err(Error::PositiveCycle))
    ));
}

#[test]
fn a_gain_that_rounding_explains_is_no_gain() {
    let cycle = |back| Table::<MaxGain<f64>>::lettered(&[("SA", -0.1), ("AG", -6.8), ("GA", back)]);
    assert_solved(&cycle(6.8), -0.1 - 6.8, "SAG");
    assert_gainful(&cycle(6.800_001));
    let thirds = Table::<MaxGain<f64>>::lettered(&[
        ("SA", 1e6),
        ("AB", 0.1),
        ("BC", 0.2),
        ("CA", -0.3),
        ("AG", 1.0),
    ]);
    assert_solved(&thirds, 1e6 + 1.0, "SAG");
}

#[test]
fn a_gainful_cycle_is_an_error_only_on_the_way_to_a_goal() {
    let edges = [("SA", 1), ("AB", 1), ("BA", 1), ("SG", 5), ("BG", -9)];
    assert_status(
        &Table::<MaxGain<i32>>::lettered(&edges[..3]),
        Status::Unsolvable,
    );
    assert_solved(&Table::<MaxGain<i32>>::lettered(&edges[..4]), 5, "SG");
    assert_gainful(&Table::<MaxGain<i32>>::lettered(&edges));
    let steep = [("SA", 1), ("AB", i32::MAX - 1), ("BA", 7), ("SG", 5)];
    assert_solved(&Table::<MaxGain<i32>>::lettered(&steep), 5, "SG");
}

#[test]
fn what_is_infinitely_bad_is_no_move_or_a_dead_end() {
    type Costs = Table<MinCost<f64>>;
    assert_status(
        &Costs::lettered(&[("SA", 1.0), ("AG", f64::INFINITY)]),
        Status::Unsolvable,
    );
    assert_status(
        &Costs::lettered(&[("SA", 1.0)]).estimating('A', Estimate::Bound(f64::INFINITY)),
        Status::Unsolvable,
    );
    let gains =
        Table::<MaxGain<f64>>::lettered(&[("SG", f64::NEG_INFINITY), ("SA", 1.0), ("AG", 1.0)]);
    assert_solved(&gains, 2.0, "SAG");
    let huge = Costs::lettered(&[("SA", f64::MAX), ("AG", f64::MAX)]);
    with_each(
        &huge,
        |search| search,
        |_, result| assert!(matches!(result, Err(Error::Overflow))),
    );
}

#[test]
fn a_beaten_path_cannot_overflow_a_search() {
    let table = Table::<MinCost<u32>>::lettered(&[("SA", 3_000_000_000), ("AS", 3_000_000_000)]);
    assert_status(&table, Status::Unsolvable);
    with_each(
        &table,
        |search| search.depth_limit(100),
        |_, result| assert_eq!(result.unwrap().status, Status::Unsolvable),
    );
    assert_eq!(
        Search::new(&table)
            .depth_limit(100)
            .goals()
            .unwrap()
            .count(),
        0
    );
    let aside = Table::<MinCost<u32>>::lettered(&[("SA", 3_000_000_000), ("AB", 3_000_000_000)]);
    with_each(
        &aside,
        |search| search,
        |_, result| assert_eq!(result.unwrap().status, Status::Unsolvable),
    );
}
