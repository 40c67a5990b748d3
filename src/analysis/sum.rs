//! Comparing path values when floats round.

use std::cmp::Ordering;

use crate::problem::{Number, Objective};

/// A sum of weights, and how far rounding can have moved it. Integers have no error.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sum<V> {
    pub(super) value: V,
    pub(super) error: f64,
}

impl<V: Number> Sum<V> {
    pub(super) const ZERO: Self = Self::exact(V::ZERO);

    pub(super) const fn exact(value: V) -> Self {
        Self { value, error: 0.0 }
    }

    /// `None` on overflow.
    pub(super) fn plus(self, weight: V) -> Option<Self> {
        let value = self.value.plus(weight)?;
        if !V::FLOAT {
            return Some(Self::exact(value));
        }
        let (a, b) = (self.value.to_f64(), weight.to_f64());
        let (large, small) = if a.abs() >= b.abs() { (a, b) } else { (b, a) };
        // In this order the subtractions are exact (Dekker's Fast2Sum).
        let added = (value.to_f64() - large - small).abs();
        // A weight such as 0.1 or the root of 2 was rounded before it came here.
        let written = if b.fract() == 0.0 {
            0.0
        } else {
            b.abs() * precision::<V>().0
        };
        Some(Self {
            value,
            error: self.error + added + written,
        })
    }

    /// Also allows for rounding in a user's own arithmetic on numbers as large as `scale`.
    pub(super) fn loosened(self, scale: f64) -> Self {
        let scale = scale.max(self.value.to_f64().abs()).min(f64::MAX);
        Self {
            error: self.error + scale * precision::<V>().1,
            ..self
        }
    }

    pub(super) fn ties(self, other: Self) -> bool {
        let gap = (self.value.to_f64() - other.value.to_f64()).abs();
        self.value == other.value || (V::FLOAT && gap <= self.error + other.error)
    }
}

/// The relative error of one float operation, and of a calculation that we cannot see.
fn precision<V>() -> (f64, f64) {
    if size_of::<V>() == size_of::<f32>() {
        (f32::EPSILON.into(), 1e-5)
    } else {
        (f64::EPSILON, 1e-9)
    }
}

/// An objective as a value, for results that are not generic over it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sense {
    Moves,
    Cost,
    Gain,
}

impl Sense {
    pub(super) fn of<O: Objective>() -> Self {
        match (O::UNIT, O::MAXIMISE) {
            (true, _) => Self::Moves,
            (_, false) => Self::Cost,
            (_, true) => Self::Gain,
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
