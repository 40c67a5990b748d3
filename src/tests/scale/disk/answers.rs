//! The answers are those of a plain search, whatever the memory and the threads.

use statesearch::{Limit, Search, Status};
use tempfile::tempdir;

use crate::maze::{Maze, Moves};
use crate::{TINY, contents};

#[test]
fn a_census_matches_a_plain_search_within_any_limit() {
    for seed in 0..16 {
        let (maze, starts) = Maze::random(seed, 30_000);
        let (folder, limit) = (
            tempdir().unwrap(),
            [TINY, 600_000, 1 << 26][seed as usize % 3],
        );
        let search = maze.on_disk(&folder).starts(starts.clone());
        let census = search.memory_limit(limit).explore().unwrap();
        assert_eq!(census.stopped, None, "{maze:?}");
        assert_eq!(census.per_depth, maze.per_depth(&starts), "{maze:?}");
        assert!((1..=limit).contains(&census.stats.peak_bytes));
    }
}

#[test]
fn a_solution_is_optimal_and_the_same_for_any_memory_and_threads() {
    for seed in 0..16 {
        let (maze, starts) = Maze::random(seed, 30_000);
        let [first, second] = [(TINY, 1), (1 << 26, 2)].map(|(limit, threads)| {
            let folder = tempdir().unwrap();
            let search = maze.on_disk(&folder).starts(starts.clone());
            search.memory_limit(limit).threads(threads).solve().unwrap()
        });
        maze.check(&starts, &first);
        assert_eq!(first.solution, second.solution);
    }
}

#[test]
fn buckets_that_outgrow_the_memory_are_split() {
    let maze = Maze::new(Moves::Random {
        size: 400_000,
        seed: 1,
    });
    let expected = maze.per_depth(&[0]);
    for limit in [TINY, 8 * TINY] {
        let census = maze
            .on_disk(&tempdir().unwrap().path().join("new"))
            .memory_limit(limit)
            .explore()
            .unwrap();
        assert_eq!((&census.per_depth, census.stopped), (&expected, None));
    }
}

#[test]
fn a_state_may_be_larger_than_a_block() {
    let (maze, folder) = (Maze::new(Moves::Cube(9)).with_goal(511), tempdir().unwrap());
    let maze = Maze {
        width: 5000,
        ..maze
    };
    maze.check(
        &[0],
        &maze
            .on_disk(&folder)
            .memory_limit(1_280_000)
            .solve()
            .unwrap(),
    );
}

#[test]
fn a_deep_thin_search_keeps_few_files() {
    let (maze, folder) = (
        Maze::new(Moves::Ring(30_000)).with_goal(29_999),
        tempdir().unwrap(),
    );
    maze.check(
        &[0],
        &maze.on_disk(&folder).memory_limit(TINY).solve().unwrap(),
    );
    assert!(contents(&folder).len() < 20);
}

#[test]
fn a_finished_census_leaves_only_its_counts() {
    let (maze, folder) = (Maze::new(Moves::Cube(12)), tempdir().unwrap());
    let first = maze.on_disk(&folder).memory_limit(TINY).explore().unwrap();
    let names: Vec<_> = contents(&folder).into_keys().collect();
    assert_eq!(names, ["statesearch.lock", "statesearch.manifest"]);
    let again = maze.on_disk(&folder).explore().unwrap();
    assert_eq!(
        (again.per_depth, again.stats.expanded),
        (first.per_depth, 0)
    );
}

#[test]
fn bounds_apply_to_saved_layers_too() {
    let (maze, folder) = (Maze::new(Moves::Grid(4)).with_goal(15), tempdir().unwrap());
    let status = |bound| {
        maze.on_disk(&folder)
            .cost_bound(bound)
            .solve()
            .unwrap()
            .status
    };
    assert_eq!(
        [5, 6, 3].map(status),
        [
            Status::NoneWithinBound,
            Status::Optimal,
            Status::NoneWithinBound
        ]
    );

    let folder = tempdir().unwrap();
    for depth in [2, 9, 0, 6] {
        let saved = maze.on_disk(&folder).depth_limit(depth).explore().unwrap();
        let plain = Search::new(&maze).depth_limit(depth).explore().unwrap();
        assert_eq!(
            (saved.per_depth, saved.stopped),
            (plain.per_depth, plain.stopped)
        );
    }
}

#[test]
fn no_starts_are_unsolvable() {
    let (maze, folder) = (Maze::new(Moves::Grid(4)).with_goal(15), tempdir().unwrap());
    for _ in 0..2 {
        assert_eq!(
            maze.on_disk(&folder).starts([]).solve().unwrap().status,
            Status::Unsolvable
        );
    }
}

#[test]
fn a_stop_gives_the_path_to_the_lowest_estimate() {
    let (maze, folder) = (Maze::new(Moves::Ring(20)).with_goal(19), tempdir().unwrap());
    let outcome = maze.on_disk(&folder).state_limit(9).solve().unwrap();
    assert_eq!(
        (outcome.status, outcome.bound),
        (Status::Stopped(Limit::States), Some(19))
    );
    assert_eq!(outcome.partial.unwrap().states, Vec::from_iter(0..10));
}

#[test]
fn a_run_goes_on_when_its_memory_limit_changes() {
    let (maze, folder) = (
        Maze::new(Moves::Cube(14)).with_goal(0x3fff),
        tempdir().unwrap(),
    );
    let mut run = maze
        .on_disk(&folder)
        .memory_limit(1000)
        .state_limit(8000)
        .begin()
        .unwrap();
    assert_eq!(run.solve().unwrap().status, Status::Stopped(Limit::Memory));
    run.set_memory_limit(1 << 26);
    assert_eq!(run.solve().unwrap().status, Status::Stopped(Limit::States));
    run.set_memory_limit(TINY);
    run.set_state_limit(u64::MAX);
    maze.check(&[0], &run.solve().unwrap());
}

#[cfg(unix)]
#[test]
fn a_search_needs_few_open_files() {
    let Some(folder) = crate::child_folder() else {
        return crate::assert_passes(crate::child("ulimit -n 32", &tempdir().unwrap()));
    };
    let maze = Maze {
        reversible: false,
        ..Maze::new(Moves::Grid(200))
    };
    let census = maze.on_disk(&folder).memory_limit(TINY).explore().unwrap();
    assert_eq!(census.per_depth, maze.per_depth(&[0]));
}

#[test]
fn an_unsolvable_search_gives_the_path_to_the_lowest_estimate() {
    let (mut maze, folder) = (
        Maze::new(Moves::Ring(300)).with_goal(299),
        tempdir().unwrap(),
    );
    maze.dead = Some(6);
    let outcome = maze.on_disk(&folder).memory_limit(TINY).solve().unwrap();
    assert_eq!(outcome.status, Status::Unsolvable);
    assert_eq!(outcome.partial.unwrap().states, Vec::from_iter(0..6));
    assert_eq!(contents(&folder).len(), 2);
}

#[test]
fn steps_of_any_length_give_the_moves_of_one_run() {
    let maze = Maze::new(Moves::Cube(13)).with_goal(0x1fff);
    let folder = tempdir().unwrap();
    let mut run = maze.on_disk(&folder).memory_limit(TINY).begin().unwrap();
    let mut steps = std::iter::repeat_with(|| run.step_for(std::time::Duration::ZERO).unwrap());
    let stepped = steps.find_map(|outcome| outcome).unwrap();
    let whole = maze.on_disk(&tempdir().unwrap()).solve().unwrap();
    maze.check(&[0], &stepped);
    assert_eq!(stepped.solution, whole.solution);
}
