//! The numbers that weights are made of.

use std::fmt::{Debug, Display};

/// A primitive integer, `f32` or `f64`. Sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a gain",
    note = "use a primitive integer, `f32` or `f64`"
)]
pub trait Number: Arithmetic + Copy + PartialOrd + Debug + Display + Send + Sync + 'static {}

/// An unsigned integer, `f32` or `f64`. Sealed.
///
/// Signed integers are left out because no check at run time can see a negative move that the
/// search never generates.
///
/// ```compile_fail,E0277
/// fn signed(_: statesearch::MinCost<i32>) {}
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a cost: `MinCost` needs an unsigned integer, `f32` or `f64`",
    note = "if no move costs less than zero, write `MinCost::<u32>`",
    note = "if some do, negate the weights and use `MaxGain`"
)]
pub trait Cost: Number {}

/// What the engine does with numbers. It is not exported, which seals [`Number`].
pub trait Arithmetic: Sized {
    #[doc(hidden)]
    type Rounding: Rounding;
    #[doc(hidden)]
    const ZERO: Self;
    /// The greatest value, which for floats is infinity.
    #[doc(hidden)]
    const TOP_VALUE: Self;
    #[doc(hidden)]
    const FLOAT: bool;
    /// `None` on overflow, which for floats is an infinite sum.
    #[doc(hidden)]
    fn plus(self, other: Self) -> Option<Self>;
    #[doc(hidden)]
    fn to_f64(self) -> f64;
    /// Rounds toward zero, and saturates.
    #[doc(hidden)]
    fn from_f64(value: f64) -> Self;
    /// The value as an array index, if it is a small whole number.
    #[doc(hidden)]
    fn to_byte(self) -> Option<u8>;
    #[doc(hidden)]
    fn from_byte(byte: u8) -> Self;
    /// A number that sorts as the value does. Only 128-bit values beyond 2^53 can share one.
    #[doc(hidden)]
    fn to_order_key(self) -> u64;
    #[doc(hidden)]
    fn from_order_key(key: u64) -> Self;
}

/// How far rounding can have moved a sum. For integers it takes no memory.
pub trait Rounding: Copy + Debug + Send + Sync {
    #[doc(hidden)]
    const NONE: Self;
    #[doc(hidden)]
    fn new(error: f64) -> Self;
    #[doc(hidden)]
    fn get(self) -> f64;
}

impl Rounding for () {
    const NONE: Self = ();

    #[inline]
    fn new(_: f64) {}
    #[inline]
    fn get(self) -> f64 {
        0.0
    }
}

impl Rounding for f64 {
    const NONE: Self = 0.0;

    #[inline]
    fn new(error: f64) -> Self {
        error
    }
    #[inline]
    fn get(self) -> f64 {
        self
    }
}

const SIGN: u64 = 1 << 63;

#[inline]
fn float_to_key(value: f64) -> u64 {
    // Adding zero turns -0.0 into 0.0.
    let bits = (value + 0.0).to_bits();
    if bits < SIGN { bits | SIGN } else { !bits }
}

#[inline]
fn key_to_float(key: u64) -> f64 {
    f64::from_bits(if key < SIGN { !key } else { key ^ SIGN })
}

macro_rules! numbers {
    ($($number:ty),*: $rounding:ty, $top:ident, $plus:expr, $to_key:expr, $from_key:expr) => {$(
        impl Number for $number {}

        impl Arithmetic for $number {
            type Rounding = $rounding;
            const ZERO: Self = 0 as Self;
            const TOP_VALUE: Self = Self::$top;
            const FLOAT: bool = size_of::<$rounding>() > 0;

            #[inline]
            fn plus(self, other: Self) -> Option<Self> {
                $plus(self, other)
            }
            #[inline]
            fn to_f64(self) -> f64 {
                self as f64
            }
            #[inline]
            fn from_f64(value: f64) -> Self {
                value as Self
            }
            #[inline]
            fn to_byte(self) -> Option<u8> {
                (!Self::FLOAT && self as u8 as Self == self && self >= Self::ZERO).then_some(self as u8)
            }
            #[inline]
            fn from_byte(byte: u8) -> Self {
                byte as Self
            }
            #[inline]
            fn to_order_key(self) -> u64 {
                $to_key(self as _)
            }
            #[inline]
            fn from_order_key(key: u64) -> Self {
                $from_key(key) as Self
            }
        }
    )*};
}
numbers!(u8, u16, u32, u64, usize: (), MAX, Self::checked_add, |n: u64| n, |key| key);
numbers!(i8, i16, i32, i64, isize: (), MAX, Self::checked_add, |n: u64| n ^ SIGN, |key| key ^ SIGN);
numbers!(u128, i128: (), MAX, Self::checked_add, float_to_key, key_to_float);
numbers!(f32, f64: f64, INFINITY, |a: Self, b: Self| Some(a + b).filter(|sum| sum.is_finite()),
    float_to_key, key_to_float);

impl Cost for u8 {}
impl Cost for u16 {}
impl Cost for u32 {}
impl Cost for u64 {}
impl Cost for u128 {}
impl Cost for usize {}
impl Cost for f32 {}
impl Cost for f64 {}
