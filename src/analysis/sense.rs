//! The objective as a value, for results that are not generic over it.

use std::cmp::Ordering;

use crate::problem::{Number, Objective};
use crate::runtime::{Error, Sum};

/// Fails for an objective under which a part of a best path need not be best.
pub(super) fn needs_sums<O: Objective>(method: &str) -> Result<(), Error> {
    if O::BOTTLENECK {
        return Err(Error::Unsupported(format!(
            "{method} does not apply to MinBottleneck, under which a part of a best path need not be best; use `solve` or `distances`"
        )));
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sense {
    Moves,
    Cost,
    Gain,
    Bottleneck,
}

impl Sense {
    pub(super) fn of<O: Objective>() -> Self {
        match (O::UNIT, O::MAXIMISE) {
            _ if O::BOTTLENECK => Self::Bottleneck,
            (true, _) => Self::Moves,
            (_, false) => Self::Cost,
            (_, true) => Self::Gain,
        }
    }

    /// The value of a path with one more move, unless it overflows.
    pub(super) fn extend<V: Number>(self, path: Sum<V>, weight: V) -> Option<Sum<V>> {
        match self {
            Self::Bottleneck if weight > path.value => Some(Sum::exact(weight)),
            Self::Bottleneck => Some(path),
            _ => path.plus(weight),
        }
    }

    pub(super) fn better<V: Number>(self, a: V, b: V) -> bool {
        if self == Self::Gain { a > b } else { a < b }
    }

    /// Whether `a` is better than `b` by more than rounding explains.
    pub(super) fn beats<V: Number>(self, a: Sum<V>, b: Sum<V>) -> bool {
        self.better(a.value, b.value) && !a.ties(b)
    }

    pub(super) fn rank<V, T>(self, value: Option<V>, item: T) -> Ranked<V, T> {
        Ranked {
            sense: self,
            value,
            item,
        }
    }
}

/// Orders a max-heap: the best value first, overflowed ones last, and then the greatest item.
pub(super) struct Ranked<V, T> {
    sense: Sense,
    pub(super) value: Option<V>,
    pub(super) item: T,
}

impl<V: Number, T: Ord> Ord for Ranked<V, T> {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_value = match (self.value, other.value) {
            (Some(a), Some(b)) => self.sense.better(a, b).cmp(&self.sense.better(b, a)),
            (a, b) => a.is_some().cmp(&b.is_some()),
        };
        by_value.then_with(|| self.item.cmp(&other.item))
    }
}

impl<V: Number, T: Ord> PartialOrd for Ranked<V, T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<V: Number, T: Ord> PartialEq for Ranked<V, T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<V: Number, T: Ord> Eq for Ranked<V, T> {}
