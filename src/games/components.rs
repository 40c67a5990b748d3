//! Strongly connected components, by Pearce's form of Tarjan's algorithm.
//!
//! petgraph's Tarjan recurses on depth, and its Kosaraju keeps no limit and needs the edges twice.

use super::game::Score;
use super::graph::{Graph, NONE, filled};
use super::meter::Meter;
use crate::runtime::{Account, Halt};

pub(super) struct Components {
    /// The nodes, each component after all that it leads to. Within one they are in postorder, in which
    /// a sweep carries values furthest.
    pub(super) order: Vec<u32>,
    /// For each node, a number that only its component has. It is never [`NONE`].
    pub(super) labels: Vec<u32>,
    _account: Account,
}

/// The components under the edges that `keep` accepts, given with their source.
pub(super) fn components<V: Score>(
    graph: &Graph<V>,
    meter: &mut Meter,
    keep: impl Fn(usize, usize) -> bool,
) -> Result<Components, Halt> {
    let (mut account, mut scratch) = (meter.account.open(), meter.account.open());
    // 0 before a node is seen, then the lowest index that it reaches, and at last a label above all.
    let mut low = filled(&mut account, graph.len(), 0u32)?;
    let (mut order, mut path, mut finished) = (Vec::new(), Vec::new(), Vec::new());
    account.reserve(&mut order, graph.len())?;
    let (mut seen, mut label) = (0, NONE);
    for root in 0..graph.len() {
        let mut found = (low[root] == 0).then_some(root);
        loop {
            meter.poll()?;
            if let Some(node) = found.take() {
                seen += 1;
                low[node] = seen;
                scratch.push(&mut path, (node, seen, graph.edges(node)))?;
            }
            let Some(&mut (node, index, ref mut edges)) = path.last_mut() else {
                break;
            };
            while edges.start < edges.end {
                let target = graph.target(edges.start);
                if keep(node, edges.start) {
                    if low[target] == 0 {
                        found = Some(target);
                        break;
                    }
                    low[node] = low[node].min(low[target]);
                }
                edges.start += 1;
            }
            if found.is_none() {
                path.pop();
                scratch.push(&mut finished, node as u32)?;
                if low[node] == index {
                    let outside = finished
                        .iter()
                        .rposition(|&other| low[other as usize] < index);
                    label -= 1;
                    for member in finished.drain(outside.map_or(0, |last| last + 1)..) {
                        low[member as usize] = label;
                        order.push(member);
                    }
                }
            }
        }
    }
    Ok(Components {
        order,
        labels: low,
        _account: account,
    })
}
