//! Sort four kinds of amphipod into their rooms by way of a hall (Advent of Code 2021, day 23).
//!
//! A state is a struct of 23 bytes, and a move costs from 2 to 11,000.

use smallvec::SmallVec;

use super::Weighted;

const EMPTY: u8 = 4;
const ENERGY: [u32; 4] = [1, 10, 100, 1000];
/// Where one may stop in the hall. Room `r` opens between stops `r + 1` and `r + 2`.
const STOPS: [usize; 7] = [0, 1, 3, 5, 7, 9, 10];

pub struct Amphipods;

impl Amphipods {
    /// The puzzle's own answer for its larger example, which is the start.
    pub const OPTIMUM: u64 = 44_169;
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Burrow {
    hall: [u8; 7],
    /// Each from the door down.
    rooms: [[u8; 4]; 4],
}

impl Burrow {
    fn has_no_strangers(&self, room: usize) -> bool {
        self.rooms[room]
            .iter()
            .all(|&kind| kind == EMPTY || usize::from(kind) == room)
    }

    fn vacancies(&self, room: usize) -> usize {
        self.rooms[room]
            .iter()
            .take_while(|&&kind| kind == EMPTY)
            .count()
    }

    fn is_clear_between(&self, stop: usize, room: usize) -> bool {
        let between = if stop < room + 2 {
            stop + 1..room + 2
        } else {
            room + 2..stop
        };
        self.hall[between].iter().all(|&kind| kind == EMPTY)
    }

    /// Moves an amphipod between a stop and a place in a room, one of which is empty.
    fn swapped(mut self, stop: usize, room: usize, depth: usize) -> (Self, u32) {
        let kind = self.hall[stop].min(self.rooms[room][depth]);
        std::mem::swap(&mut self.hall[stop], &mut self.rooms[room][depth]);
        let steps = STOPS[stop].abs_diff(2 * room + 2) + depth + 1;
        (self, steps as u32 * ENERGY[usize::from(kind)])
    }
}

impl Weighted for Amphipods {
    type State = Burrow;

    fn start(&self) -> Burrow {
        Burrow {
            hall: [EMPTY; 7],
            rooms: [[1, 3, 3, 0], [2, 2, 1, 3], [1, 1, 0, 2], [3, 0, 2, 0]],
        }
    }

    #[inline]
    fn moves<'a>(&'a self, burrow: &Burrow) -> impl Iterator<Item = (Burrow, u32)> + use<'a> {
        let mut moves = SmallVec::<[_; 28]>::new();
        for room in 0..4 {
            let (settled, vacancies) = (burrow.has_no_strangers(room), burrow.vacancies(room));
            let (wanted, depth) = if settled {
                (room as u8, vacancies.wrapping_sub(1))
            } else {
                (EMPTY, vacancies)
            };
            for stop in 0..7 {
                if burrow.hall[stop] == wanted && burrow.is_clear_between(stop, room) {
                    moves.push(burrow.swapped(stop, room, depth));
                }
            }
        }
        moves.into_iter()
    }

    #[inline]
    fn is_goal(&self, burrow: &Burrow) -> bool {
        burrow.rooms == [[0; 4], [1; 4], [2; 4], [3; 4]]
    }
}
