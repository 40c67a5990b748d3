//! The states of a breadth-first search, in a table that is its own queue.

use std::hash::Hash;
use std::ops::Range;

use crate::index::{AHEAD, Key, Table};
use crate::problem::Ranking;
use crate::runtime::{Account, Halt, Watch};

/// The position of a state's parent, `N` times: once in a search for a goal, and not at all in a census.
pub(super) type Link<const N: usize> = [u32; N];

/// A successor, where its look-up begins, and its parent.
pub(super) type Candidate<S, const N: usize> = (S, Key, Link<N>);

/// Each layer is a range of the table, so no state is stored twice.
pub(super) struct Queue<S, const N: usize> {
    links: Vec<Link<N>>,
    pub(super) table: Table<S>,
    /// The layer being expanded. The states after it are the next layer.
    pub(super) layer: Range<usize>,
    /// The states before this cannot be generated again, and go when the table is next full.
    stale: usize,
    /// The first wanted state that was offered, which is not stored.
    pub(super) goal: Option<(S, Link<N>)>,
}

impl<S: Clone + Eq + Hash, const N: usize> Queue<S, N> {
    #[inline]
    pub(super) fn new(account: &Account) -> Self {
        Self {
            links: Vec::new(),
            table: Table::new(account),
            layer: 0..0,
            stale: 0,
            goal: None,
        }
    }

    #[inline(always)]
    pub(super) fn reserve(
        &mut self,
        ranking: &Option<impl Ranking<S>>,
        more: usize,
        watch: &Watch,
    ) -> Result<(), Halt> {
        if !self.table.has_room(more) {
            self.make_room(more);
        }
        self.table.reserve_under(Some(watch), ranking, more)?;
        if N > 0 && self.links.capacity() - self.links.len() < more {
            self.table
                .account()
                .reserve(&mut self.links, more.max(48))?;
        }
        Ok(())
    }

    #[cold]
    fn make_room(&mut self, more: usize) {
        if N == 0 && self.table.spare() < more && self.stale > 0 {
            let gone = std::mem::take(&mut self.stale);
            self.table.forget(gone);
            self.layer = self.layer.start - gone..self.layer.end - gone;
        }
        // A list grows only while two copies of it fit the limit. So before that ends, each takes the size
        // that it would have at the limit.
        let (len, account) = (self.table.len() as f64, self.table.account());
        let (used, limit) = (account.used() as f64, account.limit() as f64);
        let last = 0.95 * len * limit / used;
        if 1.5 * used + last * size_of::<S>() as f64 > limit {
            _ = self.table.reserve_list((last - len) as usize);
            _ = (self.table.account()).reserve(&mut self.links, N * (last - len) as usize);
        }
    }

    /// Adds a state unless it is known. If it is new and `wanted`, it becomes the goal instead. Room must
    /// have been reserved.
    #[inline(always)]
    pub(super) fn offer(
        &mut self,
        ranking: &Option<impl Ranking<S>>,
        (state, key, link): Candidate<S, N>,
        wanted: impl FnOnce(&S) -> bool,
    ) -> Result<(), Halt> {
        let Err(vacancy) = self.table.find(ranking, key, &state) else {
            return Ok(());
        };
        if wanted(&state) {
            self.goal = Some((state, link));
            return Err(Halt::Solved);
        }
        self.table.insert(ranking, vacancy, state, ())?;
        if N > 0 {
            self.links.push(link);
        }
        Ok(())
    }

    /// Offers `candidates` that are not wanted, in order, and empties the list.
    #[inline(never)]
    pub(super) fn offer_all(
        &mut self,
        ranking: &Option<impl Ranking<S>>,
        candidates: &mut Vec<Candidate<S, N>>,
    ) -> Result<(), Halt> {
        let mut rest = candidates.drain(..);
        while let Some(candidate) = rest.next() {
            // Candidates that another thread has sifted are not in this one's cache.
            if let Some((_, later, _)) = rest.as_slice().get(2 * AHEAD) {
                self.table.prefetch(ranking, *later);
            }
            self.offer(ranking, candidate, |_| false)?;
        }
        Ok(())
    }

    /// The state at this position, and those before it, back to a start.
    pub(super) fn ancestors(&self, mut at: u32) -> impl Iterator<Item = &S> {
        std::iter::from_fn(move || {
            let (state, ()) = self.table.get(at as usize)?;
            at = *self.links.get(at as usize)?.first()?;
            Some(state)
        })
    }

    /// Makes the next layer current, and returns its size. It may forget the layers before the last.
    #[inline]
    pub(super) fn turn(&mut self, forgets: bool) -> usize {
        if forgets {
            self.stale = self.layer.start;
        }
        self.layer = self.layer.end..self.table.len();
        self.layer.len()
    }
}
