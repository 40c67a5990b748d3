//! A folder answers only for the rules that it was made for.

use std::io::ErrorKind;

use statesearch::{Census, Error, Search, Status};
use tempfile::{TempDir, tempdir};

use crate::maze::{Fault, Maze, Moves};
use crate::{assert_refused, assert_says, contents};

/// The line from 0 to `end`. Up to `early` its move is +1, and from there they are the `strides`.
fn line(end: u64, early: u64, strides: &'static [u64], goal: u64) -> Maze {
    Maze::new(Moves::Line {
        end,
        early,
        strides,
    })
    .with_goal(goal)
}

fn solve(maze: &Maze, folder: &TempDir) -> Result<Status, Error> {
    let outcome = Search::new(maze).work_dir(folder.path(), "line").solve()?;
    maze.check(&[0], &outcome);
    Ok(outcome.status)
}

fn explore(maze: &Maze, folder: &TempDir, depth: u32) -> Result<Census, Error> {
    let search = Search::new(maze).work_dir(folder.path(), "line");
    search.depth_limit(depth).explore()
}

#[test]
fn other_moves_or_goals_under_one_name_are_refused() {
    for (first, second) in [
        (line(100, 0, &[1], 100), line(100, 0, &[1, 10], 100)),
        (line(100, 0, &[2], 7), line(100, 0, &[1], 7)),
        (line(100, 0, &[1], 100), line(100, 0, &[1], 5)),
        (
            line(100, 0, &[1, 2, 10], 100),
            line(100, 0, &[1, 2, 10], 57),
        ),
        (line(5000, 900, &[1], 5000), line(5000, 900, &[1, 10], 5000)),
    ] {
        let folder = tempdir().unwrap();
        let status = solve(&first, &folder).unwrap();
        let before = contents(&folder);
        assert_refused(
            solve(&second, &folder),
            ErrorKind::InvalidInput,
            "its rules differ",
        );
        assert_eq!(contents(&folder), before);
        assert_eq!(solve(&first, &folder).unwrap(), status);
    }
}

#[test]
fn the_order_of_the_moves_and_the_goal_of_a_census_may_change() {
    let folder = tempdir().unwrap();
    let first = explore(&line(3000, 0, &[1, 7, 100], 100), &folder, 9999).unwrap();
    let again = explore(&line(3000, 0, &[100, 1, 7, 1], 3), &folder, 9999).unwrap();
    assert_eq!(
        (again.per_depth, again.stats.expanded),
        (first.per_depth, 0)
    );
}

#[test]
fn a_folder_keeps_the_deepest_sample_that_any_run_took() {
    let folder = tempdir().unwrap();
    let (maze, other) = (line(100, 0, &[1], 100), line(100, 50, &[2], 100));
    for depth in [10, 80, 20] {
        let census = explore(&maze, &folder, depth).unwrap();
        assert_eq!(census.total(), u64::from(depth) + 1);
    }
    assert_eq!(explore(&other, &folder, 50).unwrap().total(), 51);
    assert_refused(
        explore(&other, &folder, 51),
        ErrorKind::InvalidInput,
        "its rules differ",
    );
}

#[test]
fn the_sample_ends_where_the_problem_fails_or_panics() {
    for fault in [Fault::Fail, Fault::Panic] {
        let (mut maze, folder) = (line(100, 0, &[1], 6), tempdir().unwrap());
        maze.fault = Some((20, fault));
        for _ in 0..2 {
            assert_eq!(solve(&maze, &folder).unwrap(), Status::Optimal);
        }
    }
}

#[test]
fn a_false_claim_to_be_reversible_is_an_error() {
    for mut maze in [Maze::new(Moves::Ring(300)), line(99_999, 0, &[1, 7], 0)] {
        maze.reversible = true;
        assert_says(explore(&maze, &tempdir().unwrap(), 99_999), "`reversible`");
    }
}
