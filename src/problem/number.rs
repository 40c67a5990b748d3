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
    const ZERO: Self;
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
}

#[inline]
fn byte(number: impl TryInto<u8>) -> Option<u8> {
    number.try_into().ok()
}

macro_rules! numbers {
    ($($number:ty),*; float: $float:expr, $plus:expr, $byte:expr) => {$(
        impl Number for $number {}

        impl Arithmetic for $number {
            const ZERO: Self = 0 as Self;
            const FLOAT: bool = $float;

            #[inline]
            fn plus(self, other: Self) -> Option<Self> {
                let plus: fn(Self, Self) -> Option<Self> = $plus;
                plus(self, other)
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
                let byte: fn(Self) -> Option<u8> = $byte;
                byte(self)
            }
            #[inline]
            fn from_byte(byte: u8) -> Self {
                byte as Self
            }
        }
    )*};
}
numbers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize;
    float: false, |a, b| a.checked_add(b), byte);
numbers!(f32, f64; float: true, |a, b| Some(a + b).filter(|sum| sum.is_finite()), |_| None);

impl Cost for u8 {}
impl Cost for u16 {}
impl Cost for u32 {}
impl Cost for u64 {}
impl Cost for u128 {}
impl Cost for usize {}
impl Cost for f32 {}
impl Cost for f64 {}
