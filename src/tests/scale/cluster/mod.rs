//! Searches shared among processes on loopback.

mod answers;
mod faults;
mod folders;
#[cfg(unix)]
mod processes;

use std::net::TcpListener;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use statesearch::Cluster;

/// Free addresses on loopback, below the ports that the system hands to outgoing connections.
fn hosts(count: usize) -> Vec<String> {
    static NEXT: AtomicU16 = AtomicU16::new(0);
    let first = 10_000 + (std::process::id() % 20) as u16 * 1000;
    let candidates =
        std::iter::repeat_with(|| format!("127.0.0.1:{}", first + NEXT.fetch_add(1, Relaxed)));
    candidates
        .filter(|host| TcpListener::bind(host).is_ok())
        .take(count)
        .collect()
}

/// A member with a secret of its own, so that no test reads or makes the user's.
fn member(hosts: &[String], process: usize) -> Cluster {
    Cluster::new(hosts, process).secret("open sesame")
}

/// What `run` gives for each member of a cluster of `count` threads.
fn together<T: Send>(count: usize, run: impl Fn(usize, Cluster) -> T + Sync) -> Vec<T> {
    let (hosts, run) = (&hosts(count), &run);
    std::thread::scope(|scope| {
        let start = |process| scope.spawn(move || run(process, member(hosts, process)));
        let members: Vec<_> = (0..count).map(start).collect();
        members
            .into_iter()
            .map(|member| member.join().unwrap())
            .collect()
    })
}
