//! The best way to a goal from every node, found backwards from the goals.

mod gains;

use std::collections::BinaryHeap;

use petgraph::graph::{EdgeIndex, NodeIndex};

use super::sense::{Ranked, Sense};
use super::space::{Space, UNREACHED};
use crate::problem::{Number, Objective};
use crate::runtime::{Context, Limit, Sum};
pub(super) use gains::Failure;
use gains::Values;

pub(super) struct CostToGo<V: Number> {
    /// The value of the best way, unless there is no way or its cost overflows.
    pub(super) values: Values<V>,
    /// The fewest moves of a best way.
    pub(super) moves: Vec<u32>,
    /// The fewest moves of any way.
    pub(super) steps: Vec<u32>,
}

impl<V: Number> CostToGo<V> {
    /// The most memory that [`Self::new`] takes for this many nodes and edges. Its caller pays.
    pub(super) fn bytes(sense: Sense, nodes: usize, edges: usize) -> u64 {
        let node = size_of::<Option<Sum<V>>>() + 7 * size_of::<u32>();
        // A heap or a stack may hold an entry for each edge.
        let edge = match sense {
            Sense::Moves => 0,
            _ => size_of::<Ranked<V, NodeIndex>>(),
        };
        nodes as u64 * node as u64 + edges as u64 * edge as u64
    }

    pub(super) fn new<O: Objective>(
        space: &Space<impl Sized, impl Sized, V>,
        cx: &Context,
    ) -> Result<Self, Failure> {
        let steps = space.moves_to(|node| space.is_goal(node), |_| true, cx)?;
        let at_goals = || {
            space
                .goals
                .iter()
                .map(|goal| goal.then_some(Sum::ZERO))
                .collect()
        };
        let counted =
            |&steps: &u32| (steps != UNREACHED).then(|| Sum::exact(V::from_f64(steps.into())));
        // Constants choose, so that only one method is compiled.
        let values = if const { O::UNIT } {
            steps.iter().map(counted).collect()
        } else if const { O::MAXIMISE } {
            gains::greatest_gains(space, at_goals(), cx)?
        } else {
            least_costs(space, at_goals(), cx)?
        };
        let mut distances = Self {
            values,
            moves: Vec::new(),
            steps,
        };
        distances.moves = if const { O::UNIT } {
            distances.steps.clone()
        } else {
            space.moves_to(
                |node| distances.ends_at(space, node),
                |edge| distances.is_best(space, edge),
                cx,
            )?
        };
        Ok(distances)
    }

    pub(super) fn value(&self, node: NodeIndex) -> Option<V> {
        self.values[node.index()].map(|sum| sum.value)
    }

    pub(super) fn reaches_goal(&self, node: NodeIndex) -> bool {
        self.steps[node.index()] != UNREACHED
    }

    /// Whether stopping at `node` is as good as going on.
    pub(super) fn ends_at<S, M>(&self, space: &Space<S, M, V>, node: NodeIndex) -> bool {
        space.is_goal(node) && self.values[node.index()].is_some_and(|sum| sum.ties(Sum::ZERO))
    }

    /// Whether `edge` begins a best way from its source.
    pub(super) fn is_best<S, M>(&self, space: &Space<S, M, V>, edge: EdgeIndex) -> bool {
        let along = self.values[space.target(edge).index()]
            .and_then(|sum| space.sense.extend(sum, space.weight(edge)));
        let best = self.values[space.source(edge).index()];
        best.zip(along)
            .is_some_and(|(best, along)| !space.sense.beats(best, along))
    }

    /// The first move of a best way with the fewest moves, so that following it never loops.
    pub(super) fn hint<S, M>(&self, space: &Space<S, M, V>, node: NodeIndex) -> Option<EdgeIndex> {
        let left = self.moves[node.index()].checked_sub(1)?;
        space.edges(node).find(|&edge| {
            self.moves[space.target(edge).index()] == left && self.is_best(space, edge)
        })
    }
}

/// Dijkstra's algorithm.
fn least_costs<S, M, V: Number>(
    space: &Space<S, M, V>,
    mut values: Values<V>,
    cx: &Context,
) -> Result<Values<V>, Limit> {
    let goals = space
        .graph
        .node_indices()
        .filter(|&node| space.is_goal(node));
    let mut heap: BinaryHeap<_> = goals
        .map(|goal| Sense::Cost.rank(Some(V::ZERO), goal))
        .collect();
    while let Some(entry) = heap.pop() {
        cx.watch.poll()?;
        let Some(rest) = values[entry.item.index()].filter(|sum| Some(sum.value) == entry.value)
        else {
            continue;
        };
        for edge in space.edges_into(entry.item) {
            let from = space.source(edge);
            if let Some(sum) = space.sense.extend(rest, space.weight(edge))
                && values[from.index()].is_none_or(|old| sum.value < old.value)
            {
                values[from.index()] = Some(sum);
                heap.push(Sense::Cost.rank(Some(sum.value), from));
            }
        }
    }
    Ok(values)
}
