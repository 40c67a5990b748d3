//! Memoised recursion, on an explicit stack. Its caller supplies the recurrence, a [`Step`] at a time.
//!
//! Unlike a recursive function, it lists all the moves of a node before it looks up any, so that
//! their cache misses overlap.

use std::hash::Hash;
use std::mem::replace;

use crate::engine::expander::Expander;
use crate::index::{Key, Table, hash};
use crate::problem::{Arithmetic, Objective, Problem, Ranking, Rules, Value};
use crate::runtime::{Context, Halt};

/// The slots for each move in [`merge_parallel`]: so many that a probe seldom meets another move.
const SLOTS: usize = 8;

/// What has become of the top frame's next move, and its weight.
pub(super) enum Step<V> {
    /// It leads to this entry. If that is still on the stack, the move closes a cycle.
    Known(u32, V),
    /// It leads to a new node. [Enter](Recursion::enter) or [skip](Recursion::skip) it.
    New(V),
    /// All the moves are tried. [Leave](Recursion::leave) the frame.
    Return,
    /// All the starts are solved.
    Done,
}

/// The bottom frame stands before the starts, and has no entry.
pub(super) struct Frame<T, V> {
    pub(super) entry: u32,
    /// What the moves tried so far come to.
    pub(super) tally: T,
    /// The weight of the move here.
    pub(super) weight: V,
    /// Its untried moves are those in `moves` from here on.
    first_move: usize,
}

/// A node `N` is a state, with whatever else its answer `A` depends on.
pub(super) struct Recursion<'a, P: Problem, N, A, T> {
    pub(super) top: Frame<T, Value<P>>,
    /// The frames below the top.
    pub(super) stack: Vec<Frame<T, Value<P>>>,
    /// The untried moves of all frames, the next one last.
    moves: Vec<(N, Key, Value<P>)>,
    /// Scratch for [`merge_parallel`].
    slots: Vec<u32>,
    /// The most that their states have owned on the heap. They soon will again, so none is refunded.
    paid: u64,
    /// How many of the starts have been tried.
    begun: usize,
    /// Whether the top frame's moves are still to be listed.
    is_due: bool,
    expander: Expander<'a, P>,
    pub(super) table: Table<N, A>,
}

impl<'a, P: Problem, N: Clone + Eq + Hash, A, T> Recursion<'a, P, N, A, T> {
    pub(super) fn new(problem: &'a P, tally: T, cx: &Context) -> Self {
        Self {
            top: Frame {
                entry: u32::MAX,
                tally,
                weight: Arithmetic::ZERO,
                first_move: 0,
            },
            stack: Vec::new(),
            moves: Vec::new(),
            slots: Vec::new(),
            paid: 0,
            begun: 0,
            is_due: false,
            expander: Expander::new(problem),
            table: Table::new(&cx.account),
        }
    }

    /// Tries the next move. `state` gives a node's state, and `child` the node that a move from a
    /// frame leads to. A start is a move of no weight from the bottom frame. For the `BEST` way, the
    /// first of several moves to one node has the best of their weights.
    #[inline(always)]
    pub(super) fn next<const BEST: bool>(
        &mut self,
        starts: &[P::State],
        ranking: &Option<impl Ranking<N>>,
        cx: &mut Context,
        state: impl Fn(&N) -> &P::State,
        child: impl Fn(&T, P::State, Value<P>) -> N,
    ) -> Result<Step<Value<P>>, Halt> {
        let Self {
            top, moves, table, ..
        } = self;
        if self.is_due {
            let state = state(&table[top.entry as usize].0);
            let listed = self.expander.list(state, cx)?;
            moves.truncate(top.first_move);
            let owned = cx.account.owned_by(state) * (moves.len() + listed) as u64;
            table.account().charge(owned.saturating_sub(self.paid))?;
            self.paid = self.paid.max(owned);
            table.account().reserve(moves, listed)?;
            let merges = BEST && !P::Objective::UNIT && listed > 1;
            if merges {
                self.slots.clear();
                table.account().reserve(&mut self.slots, SLOTS * listed)?;
            }
            self.expander.each_real(cx, |_, next, weight, _| {
                let node = child(&top.tally, next, weight);
                let key = table.key(ranking, &node);
                table.prefetch(ranking, key);
                moves.push((node, key, weight));
                Ok(())
            })?;
            if merges {
                merge_parallel::<P::Objective, N>(&mut moves[top.first_move..], &mut self.slots);
            }
            moves[top.first_move..].reverse();
            self.is_due = false;
        }
        cx.watch.poll()?;
        if moves.len() == top.first_move {
            if !self.stack.is_empty() {
                return Ok(Step::Return);
            }
            let Some(start) = starts.get(self.begun) else {
                return Ok(Step::Done);
            };
            let node = child(&top.tally, start.clone(), top.weight);
            let key = table.key(ranking, &node);
            table.account().push(moves, (node, key, top.weight))?;
            self.begun += 1;
        }
        let (ref node, key, weight) = moves[moves.len() - 1];
        let Ok(entry) = table.find(ranking, key, node) else {
            return Ok(Step::New(weight));
        };
        self.skip();
        Ok(Step::Known(entry, weight))
    }

    /// The node that the next move leads to.
    pub(super) fn node(&self) -> &N {
        &self.moves[self.moves.len() - 1].0
    }

    pub(super) fn skip(&mut self) {
        self.moves.pop();
    }

    /// Follows the next move, and stores `pending` until its node is solved. It lists that node's moves
    /// if it `goes_on`. After a limit the move is still to be tried.
    #[inline(always)]
    pub(super) fn enter(
        &mut self,
        ranking: &Option<impl Ranking<N>>,
        pending: A,
        tally: T,
        goes_on: bool,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let Self { moves, table, .. } = self;
        table.account().reserve(&mut self.stack, 1)?;
        let was_ranked = table.is_ranked(ranking);
        let reserved = table.reserve(ranking, 1);
        table.rekey(ranking, was_ranked, moves);
        reserved?;

        let first_move = moves.len() - 1;
        let (node, key, weight) = moves[first_move].clone();
        let entry = table
            .find(ranking, key, &node)
            .or_else(|vacancy| table.insert(ranking, vacancy, node, pending))?;
        cx.hold(table.len() as u64);
        self.skip();
        let frame = Frame {
            entry,
            tally,
            weight,
            first_move,
        };
        self.stack.push(replace(&mut self.top, frame));
        self.is_due = goes_on;
        Ok(())
    }

    /// Takes the top frame off. The caller stores its answer.
    pub(super) fn leave(&mut self) -> Frame<T, Value<P>> {
        let below = self.stack.pop().expect("the bottom frame is never left");
        replace(&mut self.top, below)
    }
}

/// Gives the first of the moves to each node the best of their weights. A replay takes the best move,
/// so a path by another would be worth more than the search knows, and a stop would change the ties.
#[inline]
fn merge_parallel<O: Objective, N: Eq>(moves: &mut [(N, Key, O::Value)], slots: &mut Vec<u32>) {
    // Probes begin in all but the last `moves.len()` slots, so they never run off the end.
    slots.resize(SLOTS * moves.len(), u32::MAX);
    let homes = (slots.len() - moves.len()) as u64;
    for at in 0..moves.len() {
        let mut slot = (((hash(&moves[at].1) >> 32) * homes) >> 32) as usize;
        while moves
            .get(slots[slot] as usize)
            .is_some_and(|other| other.0 != moves[at].0)
        {
            slot += 1;
        }
        let weight = moves[at].2;
        match moves.get_mut(slots[slot] as usize) {
            Some(first) => first.2 = O::best(first.2, weight),
            None => slots[slot] = at as u32,
        }
    }
}
