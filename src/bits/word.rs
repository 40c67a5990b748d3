//! The unsigned integers, as one trait.

/// An unsigned integer used as a row of bits: `u8` to `u128`, or `usize`.
///
/// This trait is sealed.
pub trait Word: Copy + sealed::Widen {}

pub(super) mod sealed {
    /// The helpers compute in `u128`. Once they are inlined, the compiler sees
    /// that the upper bits of a narrower word are zero and drops that work.
    pub trait Widen {
        const WIDTH: u32;
        fn widen(self) -> u128;
        fn truncate(wide: u128) -> Self;
    }
}

macro_rules! words {
    ($($word:ty),*) => {$(
        impl Word for $word {}

        impl sealed::Widen for $word {
            const WIDTH: u32 = <$word>::BITS;

            #[inline]
            fn widen(self) -> u128 {
                self as u128
            }

            #[inline]
            fn truncate(wide: u128) -> Self {
                wide as $word
            }
        }
    )*};
}

words!(u8, u16, u32, u64, u128, usize);
