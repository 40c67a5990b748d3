//! The order in which the check meets states.
//!
//! Breadth first gives short witnesses. But an estimate can only be faulted from where a goal is
//! known, so in a large space every other step takes the state with the lowest estimate.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use petgraph::graph::NodeIndex;

use super::checker::Checker;
use super::findings::Rule;
use super::values::dominance_bytes;
use crate::analysis::cost_to_go::CostToGo;
use crate::analysis::one_step::in_one_step;
use crate::analysis::sense::{Ranked, Sense};
use crate::engine::{Expander, Starts};
use crate::problem::{Arithmetic, Estimate, Problem, Value};
use crate::runtime::{Account, Context, Halt, Limit, Monitor, Step, Watch, is_dead_end};

/// This many states are taken breadth first before the estimate has a say.
const BREADTH_FIRST: u64 = 1 << 10;

struct Agenda<'a, P: Problem> {
    expander: Expander<'a, P>,
    /// The moves of the node in hand.
    moves: Vec<Step<P>>,
    /// All nodes before this one are expanded.
    oldest: usize,
    /// All nodes before this one have been offered to `nearest`.
    offered: usize,
    nearest: BinaryHeap<Ranked<Value<P>, Reverse<NodeIndex>>>,
    /// Whether each node has been compared with an equal state that came by another way.
    twinned: Vec<bool>,
    account: Account,
}

impl<P: Problem> Checker<'_, P> {
    pub(super) fn explore(
        &mut self,
        starts: Starts<P::State>,
        monitor: &mut Monitor,
    ) -> Result<(), Halt> {
        let added = in_one_step(monitor, |cx| {
            for start in starts {
                self.add(start, &cx.watch)?;
            }
            Ok(())
        });
        self.space.starts = self.space.len();
        added?;
        let mut agenda = Agenda {
            expander: Expander::new(self.problem),
            moves: Vec::new(),
            oldest: 0,
            offered: 0,
            nearest: BinaryHeap::new(),
            twinned: Vec::new(),
            account: monitor.cx.account.open(),
        };
        monitor.run(&mut |cx| self.advance(&mut agenda, cx))
    }

    fn advance(&mut self, agenda: &mut Agenda<P>, cx: &mut Context) -> Result<(), Halt> {
        loop {
            while self.expanded.get(agenda.oldest) == Some(&true) {
                agenda.oldest += 1;
            }
            if agenda.oldest == self.space.len() || self.is_baseless() {
                return Ok(());
            }
            let is_guided = cx.expanded >= BREADTH_FIRST && cx.expanded % 2 == 1;
            let nearest = if is_guided {
                self.nearest(agenda, &cx.watch)?
            } else {
                None
            };
            self.expand(nearest.unwrap_or(NodeIndex::new(agenda.oldest)), agenda, cx)?;
        }
    }

    /// The open node with the lowest estimate. It stays on the heap, in case the step ends first.
    fn nearest(&self, agenda: &mut Agenda<P>, watch: &Watch) -> Result<Option<NodeIndex>, Limit> {
        for node in (agenda.offered..self.space.len()).map(NodeIndex::new) {
            let class = self.class(node, watch)?;
            let estimate = self.ask(watch)?.estimate(&class);
            if let Estimate::Bound(h) = estimate
                && !is_dead_end::<P::Objective>(estimate)
            {
                // What is left to gain also shrinks toward the end of a path.
                agenda
                    .nearest
                    .push(Sense::Cost.rank(Some(h), Reverse(node)));
            }
        }
        agenda.offered = self.space.len();
        while let Some(&Ranked {
            item: Reverse(node),
            ..
        }) = agenda.nearest.peek()
        {
            if !self.expanded[node.index()] {
                return Ok(Some(node));
            }
            agenda.nearest.pop();
        }
        Ok(None)
    }

    fn expand(
        &mut self,
        node: NodeIndex,
        agenda: &mut Agenda<P>,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let Agenda {
            expander,
            moves,
            twinned,
            account,
            ..
        } = agenda;
        let count = expander.list(self.state(node), cx)?;
        account.reserve(moves, count)?;
        let taken = expander.each_real(cx, |mv, next, weight, _| {
            self.scale = self.scale.max(weight.to_f64().abs()).min(1.0);
            moves.push((mv, next, weight));
            Ok(())
        });
        if let Err(Halt::Error(error)) = taken {
            let message = format!("at its move {}, {}", moves.len(), error.get());
            self.fault(Rule::Weights, node, None, message);
            return Ok(());
        }
        taken?;
        self.check_repeat(node, moves, &cx.watch)?;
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

        self.space.reserve_moves(count)?;
        (self.reserved).charge(CostToGo::<Value<P>>::bytes(self.space.sense, 0, count))?;
        let added = moves.drain(..).try_for_each(|(mv, next, weight)| {
            let to = self.add(next, &cx.watch)?;
            self.space.push_move(mv, to, weight);
            Ok(())
        });
        // Even after a limit, since a witness needs the move that found it.
        self.space.link(node, cx);
        self.expanded[node.index()] = added.is_ok();
        added
    }

    /// The node of `state`. A new one also pays for what the passes will need.
    fn add(&mut self, state: P::State, watch: &Watch) -> Result<NodeIndex, Limit> {
        watch.poll()?;
        if let Some(known) = self.space.find(&state) {
            return Ok(known);
        }
        // The agenda is gone before the passes begin, and takes no more than they do.
        let distances = CostToGo::<Value<P>>::bytes(self.space.sense, 1, 0);
        let dominance = dominance_bytes(self.problem, self.reserved.owned_by(&state));
        self.reserved.charge(distances + dominance)?;
        self.reserved.reserve(&mut self.expanded, 1)?;
        let node = self
            .space
            .add(state, |it| self.problem.is_goal(it), watch)?;
        self.expanded.resize(self.space.len(), false);
        Ok(node)
    }
}
