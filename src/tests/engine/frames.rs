//! A solution now, and a search inside a frame.

use std::sync::Arc;
use std::time::Duration;

use statesearch::{Estimate, FewestMoves, Limit, MinCost, Run, Search, Status, Strategy};

use crate::models::table::{Table, grid, line, with_each};

/// A weighted grid whose guide leads straight to the goal, whatever that costs.
fn guided() -> Table<MinCost<u32>> {
    let (mut table, mut rng) = (grid::<MinCost<u32>>(40), fastrand::Rng::with_seed(3));
    table
        .edges
        .iter_mut()
        .flatten()
        .for_each(|edge| edge.1 = rng.u32(1..9));
    table.guides = (0..1600)
        .map(|cell| f64::from(78 - cell % 40 - cell / 40))
        .collect();
    table
}

#[test]
fn the_first_solution_comes_soon_and_a_run_goes_on_to_the_best() {
    let table = guided();
    let exact = Search::new(&table).strategy(Strategy::Dijkstra);
    let optimum = exact.solve().unwrap().bound.unwrap();
    for strategy in [
        Strategy::Auto,
        Strategy::Greedy,
        Strategy::Beam,
        Strategy::Dfs,
    ] {
        let search = Search::new(&table).strategy(strategy).first_solution();
        let mut run = search.begin().unwrap();
        let first = run.solve().unwrap();
        assert_eq!(first.status, Status::Stopped(Limit::Solution), "{strategy}");
        let solution = first.solution.unwrap();
        let weights = table.replay(&solution.states, &solution.moves);
        assert_eq!(weights.iter().sum::<u32>(), solution.value);
        assert!(first.bound.unwrap() <= optimum && optimum <= solution.value);
        assert!(
            matches!(strategy, Strategy::Beam | Strategy::Dfs)
                || (first.stats.expanded == 78 && optimum < solution.value),
            "{strategy}"
        );
        let best = run.solve().unwrap();
        assert_eq!((best.status, best.bound), (Status::Optimal, Some(optimum)));
    }
}

#[test]
fn a_first_solution_that_is_proved_is_optimal() {
    with_each(
        &grid::<FewestMoves>(6),
        |search| search.first_solution(),
        |strategy, result| {
            let outcome = result.unwrap();
            // Dijkstra has no use for the estimate, which is the proof.
            let is_proved = outcome.solution.unwrap().value == 10 && strategy != Strategy::Dijkstra;
            assert_eq!(outcome.status == Status::Optimal, is_proved, "{strategy}");
        },
    );
}

#[test]
fn greedy_search_expands_each_state_once_to_prove_that_there_is_no_solution() {
    let mut table = guided();
    table.goals.fill(false);
    let search = || Search::new(&table).first_solution();
    let outcome = search().strategy(Strategy::Greedy).solve().unwrap();
    assert_eq!(
        (outcome.status, outcome.stats.expanded),
        (Status::Unsolvable, 1600)
    );
    assert_eq!(search().solve().unwrap().status, Status::Unsolvable);
}

#[test]
fn a_target_out_of_reach_gives_the_way_to_the_nearest_point() {
    let mut table = line::<FewestMoves>(20, &[1], 1, 20);
    table.estimates = (0..=20).rev().map(Estimate::Bound).collect();
    table.edges[12].clear();
    table.has_predecessors = false;
    with_each(
        &table,
        |search| search,
        |strategy, result| {
            let outcome = result.unwrap();
            assert_eq!(outcome.status, Status::Unsolvable);
            let partial = outcome.partial.unwrap_or_else(|| panic!("{strategy}"));
            assert_eq!(partial.states, Vec::from_iter(0..=12), "{strategy}");
        },
    );
    with_each(
        &table,
        |search| search.cost_bound(5),
        |strategy, result| {
            let outcome = result.unwrap();
            assert!(
                outcome.solution.is_none() && outcome.partial.is_some(),
                "{strategy}"
            );
        },
    );
}

#[test]
fn among_ties_astar_follows_one_lane() {
    let cell = |lane: u32, step: u32| 1 + 50 * lane + step;
    let moves = |lane| {
        let along = (0..49).map(move |step| (cell(lane, step), cell(lane, step + 1), 1));
        along.chain([(0, cell(lane, 0), 1), (cell(lane, 49), 500_001, 1)])
    };
    let mut table = Table::<FewestMoves>::new(500_002, (0..10_000).flat_map(moves), &[500_001]);
    let left = (0..500_000).map(|cell| 50 - cell % 50);
    table.estimates = [51]
        .into_iter()
        .chain(left)
        .chain([0])
        .map(Estimate::Bound)
        .collect();
    let outcome = Search::new(&table).solve().unwrap();
    assert_eq!((outcome.bound, outcome.stats.expanded), (Some(51), 51));
}

#[test]
fn the_shortest_steps_make_progress_and_change_no_move() {
    let table = guided();
    for strategy in [
        Strategy::AStar,
        Strategy::Bfs,
        Strategy::Beam,
        Strategy::Greedy,
    ] {
        let search = || Search::new(&table).strategy(strategy);
        let (mut run, mut expanded) = (search().begin().unwrap(), 0);
        let outcome = loop {
            if let Some(outcome) = run.step_for(Duration::ZERO).unwrap() {
                break outcome;
            }
            assert!((1..10).contains(&(run.stats().expanded - expanded)));
            expanded = run.stats().expanded;
        };
        assert_eq!(outcome.solution, search().solve().unwrap().solution);
    }
}

#[test]
fn reserved_tables_do_not_grow() {
    let mut table = grid::<FewestMoves>(300);
    table.estimates.fill(Estimate::Unknown);
    for strategy in [Strategy::Bfs, Strategy::AStar] {
        let search = || Search::new(&table).strategy(strategy).threads(1);
        let mut run = search().reserve(100_000).begin().unwrap();
        let reserved = run.stats().peak_bytes;
        let outcome = run.solve().unwrap();
        assert!(
            outcome.stats.peak_bytes < reserved + reserved / 16,
            "{strategy}"
        );
        assert_eq!(outcome.bound, Some(598));
        let tight = search()
            .reserve(1 << 30)
            .memory_limit(8 << 20)
            .solve()
            .unwrap();
        assert!(tight.status == Status::Optimal && tight.stats.peak_bytes <= 8 << 20);
    }
}

#[test]
fn a_run_can_own_its_problem() {
    struct Agent(Run<'static, Table<MinCost<u32>>>);
    fn is_shareable(_: &(impl Send + Sync + 'static)) {}

    let (mut table, alive) = (guided(), Arc::new(()));
    let expected = Search::new(&table).solve().unwrap().solution;
    let token = alive.clone();
    table.on_expand = Some(Box::new(move || _ = Arc::strong_count(&token)));
    let mut agent = Agent(Run::owning(table, |search| search.threads(1)).unwrap());
    is_shareable(&agent);
    assert_eq!(agent.0.solve().unwrap().solution, expected);
    assert_eq!(Arc::strong_count(&alive), 2);
    drop(agent);
    assert_eq!(Arc::strong_count(&alive), 1);
}
