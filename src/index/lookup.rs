//! The knowledge that a table of states uses.

use std::hash::Hash;

use super::hash;
use crate::problem::{Absent, Dominance, Ranking};

/// A problem's ranking and dominance, either of which it may lack.
///
/// Neither need be `Send`, so a loop asks for them at each step and does not keep them.
pub(crate) trait Lookup<S>: Sync {
    /// False if the problem's type rules out a ranking.
    const MAY_RANK: bool;

    /// The size of the ranking, or `u64::MAX`.
    fn ranks(&self) -> u64;
    /// The rank of `state`, or `u64::MAX`.
    fn rank(&self, state: &S) -> u64;
    fn has_dominance(&self) -> bool;
    /// The hash of what comparable states share: the dominance key, or else the whole state.
    fn group_hash(&self, state: &S) -> u64;
    fn same_group(&self, a: &S, b: &S) -> bool;
    /// For states of one group.
    fn dominates(&self, a: &S, b: &S) -> bool;
}

/// No knowledge at all.
pub(crate) const PLAIN: (Option<Absent>, Option<Absent>) = (None, None);

impl<S: Eq + Hash, R: Ranking<S>, D: Dominance<S>> Lookup<S> for (Option<R>, Option<D>) {
    // Only `Option<Absent>` has no size.
    const MAY_RANK: bool = size_of::<Option<R>>() > 0;

    #[inline(always)]
    fn ranks(&self) -> u64 {
        match self {
            (Some(ranking), None) => ranking.size(),
            _ => u64::MAX,
        }
    }

    #[inline(always)]
    fn rank(&self, state: &S) -> u64 {
        match &self.0 {
            Some(ranking) => ranking.rank(state),
            None => u64::MAX,
        }
    }

    #[inline(always)]
    fn has_dominance(&self) -> bool {
        self.1.is_some()
    }

    #[inline(always)]
    fn group_hash(&self, state: &S) -> u64 {
        match &self.1 {
            Some(rule) => hash(&rule.key(state)),
            None => hash(state),
        }
    }

    #[inline(always)]
    fn same_group(&self, a: &S, b: &S) -> bool {
        match &self.1 {
            Some(rule) => rule.key(a) == rule.key(b),
            None => a == b,
        }
    }

    #[inline(always)]
    fn dominates(&self, a: &S, b: &S) -> bool {
        match &self.1 {
            Some(rule) => rule.dominates(a, b) || a == b,
            None => true,
        }
    }
}
