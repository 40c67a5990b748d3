//! The things that a search can optimise.

use std::cmp::Ordering;
use std::marker::PhantomData;

use super::number::{Cost, Number};

/// What makes one path better than another: [`FewestMoves`], [`MinCost`], [`MaxGain`] or
/// [`MinBottleneck`]. Sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an objective",
    note = "use `FewestMoves`, `MinCost<u32>`, `MaxGain<i64>` or `MinBottleneck<u32>`"
)]
pub trait Objective: Rules<Self::Value> + Send + Sync + 'static {
    /// What a path is worth.
    type Value: Number;
}

/// The path with the fewest moves wins.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FewestMoves;

/// The path whose weights have the least sum wins.
///
/// A negative or NaN weight is an error. A path whose sum overflows never wins, and if no other
/// reaches a goal, the search ends with an error. An infinite weight is no move.
///
/// Floats are summed from the start in path order. Of two solutions that a search finds, the lower
/// sum wins, so `0.1 + 0.2` loses to `0.3`; but it does not look for one that rounding alone would
/// make better.
#[derive(Clone, Copy, Debug)]
pub struct MinCost<T: Cost>(PhantomData<T>);

/// The path whose weights have the greatest sum wins. Weights may be negative.
///
/// Without an estimate nothing can be pruned. Overflow, NaN and a cycle of positive gain on the
/// way to a goal are errors. A weight of minus infinity is no move.
#[derive(Clone, Copy, Debug)]
pub struct MaxGain<T: Number>(PhantomData<T>);

/// The path whose largest weight is least wins. A path of no moves is worth 0.
///
/// An estimate bounds the largest weight still to come. A part of a best path need not be best, so
/// the state graphs, pattern databases, `Bidirectional` and `WeightedAStar` refuse this objective.
///
/// ```
/// use statesearch::{MinBottleneck, Search};
///
/// // Cross the range by the lowest pass.
/// let passes = [(0, 1, 2400), (1, 3, 900), (0, 2, 1800), (2, 3, 1900)];
/// let hike = MinBottleneck::<u32>::problem(
///     0,
///     |&at, out| passes.iter().filter(|p| p.0 == at).for_each(|p| out.push((), p.1, p.2)),
///     |&at| at == 3,
/// );
/// assert_eq!(Search::new(&hike).solve()?.solution.unwrap().value, 1900);
/// # Ok::<(), statesearch::Error>(())
/// ```
#[doc(alias = "minimax")]
#[derive(Clone, Copy, Debug)]
pub struct MinBottleneck<T: Cost>(PhantomData<T>);

impl<T: Cost> Objective for MinBottleneck<T> {
    type Value = T;
}

impl Objective for FewestMoves {
    type Value = u32;
}

impl<T: Cost> Objective for MinCost<T> {
    type Value = T;
}

impl<T: Number> Objective for MaxGain<T> {
    type Value = T;
}

/// How the engine compares paths. It is not exported, which seals [`Objective`].
pub trait Rules<V: Number> {
    /// A weight as stored, which takes no memory when every move weighs 1.
    #[doc(hidden)]
    type Weight: Copy + Send + Sync;
    #[doc(hidden)]
    const MAXIMISE: bool = false;
    #[doc(hidden)]
    const UNIT: bool = false;
    /// Whether a path is worth its largest weight, and not their sum.
    #[doc(hidden)]
    const BOTTLENECK: bool = false;

    #[doc(hidden)]
    fn pack(value: V) -> Self::Weight;
    #[doc(hidden)]
    fn unpack(weight: Self::Weight) -> V;

    /// Whether `a` is strictly better than `b`.
    #[doc(hidden)]
    #[inline]
    fn better(a: V, b: V) -> bool {
        if Self::MAXIMISE { a > b } else { a < b }
    }

    /// Whether `value` is infinitely bad.
    #[doc(hidden)]
    #[inline]
    fn is_hopeless(value: V) -> bool {
        let infinite = if Self::MAXIMISE {
            f64::NEG_INFINITY
        } else {
            f64::INFINITY
        };
        V::FLOAT && value.to_f64() == infinite
    }

    /// Sorts the best value first.
    #[doc(hidden)]
    #[inline]
    fn order(a: V, b: V) -> Ordering {
        Self::better(b, a).cmp(&Self::better(a, b))
    }

    #[doc(hidden)]
    #[inline]
    fn best(a: V, b: V) -> V {
        if Self::better(b, a) { b } else { a }
    }

    #[doc(hidden)]
    #[inline]
    fn worst(a: V, b: V) -> V {
        if Self::better(a, b) { b } else { a }
    }
}

impl Rules<u32> for FewestMoves {
    type Weight = ();
    const UNIT: bool = true;

    #[inline]
    fn pack(_: u32) {}
    #[inline]
    fn unpack((): ()) -> u32 {
        1
    }
}

impl<T: Cost> Rules<T> for MinCost<T> {
    type Weight = T;

    fn pack(value: T) -> T {
        value
    }
    fn unpack(weight: T) -> T {
        weight
    }
}

impl<T: Cost> Rules<T> for MinBottleneck<T> {
    type Weight = T;
    const BOTTLENECK: bool = true;

    fn pack(value: T) -> T {
        value
    }
    fn unpack(weight: T) -> T {
        weight
    }
}

impl<T: Number> Rules<T> for MaxGain<T> {
    type Weight = T;
    const MAXIMISE: bool = true;

    fn pack(value: T) -> T {
        value
    }
    fn unpack(weight: T) -> T {
        weight
    }
}
