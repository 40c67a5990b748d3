//! Graph problems on petgraph's adaptors, some of which report edges the wrong way round.

use statesearch::petgraph::graph::{DiGraph, NodeIndex};
use statesearch::petgraph::matrix_graph::DiMatrix;
use statesearch::petgraph::visit::{
    EdgeFiltered, EdgeRef, IntoEdges, NodeFiltered, Reversed, UndirectedAdaptor,
};
use statesearch::{Search, graph_problem, weighted_graph_problem};

use crate::models::boxed::boxed;

const EDGES: [(u16, u16, u32); 5] = [(2, 1, 2), (1, 0, 3), (2, 3, 1), (3, 0, 1), (0, 0, 1)];

type Node = NodeIndex<u16>;

/// The least cost from node 0 to `goal`, and the fewest moves.
fn cost<G>(graph: G, goal: usize) -> Option<(u32, u32)>
where
    G: IntoEdges<NodeId = Node, EdgeId: Send + Sync, EdgeWeight = u32> + Sync,
{
    let is_goal = |node: &Node| node.index() == goal;
    let weighted = weighted_graph_problem(graph, Node::new(0), is_goal);
    let plain = graph_problem(graph, Node::new(0), is_goal);
    let cost = Search::new(&boxed(&weighted)).graph().unwrap().optimum();
    let moves = Search::new(&boxed(&plain)).graph().unwrap().optimum();
    assert_eq!(cost.is_some(), moves.is_some());
    cost.zip(moves)
}

#[test]
fn a_matrix_is_followed_backwards_and_both_ways() {
    let matrix = DiMatrix::<(), u32>::from_edges(EDGES);
    let list = DiGraph::<(), u32, u16>::from_edges(EDGES);
    assert_eq!(cost(&matrix, 2), None);
    assert_eq!(cost(Reversed(&matrix), 2), Some((2, 2)));
    assert_eq!(cost(UndirectedAdaptor(&matrix), 2), Some((2, 2)));
    assert_eq!(cost(UndirectedAdaptor(&list), 2), Some((2, 2)));
}

#[test]
fn filters_hold_on_a_reversed_matrix() {
    let matrix = DiMatrix::<(), u32>::from_edges(EDGES);
    let keep = |node: Node| node.index() != 3;
    let outer = NodeFiltered::from_fn(Reversed(&matrix), keep);
    let inner = NodeFiltered::from_fn(&matrix, keep);
    let edges = EdgeFiltered::from_fn(Reversed(&matrix), |edge| *edge.weight() > 1);
    let both_ways = EdgeFiltered::from_fn(UndirectedAdaptor(&matrix), |edge| *edge.weight() > 1);
    for (goal, expected) in [(2, Some((5, 2))), (3, None)] {
        assert_eq!(cost(&outer, goal), expected);
        assert_eq!(cost(Reversed(&inner), goal), expected);
        assert_eq!(cost(&edges, goal), expected);
        assert_eq!(cost(&both_ways, goal), expected);
    }
}
