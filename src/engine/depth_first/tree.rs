//! The part of the search tree that depth-first search holds: for each depth, the children of one block.
//!
//! Invariant: each level is in the order of the search, and what waits in a deeper level comes
//! before what waits in a shallower one. So the next node of the last level, the *head*, is the one that
//! the textbook's recursion would come to next.

use std::hash::Hash;

use super::blocked::Blocked;
use super::parallel::DEEPEST;
use super::stack::Stack;
use crate::index::{HASHED, Table};
use crate::problem::{Estimate, Number};
use crate::runtime::{Account, Context, Halt, Limit, Nearest};

#[derive(Clone)]
pub(super) struct Node<S, N> {
    pub(super) state: S,
    /// A position in [`Tree::nodes`]. A start has its own.
    pub(super) parent: u32,
    pub(super) note: N,
}

pub(super) struct Level {
    /// The nodes from `next` to `end` are waiting.
    pub(super) next: usize,
    pub(super) end: usize,
    /// The node of this level that was on the path when that was last traced.
    traced: usize,
}

pub(super) struct Tree<S, N> {
    pub(super) nodes: Stack<Node<S, N>>,
    pub(super) levels: Stack<Level>,
    /// Whether the head has been accepted, and only remains to be expanded.
    pub(super) is_entered: bool,
    /// Differs between any two trees of a search.
    pub(super) id: u64,
    /// The path as it was last traced. Each state has the time at which it joined.
    path: Table<S, u64>,
    time: u64,
    pub(super) blocked: Blocked<S>,
}

/// Which tree a copy of a path came from, and when.
#[derive(Default)]
pub(super) struct Copied(u64, u64);

impl<S: Clone + Eq + Hash, N: Clone> Tree<S, N> {
    pub(super) fn new(account: &Account) -> Self {
        Self {
            nodes: Stack::new(account),
            levels: Stack::new(account),
            is_entered: false,
            id: 0,
            path: Table::new(account),
            time: 0,
            blocked: Blocked::new(account),
        }
    }

    /// Makes the nodes from `next` on wait in a new level.
    #[inline]
    pub(super) fn push_level(&mut self, next: usize) -> Result<(), Limit> {
        let (end, traced) = (self.nodes.len(), usize::MAX);
        self.levels.add(Level { next, end, traced }, 0)
    }

    #[inline]
    pub(super) fn pop_level(&mut self) {
        self.levels.pop();
        self.nodes
            .truncate(self.levels.last().map_or(0, |level| level.end));
    }

    /// The depth of the head.
    #[inline]
    pub(super) fn depth(&self) -> usize {
        self.levels.len() - 1
    }

    #[inline]
    pub(super) fn head(&self) -> &Node<S, N> {
        &self.nodes[self.levels[self.depth()].next]
    }

    pub(super) fn waiting(&self) -> impl Iterator<Item = &Node<S, N>> {
        let levels = self.levels.iter();
        levels.flat_map(|level| &self.nodes[level.next..level.end])
    }

    /// Traces the path to the head, from where it has changed. If a state comes again, it returns the
    /// depths of the two visits, or its own depth twice if it is blocked.
    pub(super) fn trace(&mut self) -> Result<Option<(usize, usize)>, Halt> {
        let (mut at, mut shared) = (self.levels[self.depth()].next, self.levels.len());
        while shared > 0 && (shared > self.path.len() || self.levels[shared - 1].traced != at) {
            shared -= 1;
            self.levels[shared].traced = at;
            at = self.nodes[at].parent as usize;
        }
        while self.path.len() > shared
            && let Some(step) = self.path.pop(HASHED)
        {
            self.blocked.leave(step, self.path.len(), self.time);
        }
        self.time += 1;
        for depth in shared..self.levels.len() {
            let state = self.traced(depth).state.clone();
            if self.blocked.contains(&state) {
                return Ok(Some((depth, depth)));
            }
            if let (first, false) = self.path.add(HASHED, state, self.time)? {
                return Ok(Some((first as usize, depth)));
            }
        }
        Ok(None)
    }

    #[inline]
    pub(super) fn traced(&self, depth: usize) -> &Node<S, N> {
        &self.nodes[self.levels[depth].traced]
    }

    /// Gives up the traced node at `depth`, and all that waits below it.
    pub(super) fn prune(&mut self, depth: usize) {
        let mut end = self.levels[depth].traced + 1;
        for (below, level) in self.levels[depth..].iter_mut().enumerate() {
            if below > 0 {
                let rest = &self.nodes[level.traced..level.end];
                end = level.traced + rest.partition_point(|node| (node.parent as usize) < end);
            }
            level.next = level.next.max(end);
        }
    }

    /// Makes `copy` the traced path. It copies only what has changed, or a long path that improves at each
    /// step would take quadratic time.
    pub(super) fn copy_path(&self, copy: &mut Vec<S>, copied: &mut Copied) {
        let is_shared = |step: &(S, u64)| copied.0 == self.id && step.1 <= copied.1;
        copy.truncate(self.path.partition_point(is_shared));
        copy.extend(self.path[copy.len()..].iter().map(|step| step.0.clone()));
        *copied = Copied(self.id, self.time);
    }

    /// Moves the later half of the shallowest waiting nodes to a new tree, with copies of their ancestors.
    pub(super) fn split(&mut self, account: &Account) -> Result<Option<Self>, Limit> {
        let mut shallow = self.levels.iter().take(DEEPEST);
        let Some(depth) = shallow.position(|level| level.next < level.end) else {
            return Ok(None);
        };
        let Level { next, end, .. } = self.levels[depth];
        let middle = (next + end + usize::from(depth == self.depth())) / 2;
        if middle == end || !self.blocked.may_split(depth) {
            return Ok(None);
        }
        let parent = |at: usize| self.nodes[at].parent as usize;
        let parents = |&(first, last): &_| Some((parent(first), parent(last)));
        let ranges = std::iter::successors(Some((middle, end - 1)), parents);
        let mut rest = Self::new(account);
        // How far the level above has moved.
        let mut above = None;
        for (first, last) in Vec::from_iter(ranges.take(depth + 1)).into_iter().rev() {
            let shift = first - rest.nodes.len();
            for mut node in self.nodes[first..=last].iter().cloned() {
                node.parent -= above.unwrap_or(shift) as u32;
                let owned = account.owned_by(&node.state);
                rest.nodes.add(node, owned)?;
            }
            above = Some(shift);
            rest.push_level(if first == middle { first } else { last + 1 } - shift)?;
        }
        self.levels[depth].end = middle;
        self.blocked.exempt = self.blocked.exempt.max(depth);
        (rest.blocked.exempt, rest.blocked.has_repeats) =
            (self.blocked.exempt, self.blocked.has_repeats);
        Ok(Some(rest))
    }
}

/// The path to the lowest estimate that one thread has met.
pub(super) struct NearestPath<S, V> {
    pub(super) estimate: Nearest<V, ()>,
    states: Stack<S>,
    copied: Copied,
}

impl<S: Clone + Eq + Hash, V: Number> NearestPath<S, V> {
    pub(super) fn new(account: &Account) -> Self {
        Self {
            estimate: Nearest(None),
            states: Stack::new(account),
            copied: Copied::default(),
        }
    }

    /// Takes the traced path, if its head has the lowest estimate so far.
    pub(super) fn offer<N: Clone>(
        &mut self,
        tree: &Tree<S, N>,
        estimate: Estimate<V>,
        cx: &Context,
    ) -> Result<(), Limit> {
        if self.estimate.would_take(estimate) {
            let more = tree.path.len().saturating_sub(self.states.len());
            let owned = cx.account.owned_by(&tree.head().state);
            self.states.reserve_for(more, owned)?;
            tree.copy_path(&mut self.states, &mut self.copied);
            self.estimate.offer(estimate, || ());
        }
        Ok(())
    }

    /// The nearest of several.
    pub(super) fn of<'p>(paths: impl Iterator<Item = &'p Self>) -> Option<Vec<S>>
    where
        Self: 'p,
    {
        let paths = paths.filter_map(|path| Some((path.estimate.0?.0, &path.states)));
        let nearest = paths.reduce(|a, b| if b.0 < a.0 { b } else { a })?;
        Some(nearest.1.to_vec())
    }
}
