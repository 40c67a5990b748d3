//! The states from which a search for every solution has failed, as in Johnson's algorithm for circuits.
//!
//! Invariant: a blocked state cannot reach a goal without crossing the traced path. That holds until the
//! search backs out of an earlier state that has not failed. So the work between two solutions is
//! polynomial. Only traced states are blocked and looked up, which in a tree are few.

use std::hash::Hash;

use crate::index::{HASHED, Table};
use crate::runtime::{Account, threshold};

const MOST: usize = threshold(1 << 20, 6);

pub(super) struct Blocked<S> {
    /// Each with the time at which it left the path.
    states: Table<S, u64>,
    /// This many states of the path have led to a goal.
    pub(super) fruitful: usize,
    /// No state above this depth can fail, since the search does not see all that lies below it.
    pub(super) exempt: usize,
    /// Whether the search has met a state that was on the path or blocked.
    pub(super) has_repeats: bool,
}

impl<S: Eq + Hash> Blocked<S> {
    pub(super) fn new(account: &Account) -> Self {
        Self {
            states: Table::new(account),
            fruitful: 0,
            exempt: 0,
            has_repeats: false,
        }
    }

    #[inline]
    pub(super) fn contains(&self, state: &S) -> bool {
        !self.states.is_empty() && self.states.position(HASHED, state).is_some()
    }

    /// Takes note that the search has backed out of `state`, which `joined` the path at `depth`.
    #[inline]
    pub(super) fn leave(&mut self, (state, joined): (S, u64), depth: usize, now: u64) {
        if depth < self.fruitful.max(self.exempt) {
            self.fruitful = self.fruitful.min(depth);
            while self.states.last().is_some_and(|last| last.1 >= joined) {
                self.states.pop(HASHED);
            }
        } else if self.states.len() < MOST
            && let account = self.states.account()
            && account.used() <= account.limit() / 4
        {
            // Blocking only saves time, so it can do without.
            _ = self.states.add(HASHED, state, now);
        }
    }

    /// Whether nodes at `depth` may go to another thread. That begins with nothing blocked, so splitting a
    /// search that fails would repeat it without end.
    pub(super) fn may_split(&self, depth: usize) -> bool {
        !self.has_repeats || depth <= self.fruitful.max(self.exempt)
    }
}
