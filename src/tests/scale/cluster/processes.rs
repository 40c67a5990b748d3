//! Peers that are real processes: each test runs itself again as each of them.

use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use statesearch::{Cluster, Search};
use tempfile::tempdir;

use super::folders::{assert_goes_on, explore};
use super::{hosts, together};
use crate::contents;
use crate::maze::{Maze, Moves};

/// Holds a peer's number, then the hosts.
const ROLE: &str = "STATESEARCH_TEST_ROLE";

/// Killed when dropped, so that a failed test leaves nothing running.
struct Peer(Child);

impl Peer {
    /// Starts three peers with this `home`. The last begins with the shell commands `setup`.
    fn start_three(home: &Path, setup: &str) -> [Self; 3] {
        let hosts = hosts(3).join(" ");
        [(0, ""), (1, ""), (2, setup)].map(|(process, setup)| {
            let child = Command::new("sh")
                .args([
                    "-c",
                    &format!("{setup}\nexec \"$0\" --nocapture --exact \"$1\""),
                ])
                .arg(std::env::current_exe().unwrap())
                .arg(std::thread::current().name().unwrap())
                .env(ROLE, format!("{process} {hosts}"))
                .env("HOME", home)
                .stdout(Stdio::piped())
                .spawn();
            Self(child.unwrap())
        })
    }

    /// Waits until its census is under way.
    fn await_progress(&mut self) {
        let mut output = self.0.stdout.as_mut().unwrap();
        let mut byte = [0];
        while byte != *b"@" {
            Read::read_exact(&mut output, &mut byte).unwrap();
        }
    }

    /// Waits for it to end, and returns the rest of what it wrote.
    fn output(&mut self) -> String {
        let mut text = String::new();
        self.0
            .stdout
            .as_mut()
            .unwrap()
            .read_to_string(&mut text)
            .unwrap();
        text
    }

    #[track_caller]
    fn assert_says(&mut self, words: &str) -> String {
        let text = self.output();
        assert!(text.contains(words), "{text}");
        text
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

fn folders(home: &Path) -> [PathBuf; 3] {
    [0, 1, 2].map(|process| home.join(process.to_string()))
}

/// If this is a peer, takes part in a census with the home's secret and returns true. It writes an
/// `@` for each of the first layers that it finishes, and then the result.
fn acts_as_peer(maze: &Maze, has_folder: bool) -> bool {
    let Ok(role) = std::env::var(ROLE) else {
        return false;
    };
    let (process, hosts) = role.split_once(' ').unwrap();
    let process = process.parse().unwrap();
    let cluster = Cluster::new(hosts.split(' '), process).timeout(Duration::from_secs(4));
    let mut search = Search::new(maze).cluster(cluster, "maze");
    if has_folder {
        let folder = &folders(&std::env::home_dir().unwrap())[process];
        search = search
            .work_dir(folder, format!("{:?}", maze.moves))
            .memory_limit(256 << 10);
    }
    let mut shown = 0.0;
    let search = search.on_progress(Duration::ZERO, |progress| {
        while progress.stats.expanded > 0 && shown < progress.bound.unwrap_or(0.0).min(64.0) {
            println!("@");
            shown += 1.0;
        }
    });
    match search.explore() {
        Ok(census) => println!("found {:?}", census.per_depth),
        Err(error) => println!("{error}"),
    }
    true
}

#[test]
fn three_processes_with_one_home_need_no_set_up() {
    let maze = Maze::new(Moves::Cube(14));
    if acts_as_peer(&maze, false) {
        return;
    }
    let [first, second] = [(); 2].map(|()| {
        let home = tempdir().unwrap();
        for mut peer in Peer::start_three(home.path(), "") {
            peer.assert_says(&format!("found {:?}", maze.per_depth(&[0])));
        }
        let file = fs::metadata(home.path().join(".statesearch-secret")).unwrap();
        assert_eq!((file.permissions().mode() & 0o777, file.len()), (0o600, 64));
        contents(&home)
    });
    assert!(first.len() == 1 && first != second);
}

#[test]
fn a_home_that_cannot_hold_the_secret_is_an_error_with_the_cure() {
    if acts_as_peer(&Maze::new(Moves::Cube(3)), false) {
        return;
    }
    let home = tempdir().unwrap();
    fs::write(home.path().join(".statesearch-secret"), "").unwrap();
    for home in [home.path(), &home.path().join("absent")] {
        for mut peer in Peer::start_three(home, "") {
            peer.assert_says("or call `Cluster::secret`");
        }
    }
}

fn assert_signal_ends_the_others(signal: &str, words: &str) {
    if acts_as_peer(&Maze::new(Moves::Ring(u64::MAX)), false) {
        return;
    }
    let home = tempdir().unwrap();
    let mut peers = Peer::start_three(home.path(), "");
    peers.iter_mut().for_each(Peer::await_progress);
    let kill = format!("kill -s {signal} {}", peers[2].0.id());
    assert!(
        Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
    peers[0].assert_says(words);
    peers[1].assert_says(words);
}

#[test]
fn a_killed_peer_ends_the_others() {
    assert_signal_ends_the_others("KILL", "lost process 2");
}

#[test]
fn a_frozen_peer_ends_the_others_after_the_timeout() {
    assert_signal_ends_the_others("STOP", "silent for 4s");
}

/// How many layers a new run finds in the folders under `home`.
fn saved_layers(maze: &Maze, home: &Path) -> usize {
    let stopped = together(3, |process, cluster| {
        let search = maze
            .on_disk(&folders(home)[process])
            .cluster(cluster, "maze");
        search.state_limit(1).explore().unwrap()
    });
    stopped[0].per_depth.len()
}

#[test]
fn killing_one_process_or_all_at_any_moment_loses_no_finished_layer() {
    let maze = Maze {
        reversible: false,
        ..Maze::new(Moves::Grid(30))
    };
    if acts_as_peer(&maze, true) {
        return;
    }
    let (expected, mut rng) = (maze.per_depth(&[0]), fastrand::Rng::with_seed(1));
    let (home, mut kills) = (tempdir().unwrap(), 0);
    let (home, mut finished) = (home.path(), 0);
    while kills < 24 {
        let mut peers = Peer::start_three(home, "");
        peers.iter_mut().for_each(Peer::await_progress);
        sleep(Duration::from_micros(rng.u64(..4000)));
        let (victim, began) = (rng.usize(..3), Instant::now());
        // Every other kill waits for the middle of a checkpoint.
        let draft = folders(home)[rng.usize(..3)].join("statesearch.draft");
        while kills % 2 == 1 && !draft.exists() && began.elapsed() < Duration::from_millis(200) {}
        let kills_all = rng.bool();
        for (process, peer) in peers.iter_mut().enumerate() {
            if kills_all || process == victim {
                peer.0.kill().unwrap();
            }
        }
        kills += 1;
        for (process, peer) in peers.iter_mut().enumerate() {
            let text = peer.output();
            let is_clear =
                text.contains("lost process") || text.contains(&format!("found {expected:?}"));
            assert!(kills_all || process == victim || is_clear, "{text}");
            finished = finished
                .max(1 + text.matches('@').count())
                .min(expected.len());
        }
        // Otherwise the next peers are the first to find what the crash left.
        if kills % 3 == 0 {
            let saved = saved_layers(&maze, home);
            assert!(saved >= finished, "{saved} of {finished}");
            finished = saved;
        }
        if finished + 12 > expected.len() || kills == 24 {
            for census in explore(&maze, &folders(home), u32::MAX) {
                assert_eq!(census.unwrap().per_depth, expected);
            }
            folders(home)
                .iter()
                .try_for_each(fs::remove_dir_all)
                .unwrap();
            finished = 0;
        }
    }
}

#[test]
fn one_full_disk_is_named_in_every_process_and_loses_no_layer() {
    let maze = Maze::new(Moves::Cube(15));
    if acts_as_peer(&maze, true) {
        return;
    }
    let home = tempdir().unwrap();
    let layers = Peer::start_three(home.path(), "trap '' XFSZ; ulimit -f 30").map(|mut peer| {
        let text = peer.assert_says("make room and run the search again");
        assert!(
            text.contains(folders(home.path())[2].to_str().unwrap()),
            "{text}"
        );
        text.matches('@').count()
    });
    let saved = saved_layers(&maze, home.path());
    assert!(
        layers
            .iter()
            .all(|&finished| (3..=saved).contains(&finished)),
        "{layers:?} {saved}"
    );
    assert_goes_on(&maze, &folders(home.path()), saved - 1);
}

#[test]
fn swapped_folders_and_a_damaged_file_are_named_in_every_process() {
    let maze = Maze::new(Moves::Cube(10));
    if acts_as_peer(&maze, true) {
        return;
    }
    let home = tempdir().unwrap();
    let (folders, aside) = (folders(home.path()), home.path().join("aside"));
    let assert_all_say = |words: &str| {
        for mut peer in Peer::start_three(home.path(), "") {
            peer.assert_says(words);
        }
    };
    let swap = || {
        for (from, to) in [
            (&folders[0], &aside),
            (&folders[2], &folders[0]),
            (&aside, &folders[2]),
        ] {
            fs::rename(from, to).unwrap();
        }
    };
    assert!(explore(&maze, &folders, 5).iter().all(Result::is_ok));
    let before = folders.each_ref().map(contents);

    swap();
    assert_all_say("holds another search: found the share of process ");
    swap();

    let name = "statesearch-5-5.layers";
    fs::write(folders[1].join(name), &before[1][name][1..]).unwrap();
    assert_all_say(&format!("{} is damaged", folders[1].join(name).display()));
    fs::write(folders[1].join(name), &before[1][name]).unwrap();

    assert_eq!(folders.each_ref().map(contents), before);
    assert_all_say(&format!("found {:?}", maze.per_depth(&[0])));
}
