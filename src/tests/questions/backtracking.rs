//! Listing and counting by backtracking, and what the depth-first strategies share with it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use statesearch::{FewestMoves, MinCost, Problem, Search, Status, Strategy, Successors};

use crate::models::boxed::{Boxed, boxed};
use crate::models::table::Table;

type Costs = Table<MinCost<u32>>;

/// A move from each of `rooms` to each other.
fn clique(rooms: std::ops::Range<u32>) -> impl Iterator<Item = (u32, u32, u32)> {
    let doors = rooms
        .clone()
        .flat_map(move |a| rooms.clone().map(move |b| (a, b, 1)));
    doors.filter(|(a, b, _)| a != b)
}

#[test]
fn rooms_that_lead_nowhere_are_not_walked_in_every_order() {
    // The hall is 0. Once it adjoins the rooms both ways, only the path walls the exit off.
    for (rooms, leads_back) in [(12, false), (12, true), (200, true)] {
        let exit = rooms + 1;
        let doors = (1..exit).map(|room| (0, room, 1)).chain([(0, exit, 1)]);
        let back = (1..exit).filter(|_| leads_back).map(|room| (room, 0, 1));
        let house = Costs::one_way(exit + 1, doors.chain(back).chain(clique(1..exit)), &[exit]);
        let search = || Search::new(&house).state_limit(u64::from(20 * rooms * rooms));
        let ways = search().solutions().unwrap().take(2);
        assert_eq!(
            Vec::from_iter(ways.map(|way| way.unwrap().states)),
            [[0, exit]]
        );
        let count = search().strategy(Strategy::Backtrack).count_solutions();
        assert_eq!(count.unwrap(), 1);
    }
}

#[test]
fn threads_do_not_repeat_a_search_that_fails() {
    let (rooms, rng) = (50_000, &mut fastrand::Rng::with_seed(1));
    let doors = (0..3 * rooms).map(|door| (door / 3, rng.u32(1..rooms), 1));
    let house = Costs::one_way(rooms + 1, doors.chain([(0, rooms, 1)]), &[rooms]);
    let search = Search::new(&house).strategy(Strategy::Backtrack).threads(2);
    let count = search.state_limit(40 * u64::from(rooms)).count_solutions();
    assert_eq!(count.unwrap(), 1);
}

#[test]
fn a_clique_has_a_path_for_each_arrangement_of_its_other_states() {
    let table = Costs::one_way(9, clique(0..9), &[8]);
    // The arrangements of up to 7 things (OEIS A000522), and of up to 3 of them.
    for (depth, paths) in [(u32::MAX, 13_700), (4, 1 + 7 + 42 + 210)] {
        let search = || {
            Search::new(&table)
                .strategy(Strategy::Backtrack)
                .depth_limit(depth)
        };
        assert_eq!(search().solutions().unwrap().count(), paths);
        for threads in [1, usize::MAX] {
            assert_eq!(search().threads(threads).count_solutions().unwrap(), paths);
        }
    }
}

#[test]
fn a_memo_of_any_size_works() {
    let chain = Costs::one_way(3, [(0, 1, 1), (1, 2, 1)], &[2]);
    for slots in [0, 1, usize::MAX] {
        let outcome = Search::new(&chain).memo_slots(slots).solve().unwrap();
        assert_eq!((outcome.status, outcome.bound), (Status::Optimal, Some(2)));
    }
}

/// A tree with no goal, in which one expansion fails and all the later ones are slow.
struct Rotten {
    calls: AtomicU64,
    panics: bool,
}

const SOUND_CALLS: u64 = 200_000;

impl Problem for Rotten {
    type State = u64;
    type Move = u64;
    type Objective = FewestMoves;

    fn start(&self) -> u64 {
        1
    }
    fn successors(&self, &state: &u64, out: &mut Successors<Self>) {
        match self.calls.fetch_add(1, Relaxed) {
            // Unlike `panic!`, this spends no time on a backtrace before it unwinds.
            SOUND_CALLS if self.panics => std::panic::resume_unwind(Box::new("rotten")),
            SOUND_CALLS => out.fail("rotten"),
            ..SOUND_CALLS => {}
            _ => std::thread::sleep(Duration::from_millis(10)),
        }
        if state < 1 << 40 {
            (0..2).for_each(|branch| out.push(branch, 2 * state + branch));
        }
    }
    fn is_goal(&self, _: &u64) -> bool {
        false
    }
}

#[test]
fn a_failure_on_one_thread_stops_the_other() {
    let calls: [fn(Search<Boxed>) -> Option<statesearch::Error>; 3] = [
        |search| search.strategy(Strategy::IdaStar).solve().err(),
        |search| search.strategy(Strategy::Backtrack).count_solutions().err(),
        |search| {
            search
                .strategy(Strategy::Backtrack)
                .depth_limit(30)
                .count_solutions()
                .err()
        },
    ];
    for (call, panics) in calls
        .into_iter()
        .flat_map(|call| [(call, false), (call, true)])
    {
        let tree = Rotten {
            calls: 0.into(),
            panics,
        };
        match catch_unwind(AssertUnwindSafe(|| {
            call(Search::new(&boxed(&tree)).threads(2))
        })) {
            Ok(error) => assert_eq!(
                (error.unwrap().to_string(), panics),
                ("rotten".into(), false)
            ),
            Err(panic) => assert_eq!(panic.downcast_ref(), Some(&"rotten")),
        }
        let late = tree.calls.into_inner() - SOUND_CALLS;
        assert!(late < 100, "{late} calls");
    }
}
