//! A graph or a check stops between any two calls of the problem.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use statesearch::{CancelToken, Error, Estimate, FewestMoves, Limit, Search, dominance_by};

use crate::models::boxed::{Boxed, boxed};

/// Counts the calls of a problem, and cancels the search in one of them.
struct Fuse {
    calls: AtomicU32,
    length: u32,
    token: CancelToken,
}

impl Fuse {
    fn burn<T>(&self, result: T) -> T {
        if self.calls.fetch_add(1, Relaxed) == self.length {
            self.token.cancel();
        }
        result
    }
}

/// Twelve states that all lead to each other.
fn clique(fuse: &Fuse) -> Boxed<'_> {
    boxed(
        FewestMoves::problem(
            0,
            |_, out| fuse.burn(0..12).for_each(|next| out.push(next, next)),
            |&at| fuse.burn(at > 5),
        )
        .with_estimate(|_| fuse.burn(Estimate::Bound(0)))
        .with_canonical(|at| fuse.burn(at))
        .with_reversible(true)
        .with_goal_states((6..12).collect::<Vec<_>>())
        .with_dominance(dominance_by(|_: &u64| (), |a, b| fuse.burn(a == b))),
    )
}

/// Cancels `run` in each call in turn. It returns whether it was stopped.
fn assert_stops_at_once(run: impl Fn(&Fuse) -> bool) {
    for length in 0.. {
        let (calls, token) = Default::default();
        let fuse = Fuse {
            calls,
            length,
            token,
        };
        let stopped = run(&fuse);
        let calls = fuse.calls.into_inner();
        assert!(calls <= length + 2, "{calls} calls, cancelled in {length}");
        if !stopped {
            return assert!(calls > 100);
        }
    }
}

#[test]
fn a_graph_stops_within_a_call() {
    assert_stops_at_once(|fuse| {
        let problem = clique(fuse);
        let search = Search::new(&problem).starts(0..5);
        let graph = search.cancel_token(fuse.token.clone()).class_graph();
        matches!(graph, Err(Error::Stopped(Limit::Cancelled)))
    });
}

#[test]
fn a_check_stops_within_a_call_and_finds_no_false_fault() {
    assert_stops_at_once(|fuse| {
        let problem = clique(fuse);
        let search = Search::new(&problem).starts(0..5);
        let report = search.cancel_token(fuse.token.clone()).check().unwrap();
        assert_eq!(report.findings, []);
        report.stopped == Some(Limit::Cancelled)
    });
}
