//! The best solution of a run, as real moves. It never gets worse, whichever loop found it, and it
//! is the last one announced.

use super::builder::OnSolution;
use super::origins::Origins;
use crate::index::hash;
use crate::problem::{Problem, Rules, Successors, Value};
use crate::runtime::{Bounds, Error, Halt, SolutionOf, Stepper, Sum, SumOf, beats, step_into};

pub(super) struct Incumbent<'a, P: Problem> {
    pub(super) problem: &'a P,
    pub(super) origins: Origins<P::State>,
    /// The user's bounds, which have the last word on a solution.
    pub(super) bounds: Bounds<P::Objective>,
    pub(super) solution: Option<SolutionOf<P>>,
    /// Whether the listener has yet to hear of the solution.
    pub(super) is_new: bool,
    pub(super) listener: Option<(OnSolution<'a, P>, Box<Stepper<'a, P>>)>,
}

impl<P: Problem> Incumbent<'_, P> {
    pub(super) fn value(&self) -> Option<Value<P>> {
        self.solution.as_ref().map(|solution| solution.value)
    }

    /// The real path through the canonical states of `path`.
    pub(super) fn replay(
        &mut self,
        path: Vec<P::State>,
    ) -> Result<(SolutionOf<P>, SumOf<P>), Halt> {
        let mut list = Successors::<P>::new();
        let mut gains = Vec::new();
        let replayed = self.origins.replay(self.problem, path, |from, class| {
            let step = match &mut self.listener {
                Some((_, cached)) => cached(from, class)?,
                None => step_into(self.problem, from, class, &mut list)?,
            };
            if const { P::Objective::MAXIMISE } {
                gains.push(step.2);
            }
            Ok(step)
        })?;
        if const { P::Objective::MAXIMISE }
            && self.is_goal_beyond_gainful_cycle(&replayed.0.states, &gains)
        {
            return Err(Error::PositiveCycle.into());
        }
        Ok(replayed)
    }

    /// A limit can end a loop before it has noticed the cycle that its solution goes round.
    fn is_goal_beyond_gainful_cycle(&self, states: &[P::State], gains: &[Value<P>]) -> bool {
        let class = |at: usize| self.problem.canonical(states[at].clone());
        let gains_from = |from: usize, to: usize| {
            let gain = gains[from..to]
                .iter()
                .try_fold(Sum::ZERO, |sum, &gain| sum.plus(gain));
            gain.is_some_and(|gain| beats::<P::Objective>(gain, Sum::ZERO))
                && class(from) == class(to)
        };
        self.problem.is_goal(&states[gains.len()])
            && any_repeat(states.len(), &|at| hash(&class(at)), &gains_from)
    }

    /// Keeps `solution` if it is within the bounds and better than the one held. It also takes the
    /// place of an equal one that nobody was told of, so that a stop on the way changes nothing.
    pub(super) fn offer(&mut self, solution: SolutionOf<P>, sum: SumOf<P>) -> bool {
        let ties = self.listener.is_none() && self.value() == Some(sum.value);
        let wins = self.bounds.is_met_by(sum)
            && self.bounds.allows(solution.moves.len())
            && (ties
                || self
                    .value()
                    .is_none_or(|best| P::Objective::better(sum.value, best)));
        if wins {
            (self.solution, self.is_new) = (Some(solution), true);
        }
        wins
    }

    pub(super) fn announce(&mut self, bound: Option<Value<P>>) {
        self.is_new = false;
        if let (Some((callback, _)), Some(solution)) = (&mut self.listener, &self.solution) {
            callback(solution, bound);
        }
    }
}

/// Whether `test` holds for some place and the next one of equal hash.
fn any_repeat(
    len: usize,
    hash: &dyn Fn(usize) -> u64,
    test: &dyn Fn(usize, usize) -> bool,
) -> bool {
    let mut places: Vec<_> = (0..len).map(|at| (hash(at), at)).collect();
    places.sort_unstable();
    places
        .windows(2)
        .any(|pair| pair[0].0 == pair[1].0 && test(pair[0].1, pair[1].1))
}
