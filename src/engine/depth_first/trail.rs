//! The nodes that a walk has entered and not yet left, and the search for a repeat on its path.

use std::hash::Hash;

use crate::index::{PLAIN, StateIndex, hash};
use crate::runtime::{Budget, Limit};

/// A path: its last state, its parent's place in the trail, and what the visitor notes about it.
#[derive(Clone)]
pub(super) struct Node<S, N> {
    pub(super) state: S,
    /// Meaningless at depth 0.
    pub(super) parent: u32,
    pub(super) depth: u32,
    pub(super) note: N,
}

struct Step {
    at: usize,
    hash: u64,
    /// Differs between any two steps ever checked.
    serial: u64,
}

/// One batch of nodes for each depth. The last node's line of parents is *the path*.
pub(super) struct Trail<S, N> {
    pub(super) nodes: Vec<Node<S, N>>,
    /// The path as it was last checked, which repeats no state, and an index of it.
    checked: Vec<Step>,
    index: StateIndex,
    /// No node before this one has changed since that check.
    unchanged: usize,
    unchecked: Vec<usize>,
    serial: u64,
}

impl<S: Clone + Eq + Hash, N> Trail<S, N> {
    pub(super) fn new() -> Self {
        Self {
            nodes: Vec::new(),
            checked: Vec::new(),
            index: StateIndex::default(),
            unchanged: 0,
            unchecked: Vec::new(),
            serial: 0,
        }
    }

    #[inline(always)]
    pub(super) fn truncate(&mut self, len: usize) {
        self.nodes.truncate(len);
        self.unchanged = self.unchanged.min(len);
    }

    /// Takes the nodes of `stack` from `first` on, which are then to be discarded there.
    #[inline(always)]
    pub(super) fn insert_before_head(&mut self, stack: &mut Vec<Node<S, N>>, first: usize)
    where
        N: Clone,
    {
        let head = self.nodes.pop();
        self.unchanged = self.unchanged.min(self.nodes.len());
        if std::mem::needs_drop::<Node<S, N>>() {
            self.nodes.extend(stack.drain(first..));
        } else {
            self.nodes.extend_from_slice(&stack[first..]);
        }
        self.nodes.extend(head);
    }

    pub(super) fn head(&self) -> &Node<S, N> {
        &self.nodes[self.nodes.len() - 1]
    }

    /// The path from its start, if [`Self::first_repeat`] has just found none.
    pub(super) fn path(&self) -> impl Iterator<Item = &Node<S, N>> {
        self.checked.iter().map(|step| &self.nodes[step.at])
    }

    /// The place of the first node on the path whose state came before, and of that earlier node.
    /// It looks only at what is new since the last call.
    #[inline]
    pub(super) fn first_repeat(
        &mut self,
        budget: &Budget,
    ) -> Result<Option<(usize, usize)>, Limit> {
        self.unchecked.clear();
        let mut at = self.nodes.len() - 1;
        let shared = loop {
            let (parent, depth) = (self.nodes[at].parent, self.nodes[at].depth as usize);
            if at < self.unchanged && self.checked.get(depth).is_some_and(|step| step.at == at) {
                break depth + 1;
            }
            budget.push(&mut self.unchecked, at)?;
            if depth == 0 {
                break 0;
            }
            at = parent as usize;
        };
        while self.checked.len() > shared
            && let Some(step) = self.checked.pop()
        {
            self.index.pop(&PLAIN, &step.hash, self.checked.len());
        }
        self.unchanged = self.nodes.len();
        budget.reserve(&mut self.checked, self.unchecked.len())?;
        self.index.reserve(
            &PLAIN,
            shared,
            self.unchecked.len(),
            |step| &self.checked[step].hash,
            budget,
        )?;
        for &at in self.unchecked.iter().rev() {
            let state = &self.nodes[at].state;
            let hash = hash(state);
            let matches = |step: &Step| self.nodes[step.at].state == *state;
            let key = self.index.key(&PLAIN, &hash);
            match self
                .index
                .find(&PLAIN, (&hash, key), &self.checked, matches)
            {
                Ok(step) => return Ok(Some((at, self.checked[step as usize].at))),
                Err(slot) => self.index.fill(slot, self.checked.len()),
            }
            self.serial += 1;
            self.checked.push(Step {
                at,
                hash,
                serial: self.serial,
            });
        }
        Ok(None)
    }

    /// Whether `node`, whose parent is in the trail, lies below the node at `ancestor`.
    pub(super) fn descends(&self, node: &Node<S, N>, ancestor: usize) -> bool {
        let mut at = node.parent as usize;
        while at > ancestor && self.nodes[at].depth > 0 {
            at = self.nodes[at].parent as usize;
        }
        node.depth > 0 && at == ancestor
    }
}

/// A copy of a path. Taking it again copies only the steps that have changed, or a long path that
/// improves at each step would take quadratic time.
pub(super) struct Snapshot<S> {
    steps: Vec<(S, u64)>,
    longest: usize,
}

impl<S: Clone + Eq + Hash> Snapshot<S> {
    pub(super) fn new() -> Self {
        Self {
            steps: Vec::new(),
            longest: 0,
        }
    }

    /// Copies [`Trail::path`]. A limit changes nothing.
    pub(super) fn take<N>(&mut self, trail: &Trail<S, N>, budget: &Budget) -> Result<(), Limit> {
        let (path, held) = (&trail.checked, self.steps.len());
        budget.reserve(&mut self.steps, path.len().saturating_sub(held))?;
        budget.charge(
            path.len().saturating_sub(self.longest) as u64 * budget.owned_by(&trail.head().state),
        )?;
        self.longest = self.longest.max(path.len());
        let last_shared = self
            .steps
            .iter()
            .zip(path)
            .rposition(|(own, step)| own.1 == step.serial);
        self.steps.truncate(last_shared.map_or(0, |at| at + 1));
        let rest = path[self.steps.len()..].iter();
        self.steps
            .extend(rest.map(|step| (trail.nodes[step.at].state.clone(), step.serial)));
        Ok(())
    }

    pub(super) fn states(&self) -> Vec<S> {
        self.steps.iter().map(|(state, _)| state.clone()).collect()
    }
}
