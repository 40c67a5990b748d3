//! The greatest gain on the way to a goal from every node, where weights have either sign.

use std::collections::{BinaryHeap, VecDeque};

use petgraph::graph::{EdgeIndex, NodeIndex};
use petgraph::visit::DfsPostOrder;

use crate::analysis::sense::{Ranked, Sense};
use crate::analysis::space::{Space, UNREACHED};
use crate::problem::Number;
use crate::runtime::{Context, Error, Halt, Limit, Sum};

pub(super) type Values<V> = Vec<Option<Sum<V>>>;

pub(in crate::analysis) enum Failure {
    Halt(Halt),
    /// This node lies on a cycle of positive gain.
    Cycle(NodeIndex),
}

impl From<Limit> for Failure {
    fn from(limit: Limit) -> Self {
        Self::Halt(limit.into())
    }
}

/// Solves one strongly connected component at a time, each after those that it leads to. So only
/// a gain that lies on a cycle can bring a node up twice.
pub(super) fn greatest_gains<S, M, V: Number>(
    space: &Space<S, M, V>,
    values: Values<V>,
    cx: &Context,
) -> Result<Values<V>, Failure> {
    let (order, component) = components(space, cx)?;
    let mut gains = Gains {
        space,
        component: &component,
        values,
        next: vec![NodeIndex::end(); space.len()],
        queued: vec![false; space.len()],
        seen_from: vec![UNREACHED; space.len()],
    };
    for nodes in order.chunk_by(|a, b| component[a.index()] == component[b.index()]) {
        let mut edges = nodes.iter().flat_map(|&node| space.edges(node));
        if edges.any(|edge| gains.is_inner(edge) && space.weight(edge) > V::ZERO) {
            gains.bellman_ford(nodes, cx)?;
        } else {
            gains.dijkstra(nodes, cx)?;
        }
    }
    Ok(gains.values)
}

/// Kosaraju's algorithm. Returns the nodes by component, and the component of each node. Both the
/// components and the nodes within one are in postorder.
fn components<S, M, V: Number>(
    space: &Space<S, M, V>,
    cx: &Context,
) -> Result<(Vec<NodeIndex>, Vec<u32>), Limit> {
    let mut order = Vec::with_capacity(space.len());
    let mut dfs = DfsPostOrder::empty(&space.graph);
    for start in space.graph.node_indices().take(space.starts) {
        dfs.move_to(start);
        while let Some(node) = dfs.next(&space.graph) {
            cx.watch.poll()?;
            order.push(node);
        }
    }
    drop(dfs);
    let (mut component, mut stack) = (vec![UNREACHED; space.len()], Vec::new());
    for (number, &root) in order.iter().enumerate().rev() {
        stack.push(root);
        while let Some(node) = stack.pop() {
            cx.watch.poll()?;
            if component[node.index()] == UNREACHED {
                component[node.index()] = number as u32;
                stack.extend(space.edges_into(node).map(|edge| space.source(edge)));
            }
        }
    }
    order.sort_by_key(|node| component[node.index()]);
    Ok((order, component))
}

struct Gains<'a, S, M, V: Number> {
    space: &'a Space<S, M, V>,
    component: &'a [u32],
    values: Values<V>,
    /// Where each node's best way so far goes, if that is within its component.
    next: Vec<NodeIndex>,
    queued: Vec<bool>,
    seen_from: Vec<u32>,
}

impl<S, M, V: Number> Gains<'_, S, M, V> {
    fn is_inner(&self, edge: EdgeIndex) -> bool {
        let [from, to] = [self.space.source(edge), self.space.target(edge)];
        self.component[from.index()] == self.component[to.index()]
    }

    /// Offers the way along `edge` to its source. Returns the source and its new value, if it
    /// took the offer and lies in the same component.
    fn relax(&mut self, edge: EdgeIndex) -> Result<Option<(NodeIndex, V)>, Failure> {
        let (from, to) = (self.space.source(edge), self.space.target(edge));
        let Some(rest) = self.values[to.index()] else {
            return Ok(None);
        };
        let sum = rest.plus(self.space.weight(edge));
        let sum = sum.ok_or_else(|| Failure::Halt(Error::Overflow.into()))?;
        if self.values[from.index()].is_some_and(|old| !Sense::Gain.beats(sum, old)) {
            return Ok(None);
        }
        self.values[from.index()] = Some(sum);
        Ok(self.is_inner(edge).then_some((from, sum.value)))
    }

    /// For a component with no gain inside.
    fn dijkstra(&mut self, nodes: &[NodeIndex], cx: &Context) -> Result<(), Failure> {
        let entry = |&node: &NodeIndex| {
            let sum = self.values[node.index()]?;
            Some(Sense::Gain.rank(Some(sum.value), node))
        };
        let mut heap: BinaryHeap<_> = nodes.iter().filter_map(entry).collect();
        while let Some(Ranked { value, item, .. }) = heap.pop() {
            cx.watch.poll()?;
            if self.values[item.index()].map(|sum| sum.value) != value {
                continue;
            }
            for edge in self.space.edges_into(item) {
                if let Some((from, value)) = self.relax(edge)? {
                    heap.push(Sense::Gain.rank(Some(value), from));
                }
            }
        }
        Ok(())
    }

    /// Bellman and Ford's algorithm with a queue.
    fn bellman_ford(&mut self, nodes: &[NodeIndex], cx: &Context) -> Result<(), Failure> {
        let mut queue = VecDeque::from(nodes.to_vec());
        for node in nodes {
            self.queued[node.index()] = true;
        }
        let mut served = 0;
        while let Some(node) = queue.pop_front() {
            cx.watch.poll()?;
            served += 1;
            // A cycle of positive gain keeps the queue going, so looking now and then will do.
            if served % nodes.len() as u64 == 0 {
                self.no_cycle(nodes)?;
            }
            self.queued[node.index()] = false;
            for edge in self.space.edges_into(node) {
                let improved = self.relax(edge);
                if improved.is_err() {
                    // A cycle explains an overflow.
                    self.no_cycle(nodes)?;
                }
                if let Some((from, _)) = improved? {
                    self.next[from.index()] = node;
                    if !std::mem::replace(&mut self.queued[from.index()], true) {
                        queue.push_back(from);
                    }
                }
            }
        }
        self.no_cycle(nodes)
    }

    /// Fails if following `next` can lead in a circle among `nodes`.
    fn no_cycle(&mut self, nodes: &[NodeIndex]) -> Result<(), Failure> {
        for node in nodes {
            self.seen_from[node.index()] = UNREACHED;
        }
        for &first in nodes {
            let (mut node, mark) = (first, first.index() as u32);
            while self.seen_from.get(node.index()) == Some(&UNREACHED) {
                self.seen_from[node.index()] = mark;
                node = self.next[node.index()];
            }
            if self.seen_from.get(node.index()) == Some(&mark) {
                return Err(Failure::Cycle(node));
            }
        }
        Ok(())
    }
}
