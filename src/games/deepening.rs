//! A move for a game that is too large to solve: alpha-beta and expectimax, ever deeper.
//!
//! A search steers by guesses, which take the guide at the horizon. Beside them it carries bounds on
//! the true value, which take the range there. When those meet at the start, the move is proved.

use super::bounds::Bounds;
use super::expander::Expander;
use super::game::{Game, Mover};
use super::transpositions::Transpositions;
use crate::index::hash;
use crate::problem::Arithmetic;
use crate::runtime::{Halt, Stats};

/// The result of [`Solver::choose`](super::Solver::choose).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Choice<M> {
    /// The move to play. There is none for chance, or when the game is over.
    pub best: Option<M>,
    /// Max's value, as the deepest finished search saw it.
    pub guess: f64,
    /// How many moves that search looked ahead, those of chance included.
    pub depth: u32,
    /// Whether the guess is the value, and the move keeps it.
    pub proved: bool,
    /// What the search cost.
    pub stats: Stats,
}

/// What a search to some depth has found for a state.
#[derive(Clone, Copy)]
struct Found {
    guess: Bounds,
    proof: Bounds,
    /// The number of the best move.
    best: usize,
    meets_horizon: bool,
}

impl Found {
    #[inline]
    fn exactly(bounds: Bounds) -> Self {
        Self {
            guess: bounds,
            proof: bounds,
            best: 0,
            meets_horizon: false,
        }
    }
}

/// A state on the path. Its moves are the top of the expander's stack.
struct Frame {
    at: usize,
    first: usize,
    tried: usize,
    /// The move that the last search found best, which is tried first.
    favourite: usize,
    /// The move of which the most is proved.
    surest: usize,
    mover: Mover,
    depth: u32,
    /// The sum of the moves' odds.
    odds: f64,
    window: Bounds,
    range: Bounds,
    found: Found,
}

impl Frame {
    /// The number of the move that is being tried.
    #[inline]
    fn current(&self) -> usize {
        match self.tried {
            0 => self.favourite,
            tried => tried - usize::from(tried <= self.favourite),
        }
    }
}

struct Deepening<'e, 'a, G: Game> {
    expander: &'e mut Expander<'a, G>,
    table: Transpositions<(G::State, u32), Found, ()>,
    path: Vec<Frame>,
}

pub(super) fn choose<G: Game>(
    expander: &mut Expander<G>,
    limit: u32,
) -> Result<Choice<G::Move>, Halt> {
    let (mover, score, names) = expander.first_turn()?;
    let mut proved = mover == Mover::Nobody;
    let mut guess = if proved {
        score.to_f64()
    } else {
        expander.guess(0, Bounds::ALL)?
    };
    let (mut best, mut depth) = (0, 0u32);
    let mut search = Deepening {
        table: Transpositions::new(&expander.account),
        expander,
        path: Vec::new(),
    };
    while depth < limit && !proved {
        // Only a narrow game gets deep, and then steps of one would take quadratic time.
        let deeper = depth
            .saturating_add(1 + depth.saturating_sub(32) / 4)
            .min(limit);
        let pass = search.expander.range(0).and_then(|range| {
            let found = search.pass(deeper, range.or_worse(mover), best)?;
            Ok((found, search.expander.confirm(0, found.proof, range)?))
        });
        let (found, known) = match pass {
            Err(Halt::Limit(_)) => break,
            found => found?,
        };
        let value = found.proof.value::<G::Score>();
        guess = value.map_or(
            known.clamp(found.guess.low.midpoint(found.guess.high)),
            Arithmetic::to_f64,
        );
        (best, depth, proved) = (found.best, deeper, value.is_some());
        if !found.meets_horizon {
            break;
        }
    }
    Ok(Choice {
        best: names.into_iter().nth(best),
        guess,
        depth,
        proved,
        stats: search.expander.meter.stats(),
    })
}

impl<G: Game> Deepening<'_, '_, G> {
    fn pass(&mut self, depth: u32, range: Bounds, favourite: usize) -> Result<Found, Halt> {
        let mut returned = self.enter(0, depth, Bounds::ALL, range, favourite)?;
        loop {
            if let Some(child) = returned {
                if self.path.is_empty() {
                    return Ok(child);
                }
                if self.take(child)? {
                    returned = Some(self.leave()?);
                    continue;
                }
            }
            let frame = &self.path[self.path.len() - 1];
            let at = frame.first + frame.current();
            let window = frame.window.less(self.expander.stack[at].gain);
            returned = self.visit(at, frame.depth - 1, window)?;
        }
    }

    /// Takes in the result of the current move. Returns whether the state is finished.
    fn take(&mut self, child: Found) -> Result<bool, Halt> {
        let frame = self.path.last_mut().expect("a state is being searched");
        let (number, mover, moves) = (
            frame.current(),
            frame.mover,
            &self.expander.stack[frame.first..],
        );
        let (mv, found) = (&moves[number], &mut frame.found);
        let (guess, proof) = (
            child.guess.after(mv.gain.to_f64())?,
            child.proof.after(mv.gain)?,
        );
        found.meets_horizon |= child.meets_horizon;
        frame.tried += 1;
        if mover == Mover::Chance {
            let share = mv.odds / frame.odds;
            let error = (moves.len() + 2) as f64 * f64::EPSILON;
            let part = |end: f64, side: f64| match share * end {
                part if end.is_finite() => part + side * error * part.abs(),
                _ => end,
            };
            found.guess = Bounds::of(found.guess.low + share * guess.assured(Mover::Max));
            found.proof = found
                .proof
                .add(Bounds::new(part(proof.low, -1.0), part(proof.high, 1.0)));
            return Ok(frame.tried == moves.len());
        }
        let merit = |guess: Bounds, proof: Bounds| (guess.assured(mover), proof.assured(mover));
        if mover.prefers(merit(guess, proof), merit(found.guess, found.proof)) {
            found.best = number;
        }
        if mover.prefers(proof.assured(mover), found.proof.assured(mover)) {
            frame.surest = number;
        }
        found.guess = found.guess.best(guess, mover);
        found.proof = found.proof.best(proof, mover);
        let assured = found.guess.or_better(mover);
        if frame.tried == moves.len() {
            return Ok(true);
        }
        let known = frame.range.intersect(found.proof.or_better(mover));
        if known.low >= known.high || assured.decides(frame.window) {
            (found.guess, found.proof) = (assured, found.proof.or_better(mover));
            return Ok(true);
        }
        frame.window = frame.window.intersect(assured);
        Ok(false)
    }

    /// Returns the result for `stack[at]` if it needs no search, and otherwise puts it on the path.
    fn visit(&mut self, at: usize, depth: u32, window: Bounds) -> Result<Option<Found>, Halt> {
        let range = self.expander.range(at)?;
        let state = &self.expander.stack[at].state;
        let stored = |depth: u32| {
            let is_it = |key: &(G::State, u32)| key.1 == depth && key.0 == *state;
            let entry = (depth > 0).then(|| self.table.get(hash(&(state, depth)), is_it));
            entry.flatten().map(|(found, _)| found)
        };
        if let Some(found) = stored(depth)
            && (found.guess.decides(window) || found.guess.value::<f64>().is_some())
        {
            return Ok(Some(found));
        }
        match stored(depth.saturating_sub(1)) {
            Some(last) if last.proof.low >= last.proof.high => Ok(Some(Found::exactly(last.proof))),
            last => self.enter(at, depth, window, range, last.map_or(0, |last| last.best)),
        }
    }

    fn enter(
        &mut self,
        at: usize,
        depth: u32,
        window: Bounds,
        range: Bounds,
        favourite: usize,
    ) -> Result<Option<Found>, Halt> {
        let expander = &mut *self.expander;
        let (mover, score) = expander.turn(at)?;
        if mover == Mover::Nobody {
            return Ok(Some(Found::exactly(expander.confirm(
                at,
                Bounds::of(score),
                range,
            )?)));
        }
        if depth == 0 {
            expander.meter.poll()?;
            return Ok(Some(Found {
                guess: Bounds::of(expander.guess(at, range)?),
                meets_horizon: true,
                ..Found::exactly(range)
            }));
        }
        let first = expander.stack.len();
        expander.push_moves(|_| {})?;
        let moves = &expander.stack[first..];
        let frame = Frame {
            at,
            first,
            tried: 0,
            surest: 0,
            favourite: favourite.min(moves.len() - 1),
            mover,
            depth,
            odds: moves.iter().map(|mv| mv.odds).sum(),
            window: if mover == Mover::Chance {
                Bounds::ALL
            } else {
                window
            },
            range,
            found: Found::exactly(Bounds::before_moves(mover)),
        };
        expander.account.push(&mut self.path, frame)?;
        Ok(None)
    }

    fn leave(&mut self) -> Result<Found, Halt> {
        let frame = self.path.pop().expect("a state is being searched");
        let (expander, mut found) = (&mut *self.expander, frame.found);
        let proof = expander.confirm(frame.at, found.proof, frame.range)?;
        found.proof = proof;
        found.guess = Bounds::new(proof.clamp(found.guess.low), proof.clamp(found.guess.high));
        if proof.value::<G::Score>().is_some() {
            found.best = frame.surest;
        }
        expander.pop_moves(frame.first);
        let key = (expander.stack[frame.at].state.clone(), frame.depth);
        self.table
            .put(hash(&key), key, (found, ()), 1 << frame.depth.min(63));
        expander.meter.hold(self.table.len);
        Ok(found)
    }
}
