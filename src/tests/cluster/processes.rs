//! Peers that are real processes: each test runs itself again as processes 1 and 2.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use statesearch::{Census, Cluster, Error, Search};

use crate::maze::{Maze, Moves};
use crate::{assert_says, hosts};

/// Holds a peer's number, then the hosts.
const ROLE: &str = "STATESEARCH_TEST_ROLE";

/// Killed when dropped, so that a failed test leaves nothing running.
struct Peer(Child);

impl Peer {
    fn start(process: usize, hosts: &[String]) -> Self {
        let child = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", std::thread::current().name().unwrap()])
            .env(ROLE, format!("{process} {}", hosts.join(" ")))
            .stdout(Stdio::null())
            .spawn();
        Self(child.unwrap())
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

/// Takes a census in three processes. Once it is under way, process 0 sends `signal`, if any, to
/// process 2. Every process that is left must get a result that passes `check`.
fn run(maze: &Maze, signal: Option<&str>, check: impl Fn(Result<Census, Error>)) {
    let search = |cluster: Cluster| {
        Search::new(maze).cluster(cluster.timeout(Duration::from_secs(4)), "maze")
    };
    if let Ok(role) = std::env::var(ROLE) {
        let (process, hosts) = role.split_once(' ').unwrap();
        return check(search(Cluster::new(hosts.split(' '), process.parse().unwrap())).explore());
    }
    let hosts = hosts(3);
    let [mut bystander, victim] = [1, 2].map(|process| Peer::start(process, &hosts));
    let mut unsent = signal;
    let search = search(Cluster::new(&hosts, 0)).on_progress(Duration::ZERO, |progress| {
        if let Some(signal) = unsent.take_if(|_| progress.stats.expanded > 50) {
            let kill = format!("kill -s {signal} {}", victim.0.id());
            assert!(
                Command::new("sh")
                    .args(["-c", &kill])
                    .status()
                    .unwrap()
                    .success()
            );
        }
    });
    check(search.explore());
    assert!(bystander.0.wait().unwrap().success());
}

#[test]
fn three_processes_count_as_one_does() {
    let maze = Maze::new(Moves::Cube(16));
    run(&maze, None, |census| {
        assert_eq!(census.unwrap().per_depth, maze.per_depth(&[0]))
    });
}

#[test]
fn a_killed_peer_ends_the_others() {
    run(&Maze::new(Moves::Ring(u64::MAX)), Some("KILL"), |result| {
        assert_says(result, "lost process 2")
    });
}

#[test]
fn a_frozen_peer_ends_the_others_after_the_timeout() {
    run(&Maze::new(Moves::Ring(u64::MAX)), Some("STOP"), |result| {
        assert_says(result, "silent for 4s")
    });
}
