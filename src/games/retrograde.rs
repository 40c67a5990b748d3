//! Retrograde analysis, which solves a graph with neither chance nor gains in linear time.
//!
//! For each player it works back from the best ending to the least. A node takes an ending's score when
//! the winner has one move toward it, or the loser has no other left. What remains is a draw.

use super::game::{Mover, Score};
use super::graph::{Graph, Predecessors};
use super::meter::Meter;
use crate::runtime::Halt;

/// Fills in the values. `decide` gets each node that is not drawn, with the successor that wins soonest
/// or loses latest, after that successor.
pub(super) fn retrograde<V: Score>(
    graph: &mut Graph<V>,
    meter: &mut Meter,
    mut decide: impl FnMut(usize, usize),
) -> Result<(), Halt> {
    let mut back = Predecessors::new(graph, meter, |_, _| true)?;
    for winner in [Mover::Max, Mover::Min] {
        let (mut account, mut endings) = (meter.account.open(), Vec::new());
        for (node, &mover) in graph.movers.iter().enumerate() {
            let value = graph.values[node];
            back.waiting[node] = match mover {
                _ if value != V::ZERO => 0,
                _ if mover == winner => 1,
                _ => graph.edges(node).len() as u32,
            };
            if mover == Mover::Nobody && winner.prefers(value, V::ZERO) {
                account.push(&mut endings, (winner.order(value), node))?;
            }
        }
        endings.sort_unstable();
        for equal in endings.chunk_by(|a, b| a.0 == b.0) {
            back.attract(equal.iter().map(|ending| ending.1), meter, |node, next| {
                graph.values[node] = graph.values[next];
                decide(node, next);
            })?;
        }
    }
    Ok(())
}
