//! Petgraph graphs as problems.

use std::collections::HashSet;
use std::hash::Hash;

use petgraph::visit::{EdgeRef, IntoEdges};

use super::contract::Problem;
use super::model::Model;
use super::number::Cost;
use super::objective::{FewestMoves, MinCost};

/// The problem of reaching a goal node over the fewest edges. A move is the node that it enters.
///
/// ```
/// use statesearch::petgraph::graph::{NodeIndex, UnGraph};
/// use statesearch::{Search, graph_problem};
///
/// let rooms = UnGraph::<(), ()>::from_edges([(0, 1), (1, 2), (2, 3), (0, 2)]);
/// let problem = graph_problem(&rooms, NodeIndex::new(0), |room| room.index() == 3);
/// assert_eq!(Search::new(&problem).solve()?.solution.unwrap().value, 2);
/// # Ok::<(), statesearch::Error>(())
/// ```
pub fn graph_problem<G, F>(
    graph: G,
    start: G::NodeId,
    is_goal: F,
) -> Model<impl Problem<State = G::NodeId, Move = G::NodeId, Objective = FewestMoves>>
where
    G: IntoEdges<NodeId: Eq + Hash + Send + Sync> + Sync,
    F: Fn(&G::NodeId) -> bool + Sync,
{
    FewestMoves::problem(
        start,
        move |&node, out| follow(graph, node, |_, next| out.push(next, next)),
        is_goal,
    )
}

/// The problem of reaching a goal node at the least sum of edge weights. A move is an edge.
///
/// ```
/// use statesearch::petgraph::graph::{DiGraph, NodeIndex};
/// use statesearch::{Search, weighted_graph_problem};
///
/// let roads = DiGraph::<(), u32>::from_edges([(0, 1, 2), (1, 2, 3), (0, 2, 9)]);
/// let problem = weighted_graph_problem(&roads, NodeIndex::new(0), |town| town.index() == 2);
/// assert_eq!(Search::new(&problem).solve()?.solution.unwrap().value, 5);
/// # Ok::<(), statesearch::Error>(())
/// ```
pub fn weighted_graph_problem<G, T, F>(
    graph: G,
    start: G::NodeId,
    is_goal: F,
) -> Model<impl Problem<State = G::NodeId, Move = G::EdgeId, Objective = MinCost<T>>>
where
    G: IntoEdges<NodeId: Eq + Hash + Send + Sync, EdgeId: Send + Sync, EdgeWeight = T> + Sync,
    T: Cost,
    F: Fn(&G::NodeId) -> bool + Sync,
{
    MinCost::<T>::problem(
        start,
        move |&node, out| {
            follow(graph, node, |edge, next| {
                out.push(edge.id(), next, *edge.weight())
            })
        },
        is_goal,
    )
}

/// Visits each edge that leaves `node`, with the node that it enters.
///
/// A `DiMatrix` reports an incoming edge the wrong way round, and its adaptors follow. So neither
/// `target` nor `neighbors`, which an `EdgeFiltered` takes from it, can be believed alone.
#[inline]
fn follow<G>(graph: G, node: G::NodeId, mut visit: impl FnMut(G::EdgeRef, G::NodeId))
where
    G: IntoEdges<NodeId: Eq + Hash>,
{
    let mut allowed = None;
    for edge in graph.edges(node) {
        if edge.target() != node {
            visit(edge, edge.target());
        } else if allowed
            .get_or_insert_with(|| allowed_neighbours(graph, node))
            .as_ref()
            .is_none_or(|nodes| nodes.contains(&edge.source()))
        {
            visit(edge, edge.source());
        }
    }
}

/// The neighbours of `node`, if it has edges to others too. A `NodeFiltered` tests the wrong end of
/// an edge that is the wrong way round, but it filters `neighbors` correctly.
#[cold]
fn allowed_neighbours<G>(graph: G, node: G::NodeId) -> Option<HashSet<G::NodeId>>
where
    G: IntoEdges<NodeId: Eq + Hash>,
{
    let leaks = graph.neighbors(node).count() < graph.edges(node).count();
    leaks.then(|| graph.neighbors(node).collect())
}
