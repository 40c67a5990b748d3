//! An upper bound on how many players may still escape.
//!
//! It combines two easier games. With the numbers ignored, the doors are pipes
//! that each carry one largest group, and the answer is a maximum flow. With
//! the rooms ignored, those who escape must still form groups for doors 9: of
//! 16 players, whose sum is 136, at most 15 can.

use super::groups::Groups;
use super::map::Map;
use super::ship::{Doors, OUT, Ship};
use super::state::State;
use crate::bits::ones;

pub(super) fn most_who_may_escape(state: &State, ship: &Ship, groups: &Groups) -> u32 {
    let mut flow = Flow {
        ship,
        open: state.open,
        capacity: groups.largest() as u8,
        carried: [0; Map::MAX_DOORS],
        used: 0,
    };
    let crowds = state.crowds();
    let mut total = 0;
    for room in state.occupied() {
        let mut waiting = crowds[room].count_ones() as u8;
        while let sent @ 1.. = flow.send(room, waiting, &mut 0) {
            waiting -= sent;
            total += u32::from(sent);
        }
    }
    groups.most_escaping(!crowds[usize::from(OUT)], total)
}

/// Players on their way to the exit, for Ford and Fulkerson's method.
struct Flow<'a> {
    ship: &'a Ship,
    open: Doors,
    capacity: u8,
    /// By door.
    carried: [u8; Map::MAX_DOORS],
    /// The doors that have ever carried anyone.
    used: Doors,
}

impl Flow<'_> {
    /// Sends up to `players` from `room` to the exit along one path that avoids
    /// the rooms already `seen`, and says how many went. The path may run
    /// backwards through a door, which reroutes players sent earlier.
    fn send(&mut self, room: usize, players: u8, seen: &mut u128) -> u8 {
        if room == OUT.into() {
            return players;
        }
        if players == 0 || *seen >> room & 1 == 1 {
            return 0;
        }
        *seen |= 1 << room;
        for door in ones(self.ship.leaving[room] & self.open) {
            let spare = self.capacity - self.carried[door];
            if let sent @ 1.. = self.send(self.ship.doors[door].to, players.min(spare), seen) {
                self.carried[door] += sent;
                self.used |= 1 << door;
                return sent;
            }
        }
        for door in ones(self.ship.entering[room] & self.used) {
            let back = players.min(self.carried[door]);
            if let sent @ 1.. = self.send(self.ship.doors[door].from, back, seen) {
                self.carried[door] -= sent;
                return sent;
            }
        }
        0
    }
}
