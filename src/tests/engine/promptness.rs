//! Stops that take effect at once, judged by the calls that come after them, and the threads.

use std::hint::black_box;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use statesearch::{
    CancelToken, Dominance, Error, Estimate, FewestMoves, Limit, Problem, Search, Status, Strategy,
    Successors, dominance_by,
};

use crate::models::boxed::{Boxed, boxed};
use crate::models::table::{STRATEGIES, is_refused};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Part {
    Successors,
    IsGoal,
    Estimate,
    Canonical,
    Dominates,
}

/// A tree in which one part of the code turns slow after some calls.
struct Trap {
    part: Part,
    branches: u64,
    quick_calls: u64,
    calls: AtomicU64,
    /// Cancelled at the first slow call.
    token: CancelToken,
    /// When the slow calls began.
    slow: Mutex<Vec<Instant>>,
}

impl Trap {
    fn new(part: Part, branches: u64, quick_calls: u64) -> Self {
        let (calls, token, slow) = Default::default();
        Self {
            part,
            branches,
            quick_calls,
            calls,
            token,
            slow,
        }
    }

    fn call(&self, part: Part) {
        if part == self.part && self.calls.fetch_add(1, Relaxed) >= self.quick_calls {
            self.slow.lock().unwrap().push(Instant::now());
            self.token.cancel();
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Problem for Trap {
    type State = u64;
    type Move = u64;
    type Objective = FewestMoves;

    fn start(&self) -> u64 {
        1
    }
    fn successors(&self, &state: &u64, out: &mut Successors<Self>) {
        self.call(Part::Successors);
        let scrambled = (state ^ state >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        (0..self.branches).for_each(|branch| out.push(branch, scrambled.wrapping_add(branch)));
    }
    fn is_goal(&self, _: &u64) -> bool {
        self.call(Part::IsGoal);
        false
    }
    fn estimate(&self, _: &u64) -> Estimate<u32> {
        self.call(Part::Estimate);
        Estimate::Unknown
    }
    fn canonical(&self, state: u64) -> u64 {
        self.call(Part::Canonical);
        state
    }
    fn dominance(&self) -> Option<impl Dominance<u64>> {
        let rule = dominance_by(
            |_: &u64| (),
            |a, b| {
                self.call(Part::Dominates);
                a == b
            },
        );
        (self.part == Part::Dominates).then_some(rule)
    }
}

const TRAPS: [(Part, u64); 5] = [
    (Part::Successors, 2),
    (Part::IsGoal, 200),
    (Part::Estimate, 200),
    (Part::Canonical, 200),
    (Part::Dominates, 50_000),
];

#[test]
fn after_a_cancellation_only_a_few_more_calls_begin() {
    for ((part, branches), quick_calls) in TRAPS
        .into_iter()
        .flat_map(|trap| [(trap, 1024), (trap, 100_000)])
    {
        for strategy in STRATEGIES {
            let trap = Trap::new(part, branches, quick_calls);
            let asks = match part {
                Part::Dominates => !matches!(
                    strategy,
                    Strategy::Memo | Strategy::IdaStar | Strategy::Backtrack
                ),
                Part::Estimate => {
                    quick_calls < 2000
                        || !matches!(strategy, Strategy::Auto | Strategy::Bfs | Strategy::Memo)
                }
                _ => true,
            };
            if asks && !is_refused(&trap, strategy) {
                let problem = boxed(&trap);
                let search = Search::new(&problem)
                    .strategy(strategy)
                    .threads(2)
                    .cancel_token(trap.token.clone());
                assert_eq!(
                    search.solve().unwrap().status,
                    Status::Stopped(Limit::Cancelled)
                );
                let slow = trap.slow.lock().unwrap().len();
                assert!(slow <= 8, "{strategy}, {part:?}: {slow} calls");
            }
        }
    }
}

#[test]
fn after_the_time_limit_only_a_few_more_calls_begin() {
    const LIMIT: Duration = Duration::from_millis(50);
    type Call = fn(Search<Boxed>) -> Option<Limit>;
    fn stop<T>(result: Result<T, Error>) -> Option<Limit> {
        if let Err(Error::Stopped(limit)) = result {
            Some(limit)
        } else {
            None
        }
    }
    let calls: [Call; 3] = [
        |search| {
            if let Status::Stopped(limit) = search.solve().unwrap().status {
                Some(limit)
            } else {
                None
            }
        },
        |search| search.explore().unwrap().stopped,
        |search| stop(search.goals().unwrap().next().unwrap()),
    ];
    for ((part, branches), call) in TRAPS
        .into_iter()
        .flat_map(|trap| calls.map(|call| (trap, call)))
    {
        let trap = Trap::new(part, branches, 1024);
        let deadline = Instant::now() + LIMIT;
        assert_eq!(
            call(Search::new(&boxed(&trap)).threads(2).time_limit(LIMIT)),
            Some(Limit::Time)
        );
        let late = trap
            .slow
            .lock()
            .unwrap()
            .iter()
            .filter(|&&began| began > deadline)
            .count();
        assert!(late <= 20, "{part:?}: {late} calls");
    }
}

/// A search that is large enough for threads. Each expansion takes `stack` bytes of stack.
fn census<const STACK: usize>() -> u64 {
    let cube = boxed(FewestMoves::problem(
        0u64,
        |&corner, out| {
            if corner.count_ones() == 9 && corner % 64 == 7 {
                use_stack::<STACK>();
            }
            (0..18u64).for_each(|bit| out.push(bit, corner ^ 1 << bit));
        },
        |_| false,
    ));
    Search::new(&cube).explore().unwrap().total()
}

#[inline(never)]
fn use_stack<const BYTES: usize>() {
    black_box(&mut std::mem::MaybeUninit::<[u8; BYTES]>::uninit());
}

#[test]
fn a_search_never_runs_its_callers_other_jobs() {
    let turn = Mutex::new(());
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .build()
        .unwrap();
    let alone = |_| {
        let _held = turn.lock().unwrap();
        census::<1>()
    };
    assert_eq!(
        pool.install(|| (0..8).into_par_iter().map(alone).sum::<u64>()),
        8 << 18
    );
}

#[test]
fn workers_have_the_stack_of_a_main_thread() {
    let caller = std::thread::Builder::new().stack_size(8 << 20);
    assert_eq!(
        caller.spawn(census::<{ 4 << 20 }>).unwrap().join().unwrap(),
        1 << 18
    );
}

#[test]
fn a_run_can_move_to_another_thread() {
    let chain = boxed(FewestMoves::problem(
        0u64,
        |&n, out| out.push(1u64, n + 1),
        |&n| n == 1000,
    ));
    let mut run = Search::new(&chain).state_limit(10).begin().unwrap();
    assert_eq!(run.solve().unwrap().status, Status::Stopped(Limit::States));
    run.set_state_limit(5000);
    let elsewhere = std::thread::scope(|scope| scope.spawn(move || run.solve()).join());
    assert_eq!(elsewhere.unwrap().unwrap().bound, Some(1000));
}
