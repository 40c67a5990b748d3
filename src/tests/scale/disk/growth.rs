//! Spaces that are deep, wide or have many starts stay within the limits, at a fair cost.

use std::io::ErrorKind;

use statesearch::{Error, Limit};
use tempfile::tempdir;

use crate::TINY;
use crate::maze::{Maze, Moves};

/// How many bytes this thread reads from files during `work`.
#[cfg(target_os = "linux")]
fn bytes_read(work: impl FnOnce()) -> u64 {
    let total = || {
        let text = std::fs::read_to_string("/proc/thread-self/io").unwrap();
        text.split_whitespace()
            .nth(1)
            .unwrap()
            .parse::<u64>()
            .unwrap()
    };
    let before = total();
    work();
    total() - before
}

#[cfg(target_os = "linux")]
#[test]
fn a_deep_search_does_not_read_its_history_for_each_layer() {
    const LIMIT: u64 = 2 << 20;
    let side = 350;
    let history = side * side * 8;

    // These states fit the limit, and many moves lead to old ones.
    let (maze, folder) = (
        Maze::new(Moves::Slope { side, back: true }),
        tempdir().unwrap(),
    );
    let read = bytes_read(|| {
        let search = || maze.on_disk(&folder).threads(1).memory_limit(LIMIT);
        search().depth_limit(400).explore().unwrap();
        let census = search().explore().unwrap();
        assert_eq!(census.per_depth, maze.per_depth(&[0]));
        assert!(census.stats.peak_bytes <= LIMIT);
    });
    assert!(read < 20 * history, "{read}");

    // With their parents they do not fit, but few moves lead to old ones.
    let maze = Maze::new(Moves::Slope { side, back: false }).with_goal(side * side - 1);
    let folder = tempdir().unwrap();
    let read = bytes_read(|| {
        let search = maze.on_disk(&folder).threads(1).memory_limit(LIMIT);
        maze.check(&[0], &search.solve().unwrap());
    });
    assert!(read < 40 * history, "{read}");

    // Nor do states of twice the size, and the counts of a census leave less memory at each layer.
    let maze = Maze {
        width: 16,
        ..Maze::new(Moves::Slope { side, back: false })
    };
    let folder = tempdir().unwrap();
    let read = bytes_read(|| {
        let search = maze.on_disk(&folder).threads(1).memory_limit(LIMIT);
        assert_eq!(search.explore().unwrap().per_depth, maze.per_depth(&[0]));
    });
    assert!(read < 40 * history, "{read}");
}

#[test]
fn states_with_very_many_successors_need_little_memory() {
    let (hubs, leaves) = (50, 50_000);
    let (maze, folder) = (Maze::new(Moves::Fan { hubs, leaves }), tempdir().unwrap());
    let census = maze
        .on_disk(&folder)
        .memory_limit(8 << 20)
        .explore()
        .unwrap();
    assert_eq!(
        (census.per_depth, census.stopped),
        (vec![1, hubs - 1 + leaves], None)
    );
}

#[test]
fn many_starts_count_against_the_memory_limit_and_identify_the_search() {
    const STARTS: u64 = 200_000;
    let (maze, folder) = (Maze::new(Moves::Ring(STARTS + 2)), tempdir().unwrap());
    let search = |limit| maze.on_disk(&folder).memory_limit(limit);

    let stopped = search(1 << 20).starts(0..STARTS).explore().unwrap();
    assert_eq!(stopped.stopped, Some(Limit::Memory));

    let census = search(8 << 20).starts(0..STARTS).explore().unwrap();
    assert_eq!(census.per_depth, [STARTS, 1, 1]);
    assert!((8 * STARTS..=8 << 20).contains(&census.stats.peak_bytes));

    let reordered = (0..STARTS).rev().chain(0..100);
    let again = search(8 << 20).starts(reordered).explore().unwrap();
    assert_eq!(
        (again.per_depth, again.stats.expanded),
        (census.per_depth, 0)
    );

    let other = search(8 << 20).starts(1..=STARTS).explore();
    assert!(matches!(other, Err(Error::Disk(error)) if error.kind() == ErrorKind::InvalidInput));
}

#[test]
fn the_counts_of_an_endless_census_fill_the_memory_limit() {
    let (maze, folder) = (Maze::new(Moves::Ring(u64::MAX)), tempdir().unwrap());
    let census = maze
        .on_disk(&folder)
        .memory_limit(2 * TINY)
        .explore()
        .unwrap();
    assert_eq!(census.stopped, Some(Limit::Memory));
    // The result, the manifest and its bytes each hold them.
    assert!((TINY / 2..2 * TINY).contains(&(3 * 8 * census.total())));
}
