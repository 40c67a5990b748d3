//! Searches shared among processes on loopback.

mod answers;
mod faults;
#[path = "../disk/maze.rs"]
mod maze;
#[cfg(unix)]
mod processes;

use std::net::TcpListener;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use statesearch::{Cluster, Error};

/// Free addresses on loopback, below the ports that the system hands to outgoing connections.
fn hosts(count: usize) -> Vec<String> {
    static NEXT: AtomicU16 = AtomicU16::new(0);
    let first = 10_000 + (std::process::id() % 100) as u16 * 200;
    let candidates =
        std::iter::repeat_with(|| format!("127.0.0.1:{}", first + NEXT.fetch_add(1, Relaxed)));
    candidates
        .filter(|host| TcpListener::bind(host).is_ok())
        .take(count)
        .collect()
}

/// What `run` gives for each member of a cluster of `count` threads.
fn together<T: Send>(count: usize, run: impl Fn(usize, Cluster) -> T + Sync) -> Vec<T> {
    let (hosts, run) = (&hosts(count), &run);
    std::thread::scope(|scope| {
        let start = |process| scope.spawn(move || run(process, Cluster::new(hosts, process)));
        let members: Vec<_> = (0..count).map(start).collect();
        members
            .into_iter()
            .map(|member| member.join().unwrap())
            .collect()
    })
}

#[track_caller]
fn assert_says(result: Result<impl std::fmt::Debug, Error>, words: &str) {
    let error = result.unwrap_err();
    assert!(error.to_string().contains(words), "{error}");
}
