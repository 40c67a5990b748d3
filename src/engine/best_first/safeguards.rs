//! What best-first search seldom needs: ways out of endless reopening, and of sums that overflow.
//!
//! Under `MaxGain`, a cycle of positive gain or an overflow is an error if a goal lies beyond it. If none
//! does, all the states beyond it are dead ends, and the search goes on without them.

use super::frontier::{Frontier, Heuristic};
use super::keys::{key_of, tie_of};
use super::open::Order;
use super::radix::Entry;
use crate::engine::cycles::gainful_cycle;
use crate::engine::reach::Reach;
use crate::problem::{Arithmetic, Problem, Rules, Value};
use crate::runtime::{Bounds, Context, Error, Halt, is_dead_end, threshold};

/// Until it has closed this many nodes, a search needs no safeguards.
const SMALL: u64 = threshold(192, 2) as u64;

pub(super) struct Safeguards<'a, P: Problem> {
    /// The number of closed nodes at the next review, and at the last change of order.
    pub(super) due: u64,
    reordered_at: u64,
    has_left_best: bool,
    /// A cycle keeps the loop going for ever, so looking ever more seldom will do: at this number of
    /// closed nodes, and this many ancestors back.
    next_look: u64,
    window: u64,
    /// The moves whose sums have overflowed: each with its parent, its state and its weight.
    overflows: Vec<(u32, P::State, Value<P>)>,
    /// The states beyond what is suspect, and while they are being searched, whether that is a cycle.
    beyond: Option<Box<Reach<'a, P>>>,
    is_cycle: Option<bool>,
}

impl<'a, P: Problem> Safeguards<'a, P> {
    #[inline]
    pub(super) fn new() -> Self {
        Self {
            due: SMALL,
            reordered_at: 0,
            has_left_best: false,
            next_look: 0,
            window: 64,
            overflows: Vec::new(),
            beyond: None,
            is_cycle: None,
        }
    }

    #[inline]
    pub(super) fn is_dead(&self, state: &P::State) -> bool {
        self.beyond
            .as_ref()
            .is_some_and(|beyond| beyond.contains(state))
    }

    /// Between batches: checks for what would keep the loop from ending in good time. `last` is the node
    /// just expanded.
    #[cold]
    pub(super) fn review(
        &mut self,
        frontier: &mut Frontier<'a, P>,
        closed: u64,
        last: Option<u32>,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        if const { P::Objective::MAXIMISE } {
            self.judge_gains(frontier, closed, last, cx)?;
        }
        let distinct = frontier.nodes.len() as u64 - frontier.nodes.reopened;
        let patience = match frontier.open.order {
            Order::Best => 5 * distinct / 3 + threshold(4096, 0) as u64,
            _ => 5 * distinct / 2,
        };
        if closed - self.reordered_at > patience && !self.has_left_best {
            self.reorder(frontier)?;
            self.reordered_at = closed;
        }
        self.due = closed + closed / 16 + threshold(64, 1) as u64;
        Ok(())
    }

    /// Gives up an order that keeps reopening states: any other for `Best`, and that for one which no
    /// estimate can mislead. That is Dijkstra's for costs, and Bellman and Ford's for gains.
    fn reorder(&mut self, frontier: &mut Frontier<P>) -> Result<(), Halt> {
        let Frontier { open, nodes, .. } = frontier;
        let top = P::Objective::MAXIMISE.then(|| key_of::<P::Objective>(Arithmetic::TOP_VALUE));
        if open.order != Order::Best {
            return Ok(open.reorder(Order::Best, top, &|entry| entry)?);
        }
        if const { P::Objective::MAXIMISE } {
            open.reorder(Order::Breadth, top, &|entry| entry)?;
        } else {
            open.reorder(Order::Best, top, &|Entry { node, .. }| Entry {
                key: key_of::<P::Objective>(nodes[node as usize].1.g().value),
                tie: tie_of::<P::Objective>(Arithmetic::ZERO),
                node,
            })?;
            frontier.settings.heuristic = Heuristic::DeadEnds;
        }
        self.has_left_best = true;
        Ok(())
    }

    /// Takes note of a move whose sum does not fit its type.
    #[cold]
    pub(super) fn overflow(
        &mut self,
        frontier: &mut Frontier<P>,
        (parent, state, weight): (u32, P::State, Value<P>),
        bounds: &mut Bounds<P::Objective>,
    ) -> Result<(), Halt> {
        if is_dead_end::<P::Objective>(frontier.estimate(&state)) {
            return Ok(());
        }
        if !P::Objective::MAXIMISE && (frontier.settings.seeks_goal || bounds.bound.is_some()) {
            return bounds.overflow();
        }
        if P::Objective::MAXIMISE {
            self.due = 0;
        }
        Ok(frontier
            .open
            .account
            .push(&mut self.overflows, (parent, state, weight))?)
    }

    /// The states that a watched search has reached only by costs that overflow.
    pub(super) fn lost<'s>(
        &'s self,
        frontier: &'s Frontier<P>,
    ) -> impl Iterator<Item = &'s P::State> {
        let (nodes, ranking) = (&frontier.nodes, frontier.problem.ranking());
        let states = self.overflows.iter().map(|(_, state, _)| state);
        states.filter(move |state| nodes.position(&ranking, state).is_none())
    }

    /// Finds out whether a goal lies beyond each overflow, and beyond a cycle on the path to `last`.
    fn judge_gains(
        &mut self,
        frontier: &Frontier<'a, P>,
        closed: u64,
        last: Option<u32>,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let (problem, nodes) = (frontier.problem, &frontier.nodes);
        let path = |at| nodes.ancestors(at).map(|(state, node)| (state, node.g()));
        loop {
            if let (Some(beyond), Some(is_cycle)) = (&mut self.beyond, self.is_cycle) {
                if beyond.find(&|state| problem.is_goal(state), cx)?.is_some() {
                    return Err(if is_cycle {
                        Error::PositiveCycle
                    } else {
                        Error::Overflow
                    }
                    .into());
                }
                self.is_cycle = None;
            }
            let beyond = self
                .beyond
                .get_or_insert_with(|| Box::new(Reach::new(problem, cx)));
            if let Some((parent, state, weight)) = self.overflows.last() {
                let closes_cycle = path(*parent).any(|(earlier, _)| earlier == state);
                // A loss that overflows on the way round a cycle is on no path that counts.
                if !closes_cycle || P::Objective::better(*weight, Arithmetic::ZERO) {
                    let is_cycle =
                        closes_cycle || gainful_cycle(path(*parent), &cx.account)?.is_some();
                    beyond.add(state.clone())?;
                    self.is_cycle = Some(is_cycle);
                }
                self.overflows.pop();
            } else if let Some(last) = last.filter(|_| closed >= self.next_look) {
                let may_cycle = nodes.reopened > 0 || nodes.depth_matters;
                let recent = path(last).take(if may_cycle { self.window as usize } else { 0 });
                self.window = match gainful_cycle(recent, &cx.account)? {
                    Some(state) => {
                        beyond.add(state.clone())?;
                        self.is_cycle = Some(true);
                        64
                    }
                    None => 2 * self.window,
                };
                self.next_look = closed + self.window / 2;
            } else {
                return Ok(());
            }
        }
    }
}
