//! The values of a tiny game, by playing every strategy of Max against every one of Min.

use statesearch::games::Turn;

/// The most nodes that a game may have.
const MOST: usize = 6;

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub next: usize,
    pub gain: f64,
    pub odds: f64,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub turn: Turn<f64>,
    pub edges: Vec<Edge>,
}

/// Each way to leave `player` one move at every turn.
fn strategies(game: &[Node], player: Turn<f64>) -> Vec<Vec<Node>> {
    let mut all = vec![game.to_vec()];
    for (at, node) in game
        .iter()
        .enumerate()
        .filter(|(_, node)| node.turn == player)
    {
        let fix = |game: &Vec<Node>, edge: Edge| {
            let mut game = game.clone();
            game[at].edges = vec![edge];
            game
        };
        let fixed = all
            .iter()
            .flat_map(|game| node.edges.iter().map(move |&edge| fix(game, edge)));
        all = fixed.collect();
    }
    all
}

/// The mean of all that is gained from each node of a game without choices. It is NaN if undefined.
fn totals(chain: &[Node]) -> Vec<f64> {
    let nodes = || 0..chain.len();
    let mut shares = [[0.0; MOST]; MOST];
    let mut sums = [0.0; MOST];
    let mut reach: Vec<u32> = nodes().map(|at| 1 << at).collect();
    for (at, node) in chain.iter().enumerate() {
        if let Turn::Over(score) = node.turn {
            sums[at] = score;
        }
        let total: f64 = node.edges.iter().map(|edge| edge.odds).sum();
        for edge in &node.edges {
            shares[at][edge.next] += edge.odds / total;
            sums[at] += edge.gain * edge.odds / total;
            reach[at] |= 1 << edge.next;
        }
    }
    // Each round doubles the number of moves.
    for _ in 0..30 {
        let (before, gained) = (shares, sums);
        shares = [[0.0; MOST]; MOST];
        for (at, via) in nodes().flat_map(|at| nodes().map(move |via| (at, via))) {
            sums[at] += before[at][via] * gained[via];
            shares[at] =
                std::array::from_fn(|to| shares[at][to] + before[at][via] * before[via][to]);
        }
    }
    for (via, at) in nodes().flat_map(|via| nodes().map(move |at| (via, at))) {
        reach[at] |= reach[via] * (reach[at] >> via & 1);
    }
    let reached = |at: usize| {
        nodes()
            .filter(|to| reach[at] >> to & 1 == 1)
            .collect::<Vec<_>>()
    };
    let endless = |at: usize| {
        let recurs = reached(at).iter().all(|&to| reach[to] == reach[at]);
        match recurs && chain[at].edges.iter().any(|edge| edge.gain != 0.0) {
            false => 0.0,
            true if sums[at].abs() < 1e3 => f64::NAN,
            true => sums[at] * f64::INFINITY,
        }
    };
    nodes()
        .map(|at| sums[at] + reached(at).into_iter().map(endless).sum::<f64>())
        .collect()
}

/// What `player` can be sure of at each node, where an undefined total counts as `undefined`.
pub fn assured(game: &[Node], player: Turn<f64>, undefined: f64) -> Vec<f64> {
    let (opponent, side) = match player {
        Turn::Max => (Turn::Min, 1.0),
        _ => (Turn::Max, -1.0),
    };
    let mut best = vec![f64::NEG_INFINITY; game.len()];
    for strategy in strategies(game, player) {
        let mut worst = vec![f64::INFINITY; game.len()];
        for reply in strategies(&strategy, opponent) {
            for (worst, total) in worst.iter_mut().zip(totals(&reply)) {
                *worst = worst.min(side * if total.is_nan() { undefined } else { total });
            }
        }
        best = best
            .iter()
            .zip(worst)
            .map(|(best, worst)| best.max(worst))
            .collect();
    }
    best.iter().map(|best| side * best).collect()
}
