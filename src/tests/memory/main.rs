//! The memory limit and `peak_bytes`, against an allocator that counts.

use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::BTreeSet;
use std::hash::Hash;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use statesearch::{
    Error, FewestMoves, Limit, LittleEndian, MinCost, Problem, Search, Stats, Status, Strategy,
    SuccessorList,
};

const MIB: u64 = 1 << 20;

static HELD: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to the system's allocator as it came.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(
            HELD.fetch_add(layout.size(), Relaxed) + layout.size(),
            Relaxed,
        );
        // SAFETY: the caller's promise is passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promise is passed on.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let change = size.wrapping_sub(layout.size());
        PEAK.fetch_max(
            HELD.fetch_add(change, Relaxed).wrapping_add(change),
            Relaxed,
        );
        // SAFETY: the caller's promise is passed on.
        unsafe { System.realloc(block, layout, size) }
    }
}

/// What `work` returns, and the most that it held.
fn measured<T>(work: impl FnOnce() -> T) -> (T, u64) {
    let before = HELD.load(Relaxed);
    PEAK.store(before, Relaxed);
    (work(), PEAK.load(Relaxed).saturating_sub(before) as u64)
}

/// The counters are the process's, so each test runs again in one of its own, after the shell command
/// `setup`. Returns whether this is that process.
fn is_alone(setup: &str) -> bool {
    if std::env::var_os("RUNS_ALONE").is_some() {
        return true;
    }
    let mut again = Command::new(std::env::current_exe().unwrap());
    if !setup.is_empty() {
        again = Command::new("sh");
        again.args(["-c", &format!("{setup} && exec \"$0\" \"$@\"")]);
        again.arg(std::env::current_exe().unwrap());
    }
    again.args(["--exact", std::thread::current().name().unwrap()]);
    let output = again.env("RUNS_ALONE", "1").output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(said.contains("1 passed"), "{said}");
    false
}

/// Solves with each strategy that accepts the problem, and gives `check` the real peak.
fn with_each<P: Problem>(problem: &P, limit: u64, check: impl Fn(Status, Stats, u64)) {
    let needs_goals = [Strategy::Bidirectional, Strategy::Perimeter];
    for &strategy in Strategy::ALL
        .iter()
        .filter(|strategy| !needs_goals.contains(strategy))
    {
        let search = Search::new(problem)
            .strategy(strategy)
            .memory_limit(limit)
            .state_limit(1_500_000);
        match measured(|| search.solve()) {
            (Err(Error::Unsupported(_)), _) if strategy == Strategy::Memo => {}
            (outcome, real) => {
                let outcome = outcome.unwrap();
                println!(
                    "{strategy}: {}, {real} held, {} counted",
                    outcome.status, outcome.stats.peak_bytes
                );
                check(outcome.status, outcome.stats, real);
            }
        }
    }
}

/// A problem whose type depends on its state alone, so that tests share the search loops.
fn problem<S: Clone + Eq + Hash + Send + Sync>(
    start: S,
    successors: fn(&S, &mut SuccessorList<S, (), FewestMoves>),
    is_goal: fn(&S) -> bool,
) -> impl Problem<State = S> {
    FewestMoves::problem(start, successors, is_goal)
}

fn scrambled(state: u64, branch: u64) -> u64 {
    (state ^ state >> 29)
        .wrapping_mul(0xbf58_476d_1ce4_e5b9)
        .wrapping_add(branch + 1)
}

#[test]
fn peak_bytes_is_what_the_allocator_saw() {
    if !is_alone("") {
        return;
    }
    let check = |_, stats: Stats, real: u64| {
        assert!(stats.peak_bytes <= 16 * MIB);
        assert!(real <= stats.peak_bytes + MIB / 2);
        // A list that grows is counted twice, though the allocator may extend it in place.
        assert!(stats.peak_bytes <= 2 * real + MIB / 2);
    };
    let tree = problem(
        1,
        |&state, out| (0..4).for_each(|i| out.push((), scrambled(state, i))),
        |_| false,
    );
    with_each(&tree, 16 * MIB, check);
    let weighted = MinCost::<u64>::problem(
        1,
        |&state, out| (0..4).for_each(|i| out.push((), scrambled(state, i), state % 1000 + i)),
        |_| false,
    );
    with_each(&weighted, 16 * MIB, check);
    let (census, real) = measured(|| Search::new(&tree).memory_limit(16 * MIB).explore().unwrap());
    check(Status::Stopped(census.stopped.unwrap()), census.stats, real);
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn the_limit_holds_for_states_that_own_memory() {
    if !is_alone("") {
        return;
    }
    let ring = problem(
        (0..12).map(|token| 5 * token).collect::<BTreeSet<u32>>(),
        |tokens, out| {
            for &cell in tokens
                .iter()
                .filter(|&cell| !tokens.contains(&((cell + 1) % 60)))
            {
                let mut next = tokens.clone();
                next.remove(&cell);
                next.insert((cell + 1) % 60);
                out.push((), next);
            }
        },
        |_| false,
    );
    for strategy in [Strategy::Bfs, Strategy::AStar, Strategy::Dfs] {
        let (outcome, real) = measured(|| {
            Search::new(&ring)
                .strategy(strategy)
                .memory_limit(32 * MIB)
                .solve()
                .unwrap()
        });
        assert_eq!(outcome.status, Status::Stopped(Limit::Memory));
        assert!((16 * MIB..36 * MIB).contains(&real), "{strategy}: {real}");
    }
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn a_count_keeps_the_limit_as_its_states_change_shape() {
    if !is_alone("") {
        return;
    }
    // The first layers hold small sets, of one node each. Depth first, the sets are trees.
    let subsets = problem(
        BTreeSet::<u32>::new(),
        |set, out| {
            for member in (0..40).filter(|member| !set.contains(member)) {
                let mut next = set.clone();
                next.insert(member);
                out.push((), next);
            }
        },
        |set| set.len() == 40,
    );
    let search = Search::new(&subsets).memory_limit(50 * MIB);
    let (count, real) = measured(|| search.count_solutions());
    assert!(matches!(count, Err(Error::Stopped(Limit::Memory))));
    assert!((25 * MIB..=50 * MIB).contains(&real), "{real}");
}

#[test]
fn a_breadth_first_search_fills_its_limit_with_states() {
    if !is_alone("") {
        return;
    }
    let tree = problem(
        1,
        |&state, out| (0..4).for_each(|i| out.push((), scrambled(state, i))),
        |_| false,
    );
    for limit in [8 * MIB, 11 * MIB, 14 * MIB] {
        let (outcome, real) = measured(|| Search::new(&tree).memory_limit(limit).solve().unwrap());
        assert!(real <= limit + MIB / 16, "{real}");
        // A state, its parent and its slot take about 18 bytes.
        assert!(outcome.stats.stored > limit / 25, "{:?}", outcome.stats);
    }
}

#[test]
fn rounds_are_bounded_in_successors() {
    if !is_alone("") {
        return;
    }
    let funnel = problem(
        0u64,
        |&state, out| match state {
            0 => (1..100_200).for_each(|next| out.push((), next)),
            1..200 => (200..100_200).for_each(|leaf| out.push((), leaf)),
            _ => {}
        },
        |_| false,
    );
    with_each(&funnel, 64 * MIB, |status, stats, real| {
        // The last beam is as wide as the space, and has room for twice as many candidates.
        let is_beam = stats.strategy == Strategy::Beam;
        assert!(real < if is_beam { 48 * MIB } else { 24 * MIB });
        assert!(status == Status::Unsolvable || stats.expanded >= 1_500_000);
    });
}

#[test]
fn the_starts_are_held_once_and_counted() {
    if !is_alone("") {
        return;
    }
    let line = FewestMoves::problem(0u64, |&n, out| out.push((), n + 1), |_| false)
        .with_encoding(LittleEndian);
    let folder = tempfile::tempdir().unwrap();
    let search = || {
        Search::new(&line)
            .starts((0..4_000_000).map(|n| n << 20))
            .memory_limit(16 * MIB)
    };
    for (census, real) in [
        measured(|| search().explore()),
        measured(|| search().work_dir(folder.path(), "line").explore()),
    ] {
        assert_eq!(census.unwrap().stopped, Some(Limit::Memory));
        assert!(real < 33 * MIB, "{real}");
    }
}

#[test]
fn the_limit_holds_over_endless_thin_layers() {
    if !is_alone("") {
        return;
    }
    let line = FewestMoves::problem(
        0i64,
        |&n, out| [n - 1, n + 1].into_iter().for_each(|n| out.push((), n)),
        |_| false,
    )
    .with_reversible(true);
    let (census, real) = measured(|| Search::new(&line).memory_limit(MIB).explore().unwrap());
    assert_eq!(census.stopped, Some(Limit::Memory));
    assert!(real <= MIB + MIB / 16, "{real}");
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_limit_a_search_stops_before_the_system_ends_it() {
    if !is_alone("ulimit -v 700000") {
        return;
    }
    let words = problem(
        vec![0u8; 200],
        |word, out| (0..4).for_each(|letter| out.push((), [&word[..], &[letter]].concat())),
        |_| false,
    );
    let (outcome, real) = measured(|| Search::new(&words).solve().unwrap());
    assert_eq!(outcome.status, Status::Stopped(Limit::Memory));
    assert!(real > 200 * MIB, "{real}");
}
