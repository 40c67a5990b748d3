//! The searches of `Perimeter`, each to a fixed depth: from the goals into a filter, or from the starts
//! through the filters.
//!
//! A search drops a state that it has met at a smaller depth, or earlier at the same. So it still
//! follows the first shortest path to every state.

use std::sync::Arc;

use super::parallel::Ids;
use super::transpositions::Transpositions;
use super::tree::NearestPath;
use super::visitor::{Action, NodeOf, TreeOf, Visitor};
use crate::index::{Bloom, hash};
use crate::problem::{Arithmetic, Estimate, Problem, Value};
use crate::runtime::{Context, Halt, Limit, threshold};

/// The most states that are remembered for each depth.
const SLOTS: usize = threshold(1 << 14, 4);
/// The note of a state that was met before. Any other note is the state's hash, made odd.
const REPEAT: u64 = 0;

/// What one search is to do, and what a thread has found in it.
#[derive(Clone, Default)]
pub(super) struct Job {
    pub(super) length: usize,
    /// For each number of moves left, the filter that a state has to pass, or to go into.
    pub(super) filters: Vec<Arc<Bloom>>,
    pub(super) is_filling: bool,
    /// About how many states it has put into the filter.
    pub(super) inserted: u64,
    /// Whether it has given up a path that a longer search might follow.
    pub(super) held_back: bool,
}

pub(super) struct FixedDepth<'a, P: Problem> {
    problem: &'a P,
    pub(super) job: Job,
    pub(super) nearest: NearestPath<P::State, Value<P>>,
    /// A table for each depth, so that the many deep states do not evict the few shallow ones.
    seen: Vec<Transpositions<P::State, ()>>,
    ids: Ids,
}

impl<'a, P: Problem> FixedDepth<'a, P> {
    pub(super) fn new(problem: &'a P, cx: &Context) -> Self {
        Self {
            problem,
            job: Job::default(),
            nearest: NearestPath::new(&cx.account),
            seen: Vec::new(),
            ids: Ids::default(),
        }
    }

    #[inline(always)]
    fn filter(&self, depth: usize) -> Option<&Bloom> {
        let filter = self.job.filters.get(self.job.length - depth);
        filter.map(|filter| &**filter)
    }

    fn remember(&mut self, node: &NodeOf<P, Self>, depth: usize, cx: &Context) {
        while self.seen.len() <= depth {
            // The tables only save time, so they take a small share of the memory.
            let bytes = size_of::<P::State>() as u64 + 8 + cx.account.owned_by(&node.state);
            let slots = cx.account.limit() / 32 / (self.seen.len() as u64 + 8) / bytes;
            self.seen.push(Transpositions::new(
                slots.min(SLOTS as u64) as usize,
                &cx.account,
            ));
        }
        self.seen[depth].insert(&node.state, node.note, (), self.ids, &cx.account);
    }

    /// Whether the estimate allows a solution in this search.
    #[inline(always)]
    fn is_near(&self, estimate: Estimate<Value<P>>, depth: usize) -> bool {
        !matches!(estimate, Estimate::Bound(h) if h.to_f64() > (self.job.length - depth) as f64)
    }
}

impl<P: Problem> Visitor<P> for FixedDepth<'_, P> {
    type Note = u64;
    const ROOT: u64 = REPEAT;
    const BLOCK: usize = 32;

    #[inline(always)]
    fn note(
        &self,
        _: &u64,
        _: (Option<P::Move>, Value<P>),
        state: &P::State,
        depth: usize,
    ) -> Result<(u64, bool), Halt> {
        let hash = hash(state) | 1;
        if let Some(filter) = self.filter(depth) {
            filter.prefetch(hash);
        }
        Ok((hash, true))
    }

    #[inline]
    fn arrange(&mut self, children: &mut [NodeOf<P, Self>], depth: usize, cx: &Context) {
        if self.filter(depth).is_some() {
            return;
        }
        for node in children {
            // Where moves can be undone, a state can only have been met at these three depths.
            let is_known = (depth.saturating_sub(2)..self.seen.len().min(depth + 1)).any(|at| {
                let known = self.seen[at].get(&node.state, node.note, self.ids);
                known.is_some_and(|(_, is_earlier)| is_earlier || at < depth)
            });
            if is_known {
                node.note = REPEAT;
            } else {
                self.remember(node, depth, cx);
            }
        }
    }

    #[inline(always)]
    fn screen(
        &mut self,
        node: &NodeOf<P, Self>,
        depth: usize,
        cx: &Context,
    ) -> Result<Action, Limit> {
        let too_far = if self.job.held_back {
            Action::Skip
        } else {
            Action::Inspect
        };
        match self.filter(depth) {
            Some(filter) if self.job.is_filling => {
                self.job.inserted += u64::from(filter.insert(node.note));
                return Ok(Action::Skip);
            }
            Some(filter) if !filter.may_contain(node.note) => return Ok(too_far),
            _ if node.note == REPEAT => return Ok(Action::Skip),
            _ if self.job.is_filling => return Ok(Action::Expand),
            _ => cx.watch.poll()?,
        }
        Ok(match self.problem.estimate(&node.state) {
            Estimate::DeadEnd => Action::Skip,
            h if self.nearest.estimate.would_take(h) || self.problem.is_goal(&node.state) => {
                Action::Inspect
            }
            h if depth < self.job.length && self.is_near(h, depth) => Action::Expand,
            _ => too_far,
        })
    }

    /// Halts with [`Halt::Solved`] at a goal.
    fn inspect(&mut self, tree: &TreeOf<P, Self>, cx: &Context) -> Result<bool, Halt> {
        let (node, depth) = (tree.head(), tree.depth());
        cx.watch.poll()?;
        if self.problem.is_goal(&node.state) {
            return Err(Halt::Solved);
        }
        let estimate = self.problem.estimate(&node.state);
        self.nearest.offer(tree, estimate, cx)?;
        let goes_on = depth < self.job.length
            && self.is_near(estimate, depth)
            && self
                .filter(depth)
                .is_none_or(|filter| filter.may_contain(node.note));
        self.job.held_back |= !goes_on;
        Ok(goes_on)
    }

    fn resume(&mut self, tree: &TreeOf<P, Self>, ids: Ids, cx: &Context) {
        let is_new = ids.own != self.ids.own;
        // A filter does not care which of two equal paths has filled it.
        let is_first = ids.is_first || self.job.is_filling;
        self.ids = Ids { is_first, ..ids };
        // Another thread may have made these nodes, which their children must not repeat.
        for (depth, level) in tree.levels.iter().enumerate().filter(|_| is_new) {
            for node in &tree.nodes[level.next..level.end] {
                if node.note != REPEAT && self.filter(depth).is_none() {
                    self.remember(node, depth, cx);
                }
            }
        }
    }

    fn fork(&mut self, cx: &Context) -> Option<Self> {
        let job = Job {
            inserted: 0,
            ..self.job.clone()
        };
        Some(Self {
            job,
            ..Self::new(self.problem, cx)
        })
    }
}
