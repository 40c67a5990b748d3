//! One estimate from several.

use crate::problem::{Estimate, Number};

/// Ways to combine estimates. In each, one dead end makes the whole a dead end.
impl<V: Number> Estimate<V> {
    /// The greatest of the known bounds, which is the tightest for a cost or a number of moves.
    ///
    /// ```
    /// use statesearch::Estimate::{self, Bound, Unknown};
    ///
    /// assert_eq!(Estimate::max_of([Bound(3), Unknown, Bound(5)]), Bound(5));
    /// ```
    #[inline]
    pub fn max_of(estimates: impl IntoIterator<Item = Self>) -> Self {
        Self::tightest(estimates, |a, b| if b > a { b } else { a })
    }

    /// The least of the known bounds, which is the tightest for a gain.
    #[inline]
    pub fn min_of(estimates: impl IntoIterator<Item = Self>) -> Self {
        Self::tightest(estimates, |a, b| if b < a { b } else { a })
    }

    /// The sum of estimates that the caller declares disjoint: between them, they count the
    /// weight of each real move no more than once (a gain, no less than once).
    ///
    /// It is unknown if a part is, or if the sum overflows.
    #[inline]
    pub fn sum_of_disjoint(estimates: impl IntoIterator<Item = Self>) -> Self {
        let mut sum = Some(V::ZERO);
        for estimate in estimates {
            match estimate {
                Self::Bound(part) => sum = sum.and_then(|sum| sum.plus(part)),
                Self::Unknown => sum = None,
                Self::DeadEnd => return Self::DeadEnd,
            }
        }
        sum.map_or(Self::Unknown, Self::Bound)
    }

    #[inline]
    fn tightest(estimates: impl IntoIterator<Item = Self>, tighter: impl Fn(V, V) -> V) -> Self {
        let mut best = None;
        for estimate in estimates {
            match estimate {
                Self::Bound(bound) => best = Some(best.map_or(bound, |best| tighter(best, bound))),
                Self::Unknown => {}
                Self::DeadEnd => return Self::DeadEnd,
            }
        }
        best.map_or(Self::Unknown, Self::Bound)
    }
}
