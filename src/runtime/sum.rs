//! Path values that know how far rounding can have moved them.

use crate::problem::{Arithmetic, Number, Rounding};

/// A sum of weights. For integers it is just the number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sum<V: Arithmetic> {
    pub(crate) value: V,
    error: V::Rounding,
}

impl<V: Number> Sum<V> {
    pub(crate) const ZERO: Self = Self::exact(V::ZERO);
    const IS_F32: bool = size_of::<V>() == size_of::<f32>();
    /// The relative error of one float operation.
    const EPSILON: f64 = if Self::IS_F32 {
        f32::EPSILON as f64
    } else {
        f64::EPSILON
    };

    pub(crate) const fn exact(value: V) -> Self {
        Self {
            value,
            error: Rounding::NONE,
        }
    }

    #[inline(always)]
    pub(crate) fn error(self) -> f64 {
        self.error.get()
    }

    /// `None` on overflow.
    #[inline(always)]
    pub(crate) fn plus(self, weight: V) -> Option<Self> {
        let value = self.value.plus(weight)?;
        if !V::FLOAT {
            return Some(Self::exact(value));
        }
        // Knuth's TwoSum gives the error of the addition exactly.
        let (a, b, sum) = (self.value.to_f64(), weight.to_f64(), value.to_f64());
        let b_part = sum - a;
        let added = (a - (sum - b_part)) + (b - b_part);
        // A weight such as 0.1 or the root of 2 was rounded before it came here; a whole one was not.
        const WHOLE: f64 = (1u64 << 52) as f64;
        let is_whole = b.abs() + WHOLE - WHOLE == b.abs();
        let written = if is_whole {
            0.0
        } else {
            2.0 * Self::EPSILON * b.abs()
        };
        Some(Self { value, ..self }.blurred(added.abs() + written))
    }

    #[inline(always)]
    pub(crate) fn blurred(self, error: f64) -> Self {
        Self {
            error: Rounding::new(self.error() + error),
            ..self
        }
    }

    /// Also allows for rounding in a user's own arithmetic on numbers as large as `scale`.
    pub(crate) fn loosened(self, scale: f64) -> Self {
        let scale = scale.max(self.value.to_f64().abs()).min(f64::MAX);
        self.blurred(scale * if Self::IS_F32 { 1e-5 } else { 1e-9 })
    }

    /// A bound that rounding cannot have carried past the optimum. Halves, quarters and the like are
    /// exact, and stay as they are.
    pub(crate) fn optimistic(bound: V, maximise: bool) -> V {
        let value = bound.to_f64();
        if !V::FLOAT || (value * 256.0).fract() == 0.0 {
            return bound;
        }
        let margin = Self::exact(bound).loosened(0.0).error();
        V::from_f64(if maximise {
            value + margin
        } else {
            value - margin
        })
    }

    /// Whether rounding alone explains any difference.
    #[inline(always)]
    pub(crate) fn ties(self, other: Self) -> bool {
        let gap = (self.value.to_f64() - other.value.to_f64()).abs();
        self.value == other.value || (V::FLOAT && gap <= self.error() + other.error())
    }
}
