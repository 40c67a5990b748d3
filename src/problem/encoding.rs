//! States as bytes, for searches that outgrow one machine's memory.

use super::knowledge::Absent;

/// A fixed-width byte form of canonical states: equal states, and only those, get equal bytes.
///
/// Saved searches hold these bytes, so they should not depend on the platform.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not encode states of type `{S}`",
    note = "`LittleEndian` encodes integers and arrays of them",
    note = "for other states, implement `Encoding`, with one width for all"
)]
pub trait Encoding<S>: Sync {
    /// The number of bytes that every state takes.
    fn width(&self) -> usize;
    /// Writes `state` into all of `bytes`, whose length is [`width`](Self::width).
    fn encode(&self, state: &S, bytes: &mut [u8]);
    /// The state that was encoded as `bytes`.
    fn decode(&self, bytes: &[u8]) -> S;
}

/// The encoding of integers and arrays of them, least significant byte first.
///
/// `usize` and `isize` take eight bytes on every platform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LittleEndian;

macro_rules! encode_integers {
    ($($state:ty as $stored:ty),*) => {$(
        impl Encoding<$state> for LittleEndian {
            #[inline]
            fn width(&self) -> usize {
                size_of::<$stored>()
            }
            #[inline]
            fn encode(&self, state: &$state, bytes: &mut [u8]) {
                bytes.copy_from_slice(&(*state as $stored).to_le_bytes());
            }
            #[inline]
            fn decode(&self, bytes: &[u8]) -> $state {
                let mut own = [0; size_of::<$stored>()];
                own.copy_from_slice(bytes);
                <$stored>::from_le_bytes(own) as $state
            }
        }
    )*};
}
encode_integers!(
    u8 as u8,
    u16 as u16,
    u32 as u32,
    u64 as u64,
    u128 as u128,
    usize as u64
);
encode_integers!(
    i8 as i8,
    i16 as i16,
    i32 as i32,
    i64 as i64,
    i128 as i128,
    isize as i64
);

impl<T, const N: usize> Encoding<[T; N]> for LittleEndian
where
    Self: Encoding<T>,
{
    #[inline]
    fn width(&self) -> usize {
        N * Encoding::<T>::width(self)
    }
    #[inline]
    fn encode(&self, state: &[T; N], bytes: &mut [u8]) {
        let width = Encoding::<T>::width(self);
        for (i, item) in state.iter().enumerate() {
            self.encode(item, &mut bytes[i * width..][..width]);
        }
    }
    #[inline]
    fn decode(&self, bytes: &[u8]) -> [T; N] {
        let width = Encoding::<T>::width(self);
        std::array::from_fn(|i| self.decode(&bytes[i * width..][..width]))
    }
}

macro_rules! forward_encoding {
    ($($pointer:ty),*) => {$(
        impl<S, T: Encoding<S> + ?Sized> Encoding<S> for $pointer {
            #[inline]
            fn width(&self) -> usize {
                T::width(self)
            }
            #[inline]
            fn encode(&self, state: &S, bytes: &mut [u8]) {
                T::encode(self, state, bytes);
            }
            #[inline]
            fn decode(&self, bytes: &[u8]) -> S {
                T::decode(self, bytes)
            }
        }
    )*};
}
forward_encoding!(&T, Box<T>);

impl<S> Encoding<S> for Absent {
    fn width(&self) -> usize {
        match *self {}
    }
    fn encode(&self, _: &S, _: &mut [u8]) {}
    fn decode(&self, _: &[u8]) -> S {
        match *self {}
    }
}
