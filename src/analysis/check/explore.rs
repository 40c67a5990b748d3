//! The order in which the check meets states.
//!
//! Breadth first gives short witnesses. But an estimate can only be faulted from where a goal is
//! known, so in a large space every other step takes the state with the lowest estimate.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::graph::NodeIndex;

use super::{Checker, Rule};
use crate::analysis::sense::{Ranked, Sense};
use crate::analysis::space::in_one_step;
use crate::engine::Starts;
use crate::problem::{Arithmetic, Estimate, Problem, Successors, Value};
use crate::runtime::{Context, Flow, Halt, Limit, Monitor, Watch, checked_weight, generate};

/// What the order and the flags take for each node.
pub(super) const NODE_BYTES: usize = 2 + size_of::<Ranked<f64, NodeIndex>>();

/// This many states are taken breadth first before the estimate has a say.
const BREADTH_FIRST: u64 = 1 << 10;

struct Agenda<V> {
    /// All nodes before this one are expanded.
    oldest: usize,
    /// All nodes before this one have been offered to `nearest`.
    offered: usize,
    nearest: BinaryHeap<Ranked<V, Reverse<NodeIndex>>>,
    /// Whether each node has been compared with an equal state that came by another way.
    twinned: Vec<bool>,
}

impl<P: Problem> Checker<'_, P> {
    pub(super) fn explore(
        &mut self,
        starts: Starts<P::State>,
        monitor: &mut Monitor,
    ) -> Result<(), Halt> {
        let mut starts = starts.into_iter();
        in_one_step(monitor, |cx| {
            starts.try_for_each(|start| {
                cx.watch.poll()?;
                let is_goal = |state: &P::State| self.problem.is_goal(state);
                self.space.add_start(start, is_goal, &cx.budget)?;
                self.expanded.resize(self.space.len(), false);
                Ok(())
            })
        })?;
        drop(starts);
        let mut agenda = Agenda {
            oldest: 0,
            offered: 0,
            nearest: BinaryHeap::new(),
            twinned: Vec::new(),
        };
        while monitor.old_step(false, &mut |cx| self.advance(&mut agenda, cx))? == Flow::Running {
            monitor.report(None, None);
        }
        Ok(())
    }

    fn advance(&mut self, agenda: &mut Agenda<Value<P>>, cx: &mut Context) -> Result<Flow, Halt> {
        loop {
            while self.expanded.get(agenda.oldest) == Some(&true) {
                agenda.oldest += 1;
            }
            if agenda.oldest == self.space.len() || self.is_baseless() {
                return Ok(Flow::Finished);
            }
            if cx.allowance() == 0 {
                return Ok(Flow::Running);
            }

            let guided = cx.expanded >= BREADTH_FIRST && cx.expanded % 2 == 1;
            let nearest = if guided {
                self.nearest(agenda, &cx.watch)?
            } else {
                None
            };
            self.expand(
                nearest.unwrap_or(NodeIndex::new(agenda.oldest)),
                &mut agenda.twinned,
                cx,
            )?;
        }
    }

    fn nearest(
        &self,
        agenda: &mut Agenda<Value<P>>,
        watch: &Watch,
    ) -> Result<Option<NodeIndex>, Limit> {
        for node in (agenda.offered..self.space.len()).map(NodeIndex::new) {
            let class = self.class(node, watch)?;
            let estimate = self.ask(watch)?.estimate(&class);
            if let Estimate::Bound(h) = estimate
                && !Self::is_dead_end(&estimate)
            {
                // What is left to gain also shrinks toward the end of a path.
                agenda
                    .nearest
                    .push(Sense::Cost.rank(Some(h), Reverse(node)));
            }
        }
        agenda.offered = self.space.len();
        let mut served = std::iter::from_fn(|| agenda.nearest.pop()).map(|entry| entry.item.0);
        Ok(served.find(|node| !self.expanded[node.index()]))
    }

    fn expand(
        &mut self,
        node: NodeIndex,
        twinned: &mut Vec<bool>,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let mut moves = self.moves(node, &cx.watch)?;
        for (position, &(_, _, weight)) in moves.iter().enumerate() {
            if let Err(Halt::Error(error)) = checked_weight::<P::Objective>(weight) {
                self.fault(
                    Rule::Weights,
                    node,
                    None,
                    format!("at its move {position}, {error}"),
                );
                return Ok(());
            }
            self.scale = self.scale.max(weight.to_f64().abs()).min(1.0);
        }
        self.check_repeat(node, &moves, &cx.watch)?;
        if self.is_baseless() {
            return Ok(());
        }
        self.check_forms(node, &cx.watch)?;
        twinned.resize(self.space.len(), false);
        for (position, (_, next, _)) in moves.iter().enumerate() {
            if let Some(known) = self.space.find(next)
                && !std::mem::replace(&mut twinned[known.index()], true)
            {
                self.check_twin(node, position, next, known, &cx.watch)?;
            }
        }
        let linked = self
            .space
            .link(node, &mut moves, |state| self.problem.is_goal(state), cx);
        self.expanded.resize(self.space.len(), false);
        self.expanded[node.index()] = linked.is_ok();
        Ok(linked?)
    }

    pub(super) fn moves(
        &self,
        node: NodeIndex,
        watch: &Watch,
    ) -> Result<Vec<(P::Move, P::State, Value<P>)>, Halt> {
        let mut list = Successors::<P>::new();
        generate(self.ask(watch)?, self.state(node), &mut list)?;
        Ok(list.drain().collect())
    }
}
