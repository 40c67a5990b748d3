//! The travelling salesman with time windows. Of two states that differ in time, the earlier wins.

use statesearch::MinCost;

use super::set::Set;
use super::{Aim, Program};

struct Node {
    opens: u32,
    closes: u32,
    travel: Vec<u32>,
    /// By way of any other nodes, since the triangle inequality can fail.
    quickest: Vec<u32>,
    cheapest_in: u32,
    cheapest_out: u32,
}

pub struct Tsptw {
    nodes: Vec<Node>,
    scale: f64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Visit {
    /// The nodes still to enter, with node 0 until the last move.
    left: Set<3>,
    here: u16,
    time: u32,
}

impl Program for Tsptw {
    type State = Visit;
    type Key = (Set<3>, u16);
    type Objective = MinCost<u64>;
    const AIM: Aim = Aim::LeastSum;

    fn new(numbers: &[f64]) -> Self {
        let count = numbers[0] as usize;
        let scale = if numbers.iter().all(|number| number.fract() == 0.0) {
            1.0
        } else {
            1e5
        };
        let whole: Vec<u32> = numbers[1..]
            .iter()
            .map(|number| (number * scale).round() as u32)
            .collect();
        let (travel, windows) = whole.split_at(count * count);
        let mut quickest = travel.to_vec();
        for via in 0..count {
            quickest[via * count + via] = 0;
            for pair in 0..count * count {
                let detour =
                    quickest[pair / count * count + via] + quickest[via * count + pair % count];
                quickest[pair] = quickest[pair].min(detour);
            }
        }
        let node = |i: usize| {
            let others = || (0..count).filter(|&other| other != i);
            Node {
                opens: windows[2 * i],
                closes: windows[2 * i + 1],
                travel: travel[i * count..][..count].to_vec(),
                quickest: quickest[i * count..][..count].to_vec(),
                cheapest_in: others()
                    .map(|from| travel[from * count + i])
                    .min()
                    .unwrap_or(0),
                cheapest_out: others().map(|to| travel[i * count + to]).min().unwrap_or(0),
            }
        };
        Self {
            nodes: (0..count).map(node).collect(),
            scale,
        }
    }

    fn start(&self) -> Visit {
        Visit {
            left: Set::below(self.nodes.len()),
            here: 0,
            time: 0,
        }
    }

    #[inline]
    fn moves(&self, visit: &Visit) -> impl Iterator<Item = (u16, Visit, u64)> {
        let travel = &self.nodes[usize::from(visit.here)].travel;
        visit.left.members().filter_map(move |to| {
            let (node, left) = (&self.nodes[to], visit.left.toggled(to));
            let time = node.opens.max(visit.time + travel[to]);
            let here = to as u16;
            let allowed = time <= node.closes && (to != 0 || left.is_empty());
            allowed.then(|| (here, Visit { left, here, time }, travel[to].into()))
        })
    }

    #[inline]
    fn is_goal(&self, visit: &Visit) -> bool {
        visit.left.is_empty()
    }

    /// Each node that is left must be entered in time, and all but node 0 must be left again.
    #[inline]
    fn bound(&self, visit: &Visit) -> Option<u64> {
        let here = &self.nodes[usize::from(visit.here)];
        let (mut entering, mut leaving) = (0, here.cheapest_out);
        for to in visit.left.members() {
            let node = &self.nodes[to];
            if visit.time + here.quickest[to] > node.closes {
                return None;
            }
            entering += node.cheapest_in;
            leaving += node.cheapest_out;
        }
        Some(entering.max(leaving - self.nodes[0].cheapest_out).into())
    }

    #[inline]
    fn key(visit: &Visit) -> Self::Key {
        (visit.left, visit.here)
    }

    #[inline]
    fn resource(visit: &Visit) -> u32 {
        visit.time
    }

    fn scale(&self) -> f64 {
        self.scale
    }
}
