//! A cluster that cannot work ends with a clear error, and strangers do not disturb one that can.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use statesearch::{Cluster, FewestMoves, LittleEndian, Search, Strategy};

use crate::maze::{Maze, Moves};
use crate::{assert_says, hosts, together};

#[test]
fn a_peer_that_never_starts_is_named() {
    let (maze, hosts) = (Maze::new(Moves::Grid(4)), hosts(2));
    for process in 0..2 {
        let cluster = Cluster::new(&hosts, process).timeout(Duration::from_millis(100));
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
    let cluster = Cluster::new(hosts, 1).timeout(Duration::from_millis(20));
    let census = Search::new(&maze).cluster(cluster, "grid").explore();
    assert_says(census, "the last try to connect to process 0 failed: ");
}

#[test]
fn a_peer_with_another_search_ends_them_all() {
    let maze = Maze::new(Moves::Grid(4));
    for (odd, words) in [
        "another problem",
        "another problem",
        "thread count",
        "depth limit",
    ]
    .into_iter()
    .enumerate()
    {
        let results = together(3, |process, cluster| {
            let search = Search::new(&maze).cluster(cluster.clone(), "grid");
            match odd {
                _ if process != odd % 3 => search,
                0 => search.cluster(cluster, "another grid"),
                1 => search.starts([5]),
                2 => search.threads(1),
                _ => search.depth_limit(3),
            }
            .explore()
        });
        results
            .into_iter()
            .for_each(|result| assert_says(result, words));
    }
}

#[test]
fn stray_connections_are_turned_away() {
    let (maze, hosts) = (Maze::new(Moves::Grid(4)), hosts(2));
    let census = |process| {
        Search::new(&maze)
            .cluster(Cluster::new(&hosts, process), "grid")
            .explore()
            .unwrap()
    };
    std::thread::scope(|scope| {
        let first = scope.spawn(|| census(0));
        let silent = std::iter::repeat_with(|| TcpStream::connect(&hosts[0])).find_map(Result::ok);
        let mut talker = TcpStream::connect(&hosts[0]).unwrap();
        talker.write_all(&b"GET / HTTP/1.1\r\n".repeat(8)).unwrap();
        assert_eq!(talker.read(&mut [0]).unwrap_or(0), 0);

        assert_eq!((census(1).total(), first.join().unwrap().total()), (16, 16));
        assert_eq!(silent.unwrap().read(&mut [0]).unwrap_or(0), 0);
    });
}

#[test]
fn a_failure_or_panic_in_the_problem_reaches_the_peers_but_slowness_does_not() {
    for fault in ["no more fuel", "panicked", "slow"] {
        let chain = FewestMoves::problem(
            0u8,
            |&n, out| match (n, fault) {
                (..9, _) => out.push((), n + 1),
                (_, "panicked") => panic!("{fault}"),
                (_, "slow") => std::thread::sleep(Duration::from_secs(3)),
                _ => out.fail(fault),
            },
            |_| false,
        )
        .with_encoding(LittleEndian);
        let results = together(2, |_, cluster| {
            let search =
                Search::new(&chain).cluster(cluster.timeout(Duration::from_secs(2)), "chain");
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| search.explore())).ok()
        });
        assert_eq!(
            results.iter().flatten().count(),
            if fault == "panicked" { 1 } else { 2 }
        );
        for result in results.into_iter().flatten() {
            match fault {
                "slow" => assert_eq!(result.unwrap().total(), 10),
                _ => assert_says(result, fault),
            }
        }
    }
}

#[test]
fn a_bad_list_of_hosts_says_what_is_wrong() {
    let (maze, free) = (Maze::new(Moves::Grid(4)), hosts(1).remove(0));
    let run = |hosts: &[&str], process| {
        Search::new(&maze)
            .cluster(Cluster::new(hosts.iter().copied(), process), "grid")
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
        Cluster::from_file(&path, 0).unwrap(),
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
    let (maze, folder) = (Maze::new(Moves::Grid(4)), tempfile::tempdir().unwrap());
    let cluster = || Cluster::new(hosts(1), 0);
    let search = Search::new(&maze).cluster(cluster(), "grid");
    assert_says(
        search.strategy(Strategy::Dfs).solve(),
        "`cluster` does not apply to Dfs",
    );
    assert_says(
        maze.on_disk(&folder).cluster(cluster(), "grid").explore(),
        "do not go together",
    );
}
