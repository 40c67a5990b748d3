//! The rooms as a graph, boiled down to bitmasks for the search.
//!
//! petgraph finds the doors that lie on a way from the start to the exit. They
//! and their rooms are numbered afresh, so that a set of doors is a `u128` and
//! "the open doors out of this room" is one AND.

use petgraph::algo::dijkstra;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::Reversed;

use super::map::Map;
use crate::bits::ones;

/// A set of doors: bit `i` is `Ship::doors[i]`.
pub(super) type Doors = u128;

/// A room's new number. Each room has a door out, so there are no more rooms than doors.
pub(super) type Room = u8;

/// Where those are who have left the game, by the exit or by being forgotten.
pub(super) const OUT: Room = Map::MAX_DOORS as Room;

/// The length of a table with a value for each room, and one for [`OUT`].
pub(super) const ROOMS: usize = OUT as usize + 1;

/// A door that matters.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    /// Its position in the [`Map`].
    pub(super) position: usize,
    pub(super) number: u8,
    pub(super) from: usize,
    pub(super) to: usize,
    /// It and all doors with the same number between the same rooms.
    pub(super) copies: Doors,
}

/// The part of a [`Map`] that matters. The start is room 0.
#[derive(Clone, Debug)]
pub(super) struct Ship {
    /// Nearest the exit first, which is the order in which to try them.
    pub(super) doors: Vec<Link>,
    pub(super) leaving: [Doors; ROOMS],
    pub(super) entering: [Doors; ROOMS],
}

impl Ship {
    pub(super) fn new(map: &Map) -> Ship {
        let (start, exit) = (Some(0), None);
        let edges = map.doors().iter().map(|door| (Some(door.from), door.to));
        let mut graph = DiGraphMap::<_, ()>::from_edges(edges);
        graph.add_node(start);
        graph.add_node(exit);
        let from_start = dijkstra(&graph, start, None, |_| 1_u32);
        let to_exit = dijkstra(Reversed(&graph), exit, None, |_| 1_u32);

        // A door back into its own room moves nobody, so it never helps.
        let mut useful: Vec<_> = map.doors().iter().enumerate().collect();
        useful.retain(|(_, door)| {
            let from = Some(door.from);
            from != door.to && from_start.contains_key(&from) && to_exit.contains_key(&door.to)
        });
        useful.sort_by_key(|(_, door)| (to_exit[&door.to], to_exit[&Some(door.from)], door.from));

        let mut labels: Vec<_> = useful.iter().map(|(_, door)| door.from).collect();
        labels.sort_unstable();
        labels.dedup();
        let room = |label| labels.partition_point(|&lower| lower < label);

        let mut ship = Ship {
            doors: Vec::new(),
            leaving: [0; ROOMS],
            entering: [0; ROOMS],
        };
        for (index, &(position, door)) in useful.iter().enumerate() {
            let copies = useful
                .iter()
                .enumerate()
                .filter(|(_, other)| other.1 == door);
            let link = Link {
                position,
                number: door.number,
                from: room(door.from),
                to: door.to.map_or(OUT.into(), room),
                copies: copies.map(|(copy, _)| 1 << copy).sum(),
            };
            ship.leaving[link.from] |= 1 << index;
            ship.entering[link.to] |= 1 << index;
            ship.doors.push(link);
        }
        ship
    }

    pub(super) fn all_doors(&self) -> Doors {
        (0..self.doors.len()).map(|door| 1 << door).sum()
    }

    /// The `open` doors that lie on some way into `room`.
    pub(super) fn upstream(&self, room: usize, open: Doors) -> Doors {
        let mut found = 0;
        let mut fresh = self.entering[room] & open;
        while fresh != 0 {
            found |= fresh;
            let before = ones(fresh).map(|door| self.entering[self.doors[door].from]);
            fresh = before.fold(0, |all, doors| all | doors) & open & !found;
        }
        found
    }
}
