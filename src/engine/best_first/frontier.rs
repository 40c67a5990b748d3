//! The nodes and the open list together, and relaxation: what becomes of a new path to a state.

use super::keys::{has_own_key, key_of, tie_of, value_of};
use super::open::{OpenList, Order};
use super::radix::Entry;
use crate::engine::nodes::{Knowledge, Node, Nodes, Place};
use crate::engine::task::Task;
use crate::index::Key;
use crate::problem::{Arithmetic, Estimate, Problem, Rules, Value};
use crate::runtime::{
    Bounds, Context, Halt, Nearest, Prospect, Sum, SumOf, is_dead_end, is_unbounded, prospect,
};

/// How much of the problem's estimate the loop uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Heuristic {
    Estimate,
    DeadEnds,
    Nothing,
}

/// What makes the loop one algorithm or another.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub(crate) order: Order,
    pub(crate) heuristic: Heuristic,
    /// Whether to look for the best goal. If not, goals are left to a watcher, and dominance, which
    /// would drop states that it wants, is not used.
    pub(crate) seeks_goal: bool,
    /// Whether a path of fewer moves counts beside a better one. If not, the loop is unsuited once the
    /// depth limit ends a path.
    pub(crate) depth_matters: bool,
}

impl Settings {
    pub(crate) const fn watched(heuristic: Heuristic) -> Self {
        Self {
            order: Order::Best,
            heuristic,
            seeks_goal: false,
            depth_matters: false,
        }
    }
}

/// The priority of a better path to a known state, under `Greedy`.
pub(super) const LAST: u64 = u64::MAX;

/// A new path: its last state, where the look-up of that state begins, and its node.
pub(super) type Child<P> = (<P as Problem>::State, Key, Node<Value<P>>);

pub(crate) struct Frontier<'a, P: Problem> {
    pub(super) problem: &'a P,
    pub(super) settings: Settings,
    pub(crate) nodes: Nodes<P::State, P::Objective>,
    /// No path whose key is `cutoff` or more can beat the incumbent. Below `routine`, a path beats both
    /// the incumbent and the cost bound, and goes straight to the sorted open list.
    pub(super) cutoff: u64,
    routine: u64,
    /// The incumbent's node, until its path has been handed over.
    pub(super) incumbent: Option<u32>,
    pub(super) nearest: Nearest<Value<P>, u32>,
    /// If wanted: each node, with another path that reached its state as well.
    pub(super) ties: Option<Vec<(u32, Node<Value<P>>)>>,
    pub(super) open: OpenList,
}

impl<'a, P: Problem> Frontier<'a, P> {
    #[inline]
    pub(super) fn new(task: &Task<'a, P>, cx: &Context, settings: Settings) -> Self {
        let keeps_depths = task.bounds.depth_limit.is_some();
        Self {
            problem: task.problem,
            settings,
            nodes: Nodes::new(keeps_depths, settings.depth_matters, &cx.account),
            cutoff: u64::MAX,
            routine: 0,
            incumbent: None,
            nearest: Nearest(None),
            ties: None,
            open: OpenList::new(settings.order, !Value::<P>::FLOAT, &cx.account),
        }
    }

    /// Makes room for `more` paths.
    #[inline(always)]
    pub(super) fn reserve(
        &mut self,
        knowledge: &impl Knowledge<P::State>,
        more: usize,
        cx: &Context,
    ) -> Result<(), Halt> {
        self.nodes.reserve(knowledge, more, &cx.watch)?;
        Ok(self.open.reserve(more, P::Objective::MAXIMISE)?)
    }

    /// Stores and opens `child` if it is the best path to its state so far, and may beat the incumbent.
    /// Its estimate may be known already. After a limit nothing has changed.
    #[inline(always)]
    pub(super) fn relax(
        &mut self,
        knowledge: &impl Knowledge<P::State>,
        (state, key, node): Child<P>,
        estimate: Option<Estimate<Value<P>>>,
        bounds: &mut Bounds<P::Objective>,
        cx: &Context,
    ) -> Result<(), Halt> {
        if self.nodes.has_fronts(knowledge.dominance()) {
            self.relax_slowly(knowledge, (state, key, node), estimate, bounds, cx)?;
            return Ok(());
        }
        let found = self.nodes.find(knowledge.ranking(), key, &state);
        if let Ok(known) = found {
            if let Some(ties) = &mut self.ties
                && node.g().ties(self.nodes[known as usize].1.g())
            {
                return Ok(self.open.account.push(ties, (known, node))?);
            }
            if !self.improves(known, node) {
                return Ok(());
            }
        }

        let estimate = estimate.unwrap_or_else(|| self.estimate(&state));
        let is_goal = self.settings.seeks_goal && self.problem.is_goal(&state);
        if let Prospect::Open { f, h } = prospect::<P::Objective>(node.g(), self.usable(estimate))?
            && !is_goal
            && !is_unbounded::<P::Objective>(f.value)
        {
            let (key, entry) = (key_of::<P::Objective>(f.value), self.entry(f, h));
            if key < self.routine && self.open.sorted.takes(entry.key) {
                let node = self.nodes.put(knowledge.ranking(), found, state, node)?;
                self.open.sorted.push(Entry { node, ..entry });
                self.nearest.offer(estimate, || node);
                return Ok(());
            }
            if self.is_cut_off(key) {
                return Ok(());
            }
        }
        let path = (state, node, Place::Table(found));
        self.judge(knowledge, path, (estimate, is_goal), bounds, cx)?;
        Ok(())
    }

    /// The same for any search, and out of line.
    #[inline(never)]
    pub(super) fn relax_slowly(
        &mut self,
        knowledge: &impl Knowledge<P::State>,
        (state, key, node): Child<P>,
        estimate: Option<Estimate<Value<P>>>,
        bounds: &mut Bounds<P::Objective>,
        cx: &Context,
    ) -> Result<(), Halt> {
        let (nodes, dominance) = (&self.nodes, knowledge.dominance());
        let place = if nodes.has_fronts(dominance) {
            nodes.front_for(dominance, key, (&state, node), &cx.watch)?
        } else {
            let found = nodes.find(knowledge.ranking(), key, &state);
            let is_needless = found.is_ok_and(|known| !self.improves(known, node));
            (!is_needless).then_some(Place::Table(found))
        };
        let Some(place) = place else { return Ok(()) };
        let estimate = estimate.unwrap_or_else(|| self.estimate(&state));
        let is_goal = self.settings.seeks_goal && self.problem.is_goal(&state);
        if !is_goal && is_dead_end::<P::Objective>(estimate) {
            return Ok(());
        }
        self.judge(
            knowledge,
            (state, node, place),
            (estimate, is_goal),
            bounds,
            cx,
        )
    }

    /// The rest of [`Self::relax`] for goals, for paths near a bound, and for the other orders.
    #[inline(never)]
    fn judge(
        &mut self,
        knowledge: &impl Knowledge<P::State>,
        (state, mut node, place): (P::State, Node<Value<P>>, Place),
        (estimate, is_goal): (Estimate<Value<P>>, bool),
        bounds: &mut Bounds<P::Objective>,
        cx: &Context,
    ) -> Result<(), Halt> {
        if !bounds.allows(self.nodes.depth_after(node.parent()) as usize) {
            return if self.settings.depth_matters {
                Ok(())
            } else {
                Err(Halt::Unsuited)
            };
        }
        let (g, wins) = (node.g(), is_goal && bounds.would_win(node.g()));
        // Going on from a goal can only add cost.
        let goes_on = !is_goal || P::Objective::MAXIMISE;
        let prospect = if goes_on {
            bounds.judge(g, self.usable(estimate))?
        } else {
            None
        };
        let Some((f, h)) = prospect else {
            node.close();
            if wins {
                let at = self
                    .nodes
                    .store(knowledge, place, (state, node), &cx.watch)?;
                return self.take_incumbent(at, bounds);
            }
            return Ok(());
        };

        let priority = match self.open.order {
            Order::Weighted(weight) => (g.value.to_f64() + weight * h.to_f64()).to_order_key(),
            // If the state is still open, its first entry holds its place.
            Order::Greedy if matches!(place, Place::Table(Ok(_))) => LAST,
            Order::Greedy => {
                let guide = self.problem.guide(&state).filter(|guide| !guide.is_nan());
                let sign = if P::Objective::MAXIMISE { -1.0 } else { 1.0 };
                (sign * guide.unwrap_or(h.to_f64())).to_order_key()
            }
            _ => 0,
        };
        let (mut entry, open) = (self.entry(f, h), &mut self.open);
        let is_sorted = open.is_sorted() && !is_unbounded::<P::Objective>(f.value);
        if is_sorted && !open.sorted.takes(entry.key) {
            open.sorted.admit(entry.key, &mut open.account)?;
        }
        let at = self
            .nodes
            .store(knowledge, place, (state, node), &cx.watch)?;
        entry.node = at;
        if is_unbounded::<P::Objective>(f.value) {
            entry.tie = !tie_of::<P::Objective>(g.value);
        }
        if is_sorted {
            open.sorted.push(entry);
        } else {
            open.push_unsorted(entry, priority);
        }
        self.nearest.offer(estimate, || at);
        if wins {
            self.take_incumbent(at, bounds)
        } else {
            Ok(())
        }
    }

    /// Whether `new` is a better path than the node `at` of the same state. One that differs by no more
    /// than rounding is never a reason to reopen.
    #[inline(always)]
    fn improves(&self, at: u32, new: Node<Value<P>>) -> bool {
        let (state, old) = &self.nodes[at as usize];
        if !P::Objective::better(new.g().value, old.g().value) {
            return false;
        }
        // Of two solutions, the lower sum wins.
        let is_free =
            || !old.is_closed() || (self.settings.seeks_goal && self.problem.is_goal(state));
        !(Value::<P>::FLOAT && new.g().ties(old.g())) || (!P::Objective::MAXIMISE && is_free())
    }

    /// An entry that is yet to be given its node.
    #[inline(always)]
    fn entry(&self, f: SumOf<P>, h: Value<P>) -> Entry {
        let mut key = key_of::<P::Objective>(f.value);
        // A float that only rounding tells from the level is on it, so that the tie goes by `h`.
        if Value::<P>::FLOAT
            && self
                .level()
                .is_some_and(|level| f.blurred(f.error()).ties(Sum::exact(level)))
        {
            key = self.open.sorted.level;
        }
        let tie = tie_of::<P::Objective>(h);
        Entry { key, tie, node: 0 }
    }

    /// The `f` of the nodes being expanded, if they come in that order.
    #[inline(always)]
    pub(super) fn level(&self) -> Option<Value<P>> {
        (self.open.sorted.level > 0).then(|| value_of::<P::Objective>(self.open.sorted.level))
    }

    #[inline(always)]
    pub(super) fn estimate(&self, state: &P::State) -> Estimate<Value<P>> {
        match self.settings.heuristic {
            Heuristic::Nothing => Estimate::Unknown,
            _ => self.problem.estimate(state),
        }
    }

    /// As much of `estimate` as may prune and order.
    #[inline(always)]
    fn usable(&self, estimate: Estimate<Value<P>>) -> Estimate<Value<P>> {
        if self.settings.heuristic == Heuristic::Estimate || is_dead_end::<P::Objective>(estimate) {
            estimate
        } else {
            Estimate::Unknown
        }
    }

    /// The state of a closed node, and the value that its children add to.
    #[inline(always)]
    pub(super) fn parent(&self, at: u32) -> (&P::State, SumOf<P>) {
        let (state, node) = &self.nodes[at as usize];
        let mut g = node.g();
        // No solution is below the level, so paths below it are equally good, and reopen nothing.
        if P::Objective::BOTTLENECK
            && self.settings.seeks_goal
            && let Some(level) = self.level()
        {
            g.value = P::Objective::worst(g.value, level);
        }
        (state, g)
    }

    /// Whether batches pay, after so many nodes are `closed`. The textbook's loop is quicker where it
    /// applies, unless the nodes outgrow the cache, or the tree is so bushy that a level is worth sorting.
    pub(super) fn suits_batches(&self, closed: u64) -> bool {
        P::Objective::MAXIMISE
            || !self.open.is_sorted()
            || self.nodes.outgrows_cache()
            || 2 * self.open.sorted.len() as u64 > closed
    }

    /// Closes the next open node, unless none can beat the incumbent.
    #[inline(always)]
    pub(super) fn close_next(&mut self) -> Option<Entry> {
        loop {
            let is_mixed = P::Objective::MAXIMISE || !self.open.is_sorted();
            let entry = if is_mixed && let Some(entry) = self.open.pop_unsorted() {
                if self.is_cut_off(entry.key) {
                    continue;
                }
                entry
            } else {
                let entry = self.open.sorted.pop()?;
                Some(entry).filter(|entry| !self.is_cut_off(entry.key))?
            };
            if self.nodes[entry.node as usize].1.close() {
                return Some(entry);
            }
        }
    }

    #[inline(always)]
    pub(super) fn is_cut_off(&self, key: u64) -> bool {
        key >= self.cutoff && self.cutoff < u64::MAX
    }

    #[cold]
    fn take_incumbent(&mut self, at: u32, bounds: &mut Bounds<P::Objective>) -> Result<(), Halt> {
        bounds.improves(self.nodes[at as usize].1.g());
        self.incumbent = Some(at);
        self.set_cutoff(bounds);
        // Under `MaxGain` the rest of the expansion may still hold an overflow, which is an error.
        if !P::Objective::MAXIMISE && self.is_cut_off(self.open.sorted.level) {
            Err(Halt::Solved)
        } else {
            Ok(())
        }
    }

    /// Pauses if a new incumbent is awaited, unless its parent is still `expanding`.
    #[inline(always)]
    pub(super) fn pause_for_incumbent(
        &self,
        expanding: Option<u32>,
        cx: &Context,
    ) -> Result<(), Halt> {
        match self.incumbent {
            Some(goal) if cx.eager && Some(self.nodes[goal as usize].1.parent()) != expanding => {
                Err(Halt::Pause)
            }
            _ => Ok(()),
        }
    }

    #[inline]
    pub(super) fn set_cutoff(&mut self, bounds: &Bounds<P::Objective>) {
        let is_plain = self.open.is_sorted() && (P::Objective::UNIT || !self.nodes.keeps_depths);
        let bound = bounds.bound.map_or(u64::MAX, key_of::<P::Objective>);
        self.routine = if is_plain { bound } else { 0 };
        let Some(best) = bounds.best else { return };
        let mut value = best.value;
        if Value::<P>::FLOAT {
            let margin = if P::Objective::MAXIMISE { 2.0 } else { -2.0 } * best.error();
            value = Arithmetic::from_f64(value.to_f64() + margin);
        }
        let is_shared = !has_own_key(value) || is_unbounded::<P::Objective>(value);
        let key = key_of::<P::Objective>(value);
        self.cutoff = key + u64::from(is_shared);
        self.routine = self.routine.min(key);
    }
}
