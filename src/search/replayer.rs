//! Turns the canonical states that a loop has found into real moves, and checks the model against them.

use super::origins::Origins;
use crate::engine::gainful_cycle;
use crate::problem::{Problem, Rules, Successors};
use crate::runtime::checks::{self, Optimism};
use crate::runtime::{
    Account, Error, Halt, SolutionOf, Stepper, Sum, SumOf, Watch, replay, step_into,
};

pub(super) struct Replayer<'a, P: Problem> {
    pub(super) problem: &'a P,
    pub(super) origins: Origins<P::State>,
    /// For a search that replays many paths.
    pub(super) cache: Option<Box<Stepper<'a, P>>>,
    /// Dijkstra is what one uses with an estimate that may be wrong.
    pub(super) uses_estimate: bool,
}

impl<P: Problem> Replayer<'_, P> {
    /// The solution through the canonical states of `path`. It is replayed whatever the limits.
    pub(super) fn solution(
        &mut self,
        mut path: Vec<P::State>,
    ) -> Result<(SolutionOf<P>, SumOf<P>), Halt> {
        let (problem, mut list) = (self.problem, Successors::<P>::new());
        let (mut optimism, mut gains) = (Optimism::<P>::new(), Vec::new());
        let mut note = |class: &P::State, g| {
            if self.uses_estimate {
                optimism.note(problem.estimate(class), g);
            }
            if const { P::Objective::MAXIMISE } {
                gains.push((class.clone(), g));
            }
        };
        note(&path[0], Sum::ZERO);
        self.origins.restore(&mut path[0]);
        let step = |from: &P::State, class: &P::State| match &mut self.cache {
            Some(cached) => cached(from, class),
            None => step_into(problem, from, class, &mut list),
        };
        let (solution, sum) = replay::<P>(path, step, note)?;

        checks::real_goal(problem, &solution.states[solution.moves.len()])?;
        // A limit can end a loop before it has noticed the cycle that its solution goes round.
        if const { P::Objective::MAXIMISE } {
            let backwards = gains.iter().rev().map(|(class, g)| (class, *g));
            if gainful_cycle(backwards, &Account::new(u64::MAX))?.is_some() {
                return Err(Error::PositiveCycle.into());
            }
        }
        optimism.verify(problem, &solution.states, sum)?;
        Ok((solution, sum))
    }

    /// As much of the real path through `path` as the limits leave time for.
    #[cold]
    pub(super) fn partial(
        &self,
        mut path: Vec<P::State>,
        watch: &Watch,
    ) -> Result<SolutionOf<P>, Halt> {
        self.origins.restore(&mut path[0]);
        let mut list = Successors::<P>::new();
        let step: &mut dyn FnMut(&P::State, &P::State) -> _ = &mut |from, class| {
            watch.poll()?;
            step_into(self.problem, from, class, &mut list)
        };
        Ok(replay::<P>(path, step, |_, _| ())?.0)
    }
}
