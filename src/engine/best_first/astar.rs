//! A* (Hart, Nilsson and Raphael), and by the order of its open list also Dijkstra's algorithm,
//! weighted A*, depth-first branch and bound, and Bellman-Ford.
//!
//! Invariant: any solution better than the incumbent passes through an open node that has its best
//! value. A closed node is reopened whenever a better path reaches it, so neither the order nor an
//! inconsistent heuristic can change the value found.
//!
//! Unlike the textbook, it tests for a goal when a node is generated, and ends when no open node can
//! beat the incumbent. It expands nodes of equal `f` in batches (`expansion`). `relaxation` decides
//! on each new path, and what is rare is in `safeguards`.

use std::ops::Range;

use super::expansion::Expansion;
use super::open::{OpenEntry, OpenList, has_own_key, key_of, tie_of, value_of};
use super::settings::Settings;
use super::unbounded::Unbounded;
use crate::engine::{Found, OldBoxed, OldEngine, OldTask, Relay};
use crate::index::{NO_PARENT, Node, NodeTable, prefetch};
use crate::problem::{Arithmetic, Problem, Rules, Value};
use crate::runtime::{
    Bounds, Context, Error, Flow, Halt, Nearest, Sum, SumOf, Watch, is_unbounded, threshold,
};

/// A batch takes at most one node in this many, which bounds the waste when a goal is near.
const BATCH_SHARE: usize = threshold(32, 1);
const LARGEST_BATCH: usize = 1 << 14;
/// How many entries ahead a node is prefetched.
const AHEAD: usize = 24;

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
    pub(crate) task: OldTask<'a, P>,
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
    /// The keys that need no judging: from the level up to the incumbent's or the cost bound's.
    pub(super) routine: Range<u64>,
    /// Whether depths or ties can give a use to a path that is no better than a stored one.
    pub(super) weighs_every_path: bool,
    pub(super) incumbent: Option<u32>,
    pub(super) nearest: Nearest<Value<P>, u32>,
    pub(super) beaten: Vec<u32>,
    /// If wanted: each node with another parent that reached it as well, and the value then.
    pub(super) ties: Vec<(u32, u32, SumOf<P>)>,
    pub(super) unbounded: Unbounded<P::State>,
    /// The number of expansions at which to ask again whether the heuristic does more harm than good.
    pub(super) patience: u64,
    pub(super) unsuited: bool,
}

impl<'a, P: Problem> BestFirst<'a, P> {
    pub(crate) fn new(task: OldTask<'a, P>, settings: Settings) -> Self {
        let by_depth = task.bounds.depth_limit.is_some();
        let search = AStar {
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
            routine: Range {
                start: u64::MAX,
                end: task.bounds.bound.map_or(u64::MAX, key_of::<P::Objective>),
            },
            weighs_every_path: by_depth || settings.keeps_ties,
            incumbent: None,
            nearest: Nearest(None),
            beaten: Vec::new(),
            ties: Vec::new(),
            unbounded: Unbounded::new(),
            patience: 0,
            unsuited: false,
            task,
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
    pub(crate) fn boxed(task: OldTask<'a, P>, settings: Settings) -> OldBoxed<'a, P> {
        let with = move |depth_matters| {
            move |task| -> OldBoxed<'a, P> {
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
        watcher: Option<Watcher<'_, 'a, P>>,
    ) -> Result<Flow, Halt> {
        let flow = self.search(cx, watcher);
        cx.hold(self.search.nodes.len() as u64);
        flow
    }

    #[inline(always)]
    fn search(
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
        while let Some(start) = search.task.starts.get(self.seeded) {
            let node = Node::open(start.clone(), Sum::ZERO, NO_PARENT);
            search.nodes.reserve(lookup, 1, &cx.budget)?;
            let key = search.nodes.index().key(lookup, &node.state);
            search.relax_fully(lookup, node, key, None, cx)?;
            self.seeded += 1;
        }
        loop {
            if !self.shown
                && let Some(watcher) = &mut watcher
            {
                if watcher(search, cx)? == Verdict::Pause {
                    return Ok(Flow::Running);
                }
                self.shown = true;
            }
            if !self.expansion.run(search, lookup, cx)? {
                return Ok(Flow::Running);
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
        let most = (self.nodes.len() / BATCH_SHARE).min(LARGEST_BATCH);
        cx.budget.reserve(&mut self.batch, most + 1)?;
        let first = loop {
            let entry = if self.open.has_unsorted()
                && let Some(entry) = self.open.pop_unsorted(self.cutoff)
            {
                entry
            } else {
                self.open.settle(&cx.budget)?;
                let Some(entry) = self.open.pop_sorted(self.cutoff) else {
                    return Ok(());
                };
                self.routine.start = entry.key;
                entry
            };
            let node = &mut self.nodes[entry.node as usize];
            let is_dead = || P::Objective::MAXIMISE && self.unbounded.is_dead(&node.state);
            if !(node.is_closed() || is_dead()) {
                node.close();
                self.batch.push((entry.node, node.g));
                break entry;
            }
        };
        self.batch_key = first.key;
        if most > 1 && self.open.has_peer(first.key) {
            self.fill_batch(first, most);
        }
        Ok(())
    }

    /// Adds nodes that may as well be expanded with the first, up to `most` in all.
    #[inline(never)]
    fn fill_batch(&mut self, first: OpenEntry, mut most: usize) {
        // While the heuristic keeps falling, a goal may be one dive away, and a batch would be waste.
        if first.key != self.plateau.0.key || first.tie < self.plateau.0.tie {
            self.plateau = (first, 0);
        }
        let is_on_level = self.open.level == Some(first.key);
        if is_on_level && first.tie != tie_of::<P::Objective>(Arithmetic::ZERO) {
            most = most.min((self.plateau.1 / threshold(2, 1)).max(self.nodes.len() / 2048));
        }
        let is_cold = is_on_level && self.nodes.outgrows_cache();
        let (nodes, batch, mut len) = (&mut self.nodes[..], &mut self.batch, 1);
        let peers = self.open.peers(first.key, most.saturating_sub(1));
        batch.resize(1 + peers.len(), batch[0]);
        // Many entries have lapsed, so they are dropped without a branch.
        let close = |(at, entry): (usize, &OpenEntry)| {
            if is_cold && let Some(later) = peers.get(at.wrapping_sub(AHEAD)) {
                prefetch(nodes, later.node as usize);
            }
            let node = &mut nodes[entry.node as usize];
            if !(P::Objective::MAXIMISE && self.unbounded.is_dead(&node.state)) {
                batch[len] = (entry.node, node.g);
                len += usize::from(!node.is_closed());
                node.close();
            }
        };
        if is_on_level {
            peers.iter().enumerate().rev().for_each(close);
        } else {
            peers.iter().enumerate().for_each(close);
            self.batch_key = peers
                .iter()
                .fold(first.key, |least, entry| least.min(entry.key));
        }
        let count = peers.len();
        self.open.discard_peers(first.key, count);
        self.batch.truncate(len);
        self.plateau.1 += self.batch.len();
    }

    #[cold]
    pub(super) fn take_incumbent(&mut self, node: u32, value: SumOf<P>) {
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
        let key = key_of::<P::Objective>(value);
        self.cutoff = key + u64::from(is_shared);
        self.routine.end = self.routine.end.min(key);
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

    /// The node at this place in the batch, and the value with which it is expanded.
    #[inline(always)]
    pub(super) fn parent(&self, at: usize) -> (u32, SumOf<P>) {
        let (node, mut g) = self.batch[at];
        // No solution is below the level, so paths below it are equally good, and reopen nothing.
        if P::Objective::BOTTLENECK
            && self.settings.seeks_goal
            && let Some(level) = self.open.level
        {
            g.value = P::Objective::worst(g.value, value_of::<P::Objective>(level));
        }
        (node, g)
    }
}

impl<P: Problem> OldEngine<P> for BestFirst<'_, P> {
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
