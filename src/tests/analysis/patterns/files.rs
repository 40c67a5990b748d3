//! Databases that are saved and loaded.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Barrier;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use statesearch::Estimate::{Bound, DeadEnd, Unknown};
use statesearch::{
    Bits, CancelToken, Encoding, Error, Limit, LittleEndian, MaxGain, MinCost, Objective,
    PatternDatabase, Predecessors, Problem, Ranking, Successors,
};
use tempfile::{TempDir, tempdir};

/// A row of places from 0 to `last`, walked down to `goal`. Below it there is no way back.
struct Row<O: Objective> {
    last: u16,
    start: u16,
    goal: u16,
    weight: O::Value,
    backwards: bool,
    rank_bits: Option<u32>,
    encoded: bool,
    /// The calls for moves.
    calls: AtomicU32,
    /// Where a build waits for another one to begin.
    meeting: Option<&'static Barrier>,
}

fn row<O: Objective>(weight: O::Value) -> Row<O> {
    Row {
        last: 12,
        start: 10,
        goal: 2,
        weight,
        backwards: true,
        rank_bits: Some(4),
        encoded: false,
        calls: AtomicU32::new(0),
        meeting: None,
    }
}

/// Some of its values fit a byte, and some do not.
fn plain() -> Row<MinCost<u32>> {
    row(50)
}

fn forwards() -> Row<MinCost<u32>> {
    Row {
        backwards: false,
        ..plain()
    }
}

impl<O: Objective> Row<O> {
    fn step(&self, to: Option<u16>, out: &mut Successors<Self>) {
        if let (0, Some(meeting)) = (self.calls.fetch_add(1, Relaxed), self.meeting) {
            meeting.wait();
        }
        out.extend(
            to.filter(|&to| to <= self.last)
                .map(|to| ((), to, self.weight)),
        );
    }
}

impl<O: Objective> Problem for Row<O> {
    type State = u16;
    type Move = ();
    type Objective = O;

    fn start(&self) -> u16 {
        self.start
    }
    fn successors(&self, at: &u16, out: &mut Successors<Self>) {
        self.step(at.checked_sub(1), out);
    }
    fn is_goal(&self, &at: &u16) -> bool {
        at == self.goal
    }
    fn goal_states(&self) -> Option<Vec<u16>> {
        self.backwards.then(|| vec![self.goal])
    }
    fn predecessors(&self) -> Option<impl Predecessors<u16, (), O>> {
        Some(|at: &u16, out: &mut Successors<Self>| self.step(Some(at + 1), out))
    }
    fn ranking(&self) -> Option<impl Ranking<u16>> {
        self.rank_bits.map(Bits)
    }
    fn encoding(&self) -> Option<impl Encoding<u16>> {
        self.encoded.then_some(LittleEndian)
    }
}

pub fn place() -> (TempDir, PathBuf) {
    let folder = tempdir().unwrap();
    let path = folder.path().join("row.patterns");
    (folder, path)
}

fn open<O: Objective>(row: Row<O>, path: &Path) -> Result<PatternDatabase<Row<O>>, Error> {
    PatternDatabase::load_or_build(row, path, "row")
}

fn files_in(folder: &TempDir) -> usize {
    fs::read_dir(folder).unwrap().count()
}

/// The kind and the text of the error with which the file at `path` is refused and left alone.
fn refusal<O: Objective>(row: Row<O>, path: &Path) -> (ErrorKind, String) {
    let before = fs::read(path).ok();
    let Err(Error::Disk(error)) = open(row, path) else {
        panic!("{before:?} is not refused");
    };
    assert_eq!(fs::read(path).ok(), before);
    assert!(
        error.to_string().contains(path.to_str().unwrap()),
        "{error}"
    );
    (error.kind(), error.to_string())
}

fn assert_loads_as_built<O: Objective>(weight: O::Value) {
    for (rank_bits, encoded) in [
        (Some(4), false),
        (Some(16), false),
        (Some(4), true),
        (None, true),
    ] {
        for backwards in [false, true] {
            let row = || Row::<O> {
                rank_bits,
                encoded,
                backwards,
                ..row(weight)
            };
            let (folder, path) = place();
            let built = PatternDatabase::build(row()).unwrap();
            let [saved, loaded] = [0, 1].map(|_| open(row(), &path).unwrap());
            // The test of an entry lists the moves from it and to it.
            assert!(loaded.abstraction().calls.load(Relaxed) <= 2 * 11);
            assert_eq!(files_in(&folder), 1);
            for at in 0..20 {
                assert_eq!(
                    [saved.estimate(at), loaded.estimate(at)],
                    [built.estimate(at); 2]
                );
            }
        }
    }
}

#[test]
fn a_loaded_database_equals_a_built_one_and_only_tests_its_entries() {
    assert_loads_as_built::<MinCost<u32>>(50);
    assert_loads_as_built::<MinCost<f64>>(0.1);
    assert_loads_as_built::<MaxGain<i128>>(-(1 << 100) - 1);
}

/// Release 0.1.0 wrote these files.
#[test]
fn files_of_format_1_are_read_and_written_byte_for_byte() {
    let encoded = || Row {
        rank_bits: None,
        encoded: true,
        ..forwards()
    };
    for (name, row, beyond) in [
        ("ranked", plain as fn() -> _, Bound(500)),
        ("encoded", encoded, Unknown),
    ] {
        let kept = format!(
            "{}/src/tests/analysis/patterns/format-1/{name}.patterns",
            env!("CARGO_MANIFEST_DIR")
        );
        let (kept, (_folder, path)) = (fs::read(kept).unwrap(), place());
        let built = open(row(), &path).unwrap();
        assert_eq!(fs::read(&path).unwrap(), kept, "{name}");
        let loaded = open(row(), &path).unwrap();
        assert!((0..20).all(|at| loaded.estimate(at) == built.estimate(at)));
        let estimates = [1, 2, 7, 10, 12].map(|at| loaded.estimate(at));
        assert_eq!(
            estimates,
            [DeadEnd, Bound(0), Bound(250), Bound(400), beyond]
        );
    }
}

#[test]
fn every_cut_and_every_changed_byte_is_refused_as_damage() {
    let (_folder, path) = place();
    open(plain(), &path).unwrap();
    let good = fs::read(&path).unwrap();
    let cut = (0..good.len()).map(|length| good[..length].to_vec());
    let changed = (0..good.len()).map(|at| {
        let mut bytes = good.clone();
        bytes[at] ^= 1 << (at % 8);
        bytes
    });
    for bytes in cut
        .chain(changed)
        .chain([good.repeat(2), b"some notes".into()])
    {
        fs::write(&path, &bytes).unwrap();
        assert_eq!(
            refusal(plain(), &path).0,
            ErrorKind::InvalidData,
            "{bytes:?}"
        );
    }
}

#[test]
fn a_later_format_is_refused_as_such() {
    let (_folder, path) = place();
    let head = [*b"SSEARCHP", 2_u64.to_le_bytes()].concat();
    fs::write(
        &path,
        [&head[..], &crc32fast::hash(&head).to_le_bytes()].concat(),
    )
    .unwrap();
    let (kind, message) = refusal(plain(), &path);
    assert!(
        kind == ErrorKind::Unsupported && message.contains("found format 2"),
        "{message}"
    );
}

#[test]
fn a_file_made_for_something_else_is_refused_with_the_difference() {
    let assert_differs = |(kind, message): (ErrorKind, String), difference: &str| {
        assert!(
            kind == ErrorKind::InvalidInput && message.contains(difference),
            "{message}"
        );
    };
    for (saved, wanted, difference) in [
        (plain(), Row { goal: 3, ..plain() }, "other goals"),
        (
            forwards(),
            Row {
                goal: 3,
                ..forwards()
            },
            "other goals",
        ),
        (
            Row {
                goal: 99,
                ..forwards()
            },
            forwards(),
            "other goals",
        ),
        (
            forwards(),
            Row {
                start: 9,
                ..forwards()
            },
            "other starts",
        ),
        (plain(), forwards(), "expected a build from the starts"),
        (
            plain(),
            Row {
                rank_bits: Some(5),
                ..plain()
            },
            "found 16 ranks, expected 32 ranks",
        ),
        (
            plain(),
            Row {
                encoded: true,
                ..plain()
            },
            "found no encoding",
        ),
    ] {
        let (_folder, path) = place();
        open(saved, &path).unwrap();
        assert_differs(refusal(wanted, &path), difference);
    }
    let (folder, path) = place();
    PatternDatabase::load_or_build(plain(), &path, "old").unwrap();
    assert_differs(
        refusal(plain(), &path),
        r#"found the name "old", expected the name "row""#,
    );
    assert_differs(refusal(plain(), folder.path()), "found a folder");
    fs::remove_file(&path).unwrap();
    open(plain(), &path).unwrap();
    assert_differs(
        refusal(row::<MinCost<f64>>(50.0), &path),
        "expected the objective MinCost<f64>",
    );
}

#[test]
fn starts_matter_only_to_a_database_that_is_built_from_them() {
    let (_folder, path) = place();
    open(plain(), &path).unwrap();
    assert_eq!(
        open(
            Row {
                start: 9,
                ..plain()
            },
            &path
        )
        .unwrap()
        .estimate(3),
        Bound(50)
    );

    let (_folder, path) = place();
    PatternDatabase::load_or_build_with(forwards(), &path, "row", |search| search.starts([12]))
        .unwrap();
    assert!(refusal(forwards(), &path).1.contains("other starts"));
}

#[test]
fn two_builds_at_once_leave_one_whole_file() {
    static MEETING: Barrier = Barrier::new(2);
    for (goals, successes) in [([2, 2], 2), ([2, 3], 1)] {
        let (folder, path) = place();
        let build = |goal| {
            open(
                Row {
                    goal,
                    meeting: Some(&MEETING),
                    ..plain()
                },
                &path,
            )
        };
        let built = thread::scope(|scope| {
            goals
                .map(|goal| scope.spawn(move || build(goal)))
                .map(|build| build.join().unwrap())
        });
        assert_eq!(
            (built.iter().flatten().count(), files_in(&folder)),
            (successes, 1)
        );
        for goal in built
            .iter()
            .flatten()
            .map(|database| database.abstraction().goal)
        {
            assert_eq!(
                open(Row { goal, ..plain() }, &path).unwrap().estimate(goal),
                Bound(0)
            );
        }
    }
}

#[test]
fn the_draft_of_a_killed_run_is_ignored_and_then_deleted() {
    let (folder, path) = place();
    let names = [
        "row.patterns.77-0.draft",
        "row.patterns.my.draft",
        "other.77-0.draft",
    ];
    let paths = names.map(|name| folder.path().join(name));
    paths
        .iter()
        .for_each(|path| fs::write(path, "SSEARCHP").unwrap());
    assert_eq!(open(plain(), &path).unwrap().estimate(3), Bound(50));
    assert_eq!(paths.map(|path| path.exists()), [false, true, true]);
}

#[test]
fn a_missing_folder_is_made_and_an_impossible_one_is_an_error() {
    let (folder, path) = place();
    let nested = folder.path().join("a/b/row.patterns");
    open(plain(), &nested).unwrap();
    assert!(nested.is_file());
    fs::write(&path, "").unwrap();
    assert_eq!(
        refusal(plain(), &path.join("row")).0,
        ErrorKind::NotADirectory
    );
}

#[test]
fn limits_stop_a_build_which_saves_nothing_and_stop_a_load() {
    let (folder, path) = place();
    let token = CancelToken::new();
    token.cancel();
    for files in [0, 1] {
        for limit in [Limit::Memory, Limit::Time, Limit::Cancelled] {
            let stopped =
                PatternDatabase::load_or_build_with(plain(), &path, "row", |search| match limit {
                    Limit::Memory => search.memory_limit(100),
                    Limit::Time => search.time_limit(Duration::ZERO),
                    _ => search.cancel_token(token.clone()),
                });
            assert!(
                matches!(stopped, Err(Error::Stopped(by)) if by == limit),
                "{stopped:?}"
            );
            assert_eq!(files_in(&folder), files);
        }
        open(plain(), &path).unwrap();
    }
}

#[test]
fn states_that_have_no_bytes_are_refused_and_nothing_is_saved() {
    let (folder, path) = place();
    let bare = open(
        Row {
            rank_bits: None,
            ..plain()
        },
        &path,
    );
    assert!(matches!(bare, Err(Error::Unsupported(why)) if why.contains("`encoding`")));
    let short = open(
        Row {
            rank_bits: Some(3),
            ..plain()
        },
        &path,
    );
    assert!(matches!(short, Err(Error::Model(why)) if why.contains("rank")));
    assert_eq!(files_in(&folder), 0);
}
