//! The paths to a beam's states, as a tree in which each state points to its parent.
//!
//! Most branches die out within a few layers, so a mark-and-compact collector keeps the tree near the
//! size of its live paths.

use std::hash::Hash;
use std::iter::successors;
use std::mem::needs_drop;

use crate::runtime::{Account, Limit, threshold};

/// A state, and the position of its parent in the tree. That of a start is out of range.
pub(super) type Link<S> = (S, u32);

/// In a collection, this bit of a link's parent marks the link itself.
const LIVE: u32 = 1 << 31;

pub(super) struct Tree<S> {
    /// Layer after layer. A parent is in the layer before its child's.
    pub(super) links: Vec<Link<S>>,
    /// How many links the last collection kept.
    live: usize,
    /// In a collection, the new positions of the last links: a ring that holds any two layers.
    moved: Vec<u32>,
    account: Account,
}

impl<S: Clone + Hash> Tree<S> {
    pub(super) fn new(account: &Account) -> Self {
        Self {
            links: Vec::new(),
            live: 0,
            moved: Vec::new(),
            account: account.open(),
        }
    }

    /// Adds a layer, or after a limit nothing. Of the older links, only the ancestors of that layer
    /// and of `leaves` are sure to stay.
    pub(super) fn push<'s>(
        &mut self,
        layer: impl ExactSizeIterator<Item = (&'s S, u32)> + Clone,
        leaves: [Option<&mut u32>; 2],
    ) -> Result<(), Limit>
    where
        S: 's,
    {
        let (old, more) = (self.links.len(), layer.len());
        i32::try_from(old + more + 1).map_err(|_| Limit::States)?;
        if self.moved.len() < 2 * more {
            let len = (2 * more).next_power_of_two();
            self.account.refill(&mut self.moved, len, 0)?;
        }
        self.account.reserve(&mut self.links, more)?;
        if needs_drop::<S>() {
            let owned = layer.clone().map(|link| self.account.owned_by(link.0));
            self.account.charge(owned.sum())?;
        }
        self.links
            .extend(layer.map(|(state, parent)| (state.clone(), parent)));
        if old > 2 * (self.live + more) + threshold(1024, 0) {
            self.collect(old, leaves);
        }
        Ok(())
    }

    /// Keeps the links from `last_layer` on, the `leaves`, and their ancestors.
    fn collect(&mut self, last_layer: usize, mut leaves: [Option<&mut u32>; 2]) {
        let (links, moved) = (&mut self.links[..], &mut self.moved[..]);
        let mark = |links: &mut [Link<S>], at: u32, live: u32| {
            if let Some(link) = links.get_mut(at as usize) {
                link.1 |= live;
            }
        };
        for link in &mut links[last_layer..] {
            link.1 |= LIVE;
        }
        for leaf in leaves.iter().flatten() {
            mark(links, **leaf, LIVE);
        }
        for at in (0..links.len()).rev() {
            let parent = links[at].1;
            mark(links, parent & !LIVE, parent & LIVE);
        }
        let (mut live, ring) = (0, moved.len() - 1);
        for at in 0..links.len() {
            let (is_live, mut parent) = (links[at].1 >= LIVE, links[at].1 & !LIVE);
            if parent < at as u32 {
                parent = moved[parent as usize & ring];
            }
            moved[at & ring] = live as u32;
            for leaf in leaves.iter_mut().flatten() {
                if **leaf == at as u32 {
                    **leaf = live as u32;
                }
            }
            if needs_drop::<S>() {
                links.swap(live, at);
            } else {
                links[live].0 = links[at].0.clone();
            }
            links[live].1 = parent;
            live += usize::from(is_live);
        }
        self.live = live;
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
