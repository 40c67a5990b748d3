//! Forgetting the doors and players that can no longer matter.
//!
//! Two floods over the open doors carry sets of players. Both are optimistic:
//! they let a door be used again and a player be in many rooms at once. So
//! whatever they rule out is really impossible.

use super::groups::{Groups, Players};
use super::map::Map;
use super::ship::{Doors, OUT, ROOMS, Ship};
use super::state::State;
use crate::bits::ones;

/// `state` without the doors that lead to no escape, and without the players who
/// can pass none of the others. Every occupied room then has an open door out.
pub(super) fn forget_what_cannot_matter(mut state: State, ship: &Ship, groups: &Groups) -> State {
    // Forwards: who might get to each room, and so who might pass each door?
    let mut might_reach = state.crowds();
    let mut might_pass: [Players; Map::MAX_DOORS] = [0; Map::MAX_DOORS];
    let mut pending = state
        .occupied()
        .fold(0, |doors, room| doors | ship.leaving[room]);
    while pending & state.open != 0 {
        // The highest door is the farthest from the exit, so few come up twice.
        let door = (pending & state.open).ilog2() as usize;
        pending ^= 1 << door;
        let link = &ship.doors[door];
        might_pass[door] = groups.passers(link.number, might_reach[link.from]);
        if might_pass[door] & !might_reach[link.to] != 0 {
            might_reach[link.to] |= might_pass[door];
            pending |= ship.leaving[link.to];
        }
    }

    // Backwards: who is of use in each room? That includes players who will
    // never escape, since they may make up a sum for those who will.
    let mut of_use: [Players; ROOMS] = [0; ROOMS];
    of_use[usize::from(OUT)] = Players::MAX;
    let mut useful: Doors = 0;
    let mut pending = ship.entering[usize::from(OUT)];
    while let Some(door) = ones(pending & state.open).next() {
        pending ^= 1 << door;
        let link = &ship.doors[door];
        if might_pass[door] & of_use[link.to] == 0 {
            continue;
        }
        useful |= 1 << door;
        if might_pass[door] & !of_use[link.from] != 0 {
            of_use[link.from] |= might_pass[door];
            pending |= ship.entering[link.from] & !useful;
        }
    }

    state.open = useful;
    for (player, room) in state.rooms.iter_mut().enumerate() {
        if of_use[usize::from(*room)] >> player & 1 == 0 {
            *room = OUT;
        }
    }
    state
}
