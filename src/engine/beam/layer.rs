//! The candidates for a layer, and the choice of the best among them.

use std::mem::{replace, take};

use super::trail::Link;
use crate::index::Lookup;
use crate::problem::{Arithmetic, Problem, Rules};
use crate::runtime::{Budget, Context, Limit, SumOf, beats};

/// How promising a path is. Less is better.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Rank {
    pub(super) priority: f64,
    pub(super) tie: f64,
}

pub(super) struct Candidate<P: Problem> {
    pub(super) state: P::State,
    pub(super) g: SumOf<P>,
    pub(super) f: SumOf<P>,
    pub(super) link: Link,
    pub(super) priority: f64,
    pub(super) tie: f32,
    /// Part of the hash of its dominance key, or of the state.
    pub(super) hash: u32,
}

impl<P: Problem> Candidate<P> {
    /// Sorts by rank, and then by `at`, which it keeps in its low bits.
    #[inline(always)]
    fn ticket(&self, at: usize) -> u128 {
        let tie = self.tie.to_order_key() >> 32;
        u128::from(self.priority.to_order_key()) << 64 | u128::from(tie << 32 | at as u64)
    }

    #[inline(always)]
    fn covers(&self, other: &Self, lookup: &impl Lookup<P::State>) -> bool {
        !beats::<P::Objective>(other.g, self.g) && lookup.dominates(&self.state, &other.state)
    }
}

/// The best `f` of some paths, if there are any.
pub(super) struct Least<P: Problem>(pub(super) Option<SumOf<P>>);

impl<P: Problem> Least<P> {
    #[inline(always)]
    pub(super) fn note(&mut self, f: SumOf<P>) {
        if self
            .0
            .is_none_or(|least| P::Objective::better(f.value, least.value))
        {
            self.0 = Some(f);
        }
    }
}

const END: u32 = u32::MAX;
const COVERED: u32 = END - 1;

/// Chooses among candidates. A chained hash table finds those that another makes needless.
#[derive(Default)]
pub(super) struct Selection {
    heads: Vec<u32>,
    /// For each candidate entered so far: the next in its chain, `END` or `COVERED`.
    next: Vec<u32>,
    /// How many candidates are left from the last choice, and need no comparing with each other.
    retained: usize,
    /// The tickets of the chosen.
    pub(super) chosen: Vec<u128>,
}

impl Selection {
    /// Chooses the best `width` of `pool` that none covers, and notes the others in `dropped`. Returns
    /// the rank of the best of those. After a limit, it goes on where it was.
    #[inline]
    pub(super) fn choose<P: Problem>(
        &mut self,
        pool: &[Candidate<P>],
        width: usize,
        dropped: &mut Least<P>,
        lookup: &impl Lookup<P::State>,
        cx: &Context,
    ) -> Result<Option<Rank>, Limit> {
        if self.next.is_empty() {
            self.reset(pool.len(), &cx.budget)?;
            for (number, old) in pool[..take(&mut self.retained)].iter().enumerate() {
                let home = self.home(old.hash);
                self.next
                    .push(replace(&mut self.heads[home], number as u32));
            }
        }
        for (number, new) in pool.iter().enumerate().skip(self.next.len()) {
            let next = self.enter(pool, (number as u32, new), lookup, cx)?;
            self.next.push(next);
        }
        for (at, (candidate, next)) in pool.iter().zip(self.next.drain(..)).enumerate() {
            if next != COVERED {
                self.chosen.push(candidate.ticket(at));
            }
        }
        if self.chosen.len() <= width {
            return Ok(None);
        }
        let first = &pool[*self.chosen.select_nth_unstable(width).1 as u32 as usize];
        for ticket in self.chosen.drain(width..) {
            dropped.note(pool[ticket as u32 as usize].f);
        }
        Ok(Some(Rank {
            priority: first.priority,
            tie: first.tie.into(),
        }))
    }

    #[inline]
    fn reset(&mut self, len: usize, budget: &Budget) -> Result<(), Limit> {
        if len >= 1 << 30 {
            return Err(Limit::States);
        }
        self.heads.clear();
        self.chosen.clear();
        budget.reserve(&mut self.next, len)?;
        budget.reserve(&mut self.chosen, len)?;
        budget.reserve(&mut self.heads, 4 * len)?;
        self.heads.resize(4 * len, END);
        Ok(())
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.heads.len() as u64) >> 32) as usize
    }

    /// Compares `new` with its chain, and returns its entry for `next`.
    #[inline(always)]
    fn enter<P: Problem>(
        &mut self,
        pool: &[Candidate<P>],
        (number, new): (u32, &Candidate<P>),
        lookup: &impl Lookup<P::State>,
        cx: &Context,
    ) -> Result<u32, Limit> {
        let home = self.home(new.hash);
        let (mut before, mut at) = (END, self.heads[home]);
        while let Some(old) = pool.get(at as usize) {
            cx.watch.poll()?;
            let after = self.next[at as usize];
            let is_rival = old.hash == new.hash && lookup.same_group(&old.state, &new.state);
            if is_rival && old.covers(new, lookup) {
                return Ok(COVERED);
            }
            if is_rival && new.covers(old, lookup) {
                self.next[at as usize] = COVERED;
                *self
                    .next
                    .get_mut(before as usize)
                    .unwrap_or(&mut self.heads[home]) = after;
            } else {
                before = at;
            }
            at = after;
        }
        Ok(replace(&mut self.heads[home], number))
    }

    /// Leaves only the chosen in `pool`, in the order that they had.
    pub(super) fn retain<P: Problem>(&mut self, pool: &mut Vec<Candidate<P>>, budget: &Budget) {
        self.next.resize(pool.len(), COVERED);
        for &ticket in &self.chosen {
            self.next[ticket as u32 as usize] = END;
        }
        let mut kept = 0;
        for (at, next) in self.next.drain(..).enumerate() {
            pool.swap(kept, at);
            kept += usize::from(next == END);
        }
        truncate(pool, kept, budget);
        self.retained = kept;
    }

    /// Puts the best of the chosen first.
    pub(super) fn sort(&mut self) {
        self.chosen.sort_unstable();
    }
}

/// Shortens `pool`, and gives back what the states owned.
#[inline]
pub(super) fn truncate<P: Problem>(pool: &mut Vec<Candidate<P>>, len: usize, budget: &Budget) {
    budget.refund(
        pool.drain(len..)
            .map(|candidate| budget.owned_by(&candidate.state))
            .sum(),
    );
}
