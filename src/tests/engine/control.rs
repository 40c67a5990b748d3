//! Depth, limits, stopping and going on.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use statesearch::{
    CancelToken, Error, Estimate, FewestMoves, Limit, MinCost, Problem, Search, Status, Strategy,
    Successors,
};

use crate::models::boxed::{Boxed, boxed};
use crate::models::table::{Table, at, chain, grid, named, with_each};

type Costs = Table<MinCost<u32>>;

/// A tree without goals or leaves, which panics at its `fuse`th expansion.
struct Endless {
    branches: u64,
    fuse: Option<AtomicU64>,
}

impl Problem for Endless {
    type State = u64;
    type Move = u64;
    type Objective = FewestMoves;

    fn start(&self) -> u64 {
        1
    }
    fn successors(&self, &state: &u64, out: &mut Successors<Self>) {
        assert!(
            self.fuse
                .as_ref()
                .is_none_or(|fuse| fuse.fetch_sub(1, Relaxed) != 1),
            "the fuse blew"
        );
        for branch in 0..self.branches {
            // Scrambled, so that a deep path does not shift its bits out and repeat a state.
            out.push(
                branch,
                (state ^ state >> 29)
                    .wrapping_mul(0xbf58_476d_1ce4_e5b9)
                    .wrapping_add(branch + 1),
            );
        }
    }
    fn is_goal(&self, _: &u64) -> bool {
        false
    }
}

static CHAIN: LazyLock<Boxed> = LazyLock::new(|| endless(1));
static TREE: LazyLock<Boxed> = LazyLock::new(|| endless(2));

fn endless(branches: u64) -> Boxed<'static> {
    boxed(Endless {
        branches,
        fuse: None,
    })
}

#[test]
fn neither_searching_nor_dropping_recurses_over_depth() {
    let on_small_stack = || {
        let mut table = chain::<FewestMoves>(1_000_000);
        with_each(
            &table,
            |search| search,
            |_, result| assert_eq!(result.unwrap().solution.unwrap().moves.len(), 999_999),
        );
        table.ranked = true;
        assert_eq!(
            Search::new(&table)
                .strategy(Strategy::Bfs)
                .solve()
                .unwrap()
                .bound,
            Some(999_999)
        );
    };
    std::thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(on_small_stack)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn the_peak_stays_within_the_memory_limit() {
    const LIMIT: u64 = 16 << 20;
    // IDA* needs no more than its path, so the clock has to stop it.
    let options =
        |search: Search<'static, Boxed>| search.memory_limit(LIMIT).state_limit(3_000_000);
    with_each(&*TREE, options, |strategy, result| {
        let outcome = result.unwrap();
        let keeps_only_its_path = matches!(strategy, Strategy::IdaStar);
        let limit = if keeps_only_its_path {
            Limit::States
        } else {
            Limit::Memory
        };
        assert_eq!(outcome.status, Status::Stopped(limit));
        assert!(outcome.stats.peak_bytes <= LIMIT);
        assert!(keeps_only_its_path || outcome.stats.peak_bytes > LIMIT / 2);
    });
    let census = Search::new(&*TREE).memory_limit(LIMIT).explore().unwrap();
    assert_eq!(census.stopped, Some(Limit::Memory));
    assert!(
        census
            .per_depth
            .iter()
            .enumerate()
            .all(|(depth, &count)| count == 1 << depth)
    );
}

#[test]
fn a_bounded_memo_saves_work_and_keeps_the_answer() {
    let diamond = |i: u32| {
        [
            (3 * i, 3 * i + 1, 1),
            (3 * i, 3 * i + 2, 1),
            (3 * i + 1, 3 * i + 3, 1),
            (3 * i + 2, 3 * i + 3, 1),
        ]
    };
    let table = Costs::new(37, (0..12).flat_map(diamond), &[36]);
    let [none, few, plenty] = [0, 8, 4096].map(|slots| {
        let outcome = Search::new(&table)
            .strategy(Strategy::IdaStar)
            .threads(1)
            .memo_slots(slots)
            .solve()
            .unwrap();
        assert_eq!(outcome.solution.unwrap().value, 24);
        outcome.stats.expanded
    });
    assert!(none > few && few >= plenty);
}

#[test]
fn ties_are_broken_the_same_way_in_every_process() {
    let mut table = grid::<FewestMoves>(3);
    table.estimates.fill(Estimate::Unknown);
    let mut paths = Vec::new();
    with_each(
        &table,
        |search| search,
        |_, result| paths.push(format!("{:?}", result.unwrap().solution.unwrap().states)),
    );
    let own = format!("paths: {}", paths.concat());
    if std::env::var_os("PRINT_PATHS").is_some() {
        return println!("{own}");
    }
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    again
        .args(["ties_are_broken", "--nocapture"])
        .env("PRINT_PATHS", "1");
    assert!(
        String::from_utf8(again.output().unwrap().stdout)
            .unwrap()
            .contains(&own)
    );
}

#[test]
fn another_thread_can_cancel() {
    let options = |search: Search<'static, Boxed>| {
        let token = CancelToken::new();
        let (handle, (wake, woken)) = (token.clone(), std::sync::mpsc::channel());
        std::thread::spawn(move || woken.recv().map(|()| handle.cancel()));
        search
            .cancel_token(token)
            .on_progress(Duration::from_millis(5), move |_| {
                wake.send(()).unwrap_or(())
            })
    };
    with_each(&*CHAIN, options, |_, result| {
        let outcome = result.unwrap();
        assert_eq!(outcome.status, Status::Stopped(Limit::Cancelled));
        assert!(outcome.stats.expanded > 0);
    });
}

#[test]
fn a_time_limit_is_an_outcome_of_its_own() {
    let limit = Duration::from_millis(50);
    with_each(
        &*CHAIN,
        |search| search.time_limit(limit),
        |_, result| {
            let outcome = result.unwrap();
            assert_eq!(
                (outcome.status, outcome.solution),
                (Status::Stopped(Limit::Time), None)
            );
        },
    );
    assert_eq!(
        Search::new(&*CHAIN)
            .time_limit(limit)
            .explore()
            .unwrap()
            .stopped,
        Some(Limit::Time)
    );
    with_each(
        &chain::<FewestMoves>(9),
        |search| search.time_limit(Duration::MAX),
        |_, result| {
            assert_eq!(result.unwrap().status, Status::Optimal);
        },
    );
}

#[test]
fn none_within_the_bound_differs_from_none() {
    let table = Costs::lettered(&[("SA", 4), ("AG", 4)]);
    for (bound, status) in [(7, Status::NoneWithinBound), (8, Status::Optimal)] {
        with_each(
            &table,
            |search| search.cost_bound(bound),
            |_, result| assert_eq!(result.unwrap().status, status),
        );
    }
    with_each(
        &Costs::lettered(&[("SA", 4)]),
        |search| search.cost_bound(7),
        |_, result| {
            assert_eq!(result.unwrap().status, Status::Unsolvable);
        },
    );
}

#[test]
fn a_depth_limit_admits_a_state_reached_again_in_fewer_moves() {
    for shortcut in [1, 9] {
        let table =
            Costs::lettered(&[("SA", 1), ("AB", 1), ("BC", 1), ("CG", 1), ("SB", shortcut)]);
        with_each(
            &table,
            |search| search.depth_limit(3),
            |_, result| {
                assert_eq!(named(&result.unwrap().solution.unwrap().states), "SBCG");
            },
        );
    }
    let census = Search::new(&*TREE).depth_limit(3).explore().unwrap();
    assert_eq!(
        (census.per_depth, census.stopped),
        (vec![1, 2, 4, 8], Some(Limit::Depth))
    );
}

#[test]
fn a_stop_offers_the_path_to_the_lowest_estimate() {
    with_each(
        &chain::<FewestMoves>(5),
        |search| search.state_limit(2),
        |strategy, result| {
            let outcome = result.unwrap();
            assert_eq!(outcome.solution, None);
            // Dijkstra's bound ignores the estimate, and half of a search from both ends runs backwards.
            assert_eq!(
                outcome.bound,
                Some(if strategy == Strategy::Dijkstra { 2 } else { 4 })
            );
            let expected: &[u32] =
                if matches!(strategy, Strategy::Bidirectional | Strategy::Perimeter) {
                    &[0, 1]
                } else {
                    &[0, 1, 2]
                };
            assert_eq!(outcome.partial.unwrap().states, expected);
        },
    );
}

#[test]
fn a_user_error_comes_back_unchanged() {
    let mut table = Costs::lettered(&[("SA", 1), ("SG", 5)]);
    table.failing = Some(at('A'));
    with_each(
        &table,
        |search| search,
        |strategy, result| match result {
            Err(Error::Problem(error)) => assert_eq!(
                error.downcast::<std::io::Error>().unwrap().to_string(),
                "the map is torn"
            ),
            // Looking back from the goal proves the answer without expanding A.
            other => assert!(
                matches!(strategy, Strategy::Auto | Strategy::Bidirectional),
                "{other:?}"
            ),
        },
    );
}

#[test]
fn progress_keeps_arriving_inside_an_iteration() {
    for strategy in [
        Strategy::IdaStar,
        Strategy::Bfs,
        Strategy::AStar,
        Strategy::Beam,
        Strategy::Dfs,
        Strategy::Memo,
    ] {
        let (token, mut reports) = (CancelToken::new(), Vec::new());
        let interval = Duration::from_millis(if strategy == Strategy::IdaStar {
            100
        } else {
            10
        });
        let search = Search::new(&*TREE)
            .strategy(strategy)
            .cancel_token(token.clone());
        let outcome = search
            .on_progress(interval, |progress| {
                reports.push(*progress);
                if reports.len() == 5 {
                    token.cancel();
                }
            })
            .solve();
        assert_eq!(outcome.unwrap().status, Status::Stopped(Limit::Cancelled));
        assert!(reports.is_sorted_by(|a, b| a.stats.expanded < b.stats.expanded));
        assert!(reports.iter().all(|report| report.bound.is_some()
            && report.rate() > 0.0
            && report.stats.peak_bytes > 0));
    }
}

#[test]
fn goals_stream_in_cost_order() {
    let mut table = Costs::lettered(&[("SX", 1), ("XY", 2), ("SY", 5)]);
    (table.goals[at('X') as usize], table.goals[at('Y') as usize]) = (true, true);
    for strategy in [Strategy::Auto, Strategy::Dijkstra, Strategy::AStar] {
        let goals = Search::new(&table)
            .strategy(strategy)
            .goals()
            .unwrap()
            .map(Result::unwrap);
        assert_eq!(
            goals
                .map(|goal| format!("{} {}", named(&goal.states), goal.value))
                .collect::<Vec<_>>(),
            ["SX 1", "SXY 3"]
        );
    }
    let cut: Vec<_> = Search::new(&*CHAIN)
        .state_limit(10)
        .goals()
        .unwrap()
        .collect();
    assert!(matches!(cut[..], [Err(Error::Stopped(Limit::States))]));
}

#[test]
fn a_panic_reaches_the_caller_with_its_message() {
    for strategy in [Strategy::Bfs, Strategy::IdaStar, Strategy::AStar] {
        let tree = Endless {
            branches: 3,
            fuse: Some(AtomicU64::new(1_000_000)),
        };
        let panic = std::panic::catch_unwind(|| {
            Search::new(&boxed(&tree))
                .strategy(strategy)
                .threads(4)
                .solve()
                .map(drop)
        });
        assert_eq!(panic.unwrap_err().downcast_ref(), Some(&"the fuse blew"));
    }
}

/// The estimate favours a dear route, and there are many middling ones.
fn deceptive() -> Costs {
    let mut table = grid::<MinCost<u32>>(40);
    let mut rng = fastrand::Rng::with_seed(3);
    table
        .edges
        .iter_mut()
        .flatten()
        .for_each(|edge| edge.1 = rng.u32(1..6));
    table
}

#[test]
fn anytime_strategies_report_better_and_better_solutions() {
    let table = deceptive();
    let optimum = Search::new(&table)
        .strategy(Strategy::Dijkstra)
        .solve()
        .unwrap()
        .bound
        .unwrap();
    for strategy in [Strategy::Beam, Strategy::WeightedAStar(8.0)] {
        let mut values = Vec::new();
        let search = Search::new(&table)
            .strategy(strategy)
            .on_solution(|solution, bound| {
                assert_eq!(
                    table
                        .replay(&solution.states, &solution.moves)
                        .iter()
                        .sum::<u32>(),
                    solution.value
                );
                assert!(bound.unwrap() <= optimum);
                values.push(solution.value);
            });
        assert_eq!(search.solve().unwrap().status, Status::Optimal);
        assert!(
            values.is_sorted_by(|a, b| a > b) && values.last() == Some(&optimum),
            "{values:?}"
        );
        assert!(strategy == Strategy::Beam || values.len() > 1);
    }
}

#[test]
fn a_tolerance_stops_early_and_the_run_can_go_on() {
    let table = deceptive();
    let mut run = Search::new(&table)
        .strategy(Strategy::WeightedAStar(8.0))
        .tolerance(1.5)
        .begin()
        .unwrap();
    let early = run.solve().unwrap();
    assert_eq!(early.status, Status::Stopped(Limit::Tolerance));
    let (value, bound) = (early.solution.unwrap().value, early.bound.unwrap());
    let optimum = run.solve().unwrap().solution.unwrap().value;
    assert!(bound <= optimum && optimum < value && 2 * value <= 5 * bound);
}

#[test]
fn states_that_differ_only_in_high_bits_hash_well() {
    static COMPARISONS: AtomicU64 = AtomicU64::new(0);

    #[derive(Clone)]
    struct Counted(u64);

    impl PartialEq for Counted {
        fn eq(&self, other: &Self) -> bool {
            COMPARISONS.fetch_add(1, Relaxed);
            self.0 == other.0
        }
    }
    impl Eq for Counted {}
    impl std::hash::Hash for Counted {
        fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
            self.0.hash(hasher);
        }
    }

    // `Auto` picks the strategy, since naming one would compile them all for this type.
    for (estimate, strategy) in [
        (Estimate::Unknown, Strategy::Bfs),
        (Estimate::Bound(0), Strategy::AStar),
    ] {
        let [low, high] = [0, 40].map(|shift| {
            let children =
                |state: &Counted, out: &mut statesearch::SuccessorList<_, _, FewestMoves>| {
                    let i = state.0 >> shift;
                    for next in [2 * i, 2 * i + 1, i / 2]
                        .into_iter()
                        .filter(|&next| next < 1_000_000)
                    {
                        out.push((), Counted(next << shift));
                    }
                };
            let problem =
                FewestMoves::problem(Counted(0), children, |_| false).with_estimate(|_| estimate);
            let stats = Search::new(&problem).solve().unwrap().stats;
            assert_eq!((stats.strategy, stats.stored), (strategy, 1_000_000));
            COMPARISONS.swap(0, Relaxed)
        });
        assert!(high < low + low / 10 && low < 5_000_000, "{low} and {high}");
    }
}
