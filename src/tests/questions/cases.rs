//! Single problems on which a count, a distance or a memo is known to go wrong.

use num_bigint::BigUint;
use statesearch::{
    Error, Estimate, FewestMoves, Limit, MaxGain, MinBottleneck, MinCost, Objective, Search,
    Status, Strategy,
};

use crate::models::table::Table;

type Costs = Table<MinCost<u32>>;

/// The states 0 to `n`, with the moves +1, +2 and +3 at scattered costs.
fn ladder<O: Objective>(n: u32, weight: fn(u32) -> O::Value) -> Table<O> {
    let moves = (0..n).flat_map(|from| (from + 1..=n.min(from + 3)).map(move |to| (from, to)));
    Table::one_way(
        n + 1,
        moves.map(|(from, to)| (from, to, weight(1 + (from * 7919 + to * 31) % 251 % 9))),
        &[n],
    )
}

fn ladder_count(n: u32) -> String {
    let first = [0u8, 0, 1].map(BigUint::from);
    let last = (0..n).fold(first, |[a, b, c], _| [b.clone(), c.clone(), a + b + c]);
    last[2].to_string()
}

#[test]
fn counts_are_exact_at_any_size() {
    for n in (60..160).chain([3000]) {
        let count = Search::new(&ladder::<MinCost<u32>>(n, |cost| cost)).count_solutions();
        assert_eq!(count.unwrap().to_string(), ladder_count(n));
    }
    for moves in [62, 63, 64, 127, 128, 129] {
        let doubling = Costs::one_way(
            moves + 1,
            (0..2 * moves).map(|i| (i / 2, i / 2 + 1, i % 2)),
            &[moves],
        );
        let all = BigUint::from(1u8) << moves;
        let count = |bound| {
            Search::new(&doubling)
                .cost_bound(bound)
                .count_solutions()
                .unwrap()
                .to_bytes_le()
        };
        assert_eq!(
            (count(moves), count(moves - 1)),
            (all.to_bytes_le(), (all - 1u8).to_bytes_le())
        );
    }
}

#[test]
fn limits_that_do_not_bind_cost_no_expansions() {
    let costs = ladder::<MinCost<u32>>(3000, |cost| cost);
    let search = || Search::new(&costs).state_limit(3001);
    for search in [search().depth_limit(3000), search().cost_bound(27_000)] {
        assert_eq!(
            search.count_solutions().unwrap().to_string(),
            ladder_count(3000)
        );
    }
    let gains = ladder::<MaxGain<i32>>(20_000, |cost| -(cost as i32));
    let solved = Search::new(&gains)
        .strategy(Strategy::Memo)
        .depth_limit(20_000)
        .solve()
        .unwrap();
    assert_eq!(
        (solved.status, solved.stats.expanded),
        (Status::Optimal, 20_001)
    );
}

#[test]
fn nothing_recurses_over_depth() {
    let on_small_stack = || {
        let chain = Costs::one_way(
            1_000_000,
            (1..1_000_000).map(|to| (to - 1, to, 1)),
            &[999_999],
        );
        assert_eq!(Search::new(&chain).count_solutions().unwrap(), 1);
        assert_eq!(
            Search::new(&chain)
                .optimal_graph()
                .unwrap()
                .count_optimal()
                .unwrap(),
            1
        );
        let distances = Search::new(&chain).distances().unwrap();
        assert_eq!(
            distances.path_to(&999_999).unwrap().unwrap().moves.len(),
            999_999
        );
    };
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    thread.spawn(on_small_stack).unwrap().join().unwrap();
}

#[test]
fn a_cycle_is_an_error_unless_it_lies_behind_a_dead_end() {
    let mut table = Costs::one_way(4, [(0, 3, 1), (0, 1, 1), (1, 2, 1), (2, 1, 1)], &[3]);
    let count = |table: &Costs| {
        let search = || Search::new(table).state_limit(100_000);
        let searches = [
            search(),
            search().depth_limit(u32::MAX),
            search().cost_bound(u32::MAX),
        ];
        searches.map(|search| search.count_solutions().map_err(|error| error.to_string()))
    };
    let refusal = "counting with a memo needs a problem without cycles, and met one; use Backtrack";
    assert_eq!(
        count(&table),
        [refusal; 3].map(|text| Err(text.to_string()))
    );
    table.estimates[1] = Estimate::DeadEnd;
    assert_eq!(count(&table), [1u8; 3].map(|count| Ok(count.into())));
}

#[test]
fn a_cycle_that_a_bound_unrolls_is_still_seen() {
    // The first move breaks the bound, before the cycle is met.
    let table = Costs::one_way(
        4,
        [(0, 3, u32::MAX), (0, 1, 1), (1, 2, 1), (2, 1, 1), (2, 3, 1)],
        &[3],
    );
    for bound in [5, 1 << 30] {
        let count = Search::new(&table)
            .cost_bound(bound)
            .state_limit(100_000)
            .count_solutions();
        assert!(count.unwrap_err().to_string().ends_with("use Backtrack"));
    }
}

#[test]
fn a_count_ignores_values_unless_they_are_bounded() {
    let costs = Costs::one_way(3, [(0, 1, u32::MAX), (1, 2, 1), (0, 2, 7)], &[2]);
    assert_eq!(Search::new(&costs).count_solutions().unwrap(), 2);
    assert_eq!(
        Search::new(&costs)
            .cost_bound(u32::MAX)
            .count_solutions()
            .unwrap(),
        1
    );
    let gains = Table::<MaxGain<i32>>::one_way(3, [(0, 1, i32::MAX), (1, 2, 1), (0, 2, 7)], &[2]);
    assert_eq!(Search::new(&gains).count_solutions().unwrap(), 2);
    assert!(matches!(
        Search::new(&gains).cost_bound(0).count_solutions(),
        Err(Error::Overflow)
    ));
}

#[test]
fn an_overflow_is_an_error_only_where_it_hides_an_answer() {
    let mut table = Costs::one_way(4, [(0, 1, u32::MAX), (1, 2, 1), (1, 0, 5)], &[2]);
    assert!(matches!(
        Search::new(&table).distances(),
        Err(Error::Overflow)
    ));
    assert!(matches!(
        Search::new(&table).optimal_graph(),
        Err(Error::Overflow)
    ));
    assert_eq!(
        Search::new(&table)
            .cost_bound(u32::MAX)
            .distances()
            .unwrap()
            .len(),
        2
    );
    table.goals.swap(2, 3);
    assert_eq!(
        Search::new(&table).optimal_graph().unwrap().state_count(),
        0
    );
    table.edges[0].push((2, 9));
    assert_eq!(Search::new(&table).distances().unwrap().get(&2), Some(9));
}

#[test]
fn an_infinite_weight_is_no_move_and_an_infinite_estimate_a_dead_end() {
    let mut table = Table::<MinCost<f64>>::one_way(
        4,
        [(0, 3, f64::INFINITY), (0, 1, 1.0), (1, 1, 1.0), (0, 3, 2.0)],
        &[3],
    );
    table.estimates[1] = Estimate::Bound(f64::INFINITY);
    assert_eq!(Search::new(&table).count_solutions().unwrap(), 1);
    assert_eq!(
        Search::new(&table)
            .optimal_graph()
            .unwrap()
            .petgraph()
            .edge_count(),
        1
    );
    assert_eq!(
        Search::new(&table)
            .strategy(Strategy::Memo)
            .solve()
            .unwrap()
            .bound,
        Some(2.0)
    );
    table.edges[0].pop();
    assert_eq!(Search::new(&table).distances().unwrap().get(&3), None);
}

#[test]
fn a_gainful_cycle_spoils_the_optimal_graph_only_on_the_way_to_a_goal() {
    let mut table =
        Table::<MaxGain<i32>>::one_way(4, [(0, 3, 5), (0, 1, 1), (1, 2, 1), (2, 1, 1)], &[3]);
    let graph = Search::new(&table).optimal_graph().unwrap();
    assert_eq!((graph.optimum(), graph.state_count()), (Some(5), 2));
    table.edges[2].push((3, -9));
    assert!(matches!(
        Search::new(&table).optimal_graph(),
        Err(Error::PositiveCycle)
    ));
}

#[test]
fn paths_that_meet_only_late_are_not_counted_one_by_one() {
    // A tree of 2^18 leaves, and beyond the last of them 200 diamonds with long sides.
    let (leaves, side) = (1 << 18, 20);
    let last = 2 * leaves - 2;
    let tree = (1..=last).map(|to| ((to - 1) / 2, to, 1));
    let diamonds = (0..200).map(|i| last + i * (side + 1)).flat_map(|top| {
        (top..=top + side)
            .map(|from| (from, from + 1, 1))
            .chain([(top, top + side + 1, 1)])
    });
    let goal = last + 200 * (side + 1);
    let table = Table::<FewestMoves>::one_way(goal + 1, tree.chain(diamonds), &[goal]);
    let count = Search::new(&table)
        .state_limit(2 * u64::from(goal))
        .count_solutions();
    assert_eq!(
        count.unwrap().to_bytes_le(),
        (BigUint::from(1u8) << 200u32).to_bytes_le()
    );
}

#[test]
fn no_option_is_ignored_in_silence() {
    let table = Costs::one_way(2, [(0, 1, 1)], &[1]);
    let search = || Search::new(&table);
    let errors = [
        (
            search().strategy(Strategy::Bfs).count_solutions().err(),
            "use Memo or Backtrack",
        ),
        (
            search().tolerance(0.1).count_solutions().err(),
            "`tolerance`",
        ),
        (
            search().strategy(Strategy::Memo).distances().err(),
            "`strategy`",
        ),
        (search().depth_limit(3).distances().err(), "`depth_limit`"),
        (
            search().depth_limit(3).optimal_graph().err(),
            "`depth_limit`",
        ),
        (search().memo_slots(3).optimal_graph().err(), "`memo_slots`"),
        (
            Search::new(&Table::<MinBottleneck<u32>>::one_way(1, [], &[]))
                .optimal_graph()
                .err(),
            "MinBottleneck",
        ),
    ];
    for (error, words) in errors {
        assert!(error.unwrap().to_string().contains(words), "{words}");
    }
}

/// 60 layers of 100 states, with three moves from each into the next.
fn layered() -> Costs {
    let rng = &mut fastrand::Rng::with_seed(1);
    let moves = (0..3 * 5900).map(|i| (i / 3, i / 300 * 100 + rng.u32(100..200), rng.u32(..50)));
    Costs::one_way(6000, moves, &[5950, 5951, 5952])
}

#[test]
fn memo_gives_the_same_moves_on_a_large_program_however_it_is_stopped() {
    let mut table = layered();
    // In the end, a late move skips a layer.
    for (skips, ranked) in [(0, false), (0, true), (90, false)] {
        table.ranked = ranked;
        (5000..5000 + skips).for_each(|from| table.edges[from].push((from as u32 + 200, 0)));
        let optimum = Search::new(&table).graph().unwrap().optimum();
        let mut announced = Vec::new();
        let search = || Search::new(&table).strategy(Strategy::Memo);
        let whole = search()
            .on_solution(|solution, _| announced.push(solution.value))
            .solve()
            .unwrap();
        assert_eq!((whole.status, whole.bound), (Status::Optimal, optimum));
        assert_eq!(announced.last().copied(), optimum);

        let (mut states, mut bytes) = (0, 0);
        let mut run = search().memory_limit(bytes).begin().unwrap();
        let resumed = loop {
            run.set_state_limit(states);
            run.set_memory_limit(bytes);
            let outcome = run.solve().unwrap();
            assert!(outcome.stats.peak_bytes <= bytes);
            match outcome.status {
                Status::Stopped(Limit::States) => states += 7,
                Status::Stopped(Limit::Memory) => bytes += 100,
                _ => break outcome,
            }
        };
        assert_eq!(resumed.solution, whole.solution);
    }
}

#[test]
fn watching_memo_does_not_change_a_tie_with_a_parallel_move() {
    // The first way to the goal costs 5 by its first move, and 2 by its best. So does the way by 1.
    let table = Costs::one_way(3, [(0, 2, 5), (0, 1, 1), (1, 2, 1), (0, 2, 2)], &[2]);
    let search = || Search::new(&table).strategy(Strategy::Memo);
    for search in [search(), search().on_solution(|_, _| ())] {
        assert_eq!(search.solve().unwrap().solution.unwrap().moves, [2]);
    }
}

#[test]
fn the_later_memo_is_stopped_the_better_its_solution() {
    let mut table = layered();
    let optimum = Search::new(&table).graph().unwrap().optimum();
    // An estimate at every other state is inconsistent, and keeps the search depth first.
    for is_informed in [false, true] {
        for state in (0..5900).step_by(2).filter(|_| is_informed) {
            let least = table.edges[state].iter().map(|edge| edge.1).min();
            table.estimates[state] = Estimate::Bound(least.unwrap());
        }
        let mut run = Search::new(&table)
            .strategy(Strategy::Memo)
            .begin()
            .unwrap();
        let mut values = Vec::new();
        for states in (100..).step_by(3) {
            run.set_state_limit(states);
            let outcome = run.solve().unwrap();
            values.extend(outcome.solution.map(|solution| solution.value));
            if outcome.status == Status::Optimal {
                break;
            }
        }
        assert!(values.is_sorted_by(|earlier, later| earlier >= later));
        assert_eq!(values.last().copied(), optimum);
    }
}

#[test]
fn memo_and_counts_take_linear_work_where_paths_differ_in_length() {
    let n = 6000;
    let moves = (0..n).flat_map(|from| [(from, from + 2, 1), (from, from + 1, 1)]);
    let line = Table::<MaxGain<i32>>::one_way(n + 1, moves.filter(|edge| edge.1 <= n), &[n]);
    let search = || Search::new(&line).state_limit(2 * u64::from(n));
    let outcome = search().strategy(Strategy::Memo).solve().unwrap();
    assert_eq!(
        (outcome.status, outcome.bound),
        (Status::Optimal, Some(6000))
    );
    let first = (BigUint::ZERO, BigUint::from(1u8));
    let (_, fibonacci) = (0..n).fold(first, |(a, b), _| (b.clone(), a + b));
    let count = search().count_solutions().unwrap();
    assert_eq!(count.to_bytes_le(), fibonacci.to_bytes_le());
}

#[test]
fn an_overflow_on_the_way_to_no_goal_leaves_memo_unsolvable() {
    let chain = |goals| Costs::one_way(70_001, (0..70_000).map(|at| (at, at + 1, u32::MAX)), goals);
    let solve = |table| Search::new(&table).strategy(Strategy::Memo).solve();
    assert_eq!(solve(chain(&[])).unwrap().status, Status::Unsolvable);
    assert!(matches!(solve(chain(&[70_000])), Err(Error::Overflow)));
}

#[test]
fn a_reserved_memo_does_not_grow() {
    let table = layered();
    let optimum = Search::new(&table).graph().unwrap().optimum();
    let search = || Search::new(&table).strategy(Strategy::Memo).reserve(6000);
    // The stack is at its deepest after the first dive.
    let early = search().state_limit(200).solve().unwrap();
    let whole = search().solve().unwrap();
    assert_eq!((whole.status, whole.bound), (Status::Optimal, optimum));
    assert_eq!(whole.stats.peak_bytes, early.stats.peak_bytes);

    let count = |search: Search<_>| search.depth_limit(59).count_solutions().unwrap();
    let greedy = search().reserve(usize::MAX).memory_limit(1 << 20);
    assert_eq!(count(greedy), count(Search::new(&table)));
}

#[test]
fn a_cycle_deep_in_a_large_program_is_seen() {
    let mut table = layered();
    table.edges[0].push((5999, 0));
    table.edges[5999].push((5999, 0));
    let error = Search::new(&table)
        .strategy(Strategy::Memo)
        .solve()
        .unwrap_err();
    assert!(error.to_string().contains("without cycles"));
    let error = Search::new(&table).count_solutions().unwrap_err();
    assert!(error.to_string().contains("without cycles"));
}
