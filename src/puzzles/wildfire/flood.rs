//! The race between the player and the fire, run once before the search.
//!
//! A node is *safe* if the player can be there strictly before the fire. Every
//! node on a shortest way to a safe node is safe too: had the fire got to one
//! of them in time, it could have followed the same way and arrived in time.
//!
//! So neither side gains by crossing ground that the other took first, and one
//! flood with two fronts settles every node. The fire's front moves first in
//! each second, since it wins ties.

use std::mem;

use petgraph::visit::{IntoNeighbors, VisitMap, Visitable};

use crate::Limit;
use crate::puzzles::lookout::Lookout;
use crate::puzzles::settings::Settings;

/// The end of a race that the player survives.
pub(super) struct Finish<N> {
    /// When the player can first be at an exit.
    pub(super) second: u32,
    /// The exits that are reached in that second.
    pub(super) exits: Vec<N>,
}

/// Calls `safe(node, second)` for each safe node, with the player's earliest
/// arrival, up to the second in which an exit is reached.
pub(super) fn race<G: IntoNeighbors + Visitable>(
    graph: G,
    start: G::NodeId,
    fires: impl Iterator<Item = G::NodeId> + Clone,
    is_exit: impl Fn(G::NodeId) -> bool,
    settings: &Settings,
    mut safe: impl FnMut(G::NodeId, u32) -> Result<(), Limit>,
) -> Result<Option<Finish<G::NodeId>>, Limit> {
    let mut ground = Ground {
        graph,
        taken: graph.visit_map(),
        lookout: Lookout::new(settings),
    };
    for fire in fires.clone() {
        ground.lookout.step()?;
        ground.taken.visit(fire);
    }
    let mut player = Vec::from_iter(ground.taken.visit(start).then_some(start));

    // Most of a field may burn at the start, so those nodes are never listed.
    let burns = |node| !is_exit(node);
    let mut fire = Vec::new();
    ground.spread(fires, burns, &mut fire)?;

    let mut front = Vec::new();
    let mut second = 0;
    while !player.is_empty() {
        for &node in &player {
            safe(node, second)?;
        }
        if player.iter().any(|&node| is_exit(node)) {
            player.retain(|&node| is_exit(node));
            let exits = player;
            return Ok(Some(Finish { second, exits }));
        }
        // The fire has already made its move for the coming second.
        second += 1;
        mem::swap(&mut front, &mut player);
        ground.spread(front.drain(..), |_| true, &mut player)?;
        mem::swap(&mut front, &mut fire);
        ground.spread(front.drain(..), burns, &mut fire)?;
    }
    Ok(None)
}

/// The graph, and which of its nodes either side has taken.
struct Ground<'a, G: Visitable> {
    graph: G,
    taken: G::Map,
    lookout: Lookout<'a>,
}

impl<G: IntoNeighbors + Visitable> Ground<'_, G> {
    /// Takes the free neighbours of `front` that it `enters`, and adds them to `next`.
    #[inline]
    fn spread(
        &mut self,
        front: impl Iterator<Item = G::NodeId>,
        enters: impl Fn(G::NodeId) -> bool,
        next: &mut Vec<G::NodeId>,
    ) -> Result<(), Limit> {
        let mut has_room = true;
        for node in front {
            self.lookout.step()?;
            self.graph.neighbors(node).for_each(|neighbor| {
                if !self.taken.is_visited(&neighbor) && enters(neighbor) {
                    self.taken.visit(neighbor);
                    match next.try_reserve(1) {
                        Ok(()) => next.push(neighbor),
                        Err(_) => has_room = false,
                    }
                }
            });
            if !has_room {
                return Err(Limit::Memory);
            }
        }
        Ok(())
    }
}
