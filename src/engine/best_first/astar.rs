//! A* (Hart, Nilsson and Raphael), and by the order of its open list also Dijkstra's algorithm,
//! weighted A*, greedy search, depth-first branch and bound, and Bellman-Ford.
//!
//! Invariant: any solution better than the incumbent passes through an open node that has its best
//! value. A state is reopened whenever a better path reaches it, so neither the order nor an
//! inconsistent heuristic can change the value found.
//!
//! Unlike the textbook, it tests for a goal when a node is generated, and ends when no open node can
//! beat the incumbent. Where that pays, it closes nodes of equal `f` together, as a [`Batch`].

use super::batch::Batch;
use super::frontier::{Frontier, LAST, Settings};
use super::keys::value_of;
use super::open::Order;
use super::safeguards::Safeguards;
use crate::engine::expander::Expander;
use crate::engine::nodes::{Knowledge, NO_PARENT, Node};
use crate::engine::task::{Boxed, Engine, Task};
use crate::problem::{Arithmetic, Problem, Rules, Value};
use crate::runtime::{Bounds, Context, Halt, Sum, Watch, extend, is_unbounded};

/// Sees nodes once they are closed, and before they are expanded. If it halts the loop, it is shown the
/// same nodes again.
pub(crate) type Watcher<'w, 'a, P> =
    &'w mut dyn FnMut(&Frontier<'a, P>, &[u32], &Context) -> Result<(), Halt>;

pub(crate) struct BestFirst<'a, P: Problem> {
    pub(crate) frontier: Frontier<'a, P>,
    pub(super) expander: Expander<'a, P>,
    batch: Batch<'a, P>,
    pub(super) safeguards: Safeguards<'a, P>,
    seeded: usize,
    is_shown: bool,
}

impl<'a, P: Problem> BestFirst<'a, P> {
    #[inline(always)]
    fn search(
        &mut self,
        knowledge: &impl Knowledge<P::State>,
        bounds: &mut Bounds<P::Objective>,
        cx: &mut Context,
        mut watcher: Option<Watcher<'_, 'a, P>>,
    ) -> Result<(), Halt> {
        let is_plain = !P::Objective::MAXIMISE
            && self.frontier.open.is_sorted()
            && watcher.is_none()
            && !cx.eager;
        // Up to this many closed nodes, it is the textbook's loop.
        let plain_until = |search: &Self| {
            let is_single = !search.batch.widens && search.batch.waiting().is_empty();
            if is_plain && is_single {
                search.safeguards.due
            } else {
                0
            }
        };
        let mut until = plain_until(self);
        loop {
            let next = if self.batch.closed < until {
                self.batch.closed += 1;
                self.frontier.close_next().map(|entry| entry.node)
            } else {
                let next = self.next_of_batch(knowledge, bounds, cx, &mut watcher)?;
                until = plain_until(self);
                next
            };
            let Some(parent) = next else { return Ok(()) };
            self.expand(parent, knowledge, bounds, cx)
                .inspect_err(|_| self.batch.put_back(parent))?;
        }
    }

    #[inline(always)]
    fn expand(
        &mut self,
        parent: u32,
        knowledge: &impl Knowledge<P::State>,
        bounds: &mut Bounds<P::Objective>,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let (frontier, safeguards) = (&mut self.frontier, &mut self.safeguards);
        let (state, g) = frontier.parent(parent);
        let listed = self.expander.list(state, cx)?;
        frontier.reserve(knowledge, listed, cx)?;
        self.expander.each(cx, |_, next, weight, cx| {
            let Some(g) = extend::<P::Objective>(g, weight) else {
                safeguards.overflow(frontier, (parent, next, weight), bounds)?;
                return Ok(());
            };
            let key = frontier.nodes.key_for(knowledge, &next);
            let child = (next, key, Node::open(g, parent));
            frontier.relax(knowledge, child, None, bounds, cx)
        })
    }

    /// The next node to expand by itself, in a search that has grown or needs looking after. On the way
    /// it expands wide batches.
    #[inline(never)]
    fn next_of_batch(
        &mut self,
        knowledge: &impl Knowledge<P::State>,
        bounds: &mut Bounds<P::Objective>,
        cx: &mut Context,
        watcher: &mut Option<Watcher<'_, 'a, P>>,
    ) -> Result<Option<u32>, Halt> {
        let (frontier, batch) = (&mut self.frontier, &mut self.batch);
        loop {
            if let Some(watcher) = watcher
                && !self.is_shown
            {
                watcher(frontier, batch.waiting(), cx)?;
                self.is_shown = true;
            }
            frontier.pause_for_incumbent(None, cx)?;
            if batch.is_wide() {
                batch.expand(frontier, &self.expander, knowledge, bounds, cx)?;
            }
            if let Some(parent) = batch.take() {
                return Ok(Some(parent));
            }

            if batch.closed >= self.safeguards.due {
                batch.widens = watcher.is_some() || frontier.suits_batches(batch.closed);
                self.safeguards
                    .review(frontier, batch.closed, batch.last(), cx)?;
                frontier.set_cutoff(bounds);
            }
            if has_seen_all(frontier, bounds) || !batch.close(frontier, &self.safeguards) {
                return Ok(None);
            }
            self.is_shown = false;
        }
    }

    #[inline]
    pub(crate) fn new(
        task: &Task<'a, P>,
        cx: &Context,
        settings: Settings,
        expander: Expander<'a, P>,
    ) -> Self {
        Self {
            frontier: Frontier::new(task, cx, settings),
            expander,
            batch: Batch::new(),
            safeguards: Safeguards::new(),
            seeded: 0,
            is_shown: true,
        }
    }

    pub(crate) fn boxed(task: &Task<'a, P>, cx: &Context, settings: Settings) -> Boxed<'a, P> {
        Box::new(Self::new(task, cx, settings, Expander::new(task.problem)))
    }

    /// Searches from `starts` until no open node can beat the incumbent.
    pub(crate) fn run(
        &mut self,
        starts: &[P::State],
        bounds: &mut Bounds<P::Objective>,
        cx: &mut Context,
        watcher: Option<Watcher<'_, 'a, P>>,
    ) -> Result<(), Halt> {
        let Frontier {
            problem, settings, ..
        } = self.frontier;
        let knowledge = &(
            problem.ranking(),
            problem.dominance().filter(|_| settings.seeks_goal),
        );
        let reopened = self.frontier.nodes.reopened;
        self.frontier.set_cutoff(bounds);
        let seeded = if self.seeded < starts.len() {
            self.seed(knowledge, starts, bounds, cx)
        } else {
            Ok(())
        };
        let result = seeded.and_then(|()| self.search(knowledge, bounds, cx, watcher));
        cx.hold(self.frontier.nodes.len() as u64);
        cx.reopened += self.frontier.nodes.reopened - reopened;
        match result {
            Err(Halt::Solved) => Ok(()),
            result => result,
        }
    }

    /// Whether a watched search has reached some state only by costs that overflow.
    pub(crate) fn has_lost_states(&self) -> bool {
        self.safeguards.lost(&self.frontier).next().is_some()
    }

    #[inline(never)]
    fn seed(
        &mut self,
        knowledge: &impl Knowledge<P::State>,
        starts: &[P::State],
        bounds: &mut Bounds<P::Objective>,
        cx: &Context,
    ) -> Result<(), Halt> {
        let frontier = &mut self.frontier;
        cx.presize(|states| {
            frontier
                .nodes
                .reserve(knowledge, states, &Watch::default())?;
            Ok(frontier.open.presize(states, P::Objective::MAXIMISE)?)
        });
        while let Some(start) = starts.get(self.seeded) {
            cx.watch.poll()?;
            frontier.reserve(knowledge, 1, cx)?;
            let key = frontier.nodes.key_for(knowledge, start);
            let child = (start.clone(), key, Node::open(Sum::ZERO, NO_PARENT));
            frontier.relax_slowly(knowledge, child, None, bounds, cx)?;
            self.seeded += 1;
        }
        Ok(())
    }
}

/// Whether a greedy search has expanded every state once and met no goal. Better paths would meet none
/// either.
fn has_seen_all<P: Problem>(frontier: &Frontier<P>, bounds: &Bounds<P::Objective>) -> bool {
    frontier.open.order == Order::Greedy
        && frontier.open.next_priority() == Some(LAST)
        && !(bounds.best.is_some() || bounds.cut || bounds.overflowed)
}

impl<P: Problem> Engine<P> for BestFirst<'_, P> {
    fn advance(&mut self, task: &mut Task<P>, cx: &mut Context) -> Result<(), Halt> {
        let result = self.run(&task.starts, &mut task.bounds, cx, None);
        if let Some(goal) = self.frontier.incumbent.take() {
            task.path = self.frontier.nodes.path_to(goal);
        }
        result
    }

    fn bound(&self) -> Option<Value<P>> {
        let key = self.frontier.open.least_key(self.batch.least_key);
        let bound = match key {
            0 => (!P::Objective::MAXIMISE).then_some(Arithmetic::ZERO),
            key => Some(value_of::<P::Objective>(key)),
        };
        bound.filter(|&bound| self.batch.closed > 0 && !is_unbounded::<P::Objective>(bound))
    }

    fn nearest(&mut self, _: &Context) -> Result<Option<Vec<P::State>>, Halt> {
        let Frontier { nodes, nearest, .. } = &self.frontier;
        Ok(nearest.place().map(|&node| nodes.path_to(node)))
    }
}
