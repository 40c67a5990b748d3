//! The knowledge that speaks of the way still to go: estimates, dead ends and dominance.

use petgraph::graph::NodeIndex;

use super::checker::Checker;
use super::findings::Rule;
use crate::analysis::cost_to_go::{CostToGo, Failure};
use crate::analysis::sense::Sense;
use crate::analysis::space::UNREACHED;
use crate::analysis::text::moves;
use crate::index::{HASHED, Table, hash};
use crate::problem::{Arithmetic, Dominance, Estimate, Number, Problem, Value};
use crate::runtime::{Account, Context, Halt, Limit, Sum, Watch, is_dead_end};

/// Without a time limit, about this many pairs are tested for dominance.
const PAIRS: usize = 1 << 26;
/// A prime above any number of nodes. Its multiples visit every distance between two places in a
/// list, in a scattered order.
const STRIDE: u64 = 4_294_967_311;

/// What the test of dominance takes for a state that owns `owned` bytes: its class and its key, in a
/// table that may be half empty.
pub(super) fn dominance_bytes<P: Problem>(problem: &P, owned: u64) -> u64 {
    let bytes = 48 + 4 * size_of::<P::State>() as u64 + 2 * owned;
    problem.dominance().map_or(0, |_| bytes)
}

impl<P: Problem> Checker<'_, P> {
    pub(super) fn check_values(&mut self, cx: &Context) -> Result<(), Halt> {
        let distances = match CostToGo::new::<P::Objective>(&self.space, cx) {
            Ok(distances) => distances,
            Err(Failure::Halt(halt)) => return Err(halt),
            Err(Failure::Cycle(node)) => {
                let message = "the state lies on a cycle of positive gain, so no path is the best";
                self.fault(Rule::Weights, node, None, message);
                return Ok(());
            }
        };
        // An estimate may be a total less what is spent, and then carries the total's rounding.
        let totals = distances.values[..self.space.starts].iter().flatten();
        let scale = totals.fold(self.scale, |scale, sum| scale.max(sum.value.to_f64().abs()));
        for node in self.space.graph.node_indices() {
            self.check_estimate(node, &distances, scale, &cx.watch)?;
        }
        match self.problem.dominance() {
            Some(rule) => self.check_dominance(&rule, &distances, scale, cx),
            None => Ok(()),
        }
    }

    fn check_estimate(
        &mut self,
        node: NodeIndex,
        distances: &CostToGo<Value<P>>,
        scale: f64,
        watch: &Watch,
    ) -> Result<(), Limit> {
        // A search asks about canonical states, but a wrong form is not the estimate's fault.
        let estimate = if self.has(Rule::Canonical) {
            self.ask(watch)?.estimate(self.state(node))
        } else {
            let class = self.class(node, watch)?;
            self.ask(watch)?.estimate(&class)
        };
        if is_dead_end::<P::Objective>(estimate) {
            if distances.reaches_goal(node) && !self.has(Rule::DeadEnd) {
                let said = match estimate {
                    Estimate::Bound(h) => h.to_string(),
                    _ => "`DeadEnd`".into(),
                };
                let way = moves(distances.steps[node.index()]);
                let message = format!("the estimate is {said}, but a goal is {way} away");
                self.fault(Rule::DeadEnd, node, None, message);
            }
            return Ok(());
        }
        let sense = self.space.sense;
        match (estimate, distances.values[node.index()]) {
            _ if self.has(Rule::Estimate) => {}
            (Estimate::Bound(h), _) if h.to_f64().is_nan() => {
                self.fault(
                    Rule::Estimate,
                    node,
                    None,
                    "found the estimate NaN, expected a number",
                );
            }
            (Estimate::Bound(h), Some(rest))
                if sense.beats(rest.loosened(scale), Sum::exact(h)) =>
            {
                let (wrong, what, bound) = match sense {
                    Sense::Gain => ("low", "gain", "at least "),
                    _ => ("high", "cost", "at most "),
                };
                let bound = if self.stopped.is_some() { bound } else { "" };
                let message = format!(
                    "the estimate {h} is too {wrong}: the true {what} is {bound}{}",
                    rest.value
                );
                self.fault(Rule::Estimate, node, None, message);
            }
            _ => {}
        }
        Ok(())
    }

    fn check_dominance(
        &mut self,
        rule: &impl Dominance<P::State>,
        distances: &CostToGo<Value<P>>,
        scale: f64,
        cx: &Context,
    ) -> Result<(), Halt> {
        let horizons = self
            .space
            .moves_to(|node| !self.expanded[node.index()], |_| true, cx)?;
        let futures = Futures {
            sense: self.space.sense,
            distances,
            horizons,
            scale,
        };
        let mut classes = Vec::with_capacity(self.space.len());
        for node in self.space.graph.node_indices() {
            let class = self.class(node, &cx.watch)?;
            if !self.has(Rule::Canonical) || class == *self.state(node) {
                classes.push((hash(&rule.key(&class)), node));
            }
        }
        classes.sort_unstable();

        let rounds = match cx.watch.deadline {
            Some(_) => usize::MAX,
            None => (PAIRS / classes.len().max(1)).max(64),
        };
        for group in classes
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|group| group.len() > 1)
        {
            // The search's own account has paid already.
            let mut members = Table::new(&Account::new(u64::MAX));
            for &(_, node) in group {
                let class = self.class(node, &cx.watch)?;
                let key = rule.key(&class);
                members.add(HASHED, class, (node, key))?;
            }
            if members.len() > rounds {
                self.stopped.get_or_insert(Limit::States);
            }
            for round in 1..members.len().min(rounds) as u64 {
                let shift = (STRIDE % members.len() as u64 * round % members.len() as u64) as usize;
                let partners = members[shift..].iter().chain(members.iter());
                for ((a_class, (a, a_key)), (b_class, (b, b_key))) in members.iter().zip(partners) {
                    cx.watch.poll()?;
                    if a_key == b_key
                        && rule.dominates(a_class, b_class)
                        && let Some(shortfall) = futures.shortfall(a.index(), b.index())
                    {
                        let message = format!(
                            "the state is said to dominate the other, which {shortfall}, but it cannot do the same"
                        );
                        self.fault(Rule::Dominance, *a, Some(*b), message);
                        return Ok(());
                    }
                }
            }
        }
        Ok(())
    }
}

struct Futures<'d, V: Number> {
    sense: Sense,
    distances: &'d CostToGo<V>,
    /// For each node, how many moves ahead the graph is known in full.
    horizons: Vec<u32>,
    scale: f64,
}

impl<V: Number> Futures<'_, V> {
    /// What node `b` does that node `a` is proved unable to do.
    fn shortfall(&self, a: usize, b: usize) -> Option<String> {
        let CostToGo {
            values,
            moves: lengths,
            steps,
        } = self.distances;
        if steps[a] > steps[b] && self.horizons[a] >= steps[b] {
            return Some(format!("reaches a goal in {}", moves(steps[b])));
        }
        let theirs =
            values[b].filter(|_| lengths[b] != UNREACHED && self.horizons[a] >= lengths[b])?;
        let falls_short = values[a].is_none_or(|ours| {
            let same = ours.value == theirs.value && ours.error() + theirs.error() == 0.0;
            self.sense.beats(theirs.loosened(self.scale), ours) || (same && lengths[a] > lengths[b])
        });
        let what = if self.sense == Sense::Gain {
            "gain"
        } else {
            "cost"
        };
        falls_short.then(|| {
            format!(
                "reaches a goal at a {what} of {} in {}",
                theirs.value,
                moves(lengths[b])
            )
        })
    }
}
