//! Whether any goal can be reached at all, whatever the weights. That decides whether an overflow or
//! a cycle of positive gain matters.

use crate::index::{PLAIN, StateIndex};
use crate::problem::{Problem, Successors};
use crate::runtime::{Context, Halt, Limit, generate, is_dead_end};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reached {
    /// A goal, or so many states that the space may be endless.
    Goal,
    /// No goal, but the depth limit ended the search.
    DepthLimit,
    Nothing,
}

/// A set of states, which a breadth-first search extends.
pub(crate) struct OldReach<S> {
    states: Vec<S>,
    index: StateIndex,
}

impl<S: Eq + std::hash::Hash> OldReach<S> {
    pub(crate) fn new() -> Self {
        Self {
            states: Vec::new(),
            index: StateIndex::default(),
        }
    }

    #[inline]
    pub(crate) fn contains(&self, state: &S) -> bool {
        !self.states.is_empty() && self.index.locate(&PLAIN, state, &self.states).is_ok()
    }

    /// Adds `state`, and returns whether it is new.
    pub(crate) fn insert(&mut self, state: S, cx: &Context) -> Result<bool, Limit> {
        let states = &self.states;
        self.index
            .reserve(&PLAIN, states.len(), 1, |at| &states[at], &cx.budget)?;
        let Err(slot) = self.index.locate(&PLAIN, &state, states) else {
            return Ok(false);
        };
        cx.budget.reserve(&mut self.states, 1)?;
        cx.budget.charge(cx.budget.owned_by(&state))?;
        self.index.fill(slot, self.states.len());
        self.states.push(state);
        Ok(true)
    }

    /// Adds up to `most` canonical states that `from` leads to, or after a limit none.
    #[cold]
    pub(crate) fn spread<P: Problem<State = S>>(
        &mut self,
        problem: &P,
        from: &[S],
        (depth_limit, most): (Option<u32>, u64),
        cx: &Context,
    ) -> Result<Reached, Halt>
    where
        S: Clone,
    {
        let first = self.states.len();
        let mut search = || {
            for state in from {
                self.insert(state.clone(), cx)?;
            }
            let (mut list, mut at) = (Successors::<P>::new(), first);
            let (mut depth, mut layer_end) = (0, self.states.len());
            while let Some(state) = self.states.get(at) {
                cx.watch.poll()?;
                if at == layer_end {
                    (depth, layer_end) = (depth + 1, self.states.len());
                }
                if depth_limit.is_some_and(|limit| depth > limit) {
                    return Ok(Reached::DepthLimit);
                }
                if problem.is_goal(state) || (self.states.len() - first) as u64 > most {
                    return Ok(Reached::Goal);
                }
                if !is_dead_end::<P::Objective>(problem.estimate(state)) {
                    generate(problem, state, &mut list)?;
                }
                while let Some((_, next, _)) = list.pop() {
                    cx.watch.poll()?;
                    self.insert(problem.canonical(next), cx)?;
                }
                at += 1;
            }
            Ok(Reached::Nothing)
        };
        let reached = search();
        while reached.is_err()
            && self.states.len() > first
            && let Some(state) = self.states.pop()
        {
            self.index.pop(&PLAIN, &state, self.states.len());
            cx.budget.refund(cx.budget.owned_by(&state));
        }
        reached
    }

    /// The states in the order added, which stay charged.
    pub(crate) fn into_states(self, cx: &Context) -> Vec<S> {
        self.index.free(&cx.budget);
        self.states
    }

    pub(crate) fn free(self, cx: &Context) {
        cx.budget.refund(
            self.states
                .iter()
                .map(|state| cx.budget.owned_by(state))
                .sum(),
        );
        cx.budget.free(self.states);
        self.index.free(&cx.budget);
    }
}
