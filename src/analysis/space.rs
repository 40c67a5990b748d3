//! States and moves in a petgraph graph that grows within a budget.
//!
//! The starts are the first nodes, and the rest are numbered as they are found. A node's outgoing
//! edges iterate in the order of its successors.

use std::hash::Hash;

use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;

use super::sense::{Ranked, Sense};
use crate::index::{Index, hash};
use crate::problem::{Number, Problem, Value};
use crate::runtime::{Budget, Context, Flow, Halt, Limit, Monitor};

/// The number of moves from a node that has no way to the target.
pub(super) const UNREACHED: u32 = u32::MAX;

pub(super) type SpaceOf<P> = Space<<P as Problem>::State, <P as Problem>::Move, Value<P>>;

pub(super) struct Space<S, M, V> {
    pub(super) graph: DiGraph<S, (M, V)>,
    pub(super) sense: Sense,
    pub(super) starts: usize,
    pub(super) goals: Vec<bool>,
    index: Index,
    /// What later passes over the graph will need for each node. It is charged as the graph
    /// grows, so a graph that was built can always be analysed.
    scratch_bytes: usize,
    targets: Vec<(NodeIndex, (M, V))>,
}

impl<S: Eq + Hash, M, V: Number> Space<S, M, V> {
    pub(super) fn new(sense: Sense, scratch_bytes: usize) -> Self {
        Self {
            graph: DiGraph::new(),
            sense,
            starts: 0,
            goals: Vec::new(),
            index: Index::default(),
            scratch_bytes,
            targets: Vec::new(),
        }
    }

    pub(super) fn find(&self, state: &S) -> Option<NodeIndex> {
        let nodes = self.graph.raw_nodes();
        let found = self.index.find(hash(state), |i| nodes[i].weight == *state);
        found.ok().map(NodeIndex::new)
    }

    pub(super) fn add_start(
        &mut self,
        state: S,
        is_goal: impl Fn(&S) -> bool,
        budget: &Budget,
    ) -> Result<(), Limit> {
        self.reserve(1, 0, budget)?;
        budget.charge(budget.owned_by(&state))?;
        self.intern(state, &is_goal, budget);
        self.starts = self.len();
        Ok(())
    }

    /// Drains `moves` into edges that leave `from`. After a limit it may have only the first few.
    pub(super) fn link(
        &mut self,
        from: NodeIndex,
        moves: &mut Vec<(M, S, V)>,
        is_goal: impl Fn(&S) -> bool,
        cx: &mut Context,
    ) -> Result<(), Limit> {
        self.reserve(moves.len(), moves.len(), &cx.budget)?;
        cx.budget.charge(
            moves
                .iter()
                .map(|(_, next, _)| cx.budget.owned_by(next))
                .sum(),
        )?;
        cx.expanded += 1;
        cx.generated += moves.len() as u64;
        let linked = moves.drain(..).try_for_each(|(mv, next, weight)| {
            cx.watch.poll()?;
            let to = self.intern(next, &is_goal, &cx.budget);
            self.targets.push((to, (mv, weight)));
            Ok(())
        });
        // Petgraph lists the newest edge first.
        while let Some((to, edge)) = self.targets.pop() {
            self.graph.add_edge(from, to, edge);
        }
        cx.hold(self.len() as u64);
        linked
    }

    /// The room and the heap bytes of `state` are already charged.
    fn intern(&mut self, state: S, is_goal: &impl Fn(&S) -> bool, budget: &Budget) -> NodeIndex {
        let nodes = self.graph.raw_nodes();
        match self.index.find(hash(&state), |i| nodes[i].weight == state) {
            Ok(known) => {
                budget.refund(budget.owned_by(&state));
                NodeIndex::new(known)
            }
            Err(vacancy) => {
                self.index.fill(vacancy, nodes.len());
                self.goals.push(is_goal(&state));
                self.graph.add_node(state)
            }
        }
    }

    fn reserve(&mut self, nodes: usize, edges: usize, budget: &Budget) -> Result<(), Limit> {
        let graph = &mut self.graph;
        let (node_room, edge_room) = graph.capacity();
        let node = (size_of::<petgraph::graph::Node<S>>(), self.scratch_bytes);
        // The heap or stack that finds the distances may hold an entry for each edge.
        let queued = match self.sense {
            Sense::Moves => 0,
            _ => size_of::<Ranked<V, NodeIndex>>(),
        };
        let edge = (size_of::<petgraph::graph::Edge<(M, V)>>(), queued);
        if let Some(room) = grown(graph.node_count() + nodes, node_room, node, budget)? {
            graph.reserve_exact_nodes(room - graph.node_count());
        }
        if let Some(room) = grown(graph.edge_count() + edges, edge_room, edge, budget)? {
            graph.reserve_exact_edges(room - graph.edge_count());
        }
        budget.reserve(&mut self.goals, nodes)?;
        budget.reserve(&mut self.targets, edges)?;
        self.index
            .reserve(graph.raw_nodes(), nodes, |node| hash(&node.weight), budget)
    }
}

/// Charges for a list with `room` for items of `size` bytes, and `scratch` bytes beside each, to
/// hold `needed`. Returns its new room, if it has to grow.
fn grown(
    needed: usize,
    room: usize,
    (size, scratch): (usize, usize),
    budget: &Budget,
) -> Result<Option<usize>, Limit> {
    if needed <= room {
        return Ok(None);
    }
    if needed >= UNREACHED as usize {
        return Err(Limit::States);
    }
    let new = needed.max(room + room / 4 + 8);
    // Both blocks exist while the items move.
    budget.charge(new as u64 * size as u64 + (new - room) as u64 * scratch as u64)?;
    budget.refund(room as u64 * size as u64);
    Ok(Some(new))
}

impl<S, M, V: Number> Space<S, M, V> {
    pub(super) fn len(&self) -> usize {
        self.graph.node_count()
    }

    pub(super) fn is_goal(&self, node: NodeIndex) -> bool {
        self.goals[node.index()]
    }

    pub(super) fn source(&self, edge: EdgeIndex) -> NodeIndex {
        self.graph.raw_edges()[edge.index()].source()
    }

    pub(super) fn target(&self, edge: EdgeIndex) -> NodeIndex {
        self.graph.raw_edges()[edge.index()].target()
    }

    pub(super) fn weight(&self, edge: EdgeIndex) -> V {
        self.graph[edge].1
    }

    pub(super) fn edges(&self, node: NodeIndex) -> impl Iterator<Item = EdgeIndex> {
        self.graph.edges(node).map(|edge| edge.id())
    }

    pub(super) fn edges_into(&self, node: NodeIndex) -> impl Iterator<Item = EdgeIndex> {
        self.graph
            .edges_directed(node, Incoming)
            .map(|edge| edge.id())
    }

    /// The fewest moves from each node to a target, along `usable` edges.
    pub(super) fn moves_to(
        &self,
        is_target: impl Fn(NodeIndex) -> bool,
        usable: impl Fn(EdgeIndex) -> bool,
        cx: &Context,
    ) -> Result<Vec<u32>, Limit> {
        let mut moves = vec![UNREACHED; self.len()];
        let mut queue = Vec::with_capacity(self.len());
        queue.extend(self.graph.node_indices().filter(|&node| is_target(node)));
        queue.iter().for_each(|node| moves[node.index()] = 0);
        let mut served = 0;
        while let Some(&node) = queue.get(served) {
            cx.watch.poll()?;
            served += 1;
            for edge in self.edges_into(node) {
                let from = self.source(edge);
                if moves[from.index()] == UNREACHED && usable(edge) {
                    moves[from.index()] = moves[node.index()] + 1;
                    queue.push(from);
                }
            }
        }
        Ok(moves)
    }
}

/// Runs a pass over a graph on the monitor's clock.
pub(super) fn in_one_step<T>(
    monitor: &mut Monitor,
    mut pass: impl FnMut(&Context) -> Result<T, Halt>,
) -> Result<T, Halt> {
    let mut result = None;
    monitor.old_step(false, &mut |cx| {
        result = Some(pass(cx)?);
        Ok(Flow::Finished)
    })?;
    Ok(result.expect("a step without an error has run its work"))
}
