//! What is known of a value: an interval of `f64`, whose ends are rounded outward.
//!
//! Sums of whole numbers below 2^53 are exact, so the searches need no other number type.

use super::game::{Mover, Score};
use crate::runtime::{Error, Halt};

/// A float is proved to this, relative or absolute.
pub(super) const PRECISION: f64 = 1e-9;

/// How far a score may lie from the true value `near`.
pub(super) fn tolerance<V: Score>(near: f64) -> f64 {
    if V::FLOAT {
        PRECISION * near.abs().clamp(1.0, f64::MAX)
    } else {
        0.0
    }
}

/// What the float `a + b` lacks of the true sum, by Knuth's TwoSum.
#[inline]
pub(super) fn rounding(a: f64, b: f64) -> f64 {
    let part = (a + b) - a;
    (a - ((a + b) - part)) + (b - part)
}

/// Whether `value` is too large, or too small, for a `V`.
pub(super) fn overflows<V: Score>(value: Bounds) -> bool {
    value.low > V::from_f64(f64::MAX).to_f64() || value.high < V::from_f64(f64::MIN).to_f64()
}

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub(super) low: f64,
    pub(super) high: f64,
}

impl Bounds {
    pub(super) const ALL: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);

    #[inline]
    pub(super) const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    #[inline]
    pub(super) fn of<V: Score>(score: V) -> Self {
        let value = score.to_f64();
        if V::FLOAT || value.abs() < (1u64 << 53) as f64 {
            Self::new(value, value)
        } else {
            Self::new(value.next_down(), value.next_up())
        }
    }

    /// The value of a turn before any move is tried.
    #[inline]
    pub(super) fn before_moves(mover: Mover) -> Self {
        Self::of(match mover {
            Mover::Max => f64::NEG_INFINITY,
            Mover::Min => f64::INFINITY,
            _ => 0.0,
        })
    }

    #[inline]
    pub(super) fn add(self, other: Self) -> Self {
        let down = |a, b| match a + b {
            sum if rounding(a, b) < 0.0 => f64::next_down(sum),
            sum => sum,
        };
        Self::new(
            down(self.low, other.low),
            0.0 - down(-self.high, -other.high),
        )
    }

    /// The value of a move that gains `gain` and leads here.
    #[inline]
    pub(super) fn after<V: Score>(self, gain: V) -> Result<Self, Halt> {
        if gain == V::ZERO {
            return Ok(self);
        }
        match self.add(Self::of(gain)) {
            sum if overflows::<V>(sum) => Err(Error::Overflow.into()),
            sum => Ok(sum),
        }
    }

    /// This window, as the state after a move that gains `gain` sees it.
    #[inline]
    pub(super) fn less(self, gain: impl Score) -> Self {
        Self::new(self.low - gain.to_f64(), self.high - gain.to_f64())
    }

    /// The better of two values for `player`.
    #[inline]
    pub(super) fn best(self, other: Self, player: Mover) -> Self {
        match player {
            Mover::Max => Self::new(max(self.low, other.low), max(self.high, other.high)),
            _ => Self::new(min(self.low, other.low), min(self.high, other.high)),
        }
    }

    /// What `player` is sure to get.
    #[inline]
    pub(super) fn assured(self, player: Mover) -> f64 {
        if player == Mover::Max {
            self.low
        } else {
            self.high
        }
    }

    /// This value, or any that `player` prefers.
    #[inline]
    pub(super) fn or_better(self, player: Mover) -> Self {
        if player == Mover::Max {
            Self::new(self.low, f64::INFINITY)
        } else {
            Self::new(f64::NEG_INFINITY, self.high)
        }
    }

    /// This value, or any that `player` likes less. A search widens the start's range so, since a range
    /// does not say which move reaches its near end.
    #[inline]
    pub(super) fn or_worse(self, player: Mover) -> Self {
        match player {
            Mover::Max | Mover::Min => self.or_better(player.opponent()),
            _ => self,
        }
    }

    /// The number within these bounds that is nearest to `guess`.
    #[inline]
    pub(super) fn clamp(self, guess: f64) -> f64 {
        min(max(guess, self.low), self.high)
    }

    #[inline]
    pub(super) fn intersect(self, other: Self) -> Self {
        Self::new(max(self.low, other.low), min(self.high, other.high))
    }

    /// Whether a search within `window` has no more to learn.
    #[inline]
    pub(super) fn decides(self, window: Self) -> bool {
        (self.low >= window.high) | (self.high <= window.low) | (self.low >= self.high)
    }

    /// The value, if it is proved.
    pub(super) fn value<V: Score>(self) -> Option<V> {
        let is_proved = self.high - self.low <= tolerance::<V>(self.low);
        is_proved.then(|| V::from_f64(self.low.midpoint(self.high)))
    }
}

// No bound is NaN, so these can be one instruction each.
#[inline]
fn max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline]
fn min(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}
