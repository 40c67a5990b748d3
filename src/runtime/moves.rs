//! Calls to `successors` and `predecessors`.

use std::ops::{Deref, DerefMut};

use super::{Budget, Context, Error, Halt};
use crate::problem::{Predecessors, Problem, Successors};

/// Which way a search follows the moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Forward,
    /// Through the problem's predecessors, which it must have.
    Backward,
}

impl Direction {
    /// The direction that leads from the goals toward the start, if the problem has one.
    pub(crate) fn from_goals(problem: &impl Problem) -> Option<Self> {
        if problem.reversible() {
            Some(Self::Forward)
        } else {
            problem.predecessors().map(|_| Self::Backward)
        }
    }

    #[inline(always)]
    pub(crate) fn add<P: Problem>(self, problem: &P, state: &P::State, list: &mut Successors<P>) {
        match (self == Self::Backward)
            .then(|| problem.predecessors())
            .flatten()
        {
            Some(rule) => rule.predecessors(state, list),
            None => problem.successors(state, list),
        }
    }

    /// Replaces the contents of `list` with the neighbours of `state` in this direction.
    #[inline(always)]
    pub(crate) fn generate<P: Problem>(
        self,
        problem: &P,
        state: &P::State,
        list: &mut Successors<P>,
    ) -> Result<(), Halt> {
        list.clear();
        self.add(problem, state, list);
        if list.has_failed() {
            list.clear();
            return failure(list.take_error());
        }
        list.drop_barred();
        Ok(())
    }
}

#[cold]
fn failure(error: Option<Box<dyn std::error::Error + Send + Sync>>) -> Result<(), Halt> {
    error.map_or(Ok(()), |error| Err(Error::Problem(error).into()))
}

/// Replaces the contents of `list` with the moves from `state`.
pub(crate) fn generate<P: Problem>(
    problem: &P,
    state: &P::State,
    list: &mut Successors<P>,
) -> Result<(), Halt> {
    Direction::Forward.generate(problem, state, list)
}

/// A list of up to this many bytes is not worth counting.
const FREE: usize = 1 << 14;

/// A loop's list of successors, which keeps the limits as it is filled.
pub(crate) struct MoveList<P: Problem> {
    list: Successors<P>,
    charged: usize,
}

impl<P: Problem> MoveList<P> {
    pub(crate) fn new() -> Self {
        Self {
            list: Successors::<P>::new(),
            charged: FREE,
        }
    }

    #[inline(always)]
    pub(crate) fn fill(
        &mut self,
        problem: &P,
        direction: Direction,
        state: &P::State,
        cx: &Context,
    ) -> Result<(), Halt> {
        cx.watch.poll()?;
        cx.budget.weigh(problem, state, &cx.watch);
        direction.generate(problem, state, &mut self.list)?;
        if self.list.bytes() > self.charged {
            self.charge(cx)?;
        }
        Ok(())
    }

    /// Gives back the list's memory.
    pub(crate) fn release(&mut self, budget: &Budget) {
        budget.refund((self.charged - FREE) as u64);
        *self = Self::new();
    }

    #[cold]
    fn charge(&mut self, cx: &Context) -> Result<(), Halt> {
        let more = self.list.bytes() - self.charged;
        cx.budget
            .charge(more as u64)
            .inspect_err(|_| self.list.clear())?;
        self.charged += more;
        Ok(())
    }
}

impl<P: Problem> Deref for MoveList<P> {
    type Target = Successors<P>;

    #[inline(always)]
    fn deref(&self) -> &Successors<P> {
        &self.list
    }
}

impl<P: Problem> DerefMut for MoveList<P> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Successors<P> {
        &mut self.list
    }
}
