//! End components: nodes among which a player can stay for ever at no loss, whatever chance does.
//!
//! There the equations of a game have many solutions, and a move can keep the value and get nowhere.
//! But the player can reach any member from any other. So all take the value of one new node, which
//! has every way out, and an ending of 0 for staying.

use super::components::components;
use super::game::{Mover, Score};
use super::graph::{Graph, NONE, Predecessors, filled};
use super::meter::Meter;
use super::proof::prove;
use crate::runtime::{Account, Halt};

/// Fills in the values, errors and choices of a graph with chance or gains, or is [`Halt::Unsuited`].
pub(super) fn solve_loops<V: Score>(graph: &mut Graph<V>, meter: &mut Meter) -> Result<(), Halt> {
    for player in [Mover::Max, Mover::Min] {
        let mut account = meter.account.open();
        let labels = end_components(graph, player, &mut account, meter)?;
        if labels.iter().any(|&label| label != NONE) {
            return solve_merged(graph, player, &labels, meter);
        }
    }
    prove(graph, meter)
}

/// Whether `edge` stays within the end component of `node`, at no loss to `player`.
#[inline]
fn stays<V: Score>(
    graph: &Graph<V>,
    player: Mover,
    labels: &[u32],
    node: usize,
    edge: usize,
) -> bool {
    labels[node] != NONE
        && labels[graph.target(edge)] == labels[node]
        && !player.prefers(V::ZERO, graph.gain(edge))
}

/// Labels the members of each maximal end component alike, and the other nodes [`NONE`].
pub(super) fn end_components<V: Score>(
    graph: &Graph<V>,
    player: Mover,
    account: &mut Account,
    meter: &mut Meter,
) -> Result<Vec<u32>, Halt> {
    let mut labels = filled(account, graph.len(), 0)?;
    let mut leavers = Vec::new();
    for round in 0.. {
        let stays = |node, edge| stays(graph, player, &labels, node, edge);
        let mut back = Predecessors::new(graph, meter, stays)?;
        for node in (0..graph.len()).filter(|&node| labels[node] != NONE) {
            let staying = graph.edges(node).filter(|&edge| stays(node, edge)).count();
            back.waiting[node] = match graph.movers[node] {
                Mover::Chance => u32::from(staying == graph.edges(node).len()),
                mover if mover == player => staying as u32,
                _ => 0,
            };
            if back.waiting[node] == 0 {
                account.push(&mut leavers, node)?;
            }
        }
        if leavers.is_empty() && round > 0 {
            break;
        }
        leavers.iter().for_each(|&node| labels[node] = NONE);
        back.attract(leavers.drain(..), meter, |node, _| labels[node] = NONE)?;
        if labels.iter().all(|&label| label == NONE) {
            break;
        }
        let split = components(graph, meter, |node, edge| {
            self::stays(graph, player, &labels, node, edge)
        })?;
        for (label, &new) in labels.iter_mut().zip(&split.labels) {
            *label = if *label == NONE { NONE } else { new };
        }
    }
    Ok(labels)
}

fn solve_merged<V: Score>(
    graph: &mut Graph<V>,
    player: Mover,
    labels: &[u32],
    meter: &mut Meter,
) -> Result<(), Halt> {
    let (len, mut merged) = (graph.len(), Graph::new(&meter.account));
    let mut members = Vec::new();
    merged.account.reserve(&mut members, len)?;
    members.extend((0..len).filter(|&node| labels[node] != NONE));
    members.sort_unstable_by_key(|&node| (labels[node], node));
    let groups = || {
        members
            .chunk_by(|&a, &b| labels[a] == labels[b])
            .zip(len + 1..)
    };
    let mut hubs = filled(&mut merged.account, len, NONE)?;
    for (group, hub) in groups() {
        group.iter().for_each(|&node| hubs[node] = hub as u32);
    }

    for (node, &hub) in hubs.iter().enumerate() {
        meter.poll()?;
        if hub == NONE {
            for edge in graph.edges(node) {
                merged.add_edge(graph.target(edge), graph.gain(edge), graph.odds(edge))?;
            }
        } else {
            merged.add_edge(hub as usize, V::ZERO, 1.0)?;
        }
        merged.add_node(graph.movers[node], graph.values[node], graph.errors[node])?;
    }
    merged.add_node(Mover::Nobody, V::ZERO, 0.0)?;
    for (group, _) in groups() {
        merged.add_edge(len, V::ZERO, 1.0)?;
        for &node in group {
            for edge in graph.edges(node) {
                if !stays(graph, player, labels, node, edge) {
                    merged.add_edge(graph.target(edge), graph.gain(edge), 1.0)?;
                } else if graph.gain(edge) != V::ZERO {
                    // The player can gain this again and again.
                    return Err(Halt::Unsuited);
                }
            }
        }
        merged.add_node(player, V::ZERO, 0.0)?;
    }
    merged.prepare()?;
    // It has no end component of this player, so the calls nest twice at most.
    solve_loops(&mut merged, meter)?;
    graph.values.copy_from_slice(&merged.values[..len]);
    graph.errors.copy_from_slice(&merged.errors[..len]);
    graph.choices.copy_from_slice(&merged.choices[..len]);

    // One member takes the hub's way out, and the others head for that member.
    let mut back = Predecessors::new(graph, meter, |node, edge| {
        stays(graph, player, labels, node, edge)
    })?;
    for (group, hub) in groups() {
        let mut way = None;
        for (node, edge) in group
            .iter()
            .flat_map(|&node| graph.edges(node).map(move |edge| (node, edge)))
        {
            let is_inside = stays(graph, player, labels, node, edge);
            let is_chosen = merged.choices[hub]
                == if is_inside {
                    len as u32
                } else {
                    graph.targets[edge]
                };
            if is_chosen
                && way.is_none_or(|(_, best)| player.prefers(graph.gain(edge), graph.gain(best)))
            {
                way = Some((node, edge));
            }
        }
        let (node, edge) = way.expect("the hub has chosen a member's edge");
        graph.choices[node] = graph.targets[edge];
        back.attract([node], meter, |node, next| {
            graph.choices[node] = next as u32
        })?;
    }
    Ok(())
}
