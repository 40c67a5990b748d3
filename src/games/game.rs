//! The contract between a user's game and the solvers.

use std::ops::RangeInclusive;

use crate::problem::{Arithmetic, Number, Storable};

/// The rules of a game for Max, Min and chance, or for any of them.
///
/// The value of a state is always Max's: the gains still to come plus the final score, with best play
/// by both and on average over chance. Endless play is worth the sum of its gains.
pub trait Game: Sync + Sized {
    /// A position, which includes whose turn it is: anything that is `Clone + Eq + Hash + Send + Sync`.
    type State: Storable;
    /// What the answers call a move.
    type Move: Clone + Send + Sync;
    /// `i32`, `i64` or `f64`. Chance needs `f64`.
    type Score: Score;

    /// Where play begins.
    fn start(&self) -> Self::State;

    /// Says whose turn it is, and pushes the moves: best first, if you can tell.
    ///
    /// It must do the same on every call. Moves count for nothing once the game is [`Turn::Over`].
    fn turn(&self, state: &Self::State, moves: &mut Moves<Self>) -> Turn<Self::Score>;

    /// The value of `state` lies within this, also when the game is over.
    ///
    /// It lets a search stop at the first win. [`Solver::table`](super::Solver::table) checks it.
    fn range(&self, _state: &Self::State) -> Option<RangeInclusive<Self::Score>> {
        None
    }

    /// A guess at the value of `state`, on the scale of the scores, for
    /// [`Solver::choose`](super::Solver::choose).
    #[doc(alias("evaluation", "heuristic"))]
    fn guide(&self, _state: &Self::State) -> Option<f64> {
        None
    }

    /// One representative of all the states that are symmetric to `state`.
    ///
    /// It must keep the turn and Max's value, so it never swaps the sides.
    #[doc(alias = "symmetry")]
    fn canonical(&self, state: Self::State) -> Self::State {
        state
    }
}

/// `i32`, `i64` or `f64`. Sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a score",
    note = "use `i32`, `i64` or `f64`; a game with chance needs `f64`"
)]
pub trait Score: Number {}

impl Score for i32 {}
impl Score for i64 {}
impl Score for f64 {}

/// Who moves. A player may move several times in a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Turn<V> {
    /// The player who wants a high value.
    Max,
    /// The player who wants a low value.
    Min,
    /// A move is drawn by its [odds](Pushed::odds).
    Chance,
    /// Nobody: the game has ended with this score for Max.
    Over(V),
}

/// A turn without its score.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mover {
    Max,
    Min,
    Chance,
    Nobody,
}

impl Mover {
    #[inline]
    pub(super) fn opponent(self) -> Self {
        if self == Self::Max {
            Self::Min
        } else {
            Self::Max
        }
    }

    /// A key that sorts this player's best score first.
    pub(super) fn order(self, score: impl Score) -> u64 {
        let key = score.to_order_key();
        if self == Self::Max { !key } else { key }
    }

    /// Whether this player would rather have `a` than `b`.
    #[inline]
    pub(super) fn prefers<T: PartialOrd>(self, a: T, b: T) -> bool {
        if self == Self::Max { a > b } else { a < b }
    }
}

impl<V: Score> Turn<V> {
    /// The score is 0 unless the game is over.
    #[inline]
    pub(super) fn split(self) -> (Mover, V) {
        match self {
            Self::Max => (Mover::Max, V::ZERO),
            Self::Min => (Mover::Min, V::ZERO),
            Self::Chance => (Mover::Chance, V::ZERO),
            Self::Over(score) => (Mover::Nobody, score),
        }
    }
}

/// The list that [`Game::turn`] fills.
pub struct Moves<G: Game> {
    pub(super) list: Vec<Listed<G>>,
    pub(super) has_odds: bool,
}

pub(super) struct Listed<G: Game> {
    pub(super) name: G::Move,
    pub(super) next: G::State,
    pub(super) gain: G::Score,
    pub(super) odds: f64,
}

impl<G: Game> Moves<G> {
    pub(super) fn new() -> Self {
        Self {
            list: Vec::new(),
            has_odds: false,
        }
    }

    /// The rule that a turn with these moves breaks, if any.
    #[inline]
    pub(super) fn complaint(&self, mover: Mover, score: G::Score) -> Option<String> {
        let is_bad = |score: &G::Score| G::Score::FLOAT && !score.to_f64().is_finite();
        if mover == Mover::Nobody {
            is_bad(&score).then(|| format!("found the score {score}, expected a finite one"))
        } else if self.list.is_empty() {
            Some("found no move, expected one or `Turn::Over`".into())
        } else if let Some(gain) = self.list.iter().map(|mv| mv.gain).find(is_bad) {
            Some(format!("found the gain {gain}, expected a finite one"))
        } else if mover == Mover::Chance && !G::Score::FLOAT {
            Some("`Turn::Chance` needs `type Score = f64`".into())
        } else if !self.has_odds {
            None
        } else if mover != Mover::Chance {
            Some("found odds on a player's move, expected `Turn::Chance`".into())
        } else {
            let mut odds = self.list.iter().map(|mv| mv.odds);
            let bad = odds.find(|&odds| !(odds > 0.0 && odds.is_finite()))?;
            Some(format!(
                "found the odds {bad}, expected positive and finite ones"
            ))
        }
    }

    /// Adds the move `mv`, which leads to `next`.
    #[inline]
    pub fn push(&mut self, mv: G::Move, next: G::State) -> Pushed<'_, G> {
        let at = self.list.len();
        self.list.push(Listed {
            name: mv,
            next,
            gain: G::Score::ZERO,
            odds: 1.0,
        });
        Pushed(&mut self.list[at], &mut self.has_odds)
    }
}

/// The move that was just pushed.
pub struct Pushed<'a, G: Game>(&'a mut Listed<G>, &'a mut bool);

impl<G: Game> Pushed<'_, G> {
    /// What the move adds to Max's value, whoever makes it. The default is 0.
    #[doc(alias = "reward")]
    #[inline]
    pub fn gain(self, score: G::Score) -> Self {
        self.0.gain = score;
        self
    }

    /// The weight of a move of chance beside the others, positive and finite. The default is 1.
    #[doc(alias = "probability")]
    #[inline]
    pub fn odds(self, weight: f64) -> Self {
        (self.0.odds, *self.1) = (weight, true);
        self
    }
}
