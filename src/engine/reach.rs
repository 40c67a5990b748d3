//! Whether a goal can be reached at all, whatever the weights. That decides whether an overflow or a
//! cycle of positive gain matters. The work is counted, limited and resumed like any other.

use super::expander::Expander;
use crate::index::{HASHED, Table};
use crate::problem::Problem;
use crate::runtime::{Context, Halt, is_dead_end};

/// A breadth-first search that keeps no paths.
pub(crate) struct Reach<'a, P: Problem> {
    expander: Expander<'a, P>,
    /// Each with its number of moves.
    states: Table<P::State, u32>,
    /// The states before this one have been expanded.
    pub(crate) next: usize,
    /// It expands no state of this depth, and no more than this many.
    pub(crate) depth_limit: u32,
    pub(crate) state_limit: usize,
    /// Whether the depth limit has ended a path.
    pub(crate) cut: bool,
}

impl<'a, P: Problem> Reach<'a, P> {
    pub(crate) fn new(problem: &'a P, cx: &Context) -> Self {
        Self {
            expander: Expander::new(problem),
            states: Table::new(&cx.account),
            next: 0,
            depth_limit: u32::MAX,
            state_limit: usize::MAX,
            cut: false,
        }
    }

    #[inline]
    pub(crate) fn contains(&self, state: &P::State) -> bool {
        self.states.position(HASHED, state).is_some()
    }

    /// Adds a canonical state to search from.
    pub(crate) fn add(&mut self, state: P::State) -> Result<(), Halt> {
        self.states.add(HASHED, state, 0).map(drop)
    }

    /// Goes on until it meets a state that is `wanted`, or has seen all.
    pub(crate) fn find(
        &mut self,
        wanted: &dyn Fn(&P::State) -> bool,
        cx: &mut Context,
    ) -> Result<Option<P::State>, Halt> {
        while self.next < self.state_limit
            && let Some((state, depth)) = self.states.get(self.next)
        {
            cx.watch.poll()?;
            if wanted(state) {
                return Ok(Some(state.clone()));
            }
            if !is_dead_end::<P::Objective>(self.expander.problem.estimate(state)) {
                let (is_last, depth) = (*depth == self.depth_limit, depth.saturating_add(1));
                self.expander.list(state, cx)?;
                self.expander.each(cx, |_, next, _, _| {
                    if is_last {
                        self.cut |= self.states.position(HASHED, &next).is_none();
                        return Ok(());
                    }
                    self.states.add(HASHED, next, depth).map(drop)
                })?;
                cx.hold(self.states.len() as u64);
            }
            self.next += 1;
        }
        Ok(None)
    }
}
