//! Gains in a large graph with cycles.

use statesearch::{MaxGain, Search};

/// Passes over the whole of a ladder this long would take many minutes.
const TOP: u32 = 300_000;
const LEAF: u32 = TOP + 1;

fn cost(from: u32, step: u32) -> i64 {
    i64::from((from * 3 + step).wrapping_mul(0x9e37_79b9) >> 8) % 9 + 1
}

#[test]
fn a_gain_on_no_cycle_costs_no_extra_passes() {
    let ladder = MaxGain::<i64>::problem(
        0u32,
        |&at, out| {
            for step in (1..=3).filter(|step| at + step <= TOP) {
                out.push((), at + step, -cost(at, step));
            }
            match at {
                0 | LEAF => {}
                _ => out.push((), at - 1, -5),
            }
            if at == TOP {
                out.push((), LEAF, 7);
            }
        },
        |&at| at >= TOP,
    );
    let least = pathfinding::prelude::dijkstra(
        &0,
        |&at| {
            let ahead = (1..=3).map(move |step| (at + step, cost(at, step)));
            let back = at.checked_sub(1).map(|back| (back, 5));
            ahead.filter(|&(next, _)| next <= TOP).chain(back)
        },
        |&at| at == TOP,
    );
    let graph = Search::new(&ladder).graph().unwrap();
    assert_eq!(graph.optimum(), least.map(|(_, cost)| 7 - cost));
}
