//! Any tour that keeps every window, by iterated local search.
//!
//! Where windows are wide and the day is short, a beam learns only near the end that all of its
//! tours are late. Local search sees whole tours. It lets the salesman turn the clock back whenever
//! he is late, and swaps stretches of the tour until he never has to. This "time warp", and the way
//! to price a swap in constant time, are those of Vidal, Crainic, Gendreau and Prins (2013).

use std::time::{Duration, Instant};

use fastrand::Rng;

use super::model::Window;

/// One of two swapped stretches has at most this many nodes.
const SHORT: usize = 3;
/// After this many shakes without a gain, the search begins again.
const PATIENCE: usize = 200;

/// The nodes to enter after node 0, with node 0 as the last, if they are found in `time`.
pub fn find_tour(travel: &[Vec<u64>], windows: &[Window], time: Duration) -> Option<Vec<usize>> {
    let (began, mut rng, roads) = (Instant::now(), Rng::with_seed(1), Roads { travel, windows });
    let mut tour: Vec<usize> = (0..windows.len()).chain([0]).collect();
    let inner = 1..windows.len();
    let (mut least, mut failures) = (i64::MAX, PATIENCE);
    while least > 0 {
        if began.elapsed() >= time {
            return None;
        }
        if failures == PATIENCE {
            tour[inner.clone()].sort_by_key(|&node| windows[node].opens + windows[node].closes);
            least = i64::MAX;
        }
        let mut shaken = tour.clone();
        shake(&mut shaken[inner.clone()], &mut rng);
        while roads.improve(&mut shaken) {}
        let warp = roads.prefixes(&shaken)[shaken.len() - 1].warp;
        failures = if warp < least { 0 } else { failures + 1 };
        if warp <= least {
            (tour, least) = (shaken, warp);
        }
    }
    Some(tour.split_off(1))
}

/// Swaps a few stretches at random.
fn shake(nodes: &mut [usize], rng: &mut Rng) {
    for _ in 0..rng.usize(1..=3) {
        let mut cuts = [(); 3].map(|()| rng.usize(..=nodes.len()));
        cuts.sort_unstable();
        nodes[cuts[0]..cuts[2]].rotate_left(cuts[1] - cuts[0]);
    }
}

/// What matters about some nodes in a row.
#[derive(Clone, Copy)]
struct Stretch {
    first: usize,
    last: usize,
    travel: i64,
    /// The least by which the clock has to be turned back.
    warp: i64,
    /// What the clock then gains from the first node to the last, if it is begun between the next
    /// two times. Any earlier is more waiting, and any later is more warp.
    duration: i64,
    earliest: i64,
    latest: i64,
}

struct Roads<'a> {
    travel: &'a [Vec<u64>],
    windows: &'a [Window],
}

impl Roads<'_> {
    /// For each place in the tour, makes the best swap of two neighbouring stretches that begins
    /// there. Says whether there was any.
    fn improve(&self, tour: &mut [usize]) -> bool {
        let (end, mut has_improved) = (tour.len() - 1, false);
        for from in 1..end {
            let (before, after) = (self.prefixes(tour), self.suffixes(tour));
            let mut best = ((before[end].warp, before[end].travel), None);
            for (middle, left) in (from + 1..).zip(self.prefixes(&tour[from..end])) {
                let reach = if middle - from <= SHORT {
                    end
                } else {
                    end.min(middle + SHORT)
                };
                let mut head = before[from - 1];
                for to in middle..reach {
                    head = self.join(head, self.node(tour[to]));
                    let whole = self.join(self.join(head, left), after[to + 1]);
                    if (whole.warp, whole.travel) < best.0 {
                        best = ((whole.warp, whole.travel), Some((middle, to)));
                    }
                }
            }
            if let Some((middle, to)) = best.1 {
                tour[from..=to].rotate_left(middle - from);
                has_improved = true;
            }
        }
        has_improved
    }

    /// The stretch up to each of `nodes`.
    fn prefixes(&self, nodes: &[usize]) -> Vec<Stretch> {
        let mut stretches: Vec<_> = nodes.iter().map(|&node| self.node(node)).collect();
        for i in 1..nodes.len() {
            stretches[i] = self.join(stretches[i - 1], stretches[i]);
        }
        stretches
    }

    /// The stretch from each of `nodes` on.
    fn suffixes(&self, nodes: &[usize]) -> Vec<Stretch> {
        let mut stretches: Vec<_> = nodes.iter().map(|&node| self.node(node)).collect();
        for i in (1..nodes.len()).rev() {
            stretches[i - 1] = self.join(stretches[i - 1], stretches[i]);
        }
        stretches
    }

    fn node(&self, node: usize) -> Stretch {
        Stretch {
            first: node,
            last: node,
            travel: 0,
            warp: 0,
            duration: 0,
            earliest: self.windows[node].opens as i64,
            latest: self.windows[node].closes as i64,
        }
    }

    #[inline]
    fn join(&self, a: Stretch, b: Stretch) -> Stretch {
        let road = self.travel[a.last][b.first] as i64;
        let gap = a.duration + road;
        let wait = (b.earliest - gap - a.latest).max(0);
        let warp = (a.earliest + gap - b.latest).max(0);
        Stretch {
            first: a.first,
            last: b.last,
            travel: a.travel + road + b.travel,
            warp: a.warp + warp + b.warp,
            duration: gap + wait - warp + b.duration,
            earliest: a.earliest.max(b.earliest - gap) - wait,
            latest: a.latest.min(b.latest - gap) + warp,
        }
    }
}
