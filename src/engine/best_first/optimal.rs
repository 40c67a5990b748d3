//! The classes of states that lie on optimal solutions.
//!
//! A* runs until every path whose bound ties with the optimum is expanded, and notes each way into a
//! node that ties with the best. Going back along those ways from the best goals finds the classes.

use super::astar::BestFirst;
use super::frontier::{Frontier, Heuristic, Settings};
use crate::engine::expander::Expander;
use crate::engine::reach::Reach;
use crate::engine::task::{Engine, Task};
use crate::problem::{Arithmetic, Problem, Rules};
use crate::runtime::{Account, Context, Error, Halt, Monitor, Sum, SumOf, beats};

pub(crate) struct OptimalClasses<'a, P: Problem> {
    search: BestFirst<'a, P>,
    /// For each node, whether it lies on an optimal solution.
    marked: Vec<bool>,
    account: Account,
}

impl<'a, P: Problem> OptimalClasses<'a, P> {
    pub(crate) fn find(task: &mut Task<'a, P>, monitor: &mut Monitor) -> Result<Self, Halt> {
        let (problem, bounds) = (task.problem, task.bounds.clone());
        let settings = Settings::watched(Heuristic::Estimate);
        let mut search = BestFirst::new(task, &monitor.cx, settings, Expander::new(problem));
        search.frontier.ties = Some(Vec::new());
        let (mut goals, mut optimum, mut account) =
            (Vec::new(), None::<SumOf<P>>, monitor.cx.account.open());

        let mut collect = |frontier: &Frontier<P>, batch: &[u32], cx: &Context| {
            // The level's own rounding is not known, so floats go a little beyond it.
            let level = frontier
                .level()
                .map(|level| Sum::exact(level).loosened(0.0));
            if optimum
                .zip(level)
                .is_some_and(|(best, level)| beats::<P::Objective>(best, level))
            {
                return Err(Halt::Solved);
            }
            for &at in batch {
                cx.watch.poll()?;
                let (state, node) = &frontier.nodes[at as usize];
                if problem.is_goal(state) && bounds.is_met_by(node.g()) {
                    account.push(&mut goals, at)?;
                    if optimum.is_none_or(|best| P::Objective::better(node.g().value, best.value)) {
                        optimum = Some(node.g());
                    }
                }
            }
            Ok(())
        };
        monitor.run(&mut |cx| {
            let result = search.run(&task.starts, &mut task.bounds, cx, Some(&mut collect));
            cx.bound = search.bound().map(Arithmetic::to_f64);
            result
        })?;

        // An overflow matters only if a goal can be reached at all.
        if optimum.is_none()
            && bounds.bound.is_none()
            && (task.bounds.overflowed || search.has_lost_states())
        {
            let mut reach = Reach::new(problem, &monitor.cx);
            task.starts
                .iter()
                .try_for_each(|start| reach.add(start.clone()))?;
            monitor.run(
                &mut |cx| match reach.find(&|state| problem.is_goal(state), cx)? {
                    Some(_) => Err(Error::Overflow.into()),
                    None => Ok(()),
                },
            )?;
        }

        let nodes = &search.frontier.nodes;
        goals.retain(|&goal| {
            optimum.is_some_and(|optimum| optimum.ties(nodes[goal as usize].1.g()))
        });
        let mut classes = Self {
            search,
            marked: Vec::new(),
            account,
        };
        classes.mark(goals)?;
        Ok(classes)
    }

    /// Marks the nodes on the `stack`, and all that lead to them by a best way.
    fn mark(&mut self, mut stack: Vec<u32>) -> Result<(), Halt> {
        let Frontier {
            nodes, ties, open, ..
        } = &mut self.search.frontier;
        let mut ties = ties.take().unwrap_or_default();
        // The ties of each node form a chain, linked through their first field.
        let mut first = Vec::new();
        self.account.refill(&mut first, nodes.len(), u32::MAX)?;
        for (at, tie) in ties.iter_mut().enumerate() {
            tie.0 = std::mem::replace(&mut first[tie.0 as usize], at as u32);
        }
        self.account.refill(&mut self.marked, nodes.len(), false)?;
        while let Some(at) = stack.pop() {
            let Some((_, node)) = nodes.get(at as usize) else {
                continue;
            };
            if !std::mem::replace(&mut self.marked[at as usize], true) {
                self.account.push(&mut stack, node.parent())?;
                let mut link = first[at as usize];
                while let Some(&(next, tie)) = ties.get(link as usize) {
                    if tie.g().ties(node.g()) {
                        self.account.push(&mut stack, tie.parent())?;
                    }
                    link = next;
                }
            }
        }
        self.account.free(first);
        open.account.free(ties);
        Ok(())
    }

    /// The function that gives the best value of a path to a class, if it lies on an optimal solution.
    pub(crate) fn values(&self) -> impl Fn(&P::State) -> Option<SumOf<P>> {
        let Frontier { problem, nodes, .. } = &self.search.frontier;
        let ranking = problem.ranking();
        move |class| {
            let at = nodes.position(&ranking, class)? as usize;
            self.marked[at].then(|| nodes[at].1.g())
        }
    }
}
