//! Optional knowledge about a problem: estimates, rankings, dominance and predecessors.

use std::hash::Hash;

use super::objective::Objective;
use super::successors::SuccessorList;

/// What [`Problem::estimate`](crate::Problem::estimate) knows about the rest of the way.
#[doc(alias = "heuristic")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Estimate<V> {
    /// Nothing.
    Unknown,
    /// Reaching a goal costs at least this much, or gains at most this much.
    Bound(V),
    /// No goal can be reached.
    DeadEnd,
}

/// A numbering of canonical states: distinct states get distinct ranks, and `unrank` undoes
/// `rank`. Ranks may go unused, and are then never unranked.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not rank states of type `{S}`",
    note = "`Bits` ranks unsigned integers; a bare `0` as the start is an `i32`, so write `0u64`",
    note = "for other states, implement `Ranking`"
)]
pub trait Ranking<S>: Sync {
    /// One more than the highest rank.
    fn size(&self) -> u64;
    /// The number of `state`, below [`size`](Self::size).
    fn rank(&self, state: &S) -> u64;
    /// The state whose number is `rank`.
    fn unrank(&self, rank: u64) -> S;
}

/// The ranking of an unsigned state that is its own rank: `Bits(24)` for states below 2^24.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits(pub u32);

macro_rules! rank_by_bits {
    ($($state:ty),*) => {$(
        impl Ranking<$state> for Bits {
            fn size(&self) -> u64 {
                1u64.checked_shl(self.0.min(<$state>::BITS)).unwrap_or(u64::MAX)
            }
            #[inline]
            fn rank(&self, state: &$state) -> u64 {
                u64::try_from(*state).unwrap_or(u64::MAX)
            }
            #[inline]
            fn unrank(&self, rank: u64) -> $state {
                rank as $state
            }
        }
    )*};
}
rank_by_bits!(u8, u16, u32, u64, u128, usize);

/// A rule for when one canonical state makes another needless; see [`dominance_by`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a dominance rule for states of type `{S}`",
    note = "make one with `dominance_by(|state: &{S}| key, |a, b| a_is_no_worse)`"
)]
pub trait Dominance<S>: Sync {
    /// What two states must share to be compared.
    type Key: Eq + Hash;
    /// The key of `state`. The finer the keys, the fewer the comparisons.
    fn key(&self, state: &S) -> Self::Key;
    /// Whether all that is possible from `b` is possible from `a`, at least as well and in no
    /// more moves. The two share a key.
    fn dominates(&self, a: &S, b: &S) -> bool;
}

/// A [`Dominance`] from two closures.
///
/// Among states with equal `key`, the search drops `b` if `dominates(a, b)` and `a` was reached
/// at least as well.
///
/// ```
/// // In the same town, more fuel is never worse.
/// let rule = statesearch::dominance_by(|&(town, _fuel): &(u8, u32)| town, |a, b| a.1 >= b.1);
/// ```
pub fn dominance_by<S, K, F, D>(key: F, dominates: D) -> impl Dominance<S, Key = K>
where
    K: Eq + Hash,
    F: Fn(&S) -> K + Sync,
    D: Fn(&S, &S) -> bool + Sync,
{
    DominanceBy { key, dominates }
}

struct DominanceBy<F, D> {
    key: F,
    dominates: D,
}

impl<S, K, F, D> Dominance<S> for DominanceBy<F, D>
where
    K: Eq + Hash,
    F: Fn(&S) -> K + Sync,
    D: Fn(&S, &S) -> bool + Sync,
{
    type Key = K;

    fn key(&self, state: &S) -> K {
        (self.key)(state)
    }
    fn dominates(&self, a: &S, b: &S) -> bool {
        (self.dominates)(a, b)
    }
}

/// The moves into a state. Any closure `|state: &S, out: &mut Successors<P>|` is one.
pub trait Predecessors<S, M, O: Objective>: Sync {
    /// Pushes every move that leads to `state`, with the state that it leaves and its weight.
    fn predecessors(&self, state: &S, out: &mut SuccessorList<S, M, O>);
}

impl<S, M, O: Objective, F: Fn(&S, &mut SuccessorList<S, M, O>) + Sync> Predecessors<S, M, O>
    for F
{
    fn predecessors(&self, state: &S, out: &mut SuccessorList<S, M, O>) {
        self(state, out);
    }
}

macro_rules! forward_knowledge {
    ($($pointer:ty),*) => {$(
        impl<S, T: Ranking<S> + ?Sized> Ranking<S> for $pointer {
            fn size(&self) -> u64 {
                T::size(self)
            }
            #[inline]
            fn rank(&self, state: &S) -> u64 {
                T::rank(self, state)
            }
            #[inline]
            fn unrank(&self, rank: u64) -> S {
                T::unrank(self, rank)
            }
        }

        impl<S, T: Dominance<S> + ?Sized> Dominance<S> for $pointer {
            type Key = T::Key;

            fn key(&self, state: &S) -> T::Key {
                T::key(self, state)
            }
            fn dominates(&self, a: &S, b: &S) -> bool {
                T::dominates(self, a, b)
            }
        }
    )*};
}
forward_knowledge!(&T, Box<T>);

/// The type of a capability that a problem lacks. It has no values, so the code that would use
/// the capability compiles away.
pub(crate) enum Absent {}

/// Whether `T` is not [`Absent`]. Under `if const`, what depends on that is never even compiled.
pub(crate) const fn may_exist<T>() -> bool {
    size_of::<Option<T>>() > 0
}

impl<S> Ranking<S> for Absent {
    fn size(&self) -> u64 {
        match *self {}
    }
    fn rank(&self, _: &S) -> u64 {
        match *self {}
    }
    fn unrank(&self, _: u64) -> S {
        match *self {}
    }
}

impl<S> Dominance<S> for Absent {
    type Key = ();

    fn key(&self, _: &S) {}
    fn dominates(&self, _: &S, _: &S) -> bool {
        match *self {}
    }
}

impl<S, M, O: Objective> Predecessors<S, M, O> for Absent {
    fn predecessors(&self, _: &S, _: &mut SuccessorList<S, M, O>) {}
}
