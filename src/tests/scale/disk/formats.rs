//! Folders that a release has written open and go on.

use std::io::ErrorKind;

use tempfile::tempdir;

use crate::maze::{Maze, Moves};
use crate::{GRID, assert_refused, saved};

/// Those that wrote format 1.
const RELEASES: [&str; 2] = ["1d7b762", "f3f6bf5"];

#[test]
fn a_census_in_format_1_still_opens() {
    let census = Maze::new(Moves::Grid(4))
        .on_disk(&saved("format-1/census"))
        .explore()
        .unwrap();
    assert_eq!(
        (census.per_depth, census.stats.expanded),
        (GRID.to_vec(), 10)
    );
}

#[test]
fn a_search_for_a_goal_in_format_1_still_opens() {
    let maze = Maze {
        reversible: false,
        width: 13,
        ..Maze::new(Moves::Cube(10)).with_goal(1023)
    };
    let outcome = maze.on_disk(&saved("format-1/solve")).solve().unwrap();
    maze.check(&[0], &outcome);
    assert_eq!(outcome.stats.expanded, 210 + 120 + 45 + 1);
}

#[test]
fn a_folder_in_format_1_adopts_the_rules_that_first_open_it() {
    let (maze, folder) = (Maze::new(Moves::Grid(4)), saved("format-1/census"));
    let other = maze.on_disk(&folder).starts([1]).explore();
    assert_refused(other, ErrorKind::InvalidInput, "other states");
    for _ in 0..2 {
        let census = maze.on_disk(&folder).depth_limit(3).explore().unwrap();
        assert_eq!(
            (&census.per_depth[..], census.stats.expanded),
            (&GRID[..4], 0)
        );
    }
    let mirrored = Maze {
        mirrored: true,
        ..maze.clone()
    };
    assert_refused(
        mirrored.on_disk(&folder).explore(),
        ErrorKind::InvalidInput,
        "its rules differ",
    );
    assert_eq!(maze.on_disk(&folder).explore().unwrap().per_depth, GRID);
}

#[test]
fn a_search_in_format_2_still_opens() {
    let maze = Maze::new(Moves::Cube(12)).with_goal(0b111);
    let outcome = maze.on_disk(&saved("format-2/solve")).solve().unwrap();
    maze.check(&[0], &outcome);
    let whole = maze.on_disk(&tempdir().unwrap()).solve().unwrap();
    assert_eq!(outcome.stats.expanded, whole.stats.expanded - 1 - 12);
}

#[test]
fn the_folders_of_each_release_go_on_to_the_answer_of_a_new_search() {
    let (cube, starts) = (Maze::new(Moves::Cube(11)), [5, 0, 700]);
    let slope = Maze::new(Moves::Slope {
        side: 40,
        back: true,
    })
    .with_goal(1599);
    let whole = slope.on_disk(&tempdir().unwrap()).solve().unwrap();
    for release in RELEASES {
        let folder = saved(&format!("format-1/{release}-census"));
        let census = cube.on_disk(&folder).starts(starts).explore().unwrap();
        let expected = cube.per_depth(&starts);
        assert_eq!(census.stats.expanded, expected[4..].iter().sum::<u64>());
        assert_eq!(census.per_depth, expected);

        // The second run finds a manifest of format 2, over the segments of both.
        let folder = saved(&format!("format-1/{release}-solve"));
        let first = slope.on_disk(&folder).cost_bound(40).solve().unwrap();
        let rest = slope.on_disk(&folder).solve().unwrap();
        slope.check(&[0], &rest);
        assert_eq!(rest.solution, whole.solution);
        let skipped: u64 = slope.per_depth(&[0])[..30].iter().sum();
        assert_eq!(
            skipped + first.stats.expanded + rest.stats.expanded,
            whole.stats.expanded
        );
    }
}
