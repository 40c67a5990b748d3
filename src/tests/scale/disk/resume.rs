//! A search goes on from its last finished layer, however it ended.

use std::time::Duration;

use statesearch::{CancelToken, Limit, Status};
use tempfile::tempdir;

use crate::maze::{Maze, Moves};
use crate::{GRID, TINY};

#[test]
fn a_grid_resumes_after_each_layer() {
    for reversible in [true, false] {
        let (maze, folder) = (
            Maze {
                reversible,
                ..Maze::new(Moves::Grid(4))
            },
            tempdir().unwrap(),
        );
        for (depth, width) in GRID.into_iter().enumerate() {
            let census = maze.on_disk(&folder).state_limit(width).explore().unwrap();
            assert_eq!(census.per_depth, GRID[..GRID.len().min(depth + 2)]);
            assert_eq!(census.stopped, (depth < 6).then_some(Limit::States));
            assert_eq!(census.stats.expanded, width);
        }
    }
}

#[test]
fn a_solution_is_the_same_wherever_the_search_stopped() {
    let maze = Maze::new(Moves::Grid(4)).with_goal(15);
    let whole = maze.on_disk(&tempdir().unwrap()).solve().unwrap();
    maze.check(&[0], &whole);
    for states in 0..=whole.stats.expanded {
        let folder = tempdir().unwrap();
        maze.on_disk(&folder).state_limit(states).solve().unwrap();
        assert_eq!(
            maze.on_disk(&folder).solve().unwrap().solution,
            whole.solution
        );
    }
}

#[test]
fn a_limit_saves_even_the_thinnest_layers() {
    let (maze, folder) = (Maze::new(Moves::Ring(3000)), tempdir().unwrap());
    maze.on_disk(&folder).state_limit(1999).explore().unwrap();
    let rest = maze.on_disk(&folder).explore().unwrap();
    assert_eq!((rest.per_depth, rest.stats.expanded), (vec![1; 3000], 1001));
}

#[test]
fn a_cancelled_search_goes_on_with_other_memory_and_threads() {
    let (maze, folder) = (
        Maze::new(Moves::Cube(16)).with_goal(0xffff),
        tempdir().unwrap(),
    );
    let token = CancelToken::new();
    let search = maze
        .on_disk(&folder)
        .memory_limit(TINY)
        .threads(1)
        .cancel_token(token.clone());
    let search = search.on_progress(Duration::ZERO, |progress| {
        if progress.stats.expanded > 1000 {
            token.cancel();
        }
    });
    assert_eq!(
        search.solve().unwrap().status,
        Status::Stopped(Limit::Cancelled)
    );
    let (rest, whole) = (
        maze.on_disk(&folder).solve().unwrap(),
        maze.on_disk(&tempdir().unwrap()).solve().unwrap(),
    );
    assert_eq!(rest.solution, whole.solution);
    assert!(rest.stats.expanded < whole.stats.expanded);
}

#[cfg(unix)]
#[test]
fn a_search_that_is_killed_again_and_again_ends_as_one_run() {
    let maze = Maze::new(Moves::Random {
        size: 100_000,
        seed: 2,
    });
    if let Some(folder) = crate::child_folder() {
        return assert_eq!(
            maze.on_disk(&folder)
                .memory_limit(TINY)
                .explore()
                .unwrap()
                .stopped,
            None
        );
    }
    let folder = tempdir().unwrap();
    let mut life = Duration::from_millis(2);
    loop {
        let mut child = crate::child("", &folder)
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(life);
        child.kill().unwrap();
        if let Some(code) = child.wait().unwrap().code() {
            assert_eq!(code, 0);
            break;
        }
        life += life / 8;
    }
    let census = maze.on_disk(&folder).explore().unwrap();
    assert_eq!(
        (census.per_depth, census.stats.expanded),
        (maze.per_depth(&[0]), 0)
    );
}
