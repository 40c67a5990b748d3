//! The classes of states that lie on optimal solutions.
//!
//! A* runs until every path whose bound ties with the optimum is expanded, and notes each way into a
//! node that ties with the best. Going back along those ways from the best goals finds the classes.

use super::astar::AStar;
use super::{BestFirst, Heuristic, Settings, Verdict};
use crate::engine::{OldTask, Reach, Reached};
use crate::problem::{Absent, Problem, Rules, Value};
use crate::runtime::{Context, Direction, Error, Flow, Halt, Sum, SumOf, beats};

pub(crate) struct OptimalClasses<'a, P: Problem> {
    search: BestFirst<'a, P>,
    goals: Vec<u32>,
    optimum: Option<SumOf<P>>,
    /// For each node, whether it lies on an optimal solution.
    marked: Vec<bool>,
}

impl<'a, P: Problem> OptimalClasses<'a, P> {
    pub(crate) fn new(task: OldTask<'a, P>) -> Self {
        let settings = Settings {
            keeps_ties: true,
            ..Settings::watched(Heuristic::Estimate, Direction::Forward)
        };
        Self {
            search: BestFirst::new(task, settings),
            goals: Vec::new(),
            optimum: None,
            marked: Vec::new(),
        }
    }

    pub(crate) fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        let (goals, optimum, mut proved) = (&mut self.goals, &mut self.optimum, false);
        let mut watcher = |search: &AStar<P>, cx: &Context| {
            // The level's own rounding is not known, so floats go a little beyond it.
            let level = || search.bound().map(|level| Sum::exact(level).loosened(0.0));
            proved = optimum.is_some_and(|best| {
                level().is_some_and(|level| beats::<P::Objective>(best, level))
            });
            if proved {
                return Ok(Verdict::Pause);
            }
            let OldTask {
                problem, bounds, ..
            } = &search.task;
            for &(node, g) in &search.batch {
                cx.watch.poll()?;
                if problem.is_goal(&search.nodes[node as usize].state) && bounds.is_met_by(g) {
                    cx.budget.push(goals, node)?;
                    if optimum.is_none_or(|best| P::Objective::better(g.value, best.value)) {
                        *optimum = Some(g);
                    }
                }
            }
            Ok(Verdict::Expand)
        };
        if self.search.run(cx, Some(&mut watcher))? == Flow::Running && !proved {
            return Ok(Flow::Running);
        }
        let search = &self.search.search;
        if self.optimum.is_none() && search.has_lost_states() {
            // An overflow matters only if a goal can be reached at all.
            let extent = (None, (1 << 16) + 4 * cx.expanded);
            if Reach::new().spread(search.task.problem, &search.task.starts, extent, cx)?
                == Reached::Goal
            {
                return Err(Error::Overflow.into());
            }
        }
        self.mark(cx)?;
        Ok(Flow::Finished)
    }

    /// No solution that is still to be found is better than this.
    pub(crate) fn bound(&self) -> Option<Value<P>> {
        self.search.search.bound()
    }

    fn mark(&mut self, cx: &Context) -> Result<(), Halt> {
        let search = &mut self.search.search;
        let (mut ties, nodes) = (std::mem::take(&mut search.ties), &search.nodes);
        // The ties of each node form a chain, linked through their first field.
        let mut first = Vec::new();
        cx.budget.reserve(&mut first, nodes.len())?;
        first.resize(nodes.len(), u32::MAX);
        for (at, tie) in ties.iter_mut().enumerate() {
            tie.0 = std::mem::replace(&mut first[tie.0 as usize], at as u32);
        }
        cx.budget.reserve(&mut self.marked, nodes.len())?;
        self.marked.resize(nodes.len(), false);
        let mut stack = std::mem::take(&mut self.goals);
        stack.retain(|&goal| {
            self.optimum
                .is_some_and(|optimum| optimum.ties(nodes[goal as usize].g))
        });
        if P::Objective::MAXIMISE
            && stack
                .first()
                .is_some_and(|&goal| nodes.path_to(goal).is_none())
        {
            return Err(Error::PositiveCycle.into());
        }
        while let Some(at) = stack.pop() {
            cx.watch.poll()?;
            let Some(node) = nodes.get(at as usize) else {
                continue;
            };
            if !std::mem::replace(&mut self.marked[at as usize], true) {
                cx.budget.push(&mut stack, node.parent())?;
                let mut link = first[at as usize];
                while let Some(&(next, parent, g)) = ties.get(link as usize) {
                    if g.ties(node.g) {
                        cx.budget.push(&mut stack, parent)?;
                    }
                    link = next;
                }
            }
        }
        cx.budget.free(first);
        cx.budget.free(ties);
        Ok(())
    }

    /// The function that gives the best value of a path to a class, if it lies on an optimal solution.
    pub(crate) fn values(&self) -> impl Fn(&P::State) -> Option<SumOf<P>> {
        let search = &self.search.search;
        let lookup = (search.task.problem.ranking(), None::<Absent>);
        move |class| {
            let node = search.nodes.find(&lookup, class)? as usize;
            self.marked[node].then(|| search.nodes[node].g)
        }
    }
}
