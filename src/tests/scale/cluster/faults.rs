//! A cluster that cannot work ends with a clear error, and strangers do not disturb one that can.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use statesearch::{Cluster, Search, Strategy};

use super::{hosts, member, together};
use crate::assert_says;
use crate::maze::{Fault, Maze, Moves};

#[test]
fn a_peer_that_never_starts_is_named() {
    let (maze, hosts) = (Maze::new(Moves::Grid(4)), hosts(2));
    for process in 0..2 {
        let cluster = member(&hosts, process).timeout(Duration::from_millis(100));
        let words = format!(
            "process {} ({}) did not join within 100ms",
            1 - process,
            hosts[1 - process]
        );
        assert_says(
            Search::new(&maze).cluster(cluster, "grid").explore(),
            &words,
        );
    }
}

#[test]
fn a_timeout_gives_the_last_connection_error() {
    let (maze, hosts) = (Maze::new(Moves::Grid(4)), hosts(2));
    let cluster = member(&hosts, 1).timeout(Duration::from_millis(20));
    let census = Search::new(&maze).cluster(cluster, "grid").explore();
    assert_says(census, "the last try to connect to process 0 failed: ");
}

#[test]
fn a_peer_that_is_set_up_otherwise_ends_them_all() {
    let (maze, larger) = (Maze::new(Moves::Cube(10)), Maze::new(Moves::Cube(12)));
    let folder = tempfile::tempdir().unwrap();
    let differences = [
        "other successors",
        "its starts",
        "depth limit",
        "work folder",
    ];
    for (odd, words) in differences.into_iter().enumerate() {
        let results = together(3, |process, cluster| {
            let search = Search::new(&maze).cluster(cluster.clone(), "switches");
            match odd {
                _ if process != odd % 3 => search,
                0 => Search::new(&larger).cluster(cluster, "switches"),
                1 => search.starts([5]),
                2 => search.depth_limit(3),
                _ => search.work_dir(folder.path(), "switches"),
            }
            .explore()
        });
        results
            .into_iter()
            .for_each(|result| assert_says(result, words));
    }
}

#[test]
fn strangers_are_turned_away_and_the_search_goes_on() {
    let (maze, hosts) = (Maze::new(Moves::Grid(4)), hosts(2));
    let census = |cluster, name| Search::new(&maze).cluster(cluster, name).explore();
    // All that the listener sends to a caller that says `words`.
    let reply = |words: &[u8]| {
        let (mut caller, mut heard) = (TcpStream::connect(&hosts[0]).unwrap(), Vec::new());
        caller.write_all(words).unwrap();
        let _ = caller.read_to_end(&mut heard);
        heard
    };
    std::thread::scope(|scope| {
        let first = scope.spawn(|| census(member(&hosts, 0), "grid"));
        let callers = std::iter::repeat_with(|| TcpStream::connect(&hosts[0]));
        let silent = Vec::from_iter(callers.flatten().take(100));
        (&silent[99]).write_all(b"half a challenge").unwrap();

        // Nonsense earns a fresh challenge and zeros, whatever number it claims to have.
        let [one, other] = [&b"GET / HTTP/1.1\r\n".repeat(4)[..], &[255; 64]].map(reply);
        assert!(one[..32] != other[..32] && one[32..] == [0; 32] && other[32..] == [0; 32]);

        assert_says(
            census(member(&hosts, 1).secret("guess"), "grid"),
            "has another secret",
        );
        assert_says(census(member(&hosts, 1), "another grid"), "search name");

        assert_eq!(census(member(&hosts, 1), "grid").unwrap().total(), 16);
        assert_eq!(first.join().unwrap().unwrap().total(), 16);
        for mut caller in silent {
            let mut heard = Vec::new();
            let _ = caller.read_to_end(&mut heard);
            assert!(heard.len() <= 32);
        }
    });
}

#[test]
fn a_timeout_says_why_a_caller_was_turned_away() {
    let maze = Maze::new(Moves::Grid(4));
    for (secret, name, words) in [("b", "a", "another secret"), ("a", "b", "search name")] {
        for result in together(2, |process, cluster| {
            let cluster = cluster
                .secret(["a", secret][process])
                .timeout(Duration::from_secs(1));
            Search::new(&maze)
                .cluster(cluster, ["a", name][process])
                .explore()
        }) {
            assert_says(result, words);
        }
    }
}

#[test]
fn a_listener_that_cannot_prove_the_secret_is_told_nothing() {
    let (maze, hosts) = (Maze::new(Moves::Grid(4)), hosts(2));
    let listener = TcpListener::bind(&hosts[0]).unwrap();
    std::thread::scope(|scope| {
        let search = scope.spawn(|| {
            Search::new(&maze)
                .cluster(member(&hosts, 1), "grid")
                .explore()
        });
        let (mut caller, mut heard) = (listener.accept().unwrap().0, [0; 32]);
        caller.read_exact(&mut heard).unwrap();
        // The caller's own challenge and proof, sent back to it, must not pass.
        caller.write_all(&heard).unwrap();
        caller.read_exact(&mut heard).unwrap();
        caller.write_all(&heard).unwrap();
        assert_eq!(caller.read(&mut heard).unwrap_or(0), 0);
        assert_says(search.join().unwrap(), "has another secret");
    });
}

#[test]
fn a_secret_is_not_empty_and_is_never_shown() {
    let (maze, cluster) = (Maze::new(Moves::Grid(4)), member(&hosts(1), 0));
    assert!(format!("{cluster:?}").contains("secret: Some(..)"));
    assert_says(
        Search::new(&maze)
            .cluster(cluster.secret(""), "grid")
            .explore(),
        "an empty secret",
    );
}

#[test]
fn a_failure_or_panic_in_the_problem_reaches_the_peers_but_slowness_does_not() {
    for fault in [
        Fault::Fail,
        Fault::Panic,
        Fault::Sleep(Duration::from_secs(3)),
    ] {
        let chain = Maze {
            fault: Some((9, fault)),
            ..Maze::new(Moves::Ring(10))
        };
        let results = together(2, |_, cluster| {
            let search =
                Search::new(&chain).cluster(cluster.timeout(Duration::from_secs(2)), "chain");
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| search.explore())).ok()
        });
        assert_eq!(
            results.iter().flatten().count(),
            if fault == Fault::Panic { 1 } else { 2 }
        );
        for result in results.into_iter().flatten() {
            match fault {
                Fault::Fail => assert_says(result, "no more fuel"),
                Fault::Panic => assert_says(result, "panicked"),
                Fault::Sleep(_) => assert_eq!(result.unwrap().total(), 10),
            }
        }
    }
}

#[test]
fn a_bad_list_of_hosts_says_what_is_wrong() {
    let (maze, free) = (Maze::new(Moves::Grid(4)), hosts(1).remove(0));
    let run = |hosts: &[&str], process| {
        Search::new(&maze)
            .cluster(
                Cluster::new(hosts.iter().copied(), process).secret("a"),
                "grid",
            )
            .explore()
    };
    assert_says(run(&[], 0), "found process 0, expected a number below 0");
    assert_says(
        run(&[&free, "127.0.0.1"], 0),
        r#"found "127.0.0.1" for process 1, expected host:port"#,
    );
    assert_says(run(&["127.0.0.1:0"], 0), "a port other than 0");
    assert_says(run(&[&free, &free], 0), "also the address of process 0");
    let _taken = TcpListener::bind(&free).unwrap();
    assert_says(run(&[&free], 0), "cannot listen");
}

#[test]
fn a_file_of_hosts_may_have_comments_and_blank_lines() {
    let (folder, host) = (tempfile::tempdir().unwrap(), hosts(1).remove(0));
    let path = folder.path().join("hosts");
    assert_says(Cluster::from_file(&path, 0), "cannot read the hosts");
    std::fs::write(&path, format!("# the cluster\r\n\r\n  {host} # alone\r\n")).unwrap();
    let (maze, cluster) = (
        Maze::new(Moves::Grid(4)),
        Cluster::from_file(&path, 0).unwrap().secret("a"),
    );
    assert_eq!(
        Search::new(&maze)
            .cluster(cluster, "grid")
            .explore()
            .unwrap()
            .total(),
        16
    );
}

#[test]
fn other_pairings_are_errors() {
    let maze = Maze::new(Moves::Grid(4));
    let search = Search::new(&maze).cluster(member(&hosts(1), 0), "grid");
    assert_says(
        search.strategy(Strategy::Dfs).solve(),
        "`cluster` does not apply to Dfs",
    );
}
