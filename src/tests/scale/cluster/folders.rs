//! A cluster whose processes each have a work folder.

use std::fs;
use std::path::{Path, PathBuf};

use statesearch::{Census, Error, Limit, Search};
use tempfile::{TempDir, tempdir};

use super::together;
use crate::maze::{Maze, Moves};
use crate::{assert_says, contents, copy};

const MANIFEST: &str = "statesearch.manifest";

fn folder(root: impl AsRef<Path>, process: usize) -> PathBuf {
    root.as_ref().join(process.to_string())
}

/// A census to `depth` by one process in each of the `folders`.
pub fn explore(maze: &Maze, folders: &[PathBuf], depth: u32) -> Vec<Result<Census, Error>> {
    together(folders.len(), |process, cluster| {
        let search = maze.on_disk(&folders[process]).cluster(cluster, "maze");
        search.depth_limit(depth).explore()
    })
}

/// The folders of `count` processes that have explored to `depth`.
fn saved(maze: &Maze, count: usize, depth: u32) -> (TempDir, Vec<PathBuf>) {
    let root = tempdir().unwrap();
    let folders = Vec::from_iter((0..count).map(|process| folder(&root, process)));
    explore(maze, &folders, depth)
        .into_iter()
        .for_each(|census| drop(census.unwrap()));
    (root, folders)
}

/// Panics unless the census ends rightly, and expands only the layers from `depth` on.
#[track_caller]
pub fn assert_goes_on(maze: &Maze, folders: &[PathBuf], depth: usize) {
    let (expected, mut expanded) = (maze.per_depth(&[0]), 0);
    for census in explore(maze, folders, u32::MAX)
        .into_iter()
        .map(Result::unwrap)
    {
        assert_eq!((&census.per_depth, census.stopped), (&expected, None));
        expanded += census.stats.expanded;
    }
    assert_eq!(expanded, expected[depth..].iter().sum::<u64>());
}

#[test]
fn the_answers_are_those_of_one_process_within_any_limit() {
    for seed in 0..8 {
        let (maze, starts) = Maze::random(seed, 20_000);
        let alone = maze
            .on_disk(&tempdir().unwrap())
            .starts(starts.clone())
            .solve()
            .unwrap();
        let (root, count) = (tempdir().unwrap(), 1 + seed as usize % 3);
        let search = |call: &str, process: usize, cluster| {
            let search = Search::new(&maze)
                .cluster(cluster, "maze")
                .starts(starts.clone());
            let limit = [64 << 10, 1 << 26][(process + seed as usize) % 2];
            search
                .work_dir(folder(root.path().join(call), process), "maze")
                .memory_limit(limit)
        };
        for outcome in together(count, |process, cluster| {
            search("solve", process, cluster).solve()
        }) {
            let outcome = outcome.unwrap();
            maze.check(&starts, &outcome);
            assert_eq!(outcome.solution, alone.solution);
        }
        for census in together(count, |process, cluster| {
            search("explore", process, cluster).explore()
        }) {
            assert_eq!(census.unwrap().per_depth, maze.per_depth(&starts));
        }
    }
}

#[test]
fn a_search_for_a_goal_resumes_after_a_limit_in_one_process() {
    let (maze, root) = (
        Maze::new(Moves::Ring(400)).with_goal(399),
        tempdir().unwrap(),
    );
    let solve = |limit| {
        together(2, |process, cluster| {
            let search = maze
                .on_disk(&folder(&root, process))
                .cluster(cluster, "ring");
            search
                .state_limit([limit, u64::MAX][process])
                .solve()
                .unwrap()
        })
    };
    let (first, rest) = (solve(100), solve(u64::MAX));
    assert!(
        first
            .iter()
            .all(|outcome| outcome.status == statesearch::Status::Stopped(Limit::States))
    );
    rest.iter().for_each(|outcome| maze.check(&[0], outcome));
    // Even the thin layers since the last checkpoint were saved. Only an unfinished one is repeated.
    let expanded: u64 = first
        .iter()
        .chain(&rest)
        .map(|outcome| outcome.stats.expanded)
        .sum();
    assert!((399..=400).contains(&expanded), "{expanded}");
}

#[test]
fn a_crash_at_any_point_of_a_checkpoint_loses_no_layer_that_all_had_written() {
    #[derive(Clone, Copy)]
    enum Progress {
        Torn,
        Prepared,
        Committed,
    }
    use Progress::*;

    let maze = Maze::new(Moves::Cube(7));
    let ((_old, before), new) = (saved(&maze, 2, 3), tempdir().unwrap());
    let after = [0, 1].map(|process| folder(&new, process));
    before
        .iter()
        .zip(&after)
        .for_each(|(old, new)| copy(old, new));
    assert!(explore(&maze, &after, 4).iter().all(Result::is_ok));
    for (progress, depth) in [
        ([Torn, Prepared], 3),
        ([Prepared, Torn], 3),
        ([Prepared, Prepared], 4),
        ([Prepared, Committed], 4),
        ([Committed, Prepared], 4),
    ] {
        let root = tempdir().unwrap();
        let folders = [0, 1].map(|process| folder(&root, process));
        for (process, folder) in folders.iter().enumerate() {
            copy(&after[process], folder);
            copy(&before[process], folder);
            let next = fs::read(after[process].join(MANIFEST)).unwrap();
            match progress[process] {
                Torn => fs::write(folder.join("statesearch.draft"), &next[..50]),
                Prepared => fs::write(folder.join("statesearch.draft"), next),
                Committed => fs::write(folder.join(MANIFEST), next),
            }
            .unwrap();
        }
        assert_goes_on(&maze, &folders, depth);
    }
}

#[test]
fn a_wrong_folder_is_named_in_every_process_and_nothing_is_deleted() {
    let maze = Maze::new(Moves::Cube(7));
    let ((root, sound), (_stale, stale)) = (saved(&maze, 3, 4), saved(&maze, 3, 2));
    let damaged = root.path().join("damaged");
    copy(&sound[1], &damaged);
    let segment = damaged.join("statesearch-4-4.layers");
    let mut bytes = fs::read(&segment).unwrap();
    bytes[41] ^= 1;
    fs::write(&segment, bytes).unwrap();
    for folder in &sound {
        fs::write(folder.join("statesearch-5-5.layers"), "a leftover").unwrap();
    }

    let all = || Vec::from_iter(sound.iter().chain([&damaged, &stale[2]]).map(contents));
    let (before, [a, b, c]) = (all(), [0, 1, 2].map(|process| &sound[process]));
    for (folders, words) in [
        (
            vec![b, a, c],
            "holds another search: found the share of process ",
        ),
        (vec![a, b], " of 3, expected the share of process "),
        (
            vec![a],
            "0 holds another search: found the share of process 0 of 3",
        ),
        (
            vec![a, &root.path().join("lost"), c],
            "lost is missing or out of date: found 0 layers",
        ),
        (
            vec![a, b, &stale[2]],
            "2 is missing or out of date: found 3 layers, expected the 5",
        ),
        (vec![a, &damaged, c], "statesearch-4-4.layers is damaged"),
    ] {
        let folders = Vec::from_iter(folders.into_iter().cloned());
        explore(&maze, &folders, u32::MAX)
            .into_iter()
            .for_each(|result| assert_says(result, words));
        assert_eq!(all(), before);
    }
    assert_says(
        maze.on_disk(a).explore(),
        "expected the share of process 0 of 1",
    );
    assert_goes_on(&maze, &sound, 4);
}

#[test]
fn shares_in_format_2_still_open() {
    let shares = [0, 1].map(|process| crate::saved(&format!("format-2/share-{process}")));
    let folders = shares.each_ref().map(|share| share.path().into());
    assert_goes_on(&Maze::new(Moves::Cube(6)), &folders, 3);
}
