//! The travelling salesman with time windows, as a dynamic program.
//!
//! He leaves node 0 when it opens, enters every other node once, and returns. He waits for a window
//! to open, and may not arrive after it has closed. The cost is the time spent travelling.
//!
//! A state is where he is, when, and which nodes are left. Three kinds of knowledge prune:
//!
//! - *Dead ends*: some node left cannot be reached in time even by the quickest way. That way need
//!   not be the direct road, since the triangle inequality may fail. Or the nodes that close by some
//!   time cannot all be entered by then, even if each took only its shortest road.
//! - *Dominance*: with the same nodes left, being somewhere earlier is never worse.
//! - *An estimate*: give each node a price for leaving and one for entering, such that no road
//!   costs less than the prices at its ends. The prices still to pay are then a lower bound.

use std::array;

use statesearch::bits::ones;
use statesearch::{Dominance, Estimate, MinCost, Problem, Successors, dominance_by};

const HOME: usize = 0;

/// When a node may be served.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub opens: u64,
    pub closes: u64,
}

/// A set of nodes, one bit each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Nodes<const WORDS: usize>([u64; WORDS]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Visit<const WORDS: usize> {
    /// The nodes still to enter. Home is the last of them.
    left: Nodes<WORDS>,
    at: u16,
    time: u64,
}

/// An instance of up to `64 * WORDS` nodes.
///
/// Inside, the nodes after home are numbered by closing time, so that a set lists them in that order.
pub struct Tsptw<const WORDS: usize> {
    /// The number that each node was given with.
    names: Vec<usize>,
    travel: Vec<Vec<u64>>,
    windows: Vec<Window>,
    /// The least travel from each node to each other, by any way.
    quickest: Vec<Vec<u64>>,
    /// For each node, those that it is too late for afterwards.
    before: Vec<Nodes<WORDS>>,
    /// For each node, those that can come straight after it.
    roads: Vec<Nodes<WORDS>>,
    /// For each node, two ways to price leaving it, and two to price entering it. The second price
    /// of entering is the shortest road in.
    leaving: Vec<[u64; 2]>,
    entering: Vec<[u64; 2]>,
}

impl<const WORDS: usize> Problem for Tsptw<WORDS> {
    type State = Visit<WORDS>;
    /// The next node.
    type Move = usize;
    type Objective = MinCost<u64>;

    fn start(&self) -> Visit<WORDS> {
        // With no other node there is nothing to return from.
        let nodes = self.windows.len();
        Visit {
            left: Nodes::those(nodes, |_| nodes > 1),
            at: HOME as u16,
            time: self.windows[HOME].opens,
        }
    }

    #[inline]
    fn successors(&self, visit: &Visit<WORDS>, out: &mut Successors<Self>) {
        let from = usize::from(visit.at);
        visit.left.and(self.roads[from]).for_each(|to| {
            let (travel, window) = (self.travel[from][to], self.windows[to]);
            if visit.time + travel <= window.closes && visit.left.and(self.before[to]).is_empty() {
                let next = Visit {
                    left: visit.left.without(to),
                    at: to as u16,
                    time: window.opens.max(visit.time + travel),
                };
                out.push(self.names[to], next, travel);
            }
        });
    }

    #[inline]
    fn is_goal(&self, visit: &Visit<WORDS>) -> bool {
        visit.left.is_empty()
    }

    #[inline]
    fn estimate(&self, visit: &Visit<WORDS>) -> Estimate<u64> {
        if visit.left.is_empty() {
            return Estimate::Bound(0);
        }
        let at = usize::from(visit.at);
        let quickest = &self.quickest[at];
        let (mut is_late, mut entered_all) = (false, visit.time);
        let mut prices = [0, 1].map(|way| self.leaving[at][way] + self.entering[HOME][way]);
        visit.left.without(HOME).for_each(|node| {
            entered_all += self.entering[node][1];
            is_late |= entered_all.max(visit.time + quickest[node]) > self.windows[node].closes;
            prices[0] += self.leaving[node][0] + self.entering[node][0];
            prices[1] += self.leaving[node][1] + self.entering[node][1];
        });
        let travel = prices[0].max(prices[1]).max(quickest[HOME]);
        match is_late || visit.time + travel > self.windows[HOME].closes {
            true => Estimate::DeadEnd,
            false => Estimate::Bound(travel),
        }
    }

    fn dominance(&self) -> Option<impl Dominance<Visit<WORDS>>> {
        let place = |visit: &Visit<WORDS>| (visit.left, visit.at);
        Some(dominance_by(place, |a, b| a.time <= b.time))
    }
}

impl<const WORDS: usize> Tsptw<WORDS> {
    pub const MOST_NODES: usize = 64 * WORDS;

    /// The problem for a square table of travel times, whose row is the node left.
    pub fn new(travel: &[Vec<u64>], windows: &[Window]) -> Self {
        let nodes = windows.len();
        assert!((1..=Self::MOST_NODES).contains(&nodes) && travel.len() == nodes);
        let mut names: Vec<_> = (0..nodes).collect();
        names[1..].sort_by_key(|&name| windows[name].closes);
        let row = |&from: &usize| names.iter().map(|&to| travel[from][to]).collect();
        let travel: Vec<Vec<u64>> = names.iter().map(row).collect();
        let windows: Vec<_> = names.iter().map(|&name| windows[name]).collect();

        let quickest = quickest_ways(&travel);
        let earliest =
            |node: usize| (windows[HOME].opens + quickest[HOME][node]).max(windows[node].opens);
        // Whether `a` must be entered before `b`. Home is entered last.
        let precedes = |a: usize, b: usize| {
            a != b && a != HOME && (b == HOME || earliest(b) + quickest[b][a] > windows[a].closes)
        };
        let sets = |has: &dyn Fn(usize, usize) -> bool| -> Vec<Nodes<WORDS>> {
            let set = |node| Nodes::those(nodes, |other| has(node, other));
            (0..nodes).map(set).collect()
        };
        let before = sets(&|node, other| precedes(other, node));
        let after = sets(&|node, other| other != HOME && (node == HOME || precedes(node, other)));
        // A road is of use if it is in time, and no node has to come between its ends.
        let is_road = |from: usize, to: usize| {
            let is_in_time = earliest(from) + travel[from][to] <= windows[to].closes;
            from != to && is_in_time && after[from].and(before[to]).is_empty()
        };
        let road = |from: usize, to: usize| is_road(from, to).then(|| travel[from][to]);
        let (leaving_first, entering_second) = prices(nodes, road);
        let (entering_first, leaving_second) = prices(nodes, |to, from| road(from, to));
        let pair = |a: Vec<u64>, b: Vec<u64>| a.into_iter().zip(b).map(Into::into).collect();
        Self {
            roads: sets(&is_road),
            leaving: pair(leaving_first, leaving_second),
            entering: pair(entering_second, entering_first),
            names,
            travel,
            windows,
            quickest,
            before,
        }
    }
}

/// The algorithm of Floyd and Warshall.
fn quickest_ways(travel: &[Vec<u64>]) -> Vec<Vec<u64>> {
    let mut quickest = travel.to_vec();
    for via in 0..travel.len() {
        quickest[via][via] = 0;
        let onward = quickest[via].clone();
        for row in &mut quickest {
            let there = row[via];
            for (best, onward) in row.iter_mut().zip(&onward) {
                *best = (there + onward).min(*best);
            }
        }
    }
    quickest
}

/// Prices for the rows and for the columns of a table: the least of each row, and then the least
/// that remains in each column.
fn prices(size: usize, cost: impl Fn(usize, usize) -> Option<u64>) -> (Vec<u64>, Vec<u64>) {
    let least = |of: &dyn Fn(usize) -> Option<u64>| (0..size).filter_map(of).min().unwrap_or(0);
    let rows: Vec<_> = (0..size)
        .map(|row| least(&|column| cost(row, column)))
        .collect();
    let columns = (0..size).map(|column| least(&|row| Some(cost(row, column)? - rows[row])));
    let columns = columns.collect();
    (rows, columns)
}

impl<const WORDS: usize> Nodes<WORDS> {
    /// The nodes below `count` that `has` accepts.
    fn those(count: usize, has: impl Fn(usize) -> bool) -> Self {
        let mut words = [0; WORDS];
        for node in (0..count).filter(|&node| has(node)) {
            words[node / 64] |= 1 << (node % 64);
        }
        Self(words)
    }

    #[inline]
    fn and(self, other: Self) -> Self {
        Self(array::from_fn(|word| self.0[word] & other.0[word]))
    }

    #[inline]
    fn without(mut self, node: usize) -> Self {
        self.0[node / 64] &= !(1 << (node % 64));
        self
    }

    #[inline]
    fn is_empty(self) -> bool {
        self.0 == [0; WORDS]
    }

    #[inline]
    fn for_each(self, mut visit: impl FnMut(usize)) {
        for (word, bits) in self.0.into_iter().enumerate() {
            ones(bits).for_each(|bit| visit(64 * word + bit));
        }
    }
}
