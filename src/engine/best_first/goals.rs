//! Every goal in turn, best first.

use std::collections::HashSet;

use super::{Aim, BestFirst, Engine, Guide, Task};
use super::{Frontier, OpenEntry};
use crate::problem::{Absent, Arithmetic, Problem, Rules, Value};
use crate::runtime::{Context, Error, Flow, Halt};

/// A best-first search that goes on past its goals. It ignores dominance, which would drop some.
pub(crate) struct Stream<'a, P: Problem> {
    problem: &'a P,
    pub(crate) search: BestFirst<'a, P, Absent>,
    exhausted: bool,
    /// The goals found, which wait until no path in the search can beat them.
    waiting: Frontier<P::Objective>,
    /// Under a depth limit a goal may have several labels, and only its best counts.
    given: HashSet<P::State>,
    /// The path to the next goal. If it is empty when `advance` finishes, there are no more.
    pub(crate) next: Option<Vec<P::State>>,
}

impl<'a, P: Problem> Stream<'a, P> {
    pub(crate) fn new(task: Task<'a, P>, guide: Guide) -> Self {
        Self {
            problem: task.problem,
            search: BestFirst::new(
                task,
                Frontier::best_first(None),
                None,
                Aim::Everything,
                guide,
            ),
            exhausted: false,
            waiting: Frontier::best_first(None),
            given: HashSet::new(),
            next: None,
        }
    }

    /// The best waiting goal, if it is proved to be next.
    fn ripe(&mut self, cx: &Context) -> Option<OpenEntry<Value<P>>> {
        let best = self.waiting.leaders().next()?;
        let proved = self.exhausted || !P::Objective::better(self.search.bound()?, best.g);
        proved.then(|| self.waiting.pop(&cx.budget, |_| true))?
    }

    /// Works toward the next goal.
    pub(crate) fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        loop {
            while let Some(goal) = self.ripe(cx) {
                let tree = &self.search.tree;
                if tree.is_current(goal.label, goal.g)
                    && (self.search.bounds.depth_limit.is_none()
                        || self.given.insert(tree.label(goal.label).state.clone()))
                {
                    self.next = Some(tree.path_to(goal.label)?);
                    return Ok(Flow::Finished);
                }
            }
            if self.exhausted {
                let lost = self.search.bounds.overflowed && self.search.bounds.bound.is_none();
                return if lost {
                    Err(Error::Overflow.into())
                } else {
                    Ok(Flow::Finished)
                };
            }
            if cx.allowance() == 0 {
                return Ok(Flow::Running);
            }
            self.exhausted = self.search.step(cx)? == Flow::Finished;
            for (label, g) in self.search.fresh.drain(..) {
                let is_goal = self.problem.is_goal(&self.search.tree.label(label).state);
                if is_goal && self.search.bounds.admits(Some(g)) {
                    let h = Some(Value::<P>::ZERO);
                    self.waiting.push(OpenEntry { label, g, h }, &cx.budget)?;
                }
            }
        }
    }
}
