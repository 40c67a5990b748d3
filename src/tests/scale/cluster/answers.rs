//! Every process gets the answer of one machine.

use std::time::Duration;

use statesearch::{CancelToken, Limit, Search, Status};

use super::together;
use crate::maze::{Maze, Moves};

#[test]
fn a_census_matches_a_plain_search() {
    for seed in 0..12 {
        let (maze, starts) = Maze::random(seed, 30_000);
        let censuses = together(1 + seed as usize % 3, |_, cluster| {
            Search::new(&maze)
                .cluster(cluster, "maze")
                .starts(starts.clone())
                .explore()
                .unwrap()
        });
        for census in censuses {
            assert_eq!(
                (census.per_depth, census.stopped),
                (maze.per_depth(&starts), None),
                "{maze:?}"
            );
        }
    }
}

#[test]
fn a_solution_has_the_moves_of_a_search_on_disk() {
    for seed in 0..16 {
        let (maze, starts) = Maze::random(seed, 30_000);
        let alone = maze
            .on_disk(&tempfile::tempdir().unwrap())
            .starts(starts.clone())
            .solve()
            .unwrap();
        let outcomes = together(1 + seed as usize % 3, |_, cluster| {
            Search::new(&maze)
                .cluster(cluster, "maze")
                .starts(starts.clone())
                .solve()
                .unwrap()
        });
        for outcome in outcomes {
            maze.check(&starts, &outcome);
            assert_eq!(outcome.solution, alone.solution);
        }
    }
}

#[test]
fn the_same_goal_wins_when_a_layer_takes_many_rounds() {
    let goals = (0..1 << 16)
        .filter(|bits: &u64| bits.count_ones() == 8)
        .step_by(3000);
    let maze = Maze {
        goals: goals.collect(),
        ..Maze::new(Moves::Cube(16))
    };
    let alone = maze.on_disk(&tempfile::tempdir().unwrap()).solve().unwrap();
    let outcomes = together(3, |process, cluster| {
        Search::new(&maze)
            .cluster(cluster, "cube")
            .memory_limit(2 << 20 << process)
            .threads(1 + process)
            .solve()
            .unwrap()
    });
    assert!(
        outcomes
            .iter()
            .all(|outcome| outcome.solution == alone.solution)
    );
}

#[test]
fn each_process_holds_only_its_share() {
    let maze = Maze::new(Moves::Cube(18));
    let [one, four] = [1, 4].map(|count| {
        together(count, |_, cluster| {
            Search::new(&maze)
                .cluster(cluster, "cube")
                .explore()
                .unwrap()
                .stats
        })
    });
    assert_eq!(
        four.iter().map(|stats| stats.expanded).sum::<u64>(),
        1 << 18
    );
    assert!(four.iter().all(|stats| stats.stored < one[0].stored / 3));
    assert!(
        four.iter()
            .all(|stats| stats.peak_bytes < one[0].peak_bytes / 2)
    );
}

#[test]
fn bounds_end_every_process_alike() {
    let maze = Maze::new(Moves::Grid(4)).with_goal(15);
    let statuses = together(2, |_, cluster| {
        Search::new(&maze)
            .cluster(cluster, "grid")
            .cost_bound(5)
            .solve()
            .unwrap()
            .status
    });
    assert_eq!(statuses, [Status::NoneWithinBound; 2]);
    for census in together(2, |_, cluster| {
        Search::new(&maze)
            .cluster(cluster, "grid")
            .depth_limit(2)
            .explore()
            .unwrap()
    }) {
        assert_eq!(
            (census.per_depth, census.stopped),
            (vec![1, 2, 3], Some(Limit::Depth))
        );
    }
}

#[test]
fn a_limit_in_one_process_stops_them_all() {
    let maze = Maze::new(Moves::Ring(u64::MAX));
    for limit in [Limit::States, Limit::Memory, Limit::Time, Limit::Cancelled] {
        let stops = together(3, |process, cluster| {
            let search = Search::new(&maze).cluster(cluster, "ring");
            let token = CancelToken::new();
            let search = match limit {
                _ if process != 1 => search,
                Limit::States => search.state_limit(20),
                Limit::Memory => search.memory_limit(2000),
                Limit::Time => search.time_limit(Duration::from_secs(1)),
                _ => search
                    .cancel_token(token.clone())
                    .on_progress(Duration::ZERO, move |_| token.cancel()),
            };
            search.explore().unwrap().stopped
        });
        assert_eq!(stops, [Some(limit); 3]);
    }
}

#[test]
fn a_run_goes_on_after_its_limit() {
    let maze = Maze::new(Moves::Cube(10)).with_goal(1023);
    let outcomes = together(2, |_, cluster| {
        let mut run = Search::new(&maze).cluster(cluster, "cube").begin().unwrap();
        let mut time = Duration::from_millis(200);
        for states in (0..).step_by(37) {
            run.set_state_limit(states);
            run.set_time_limit(time);
            let outcome = run.solve().unwrap();
            if !matches!(outcome.status, Status::Stopped(_)) {
                return outcome;
            }
            time = outcome.stats.elapsed + Duration::from_millis(20);
        }
        unreachable!()
    });
    outcomes
        .iter()
        .for_each(|outcome| maze.check(&[0], outcome));
}

#[test]
fn a_round_is_bounded_in_successors_however_many_a_state_has() {
    let (hubs, leaves) = (100, 50_000);
    let maze = Maze::new(Moves::Fan { hubs, leaves });
    for census in together(2, |_, cluster| {
        let search = Search::new(&maze).cluster(cluster, "fan");
        search.memory_limit(10 << 20).explore().unwrap()
    }) {
        assert_eq!(
            (census.per_depth, census.stopped),
            (vec![1, hubs - 1 + leaves], None)
        );
    }
}

#[test]
fn many_starts_are_shared_out() {
    let maze = Maze::new(Moves::Slope {
        side: 100,
        back: true,
    });
    let starts = Vec::from_iter((0..9000).map(|i| i % 8000));
    for census in together(2, |_, cluster| {
        let search = Search::new(&maze).cluster(cluster, "slope");
        search.starts(starts.clone()).explore().unwrap()
    }) {
        assert_eq!(census.per_depth, maze.per_depth(&starts));
    }
}
