//! Calls to `successors` and `predecessors`.

use super::error::{Error, Halt};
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
