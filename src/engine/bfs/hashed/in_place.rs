//! Small or thin layers, whose successors go straight into the only bucket.

use std::hash::Hash;

use super::HashedLayers;
use super::bucket::Link;
use super::tiny::TinyIndex;
use crate::engine::bfs::{Advance, Expander};
use crate::index::{Lookup, StateIndex};
use crate::problem::{Absent, Problem};
use crate::runtime::{Budget, Context, Halt, Limit};

/// What stands in for the only bucket's index.
pub(super) enum EarlyIndex {
    None,
    Tiny(TinyIndex),
    Ranked(StateIndex),
}

impl EarlyIndex {
    /// The index of `start` alone.
    #[inline]
    pub(super) fn of<S: Eq + Hash>(start: &S) -> Self {
        let mut tiny = TinyIndex::new();
        tiny.fill(tiny.find(start, &[]).err().unwrap_or(0), 0);
        Self::Tiny(tiny)
    }

    pub(super) fn free(&mut self, budget: &Budget) {
        if let Self::Ranked(index) = self {
            std::mem::take(index).free(budget);
        }
        *self = Self::None;
    }
}

impl<S: Clone + Eq + Hash + Send + Sync, L: Link> HashedLayers<S, L> {
    /// Has a store that is seeded use the ranking, if there is one, for as long as its layers are thin.
    pub(crate) fn use_ranking<K: Lookup<S>>(&mut self, lookup: &K, budget: &Budget) {
        let (mut index, states) = (StateIndex::default(), &self.buckets[0].states);
        if K::MAY_RANK
            && lookup.ranks() < u64::MAX
            && index
                .reserve(lookup, states.len(), 1, |at| &states[at], budget)
                .is_ok()
        {
            self.early = EarlyIndex::Ranked(index);
        }
    }

    /// Expands states of the only bucket, inserting as it goes.
    #[inline]
    pub(super) fn expand_in_place<P: Problem<State = S>, const SOLVE: bool>(
        &mut self,
        expander: &mut Expander<P>,
        cx: &Context,
    ) -> Result<Advance<S>, Halt> {
        let (bucket, budget) = (&mut self.buckets[0], &cx.budget);
        let lookup = &(expander.problem.ranking(), None::<Absent>);
        u32::try_from(bucket.layer.end).map_err(|_| Limit::States)?;
        for _ in 0..cx.allowance().min(self.width - self.done) {
            // A census moves its layer when it forgets old states.
            let at = bucket.layer.start + self.done;
            expander.expand::<SOLVE>(&bucket.states[at], at as u64, cx)?;
            let (link, listed) = (L::to(at as u32), expander.listed());
            let sent = match &mut self.early {
                EarlyIndex::Tiny(tiny) if bucket.states.len() + listed <= TinyIndex::CAPACITY => {
                    expander.emit::<SOLVE>(cx, |next| {
                        if let Err(slot) = tiny.find(&next, &bucket.states) {
                            bucket.push(next, link, budget)?;
                            tiny.fill(slot, bucket.states.len() - 1);
                        }
                        Ok(())
                    })
                }
                EarlyIndex::Ranked(index) if SOLVE && may_rank(lookup) => {
                    let states = &bucket.states;
                    index.reserve(lookup, states.len(), listed, |at| &states[at], budget)?;
                    expander.emit::<SOLVE>(cx, |next| {
                        if let Err(slot) = index.locate(lookup, &next, &bucket.states) {
                            bucket.push(next, link, budget)?;
                            index.fill(slot, bucket.states.len() - 1);
                        }
                        Ok(())
                    })
                }
                early => {
                    if matches!(early, EarlyIndex::Tiny(_)) {
                        bucket.reindex(listed, budget)?;
                        *early = EarlyIndex::None;
                    }
                    bucket.reserve(listed, budget)?;
                    // Where moves can be undone, this repeat is the commonest, and needs no hash.
                    let before = bucket
                        .links
                        .get(at)
                        .map_or(0, |link| link.number() as usize);
                    expander.emit::<SOLVE>(cx, |next| {
                        if !(L::KEPT && next == bucket.states[before]) {
                            bucket.insert(next, link, budget)?;
                        }
                        Ok(())
                    })
                }
            };
            if let Err(why) = sent {
                let state = &bucket.states[bucket.layer.start + self.done];
                return expander.conclude(why, state, at as u64);
            }
            self.done += 1;
            if cx.watch.is_paused() {
                break;
            }
        }
        Ok(Advance::Partway)
    }
}

/// A constant, so that a problem without a ranking compiles no code for one.
fn may_rank<S, K: Lookup<S>>(_: &K) -> bool {
    K::MAY_RANK
}
