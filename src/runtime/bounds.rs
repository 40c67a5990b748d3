//! Checked path arithmetic, and the record of which paths were given up and why.

use super::{Error, Halt, Status};
use crate::problem::{Arithmetic, Estimate, Number, Objective};

/// Passes on a weight that the objective allows.
#[inline]
pub(crate) fn checked_weight<O: Objective>(weight: O::Value) -> Result<O::Value, Halt> {
    let zero = O::Value::ZERO;
    if weight >= zero || (O::MAXIMISE && weight < zero) {
        return Ok(weight);
    }
    let expected = if O::MAXIMISE {
        "a number"
    } else {
        "a cost of zero or more"
    };
    Err(bad_number("a move of weight", weight, expected))
}

#[cold]
fn bad_number(what: &str, found: impl Number, expected: &str) -> Halt {
    Error::Model(format!("found {what} {found}, expected {expected}")).into()
}

/// The value of a path after one more move. An overflowing cost is `None`, since a cheaper path
/// may exist; an overflowing gain might have won, so it is an error.
#[inline]
pub(crate) fn add<O: Objective>(g: O::Value, weight: O::Value) -> Result<Option<O::Value>, Halt> {
    match g.plus(checked_weight::<O>(weight)?) {
        None if O::MAXIMISE => Err(Error::Overflow.into()),
        sum => Ok(sum),
    }
}

/// What a path may still come to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prospect<V> {
    /// The estimate for the rest of the way.
    pub(crate) h: V,
    /// No solution along this path is better. `None` is an unbounded gain.
    pub(crate) f: Option<V>,
}

/// Decides which paths are worth following.
pub(crate) struct Bounds<O: Objective> {
    /// The value of the best solution so far, which a path has to beat.
    pub(crate) best: Option<O::Value>,
    /// The user's cost bound, which a path has to meet.
    pub(crate) bound: Option<O::Value>,
    pub(crate) depth_limit: Option<u32>,
    /// Whether the cost bound or the depth limit has ended a path.
    pub(crate) cut: bool,
    pub(crate) overflowed: bool,
}

impl<O: Objective> Clone for Bounds<O> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<O: Objective> Bounds<O> {
    pub(crate) fn new(mut bound: Option<O::Value>, mut depth_limit: Option<u32>) -> Self {
        // When moves weigh 1 the two limits are one, and a bound needs no depths to be stored.
        if O::UNIT
            && let Some(depth) = depth_limit.take()
        {
            let depth = O::Value::from_f64(depth.into());
            bound = Some(bound.map_or(depth, |bound| O::best(bound, depth)));
        }
        Self {
            best: None,
            bound,
            depth_limit,
            cut: false,
            overflowed: false,
        }
    }

    /// The prospect of a path of value `g`, or `None` if it has none.
    #[inline]
    pub(crate) fn prospect(
        &mut self,
        g: O::Value,
        estimate: Estimate<O::Value>,
    ) -> Result<Option<Prospect<O::Value>>, Halt> {
        let zero = O::Value::ZERO;
        let h = match estimate {
            Estimate::DeadEnd => return Ok(None),
            Estimate::Unknown => {
                return Ok(Some(Prospect {
                    h: zero,
                    f: (!O::MAXIMISE).then_some(g),
                }));
            }
            Estimate::Bound(h) if h >= zero => h,
            Estimate::Bound(h) if h < zero => {
                if O::MAXIMISE {
                    h
                } else {
                    zero
                }
            }
            Estimate::Bound(nan) => return Err(bad_number("the estimate", nan, "a number")),
        };
        let f = g.plus(h);
        if f.is_none() && !O::MAXIMISE {
            self.overflowed = true;
            return Ok(None);
        }
        Ok(Some(Prospect { h, f }))
    }

    /// Whether a solution of value `f` would meet the bound and beat the best so far.
    #[inline]
    pub(crate) fn admits(&mut self, f: Option<O::Value>) -> bool {
        let Some(f) = f else { return true };
        if self.bound.is_some_and(|bound| O::better(bound, f)) {
            self.cut = true;
            return false;
        }
        self.best.is_none_or(|best| O::better(f, best))
    }

    /// Takes a solution of this value as the best so far, if it is.
    #[inline]
    pub(crate) fn improves(&mut self, value: O::Value) -> bool {
        let admitted = self.admits(Some(value));
        if admitted {
            self.best = Some(value);
        }
        admitted
    }

    /// Whether a path may be `depth` moves long.
    #[inline]
    pub(crate) fn allows(&mut self, depth: usize) -> bool {
        let allowed = self.depth_limit.is_none_or(|limit| depth <= limit as usize);
        self.cut |= !allowed;
        allowed
    }

    /// Takes note of the paths that `other` gave up.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.cut |= other.cut;
        self.overflowed |= other.overflowed;
    }

    /// What has been proved once no path is left to follow.
    pub(crate) fn verdict(&self) -> Result<Status, Error> {
        match (self.best, self.overflowed) {
            (Some(_), _) => Ok(Status::Optimal),
            (None, true) if self.bound.is_none() => Err(Error::Overflow),
            (None, overflowed) if overflowed || self.cut => Ok(Status::NoneWithinBound),
            (None, _) => Ok(Status::Unsolvable),
        }
    }
}

/// Remembers where the lowest estimate was met, for the partial path after a stop.
pub(crate) struct Nearest<V, T>(pub(crate) Option<(V, T)>);

impl<V: Number, T> Nearest<V, T> {
    #[inline]
    pub(crate) fn would_take(&self, estimate: Estimate<V>) -> bool {
        matches!(estimate, Estimate::Bound(h) if self.0.as_ref().is_none_or(|(lowest, _)| h < *lowest))
    }

    #[inline]
    pub(crate) fn offer(&mut self, estimate: Estimate<V>, place: impl FnOnce() -> T) {
        if let Estimate::Bound(h) = estimate
            && self.would_take(estimate)
        {
            self.0 = Some((h, place()));
        }
    }

    /// Takes over what `other` has met.
    pub(crate) fn merge(&mut self, other: &mut Self) {
        if let Some((h, place)) = other.0.take() {
            self.offer(Estimate::Bound(h), || place);
        }
    }

    pub(crate) fn place(&self) -> Option<&T> {
        self.0.as_ref().map(|(_, place)| place)
    }
}
