//! What is given: the doors, and the rules for passing them.

use std::ops::RangeInclusive;

/// The doors of a ship, in the order in which they were listed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map {
    pub(super) doors: Vec<Door>,
}

impl Map {
    /// The most doors that a map may have: one bit each in a `u128`.
    pub const MAX_DOORS: usize = 128;

    /// The longest input to read.
    pub const MAX_BYTES: u64 = 16 << 20;

    /// The doors. A plan names them by their position here.
    pub fn doors(&self) -> &[Door] {
        &self.doors
    }
}

/// A one-way door that one group can pass, once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Door {
    /// From 1 to 9: what the group must sum to, modulo 9.
    pub number: u8,
    /// The room in front of it. Everyone starts in room 0.
    pub from: u64,
    /// The room behind it, or `None` for the exit, which is behind every door 9.
    pub to: Option<u64>,
}

/// How many play, and how many may pass a door together.
///
/// The default is the original game: 9 players, in groups of 3 to 5.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rules {
    players: u32,
    group: RangeInclusive<u32>,
}

/// Rules that [`Rules::new`] refuses.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RulesError {
    /// Too few or too many players.
    #[error("found {0} players, expected 3 to {max}", max = Rules::MAX_PLAYERS)]
    Players(u32),
    /// Group sizes that include 0, or run backwards.
    #[error("found groups of {0} to {1}, expected sizes from 1 up, the smaller first")]
    Group(u32, u32),
}

impl Rules {
    /// The most players: one bit each in a `u16`.
    pub const MAX_PLAYERS: u32 = 16;

    /// Players numbered 1 to `players`, who pass doors in groups of the given sizes.
    ///
    /// # Errors
    ///
    /// Unless there are 3 to 16 players and `group` is a range of positive sizes.
    pub fn new(players: u32, group: RangeInclusive<u32>) -> Result<Rules, RulesError> {
        if !(3..=Rules::MAX_PLAYERS).contains(&players) {
            return Err(RulesError::Players(players));
        }
        if group.is_empty() || group.contains(&0) {
            return Err(RulesError::Group(*group.start(), *group.end()));
        }
        Ok(Rules { players, group })
    }

    /// The number of players, which is also the highest player's number.
    pub fn players(&self) -> u32 {
        self.players
    }

    /// The sizes of group that may pass a door.
    pub fn group(&self) -> RangeInclusive<u32> {
        self.group.clone()
    }
}

impl Default for Rules {
    fn default() -> Self {
        Rules {
            players: 9,
            group: 3..=5,
        }
    }
}
