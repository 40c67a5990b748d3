//! Calls to `successors`, and the way back from canonical states to real moves.

use super::{Error, Halt, Solution, checked_weight};
use crate::problem::{Arithmetic, Predecessors, Problem, Rules, Successors, Value};

/// Replaces the contents of `list` with the moves from `state`.
#[inline(always)]
pub(crate) fn generate<P: Problem>(
    problem: &P,
    state: &P::State,
    list: &mut Successors<P>,
) -> Result<(), Halt> {
    Direction::Forward.generate(problem, state, list)
}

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

    /// Replaces the contents of `list` with the neighbours of `state` in this direction.
    #[inline(always)]
    pub(crate) fn generate<P: Problem>(
        self,
        problem: &P,
        state: &P::State,
        list: &mut Successors<P>,
    ) -> Result<(), Halt> {
        list.clear();
        if self == Self::Forward {
            problem.successors(state, list);
        } else if let Some(rule) = problem.predecessors() {
            rule.predecessors(state, list);
        }
        list.take_error()
            .map_or(Ok(()), |error| Err(Error::Problem(error).into()))
    }
}

/// The real path through the canonical states in `path`, from the one of `starts` that it begins
/// with. Of parallel moves it takes the best, and of equal ones the first.
pub(crate) fn replay<P: Problem>(
    problem: &P,
    starts: &[P::State],
    mut path: Vec<P::State>,
) -> Result<Solution<P::State, P::Move, Value<P>>, Halt> {
    let belongs = |state: &P::State, class: &P::State| {
        state == class || problem.canonical(state.clone()) == *class
    };
    let start = starts.iter().find(|start| belongs(start, &path[0]));
    path[0] = start.ok_or_else(|| no_move(0))?.clone();

    let mut list = Successors::<P>::new();
    let mut moves = Vec::with_capacity(path.len() - 1);
    let mut value = Value::<P>::ZERO;
    for step in 1..path.len() {
        generate(problem, &path[step - 1], &mut list)?;
        let mut fitting = list
            .drain()
            .filter(|(_, next, _)| belongs(next, &path[step]));
        let chosen = if P::Objective::UNIT {
            fitting.next()
        } else {
            fitting
                .by_ref()
                .min_by(|a, b| P::Objective::order(a.2, b.2))
        };
        drop(fitting);
        let (mv, next, weight) = chosen.ok_or_else(|| no_move(step))?;
        value = value
            .plus(checked_weight::<P::Objective>(weight)?)
            .ok_or(Error::Overflow)?;
        moves.push(mv);
        path[step] = next;
    }
    Ok(Solution {
        value,
        moves,
        states: path,
    })
}

fn no_move(step: usize) -> Error {
    Error::Model(format!(
        "step {step} of the path found cannot be replayed: `successors` is not pure, or \
         `canonical`, `reversible`, `predecessors` or `ranking` is wrong; `Search::check` tells which"
    ))
}
