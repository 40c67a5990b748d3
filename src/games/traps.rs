//! Traps: nodes from which a lone player cannot be sure to reach an ending or an end component.
//!
//! If all endless play among them is infinitely bad, the player never enters one, and the other nodes
//! keep a finite value.

use super::end_components::end_components;
use super::game::{Mover, Score};
use super::graph::{Graph, NONE, Predecessors, filled};
use super::induction::induce;
use super::meter::Meter;
use super::proof::prove;
use crate::runtime::Halt;

/// Solves the nodes that are no traps, and gives the others the worst score. It is [`Halt::Unsuited`]
/// if both players move, or node 0 is a trap.
pub(super) fn avoid_traps<V: Score>(graph: &mut Graph<V>, meter: &mut Meter) -> Result<(), Halt> {
    let (player, worst) = match [Mover::Max, Mover::Min].map(|mover| graph.movers.contains(&mover))
    {
        [true, false] => (Mover::Max, f64::MIN),
        [false, true] => (Mover::Min, f64::MAX),
        _ => return Err(Halt::Unsuited),
    };
    let (mut account, nodes) = (meter.account.open(), || 0..graph.len());
    let labels = end_components(graph, player, &mut account, meter)?;
    let mut is_trap = filled(&mut account, graph.len(), false)?;
    let mut back = Predecessors::new(graph, meter, |_, _| true)?;
    loop {
        back.wait(|node| usize::from(!is_trap[node]));
        let is_safe = |&node: &usize| graph.movers[node] == Mover::Nobody || labels[node] != NONE;
        back.attract(nodes().filter(is_safe), meter, |_, _| {})?;
        if !back.waiting.contains(&1) {
            break;
        }
        nodes().for_each(|node| is_trap[node] |= back.waiting[node] == 1);
        back.wait(|node| {
            if graph.movers[node] == player {
                graph.edges(node).len()
            } else {
                1
            }
        });
        back.attract(nodes().filter(|&node| is_trap[node]), meter, |_, _| {})?;
        nodes().for_each(|node| is_trap[node] = back.waiting[node] == 0);
    }
    if is_trap[0] {
        return Err(Halt::Unsuited);
    }
    prove(&mut with_exits(graph, player, &is_trap)?, meter)?;

    // A move into a trap becomes a copy of a safe one, and a trap a loop that gains nothing.
    for node in 0..graph.len() {
        let is_safe = |graph: &Graph<V>, edge| !is_trap[node] && !is_trap[graph.target(edge)];
        let (target, gain) = match graph.edges(node).find(|&edge| is_safe(graph, edge)) {
            Some(edge) => (graph.target(edge), graph.gain(edge)),
            None => (node, V::ZERO),
        };
        for edge in graph.edges(node) {
            if !is_safe(graph, edge) {
                graph.redirect(edge, target, gain)?;
            }
        }
    }
    if induce(graph, meter)?.is_some() {
        return Err(Halt::Unsuited);
    }
    for node in (0..graph.len()).filter(|&node| is_trap[node]) {
        graph.values[node] = V::from_f64(worst);
    }
    Ok(())
}

/// The traps alone, where `player` may give up before each move. A proof of that game shows that
/// endless play is infinitely bad. Node `n` becomes `2n + 2`, after the choice `2n + 1`.
/// The ending is node 0.
fn with_exits<V: Score>(
    graph: &Graph<V>,
    player: Mover,
    is_trap: &[bool],
) -> Result<Graph<V>, Halt> {
    let mut traps = Graph::new(&graph.account);
    traps.add_node(Mover::Nobody, V::ZERO, 0.0)?;
    for (node, &is_trap) in is_trap.iter().enumerate() {
        traps.add_edge(0, V::ZERO, 1.0)?;
        traps.add_edge(2 * node + 2, V::ZERO, 1.0)?;
        traps.add_node(player, V::ZERO, 0.0)?;
        for edge in graph.edges(node).filter(|_| is_trap) {
            traps.add_edge(
                2 * graph.target(edge) + 1,
                graph.gain(edge),
                graph.odds(edge),
            )?;
        }
        traps.add_node(
            if is_trap {
                graph.movers[node]
            } else {
                Mover::Nobody
            },
            V::ZERO,
            0.0,
        )?;
    }
    traps.prepare()?;
    Ok(traps)
}
