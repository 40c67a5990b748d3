//! Pig, the dice game.
//!
//! A turn begins with a roll. A 1 loses the turn and its total, and 2 to 6 add to the total. Then the
//! player rolls again, or holds and banks the total. The first to reach the goal wins.
//!
//! Max starts, and scores 1 for a win and 0 for a loss, so a value is Max's chance of winning.

use statesearch::games::{Game, Moves, Turn};

/// The rules.
pub struct Pig {
    /// The points that win, at most 250.
    pub goal: u8,
}

/// A moment of the game, as the player to move sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// The player's bank.
    pub mine: u8,
    /// The opponent's.
    pub theirs: u8,
    /// The total of this turn.
    pub total: u8,
    /// Whether the player is Max.
    pub is_max: bool,
    /// Whether the die is in the air.
    pub is_rolling: bool,
}

/// What a player or the die does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// Roll again.
    Roll,
    /// Bank the total.
    Hold,
    /// The die shows this.
    Face(u8),
}

impl Position {
    /// The opponent's first roll, after the player has banked `points`.
    fn pass(self, points: u8) -> Self {
        Self {
            mine: self.theirs,
            theirs: self.mine + points,
            total: 0,
            is_max: !self.is_max,
            is_rolling: true,
        }
    }

    fn with(self, total: u8, is_rolling: bool) -> Self {
        Self {
            total,
            is_rolling,
            ..self
        }
    }
}

impl Pig {
    /// Whose turn it is. `push` gets each move.
    pub fn rules(&self, at: Position, mut push: impl FnMut(Move, Position)) -> Turn<f64> {
        if at.mine + at.total >= self.goal {
            return Turn::Over(f64::from(at.is_max));
        }
        if at.is_rolling {
            push(Move::Face(1), at.pass(0));
            (2..=6).for_each(|face| push(Move::Face(face), at.with(at.total + face, false)));
            return Turn::Chance;
        }
        push(Move::Roll, at.with(at.total, true));
        push(Move::Hold, at.pass(at.total));
        if at.is_max { Turn::Max } else { Turn::Min }
    }
}

impl Game for Pig {
    type State = Position;
    type Move = Move;
    type Score = f64;

    fn start(&self) -> Position {
        Position {
            mine: 0,
            theirs: 0,
            total: 0,
            is_max: true,
            is_rolling: true,
        }
    }

    fn turn(&self, &at: &Position, moves: &mut Moves<Self>) -> Turn<f64> {
        self.rules(at, |mv, next| _ = moves.push(mv, next))
    }
}
