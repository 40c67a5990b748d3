//! The best way from a start to each state, by a [`Sweep`].

use std::sync::Arc;

use super::Stop;
use super::sweep::{Carrier, Sweep};
use crate::engine::{Found, OldBoxed, OldEngine, OldTask, Starts};
use crate::problem::{Absent, Estimate, Problem, Rules, Value};
use crate::runtime::{Bounds, Context, Flow, Halt, Limit, Sum, SumOf, Watch, extend, is_dead_end};

pub(super) fn boxed<P: Problem>(task: OldTask<'_, P>) -> OldBoxed<'_, P> {
    let (problem, starts) = (task.problem, task.starts);
    let paths = Paths {
        problem,
        bounds: task.bounds,
        incumbent: None,
    };
    let sweep = Sweep::new(problem, paths);
    Box::new(Forward { sweep, starts })
}

struct Paths<'a, P: Problem> {
    problem: &'a P,
    bounds: Bounds<P::Objective>,
    incumbent: Option<usize>,
}

impl<P: Problem> Carrier<P> for Paths<'_, P> {
    /// The value of the best path, and the entry that it comes from.
    type Load = (SumOf<P>, u32);
    const START: Self::Load = (Sum::ZERO, u32::MAX);
    const KEEPS_LAYERS: bool = true;

    #[inline(always)]
    fn form(&self, state: P::State) -> P::State {
        self.problem.canonical(state)
    }

    #[inline(always)]
    fn visit(
        &mut self,
        (state, (g, _)): &(P::State, Self::Load),
        at: usize,
        depth: usize,
        cx: &Context,
    ) -> Result<bool, Stop> {
        if at >= u32::MAX as usize {
            return Err(Limit::States.into());
        }
        if self
            .bounds
            .depth_limit
            .is_some_and(|limit| depth > limit as usize)
        {
            return Err(Stop::Unsuited);
        }
        if self.problem.is_goal(state) && self.bounds.improves(*g) {
            self.incumbent = Some(at);
            if cx.eager {
                return Err(Stop::Pause);
            }
        }
        // Going on can only add cost, so this also ends a path at a goal.
        if !P::Objective::MAXIMISE && !self.bounds.admits(*g) {
            return Ok(false);
        }
        match self.problem.estimate(state) {
            estimate if is_dead_end::<P::Objective>(estimate) => Ok(false),
            // A bound prunes most when solutions come early, as they do depth first.
            Estimate::Bound(_) => Err(Stop::Unsuited),
            _ => Ok(true),
        }
    }

    #[inline(always)]
    fn carry((g, _): Self::Load, at: usize, weight: Value<P>) -> Option<Self::Load> {
        Some((extend::<P::Objective>(g, weight)?, at as u32))
    }

    #[inline(always)]
    fn merge(old: Self::Load, new: Self::Load) -> Option<Self::Load> {
        let wins = P::Objective::better(new.0.value, old.0.value);
        Some(std::hint::select_unpredictable(wins, new, old))
    }
}

struct Forward<'a, P: Problem> {
    sweep: Sweep<'a, P, Paths<'a, P>>,
    starts: Arc<Starts<P::State>>,
}

impl<P: Problem> OldEngine<P> for Forward<'_, P> {
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        let lookup = (self.sweep.carrier.problem.ranking(), None::<Absent>);
        Stop::flow(self.sweep.run(&lookup, &self.starts, cx))
    }

    fn bounds(&mut self) -> &mut Bounds<P::Objective> {
        &mut self.sweep.carrier.bounds
    }

    fn solution(&mut self) -> Found<P> {
        let entries = &self.sweep.entries;
        Ok(self.sweep.carrier.incumbent.map(|goal| {
            let back = std::iter::successors(entries.get(goal), |(_, (_, from))| {
                entries.get(*from as usize)
            });
            let mut path: Vec<_> = back.map(|(state, _)| state.clone()).collect();
            path.reverse();
            path
        }))
    }

    fn partial(&mut self, _: &Watch) -> Found<P> {
        Ok(None)
    }

    fn bound(&self) -> Option<Value<P>> {
        None
    }
}
