//! A* (Hart, Nilsson and Raphael), and by the order of its open list also Dijkstra's algorithm,
//! weighted A*, depth-first branch and bound, and Bellman-Ford.
//!
//! Invariant: any solution better than the incumbent passes through an open node that has its best
//! value. A closed node is reopened whenever a better path reaches it, so neither the order nor an
//! inconsistent heuristic can change the value found.
//!
//! Unlike the textbook, it tests for a goal when a node is generated, and ends when no open node can
//! beat the incumbent. It expands nodes of equal `f` in batches. What is rare is in `safeguards`.

use super::expansion::{Child, Expansion};
use super::open::{OpenEntry, OpenList, has_own_key, key_of, tie_of, value_of};
use super::settings::{Heuristic, Settings};
use super::unbounded::Unbounded;
use crate::engine::{Boxed, Engine, Found, Relay, Task};
use crate::index::{Lookup, NO_PARENT, Node, NodeTable, Place, prefetch};
use crate::problem::{Arithmetic, Estimate, Problem, Rules, Value};
use crate::runtime::{
    Bounds, Context, Direction, Error, Flow, Halt, Nearest, Sum, SumOf, Watch, is_dead_end,
    is_unbounded, threshold,
};

/// A batch takes at most one node in this many, which bounds the waste when a goal is near.
const BATCH_SHARE: usize = threshold(32, 1);
const LARGEST_BATCH: usize = 1 << 14;

/// Sees each batch just before it is expanded.
pub(crate) type Watcher<'w, 'a, P> =
    &'w mut dyn FnMut(&AStar<'a, P>, &Context) -> Result<Verdict, Halt>;

#[derive(PartialEq, Eq)]
pub(crate) enum Verdict {
    Expand,
    /// End the step. The next one begins by showing the same batch again.
    Pause,
}

pub(crate) struct BestFirst<'a, P: Problem> {
    pub(crate) search: AStar<'a, P>,
    expansion: Expansion<P>,
    seeded: usize,
    shown: bool,
    expanded: u64,
}

/// All that relaxing a path reads and writes.
pub(crate) struct AStar<'a, P: Problem> {
    pub(crate) task: Task<'a, P>,
    pub(super) settings: Settings,
    pub(crate) nodes: NodeTable<P::State, P::Objective>,
    pub(super) open: OpenList,
    /// The nodes being expanded, with the values that they had when they were closed.
    pub(crate) batch: Vec<(u32, SumOf<P>)>,
    /// The least key in the batch.
    batch_key: u64,
    /// The least rank at this level, and how many nodes have been closed since it was met.
    plateau: (OpenEntry, usize),
    /// No path whose key is this or more can beat the incumbent.
    cutoff: u64,
    incumbent: Option<u32>,
    pub(super) nearest: Nearest<Value<P>, u32>,
    beaten: Vec<u32>,
    /// If wanted: each node with another parent that reached it as well, and the value then.
    pub(super) ties: Vec<(u32, u32, SumOf<P>)>,
    pub(super) keeps_ties: bool,
    pub(super) unbounded: Unbounded<P::State>,
    /// The number of expansions at which to ask again whether the heuristic does more harm than good.
    pub(super) patience: u64,
    pub(super) unsuited: bool,
}

impl<'a, P: Problem> BestFirst<'a, P> {
    pub(crate) fn new(task: Task<'a, P>, settings: Settings) -> Self {
        let by_depth = task.bounds.depth_limit.is_some();
        let search = AStar {
            task,
            settings,
            nodes: NodeTable::new(by_depth, by_depth && settings.depth_matters),
            open: OpenList::new(settings.order),
            batch: Vec::new(),
            batch_key: 0,
            plateau: (
                OpenEntry {
                    key: 0,
                    tie: u32::MAX,
                    node: 0,
                },
                0,
            ),
            cutoff: u64::MAX,
            incumbent: None,
            nearest: Nearest(None),
            beaten: Vec::new(),
            ties: Vec::new(),
            keeps_ties: false,
            unbounded: Unbounded::new(),
            patience: 0,
            unsuited: false,
        };
        Self {
            search,
            expansion: Expansion::new(),
            seeded: 0,
            shown: true,
            expanded: 0,
        }
    }

    /// The loop as an engine. It ignores the depth limit for as long as that ends no path.
    pub(crate) fn boxed(task: Task<'a, P>, settings: Settings) -> Boxed<'a, P> {
        let with = move |depth_matters| {
            move |task| -> Boxed<'a, P> {
                Box::new(Self::new(
                    task,
                    Settings {
                        depth_matters,
                        ..settings
                    },
                ))
            }
        };
        if const { P::Objective::UNIT } || task.bounds.depth_limit.is_none() {
            with(false)(task)
        } else {
            Relay::boxed(task, with(false), with(true))
        }
    }

    pub(crate) fn run(
        &mut self,
        cx: &mut Context,
        mut watcher: Option<Watcher<'_, 'a, P>>,
    ) -> Result<Flow, Halt> {
        let search = &mut self.search;
        let (problem, before) = (search.task.problem, search.task.bounds.best_value());
        let lookup = &(
            problem.ranking(),
            problem.dominance().filter(|_| search.settings.seeks_goal),
        );
        search.set_cutoff();
        loop {
            if !self.shown
                && let Some(watcher) = &mut watcher
            {
                if watcher(search, cx)? == Verdict::Pause {
                    return Ok(Flow::Running);
                }
                self.shown = true;
            }
            let expanded = self.expansion.run(search, lookup, cx);
            cx.hold(search.nodes.len() as u64);
            if !expanded? {
                return Ok(Flow::Running);
            }
            if let Some(start) = search.task.starts.get(self.seeded) {
                let (index, node) = (
                    search.nodes.index(),
                    Node::open(start.clone(), Sum::ZERO, NO_PARENT),
                );
                let key = index.key(lookup, start);
                self.expansion
                    .seed(Child { node, key }, index.is_ranked(), cx)?;
                self.seeded += 1;
                continue;
            }
            if search.is_unsuited(lookup, self.expanded, cx)? {
                return Ok(Flow::Unsuited);
            }
            self.expansion.served = 0;
            search.close_batch(cx)?;
            self.expanded += search.batch.len() as u64;
            self.shown = false;
            if search.batch.is_empty() {
                self.shown = true;
                return Ok(Flow::Finished);
            }
            if cx.eager && search.task.bounds.best_value() != before {
                return Ok(Flow::Running);
            }
        }
    }
}

impl<P: Problem> AStar<'_, P> {
    /// Takes the next nodes from the open list. After a limit the batch is empty.
    #[inline(always)]
    fn close_batch(&mut self, cx: &Context) -> Result<(), Halt> {
        self.batch.clear();
        let most = (self.nodes.len() / BATCH_SHARE).clamp(1, LARGEST_BATCH);
        cx.budget.reserve(&mut self.batch, most)?;
        let first = loop {
            match self.open.pop(self.cutoff, &cx.budget)? {
                None => return Ok(()),
                Some(entry) if self.close(entry) => break entry,
                Some(_) => {}
            }
        };
        self.batch_key = first.key;
        if most > 1 {
            self.fill_batch(first, most);
        }
        Ok(())
    }

    fn fill_batch(&mut self, first: OpenEntry, mut most: usize) {
        // While the heuristic keeps falling, a goal may be one dive away, and a batch would be waste.
        if first.key != self.plateau.0.key || first.tie < self.plateau.0.tie {
            self.plateau = (first, 0);
        }
        if first.tie != tie_of::<P::Objective>(Arithmetic::ZERO)
            && self.open.level == Some(first.key)
        {
            most = most.min((self.plateau.1 / threshold(2, 1)).max(self.nodes.len() / 2048));
        }
        while self.batch.len() < most
            && let Some(entry) = self.open.pop_peer(&first)
        {
            prefetch(&self.nodes, self.open.upcoming());
            self.batch_key = self.batch_key.min(entry.key);
            self.close(entry);
        }
        self.plateau.1 += self.batch.len();
    }

    #[inline(always)]
    fn close(&mut self, entry: OpenEntry) -> bool {
        let node = &mut self.nodes[entry.node as usize];
        let is_dead = P::Objective::MAXIMISE && self.unbounded.is_dead(&node.state);
        let is_open = !node.is_closed() && !is_dead;
        if is_open {
            node.close();
            self.batch.push((entry.node, node.g));
        }
        is_open
    }

    /// Stores `child` if it is worth it. A limit changes nothing, and hands it back.
    #[inline(always)]
    pub(super) fn relax(
        &mut self,
        lookup: &impl Lookup<P::State>,
        child: Child<P>,
        estimate: impl FnOnce() -> Option<Estimate<Value<P>>>,
        cx: &Context,
    ) -> Result<(), (Halt, Child<P>)> {
        let Child { mut node, key } = child;
        let place = match self
            .nodes
            .place(lookup, &node, key, Some(&mut self.beaten), &cx.watch)
        {
            Ok(place) if self.is_useful(place, node.g) => place,
            Ok(_) => return Ok(()),
            Err(limit) => return Err((limit.into(), Child { node, key })),
        };
        let admitted = match place {
            Place::Known(at) if !self.nodes.is_gain(place, node.g) => {
                self.tie(at, node.g, node.parent(), cx).map(|()| false)
            }
            _ => self.admit(&mut node, place, estimate(), cx),
        };
        match admitted {
            Ok(true) => self.nodes.store(lookup, node, place, &self.beaten),
            Ok(false) => {}
            Err(halt) => return Err((halt, Child { node, key })),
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
        let (problem, bounds) = (self.task.problem, &mut self.task.bounds);
        if !P::Objective::UNIT
            && bounds.depth_limit.is_some()
            && !bounds.allows(self.nodes.depth_after(node.parent()) as usize)
        {
            self.unsuited |= !self.settings.depth_matters;
            return Ok(false);
        }
        let is_goal = self.settings.seeks_goal && problem.is_goal(&node.state);
        let wins = is_goal && bounds.would_win(node.g);
        let estimate = match estimate {
            // Going on from a goal can only add cost.
            _ if is_goal && !P::Objective::MAXIMISE => Estimate::DeadEnd,
            _ if self.settings.heuristic == Heuristic::Nothing => Estimate::Unknown,
            Some(estimate) => estimate,
            None => problem.estimate(&node.state),
        };
        let trusted =
            self.settings.heuristic == Heuristic::Estimate || is_dead_end::<P::Objective>(estimate);
        let prospect = bounds.judge(node.g, if trusted { estimate } else { Estimate::Unknown })?;
        if !wins && prospect.is_none() {
            return Ok(false);
        }

        let number = self.nodes.charge(&node.state, place, &cx.budget)?;
        if let Some((f, h)) = prospect {
            self.push(number, node.g, f, h, cx)?;
            self.nearest.offer(estimate, || number);
        } else {
            node.close();
        }
        if wins {
            self.take_incumbent(number, node.g);
        }
        Ok(true)
    }

    #[inline(always)]
    fn push(
        &mut self,
        node: u32,
        g: SumOf<P>,
        f: SumOf<P>,
        h: Value<P>,
        cx: &Context,
    ) -> Result<(), Halt> {
        let unbounded = is_unbounded::<P::Objective>(f.value);
        let mut key = key_of::<P::Objective>(f.value);
        // A float that only rounding tells from the level is on it, so that the tie goes by `h`.
        if Value::<P>::FLOAT
            && let Some(level) = self.open.level
            && f.blurred(f.error())
                .ties(Sum::exact(value_of::<P::Objective>(level)))
        {
            key = level;
        }
        let tie = if unbounded {
            !tie_of::<P::Objective>(g.value)
        } else {
            tie_of::<P::Objective>(h)
        };
        Ok(self.open.push(
            OpenEntry { key, tie, node },
            unbounded,
            (g.value.to_f64(), h.to_f64()),
            &cx.budget,
        )?)
    }

    #[cold]
    fn take_incumbent(&mut self, node: u32, value: SumOf<P>) {
        (self.task.bounds.best, self.incumbent) = (Some(value), Some(node));
        self.set_cutoff();
    }

    #[inline]
    fn set_cutoff(&mut self) {
        let Some(best) = self.task.bounds.best else {
            return;
        };
        let (mut value, margin) = (best.value, 2.0 * best.error());
        if Value::<P>::FLOAT {
            value = Arithmetic::from_f64(
                value.to_f64()
                    + if P::Objective::MAXIMISE {
                        margin
                    } else {
                        -margin
                    },
            );
        }
        let is_shared = !has_own_key(value) || is_unbounded::<P::Objective>(value);
        self.cutoff = key_of::<P::Objective>(value) + u64::from(is_shared);
    }

    /// Handles a path to `at` that ties with the stored one, which is never a reason to reopen.
    #[inline(always)]
    fn tie(&mut self, at: u32, g: SumOf<P>, parent: u32, cx: &Context) -> Result<(), Halt> {
        if self.keeps_ties {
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
        P::Objective::better(g.value, old.value) || (self.keeps_ties && g.ties(old))
    }

    /// No path that is still to be expanded leads to a better solution than this.
    pub(crate) fn bound(&self) -> Option<Value<P>> {
        if self.batch.is_empty() && self.open.level.is_none() || self.unsuited {
            return None;
        }
        let bound = value_of::<P::Objective>(self.open.least_key(self.batch_key)?);
        (!is_unbounded::<P::Objective>(bound)).then_some(bound)
    }

    pub(crate) fn path_to(&self, node: u32) -> Result<Vec<P::State>, Halt> {
        self.nodes
            .path_to(node)
            .ok_or_else(|| Error::PositiveCycle.into())
    }

    #[inline(always)]
    pub(super) fn direction(&self) -> Direction {
        self.settings.direction
    }

    /// The state, value and number of the node at this place in the batch.
    #[inline(always)]
    pub(super) fn parent(&self, at: usize) -> (&P::State, SumOf<P>, u32) {
        let (node, mut g) = self.batch[at];
        // No solution is below the level, so paths below it are equally good, and reopen nothing.
        if P::Objective::BOTTLENECK
            && self.settings.seeks_goal
            && let Some(level) = self.open.level
        {
            g.value = P::Objective::worst(g.value, value_of::<P::Objective>(level));
        }
        (&self.nodes[node as usize].state, g, node)
    }

    /// The estimate of `child`, if relaxing it might do anything, now or later in the batch.
    #[inline(always)]
    pub(super) fn sift(
        &self,
        lookup: &impl Lookup<P::State>,
        child: &Child<P>,
        watch: &Watch,
    ) -> Result<Option<Estimate<Value<P>>>, Halt> {
        let Child { node, key } = child;
        let place = self.nodes.place(lookup, node, *key, None, watch)?;
        if !self.is_useful(place, node.g) {
            return Ok(None);
        }
        watch.poll()?;
        Ok(Some(match self.settings.heuristic {
            Heuristic::Nothing => Estimate::Unknown,
            _ => self.task.problem.estimate(&node.state),
        }))
    }
}

impl<P: Problem> Engine<P> for BestFirst<'_, P> {
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        self.run(cx, None)
    }

    fn bounds(&mut self) -> &mut Bounds<P::Objective> {
        &mut self.search.task.bounds
    }

    fn solution(&mut self) -> Found<P> {
        self.search
            .incumbent
            .map(|goal| self.search.path_to(goal))
            .transpose()
    }

    fn partial(&mut self, _: &Watch) -> Found<P> {
        Ok(self
            .search
            .nearest
            .place()
            .and_then(|&node| self.search.nodes.path_to(node)))
    }

    fn bound(&self) -> Option<Value<P>> {
        self.search.bound()
    }
}
