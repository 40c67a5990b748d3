//! A game's states by number, with their moves in one list: compressed sparse rows.

use std::ops::Range;

use super::game::{Mover, Score};
use super::meter::Meter;
use crate::runtime::{Account, Halt, Limit};

/// No node.
pub(super) const NONE: u32 = u32::MAX;

/// A list of `len` copies of `item`, charged to `account`.
pub(super) fn filled<T: Clone>(
    account: &mut Account,
    len: usize,
    item: T,
) -> Result<Vec<T>, Limit> {
    let mut list = Vec::new();
    account.refill(&mut list, len, item)?;
    Ok(list)
}

/// Puts `item` at `at`, in a list that leaves out its trailing `default`s.
#[inline]
fn set<T: Copy + PartialEq>(
    account: &mut Account,
    list: &mut Vec<T>,
    at: usize,
    item: T,
    default: T,
) -> Result<(), Limit> {
    if let Some(old) = list.get_mut(at) {
        *old = item;
    } else if item != default {
        account.reserve(list, at + 1 - list.len())?;
        list.resize(at, default);
        list.push(item);
    }
    Ok(())
}

pub(super) struct Graph<V> {
    /// A turn with one move counts as chance, since it leaves no choice.
    pub(super) movers: Vec<Mover>,
    /// Until a node is solved, its score or 0.
    pub(super) values: Vec<V>,
    /// How far each value may be off. It is empty where that cannot be.
    pub(super) errors: Vec<f64>,
    /// The node to move to, where keeping the value is not enough to make progress.
    pub(super) choices: Vec<u32>,
    first: Vec<u32>,
    pub(super) targets: Vec<u32>,
    /// These two end at their last entry that is not the default.
    pub(super) gains: Vec<V>,
    odds: Vec<f64>,
    pub(super) account: Account,
}

impl<V: Score> Graph<V> {
    pub(super) fn new(account: &Account) -> Self {
        Self {
            movers: Vec::new(),
            values: Vec::new(),
            errors: Vec::new(),
            choices: Vec::new(),
            first: vec![0],
            targets: Vec::new(),
            gains: Vec::new(),
            odds: Vec::new(),
            account: account.open(),
        }
    }

    /// Adds an edge to the node that is added next.
    #[inline]
    pub(super) fn add_edge(&mut self, target: usize, gain: V, odds: f64) -> Result<(), Limit> {
        let (account, edge) = (&mut self.account, self.targets.len());
        set(account, &mut self.gains, edge, gain, V::ZERO)?;
        set(account, &mut self.odds, edge, odds, 1.0)?;
        account.push(&mut self.targets, target as u32)
    }

    #[inline]
    pub(super) fn add_node(&mut self, mover: Mover, value: V, error: f64) -> Result<(), Limit> {
        let (account, node) = (&mut self.account, self.movers.len());
        let end = u32::try_from(self.targets.len()).map_err(|_| Limit::States)?;
        let is_forced = end - self.first[node] == 1;
        set(account, &mut self.errors, node, error, 0.0)?;
        account.push(&mut self.first, end)?;
        account.push(&mut self.values, value)?;
        account.push(
            &mut self.movers,
            if is_forced { Mover::Chance } else { mover },
        )
    }

    pub(super) fn redirect(&mut self, edge: usize, target: usize, gain: V) -> Result<(), Limit> {
        self.targets[edge] = target as u32;
        set(&mut self.account, &mut self.gains, edge, gain, V::ZERO)
    }

    /// Makes room for an error and a choice at every node.
    pub(super) fn prepare(&mut self) -> Result<(), Limit> {
        let (len, missing) = (self.len(), self.len() - self.errors.len());
        self.account.reserve(&mut self.errors, missing)?;
        self.errors.resize(len, 0.0);
        self.account.refill(&mut self.choices, len, NONE)
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.movers.len()
    }

    #[inline]
    pub(super) fn edges(&self, node: usize) -> Range<usize> {
        self.first[node] as usize..self.first[node + 1] as usize
    }

    #[inline]
    pub(super) fn target(&self, edge: usize) -> usize {
        self.targets[edge] as usize
    }

    #[inline]
    pub(super) fn gain(&self, edge: usize) -> V {
        self.gains.get(edge).copied().unwrap_or(V::ZERO)
    }

    #[inline]
    pub(super) fn odds(&self, edge: usize) -> f64 {
        self.odds.get(edge).copied().unwrap_or(1.0)
    }
}

/// Some of a graph's edges, backward.
pub(super) struct Predecessors {
    first: Vec<u32>,
    sources: Vec<u32>,
    /// Room for every node.
    queue: Vec<u32>,
    /// For each node, how many more of its edges must lead into the attractor before it joins. It
    /// begins at 1.
    pub(super) waiting: Vec<u32>,
    _account: Account,
}

impl Predecessors {
    /// Reverses the edges that `keep` accepts, given with their source.
    pub(super) fn new<V: Score>(
        graph: &Graph<V>,
        meter: &mut Meter,
        keep: impl Fn(usize, usize) -> bool,
    ) -> Result<Self, Halt> {
        let mut account = meter.account.open();
        let (len, keep) = (graph.len(), &keep);
        let kept = |node| graph.edges(node).filter(move |&edge| keep(node, edge));
        let mut first = filled(&mut account, len + 1, 0)?;
        for node in 0..len {
            meter.poll()?;
            kept(node).for_each(|edge| first[graph.target(edge)] += 1);
        }
        (0..len).for_each(|node| first[node + 1] += first[node]);
        let mut sources = filled(&mut account, first[len] as usize, 0)?;
        for node in 0..len {
            meter.poll()?;
            for edge in kept(node) {
                let end = &mut first[graph.target(edge)];
                *end -= 1;
                sources[*end as usize] = node as u32;
            }
        }
        Ok(Self {
            first,
            sources,
            queue: filled(&mut account, len, 0)?,
            waiting: filled(&mut account, len, 1)?,
            _account: account,
        })
    }

    /// Makes each node wait for this many of its edges.
    pub(super) fn wait(&mut self, edges: impl Fn(usize) -> usize) {
        for (node, waiting) in self.waiting.iter_mut().enumerate() {
            *waiting = edges(node) as u32;
        }
    }

    /// Grows an attractor from `seeds`, breadth first. `join` gets each node whose wait is over, and
    /// the successor that ended it.
    pub(super) fn attract(
        &mut self,
        seeds: impl IntoIterator<Item = usize>,
        meter: &mut Meter,
        mut join: impl FnMut(usize, usize),
    ) -> Result<(), Halt> {
        self.queue.clear();
        for seed in seeds {
            self.waiting[seed] = 0;
            self.queue.push(seed as u32);
        }
        let mut done = 0;
        while let Some(target) = self.queue.get(done).map(|&node| node as usize) {
            meter.poll()?;
            done += 1;
            for &source in
                &self.sources[self.first[target] as usize..self.first[target + 1] as usize]
            {
                let waiting = &mut self.waiting[source as usize];
                if *waiting == 1 {
                    join(source as usize, target);
                    self.queue.push(source);
                }
                *waiting = waiting.saturating_sub(1);
            }
        }
        Ok(())
    }
}
