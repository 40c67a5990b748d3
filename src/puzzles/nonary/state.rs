//! Where each player is, and which doors are still open.

use super::groups::Players;
use super::map::Rules;
use super::ship::{Doors, OUT, ROOMS, Room};
use crate::bits::ones;

/// A moment of a [`Game`](super::Game), in 32 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State {
    /// By player, player 1 first.
    pub(super) rooms: [Room; Rules::MAX_PLAYERS as usize],
    pub(super) open: Doors,
}

impl State {
    /// Who is in each room.
    pub(super) fn crowds(&self) -> [Players; ROOMS] {
        let mut crowds = [0; ROOMS];
        for (player, &room) in self.rooms.iter().enumerate() {
            crowds[usize::from(room)] |= 1 << player;
        }
        crowds
    }

    /// The rooms with someone in them, each once.
    pub(super) fn occupied(&self) -> impl Iterator<Item = usize> + use<> {
        let inside = self.rooms.iter().filter(|&&room| room != OUT);
        ones(inside.fold(0_u128, |rooms, room| rooms | 1 << room))
    }
}
