//! Paths that go out of bounds: cycles of positive gain, and sums that overflow.
//!
//! Under `MaxGain` either is an error if a goal lies beyond it. If none does, all the states beyond
//! it are dead ends, and the search goes on without them.

use std::hash::Hash;

use crate::engine::{Reach, Reached};
use crate::index::NodeTable;
use crate::problem::Problem;
use crate::runtime::{Context, Error, Halt};

/// A space with more states than this beyond a cycle is taken to be endless.
const ENDLESS: u64 = 1 << 22;

pub(super) struct Unbounded<S> {
    dead: Reach<S>,
    /// A cycle keeps the loop going for ever, so looking ever more seldom will do: at this number of
    /// expansions, and this many ancestors back.
    next_look: u64,
    interval: u64,
    /// The states that a cost has overflowed on the way to, where each state matters.
    pub(super) overflowed: Vec<S>,
}

impl<S: Clone + Eq + Hash> Unbounded<S> {
    pub(super) fn new() -> Self {
        Self {
            dead: Reach::new(),
            next_look: 16,
            interval: 16,
            overflowed: Vec::new(),
        }
    }

    #[inline(always)]
    pub(super) fn is_dead(&self, state: &S) -> bool {
        self.dead.contains(state)
    }

    #[inline(always)]
    pub(super) fn look_for_cycle<P: Problem<State = S>>(
        &mut self,
        problem: &P,
        nodes: &NodeTable<S, P::Objective>,
        node: u32,
        expanded: u64,
        cx: &Context,
    ) -> Result<(), Halt> {
        if expanded < self.next_look {
            return Ok(());
        }
        self.interval = match repeated(nodes, node, self.interval as usize, cx)? {
            Some(state) if self.leads_to_goal(problem, state.clone(), cx)? => {
                return Err(Error::PositiveCycle.into());
            }
            Some(_) => 16,
            None => 2 * self.interval,
        };
        self.next_look = expanded + self.interval;
        Ok(())
    }

    /// Judges the path through the node `parent` to `state`, whose gain has overflowed.
    pub(super) fn judge_overflow<P: Problem<State = S>>(
        &mut self,
        problem: &P,
        nodes: &NodeTable<S, P::Objective>,
        (parent, state): (u32, S),
        is_beaten: bool,
        cx: &Context,
    ) -> Result<(), Halt> {
        let closes_cycle = nodes
            .ancestors(parent)
            .take(nodes.len())
            .any(|node| node.state == state);
        if (is_beaten && closes_cycle) || !self.leads_to_goal(problem, state, cx)? {
            Ok(())
        } else if closes_cycle || repeated(nodes, parent, usize::MAX, cx)?.is_some() {
            Err(Error::PositiveCycle.into())
        } else {
            Err(Error::Overflow.into())
        }
    }

    fn leads_to_goal<P: Problem<State = S>>(
        &mut self,
        problem: &P,
        state: S,
        cx: &Context,
    ) -> Result<bool, Halt> {
        Ok(self
            .dead
            .spread(problem, &[state], (None, ENDLESS + 4 * cx.expanded), cx)?
            == Reached::Goal)
    }
}

/// A state that comes twice among the last `most` of the path to `node`. A path is stored only if it
/// beats its own beginning, so the cycle between the two has positive gain.
#[cold]
fn repeated<'n, S: Eq + Hash, O: crate::Objective>(
    nodes: &'n NodeTable<S, O>,
    node: u32,
    most: usize,
    cx: &Context,
) -> Result<Option<&'n S>, Halt> {
    let mut met = Reach::new();
    let found =
        nodes
            .ancestors(node)
            .take(most)
            .find_map(|node| match met.insert(&node.state, cx) {
                Ok(true) => None,
                Ok(false) => Some(Ok(&node.state)),
                Err(limit) => Some(Err(limit)),
            });
    met.free(cx);
    Ok(found.transpose()?)
}
