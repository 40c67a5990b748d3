//! Policy iteration, for loops that end too seldom for value iteration.
//!
//! A policy is evaluated by eliminating one node after another, after Grassmann, Taksar and Heyman: the
//! chance of leaving a node is the sum of its ways out, never 1 less the chance of staying.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fxhash::FxHashMap;

use super::equations::Equations;
use super::game::{Mover, Score};
use super::graph::{Predecessors, filled};
use super::meter::Meter;
use crate::runtime::Halt;

/// About what an entry of a row takes, with its source and the spare room of both.
const ENTRY_BYTES: u64 = 48;

/// The equation of a node, over the nodes that are not yet eliminated.
#[derive(Clone, Default)]
struct Row {
    shares: FxHashMap<u32, f64>,
    /// The chance of an ending, and the mean of what is gained on the way to one or to another node.
    ending: f64,
    gain: f64,
    /// The rows that have had a share for this node, and how many still do.
    sources: Vec<u32>,
    degree: usize,
}

/// Improves the policy that `values` suggest until it is the best, and writes its values. It is
/// [`Halt::Unsuited`] if a policy never ends, and [`Halt::Pause`] when `budget` is spent. Only the
/// first policy can be made to end, if it `may_repair` that.
pub(super) fn iterate_policies<V: Score>(
    equations: &Equations<V>,
    gains: &[f64],
    values: &mut [f64],
    budget: &mut usize,
    may_repair: bool,
    meter: &mut Meter,
) -> Result<(), Halt> {
    let (graph, mut account) = (equations.graph, meter.account.open());
    let worth = |values: &[f64], edge: usize| gains[edge] + values[graph.target(edge)];
    let mut policy = filled(&mut account, graph.len(), 0)?;
    for (node, edge) in policy.iter_mut().enumerate() {
        *edge = equations.best(node, |edge| worth(values, edge));
    }
    make_proper(equations, &mut policy, may_repair, meter)?;
    // Rounding could keep a policy changing for ever. The proof judges the last one.
    for _ in 0..graph.len() + 100 {
        evaluate(equations, gains, &policy, values, budget, meter)?;
        let open = (0..graph.len()).filter(|&node| graph.movers[node] != Mover::Nobody);
        let noise = 1e-14 * open.fold(0.0, |most, node| values[node].abs().max(most));
        // Max changes only when Min has a best reply, after Hoffman and Karp.
        let has_changed = [Mover::Min, Mover::Max].into_iter().any(|player| {
            let mut has_changed = false;
            for node in (0..graph.len()).filter(|&node| graph.movers[node] == player) {
                let best = equations.best(node, |edge| worth(values, edge));
                if (worth(values, best) - worth(values, policy[node])).abs() > noise {
                    (policy[node], has_changed) = (best, true);
                }
            }
            has_changed
        });
        if !has_changed {
            break;
        }
    }
    Ok(())
}

/// Turns the nodes that `policy` keeps from every ending toward one, or is [`Halt::Unsuited`].
fn make_proper<V: Score>(
    equations: &Equations<V>,
    policy: &mut [usize],
    may_repair: bool,
    meter: &mut Meter,
) -> Result<(), Halt> {
    let graph = equations.graph;
    let is_played = |node: usize, edge| graph.movers[node] == Mover::Chance || policy[node] == edge;
    let mut played = Predecessors::new(graph, meter, is_played)?;
    let endings = (0..graph.len()).filter(|&node| graph.movers[node] == Mover::Nobody);
    played.attract(endings, meter, |_, _| {})?;
    if !played.waiting.contains(&1) {
        return Ok(());
    }
    if !may_repair || !played.waiting.contains(&0) {
        return Err(Halt::Unsuited);
    }
    let mut all = Predecessors::new(graph, meter, |_, _| true)?;
    all.attract(
        (0..graph.len()).filter(|&node| played.waiting[node] == 0),
        meter,
        |node, next| {
            policy[node] = graph
                .edges(node)
                .find(|&edge| graph.target(edge) == next)
                .unwrap_or(0);
        },
    )
}

fn evaluate<V: Score>(
    equations: &Equations<V>,
    gains: &[f64],
    policy: &[usize],
    values: &mut [f64],
    budget: &mut usize,
    meter: &mut Meter,
) -> Result<(), Halt> {
    let (graph, mut account) = (equations.graph, meter.account.open());
    let mut rows = filled(&mut account, graph.len(), Row::default())?;
    let mut order = Vec::new();
    account.reserve(&mut order, graph.len())?;
    // For the queue, and for the least size of a row's lists.
    account.charge(3 * ENTRY_BYTES * graph.len() as u64)?;
    let mut add = |rows: &mut [Row], from: usize, to: u32, share: f64| {
        *budget = budget.checked_sub(1).ok_or(Halt::Pause)?;
        // A share for itself only repeats the row.
        if from != to as usize {
            let shares = &mut rows[from].shares;
            let before = shares.len();
            *shares.entry(to).or_default() += share;
            if shares.len() > before {
                account.charge(ENTRY_BYTES)?;
                rows[to as usize].sources.push(from as u32);
                rows[to as usize].degree += 1;
            }
        }
        Ok::<(), Halt>(())
    };

    let nodes = (0..graph.len()).filter(|&node| graph.movers[node] != Mover::Nobody);
    for node in nodes.clone() {
        meter.poll()?;
        let is_chance = graph.movers[node] == Mover::Chance;
        for edge in if is_chance {
            graph.edges(node)
        } else {
            policy[node]..policy[node] + 1
        } {
            let (target, share) = (graph.target(edge), equations.shares[edge]);
            rows[node].gain += share * gains[edge];
            if graph.movers[target] == Mover::Nobody {
                rows[node].ending += share;
                rows[node].gain += share * values[target];
            } else {
                add(&mut rows, node, target as u32, share)?;
            }
        }
    }

    // Markowitz's order: next is a node whose elimination adds few entries.
    let cost = |row: &Row| row.degree * row.shares.len();
    let mut queue: BinaryHeap<_> = nodes
        .map(|node| Reverse((cost(&rows[node]), node)))
        .collect();
    while let Some(Reverse((queued, node))) = queue.pop() {
        meter.poll()?;
        if cost(&rows[node]) > queued {
            queue.push(Reverse((cost(&rows[node]), node)));
            continue;
        }
        let mut row = std::mem::take(&mut rows[node]);
        let leaving = row.ending + row.shares.values().sum::<f64>();
        if leaving == 0.0 {
            return Err(Halt::Unsuited);
        }
        let shares: Vec<_> = row
            .shares
            .drain()
            .map(|(to, share)| (to, share / leaving))
            .collect();
        shares
            .iter()
            .for_each(|&(to, _)| rows[to as usize].degree -= 1);
        for source in row.sources.iter().map(|&source| source as usize) {
            meter.poll()?;
            if let Some(weight) = rows[source].shares.remove(&(node as u32)) {
                rows[source].ending += weight * (row.ending / leaving);
                rows[source].gain += weight * (row.gain / leaving);
                for &(to, share) in &shares {
                    add(&mut rows, source, to, weight * share)?;
                }
            }
        }
        order.push((node, row.gain / leaving, shares));
    }
    for (node, gain, shares) in order.into_iter().rev() {
        values[node] = shares
            .iter()
            .fold(gain, |sum, &(to, share)| sum + share * values[to as usize]);
    }
    Ok(())
}
