//! The loops that are not yet on the shared parts.

use std::sync::Arc;

use super::plan::Plan;
use super::scale::Placement;
use crate::engine::{Boxed, Engine, Goals, OldBoxed, OldTask, Task, depth_first, memo};
use crate::problem::{Problem, Rules, Value};
use crate::runtime::{Context, Error, Flow, Halt, Limits};

type Made<'a, P> = Result<Boxed<'a, P>, Error>;

struct Legacy<'a, P: Problem>(OldBoxed<'a, P>);

pub(super) fn old<'a, P: Problem>(task: &Task<'a, P>) -> OldTask<'a, P> {
    OldTask {
        problem: task.problem,
        starts: Arc::new(task.starts.clone()),
        bounds: task.bounds.clone(),
    }
}

impl<P: Problem> Engine<P> for Legacy<'_, P> {
    fn advance(&mut self, task: &mut Task<P>, cx: &mut Context) -> Result<(), Halt> {
        cx.watch.check()?;
        if self.0.bounds().best_value() != task.bounds.best_value() {
            self.0.bounds().best = task.bounds.best;
            self.0.suggest(&task.path);
        }
        let flow = self.0.advance(cx);
        cx.reopened += u64::from(self.0.has_met_cycles());
        task.bounds.merge(self.0.bounds());
        if self.0.bounds().best_value() != task.bounds.best_value()
            && let Some(path) = self.0.solution()?
        {
            (task.bounds.best, task.path) = (self.0.bounds().best, path);
        }
        match flow? {
            Flow::Finished => Ok(()),
            Flow::Running => Err(Halt::Pause),
            Flow::Unsuited => Err(Halt::Unsuited),
        }
    }

    fn bound(&self) -> Option<Value<P>> {
        self.0.bound()
    }

    fn nearest(&mut self, _: &Task<P>, cx: &Context) -> Result<Option<Vec<P::State>>, Halt> {
        self.0.partial(&cx.watch)
    }
}

pub(super) fn placed<'a, P: Problem>(
    task: &Task<'a, P>,
    placement: &Placement<P>,
    limits: &Limits,
) -> Made<'a, P> {
    Ok(Box::new(Legacy(Box::new(
        placement.search::<true>(old(task), limits)?,
    ))))
}

// Memo

pub(super) fn memo<'a, P: Problem>(task: &Task<'a, P>, _: &Context, _: &Plan<P>) -> Made<'a, P> {
    Ok(Box::new(Legacy(memo::solve(old(task)))))
}

pub(super) fn memo_attempt<'a, P: Problem>(
    task: &Task<'a, P>,
    _: &Context,
    _: &Plan<P>,
) -> Made<'a, P> {
    Ok(Box::new(Legacy(memo::attempt(old(task)))))
}

// Depth first

pub(super) fn ida_star<'a, P: Problem>(
    task: &Task<'a, P>,
    _: &Context,
    plan: &Plan<P>,
) -> Made<'a, P> {
    Ok(Box::new(Legacy(depth_first::ida_star(
        old(task),
        plan.memo_slots.unwrap_or(0),
    ))))
}

pub(super) fn backtrack<'a, P: Problem>(
    task: &Task<'a, P>,
    _: &Context,
    _: &Plan<P>,
) -> Made<'a, P> {
    Ok(Box::new(Legacy(depth_first::backtrack(old(task)))))
}

pub(super) fn perimeter<'a, P: Problem>(
    task: &Task<'a, P>,
    _: &Context,
    _: &Plan<P>,
) -> Made<'a, P> {
    if const { !P::Objective::UNIT } {
        return Err(Error::Overflow);
    }
    let goals = Goals {
        states: Arc::new(task.goals.clone().into()),
        way_back: task.way_back,
    };
    Ok(Box::new(Legacy(depth_first::perimeter(old(task), goals))))
}
