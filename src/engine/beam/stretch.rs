//! A solution, and the stretch of it that a beam may replace.
//!
//! The beam begins where the stretch does. After it, the beam makes the solution's remaining moves,
//! from whatever states it has reached. And wherever it meets a state of the solution at a better
//! value, it has a shortcut, of any number of moves.

use std::ops::Range;

use crate::engine::expander::Expander;
use crate::index::{HASHED, Table};
use crate::problem::{Problem, Rules, Value};
use crate::runtime::{Account, Context, Halt, Sum, SumOf, beats, checks, extend};

/// How many moves are looked through for one, which bounds the cost on deep problems.
const SCAN: usize = 256;

pub(super) struct Stretch<P: Problem> {
    /// The solution's states, each with the value so far and the weight of the move into it.
    pub(super) states: Table<P::State, (SumOf<P>, Value<P>)>,
    moves: Vec<P::Move>,
    /// Whether no move is on offer again once it is made. A stretch then leaves the later ones alone.
    is_permutation: bool,
    /// The moves that the beam chooses anew.
    pub(super) free: Range<usize>,
    /// Only this search needs moves that can be compared.
    contains: fn(&[P::Move], &P::Move) -> bool,
}

impl<P: Problem> Stretch<P> {
    pub(super) fn new(account: &Account) -> Self
    where
        P::Move: PartialEq,
    {
        Self {
            states: Table::new(account),
            moves: Vec::new(),
            is_permutation: true,
            free: 0..0,
            contains: <[_]>::contains,
        }
    }

    /// Finds the moves along `path`. After a stop it goes on where it was.
    pub(super) fn follow(
        &mut self,
        problem: &P,
        path: &[P::State],
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let mut expander = Expander::new(problem);
        for state in &path[self.states.len()..] {
            self.states.reserve(HASHED, 1)?;
            self.states.account().reserve(&mut self.moves, 1)?;
            let (mut step, mut value) = (None, (Sum::ZERO, Sum::ZERO.value));
            if let Some((last, (g, _))) = self.states.last() {
                let recent = &self.moves[self.moves.len().saturating_sub(4)..];
                expander.list(last, cx)?;
                expander.each(cx, |mv, next, weight, _| {
                    self.is_permutation &= !(self.contains)(recent, &mv);
                    if next == *state
                        && (step.is_none() || P::Objective::better(weight, value.1))
                        && let Some(g) = extend::<P::Objective>(*g, weight)
                    {
                        (step, value) = (Some(mv), (g, weight));
                    }
                    Ok(())
                })?;
                step.as_ref().ok_or_else(|| checks::no_move(last))?;
            }
            // Of a state that the path visits twice, the later visit is the one to meet.
            match self.states.position(HASHED, state) {
                Some(old) => self.states.supersede(HASHED, old, state.clone(), value)?,
                None => self.states.add(HASHED, state.clone(), value)?.0,
            };
            self.moves.extend(step);
        }
        Ok(())
    }

    /// The state that the beam begins in, its value and its depth.
    pub(super) fn origin(&self) -> (&[P::State], SumOf<P>, usize) {
        let (state, (g, _)) = &self.states[self.free.start];
        (std::slice::from_ref(state), *g, self.free.start)
    }

    /// Whether a path of `depth` moves may go on with `mv`.
    pub(super) fn allows(&self, depth: usize, mv: &P::Move) -> bool {
        let from = |first: usize, most: usize| {
            let rest = self.moves.get(first..).unwrap_or_default();
            (self.contains)(&rest[..rest.len().min(most)], mv)
        };
        if depth < self.free.end {
            !(self.is_permutation && from(self.free.end, SCAN))
        } else {
            from(depth, 1)
        }
    }

    /// If a path of value `g` to `state` is a shortcut: the whole new solution's value, and the number
    /// of moves that are left.
    pub(super) fn shortcut(&self, state: &P::State, g: SumOf<P>) -> Option<(SumOf<P>, usize)> {
        let at = self.states.position(HASHED, state)? as usize;
        let ((_, (old, _)), rest) = self.states[at..].split_first()?;
        let mut weights = rest.iter().map(|(_, (_, weight))| *weight);
        beats::<P::Objective>(g, *old).then_some(())?;
        Some((weights.try_fold(g, extend::<P::Objective>)?, rest.len()))
    }

    /// Makes a whole solution of the beam's `path`, after which this many moves are `left`.
    pub(super) fn splice(&self, path: &mut Vec<P::State>, left: usize) {
        let states = self.states.iter().map(|entry| entry.0.clone());
        path.splice(..0, states.clone().take(self.free.start));
        path.extend(states.skip(self.states.len() - left));
    }
}
