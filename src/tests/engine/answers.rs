//! Small problems on which searches are known to give wrong answers.

use statesearch::{
    Error, Estimate, FewestMoves, Limit, MaxGain, MinCost, Search, Status, Strategy,
};

use crate::models::boxed::boxed;
use crate::models::table::{Table, assert_solved, at, chain, grid, named, with_each};

type Costs = Table<MinCost<u32>>;

#[test]
fn states_are_reopened_when_a_cheaper_path_turns_up() {
    let table = Costs::lettered(&[("SA", 1), ("SB", 3), ("AB", 1), ("BG", 3)]);
    assert_solved(&table.estimating('A', Estimate::Bound(4)), 5, "SABG");
}

#[test]
fn ida_star_keeps_the_order_of_the_moves_and_backtracking_takes_the_most_promising() {
    let table = Costs::lettered(&[("SA", 2), ("SB", 1), ("AG", 1), ("BG", 2)]);
    for (strategy, path) in [(Strategy::IdaStar, "SAG"), (Strategy::Backtrack, "SBG")] {
        let outcome = Search::new(&table).strategy(strategy).solve().unwrap();
        assert_eq!(named(&outcome.solution.unwrap().states), path);
    }
}

#[test]
fn a_gain_may_be_negative() {
    assert_solved(
        &Table::<MaxGain<i32>>::lettered(&[("SG", -2), ("SA", -3), ("AG", 2)]),
        -1,
        "SAG",
    );
}

#[test]
fn a_path_may_pass_through_a_goal() {
    let mut table = Table::<MaxGain<i32>>::lettered(&[("SG", 1), ("GA", -1), ("AB", 5)]);
    table.goals[at('B') as usize] = true;
    assert_solved(&table, 5, "SGAB");
}

#[test]
fn an_overflowing_cost_neither_wins_nor_means_unsolvable() {
    assert_solved(
        &Table::<MinCost<u8>>::lettered(&[("SA", 200), ("AG", 100), ("SG", 250)]),
        250,
        "SG",
    );
    assert_solved(
        &Table::<MinCost<u8>>::lettered(&[("SA", 200), ("AG", 55)]),
        255,
        "SAG",
    );
    let too_far = Table::<MinCost<u8>>::lettered(&[("SA", 200), ("AG", 100)]);
    with_each(
        &too_far,
        |search| search,
        |_, result| assert!(matches!(result, Err(Error::Overflow))),
    );
}

#[test]
fn an_overflowing_gain_is_an_error() {
    let table = Table::<MaxGain<i32>>::lettered(&[("SG", 1), ("SA", i32::MAX), ("AG", 1)]);
    with_each(
        &table,
        |search| search,
        |_, result| assert!(matches!(result, Err(Error::Overflow))),
    );
}

#[test]
fn a_cycle_of_positive_gain_is_an_error() {
    let mut table = Table::<MaxGain<i32>>::lettered(&[("SA", 1), ("AB", 2), ("BA", -1), ("BG", 0)]);
    for levels in [None, Some((0..26).map(|state| (state, 0)).collect())] {
        table.levels = levels;
        with_each(
            &table,
            |search| search,
            |_, result| assert!(matches!(result, Err(Error::PositiveCycle))),
        );
    }
}

#[test]
fn no_sentinel_enters_arithmetic() {
    for estimate in [Estimate::Bound(u32::MAX), Estimate::DeadEnd] {
        assert_solved(
            &Costs::lettered(&[("SA", 1), ("SG", 5)]).estimating('A', estimate),
            5,
            "SG",
        );
    }
    let gains = Table::<MaxGain<i32>>::lettered(&[("SA", 1), ("SG", 1), ("AG", 1)]);
    assert_solved(&gains.estimating('A', Estimate::Bound(i32::MAX)), 2, "SAG");
}

#[test]
fn a_start_that_is_a_goal_needs_no_moves() {
    let mut table = Costs::lettered(&[("SA", 1), ("AS", 1)]);
    table.goals[0] = true;
    assert_solved(&table, 0, "S");
    assert_solved(
        &Table::<FewestMoves>::new(2, [(0, 1, 1), (1, 0, 1)], &[0]),
        0,
        "S",
    );
}

#[test]
fn reaching_the_state_limit_is_not_reported_as_unsolvable() {
    with_each(
        &chain::<FewestMoves>(1000),
        |search| search.state_limit(100),
        |_, result| {
            let outcome = result.unwrap();
            assert_eq!(
                (outcome.status, outcome.stats.expanded),
                (Status::Stopped(Limit::States), 100)
            );
        },
    );
}

#[test]
fn floats_are_compared_exactly() {
    assert_solved(
        &Table::<MinCost<f64>>::lettered(&[("SA", 0.1), ("AG", 0.2), ("SG", 0.3)]),
        0.3,
        "SG",
    );
}

#[test]
fn a_nan_or_negative_cost_is_an_error() {
    for weight in [f64::NAN, -1.0] {
        with_each(
            &Table::<MinCost<f64>>::lettered(&[("SA", weight), ("AG", 1.0)]),
            |search| search,
            |_, result| {
                let expected =
                    format!("found a move of weight {weight}, expected a cost of zero or more");
                assert_eq!(result.unwrap_err().to_string(), expected);
            },
        );
    }
}

#[test]
fn an_exact_estimate_leads_straight_to_the_goal() {
    for strategy in [
        Strategy::Auto,
        Strategy::AStar,
        Strategy::IdaStar,
        Strategy::Dfs,
    ] {
        let outcome = Search::new(&grid::<FewestMoves>(50))
            .strategy(strategy)
            .solve()
            .unwrap();
        assert_eq!(
            (outcome.solution.unwrap().value, outcome.stats.expanded),
            (98, 98),
            "{strategy}"
        );
    }
}

#[test]
fn depth_first_search_does_not_reopen_states_without_end() {
    let cube = boxed(FewestMoves::problem(
        0u64,
        |&corner, out| (0..14u64).for_each(|bit| out.push(bit, corner ^ 1 << bit)),
        |&corner| corner == 0x3fff,
    ));
    let search = || Search::new(&cube).strategy(Strategy::Dfs);
    let whole = search().state_limit(18 << 14).solve().unwrap();
    assert_eq!(whole.status, Status::Optimal);
    let moves = &whole.solution.as_ref().unwrap().moves;
    assert_eq!(
        (
            moves.len(),
            moves.iter().fold(0, |corner, bit| corner ^ 1 << bit)
        ),
        (14, 0x3fff)
    );

    let mut run = search().begin().unwrap();
    let pieced = (1..).find_map(|piece| {
        run.set_state_limit(piece * 9973);
        let outcome = run.solve().unwrap();
        (outcome.status != Status::Stopped(Limit::States)).then_some(outcome)
    });
    let pieced = pieced.unwrap();
    assert_eq!(pieced.status, Status::Optimal);
    assert_eq!(pieced.solution, whole.solution);
}

#[test]
fn symmetric_states_are_searched_once_and_moves_stay_real() {
    let edges = (0..1024u32).flat_map(|s| {
        (0..10)
            .filter(move |i| s >> i & 1 == 0)
            .map(move |i| (s, s | 1 << i, 1))
    });
    let mut switches = Table::<FewestMoves>::new(1024, edges, &[1023]);
    switches.class = (0..1024u32)
        .map(|state| 1023 ^ 1023 >> state.count_ones())
        .collect();
    switches.estimates = (0..1024u32)
        .map(|state| Estimate::Bound(10 - state.count_ones()))
        .collect();
    assert_eq!(Search::new(&switches).explore().unwrap().per_depth, [1; 11]);
    with_each(
        &switches,
        |search| search,
        |_, result| {
            let outcome = result.unwrap();
            let solution = outcome.solution.unwrap();
            assert_eq!(
                (
                    solution.states[0],
                    switches.replay(&solution.states, &solution.moves).len()
                ),
                (0, 10)
            );
            assert!(outcome.stats.expanded <= 11);
        },
    );
}

#[test]
fn dominated_states_are_not_expanded() {
    // Ten ways lead to one place at equal cost, with more and more fuel.
    let mut table = Costs::new(
        13,
        (1..=10)
            .flat_map(|s| [(0, s, 1), (s, 11, 1)])
            .chain([(11, 12, 1)]),
        &[12],
    );
    table.levels = Some(
        (0..13)
            .map(|s| {
                if (1..=10).contains(&s) {
                    (1, s)
                } else {
                    (s, 0)
                }
            })
            .collect(),
    );
    with_each(
        &table,
        |search| search,
        |strategy, result| {
            let ignores = matches!(
                strategy,
                Strategy::Memo | Strategy::IdaStar | Strategy::Backtrack | Strategy::Bidirectional
            );
            assert!(ignores || result.unwrap().stats.expanded == 3);
        },
    );
}

#[test]
fn a_solution_has_states_moves_and_a_value() {
    let table = Costs::lettered(&[("SA", 7), ("SA", 2), ("AG", 3)]);
    with_each(
        &table,
        |search| search,
        |_, result| {
            let solution = result.unwrap().solution.unwrap();
            assert_eq!(
                (
                    named(&solution.states).as_str(),
                    solution.moves,
                    solution.value
                ),
                ("SAG", vec![1, 0], 5)
            );
        },
    );
}

#[test]
fn every_strategy_takes_several_starts_or_none() {
    let table = Costs::lettered(&[("PG", 9), ("QG", 2)]);
    with_each(
        &table,
        |search| search.starts([at('P'), at('Q')]),
        |_, result| {
            let solution = result.unwrap().solution.unwrap();
            assert_eq!(
                (named(&solution.states).as_str(), solution.value),
                ("QG", 2)
            );
        },
    );
    with_each(
        &table,
        |search| search.starts([]),
        |_, result| assert_eq!(result.unwrap().status, Status::Unsolvable),
    );
    assert_eq!(Search::new(&table).starts([]).explore().unwrap().total(), 0);
}

#[test]
fn auto_picks_from_what_the_problem_declares() {
    let pick = |table: &Costs| Search::new(table).solve().unwrap().stats.strategy;
    let mut table = Costs::lettered(&[("SG", 1)]);
    assert_eq!(pick(&table), Strategy::Bidirectional);
    table.levels = Some((0..26).map(|state| (state, 0)).collect());
    assert_eq!(pick(&table), Strategy::Dijkstra);
    assert_eq!(
        pick(&table.estimating('S', Estimate::Bound(1))),
        Strategy::AStar
    );
}

#[test]
fn pairings_that_cannot_work_name_one_that_would() {
    let cycle = Costs::lettered(&[("SA", 1), ("AS", 1), ("AG", 1)]);
    let error = Search::new(&cycle)
        .strategy(Strategy::Memo)
        .solve()
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "Memo needs a problem without cycles, and met one; use AStar or Bfs"
    );
    let gains = Table::<MaxGain<i32>>::lettered(&[("SG", 1)]);
    let error = Search::new(&gains)
        .strategy(Strategy::Dijkstra)
        .solve()
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "Dijkstra cannot maximise a gain; use AStar, Dfs or Memo"
    );
}

#[test]
fn no_option_is_ignored_in_silence() {
    let table = Costs::lettered(&[("SG", 1)]);
    let search = || Search::new(&table);
    let errors = [
        (search().threads(0).solve().err(), "0 threads"),
        (search().tolerance(-1.0).solve().err(), "tolerance -1"),
        (
            search()
                .strategy(Strategy::WeightedAStar(0.5))
                .solve()
                .err(),
            "weight 0.5",
        ),
        (
            search().strategy(Strategy::Bfs).memo_slots(8).solve().err(),
            "`memo_slots`",
        ),
        (
            search().strategy(Strategy::AStar).explore().err(),
            "`strategy`",
        ),
        (search().cost_bound(3).explore().err(), "`cost_bound`"),
        (search().strategy(Strategy::Dfs).goals().err(), "use AStar"),
    ];
    for (error, words) in errors {
        assert!(error.unwrap().to_string().contains(words), "{words}");
    }
}

#[test]
fn strategies_parse_as_they_print() {
    for strategy in crate::models::table::STRATEGIES {
        assert_eq!(strategy.to_string().parse::<Strategy>().unwrap(), strategy);
    }
    assert!(
        "best"
            .parse::<Strategy>()
            .unwrap_err()
            .to_string()
            .contains("expected auto, bfs")
    );
}

#[test]
fn a_rank_out_of_range_is_an_error() {
    let problem = boxed(
        FewestMoves::problem(0u64, |&n, out| out.push(1u64, n + 1), |_| false)
            .with_ranking(statesearch::Bits(4)),
    );
    let error = Search::new(&problem).explore().unwrap_err();
    assert_eq!(
        error.to_string(),
        "the ranking gave a state rank 16, expected less than its size, 16: `ranking` is wrong for \
         the state (16); `Search::check` tells more"
    );
}
