//! States and moves in a petgraph graph that grows within the memory limit.
//!
//! The starts are the first nodes, and the rest are numbered as they are found. A node's outgoing
//! edges iterate in the order of its successors. Users take the graph as it is, so its own list of nodes
//! stands in for a `Table`.

use std::hash::Hash;

use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, Edge, EdgeIndex, Node, NodeIndex};
use petgraph::visit::EdgeRef;

use super::sense::Sense;
use crate::index::{HashIndex, Vacancy, hash};
use crate::problem::{Number, Problem, Value};
use crate::runtime::{Account, Context, Limit, Watch};

/// The number of moves from a node that has no way to the target.
pub(super) const UNREACHED: u32 = u32::MAX;

pub(super) type SpaceOf<P> = Space<<P as Problem>::State, <P as Problem>::Move, Value<P>>;

pub(super) struct Space<S, M, V> {
    pub(super) graph: DiGraph<S, (M, V)>,
    pub(super) sense: Sense,
    pub(super) starts: usize,
    pub(super) goals: Vec<bool>,
    index: HashIndex,
    index_capacity: usize,
    /// The moves that wait for [`Self::link`].
    pending: Vec<(NodeIndex, (M, V))>,
    account: Account,
}

impl<S: Eq + Hash, M, V: Number> Space<S, M, V> {
    pub(super) fn new(sense: Sense, account: &Account) -> Self {
        Self {
            graph: DiGraph::new(),
            sense,
            starts: 0,
            goals: Vec::new(),
            index: HashIndex::default(),
            index_capacity: 0,
            pending: Vec::new(),
            account: account.open(),
        }
    }

    pub(super) fn find(&self, state: &S) -> Option<NodeIndex> {
        self.look_up(state).ok()
    }

    /// The node of `state`, which is added if it is new.
    pub(super) fn add(
        &mut self,
        state: S,
        is_goal: impl FnOnce(&S) -> bool,
        watch: &Watch,
    ) -> Result<NodeIndex, Limit> {
        let len = self.len();
        if len == self.index_capacity {
            self.grow_index()?;
        }
        let vacancy = match self.look_up(&state) {
            Ok(known) => return Ok(known),
            Err(vacancy) => vacancy,
        };
        if len == self.graph.capacity().0 {
            let more = pay_for_growth(len, 1, size_of::<Node<S>>(), &mut self.account)?;
            self.graph.reserve_exact_nodes(more);
        }
        self.account.charge(self.account.owned_by(&state))?;
        watch.poll()?;
        self.account.push(&mut self.goals, is_goal(&state))?;
        self.index.fill(vacancy, len as u32);
        Ok(self.graph.add_node(state))
    }

    /// Reserves `count` moves for one node.
    pub(super) fn reserve_moves(&mut self, count: usize) -> Result<(), Limit> {
        let (len, capacity) = (self.graph.edge_count(), self.graph.capacity().1);
        if len + count > capacity {
            let (lacking, size) = (len + count - capacity, size_of::<Edge<(M, V)>>());
            let more = pay_for_growth(capacity, lacking, size, &mut self.account)?;
            self.graph.reserve_exact_edges(capacity + more - len);
        }
        self.account.reserve(&mut self.pending, count)
    }

    pub(super) fn push_move(&mut self, mv: M, to: NodeIndex, weight: V) {
        self.pending.push((to, (mv, weight)));
    }

    /// Makes the moves that have been pushed into edges that leave `from`.
    pub(super) fn link(&mut self, from: NodeIndex, cx: &mut Context) {
        // Petgraph lists the newest edge first.
        while let Some((to, edge)) = self.pending.pop() {
            self.graph.add_edge(from, to, edge);
        }
        cx.hold(self.len() as u64);
    }

    fn look_up(&self, state: &S) -> Result<NodeIndex, Vacancy> {
        let nodes = self.graph.raw_nodes();
        let matches = |at: u32| nodes.get(at as usize).is_some_and(|it| it.weight == *state);
        Ok(self.index.find(hash(state), matches)?.into())
    }

    #[cold]
    fn grow_index(&mut self) -> Result<(), Limit> {
        let nodes = self.graph.raw_nodes();
        self.index_capacity = self.index.grow(nodes.len() + 1, &mut self.account)?;
        while self
            .index
            .enter_some(nodes, |node| hash(&node.weight), None)
        {}
        Ok(())
    }
}

/// Pays for one of petgraph's lists to take at least `lacking` more items of `size` bytes. Returns how many.
fn pay_for_growth(
    capacity: usize,
    lacking: usize,
    size: usize,
    account: &mut Account,
) -> Result<usize, Limit> {
    let more = lacking.max(capacity / 4 + 8);
    if capacity + more >= UNREACHED as usize {
        return Err(Limit::States);
    }
    // Both blocks exist while the items move.
    account.charge((capacity + more) as u64 * size as u64)?;
    account.refund(capacity as u64 * size as u64);
    Ok(more)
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
