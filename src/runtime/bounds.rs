//! Branch and bound's test of whether a path is worth following, and the record of why paths were
//! given up.

use super::error::{Error, Halt};
use super::outcome::Status;
use super::paths::{Prospect, beats, is_unbounded, prospect};
use super::sum::Sum;
use crate::problem::{Arithmetic, Estimate, Objective};

pub(crate) struct Bounds<O: Objective> {
    /// The value of the incumbent, the best solution so far, which a path has to beat.
    pub(crate) best: Option<Sum<O::Value>>,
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

    /// Whether the user has set a cost bound or a depth limit.
    pub(crate) fn is_bounded(&self) -> bool {
        self.bound.is_some() || self.depth_limit.is_some()
    }

    /// The `f` and `h` of a path of value `g`, if it could end in a solution that
    /// [is admitted](Self::admits).
    #[inline(always)]
    pub(crate) fn judge(
        &mut self,
        g: Sum<O::Value>,
        estimate: Estimate<O::Value>,
    ) -> Result<Option<(Sum<O::Value>, O::Value)>, Halt> {
        Ok(match prospect::<O>(g, estimate)? {
            Prospect::Open { f, h } => self.admits(f).then_some((f, h)),
            Prospect::DeadEnd => None,
            Prospect::Overflow => {
                self.overflowed = true;
                None
            }
        })
    }

    /// Gives up a path whose value has overflowed. A cheaper path may exist, but a gain might have
    /// won, so that is an error.
    #[cold]
    pub(crate) fn overflow(&mut self) -> Result<(), Halt> {
        self.overflowed = true;
        if O::MAXIMISE {
            Err(Error::Overflow.into())
        } else {
            Ok(())
        }
    }

    /// Whether a solution of value `f` could meet the bound, and would beat the incumbent.
    #[inline(always)]
    pub(crate) fn admits(&mut self, f: Sum<O::Value>) -> bool {
        is_unbounded::<O>(f.value)
            || (self.may_meet(f) && self.best.is_none_or(|best| beats::<O>(f, best)))
    }

    /// Whether a solution of this value would be the new incumbent. Here floats compare exactly.
    #[inline(always)]
    pub(crate) fn would_win(&mut self, value: Sum<O::Value>) -> bool {
        self.may_meet(value)
            && self
                .best
                .is_none_or(|best| O::better(value.value, best.value))
    }

    /// Takes a solution of this value as the incumbent, if it wins.
    #[inline]
    pub(crate) fn improves(&mut self, value: Sum<O::Value>) -> bool {
        let wins = self.would_win(value);
        if wins {
            self.best = Some(value);
        }
        wins
    }

    /// The test of the cost bound inside a loop. For floats it is lax, since the rounding of the rest
    /// of the path is not known yet; [`Self::is_met_by`] has the last word.
    #[inline(always)]
    pub(crate) fn may_meet(&mut self, f: Sum<O::Value>) -> bool {
        let Some(bound) = self.bound else { return true };
        let lax = Sum::exact(bound).loosened(0.0).error() + f.error();
        let met = !beats::<O>(Sum::exact(bound), f.blurred(1024.0 * lax));
        self.cut |= !met;
        met
    }

    /// Whether a whole path, summed from its start, meets the cost bound. The bound may be the value
    /// of an equal path, which has rounded as much again.
    pub(crate) fn is_met_by(&self, value: Sum<O::Value>) -> bool {
        self.bound
            .is_none_or(|bound| !beats::<O>(Sum::exact(bound), value.blurred(value.error())))
    }

    /// Whether a path may be `depth` moves long.
    #[inline(always)]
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

    pub(crate) fn best_value(&self) -> Option<O::Value> {
        self.best.map(|best| best.value)
    }

    /// What has been proved once no path is left to follow, if no overflow has hidden a solution.
    pub(crate) fn verdict(&self) -> Status {
        match self.best {
            Some(_) => Status::Optimal,
            None if self.cut || (self.overflowed && self.bound.is_some()) => {
                Status::NoneWithinBound
            }
            None => Status::Unsolvable,
        }
    }
}
