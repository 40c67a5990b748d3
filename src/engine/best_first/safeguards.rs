//! What best-first search seldom needs: ways out of endless reopening, and of sums that overflow.

use super::astar::AStar;
use super::open::{OpenEntry, Order, key_of, tie_of};
use super::settings::Heuristic;
use crate::index::{Lookup, Node};
use crate::problem::{Arithmetic, Problem, Rules, Value};
use crate::runtime::{Context, Halt, is_dead_end, threshold};

/// An order other than the best is given up once it has expanded each state this often.
const REOPENINGS: u64 = 3;

impl<P: Problem> AStar<'_, P> {
    /// Between batches: checks for what would keep the loop from ending in good time.
    #[inline(always)]
    pub(super) fn is_unsuited(
        &mut self,
        lookup: &impl Lookup<P::State>,
        expanded: u64,
        cx: &Context,
    ) -> Result<bool, Halt> {
        if const { P::Objective::MAXIMISE }
            && let Some(&(node, _)) = self.batch.last()
        {
            self.unbounded
                .look_for_cycle(self.task.problem, &self.nodes, node, expanded, cx)?;
        }
        if self.open.order != Order::Best
            && expanded > REOPENINGS * self.nodes.distinct(lookup) as u64
        {
            self.unsuited |= self.settings.impatient && self.nearest.0.is_none();
            let top = P::Objective::MAXIMISE.then(|| key_of::<P::Objective>(Arithmetic::TOP_VALUE));
            self.open.sort(top, &cx.budget)?;
        }
        if const { !P::Objective::MAXIMISE }
            && expanded > self.patience
            && self.settings.heuristic == Heuristic::Estimate
        {
            let distinct = if self.settings.depth_matters {
                self.nodes.len()
            } else {
                self.nodes.distinct(lookup)
            };
            self.patience = 7 * distinct as u64 / 4 + threshold(4096, 0) as u64;
            if expanded > self.patience && self.open.order == Order::Best {
                self.give_up_heuristic(cx)?;
            }
        }
        Ok(self.unsuited)
    }

    /// Goes on as Dijkstra's algorithm, which reopens nothing. So an inconsistent heuristic costs
    /// less than three times as much as none.
    #[cold]
    fn give_up_heuristic(&mut self, cx: &Context) -> Result<(), Halt> {
        let mut entries = Vec::new();
        let open = || {
            (0..)
                .zip(self.nodes.iter())
                .filter(|(_, node)| !node.is_closed())
        };
        cx.budget
            .reserve(&mut entries, open().count())
            .inspect_err(|_| self.patience = 0)?;
        for (node, Node { g, .. }) in open() {
            entries.push(OpenEntry {
                key: key_of::<P::Objective>(g.value),
                tie: tie_of::<P::Objective>(Arithmetic::ZERO),
                node,
            });
        }
        self.open.restart(entries, &cx.budget);
        self.settings.heuristic = Heuristic::DeadEnds;
        self.routine.start = u64::MAX;
        self.batch.clear();
        Ok(())
    }

    /// Takes note of a path to `state` whose value does not fit its type.
    #[cold]
    pub(super) fn overflow(
        &mut self,
        lookup: &impl Lookup<P::State>,
        state: P::State,
        parent: u32,
        weight: Value<P>,
        cx: &Context,
    ) -> Result<(), Halt> {
        let is_loss = !P::Objective::better(weight, Arithmetic::ZERO);
        let is_beaten = is_loss && !lookup.has_dominance() && self.nodes.knows(lookup, &state);
        if is_beaten && !self.settings.depth_matters
            || is_dead_end::<P::Objective>(self.task.problem.estimate(&state))
        {
            Ok(())
        } else if const { P::Objective::MAXIMISE } {
            self.unbounded.judge_overflow(
                self.task.problem,
                &self.nodes,
                (parent, state),
                is_beaten,
                cx,
            )
        } else if self.settings.seeks_goal || self.task.bounds.bound.is_some() {
            self.task.bounds.overflow()
        } else {
            Ok(cx.budget.push(&mut self.unbounded.overflowed, state)?)
        }
    }

    /// Whether some state was reached only by paths whose values overflow.
    pub(crate) fn has_lost_states(&self) -> bool {
        let lookup = &(
            self.task.problem.ranking(),
            self.task.problem.dominance().filter(|_| false),
        );
        let lost = self.task.bounds.overflowed
            || self
                .unbounded
                .overflowed
                .iter()
                .any(|state| !self.nodes.knows(lookup, state));
        lost && self.task.bounds.bound.is_none()
    }
}
