//! The graph with its distances, and the questions that need nothing more.

use std::fmt;
use std::hash::Hash;

use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};

use crate::analysis::cost_to_go::CostToGo;
use crate::analysis::sense::Sense;
use crate::analysis::space::Space;
use crate::problem::Number;
use crate::runtime::{Error, Solution, Stats};

/// Every reachable state `S` of a problem, with the moves `M` between them and each state's
/// distance `V` to a goal. [`Search::graph`](crate::Search::graph) builds it.
///
/// One from [`Search::optimal_graph`](crate::Search::optimal_graph) has only what lies on optimal
/// solutions, and every method answers for that part alone: any other state is outside the graph.
///
/// A solution is a path from a start to a goal. It may pass through other goals, and parallel
/// moves make different solutions. Float values that differ only by rounding are taken as equal.
///
/// ```
/// use statesearch::{FewestMoves, Search};
///
/// // Climb ten stairs, one or three at a time.
/// let stairs = FewestMoves::problem(
///     0,
///     |&at, out| [1, 3].into_iter().filter(|_| at < 10).for_each(|up| out.push(up, at + up)),
///     |&at| at == 10,
/// );
/// let graph = Search::new(&stairs).graph()?;
/// assert_eq!(graph.count_optimal()?, 4);
/// assert_eq!((graph.distance(&7), graph.best_move(&7)), (Some(1), Some(&3)));
/// assert_eq!(graph.dead_ends().count(), 2);
/// # Ok::<(), statesearch::Error>(())
/// ```
pub struct StateGraph<S, M, V: Number> {
    pub(super) space: Space<S, M, V>,
    pub(super) distances: CostToGo<V>,
    pub(super) stats: Stats,
}

impl<S: Clone + Eq + Hash, M: Clone, V: Number> StateGraph<S, M, V> {
    /// The graph itself: states on the nodes, and a move with its weight on each edge. The starts
    /// come first, and then the other states in breadth-first order.
    #[must_use]
    pub fn petgraph(&self) -> &DiGraph<S, (M, V)> {
        &self.space.graph
    }

    /// Takes the graph of [`petgraph`](Self::petgraph).
    #[must_use]
    pub fn into_petgraph(self) -> DiGraph<S, (M, V)> {
        self.space.graph
    }

    /// The node of `state`, if it is in the graph.
    #[must_use]
    pub fn node(&self, state: &S) -> Option<NodeIndex> {
        self.space.find(state)
    }

    /// The number of states.
    #[must_use]
    pub fn state_count(&self) -> usize {
        self.space.len()
    }

    /// What building the graph cost.
    #[must_use]
    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// The value of an optimal solution, if there is one.
    #[must_use]
    pub fn optimum(&self) -> Option<V> {
        let start = self.best_starts().next()?;
        self.value_of(&self.hinted_path(start))
            .or(self.distances.value(start))
    }

    /// What the best way from `state` to a goal costs or gains. It is `None` for a dead end, for
    /// a state outside the graph, and for a cost too large for `V`.
    #[must_use]
    pub fn distance(&self, state: &S) -> Option<V> {
        self.distances.value(self.node(state)?)
    }

    /// A hint: the first move of a best way from `state`. It is `None` where it is best to stop,
    /// and where there is no [`distance`](Self::distance). Following hints never leads in a
    /// circle.
    #[must_use]
    pub fn best_move(&self, state: &S) -> Option<&M> {
        let edge = self.distances.hint(&self.space, self.node(state)?)?;
        Some(&self.space.graph[edge].0)
    }

    /// The states from which no goal can be reached, nearest to the start first. An
    /// [optimal graph](crate::Search::optimal_graph) has none.
    pub fn dead_ends(&self) -> impl Iterator<Item = &S> {
        let nodes = self.space.graph.node_indices();
        nodes
            .filter(|&node| !self.distances.reaches_goal(node))
            .map(|node| &self.space.graph[node])
    }

    /// The best solution from the state that is farthest from a goal, which is its first state.
    /// Under [`MaxGain`](crate::MaxGain), that is the state whose best solution has the most
    /// moves. It is `None` if no goal can be reached. In an
    /// [optimal graph](crate::Search::optimal_graph), only states on optimal solutions compete.
    ///
    /// # Errors
    ///
    /// [`Error::Overflow`] if its value does not fit `V`.
    pub fn hardest_start(&self) -> Result<Option<Solution<S, M, V>>, Error> {
        let nodes = self.space.graph.node_indices();
        // The heap order puts the least cost last, so the first is the dearest.
        let hardest = nodes
            .filter(|&node| self.distances.reaches_goal(node))
            .min_by_key(|&node| {
                let cost = if self.space.sense == Sense::Gain {
                    Some(V::ZERO)
                } else {
                    self.distances.value(node)
                };
                Sense::Cost.rank(cost, std::cmp::Reverse(self.distances.moves[node.index()]))
            });
        let solve = |start| {
            let edges = self.hinted_path(start);
            let value = self.distances.value(start).and(self.value_of(&edges));
            Ok(self.solution(start, &edges, value.ok_or(Error::Overflow)?))
        };
        hardest.map(solve).transpose()
    }

    pub(super) fn starts(&self) -> impl Iterator<Item = NodeIndex> + use<S, M, V> {
        (0..self.space.starts).map(NodeIndex::new)
    }

    /// The starts from which an optimal solution begins.
    pub(super) fn best_starts(&self) -> impl Iterator<Item = NodeIndex> {
        let sense = self.space.sense;
        let sum = |start: NodeIndex| self.distances.values[start.index()];
        let sums = self.starts().filter_map(sum);
        let best = sums.reduce(|a, b| if sense.better(b.value, a.value) { b } else { a });
        self.starts()
            .filter(move |&start| best.zip(sum(start)).is_some_and(|(a, b)| a.ties(b)))
    }

    pub(super) fn hinted_path(&self, start: NodeIndex) -> Vec<EdgeIndex> {
        let hint = |node| self.distances.hint(&self.space, node);
        std::iter::successors(hint(start), |&edge| hint(self.space.target(edge))).collect()
    }

    /// Summed from the start, as a search does. `None` on overflow.
    pub(super) fn value_of(&self, edges: &[EdgeIndex]) -> Option<V> {
        edges
            .iter()
            .try_fold(V::ZERO, |sum, &edge| sum.plus(self.space.weight(edge)))
    }

    pub(super) fn solution(
        &self,
        start: NodeIndex,
        edges: &[EdgeIndex],
        value: V,
    ) -> Solution<S, M, V> {
        let graph = &self.space.graph;
        let nodes = std::iter::once(start).chain(edges.iter().map(|&edge| self.space.target(edge)));
        Solution {
            value,
            moves: edges.iter().map(|&edge| graph[edge].0.clone()).collect(),
            states: nodes.map(|node| graph[node].clone()).collect(),
        }
    }
}

impl<S, M, V: Number> fmt::Debug for StateGraph<S, M, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StateGraph")
            .field("states", &self.space.graph.node_count())
            .field("moves", &self.space.graph.edge_count())
            .finish_non_exhaustive()
    }
}
