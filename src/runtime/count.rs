//! A number of paths.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::BigUint;

/// A whole number of any size, from [`Search::count_solutions`](crate::Search::count_solutions) or
/// [`StateGraph::count_optimal`](crate::StateGraph::count_optimal).
///
/// It prints in decimal, and compares with every primitive integer.
///
/// ```
/// use statesearch::Count;
///
/// let count = Count::from(1u128 << 70);
/// assert_eq!(count.to_string(), "1180591620717411303424");
/// assert!(count > u64::MAX);
/// assert_eq!((count.to_u64(), count.to_u128()), (None, Some(1 << 70)));
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Count(pub(crate) BigUint);

impl Count {
    /// The count, if it fits.
    #[must_use]
    pub fn to_u64(&self) -> Option<u64> {
        u64::try_from(&self.0).ok()
    }

    /// The count, if it fits.
    #[must_use]
    pub fn to_u128(&self) -> Option<u128> {
        u128::try_from(&self.0).ok()
    }

    /// The count, rounded. Beyond about 10^308 it is infinite.
    #[must_use]
    pub fn to_f64(&self) -> f64 {
        let digits = self.0.iter_u64_digits().rev();
        digits.fold(0.0, |high, digit| high * 2f64.powi(64) + digit as f64)
    }

    /// The count's bytes, least significant first, as big-integer crates read them.
    #[must_use]
    pub fn to_bytes_le(&self) -> Vec<u8> {
        self.0.to_bytes_le()
    }

    fn compare(&self, other: impl TryInto<u128>) -> Ordering {
        let both = self.to_u128().zip(other.try_into().ok());
        both.map_or(Ordering::Greater, |(count, other)| count.cmp(&other))
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

macro_rules! convert {
    ($($number:ty),*) => {$(
        impl From<$number> for Count {
            fn from(number: $number) -> Self {
                Self(number.into())
            }
        }
    )*};
}
convert!(u8, u16, u32, u64, u128, usize);

// `integer == count` is left out: a second `PartialEq` on an integer would break type inference
// in users' unrelated code, such as `assert_eq!(numbers, [])`.
macro_rules! compare {
    ($($number:ty),*) => {$(
        impl PartialEq<$number> for Count {
            fn eq(&self, other: &$number) -> bool {
                self.compare(*other).is_eq()
            }
        }

        impl PartialOrd<$number> for Count {
            fn partial_cmp(&self, other: &$number) -> Option<Ordering> {
                Some(self.compare(*other))
            }
        }
    )*};
}
compare!(
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize
);
