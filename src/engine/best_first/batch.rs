//! The nodes that are closed and wait to be expanded: one at first, and later many of equal `f`.
//!
//! The result is always that of expanding them one by one, in order. A wide batch gets there faster:
//! the children of many parents are listed first, so that their cache misses overlap, and those that
//! the table already beats are dropped without a branch. Threads do that much, and also estimate the
//! rest, which the caller then relaxes in order.

use super::frontier::{Child, Frontier, Heuristic};
use super::radix::Entry;
use super::safeguards::Safeguards;
use crate::engine::expander::Expander;
use crate::engine::nodes::{Knowledge, Node};
use crate::engine::round::{Items, Round};
use crate::index::{AHEAD, prefetch};
use crate::problem::{Estimate, Problem, Rules, Value};
use crate::runtime::{Account, Bounds, Context, Halt, beats, extend, threshold};

/// A batch takes at most one in so many of the nodes closed so far, which bounds the waste when a goal
/// is near: when it is the first of its level, and when it may be one of many steps toward a goal.
const SHARE: u64 = threshold(32, 1) as u64;
const STEP_SHARE: u64 = threshold(512, 2) as u64;
const LARGEST: u64 = 1 << 14;
/// The fewest parents that are worth listing together, and that are worth a thread.
const WIDE: usize = threshold(6, 2);
const GRAIN: usize = threshold(128, 1);
/// The children that are looked up together.
const BLOCK: usize = threshold(128, 2);

pub(super) struct Batch<'a, P: Problem> {
    nodes: Vec<u32>,
    served: usize,
    /// How many nodes have been closed in all.
    pub(super) closed: u64,
    pub(super) least_key: u64,
    /// Whether a batch may have more than one node.
    pub(super) widens: bool,
    /// The level of the last wide batch, the least tie that has led one there, and the nodes closed by then.
    plateau: (u64, u32, u64),
    round: Round<Scratch<'a, P>>,
}

/// One share of a round.
struct Scratch<'a, P: Problem> {
    expander: Expander<'a, P>,
    children: Vec<Child<P>>,
    estimates: Vec<Estimate<Value<P>>>,
    account: Account,
}

impl<'a, P: Problem> Batch<'a, P> {
    #[inline]
    pub(super) fn new() -> Self {
        Self {
            nodes: Vec::new(),
            served: 0,
            closed: 0,
            least_key: 0,
            widens: false,
            plateau: (u64::MAX, 0, 0),
            round: Round::new(GRAIN, 4),
        }
    }

    #[inline(always)]
    pub(super) fn waiting(&self) -> &[u32] {
        &self.nodes[self.served..]
    }

    #[inline(always)]
    pub(super) fn is_wide(&self) -> bool {
        self.nodes.len() >= self.served + WIDE
    }

    /// The first waiting node, for the caller to expand.
    #[inline(always)]
    pub(super) fn take(&mut self) -> Option<u32> {
        let node = *self.nodes.get(self.served)?;
        self.served += 1;
        Some(node)
    }

    /// Has the closed `node` wait first in line, since its expansion was cut short.
    #[inline]
    pub(super) fn put_back(&mut self, node: u32) {
        self.served = self.served.saturating_sub(1);
        match self.nodes.get_mut(self.served) {
            Some(first) => *first = node,
            None => self.nodes.push(node),
        }
    }

    pub(super) fn last(&self) -> Option<u32> {
        self.nodes.last().copied()
    }

    /// Takes the next nodes from the open list. Returns false if there are none.
    #[inline(always)]
    pub(super) fn close(&mut self, frontier: &mut Frontier<P>, safeguards: &Safeguards<P>) -> bool {
        let Some(first) = frontier.close_next() else {
            return false;
        };
        self.nodes.clear();
        self.nodes.push(first.node);
        (self.served, self.least_key) = (0, first.key);
        self.closed += 1;
        if self.widens && (frontier.open.sorted.has_equal() || frontier.open.has_queue()) {
            self.widen(frontier, first);
        }
        if const { P::Objective::MAXIMISE } {
            self.nodes
                .retain(|&at| !safeguards.is_dead(&frontier.nodes[at as usize].0));
        }
        true
    }

    /// Adds nodes that may as well be expanded with the first.
    #[inline(never)]
    fn widen(&mut self, frontier: &mut Frontier<P>, first: Entry) {
        let open = &mut frontier.open;
        let mut most = (self.closed / SHARE).min(LARGEST) as usize;
        if open.has_queue() {
            while self.nodes.len() < most
                && open.has_queue()
                && let Some(entry) = open.pop_unsorted()
            {
                self.least_key = self.least_key.min(entry.key);
                self.nodes.push(entry.node);
            }
        } else if first.key == open.sorted.level {
            let is_informed =
                frontier.settings.heuristic == Heuristic::Estimate && frontier.nearest.0.is_some();
            let (level, least, since) = self.plateau;
            if level != first.key || first.tie < least {
                self.plateau = (first.key, first.tie, self.closed);
            }
            if is_informed && level == first.key {
                // While the estimate keeps falling, a goal may be one dive away.
                let stalled = (self.closed / STEP_SHARE).max((self.closed - since) / 4);
                most = most.min(if first.tie < least {
                    1
                } else {
                    stalled as usize
                });
            }
            open.sorted.pop_many(most, &mut self.nodes);
            // The order of a level matters only if it is a good part of the search.
            if is_informed && level != first.key && open.sorted.has_equal() {
                open.sorted.sort(&mut open.account);
            }
        }

        open.sorted.review(&mut open.account);

        // Many entries have lapsed, so they are dropped without a branch.
        let (batch, mut kept) = (&mut self.nodes[..], 1);
        for at in 1..batch.len() {
            if let Some(&later) = batch.get(at + AHEAD) {
                prefetch(&frontier.nodes, later as usize);
            }
            batch[kept] = batch[at];
            kept += usize::from(frontier.nodes[batch[at] as usize].1.close());
        }
        self.nodes.truncate(kept);
        self.closed += kept as u64 - 1;
    }

    /// Expands waiting nodes in rounds. It leaves the last few, and all from a sum that overflows.
    #[inline(never)]
    pub(super) fn expand(
        &mut self,
        frontier: &mut Frontier<'a, P>,
        expander: &Expander<'a, P>,
        knowledge: &impl Knowledge<P::State>,
        bounds: &mut Bounds<P::Objective>,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        while self.is_wide() {
            let is_shared = self.waiting().len() >= 2 * GRAIN && cx.workers.count() > 1;
            // In a longer round, what was sifted would leave the cache before it is relaxed.
            let bytes = (cx.account.limit() / 64).min(1 << 20);
            let quota = if is_shared {
                bytes / size_of::<Child<P>>() as u64
            } else {
                BLOCK as u64
            };
            let (reader, parents) = (&*frontier, &self.nodes[..]);
            let shares = self.round.list(
                self.served..parents.len(),
                quota,
                cx,
                |account| Scratch {
                    expander: expander.fork(),
                    children: Vec::new(),
                    estimates: Vec::new(),
                    account,
                },
                |scratch, items, cx| {
                    scratch.list(reader, knowledge, (parents, items), is_shared, cx)
                },
            );
            let shares = match shares {
                Err(Halt::Unsuited) => return Ok(()),
                shares => shares?,
            };
            let was_ranked = frontier.nodes.is_ranked(knowledge.ranking());
            let committed = shares.iter_mut().try_for_each(|share| {
                share
                    .scratch()
                    .commit(frontier, knowledge, was_ranked, bounds, cx)
            });
            self.round.pace.settle(committed, &mut self.served, cx)?;
            frontier.pause_for_incumbent(None, cx)?;
        }
        Ok(())
    }
}

impl<P: Problem> Scratch<'_, P> {
    /// Lists the children of `items` that may matter. If the round `is_shared`, it also estimates them.
    fn list(
        &mut self,
        frontier: &Frontier<P>,
        knowledge: &impl Knowledge<P::State>,
        (parents, items): (&[u32], &mut Items),
        is_shared: bool,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let (ranking, dominance) = (knowledge.ranking(), knowledge.dominance());
        let (nodes, children) = (&frontier.nodes, &mut self.children);
        let (has_fronts, drops_ties) = (nodes.has_fronts(dominance), frontier.ties.is_none());
        children.clear();
        self.estimates.clear();
        loop {
            let first = children.len();
            while children.len() < first + 2 * BLOCK
                && let Some(at) = items.next(cx)
            {
                let (parent, (state, g)) = (parents[at], frontier.parent(parents[at]));
                let listed = self.expander.list(state, cx)?;
                self.account.reserve(children, listed)?;
                self.expander.each(cx, |_, next, weight, _| {
                    let g = extend::<P::Objective>(g, weight).ok_or(Halt::Unsuited)?;
                    let key = nodes.key_for(knowledge, &next);
                    nodes.prefetch_for(ranking, key);
                    children.push((next, key, Node::open(g, parent)));
                    Ok(())
                })?;
            }
            let is_last = children.len() < first + 2 * BLOCK;

            if !has_fronts {
                nodes.sift(ranking, children, first, |old, new| {
                    beats::<P::Objective>(old.g(), new.g())
                        | (drops_ties & !P::Objective::better(new.g().value, old.g().value))
                });
            } else if is_shared {
                let mut kept = first;
                for at in first..children.len() {
                    let (state, key, node) = &children[at];
                    if nodes
                        .front_for(dominance, *key, (state, *node), &cx.watch)?
                        .is_some()
                    {
                        children.swap(kept, at);
                        kept += 1;
                    }
                }
                children.truncate(kept);
            }
            for (state, ..) in children[first..].iter().filter(|_| is_shared) {
                cx.watch.poll()?;
                self.account
                    .push(&mut self.estimates, frontier.estimate(state))?;
            }
            if is_last {
                return Ok(());
            }
        }
    }

    /// Relaxes the children, whose keys are for a table that `was_ranked`.
    fn commit(
        &mut self,
        frontier: &mut Frontier<P>,
        knowledge: &impl Knowledge<P::State>,
        was_ranked: bool,
        bounds: &mut Bounds<P::Objective>,
        cx: &Context,
    ) -> Result<(), Halt> {
        let ranking = knowledge.ranking();
        frontier.reserve(knowledge, self.children.len(), cx)?;
        frontier
            .nodes
            .rekey(ranking, was_ranked, &mut self.children);
        let (mut children, mut estimates) = (self.children.drain(..), self.estimates.iter());
        while let Some(child) = children.next() {
            // Children that another thread has sifted are not in this one's cache.
            if estimates.len() > 2 * AHEAD {
                let (_, later, _) = children.as_slice()[2 * AHEAD - 1];
                frontier.nodes.prefetch_for(ranking, later);
            }
            cx.watch.poll()?;
            frontier.pause_for_incumbent(Some(child.2.parent()), cx)?;
            frontier.relax(knowledge, child, estimates.next().copied(), bounds, cx)?;
        }
        Ok(())
    }
}
