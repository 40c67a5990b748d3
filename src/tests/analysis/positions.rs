//! Building the graph, and what it says of single states.

use std::time::Duration;

use statesearch::{CancelToken, Error, FewestMoves, Limit, MinCost, Search, Strategy};

use super::{endless, graph_of};
use crate::models::table::{Table, at, named};

fn forked() -> Table<MinCost<u32>> {
    Table::lettered(&[
        ("SD", 1),
        ("SA", 1),
        ("SG", 9),
        ("AG", 2),
        ("DE", 1),
        ("GH", 1),
        ("HS", 4),
    ])
}

#[test]
fn each_state_has_its_distance_and_best_move() {
    let graph = graph_of(&forked());
    let at = |letter| {
        (
            graph.distance(&at(letter)),
            graph.best_move(&at(letter)).copied(),
        )
    };
    assert_eq!(at('S'), (Some(3), Some(1)));
    assert_eq!(at('G'), (Some(0), None));
    assert_eq!([at('D'), at('Z')], [(None, None); 2]);
    assert_eq!(named(&graph.dead_ends().copied().collect::<Vec<_>>()), "DE");
    let hardest = graph.hardest_start().unwrap().unwrap();
    assert_eq!(
        (hardest.value, named(&hardest.states).as_str()),
        (7, "HSAG")
    );
}

#[test]
fn the_graph_is_an_ordinary_petgraph_graph() {
    let graph = graph_of(&forked());
    let [start, goal] = ['S', 'G'].map(|letter| graph.node(&at(letter)).unwrap());
    let graph = graph.into_petgraph();
    let costs = statesearch::petgraph::algo::dijkstra(&graph, start, None, |edge| edge.weight().1);
    assert_eq!(
        (graph.node_count(), graph.edge_count(), costs[&goal]),
        (6, 7, 3)
    );
}

#[test]
fn no_start_means_no_solution() {
    let graph = Search::new(&forked()).starts([]).graph().unwrap();
    assert_eq!(
        (graph.optimum(), graph.count_optimal().unwrap()),
        (None, 0u8.into())
    );
    assert_eq!(graph.hardest_start().unwrap(), None);
    assert_eq!(
        graph.optimal_solutions().count() + graph.best_solutions(3).unwrap().len(),
        0
    );
}

#[test]
fn every_limit_stops_an_endless_graph() {
    let (tree, token) = (endless(), CancelToken::new());
    let canceller = token.clone();
    let cancelled = Search::new(&tree)
        .cancel_token(token)
        .on_progress(Duration::from_millis(5), move |_| canceller.cancel());
    for (search, limit) in [
        (Search::new(&tree).state_limit(100), Limit::States),
        (Search::new(&tree).memory_limit(1 << 20), Limit::Memory),
        (
            Search::new(&tree).time_limit(Duration::from_millis(30)),
            Limit::Time,
        ),
        (cancelled, Limit::Cancelled),
    ] {
        assert!(matches!(search.graph(), Err(Error::Stopped(found)) if found == limit));
    }
}

#[test]
fn a_depth_limit_makes_an_endless_graph_finite() {
    assert_eq!(
        Search::new(&endless())
            .depth_limit(3)
            .graph()
            .unwrap()
            .state_count(),
        15
    );
    assert_eq!(
        Search::new(&endless())
            .depth_limit(0)
            .graph()
            .unwrap()
            .state_count(),
        1
    );
}

#[test]
fn failures_and_needless_options_are_errors() {
    let mut table = forked();
    assert!(matches!(
        Search::new(&table).strategy(Strategy::Dfs).graph(),
        Err(Error::Unsupported(_))
    ));
    table.failing = Some(at('E'));
    assert_eq!(
        Search::new(&table).graph().unwrap_err().to_string(),
        "the map is torn"
    );
    let nan = Table::<MinCost<f64>>::lettered(&[("SG", f64::NAN)]);
    assert!(matches!(Search::new(&nan).graph(), Err(Error::Model(_))));
}

#[test]
fn dot_marks_the_optimal_path_alone() {
    let dot = graph_of(&forked()).to_dot_with(|&state| named(&[state]), |&mv| mv);
    let marked: Vec<_> = dot
        .lines()
        .filter(|line| line.contains("penwidth"))
        .collect();
    let labels: Vec<_> = marked
        .iter()
        .map(|line| line.split('"').nth(1).unwrap())
        .collect();
    assert_eq!(labels, ["S", "A", "G", "1 (1)", "0 (2)"]);
}

#[test]
fn dot_labels_stay_text() {
    let dot = graph_of(&Table::<FewestMoves>::new(1, [], &[0]))
        .to_dot_with(|_| "\"]; x -> y \\N &lt; <b>\n\r\\", |_| "");
    assert!(
        dot.contains(r#"[label="\"]; x -> y \\N &amp;lt; <b>\n \\", "#),
        "{dot}"
    );
}
