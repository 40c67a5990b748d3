//! The paths to a beam's states, as a tree in which each state points to its parent.
//!
//! Most branches die out within a few layers, so a mark-and-compact collector keeps the tree near the
//! size of its live paths.

use std::hash::Hash;
use std::iter::successors;

use crate::runtime::{Account, Limit, threshold};

/// A state, and the position of its parent in the tree. That of a start is out of range.
pub(super) type Link<S> = (S, u32);

pub(super) struct Tree<S> {
    /// Parents come before their children.
    pub(super) links: Vec<Link<S>>,
    /// How many links the last collection kept.
    live: usize,
    /// In a collection: first 1 for each live link, and then its new position.
    marks: Vec<u32>,
    account: Account,
}

impl<S: Clone + Hash> Tree<S> {
    pub(super) fn new(account: &Account) -> Self {
        Self {
            links: Vec::new(),
            live: 0,
            marks: Vec::new(),
            account: account.open(),
        }
    }

    /// Adds a layer, or after a limit nothing. Of the older links, only the ancestors of that layer
    /// and of `leaves` are sure to stay.
    pub(super) fn push<'s>(
        &mut self,
        layer: impl ExactSizeIterator<Item = (&'s S, u32)> + Clone,
        leaves: &mut [Option<&mut u32>],
    ) -> Result<(), Limit>
    where
        S: 's,
    {
        let (old, more) = (self.links.len(), layer.len());
        i32::try_from(old + more + 1).map_err(|_| Limit::States)?;
        let is_due = old > self.live + self.live / 2 + more + threshold(1024, 0);
        if is_due {
            self.account.refill(&mut self.marks, old + more, 0)?;
        }
        self.account.reserve(&mut self.links, more)?;
        let owned = layer.clone().map(|link| self.account.owned_by(link.0));
        self.account.charge(owned.sum())?;
        self.links
            .extend(layer.map(|(state, parent)| (state.clone(), parent)));
        if is_due {
            self.marks[old..].fill(1);
            self.collect(leaves);
        }
        Ok(())
    }

    fn collect(&mut self, leaves: &mut [Option<&mut u32>]) {
        let marks = &mut self.marks[..];
        let mark = |marks: &mut [u32], at: u32, is_live: u32| {
            if let Some(mark) = marks.get_mut(at as usize) {
                *mark |= is_live;
            }
        };
        let follow = |marks: &[u32], at: &mut u32| *at = *marks.get(*at as usize).unwrap_or(at);
        for leaf in leaves.iter().flatten() {
            mark(marks, **leaf, 1);
        }
        for (at, link) in self.links.iter().enumerate().rev() {
            let is_live = marks[at];
            mark(marks, link.1, is_live);
        }
        self.live = 0;
        for at in 0..marks.len() {
            let is_live = std::mem::replace(&mut marks[at], self.live as u32);
            let mut parent = self.links[at].1;
            follow(marks, &mut parent);
            self.links.swap(self.live, at);
            self.links[self.live].1 = parent;
            self.live += is_live as usize;
        }
        for leaf in leaves.iter_mut().flatten() {
            follow(marks, leaf);
        }
        let dead = self.links.drain(self.live..);
        let owned = dead.map(|link| self.account.owned_by(&link.0)).sum();
        self.account.refund(owned);
    }

    /// The states from `last` back to a start.
    pub(super) fn ancestors<'t>(&'t self, last: &'t Link<S>) -> impl Iterator<Item = &'t S> {
        successors(Some(last), |link| self.links.get(link.1 as usize)).map(|link| &link.0)
    }

    pub(super) fn path(&self, last: &Link<S>) -> Vec<S> {
        let mut path: Vec<S> = self.ancestors(last).cloned().collect();
        path.reverse();
        path
    }
}
