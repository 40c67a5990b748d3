//! The solvers' one caller of a game's code. It polls the limits, counts and checks.

use std::fmt::Display;
use std::hash::Hash;
use std::mem::needs_drop;

use super::bounds::{Bounds, tolerance};
use super::game::{Game, Listed, Mover, Moves};
use super::meter::Meter;
use crate::index::hash;
use crate::problem::{Arithmetic, FewestMoves};
use crate::runtime::checks::{Sampler, witness};
use crate::runtime::{Account, Error, Halt};

/// The error for a game that is wrong at `state`.
#[cold]
pub(super) fn fault(state: &impl Hash, complaint: impl Display) -> Halt {
    Error::Model(format!("at {}: {complaint}", witness(state))).into()
}

/// A move, with the canonical form of the state that it leads to.
pub(super) struct Child<G: Game> {
    pub(super) state: G::State,
    pub(super) key: u64,
    pub(super) gain: G::Score,
    /// The likeliest move has 1, so no sum of odds overflows.
    pub(super) odds: f64,
}

pub(super) struct Expander<'a, G: Game> {
    pub(super) game: &'a G,
    pub(super) meter: Meter<'a>,
    /// The start, and then the moves of each state on the path.
    pub(super) stack: Vec<Child<G>>,
    moves: Moves<G>,
    /// The capacity of `moves` that has been charged.
    charged: usize,
    sampler: Sampler,
    pub(super) account: Account,
}

impl<'a, G: Game> Expander<'a, G> {
    pub(super) fn new(game: &'a G, start: G::State, meter: Meter<'a>) -> Self {
        let start = Child {
            key: hash(&start),
            state: start,
            gain: G::Score::ZERO,
            odds: 1.0,
        };
        Self {
            game,
            stack: vec![start],
            moves: Moves::new(),
            charged: 0,
            sampler: Sampler::ALWAYS,
            account: meter.account.open(),
            meter,
        }
    }

    /// Says who moves at `stack[at]`, or the score. [`Self::push_moves`] may follow.
    #[inline]
    pub(super) fn turn(&mut self, at: usize) -> Result<(Mover, G::Score), Halt> {
        self.meter.expand()?;
        self.list(at)
    }

    /// The same for the start, with the names of its moves, whatever limit has struck.
    pub(super) fn first_turn(&mut self) -> Result<(Mover, G::Score, Vec<G::Move>), Halt> {
        let (mover, score) = self.list(0)?;
        let names = self.moves.list.drain(..).map(|mv| mv.name);
        let is_player = matches!(mover, Mover::Max | Mover::Min);
        Ok((mover, score, names.filter(|_| is_player).collect()))
    }

    #[inline]
    fn list(&mut self, at: usize) -> Result<(Mover, G::Score), Halt> {
        let (state, moves) = (&self.stack[at].state, &mut self.moves);
        moves.list.clear();
        moves.has_odds = false;
        let (mover, score) = self.game.turn(state, moves).split();
        if let Some(complaint) = moves.complaint(mover, score) {
            return Err(fault(state, complaint));
        }
        if moves.has_odds {
            let most = moves.list.iter().fold(0.0, |most, mv| mv.odds.max(most));
            for mv in &mut moves.list {
                mv.odds = (mv.odds / most).max(0f64.next_up());
            }
        }
        Ok((mover, score))
    }

    /// Puts the moves of the last turn on the stack, and hands `prefetch` the hash of each.
    #[inline]
    pub(super) fn push_moves(&mut self, prefetch: impl Fn(u64)) -> Result<(), Halt> {
        if self.sampler.is_due(self.meter.stats.expanded) {
            self.spot_check()?;
        }
        self.meter.stats.generated += self.moves.list.len() as u64;
        let grown = self.moves.list.capacity() - self.charged;
        self.account
            .charge((grown * size_of::<Listed<G>>()) as u64)?;
        self.charged += grown;
        self.account
            .reserve(&mut self.stack, self.moves.list.len())?;
        for mv in self.moves.list.drain(..) {
            self.meter.watch.poll()?;
            let state = self.game.canonical(mv.next);
            let key = hash(&state);
            prefetch(key);
            self.account.charge(self.account.owned_by(&state))?;
            self.stack.push(Child {
                state,
                key,
                gain: mv.gain,
                odds: mv.odds,
            });
        }
        Ok(())
    }

    /// Takes the moves from `first` on off the stack.
    #[inline]
    pub(super) fn pop_moves(&mut self, first: usize) -> std::vec::Drain<'_, Child<G>> {
        for child in &self.stack[first..] {
            self.account.refund(self.account.owned_by(&child.state));
        }
        self.stack.drain(first..)
    }

    /// Frees the lists, which one turn can have made large. No turn may follow.
    pub(super) fn finish(&mut self) {
        (self.stack, self.moves) = (Vec::new(), Moves::new());
        self.account = self.account.open();
    }

    /// Checks that `canonical` keeps the turn after a listed move, and weighs what states own.
    #[cold]
    fn spot_check(&mut self) -> Result<(), Halt> {
        let (game, expanded) = (self.game, self.meter.stats.expanded);
        self.sampler.defer(expanded);
        let real = &self.moves.list[expanded as usize % self.moves.list.len()].next;
        self.meter.poll()?;
        let form = game.canonical(real.clone());
        let mut turn = |state| {
            self.meter
                .poll()
                .map(|()| game.turn(state, &mut Moves::new()))
        };
        if form != *real {
            let (before, after) = (turn(real)?, turn(&form)?);
            let ((a, x), (b, y)) = (before.split(), after.split());
            if a != b || (x.to_f64() - y.to_f64()).abs() > tolerance::<G::Score>(x.to_f64()) {
                return Err(fault(
                    real,
                    format_args!("`canonical` turns {before:?} into {after:?}"),
                ));
            }
        }
        if const { needs_drop::<G::State>() } {
            let copies =
                FewestMoves::problem(form, |state, out| out.push((), state.clone()), |_| false);
            let held = (self.account.used(), self.account.limit());
            self.account
                .scale()
                .weigh(&copies, real, held, &self.meter.watch);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn range(&mut self, at: usize) -> Result<Bounds, Halt> {
        self.meter.watch.poll()?;
        let state = &self.stack[at].state;
        match self.game.range(state) {
            None => Ok(Bounds::ALL),
            Some(range) if range.start() <= range.end() => Ok(Bounds::new(
                Bounds::of(*range.start()).low,
                Bounds::of(*range.end()).high,
            )),
            Some(range) => Err(fault(
                state,
                format_args!("`range` gives {range:?}, which is empty"),
            )),
        }
    }

    /// The guide, within `range`.
    pub(super) fn guess(&self, at: usize, range: Bounds) -> Result<f64, Halt> {
        let state = &self.stack[at].state;
        match self.game.guide(state).unwrap_or(0.0) {
            guide if guide.is_nan() => Err(fault(state, "`guide` gives NaN")),
            // An average of infinities would be NaN.
            guide => Ok(range.clamp(guide.clamp(-1e300, 1e300))),
        }
    }

    /// Combines what a search has `found` for `stack[at]` with what was `known`, which rests on ranges.
    #[inline]
    pub(super) fn confirm(&self, at: usize, found: Bounds, known: Bounds) -> Result<Bounds, Halt> {
        let both = found.intersect(known);
        if both.low - both.high > tolerance::<G::Score>(both.low) {
            let ([a, b], [c, d]) = ([found.low, found.high], [known.low, known.high]);
            return Err(fault(
                &self.stack[at].state,
                format_args!("found a value in {a}..={b}, but by `range` it is in {c}..={d}"),
            ));
        }
        Ok(both)
    }
}
