//! The game as a [`Problem`].
//!
//! A [`State`] says where each player is and which doors are still open. A move
//! takes a group through a door, and gains the group's size if that is an exit.
//! The players may stop at any time, so every state is a goal. Each move closes
//! a door, so there are no cycles.
//!
//! That alone is a correct model. Four things make it small:
//!
//! 1. Doors and players that can no longer matter are forgotten
//!    ([`super::forget`]), so states that differ only in them become one.
//! 2. Players 1 and 10, 2 and 11 and so on are *twins*: no door tells them
//!    apart. [`Game::canonical`] merges states in which twins trade places.
//! 3. Moves that do not affect each other are tried in one order only
//!    ([`Game::next_to_decide`]).
//! 4. A bound on who may still escape ([`super::bound`]) lets the search drop
//!    every state that cannot beat the best plan so far.

use super::bound::most_who_may_escape;
use super::forget::forget_what_cannot_matter;
use super::groups::{Groups, Players};
use super::map::{Map, Rules};
use super::passage::Passage;
use super::ship::{Doors, OUT, Room, Ship};
use super::state::State;
use crate::bits::ones;
use crate::{Estimate, MaxGain, Problem, Successors};

/// A player's twin has a number this much higher.
const TWIN: usize = 9;

/// The Nonary Game on one map, for a search of your own. Its value is the
/// number of players who escape.
///
/// Plans that differ only in the order of independent moves, or in which of two
/// equal doors or players they use, appear once.
///
/// ```
/// use statesearch::Search;
/// use statesearch::puzzles::nonary::{Game, Map, Rules};
///
/// let game = Game::new(&Map::parse("[[9,0,-1]]")?, &Rules::default());
/// let best = Search::new(&game).solve()?.solution.expect("every state is a goal");
/// assert_eq!(best.value, 5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Game {
    ship: Ship,
    groups: Groups,
}

/// A move of a [`Game`]: a group passes a door, or some doors are given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move(Action);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Action {
    Pass { door: u8, group: Players },
    GiveUp,
}

impl Move {
    /// What the players do, if anything. A plan is its moves' passages.
    pub fn passage(self) -> Option<Passage> {
        let Action::Pass { door, group } = self.0 else {
            return None;
        };
        Some(Passage {
            door: door.into(),
            players: ones(group).map(|bit| bit as u32 + 1).collect(),
        })
    }
}

impl Game {
    /// The game on `map` under `rules`.
    pub fn new(map: &Map, rules: &Rules) -> Game {
        Game {
            ship: Ship::new(map),
            groups: Groups::new(rules),
        }
    }

    /// A few doors such that a best plan either begins with one of them or uses none.
    ///
    /// Any set will do that holds, with a door, all open doors into the room in
    /// front of it. For take the first move of a plan through one of the set.
    /// No earlier move can have brought its group there, so the group is there
    /// now, takes no part in those moves, and may as well go first.
    ///
    /// On a map without cycles the set is one door, and the search becomes
    /// dynamic programming over the doors, from the start to the exit.
    fn next_to_decide(&self, state: &State) -> Option<Doors> {
        let Ship { doors, leaving, .. } = &self.ship;
        let candidates = state.occupied().map(|room| {
            let first_out = (leaving[room] & state.open).trailing_zeros() as usize;
            (self.ship.upstream(room, state.open), first_out)
        });
        let (upstream, door) =
            candidates.min_by_key(|&(upstream, door)| (upstream.count_ones(), door))?;
        // The doors out of a cycle could wait. But offering them at once finds
        // good plans early, and those prune more than the waiting would.
        let beside = ones(upstream).map(|other| leaving[doors[other].from]);
        Some(beside.fold(doors[door].copies, |all, some| all | some) & state.open)
    }

    fn tidied(&self, state: State) -> State {
        forget_what_cannot_matter(state, &self.ship, &self.groups)
    }
}

impl Problem for Game {
    type State = State;
    type Move = Move;
    type Objective = MaxGain<u32>;

    fn start(&self) -> State {
        let mut rooms = [OUT; Rules::MAX_PLAYERS as usize];
        for player in ones(self.groups.everyone()) {
            rooms[player] = 0;
        }
        let open = self.ship.all_doors();
        self.tidied(State { rooms, open })
    }

    fn successors(&self, state: &State, out: &mut Successors<Self>) {
        let Some(deciding) = self.next_to_decide(state) else {
            return;
        };
        let crowds = state.crowds();
        for index in ones(deciding) {
            let link = self.ship.doors[index];
            // Of equal doors, the first open one stands for all.
            if (link.copies & state.open).trailing_zeros() as usize != index {
                continue;
            }
            let crowd = crowds[link.from];
            for group in self.groups.passing(link.number, crowd) {
                // Of twins in one room, the lower goes first.
                if group >> TWIN & crowd & !group != 0 {
                    continue;
                }
                let mut next = *state;
                next.open ^= 1 << index;
                for player in ones(group) {
                    next.rooms[player] = link.to as Room;
                }
                let door = link.position as u8;
                let escaped = if link.to == OUT.into() {
                    group.count_ones()
                } else {
                    0
                };
                out.push(
                    Move(Action::Pass { door, group }),
                    self.tidied(next),
                    escaped,
                );
            }
        }

        let open = state.open & !deciding;
        if open != 0 {
            out.push(
                Move(Action::GiveUp),
                self.tidied(State { open, ..*state }),
                0,
            );
        }
    }

    fn is_goal(&self, _: &State) -> bool {
        true
    }

    fn estimate(&self, state: &State) -> Estimate<u32> {
        Estimate::Bound(most_who_may_escape(state, &self.ship, &self.groups))
    }

    /// Gives the lower twin the lower room. A player who does not exist is
    /// `OUT`, the highest room, and so is never swapped in.
    fn canonical(&self, mut state: State) -> State {
        for player in 0..state.rooms.len() - TWIN {
            if state.rooms[player] > state.rooms[player + TWIN] {
                state.rooms.swap(player, player + TWIN);
            }
        }
        state
    }
}
