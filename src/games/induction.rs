//! Backward induction over a graph's components: each is solved after all that it leads to.
//!
//! Every float comes with a bound on its error, rounding included.

use super::bounds::rounding;
use super::components::components;
use super::end_components::solve_loops;
use super::game::{Mover, Score};
use super::graph::{Graph, NONE, filled};
use super::meter::Meter;
use super::retrograde::retrograde;
use crate::runtime::{Error, Halt};

/// Fills in the values, errors and choices. Returns a node of the first loop that it cannot solve.
pub(super) fn induce<V: Score>(
    graph: &mut Graph<V>,
    meter: &mut Meter,
) -> Result<Option<usize>, Halt> {
    graph.prepare()?;
    let found = components(graph, meter, |_, _| true)?;
    let mut account = meter.account.open();
    let mut places = filled(&mut account, graph.len(), NONE)?;
    let is_same = |a: &u32, b: &u32| found.labels[*a as usize] == found.labels[*b as usize];
    for members in found.order.chunk_by(is_same) {
        meter.poll()?;
        let node = members[members.len() - 1] as usize;
        if members.len() > 1 || graph.edges(node).any(|edge| graph.target(edge) == node) {
            match solve_component(graph, members, &mut places, meter) {
                Err(Halt::Unsuited) => return Ok(Some(node)),
                solved => solved?,
            }
        } else if graph.movers[node] != Mover::Nobody {
            (graph.values[node], graph.errors[node]) = back_up(graph, node)?;
        }
    }
    Ok(None)
}

/// The value of an edge into a solved node, and its error.
#[inline]
fn worth<V: Score>(graph: &Graph<V>, edge: usize) -> Result<(V, f64), Halt> {
    let (gain, target) = (graph.gain(edge), graph.target(edge));
    let (value, error) = (graph.values[target], graph.errors[target]);
    let lost = if V::FLOAT {
        rounding(gain.to_f64(), value.to_f64())
    } else {
        0.0
    };
    match gain.plus(value) {
        Some(sum) => Ok((sum, error + lost.abs())),
        None => Err(Error::Overflow.into()),
    }
}

/// The value and the error of a node whose successors are solved.
fn back_up<V: Score>(graph: &Graph<V>, node: usize) -> Result<(V, f64), Halt> {
    let (mover, edges) = (graph.movers[node], graph.edges(node));
    let (mut value, mut error) = worth(graph, edges.start)?;
    if mover != Mover::Chance || edges.len() == 1 {
        for edge in edges.skip(1) {
            let (mut other, mut doubt) = worth(graph, edge)?;
            if mover.prefers(other, value) {
                (value, error, other, doubt) = (other, doubt, value, error);
            }
            // The worse move counts only as far as it may be the better.
            error = error.max(doubt - (value.to_f64() - other.to_f64()).abs());
        }
        return Ok((value, error));
    }
    let (mut sum, mut total) = (0.0, 0.0);
    for edge in edges.clone() {
        sum += graph.odds(edge) * worth(graph, edge)?.0.to_f64();
        total += graph.odds(edge);
    }
    // Measured from the mean, the rounding is in proportion to the spread and not to the value.
    let (mean, noise) = (sum / total, (edges.len() + 2) as f64 * f64::EPSILON);
    let (mut missed, mut error) = (0.0, 0.0);
    for edge in edges {
        let ((value, doubt), odds) = (worth(graph, edge)?, graph.odds(edge));
        missed += odds * (value.to_f64() - mean);
        error += odds * (doubt + noise * (value.to_f64() - mean).abs());
    }
    if !mean.is_finite() {
        return Err(Error::Overflow.into());
    }
    Ok((V::from_f64(mean), (missed.abs() + error) / total))
}

/// Solves a component as a graph of its own, in which each way out leads to an ending. `places` is all
/// [`NONE`] between calls.
fn solve_component<V: Score>(
    graph: &mut Graph<V>,
    members: &[u32],
    places: &mut [u32],
    meter: &mut Meter,
) -> Result<(), Halt> {
    let nodes = || members.iter().map(|&node| node as usize);
    nodes()
        .zip(0..)
        .for_each(|(node, place)| places[node] = place);
    let (mut part, mut exits, mut has_chance) = (Graph::new(&meter.account), Vec::new(), false);
    for node in nodes() {
        meter.poll()?;
        for edge in graph.edges(node) {
            let (mut place, mut gain) = (places[graph.target(edge)], graph.gain(edge));
            if place == NONE {
                (place, gain) = ((members.len() + exits.len()) as u32, V::ZERO);
                part.account.push(&mut exits, edge)?;
            }
            part.add_edge(place as usize, gain, graph.odds(edge))?;
        }
        has_chance |= graph.movers[node] == Mover::Chance && graph.edges(node).len() > 1;
        part.add_node(graph.movers[node], V::ZERO, 0.0)?;
    }
    for &edge in &exits {
        let (value, error) = worth(graph, edge)?;
        part.add_node(Mover::Nobody, value, error)?;
    }
    part.prepare()?;
    if has_chance || !part.gains.is_empty() {
        solve_loops(&mut part, meter)?;
    } else {
        let mut choices = std::mem::take(&mut part.choices);
        retrograde(&mut part, meter, |node, next| choices[node] = next as u32)?;
        let error = part.errors.iter().copied().fold(0.0, f64::max);
        part.errors.fill(error);
        part.choices = choices;
    }
    for (place, node) in nodes().enumerate() {
        (graph.values[node], graph.errors[node]) = (part.values[place], part.errors[place]);
        graph.choices[node] = match part.choices[place] as usize {
            choice if choice < members.len() => members[choice],
            choice => exits
                .get(choice - members.len())
                .map_or(NONE, |&edge| graph.targets[edge]),
        };
        places[node] = NONE;
    }
    Ok(())
}
