//! The way back from canonical states to real moves.

use super::checks;
use super::error::{Error, Halt};
use super::moves::generate;
use super::outcome::{Solution, SolutionOf};
use super::paths::{SumOf, checked_weight, extend};
use super::sum::Sum;
use crate::problem::{Problem, Rules, Successors, Value};

/// A move, the real state that it leads to, and its weight.
pub(crate) type Step<P> = (<P as Problem>::Move, <P as Problem>::State, Value<P>);

/// Finds the step from a real state into a class; see [`step_into`].
pub(crate) type Stepper<'a, P> =
    dyn FnMut(&<P as Problem>::State, &<P as Problem>::State) -> Result<Step<P>, Halt> + Send + 'a;

/// The real path from the real start `path[0]` through the canonical states after it, and its value with
/// the rounding. `note` sees each of those with the value up to it. If `step` meets a limit, the path ends
/// there.
#[inline]
pub(crate) fn replay<P: Problem>(
    mut path: Vec<P::State>,
    mut step: impl FnMut(&P::State, &P::State) -> Result<Step<P>, Halt>,
    mut note: impl FnMut(&P::State, SumOf<P>),
) -> Result<(SolutionOf<P>, SumOf<P>), Halt> {
    let (mut moves, mut sum) = (Vec::with_capacity(path.len() - 1), Sum::ZERO);
    for at in 1..path.len() {
        let (mv, next, weight) = match step(&path[at - 1], &path[at]) {
            Err(Halt::Limit(_)) => break,
            step => step?,
        };
        sum = extend::<P::Objective>(sum, weight).ok_or_else(|| Halt::from(Error::Overflow))?;
        note(&path[at], sum);
        moves.push(mv);
        path[at] = next;
    }
    path.truncate(moves.len() + 1);
    Ok((
        Solution {
            value: sum.value,
            moves,
            states: path,
        },
        sum,
    ))
}

/// Of the moves from `from` into `class`, the best, and of equal ones the first.
#[inline(always)]
pub(crate) fn step_into<P: Problem>(
    problem: &P,
    from: &P::State,
    class: &P::State,
    list: &mut Successors<P>,
) -> Result<Step<P>, Halt> {
    generate(problem, from, list)?;
    if const { P::Objective::UNIT } {
        let found = list.drain().find(|step| belongs(problem, &step.1, class));
        return found.ok_or_else(|| checks::no_move(from));
    }
    let mut best: Option<Step<P>> = None;
    list.consume::<Halt>(|mv, next, weight| {
        let is_better = |best: &Step<P>| P::Objective::better(weight, best.2);
        if best.as_ref().is_none_or(is_better) && belongs(problem, &next, class) {
            best = Some((mv, next, checked_weight::<P::Objective>(weight)?));
        }
        Ok(())
    })?;
    best.ok_or_else(|| checks::no_move(from))
}

fn belongs<P: Problem>(problem: &P, state: &P::State, class: &P::State) -> bool {
    state == class || problem.canonical(state.clone()) == *class
}
