//! A graph's Bellman equations in `f64`, and value iteration on them.
//!
//! The gains are an argument, one for each edge, since a proof solves one graph with several.

use super::game::{Mover, Score};
use super::graph::{Graph, filled};
use super::meter::Meter;
use crate::runtime::{Account, Halt};

pub(super) struct Equations<'g, V> {
    pub(super) graph: &'g Graph<V>,
    /// The probability of each edge of chance, and 1 for a player's.
    pub(super) shares: Vec<f64>,
}

impl<'g, V: Score> Equations<'g, V> {
    pub(super) fn new(graph: &'g Graph<V>, account: &mut Account) -> Result<Self, Halt> {
        let mut shares = filled(account, graph.targets.len(), 1.0)?;
        for node in (0..graph.len()).filter(|&node| graph.movers[node] == Mover::Chance) {
            let total: f64 = graph.edges(node).map(|edge| graph.odds(edge)).sum();
            graph
                .edges(node)
                .for_each(|edge| shares[edge] = graph.odds(edge) / total);
        }
        Ok(Self { graph, shares })
    }

    /// The first of the best edges at `node`, by `worth`.
    pub(super) fn best(&self, node: usize, worth: impl Fn(usize) -> f64) -> usize {
        let (mover, edges) = (self.graph.movers[node], self.graph.edges(node));
        let better = |best, edge| {
            if mover.prefers(worth(edge), worth(best)) {
                edge
            } else {
                best
            }
        };
        edges.clone().fold(edges.start, better)
    }

    /// Gauss-Seidel sweeps, until no value changes by more than `tolerance` or by more than rounding.
    /// That proves nothing. After `sweeps` of them it gives up, with [`Halt::Pause`].
    pub(super) fn iterate(
        &self,
        gains: &[f64],
        values: &mut [f64],
        tolerance: f64,
        sweeps: usize,
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        let graph = self.graph;
        let max = |a: f64, b: f64| if a > b { a } else { b };
        for _ in 0..sweeps {
            let (mut change, mut largest) = (0.0, 0.0);
            for (node, &mover) in graph.movers.iter().enumerate() {
                if node % 1024 == 0 {
                    meter.poll()?;
                }
                if mover == Mover::Nobody {
                    continue;
                }
                let edges = graph.edges(node);
                let moves = graph.targets[edges.clone()]
                    .iter()
                    .zip(&gains[edges.clone()]);
                let worths = moves.map(|(&target, gain)| gain + values[target as usize]);
                let value = match mover {
                    Mover::Max => worths.fold(f64::MIN, max),
                    Mover::Min => -worths.fold(f64::MIN, |a, b| max(a, -b)),
                    _ => worths
                        .zip(&self.shares[edges])
                        .map(|(worth, share)| worth * share)
                        .sum(),
                };
                change = max(change, (value - values[node]).abs());
                largest = max(largest, value.abs());
                values[node] = value;
            }
            if change <= tolerance + 1e-15 * largest {
                return Ok(());
            }
        }
        Err(Halt::Pause)
    }

    /// Writes the gains of the same game measured from `base`: its values are those under `gains`, less
    /// `base`. All rounding errs toward `side`, 1 or -1, and each node's gains go `slack` further.
    pub(super) fn rebase(
        &self,
        gains: &[f64],
        base: &[f64],
        side: f64,
        slack: impl Fn(usize) -> f64,
        out: &mut [f64],
    ) {
        for node in 0..self.graph.len() {
            let (edges, is_chance) = (
                self.graph.edges(node),
                self.graph.movers[node] == Mover::Chance,
            );
            let terms = if is_chance { edges.len() + 5 } else { 3 };
            let (noise, slack, mut mean) =
                (side * terms as f64 * f64::EPSILON, side * slack(node), 0.0);
            for edge in edges.clone() {
                let step = base[self.graph.target(edge)] - base[node];
                let gain = gains[edge] + step + noise * (gains[edge].abs() + step.abs());
                mean += self.shares[edge] * gain;
                out[edge] = gain + slack;
            }
            // The mean is near 0, so later sums lose far less with it than with its terms.
            if is_chance {
                out[edges].fill(mean + slack);
            }
        }
    }
}
