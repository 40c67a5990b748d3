//! The puzzle as a [`Problem`], on any petgraph graph.
//!
//! The obvious state is (place, second), since the fire moves. But waiting
//! never helps, and [`race`] finds the places that the player reaches in time.
//! What is left is a shortest path through those, so the state is the place
//! alone, and its index in the graph is a ready-made [`Ranking`].

use std::hash::Hash;

use petgraph::visit::{GraphBase, GraphProp, IntoNeighbors, NodeIndexable, Visitable};

use super::flood::{Finish, race};
use super::layer::Layer;
use super::timetable::{NEVER, Timetable};
use crate::puzzles::settings::Settings;
use crate::{Estimate, FewestMoves, Limit, Problem, Ranking, Successors};

/// Outrunning a fire on a graph whose edges each take one second.
///
/// A state is a node, and so is a move: the node to step to.
///
/// ```
/// use statesearch::Search;
/// use statesearch::petgraph::graph::UnGraph;
/// use statesearch::puzzles::wildfire::Escape;
///
/// let mut house = UnGraph::<&str, ()>::default();
/// let [bedroom, hall, kitchen, balcony, ladder, street] =
///     ["bedroom", "hall", "kitchen", "balcony", "ladder", "street"].map(|name| house.add_node(name));
/// house.extend_with_edges([(bedroom, hall), (kitchen, hall), (hall, street)]);
/// house.extend_with_edges([(bedroom, balcony), (balcony, ladder), (ladder, street)]);
///
/// let escape = Escape::new(&house, bedroom, [kitchen], |place| place == street);
/// let route = Search::new(&escape).solve()?.solution.expect("there is a way out");
/// assert_eq!(route.moves, [balcony, ladder, street]);
/// # Ok::<(), statesearch::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Escape<G: GraphBase> {
    graph: G,
    start: G::NodeId,
    safe: Safe,
    /// When the first exit is reached, if one ever is.
    finish: Option<u32>,
    /// The indices of the exits reached then, sorted.
    exits: Vec<usize>,
}

/// What the model remembers of the race, by node index.
#[derive(Clone, Debug)]
enum Safe {
    /// The second at which the player arrives, if that is in time. Only steps
    /// that keep to this timetable are offered. So there are no cycles, and
    /// any route that any strategy finds is survived.
    When(Timetable),
    /// Only whether the player arrives in time. A detour through safe nodes
    /// may still be deadly, so this suits breadth-first search alone, whose
    /// first route is a shortest one. In return it takes one bit a node, and
    /// steps can be undone, which lets the engine drop its parent pointers.
    Whether(Layer),
}

impl<G: IntoNeighbors + NodeIndexable + Visitable> Escape<G> {
    /// The escape from `start` to any exit, while fire spreads from `fires`
    /// along the same edges. Fire never spreads into an exit.
    ///
    /// This floods the graph once, and keeps up to four bytes a node.
    ///
    /// # Panics
    ///
    /// If memory runs out.
    pub fn new(
        graph: G,
        start: G::NodeId,
        fires: impl IntoIterator<Item = G::NodeId, IntoIter: Clone>,
        is_exit: impl Fn(G::NodeId) -> bool,
    ) -> Self {
        Escape::timed(graph, start, fires.into_iter(), is_exit, &Settings::new())
            .expect("the flood fits in memory")
    }

    /// As [`Escape::new`], within the limits of `settings`.
    pub(super) fn timed(
        graph: G,
        start: G::NodeId,
        fires: impl Iterator<Item = G::NodeId> + Clone,
        is_exit: impl Fn(G::NodeId) -> bool,
        settings: &Settings,
    ) -> Result<Self, Limit> {
        let mut arrival = Timetable::new(graph.node_bound(), settings.max_bytes());
        let finish = race(graph, start, fires, is_exit, settings, |node, second| {
            arrival.set(graph.to_index(node), second)
        })?;
        Ok(Escape::after_race(
            graph,
            start,
            Safe::When(arrival),
            finish,
        ))
    }

    /// The same escape in one bit a node: see [`Safe::Whether`].
    pub(super) fn for_bfs(
        graph: G,
        start: G::NodeId,
        fires: impl Iterator<Item = G::NodeId> + Clone,
        is_exit: impl Fn(G::NodeId) -> bool,
        settings: &Settings,
    ) -> Result<Self, Limit> {
        let mut safe = Layer::try_clear(graph.node_bound()).map_err(|_| Limit::Memory)?;
        let finish = race(graph, start, fires, is_exit, settings, |node, _| {
            safe.replace(graph.to_index(node), true);
            Ok(())
        })?;
        Ok(Escape::after_race(
            graph,
            start,
            Safe::Whether(safe),
            finish,
        ))
    }

    /// When the first exit is reached, if one ever is.
    pub(super) fn seconds(&self) -> Option<u32> {
        self.finish
    }

    fn after_race(
        graph: G,
        start: G::NodeId,
        safe: Safe,
        finish: Option<Finish<G::NodeId>>,
    ) -> Self {
        let reached = finish.iter().flat_map(|finish| &finish.exits);
        let mut exits: Vec<_> = reached.map(|&exit| graph.to_index(exit)).collect();
        exits.sort_unstable();
        Escape {
            graph,
            start,
            safe,
            finish: finish.map(|finish| finish.second),
            exits,
        }
    }
}

impl<G> Problem for Escape<G>
where
    G: IntoNeighbors + NodeIndexable + GraphProp + Sync,
    G::NodeId: Eq + Hash + Send + Sync,
{
    type State = G::NodeId;
    type Move = G::NodeId;
    type Objective = FewestMoves;

    fn start(&self) -> G::NodeId {
        self.start
    }

    #[inline]
    fn successors(&self, &here: &G::NodeId, out: &mut Successors<Self>) {
        let from = self.graph.to_index(here);
        self.graph.neighbors(here).for_each(|next| {
            let to = self.graph.to_index(next);
            let in_time = match &self.safe {
                Safe::When(arrival) => {
                    let second = arrival.get(to);
                    second != NEVER && second > arrival.get(from)
                }
                Safe::Whether(safe) => safe.get(to),
            };
            if in_time {
                out.push(next, next);
            }
        });
    }

    #[inline]
    fn is_goal(&self, &here: &G::NodeId) -> bool {
        self.exits.binary_search(&self.graph.to_index(here)).is_ok()
    }

    #[inline]
    fn estimate(&self, &here: &G::NodeId) -> Estimate<u32> {
        match (self.finish, &self.safe) {
            (None, _) => Estimate::DeadEnd,
            // No exit is reached before the finish, whichever way one runs.
            (Some(finish), Safe::When(arrival)) => {
                Estimate::Bound(finish.saturating_sub(arrival.get(self.graph.to_index(here))))
            }
            (Some(_), Safe::Whether(_)) => Estimate::Unknown,
        }
    }

    fn reversible(&self) -> bool {
        matches!(self.safe, Safe::Whether(_)) && !self.graph.is_directed()
    }

    fn ranking(&self) -> Option<impl Ranking<G::NodeId>> {
        Some(NodeIndices(self.graph))
    }
}

/// petgraph's numbering of the nodes, as a ranking.
struct NodeIndices<G>(G);

impl<G: NodeIndexable + Sync> Ranking<G::NodeId> for NodeIndices<G> {
    fn size(&self) -> u64 {
        self.0.node_bound() as u64
    }

    #[inline]
    fn rank(&self, &node: &G::NodeId) -> u64 {
        self.0.to_index(node) as u64
    }

    #[inline]
    fn unrank(&self, rank: u64) -> G::NodeId {
        self.0.from_index(rank as usize)
    }
}
