//! Relaxation: what becomes of a new path to a state.
//!
//! Nearly every path is either no better than a stored one, or goes straight into the table and the
//! open list. [`AStar::relax`] does those two things and no more, and leaves goals, bounds, fronts,
//! ties and the other orders to [`AStar::relax_fully`].

use super::astar::AStar;
use super::open::{OpenEntry, key_of, tie_of, value_of};
use super::settings::Heuristic;
use crate::index::{Lookup, Node, OldKey, Place};
use crate::problem::{Arithmetic, Estimate, Problem, Rules, Value};
use crate::runtime::{
    Context, Halt, Prospect, Sum, SumOf, Watch, is_dead_end, is_unbounded, prospect,
};

/// A new path, and where the look-up of its state begins.
pub(super) struct Child<P: Problem> {
    pub(super) node: Node<P::State, Value<P>>,
    pub(super) key: OldKey,
}

impl<P: Problem> AStar<'_, P> {
    /// Stores and opens `child` if it is worth it. A limit changes nothing.
    #[inline(always)]
    pub(super) fn relax(
        &mut self,
        lookup: &impl Lookup<P::State>,
        Child { node, key }: Child<P>,
        estimate: Option<Estimate<Value<P>>>,
        cx: &Context,
    ) -> Result<(), Halt> {
        if !self.is_plain(lookup) {
            return self.relax_fully(lookup, node.moved(), key, estimate, cx);
        }
        let found = self.nodes.locate(lookup, &node.state, key);
        if let Ok(at) = found {
            let old = self.nodes[at as usize].g;
            if !P::Objective::better(node.g.value, old.value) {
                return Ok(());
            }
            if Value::<P>::FLOAT && node.g.ties(old) {
                return self.tie(at, node.g, node.parent(), cx);
            }
        }
        cx.watch.poll()?;
        let estimate = estimate.unwrap_or_else(|| self.estimate(&node.state));
        let number = found.unwrap_or(self.nodes.len() as u32);
        let entry = match prospect::<P::Objective>(node.g, self.trusted(estimate))? {
            Prospect::Open { f, h } if !is_unbounded::<P::Objective>(f.value) => {
                Some(self.entry(number, f, h))
            }
            _ => None,
        };
        let Some(entry) =
            entry.filter(|entry| self.routine.contains(&entry.key) && !self.is_goal(&node.state))
        else {
            return self.relax_fully(lookup, node.moved(), key, Some(estimate), cx);
        };
        if found.is_err() {
            cx.budget.charge(cx.budget.owned_by(&node.state))?;
        }
        self.open.push_in_order(entry, &cx.budget)?;
        self.nearest.offer(estimate, || number);
        self.nodes.put(node, key, found);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn relax_fully(
        &mut self,
        lookup: &impl Lookup<P::State>,
        mut node: Node<P::State, Value<P>>,
        key: OldKey,
        estimate: Option<Estimate<Value<P>>>,
        cx: &Context,
    ) -> Result<(), Halt> {
        let beaten = Some(&mut self.beaten);
        match self.nodes.place(lookup, &node, key, beaten, &cx.watch)? {
            place if !self.is_useful(place, node.g) => {}
            place @ Place::Known(at) if !self.nodes.is_gain(place, node.g) => {
                self.tie(at, node.g, node.parent(), cx)?;
            }
            place => {
                if self.admit(&mut node, place, estimate, cx)? {
                    self.nodes.store(lookup, node, place, &self.beaten);
                }
            }
        }
        Ok(())
    }

    /// Judges a path that is better than the stored ones, and opens it if it may lead anywhere.
    /// Returns whether to store it.
    #[inline(always)]
    fn admit(
        &mut self,
        node: &mut Node<P::State, Value<P>>,
        place: Place,
        estimate: Option<Estimate<Value<P>>>,
        cx: &Context,
    ) -> Result<bool, Halt> {
        cx.watch.poll()?;
        let bounds = &mut self.task.bounds;
        if !P::Objective::UNIT
            && bounds.depth_limit.is_some()
            && !bounds.allows(self.nodes.depth_after(node.parent()) as usize)
        {
            self.unsuited |= !self.settings.depth_matters;
            return Ok(false);
        }
        let is_goal = self.is_goal(&node.state);
        let wins = is_goal && self.task.bounds.would_win(node.g);
        // Going on from a goal can only add cost.
        let estimate = if is_goal && !P::Objective::MAXIMISE {
            Estimate::DeadEnd
        } else {
            estimate.unwrap_or_else(|| self.estimate(&node.state))
        };
        let prospect = self.task.bounds.judge(node.g, self.trusted(estimate))?;
        if !wins && prospect.is_none() {
            return Ok(false);
        }

        let number = self.nodes.charge(&node.state, place, &cx.budget)?;
        if let Some((f, h)) = prospect {
            let unbounded = is_unbounded::<P::Objective>(f.value);
            let mut entry = self.entry(number, f, h);
            if unbounded {
                entry.key = key_of::<P::Objective>(f.value);
                entry.tie = !tie_of::<P::Objective>(node.g.value);
            }
            let sums = (node.g.value.to_f64(), h.to_f64());
            self.open.push(entry, unbounded, sums, &cx.budget)?;
            self.nearest.offer(estimate, || number);
        } else {
            node.close();
        }
        if wins {
            self.take_incumbent(number, node.g);
        }
        Ok(true)
    }

    /// The entry of a node whose `f` is bounded.
    #[inline(always)]
    fn entry(&self, node: u32, f: SumOf<P>, h: Value<P>) -> OpenEntry {
        let mut key = key_of::<P::Objective>(f.value);
        // A float that only rounding tells from the level is on it, so that the tie goes by `h`.
        if Value::<P>::FLOAT
            && let Some(level) = self.open.level
            && f.blurred(f.error())
                .ties(Sum::exact(value_of::<P::Objective>(level)))
        {
            key = level;
        }
        let tie = tie_of::<P::Objective>(h);
        OpenEntry { key, tie, node }
    }

    #[inline(always)]
    fn is_goal(&self, state: &P::State) -> bool {
        self.settings.seeks_goal && self.task.problem.is_goal(state)
    }

    #[inline(always)]
    pub(super) fn estimate(&self, state: &P::State) -> Estimate<Value<P>> {
        match self.settings.heuristic {
            Heuristic::Nothing => Estimate::Unknown,
            _ => self.task.problem.estimate(state),
        }
    }

    /// As much of `estimate` as may prune and order.
    #[inline(always)]
    fn trusted(&self, estimate: Estimate<Value<P>>) -> Estimate<Value<P>> {
        if self.settings.heuristic == Heuristic::Estimate || is_dead_end::<P::Objective>(estimate) {
            estimate
        } else {
            Estimate::Unknown
        }
    }

    /// Handles a path to `at` that ties with the stored one, which is never a reason to reopen.
    #[inline(always)]
    fn tie(&mut self, at: u32, g: SumOf<P>, parent: u32, cx: &Context) -> Result<(), Halt> {
        if self.settings.keeps_ties {
            cx.budget.push(&mut self.ties, (at, parent, g))?;
        } else if Value::<P>::FLOAT && !P::Objective::MAXIMISE {
            self.nodes[at as usize].reroute(g, parent);
            if self.incumbent == Some(at) && self.task.bounds.would_win(g) {
                self.take_incumbent(at, g);
            }
        }
        Ok(())
    }

    /// Whether a path of value `g` is a gain at `place`, or a tie that [`Self::tie`] has a use for.
    #[inline(always)]
    fn is_useful(&self, place: Place, g: SumOf<P>) -> bool {
        let Place::Known(at) = place else {
            return self.nodes.is_gain(place, g);
        };
        let old = self.nodes[at as usize].g;
        P::Objective::better(g.value, old.value) || (self.settings.keeps_ties && g.ties(old))
    }

    /// Whether only a better path to the same state can be of use.
    #[inline(always)]
    pub(super) fn is_plain(&self, lookup: &impl Lookup<P::State>) -> bool {
        !lookup.has_dominance() && !self.weighs_every_path
    }

    /// Whether relaxing `child` might do anything, now or later in the batch.
    #[inline(always)]
    pub(super) fn may_matter(
        &self,
        lookup: &impl Lookup<P::State>,
        Child { node, key }: &Child<P>,
        watch: &Watch,
    ) -> Result<bool, Halt> {
        let place = self.nodes.place(lookup, node, *key, None, watch)?;
        Ok(self.is_useful(place, node.g))
    }
}
