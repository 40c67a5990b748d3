//! The model on graphs that are not fields, and a field as a graph.

use std::collections::HashSet;

use fastrand::Rng;
use statesearch::Search;
use statesearch::petgraph::graphmap::DiGraphMap;
use statesearch::petgraph::visit::{Bfs, Walker};
use statesearch::puzzles::wildfire::{Escape, Field};

use super::answers::STRATEGIES;
use crate::kit::strategies;
use crate::packed::{Packed, share};

type Corridors = DiGraphMap<u8, ()>;

const START: u8 = 0;
const FIRE: u8 = 1;

fn is_exit(node: u8) -> bool {
    node >= 22
}

fn grown(graph: &Corridors, nodes: &HashSet<u8>) -> HashSet<u8> {
    let beside = nodes.iter().flat_map(|&node| graph.neighbors(node));
    beside.chain(nodes.iter().copied()).collect()
}

/// What burns after 1, 2, 3... seconds.
fn burning(graph: &Corridors) -> impl Iterator<Item = HashSet<u8>> {
    (0..graph.node_count()).scan(HashSet::from([FIRE]), |fire, _| {
        *fire = grown(graph, fire);
        fire.retain(|&node| !is_exit(node));
        Some(fire.clone())
    })
}

#[test]
fn one_way_corridors_match_a_simulation() {
    let mut rng = Rng::with_seed(6);
    let mut survived = 0;
    for _ in 0..300 {
        let mut graph = Corridors::from_edges((0..50).map(|_| (rng.u8(..24), rng.u8(..24))));
        graph.extend([(START, 2), (FIRE, 3)]);
        let mut player = HashSet::from([START]);
        let escapes = burning(&graph).position(|fire| {
            player = &grown(&graph, &player) - &fire;
            player.iter().any(|&node| is_exit(node))
        });
        survived += u32::from(escapes.is_some());

        let escape = Escape::new(&graph, START, [FIRE], is_exit);
        for strategy in strategies(STRATEGIES) {
            let found = Search::new(&share(&escape))
                .strategy(strategy)
                .solve()
                .unwrap()
                .solution;
            let route = found.map(|solution| solution.states).unwrap_or_default();
            let route = Vec::from_iter(route.into_iter().map(u8::unpack));
            assert_eq!(
                route.len().checked_sub(2),
                escapes,
                "{strategy} on {graph:?}"
            );
            for (step, fire) in route.windows(2).zip(burning(&graph)) {
                assert!(graph.contains_edge(step[0], step[1]) && !fire.contains(&step[1]));
            }
        }
    }
    assert!((50..250).contains(&survived), "{survived} of 300 survived");
}

#[test]
fn a_start_at_an_exit_takes_no_time_unless_it_burns() {
    let graph = Corridors::from_edges([(22, 1)]);
    let seconds = |fire| {
        let outcome = Search::new(&share(&Escape::new(&graph, 22, [fire], is_exit))).solve();
        outcome.unwrap().solution.map(|solution| solution.value)
    };
    assert_eq!((seconds(1), seconds(22)), (Some(0), None));
}

#[test]
fn petgraphs_own_traversal_walks_a_field() {
    let field = Field::parse("O.#.\n###.").unwrap();
    let reached = Bfs::new(&field, field.player()).iter(&field);
    let inside: Vec<_> = reached.filter_map(|cell| field.position(cell)).collect();
    assert_eq!(inside, [(0, 0), (0, 1)]);
}
