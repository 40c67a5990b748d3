//! Work that is easily left outside the limits: proofs of errors, replays and starts.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use statesearch::{
    CancelToken, Estimate, FewestMoves, Limit, MaxGain, MinCost, Search, Status, Strategy,
};

use crate::models::table::{Spy, Table, chain, line, tabled, with_each, with_these};

/// A spy that counts its calls, and shows each count to `then`.
fn counting(then: impl Fn(u64) + Send + Sync + 'static) -> (Option<Spy>, Arc<AtomicU64>) {
    let calls = Arc::new(AtomicU64::new(0));
    let counter = calls.clone();
    let spy = move || then(counter.fetch_add(1, Relaxed) + 1);
    (Some(Box::new(spy)), calls)
}

#[test]
fn the_proof_that_a_gainful_cycle_is_harmless_keeps_the_limits() {
    let tail = (3..200_000).map(|n| (n, n + 1, 0));
    let edges = [(0, 1, 5), (0, 2, 1), (2, 3, 1), (3, 2, 1)]
        .into_iter()
        .chain(tail);
    let mut table = Table::<MaxGain<i32>>::new(200_001, edges, &[1]);
    let calls;
    (table.on_expand, calls) = counting(|_| ());
    for strategy in [
        Strategy::Auto,
        Strategy::AStar,
        Strategy::Dfs,
        Strategy::Beam,
    ] {
        let search = Search::new(&table).strategy(strategy).threads(1);
        let mut run = search.state_limit(100).begin().unwrap();
        assert_eq!(run.solve().unwrap().status, Status::Stopped(Limit::States));
        assert!(calls.swap(0, Relaxed) <= 200, "{strategy}");
        let outcome = (1..100).find_map(|round| {
            run.set_state_limit(round * 50_000);
            Some(run.solve().unwrap()).filter(|outcome| outcome.status == Status::Optimal)
        });
        assert_eq!(outcome.expect("it gets on").bound, Some(5), "{strategy}");
        calls.store(0, Relaxed);
    }
}

#[test]
fn a_long_overflow_with_no_goal_is_unsolvable() {
    let mut table = line::<MinCost<u32>>(70_000, &[1], u32::MAX, 0);
    table.goals[0] = false;
    with_each(
        &table,
        |search| search,
        |_, result| assert_eq!(result.unwrap().status, Status::Unsolvable),
    );
}

#[test]
fn no_strategy_and_no_knowledge_makes_an_acyclic_line_quadratic() {
    let alike = || Some((0..=6000).map(|n| (n, 0)).collect());
    let mut gains = line::<MaxGain<i32>>(6000, &[2, 1], 1, 6000);
    let mut costs = line::<MinCost<u32>>(6000, &[2, 1], 1, 6000);
    costs
        .edges
        .iter_mut()
        .filter(|edges| edges.len() == 2)
        .for_each(|edges| edges[0].1 = 3);
    costs.has_predecessors = false;
    for has_dominance in [false, true] {
        if has_dominance {
            (gains.levels, costs.levels) = (alike(), alike());
        }
        let check = |strategy: Strategy, value: Option<i64>, expanded: u64| {
            assert_eq!(value, Some(6000), "{strategy}");
            assert!(
                expanded < 30 * 6000,
                "{strategy}, {has_dominance}: {expanded}"
            );
        };
        let strategies = || tabled().filter(|&strategy| strategy != Strategy::Beam);
        with_these(
            strategies(),
            &gains,
            |search| search,
            |strategy, result| {
                let outcome = result.unwrap();
                check(
                    strategy,
                    outcome.bound.map(i64::from),
                    outcome.stats.expanded,
                );
            },
        );
        with_these(
            strategies(),
            &costs,
            |search| search,
            |strategy, result| {
                let outcome = result.unwrap();
                check(
                    strategy,
                    outcome.bound.map(i64::from),
                    outcome.stats.expanded,
                );
            },
        );
    }
}

/// Each call takes a millisecond or more, so the number of calls bounds the time.
#[test]
fn replays_keep_the_time_limit_and_count_as_time() {
    let mut table = chain::<FewestMoves>(2000);
    let calls;
    (table.on_expand, calls) = counting(|_| std::thread::sleep(Duration::from_millis(1)));
    let check = |strategy: Strategy, elapsed: Duration| {
        let calls = calls.swap(0, Relaxed);
        assert!(calls <= 200, "{strategy}: {calls}");
        assert!(elapsed >= Duration::from_millis(calls), "{strategy}");
    };
    let limit = Duration::from_millis(100);
    with_each(
        &table,
        |search| search.threads(1).time_limit(limit),
        |strategy, result| {
            let outcome = result.unwrap();
            assert_eq!(outcome.status, Status::Stopped(Limit::Time));
            check(strategy, outcome.stats.elapsed);
        },
    );
    let search = Search::new(&table).initial_solution(vec![0; 1999]);
    check(
        Strategy::Auto,
        search.time_limit(limit).solve().unwrap().stats.elapsed,
    );
}

#[test]
fn a_cancellation_among_many_starts_is_heard_at_once() {
    let mut table = line::<FewestMoves>(100_000, &[1], 1, 100_000);
    for strategy in tabled() {
        let token = CancelToken::new();
        let handle = token.clone();
        let calls;
        (table.on_test, calls) = counting(move |calls| {
            if calls == 11 {
                handle.cancel();
            }
        });
        let search = Search::new(&table).strategy(strategy).starts(0..100_000);
        let outcome = search.cancel_token(token).solve().unwrap();
        if calls.load(Relaxed) >= 11 {
            assert_eq!(outcome.status, Status::Stopped(Limit::Cancelled));
        }
        assert!(calls.load(Relaxed) <= 15, "{strategy}: {calls:?}");
    }
}

#[test]
fn a_failure_on_one_thread_stops_the_other() {
    let fan = (1..400_000).map(|leaf| (0, leaf, 1));
    let mut table = Table::<FewestMoves>::new(400_000, fan, &[]);
    for strategy in [Strategy::Bfs, Strategy::AStar] {
        let calls;
        (table.on_expand, calls) = counting(|calls| match calls {
            ..200_000 => {}
            // Unlike a panic, this prints nothing, which would give the other thread time.
            200_000 => std::panic::resume_unwind(Box::new(())),
            _ => std::thread::sleep(Duration::from_millis(2)),
        });
        let search = Search::new(&table).strategy(strategy).threads(2);
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| search.solve())).is_err());
        assert!(calls.load(Relaxed) < 200_500, "{strategy}: {calls:?}");
    }
}

#[test]
fn a_listener_and_a_stop_change_no_move() {
    let costs: [&[u32]; 7] = [
        &[2, 1, 1],
        &[1, 1, 2],
        &[3, 2, 3],
        &[2, 2, 1],
        &[2, 3, 3],
        &[3, 1],
        &[2],
    ];
    let edges = (0..).zip(costs).flat_map(|(from, costs)| {
        (from + 1..)
            .zip(costs)
            .map(move |(to, &cost)| (from, to, cost))
    });
    let mut table = Table::<MinCost<u32>>::new(8, edges, &[7]);
    table.estimates = (0..8).map(|n| Estimate::Bound((7 - n) / 3)).collect();
    let search = || Search::new(&table).strategy(Strategy::Dfs);
    let plain = search().solve().unwrap().solution;
    for states in 0..12 {
        let listening = search().on_solution(|_, _| ()).state_limit(states);
        let mut run = listening.begin().unwrap();
        run.solve().unwrap();
        run.set_state_limit(u64::MAX);
        assert_eq!(run.solve().unwrap().solution, plain);
    }
}

#[test]
fn a_later_stop_never_has_a_worse_solution() {
    let mut rng = fastrand::Rng::with_seed(18);
    for _ in 0..40 {
        let layer = |from: u32| (from / 4 + 1) * 4..(from / 4 + 2) * 4;
        let pairs = (0..24).flat_map(|from| layer(from).map(move |to| (from, to)));
        let edges: Vec<_> = pairs.map(|(from, to)| (from, to, rng.u32(1..30))).collect();
        let mut table = Table::<MinCost<u32>>::new(28, edges, &[24, 25, 26, 27]);
        let mut exact = [0; 28];
        for from in (0..24).rev() {
            let onward = table.edges[from]
                .iter()
                .map(|&(to, w)| w + exact[to as usize]);
            exact[from] = onward.min().unwrap();
        }
        table.estimates = exact.map(|left| Estimate::Bound(rng.u32(..=left))).into();
        for strategy in tabled() {
            let after = |states| {
                let search = Search::new(&table).strategy(strategy).state_limit(states);
                search
                    .solve()
                    .unwrap()
                    .solution
                    .map_or(u32::MAX, |solution| solution.value)
            };
            let values: Vec<_> = (0..60).map(after).collect();
            assert!(values.is_sorted_by(|a, b| a >= b), "{strategy}: {values:?}");
        }
    }
}
