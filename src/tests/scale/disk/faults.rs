//! What cannot work gets a clear error, and loses nothing.

use std::fs;
use std::io::ErrorKind;

use statesearch::{LittleEndian, MinCost, Search, Status, Strategy};
use tempfile::{TempDir, tempdir};

use crate::maze::{Maze, Moves};
use crate::{TINY, assert_refused, assert_says, contents};

/// A census of a 4x4 grid, stopped halfway.
fn halfway() -> (Maze, TempDir) {
    let (maze, folder) = (Maze::new(Moves::Grid(4)), tempdir().unwrap());
    maze.on_disk(&folder).depth_limit(3).explore().unwrap();
    (maze, folder)
}

#[test]
fn any_truncation_or_changed_byte_is_refused_and_changes_nothing() {
    let (maze, folder) = halfway();
    for (name, sound) in contents(&folder) {
        let path = folder.path().join(&name);
        for at in 0..sound.len() {
            let mut changed = sound.clone();
            changed[at] ^= 0x10;
            for bytes in [&sound[..at], &changed, &[&sound, &sound[at..]].concat()] {
                fs::write(&path, bytes).unwrap();
                let before = contents(&folder);
                let words = format!("{name} is damaged");
                assert_refused(
                    maze.on_disk(&folder).explore(),
                    ErrorKind::InvalidData,
                    &words,
                );
                assert_eq!(contents(&folder), before);
            }
        }
        fs::write(&path, sound).unwrap();
    }
    assert_eq!(maze.on_disk(&folder).explore().unwrap().total(), 16);
}

#[test]
fn a_missing_file_is_refused_and_the_rest_are_kept() {
    for name in ["statesearch.manifest", "statesearch-2-2.layers"] {
        let (maze, folder) = halfway();
        fs::remove_file(folder.path().join(name)).unwrap();
        let before = contents(&folder);
        assert_refused(
            maze.on_disk(&folder).explore(),
            ErrorKind::InvalidData,
            name,
        );
        assert_eq!(contents(&folder), before);
    }
}

#[test]
fn a_layer_of_another_search_is_refused() {
    let ((maze, folder), other) = (halfway(), tempdir().unwrap());
    maze.on_disk(&other)
        .starts([15])
        .depth_limit(3)
        .explore()
        .unwrap();
    let name = "statesearch-2-2.layers";
    fs::copy(other.path().join(name), folder.path().join(name)).unwrap();
    assert_refused(
        maze.on_disk(&folder).explore(),
        ErrorKind::InvalidData,
        "header",
    );
}

#[test]
fn a_later_format_is_refused_by_its_version() {
    let (maze, folder) = halfway();
    let path = folder.path().join("statesearch.manifest");
    let mut bytes = fs::read(&path).unwrap();
    bytes[8] = 3;
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    fs::write(&path, bytes).unwrap();
    let words = "has format version 3, expected at most 2";
    assert_refused(
        maze.on_disk(&folder).explore(),
        ErrorKind::Unsupported,
        words,
    );
}

#[test]
fn another_searchs_folder_is_refused_with_the_difference() {
    let (maze, folder) = halfway();
    let before = contents(&folder);
    let refused = |search: Search<Maze>, words| {
        assert_refused(search.explore(), ErrorKind::InvalidInput, words)
    };
    refused(
        Maze::new(Moves::Grid(5)).on_disk(&folder),
        r#"found the name "Grid(4)", expected the name "Grid(5)""#,
    );
    refused(maze.on_disk(&folder).starts([1]), "other states");
    refused(
        Maze {
            width: 4,
            ..maze.clone()
        }
        .on_disk(&folder),
        "found states of 8 bytes",
    );
    refused(
        Maze {
            reversible: false,
            ..maze.clone()
        }
        .on_disk(&folder),
        "`reversible`",
    );
    assert_refused(
        maze.on_disk(&folder).solve(),
        ErrorKind::InvalidInput,
        "`explore`",
    );
    assert_eq!(contents(&folder), before);
}

#[test]
fn a_folder_is_in_use_until_its_search_is_dropped() {
    let (maze, folder) = (Maze::new(Moves::Grid(4)).with_goal(15), tempdir().unwrap());
    let run = maze.on_disk(&folder).begin().unwrap();
    assert_refused(
        maze.on_disk(&folder).solve(),
        ErrorKind::ResourceBusy,
        "in use by another search",
    );
    drop(run);
    assert_eq!(
        maze.on_disk(&folder).solve().unwrap().status,
        Status::Optimal
    );
}

#[test]
fn leftovers_are_deleted_and_other_files_are_not() {
    let (maze, folder) = halfway();
    let others = [
        "notes.txt",
        "statesearch-2-2.layers.bak",
        "statesearch-x.spool",
    ];
    let leftovers = [
        "statesearch-4-4.layers",
        "statesearch-0.spool",
        "statesearch.draft",
    ];
    for name in others.iter().chain(&leftovers) {
        fs::write(folder.path().join(name), "text").unwrap();
    }
    assert_eq!(maze.on_disk(&folder).explore().unwrap().total(), 16);
    let mut left = contents(&folder);
    left.retain(|_, bytes| bytes == b"text");
    assert_eq!(Vec::from_iter(left.keys()), others);
}

#[test]
fn a_file_is_not_a_work_folder() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_says(
        Maze::new(Moves::Grid(4)).on_disk(&file).explore(),
        "cannot create the work folder",
    );
}

#[cfg(unix)]
#[test]
fn a_write_that_finds_no_room_loses_no_layer() {
    let maze = Maze::new(Moves::Cube(14));
    if let Some(folder) = crate::child_folder() {
        let result = maze.on_disk(&folder).memory_limit(TINY).explore();
        return assert_refused(
            result,
            ErrorKind::FileTooLarge,
            "make room and run the search again",
        );
    }
    let folder = tempdir().unwrap();
    crate::assert_passes(crate::child("trap '' XFSZ; ulimit -f 100", &folder));
    assert!(!contents(&folder).contains_key("statesearch-0.spool"));
    let rest = maze.on_disk(&folder).explore().unwrap();
    assert_eq!(rest.per_depth, maze.per_depth(&[0]));
    assert!(rest.stats.expanded < rest.total() - 100);
}

#[test]
fn an_encoding_that_loses_states_is_an_error() {
    for (width, words) in [(1, "decodes those bytes as another state"), (0, "width 0")] {
        let maze = Maze {
            width,
            ..Maze::new(Moves::Cube(9))
        };
        assert_says(maze.on_disk(&tempdir().unwrap()).explore(), words);
    }
}

#[test]
fn other_pairings_are_errors_that_name_what_works() {
    let (maze, folder) = (Maze::new(Moves::Grid(4)), tempdir().unwrap());
    let works = "only to `explore`, and to `solve` with Bfs under FewestMoves";
    assert_says(
        maze.on_disk(&folder).strategy(Strategy::AStar).solve(),
        works,
    );
    assert_says(maze.on_disk(&folder).goals().map(drop), works);

    let weighted = MinCost::<u32>::problem(0u8, |&n, out| out.push((), n / 2, 3), |_| false);
    let weighted = weighted.with_encoding(LittleEndian);
    assert_says(
        Search::new(&weighted).work_dir(folder.path(), "").solve(),
        works,
    );

    let bare = Maze {
        has_encoding: false,
        ..maze
    };
    assert_says(
        bare.on_disk(&folder).explore(),
        "needs the problem's `encoding`",
    );
    assert!(contents(&folder).is_empty());
}
