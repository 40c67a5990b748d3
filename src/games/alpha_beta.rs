//! The exact value of a game with neither chance nor loops: alpha-beta with null windows.
//!
//! Each pass asks whether the value lies above or below one number, and returns bounds. Those of a
//! finished subtree hold whatever path led to it, so they are stored. A loop never finishes: it shows
//! as a path that keeps growing, and then the game is [`Halt::Unsuited`].

use super::bounds::Bounds;
use super::expander::Expander;
use super::game::{Game, Mover};
use super::transpositions::Transpositions;
use crate::index::{HASHED, Table};
use crate::problem::Arithmetic;
use crate::runtime::{Account, Halt};

/// After this many searches of a state, the next has a full window and is the last. Otherwise a long
/// game with gains would search a state once for each sum that it can be reached with.
const VISITS: u8 = 12;

/// Where a state takes this many expansions, one for each of its moves is worth risking.
const COSTLY: u64 = 24;

/// What the table keeps of a state beside its bounds, which it keeps as scores to save room.
#[derive(Clone, Copy)]
struct Note {
    visits: u8,
    /// Whether each end is a score, and not infinite.
    has_end: [bool; 2],
}

/// A state on the path. Its moves are the top of the expander's stack.
struct Frame {
    /// Its own place in that stack, that of its first move, and that of the next to try.
    at: usize,
    first: usize,
    next: usize,
    mover: Mover,
    visits: u8,
    window: Bounds,
    known: Bounds,
    /// The best of the moves tried.
    found: Bounds,
    /// The count of expansions when it was entered.
    began: u64,
}

struct AlphaBeta<'e, 'a, G: Game> {
    expander: &'e mut Expander<'a, G>,
    table: Transpositions<G::State, [G::Score; 2], Note>,
    path: Vec<Frame>,
    account: Account,
    /// The depth at which to look for a loop.
    suspect: usize,
    /// A moving average of the expansions that a state takes, by depth.
    work: [u64; 64],
    /// The number of the start's move that has proved the most.
    best: Option<usize>,
}

/// The value of the start, and a move that keeps it.
pub(super) fn solve<G: Game>(
    expander: &mut Expander<G>,
) -> Result<(G::Score, Option<G::Move>), Halt> {
    let range = expander.range(0)?;
    let (mover, _, names) = expander.first_turn()?;
    // The range does not say which move reaches its near end, so a search has to.
    let mut known = match mover {
        Mover::Max => Bounds::new(range.low - 1.0, range.high),
        Mover::Min => Bounds::new(range.low, range.high + 1.0),
        _ => return Err(Halt::Unsuited),
    };
    let mut search = AlphaBeta {
        table: Transpositions::new(&expander.account),
        account: expander.account.open(),
        expander,
        path: Vec::new(),
        suspect: 64,
        work: [0; 64],
        best: None,
    };
    for visits in 0..=VISITS {
        let rounded = if G::Score::FLOAT {
            1e-13 * known.low.abs()
        } else {
            0.0
        };
        if known.low + rounded >= known.high {
            break;
        }
        known = search.pass(known, Bounds::of(probe(known)), visits)?;
    }
    let value = search.expander.confirm(0, known, range)?.value();
    let best = search.best.and_then(|best| names.into_iter().nth(best));
    // Rounding can leave the bounds apart, as with an `i64` beyond 2^53.
    match (value, best) {
        (Some(value), best @ Some(_)) => Ok((value, best)),
        _ => Err(Halt::Unsuited),
    }
}

/// A number within `known` to compare the value with. No whole number ties with it.
#[inline]
fn probe(known: Bounds) -> f64 {
    let middle = match (known.low.is_finite(), known.high.is_finite()) {
        (true, true) => known.low.midpoint(known.high),
        (true, false) => return known.low + 0.5,
        (false, true) => return known.high - 0.5,
        (false, false) => 0.0,
    };
    match middle.floor() + 0.5 {
        half if known.low < half && half < known.high => half,
        _ => middle,
    }
}

impl<G: Game> AlphaBeta<'_, '_, G> {
    fn pass(&mut self, known: Bounds, window: Bounds, visits: u8) -> Result<Bounds, Halt> {
        let mut returned = self.enter(0, known, window, visits)?;
        while let Some(frame) = self.path.last_mut() {
            let (mover, stack) = (frame.mover, &self.expander.stack);
            if let Some(child) = returned {
                let child = child.after(stack[frame.next - 1].gain)?;
                let so_far = frame.found.best(frame.known, mover).assured(mover);
                if frame.at == 0 && mover.prefers(child.assured(mover), so_far) {
                    self.best = Some(frame.next - 1 - frame.first);
                }
                frame.found = frame.found.best(child, mover);
                let assured = frame.found.or_better(mover);
                if frame.next == stack.len() || assured.decides(frame.window) {
                    returned = Some(self.leave()?);
                    continue;
                }
                frame.window = frame.window.intersect(assured);
            }
            let (at, window) = (frame.next, frame.window.less(stack[frame.next].gain));
            frame.next += 1;
            returned = self.visit(at, window)?;
        }
        Ok(returned.unwrap_or(known))
    }

    /// The stored bounds on `stack[at]`, and how often it has been searched.
    #[inline]
    fn stored(&self, at: usize) -> Option<(Bounds, u8)> {
        let child = &self.expander.stack[at];
        let (ends, note) = self.table.get(child.key, |state| *state == child.state)?;
        let end = |side: usize, open| {
            if note.has_end[side] {
                ends[side].to_f64()
            } else {
                open
            }
        };
        let bounds = Bounds::new(end(0, f64::NEG_INFINITY), end(1, f64::INFINITY));
        Some((bounds, note.visits))
    }

    /// Returns bounds on `stack[at]` if it needs no search, and otherwise puts it on the path.
    #[inline]
    fn visit(&mut self, at: usize, window: Bounds) -> Result<Option<Bounds>, Halt> {
        let (known, visits) = match self.stored(at) {
            Some(entry) => entry,
            None => (self.expander.range(at)?, 0),
        };
        if known.decides(window) || visits > VISITS {
            return Ok(Some(known));
        }
        self.enter(at, known, window, visits)
    }

    #[inline]
    fn enter(
        &mut self,
        at: usize,
        known: Bounds,
        window: Bounds,
        visits: u8,
    ) -> Result<Option<Bounds>, Halt> {
        let expander = &mut *self.expander;
        let mover = match expander.turn(at)? {
            (Mover::Nobody, score) => {
                return expander.confirm(at, Bounds::of(score), known).map(Some);
            }
            (Mover::Chance, _) => return Err(Halt::Unsuited),
            (player, _) => player,
        };
        let first = expander.stack.len();
        expander.push_moves(|key| self.table.prefetch(key))?;
        let frame = Frame {
            at,
            first,
            next: first,
            mover,
            visits,
            window: if visits < VISITS {
                window.intersect(known)
            } else {
                known
            },
            known,
            found: Bounds::before_moves(mover),
            began: expander.meter.stats.expanded,
        };
        if at > 0 && self.work[self.path.len() % 64] >= COSTLY {
            self.look_ahead(&frame)?;
        }
        self.account.push(&mut self.path, frame)?;
        if self.path.len() == self.suspect {
            self.refuse_loop()?;
        }
        Ok(None)
    }

    /// Puts first a move that decides `frame` with no search: by the table, or by ending the game.
    /// That trebles the speed of a Connect Four that does not list its wins first.
    fn look_ahead(&mut self, frame: &Frame) -> Result<(), Halt> {
        for at in frame.first..self.expander.stack.len() {
            let known = match self.stored(at) {
                Some((known, _)) => known,
                None => match self.expander.turn(at)? {
                    (Mover::Nobody, score) => Bounds::of(score),
                    _ => continue,
                },
            };
            let window = frame.window.less(self.expander.stack[at].gain);
            if known.or_better(frame.mover).decides(window) {
                self.expander.stack.swap(frame.first, at);
                break;
            }
        }
        Ok(())
    }

    #[inline]
    fn leave(&mut self) -> Result<Bounds, Halt> {
        let frame = self.path.pop().expect("a state is being searched");
        let expander = &mut *self.expander;
        let is_cut = frame.next < expander.stack.len();
        let found = if is_cut {
            frame.found.or_better(frame.mover)
        } else {
            frame.found
        };
        let bounds = expander.confirm(frame.at, found, frame.known)?;
        expander.pop_moves(frame.first);
        let (child, work) = (
            &expander.stack[frame.at],
            expander.meter.stats.expanded - frame.began,
        );
        let usual = &mut self.work[self.path.len() % 64];
        *usual = (3 * *usual + work) / 4;
        let ends = [bounds.low, bounds.high].map(G::Score::from_f64);
        let note = Note {
            visits: frame.visits + 1,
            has_end: [
                ends[0].to_f64() == bounds.low,
                ends[1].to_f64() == bounds.high,
            ],
        };
        self.table
            .put(child.key, child.state.clone(), (ends, note), work);
        expander.meter.hold(self.table.len);
        Ok(bounds)
    }

    #[cold]
    fn refuse_loop(&mut self) -> Result<(), Halt> {
        self.suspect *= 2;
        let mut seen = Table::new(&self.expander.account);
        for frame in &self.path {
            self.expander.meter.poll()?;
            if !seen
                .add(HASHED, &self.expander.stack[frame.at].state, ())?
                .1
            {
                return Err(Halt::Unsuited);
            }
        }
        Ok(())
    }
}
