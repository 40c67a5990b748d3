//! Every goal in turn, best first: a best-first search that goes on past its goals.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::astar::BestFirst;
use super::frontier::{Frontier, Heuristic, Settings};
use super::keys::key_of;
use crate::engine::expander::Expander;
use crate::engine::reach::Reach;
use crate::engine::task::Task;
use crate::index::{HASHED, Table};
use crate::problem::{Problem, Rules};
use crate::runtime::{Account, Context, Error, Halt};

/// The goals found, each as the key of its value and its node.
type Waiting = BinaryHeap<Reverse<(u64, u32)>>;

pub(crate) struct GoalStream<'a, P: Problem> {
    pub(crate) search: BestFirst<'a, P>,
    is_exhausted: bool,
    /// Goals wait until no open path can beat them.
    waiting: Waiting,
    /// How many of the nodes being shown have been tested.
    tested: usize,
    /// A goal may have several nodes, and only its best counts.
    given: Table<P::State>,
    /// The states beyond costs that have overflowed.
    lost: Reach<'a, P>,
    account: Account,
}

impl<'a, P: Problem> GoalStream<'a, P> {
    pub(crate) fn new(task: &Task<'a, P>, cx: &Context, heuristic: Heuristic) -> Self {
        Self {
            search: BestFirst::new(
                task,
                cx,
                Settings::watched(heuristic),
                Expander::new(task.problem),
            ),
            is_exhausted: false,
            waiting: Waiting::new(),
            tested: 0,
            given: Table::new(&cx.account),
            lost: Reach::new(task.problem, cx),
            account: cx.account.open(),
        }
    }

    /// The path to the next goal.
    pub(crate) fn next(
        &mut self,
        task: &mut Task<'a, P>,
        cx: &mut Context,
    ) -> Result<Option<Vec<P::State>>, Halt> {
        loop {
            while (self.is_exhausted || is_ripe(&self.waiting, &self.search.frontier))
                && let Some(goal) = self.pop_best()
            {
                let nodes = &self.search.frontier.nodes;
                if self
                    .given
                    .add(HASHED, nodes[goal as usize].0.clone(), ())?
                    .1
                {
                    return Ok(Some(nodes.path_to(goal)));
                }
            }
            if self.is_exhausted {
                return self.end(task, cx).map(|()| None);
            }

            let (bounds, mut is_ready) = (task.bounds.clone(), false);
            let mut collect = |frontier: &Frontier<P>, batch: &[u32], cx: &Context| {
                for &at in &batch[self.tested..] {
                    cx.watch.poll()?;
                    let (state, node) = &frontier.nodes[at as usize];
                    if frontier.problem.is_goal(state) && bounds.is_met_by(node.g()) {
                        self.account.charge(size_of::<(u64, u32)>() as u64)?;
                        self.waiting
                            .push(Reverse((key_of::<P::Objective>(node.g().value), at)));
                    }
                    self.tested += 1;
                }
                is_ready = is_ripe(&self.waiting, frontier);
                if is_ready {
                    return Err(Halt::Solved);
                }
                self.tested = 0;
                Ok(())
            };
            match self
                .search
                .run(&task.starts, &mut task.bounds, cx, Some(&mut collect))
            {
                // The depth limit binds. What was given stands, since it was best even without it.
                Err(Halt::Unsuited) => {
                    let settings = Settings {
                        depth_matters: true,
                        ..self.search.frontier.settings
                    };
                    self.search = BestFirst::new(task, cx, settings, Expander::new(task.problem));
                    self.waiting.clear();
                }
                Err(halt) => return Err(halt),
                Ok(()) => self.is_exhausted = !is_ready,
            }
        }
    }

    /// The best waiting goal. Only very large values share a key, and then the values decide.
    fn pop_best(&mut self) -> Option<u32> {
        let value = |at: u32| self.search.frontier.nodes[at as usize].1.g().value;
        let Reverse((key, mut best)) = self.waiting.pop()?;
        if !super::keys::has_own_key(value(best)) {
            let mut rest = std::mem::take(&mut self.waiting).into_vec();
            for Reverse((_, at)) in rest.iter_mut().filter(|other| other.0.0 == key) {
                if P::Objective::better(value(*at), value(best)) {
                    std::mem::swap(at, &mut best);
                }
            }
            self.waiting = rest.into();
        }
        Some(best)
    }

    /// Fails if a goal that has not been given lies beyond an overflow.
    fn end(&mut self, task: &Task<P>, cx: &mut Context) -> Result<(), Halt> {
        if task.bounds.overflowed && task.bounds.bound.is_none() {
            task.starts
                .iter()
                .try_for_each(|start| self.lost.add(start.clone()))?;
        }
        for state in self.search.safeguards.lost(&self.search.frontier) {
            self.lost.add(state.clone())?;
        }
        let is_missed = |state: &P::State| {
            task.problem.is_goal(state) && self.given.position(HASHED, state).is_none()
        };
        match self.lost.find(&is_missed, cx)? {
            Some(_) => Err(Error::Overflow.into()),
            None => Ok(()),
        }
    }
}

/// Whether the best waiting goal is proved to be next.
fn is_ripe<P: Problem>(waiting: &Waiting, frontier: &Frontier<P>) -> bool {
    let Some(&Reverse((key, at))) = waiting.peek() else {
        return false;
    };
    let value = frontier.nodes[at as usize].1.g().value;
    let level = frontier.open.sorted.level;
    key < level || (key == level && super::keys::has_own_key(value))
}
