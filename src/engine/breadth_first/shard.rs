//! The states of a breadth-first search that share some bits of their hash, or all of them.

use std::hash::Hash;
use std::ops::Range;

use crate::index::{HASHED, Key, Table};
use crate::problem::Ranking;
use crate::runtime::{Halt, Limit};

/// The number of a state's parent, `N` times: once in a search for a goal, and not at all in a census.
pub(super) type Link<const N: usize> = [u32; N];

/// A successor, where its look-up begins, and its parent.
pub(super) type Candidate<S, const N: usize> = (S, Key, Link<N>);

/// Each layer is a range of the table, so no state is stored twice.
pub(super) struct Shard<S, const N: usize> {
    pub(super) links: Vec<Link<N>>,
    pub(super) table: Table<S>,
    /// The layer being expanded. The states after it are the next layer.
    pub(super) layer: Range<usize>,
    /// The states before this cannot be generated again, and go when the table is next full.
    pub(super) stale: usize,
    /// The first wanted state that was offered, which is not stored.
    pub(super) goal: Option<(S, Link<N>)>,
}

impl<S: Clone + Eq + Hash, const N: usize> Shard<S, N> {
    #[inline]
    pub(super) fn new(table: Table<S>) -> Self {
        Self {
            links: Vec::new(),
            table,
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
    ) -> Result<(), Halt> {
        if N == 0 && self.table.spare() < more && self.stale > 0 {
            self.forget();
        }
        self.table.reserve(ranking, more)?;
        if N > 0 && self.links.capacity() - self.links.len() < more {
            self.table
                .account()
                .reserve(&mut self.links, more.max(48))?;
        }
        Ok(())
    }

    #[cold]
    fn forget(&mut self) {
        let gone = std::mem::take(&mut self.stale);
        self.table.forget(gone);
        self.layer = self.layer.start - gone..self.layer.end - gone;
    }

    /// Adds a state unless it is known. If it is new and `wanted`, it becomes the goal instead. Room must
    /// have been reserved.
    #[inline(always)]
    pub(super) fn offer(
        &mut self,
        ranking: &Option<impl Ranking<S>>,
        (state, key, link): Candidate<S, N>,
        wanted: &impl Fn(&S) -> Result<bool, Limit>,
    ) -> Result<(), Halt> {
        let Err(vacancy) = self.table.find(ranking, key, &state) else {
            return Ok(());
        };
        if wanted(&state)? {
            self.goal = Some((state, link));
            return Err(Halt::Solved);
        }
        self.table.insert(ranking, vacancy, state, ())?;
        if N > 0 {
            self.links.push(link);
        }
        Ok(())
    }

    /// Offers `candidates` in order, and empties the list.
    #[inline(never)]
    pub(super) fn offer_all(
        &mut self,
        ranking: &Option<impl Ranking<S>>,
        candidates: &mut Vec<Candidate<S, N>>,
        wanted: &impl Fn(&S) -> Result<bool, Limit>,
    ) -> Result<(), Halt> {
        let mut rest = candidates.drain(..);
        while let Some(candidate) = rest.next() {
            // Candidates that another thread has sifted are not in this one's cache.
            if std::mem::needs_drop::<S>()
                && let Some(&(_, later, _)) = rest.as_slice().get(16)
            {
                self.table.prefetch(ranking, later);
            }
            self.offer(ranking, candidate, wanted)?;
        }
        Ok(())
    }

    /// Adds a state that is known to be new.
    pub(super) fn push(&mut self, state: S, link: Link<N>) -> Result<(), Halt> {
        self.reserve(HASHED, 1)?;
        let key = self.table.key(HASHED, &state);
        self.offer(HASHED, (state, key, link), &|_| Ok(false))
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
