//! The walks of perimeter search: to a fixed depth, from the goals into a filter, or from the starts
//! through the filters.
//!
//! A walk drops a state that it has met at a smaller depth, or earlier at the same. So it still
//! follows the first shortest path to every state.

use std::sync::Arc;

use super::filter::Filter;
use super::moves;
use crate::engine::depth_first::crew::Shared;
use crate::engine::depth_first::log::Log;
use crate::engine::depth_first::transpositions::Transpositions;
use crate::engine::depth_first::walker::{NodeOf, Origin, Screen, TrailOf, Visitor};
use crate::index::hash;
use crate::problem::{Arithmetic, Estimate, Problem, Value};
use crate::runtime::{Context, Direction, Halt, Limit, Watch, threshold};

/// The most states that are remembered for each depth.
const SLOTS: usize = threshold(1 << 14, 4);
/// The note of a state that was met before. Any other note is the state's hash, made odd.
const REPEAT: u64 = 0;

#[derive(Clone)]
pub(super) struct Pass {
    pub(super) length: u32,
    /// For each number of moves left, the filter that a state has to pass, or to go into.
    pub(super) filters: Vec<Arc<Filter>>,
    /// The way back from the goals, if the walk fills a filter.
    pub(super) filling: Option<Direction>,
}

pub(super) struct Prober<P: Problem> {
    pass: Pass,
    /// A table for each depth, so that the many deep states do not evict the few shallow ones.
    seen: Vec<Transpositions<P::State, ()>>,
    /// About how many states it has put into the filter.
    pub(super) inserted: u64,
    /// Whether it has given up a path that a longer walk might follow.
    pub(super) held_back: bool,
}

impl<P: Problem> Prober<P> {
    pub(super) fn new(pass: Pass) -> Self {
        Self {
            pass,
            seen: Vec::new(),
            inserted: 0,
            held_back: false,
        }
    }

    pub(super) fn begin(&mut self, pass: &Pass) {
        (self.pass, self.inserted, self.held_back) = (pass.clone(), 0, false);
    }

    #[inline(always)]
    fn filter(&self, depth: u32) -> Option<&Filter> {
        self.pass
            .filters
            .get((self.pass.length - depth) as usize)
            .map(|filter| &**filter)
    }

    /// The tables only save time, so they take a small share of the memory, and may go without.
    fn remember(&mut self, node: &NodeOf<P, Self>, cx: &Context) {
        while self.seen.len() <= node.depth as usize {
            let bytes = size_of::<P::State>() as u64 + 8 + cx.budget.owned_by(&node.state);
            let tables = (cx.workers.count() as u64 + 1) * (self.seen.len() as u64 + 8);
            let slots = (cx.budget.limit.min(super::DEFAULT_MEMORY) / 16 / tables / bytes)
                .min(SLOTS as u64);
            self.seen.push(Transpositions::new(slots as usize));
        }
        let _ = self.seen[node.depth as usize].insert(&node.state, node.note, (), &cx.budget);
    }

    /// Whether an earlier path has reached a goal.
    #[inline(always)]
    fn is_settled(&self, log: &Log<P>) -> bool {
        log.bounds
            .best
            .is_some_and(|best| best.value.to_f64() <= f64::from(self.pass.length))
    }

    /// Whether the estimate leaves room for a solution in this walk, or `None` if in none.
    #[inline(always)]
    fn is_near(&self, estimate: Estimate<Value<P>>, depth: u32) -> Option<bool> {
        match estimate {
            Estimate::DeadEnd => None,
            Estimate::Bound(h) => Some(h.to_f64() <= f64::from(self.pass.length - depth)),
            Estimate::Unknown => Some(true),
        }
    }
}

impl<P: Problem> Visitor<P> for Prober<P> {
    type Note = u64;
    const WIDEST: usize = 32;
    const TOLERATES_CYCLES: bool = true;

    #[inline(always)]
    fn direction(&self) -> Direction {
        self.pass.filling.unwrap_or(Direction::Forward)
    }

    #[inline(always)]
    fn offer(
        &self,
        _: &P,
        _: &Log<P>,
        state: &P::State,
        depth: u32,
        _: Origin<P, u64>,
    ) -> Result<(u64, bool), Halt> {
        let hash = hash(state) | 1;
        if let Some(filter) = self.filter(depth) {
            filter.prefetch(hash);
        }
        Ok((hash, true))
    }

    fn arrange(&mut self, children: &mut [NodeOf<P, Self>], cx: &Context) {
        let Some(depth) = children.first().map(|node| node.depth) else {
            return;
        };
        if self.filter(depth).is_some() {
            return;
        }
        for node in children.iter_mut().rev() {
            // Where moves can be undone, a state can only have been met at these three depths.
            let mut tables = self
                .seen
                .iter()
                .take(depth as usize + 1)
                .skip(depth.saturating_sub(2) as usize);
            if tables.any(|seen| seen.get(&node.state, node.note).is_some()) {
                node.note = REPEAT;
            } else {
                self.remember(node, cx);
            }
        }
    }

    #[inline(always)]
    fn screen(
        &mut self,
        problem: &P,
        log: &Log<P>,
        node: &NodeOf<P, Self>,
        watch: &Watch,
    ) -> Result<Screen, Limit> {
        let too_far = if self.held_back {
            Screen::Drop
        } else {
            Screen::Attend
        };
        match self.filter(node.depth) {
            Some(filter) if self.pass.filling.is_some() => {
                self.inserted += u64::from(filter.insert(node.note));
                return Ok(Screen::Drop);
            }
            Some(filter) if !filter.may_hold(node.note) => return Ok(too_far),
            _ if node.note == REPEAT || self.is_settled(log) => return Ok(Screen::Drop),
            _ if self.pass.filling.is_some() => return Ok(Screen::Expand),
            _ => watch.poll()?,
        }
        let estimate = problem.estimate(&node.state);
        Ok(match self.is_near(estimate, node.depth) {
            None => Screen::Drop,
            _ if node.depth == self.pass.length || log.nearest.would_take(estimate) => {
                Screen::Attend
            }
            Some(true) => Screen::Expand,
            Some(false) => too_far,
        })
    }

    fn attend(
        &mut self,
        problem: &P,
        log: &mut Log<P>,
        trail: &TrailOf<P, Self>,
        cx: &Context,
    ) -> Result<bool, Halt> {
        let node = trail.head();
        let (estimate, is_last) = (
            problem.estimate(&node.state),
            node.depth == self.pass.length,
        );
        log.approach(trail, estimate, &cx.budget)?;
        if is_last && !self.is_settled(log) && problem.is_goal(&node.state) {
            log.record(trail, moves::<P>(node.depth as usize), &cx.budget)?;
        }
        let goes_on = !is_last
            && self.is_near(estimate, node.depth) == Some(true)
            && self
                .filter(node.depth)
                .is_none_or(|filter| filter.may_hold(node.note));
        self.held_back |= !goes_on;
        Ok(goes_on)
    }
}

impl<P: Problem> Shared<P> for Prober<P> {
    fn fork(&mut self, _: usize, _: &Context) -> Self {
        Self::new(self.pass.clone())
    }

    fn adopt(&mut self, trail: &[NodeOf<P, Self>], cx: &Context) {
        let depth = trail.last().map_or(0, |node| node.depth);
        for node in trail
            .iter()
            .rev()
            .take_while(|node| node.depth + 1 >= depth)
        {
            self.remember(node, cx);
        }
    }

    fn forget(&mut self) {
        self.seen.iter_mut().for_each(Transpositions::forget);
    }
}
