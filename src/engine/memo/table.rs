//! Memoised recursion, on an explicit stack.
//!
//! Invariant: an entry is pending exactly while its node is on the stack, and afterwards holds an
//! answer that is right however the node is reached. So a move to a pending entry closes a cycle.
//!
//! Unlike a recursive function, it lists all the moves of a node before it looks up any, so that
//! their cache misses overlap.

use std::hash::Hash;
use std::mem::needs_drop;

use super::Stop;
use crate::index::{Lookup, OldKey, Slot, StateIndex};
use crate::problem::{Arithmetic, Problem, Value};
use crate::runtime::{Context, Direction, MoveList, checked_weight};

/// A place on the stack, and the number of the entry there. The starts are at depth 1.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) depth: usize,
    pub(super) entry: u32,
}

/// How the answer for a node follows from those of its successors.
pub(super) trait Recurrence<P: Problem> {
    /// A state, with whatever else its answer depends on.
    type Node: Eq + Hash;
    type Answer: Copy;
    /// What the moves tried so far come to.
    type Tally: Copy;
    const PENDING: Self::Answer;

    fn is_pending(answer: Self::Answer) -> bool;
    fn state(node: &Self::Node) -> &P::State;
    /// The node that a move to `next` leads to.
    fn child(&self, parent: &Self::Tally, next: P::State, weight: Value<P>) -> Self::Node;
    /// The first tally of a new node, and whether its moves matter. `None` prunes the move there.
    fn open(
        &mut self,
        parent: &Self::Tally,
        node: &Self::Node,
        weight: Value<P>,
        place: Place,
        cx: &Context,
    ) -> Result<Option<(Self::Tally, bool)>, Stop>;
    /// Takes in a move to the entry `next`, which has this answer.
    fn add(
        &mut self,
        tally: &mut Self::Tally,
        weight: Value<P>,
        next: u32,
        answer: Self::Answer,
        cx: &Context,
    ) -> Result<(), Stop>;
    /// Sees the top tally before the stack changes.
    #[inline(always)]
    fn note(&mut self, _: &Self::Tally, _depth: usize, _: &Context) -> Result<(), Stop> {
        Ok(())
    }
    /// The answer once every move is tried, and whether it is worth storing.
    fn close(
        &mut self,
        tally: &Self::Tally,
        place: Place,
        cx: &Context,
    ) -> Result<(Self::Answer, bool), Stop>;
}

pub(super) struct Frame<T, V> {
    pub(super) entry: u32,
    pub(super) tally: T,
    /// The weight of the move here.
    weight: V,
    /// Its untried moves are those in `moves` from here on.
    first_move: usize,
}

/// What the top frame needs before its moves can be tried.
#[derive(PartialEq, Eq)]
enum Due {
    Listing,
    Stacking,
    Nothing,
}

pub(super) struct Table<'a, P: Problem, R: Recurrence<P>> {
    problem: &'a P,
    pub(super) rule: R,
    pub(super) entries: Vec<(R::Node, R::Answer)>,
    index: StateIndex,
    /// The bottom frame stands before the starts, and has no entry.
    pub(super) stack: Vec<Frame<R::Tally, Value<P>>>,
    /// The untried moves of all frames, the next one last.
    moves: Vec<(R::Node, Value<P>, OldKey)>,
    list: MoveList<P>,
    due: Due,
    /// What the nodes in `entries` and `moves` own on the heap, and the most that they have owned.
    owned: u64,
    charged: u64,
}

impl<'a, P: Problem, R: Recurrence<P>> Table<'a, P, R> {
    pub(super) fn new(problem: &'a P, rule: R, tally: R::Tally) -> Self {
        let bottom = Frame {
            entry: u32::MAX,
            tally,
            weight: Arithmetic::ZERO,
            first_move: 0,
        };
        Self {
            problem,
            rule,
            entries: Vec::new(),
            index: StateIndex::default(),
            stack: vec![bottom],
            moves: Vec::new(),
            list: MoveList::new(),
            due: Due::Nothing,
            owned: 0,
            charged: 0,
        }
    }

    /// Solves `starts`, of which the first `begun` have been begun, and returns their tally. It can
    /// go on after a pause or a limit, if the recurrence can.
    pub(super) fn run(
        &mut self,
        lookup: &impl Lookup<R::Node>,
        starts: &[P::State],
        begun: &mut usize,
        cx: &mut Context,
    ) -> Result<R::Tally, Stop> {
        loop {
            let solved = self.descend(lookup, cx);
            cx.hold(self.entries.len() as u64);
            solved?;
            let (tally, zero) = (self.stack[0].tally, Arithmetic::ZERO);
            let Some(start) = starts.get(*begun) else {
                return Ok(tally);
            };
            cx.budget.reserve(&mut self.moves, 1)?;
            let node = self.rule.child(&tally, start.clone(), zero);
            self.owned += cx.budget.owned_by(R::state(&node));
            let key = self.index.key(lookup, &node);
            self.moves.push((node, zero, key));
            *begun += 1;
        }
    }

    /// Works until only the bottom frame is left, with no move to try.
    fn descend(&mut self, lookup: &impl Lookup<R::Node>, cx: &mut Context) -> Result<(), Stop> {
        loop {
            if self.due != Due::Nothing {
                self.expand(lookup, cx)?;
            }
            self.make_room(lookup, cx)?;
            loop {
                cx.watch.poll()?;
                match self.add_known(lookup, cx)? {
                    Some(slot) if self.enter(slot, cx)? => break,
                    Some(_) => {}
                    None if self.stack.len() == 1 => return Ok(()),
                    None => self.leave(lookup, cx)?,
                }
            }
        }
    }

    /// Stacks the moves of the top frame.
    #[inline(always)]
    fn expand(&mut self, lookup: &impl Lookup<R::Node>, cx: &mut Context) -> Result<(), Stop> {
        let Frame { entry, tally, .. } = self.stack[self.stack.len() - 1];
        if self.due == Due::Listing {
            if cx.allowance() == 0 {
                return Err(Stop::Pause);
            }
            let state = R::state(&self.entries[entry as usize].0);
            self.list
                .fill(self.problem, Direction::Forward, state, cx)?;
            cx.expanded += 1;
            cx.generated += self.list.len() as u64;
            self.due = Due::Stacking;
        }
        cx.budget.reserve(&mut self.moves, self.list.len())?;
        while let Some((_, next, weight)) = self.list.pop() {
            let weight = checked_weight::<P::Objective>(weight)?;
            let node = self.rule.child(&tally, next, weight);
            let key = self.index.key(lookup, &node);
            self.index.prefetch(lookup, key);
            self.owned += cx.budget.owned_by(R::state(&node));
            self.moves.push((node, weight, key));
            cx.watch.poll()?;
        }
        self.due = Due::Nothing;
        Ok(())
    }

    /// Makes room for one more entry and frame.
    #[inline(always)]
    fn make_room(&mut self, lookup: &impl Lookup<R::Node>, cx: &Context) -> Result<(), Stop> {
        if needs_drop::<P::State>() && self.owned > self.charged {
            cx.budget.charge(self.owned - self.charged)?;
            self.charged = self.owned;
        }
        cx.budget.reserve(&mut self.stack, 1)?;
        cx.budget.reserve(&mut self.entries, 1)?;
        let (was_ranked, entries) = (self.index.is_ranked(), &self.entries);
        self.index
            .reserve(lookup, entries.len(), 1, |at| &entries[at].0, &cx.budget)?;
        if self.index.is_ranked() != was_ranked {
            for (node, _, key) in &mut self.moves {
                *key = self.index.key(lookup, node);
            }
        }
        Ok(())
    }

    /// Tries the top frame's moves, up to the first that leads to a new node, whose slot it returns.
    #[inline(always)]
    fn add_known(
        &mut self,
        lookup: &impl Lookup<R::Node>,
        cx: &Context,
    ) -> Result<Option<Slot>, Stop> {
        let depth = self.stack.len() - 1;
        let (frame, entries) = (&mut self.stack[depth], &self.entries[..]);
        let (mut tally, mut untried, mut vacancy) = (frame.tally, self.moves.len(), None);
        for (node, weight, key) in self.moves[frame.first_move..].iter().rev() {
            match self
                .index
                .find(lookup, (node, *key), entries, |entry| entry.0 == *node)
                .map(|at| at as usize)
            {
                Ok(at) if R::is_pending(entries[at].1) => return Err(Stop::Cycle),
                Ok(at) => self
                    .rule
                    .add(&mut tally, *weight, at as u32, entries[at].1, cx)?,
                Err(slot) => {
                    vacancy = Some(slot);
                    break;
                }
            }
            self.owned = self
                .owned
                .saturating_sub(cx.budget.owned_by(R::state(node)));
            untried -= 1;
        }
        frame.tally = tally;
        self.moves.truncate(untried);
        self.rule.note(&tally, depth, cx)?;
        Ok(vacancy)
    }

    /// Follows the next move, to a node that belongs in `slot`. Returns false if it is pruned.
    #[inline(always)]
    fn enter(&mut self, slot: Slot, cx: &Context) -> Result<bool, Stop> {
        let place = Place {
            depth: self.stack.len(),
            entry: self.entries.len() as u32,
        };
        let (node, weight, _) = &self.moves[self.moves.len() - 1];
        let opened =
            self.rule
                .open(&self.stack[place.depth - 1].tally, node, *weight, place, cx)?;
        let (node, weight, _) = self.moves.swap_remove(self.moves.len() - 1);
        let Some((tally, goes_on)) = opened else {
            self.owned = self
                .owned
                .saturating_sub(cx.budget.owned_by(R::state(&node)));
            return Ok(false);
        };
        self.index.fill(slot, self.entries.len());
        self.entries.push((node, R::PENDING));
        self.stack.push(Frame {
            entry: place.entry,
            tally,
            weight,
            first_move: self.moves.len(),
        });
        self.due = if goes_on { Due::Listing } else { Due::Nothing };
        Ok(true)
    }

    /// Hands the answer of the top frame, whose moves have all been tried, to the one below.
    #[inline(always)]
    fn leave(&mut self, lookup: &impl Lookup<R::Node>, cx: &mut Context) -> Result<(), Stop> {
        let depth = self.stack.len() - 1;
        let Frame {
            entry,
            tally,
            weight,
            ..
        } = self.stack[depth];
        let (answer, worth_storing) = self.rule.close(&tally, Place { depth, entry }, cx)?;
        self.entries[entry as usize].1 = answer;
        // Only the last entry can be taken out of the index.
        if !worth_storing
            && entry as usize + 1 == self.entries.len()
            && let Some((node, _)) = self.entries.pop()
        {
            self.index.pop(lookup, &node, entry as usize);
            self.owned = self
                .owned
                .saturating_sub(cx.budget.owned_by(R::state(&node)));
        }
        self.stack.truncate(depth);
        self.rule
            .add(&mut self.stack[depth - 1].tally, weight, entry, answer, cx)
    }
}
