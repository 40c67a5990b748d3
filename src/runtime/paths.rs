//! What a path is worth under an objective, and what it may still come to.

use super::error::{Error, Halt};
use super::sum::Sum;
use crate::problem::{Arithmetic, Estimate, Number, Objective, Value};

/// The value of a path of problem `P`: `g`, in the textbooks.
pub(crate) type SumOf<P> = Sum<Value<P>>;

/// Passes on a weight that the objective allows.
#[inline(always)]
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

/// The value of a path after one more move, unless it overflows.
#[inline(always)]
pub(crate) fn extend<O: Objective>(g: Sum<O::Value>, weight: O::Value) -> Option<Sum<O::Value>> {
    if O::BOTTLENECK {
        Some(Sum::exact(O::worst(g.value, weight)))
    } else {
        g.plus(weight)
    }
}

/// The value of two paths end to end, unless it overflows.
#[inline(always)]
pub(crate) fn join<O: Objective>(a: Sum<O::Value>, b: Sum<O::Value>) -> Option<Sum<O::Value>> {
    Some(extend::<O>(a, b.value)?.blurred(b.error()))
}

/// Whether `a` is better than `b` by more than rounding explains.
#[inline(always)]
pub(crate) fn beats<O: Objective>(a: Sum<O::Value>, b: Sum<O::Value>) -> bool {
    O::better(a.value, b.value) && !(O::Value::FLOAT && a.ties(b))
}

/// Whether `f` stands for a gain that nothing bounds.
#[inline(always)]
pub(crate) fn is_unbounded<O: Objective>(f: O::Value) -> bool {
    O::MAXIMISE && f == O::Value::TOP_VALUE
}

/// Whether the estimate says that no goal can be reached.
#[inline(always)]
pub(crate) fn is_dead_end<O: Objective>(estimate: Estimate<O::Value>) -> bool {
    match estimate {
        Estimate::DeadEnd => true,
        Estimate::Bound(h) => O::is_hopeless(h),
        Estimate::Unknown => false,
    }
}

/// What a path may still come to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Prospect<V: Number> {
    /// No solution along this path is better than `f`, of which `h` is the heuristic's part.
    Open {
        f: Sum<V>,
        h: V,
    },
    DeadEnd,
    /// Any solution along this path costs more than the number type holds.
    Overflow,
}

/// The prospect of a path of value `g`.
#[inline(always)]
pub(crate) fn prospect<O: Objective>(
    g: Sum<O::Value>,
    estimate: Estimate<O::Value>,
) -> Result<Prospect<O::Value>, Halt> {
    let zero = O::Value::ZERO;
    let unknown = Prospect::Open {
        f: if O::MAXIMISE {
            Sum::exact(O::Value::TOP_VALUE)
        } else {
            g
        },
        h: zero,
    };
    let h = match estimate {
        _ if is_dead_end::<O>(estimate) => return Ok(Prospect::DeadEnd),
        Estimate::Bound(h) if h >= zero || (O::MAXIMISE && h < zero) => h,
        Estimate::Bound(h) if h.partial_cmp(&zero).is_none() => {
            return Err(bad_number("the estimate", h, "a number"));
        }
        _ => return Ok(unknown),
    };
    Ok(match extend::<O>(g, h) {
        Some(f) => Prospect::Open { f, h },
        None if O::MAXIMISE => unknown,
        None => Prospect::Overflow,
    })
}

/// The more telling of two dual bounds.
#[inline]
pub(crate) fn tighter<O: Objective>(a: Option<O::Value>, b: Option<O::Value>) -> Option<O::Value> {
    a.zip(b).map(|(a, b)| O::worst(a, b)).or(a).or(b)
}
