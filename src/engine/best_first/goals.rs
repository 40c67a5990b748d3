//! Every goal in turn, best first: a best-first search that goes on past its goals.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::astar::AStar;
use super::{BestFirst, Heuristic, Settings, Verdict};
use crate::engine::{OldTask, Reach};
use crate::problem::{Objective, Problem, Rules};
use crate::runtime::{Context, Direction, Error, Flow, Halt, Sum};

/// A goal's node, and its value when it was closed. The greatest is the best.
struct Waiting<O: Objective>(Sum<O::Value>, u32);

pub(crate) struct GoalStream<'a, P: Problem> {
    pub(crate) search: BestFirst<'a, P>,
    settings: Settings,
    exhausted: bool,
    /// The goals found, which wait until no open path can beat them.
    waiting: BinaryHeap<Waiting<P::Objective>>,
    /// The number of expansions before the last batch that was looked at.
    seen: Option<u64>,
    /// Under a depth limit a goal may have several nodes, and only its best counts.
    given: Reach<P::State>,
    /// The path to the next goal. If it is empty when `advance` finishes, there are no more.
    pub(crate) next: Option<Vec<P::State>>,
}

impl<'a, P: Problem> GoalStream<'a, P> {
    pub(crate) fn new(task: OldTask<'a, P>, heuristic: Heuristic) -> Self {
        let settings = Settings::watched(heuristic, Direction::Forward);
        Self {
            search: BestFirst::new(task, settings),
            settings,
            exhausted: false,
            waiting: BinaryHeap::new(),
            seen: None,
            given: Reach::new(),
            next: None,
        }
    }

    /// Works toward the next goal.
    pub(crate) fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        loop {
            let search = &self.search.search;
            while (self.exhausted || is_ripe(&self.waiting, search))
                && let Some(Waiting(g, goal)) = self.waiting.pop()
            {
                let node = &search.nodes[goal as usize];
                let is_current = !P::Objective::better(node.g.value, g.value) || node.g.ties(g);
                if is_current && self.given.insert(node.state.clone(), cx)? {
                    self.next = Some(search.path_to(goal)?);
                    return Ok(Flow::Finished);
                }
            }
            if self.exhausted {
                return if search.has_lost_states() {
                    Err(Error::Overflow.into())
                } else {
                    Ok(Flow::Finished)
                };
            }
            let (waiting, seen) = (&mut self.waiting, &mut self.seen);
            let mut ripe = false;
            let flow = self.search.run(
                cx,
                Some(&mut |search, cx| {
                    if *seen != Some(cx.expanded) {
                        for &(node, g) in &search.batch {
                            cx.watch.poll()?;
                            if search
                                .task
                                .problem
                                .is_goal(&search.nodes[node as usize].state)
                                && search.task.bounds.is_met_by(g)
                            {
                                cx.budget
                                    .charge(size_of::<Waiting<P::Objective>>() as u64)?;
                                waiting.push(Waiting(g, node));
                            }
                        }
                    }
                    *seen = Some(cx.expanded);
                    ripe = is_ripe(waiting, search);
                    Ok(if ripe {
                        Verdict::Pause
                    } else {
                        Verdict::Expand
                    })
                }),
            )?;
            match flow {
                Flow::Running if !ripe => return Ok(Flow::Running),
                Flow::Running => {}
                Flow::Finished => self.exhausted = true,
                // The depth limit binds. What was given stands, since it was best even without it.
                Flow::Unsuited => {
                    self.settings.depth_matters = true;
                    let again = BestFirst::new(self.search.search.task.clone(), self.settings);
                    let old = std::mem::replace(&mut self.search, again);
                    old.search.nodes.free(&cx.budget);
                    self.waiting.clear();
                    self.seen = None;
                }
            }
        }
    }
}

/// Whether the best waiting goal is proved to be next.
fn is_ripe<P: Problem>(waiting: &BinaryHeap<Waiting<P::Objective>>, search: &AStar<P>) -> bool {
    let both = waiting.peek().zip(search.bound());
    both.is_some_and(|(best, bound)| !P::Objective::better(bound, best.0.value))
}

impl<O: Objective> Ord for Waiting<O> {
    fn cmp(&self, other: &Self) -> Ordering {
        O::order(other.0.value, self.0.value).then(Reverse(self.1).cmp(&Reverse(other.1)))
    }
}

impl<O: Objective> PartialOrd for Waiting<O> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<O: Objective> PartialEq for Waiting<O> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<O: Objective> Eq for Waiting<O> {}
