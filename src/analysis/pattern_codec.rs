//! The states and estimates of a pattern database as bytes that are the same on every platform.

use std::any::Any;
use std::marker::PhantomData;

use crate::problem::{Encoding, Estimate, Number, Ranking};
use crate::runtime::{Error, Limit};

const BOUND: u8 = 0;
const DEAD_END: u8 = 1;

/// A problem's ranking and its encoding, of which it has at least one.
pub(super) struct Codec<S, R, E> {
    pub(super) ranking: Option<R>,
    pub(super) encoding: Option<E>,
    state: PhantomData<S>,
}

impl<S, R: Ranking<S>, E: Encoding<S>> Codec<S, R, E> {
    pub(super) fn new(ranking: Option<R>, encoding: Option<E>) -> Result<Self, Error> {
        if ranking.is_none() && encoding.is_none() {
            return Err(Error::Unsupported(
                "a pattern database can be saved only if its abstraction has a `ranking` or an \
                 `encoding`; add one, or use `build`"
                    .into(),
            ));
        }
        Ok(Self {
            ranking,
            encoding,
            state: PhantomData,
        })
    }

    /// A set of states, for comparing. A label has both the rank and the encoding, so that a change
    /// to either is likely to show.
    pub(super) fn labels(&self, states: impl IntoIterator<Item = S>) -> Vec<u8> {
        let label = |state: S| {
            let rank = self.ranking.as_ref().map(|ranking| ranking.rank(&state));
            let mut label = rank.map_or(Vec::new(), |rank| rank.to_le_bytes().into());
            if let Some(encoding) = &self.encoding {
                let start = label.len();
                label.resize(start + encoding.width(), 0);
                encoding.encode(&state, &mut label[start..]);
            }
            label
        };
        let mut labels: Vec<_> = states.into_iter().map(label).collect();
        labels.sort_unstable();
        labels.dedup();
        labels.concat()
    }

    fn key_width(&self) -> usize {
        self.encoding.as_ref().map_or(8, Encoding::width)
    }

    pub(super) fn record_width<V: Number>(&self) -> usize {
        self.key_width() + 1 + stored_as::<V>().1
    }

    /// The records of `entries`, sorted, since threads enter them in any order.
    pub(super) fn records<V: Number>(
        &self,
        entries: &[(S, Estimate<V>)],
    ) -> Result<Vec<u8>, Error> {
        let (key_width, width) = (self.key_width(), self.record_width::<V>());
        let mut records = room_for(entries.len().saturating_mul(width))?;
        records.resize(entries.len() * width, 0);
        for (record, (state, estimate)) in records.chunks_exact_mut(width).zip(entries) {
            let (key, rest) = record.split_at_mut(key_width);
            self.write_key(state, key)?;
            match estimate {
                Estimate::Bound(value) => write_value(*value, &mut rest[1..]),
                _ => rest[0] = DEAD_END,
            }
        }
        sorted(&records, width)
    }

    fn write_key(&self, state: &S, key: &mut [u8]) -> Result<(), Error> {
        if let Some(encoding) = &self.encoding {
            encoding.encode(state, key);
        } else if let Some(ranking) = &self.ranking {
            let (rank, size) = (ranking.rank(state), ranking.size());
            if rank >= size {
                return Err(Error::Model(format!(
                    "found the rank {rank}, expected one below {size}; without an `encoding`, a \
                     pattern database is saved by rank"
                )));
            }
            key.copy_from_slice(&rank.to_le_bytes());
        }
        Ok(())
    }

    /// `None` if no database has such a record.
    pub(super) fn entry<V: Number>(&self, record: &[u8]) -> Option<(S, Estimate<V>)> {
        let (key, rest) = record.split_at_checked(self.key_width())?;
        let estimate = match rest.split_first()? {
            (&BOUND, value) => Estimate::Bound(read_value(value)?),
            (&DEAD_END, _) => Estimate::DeadEnd,
            _ => return None,
        };
        let state = match &self.encoding {
            Some(encoding) => encoding.decode(key),
            None => {
                let (ranking, rank) = (
                    self.ranking.as_ref()?,
                    u64::from_le_bytes(key.try_into().ok()?),
                );
                (rank < ranking.size()).then(|| ranking.unrank(rank))?
            }
        };
        Some((state, estimate))
    }
}

fn room_for<T>(items: usize) -> Result<Vec<T>, Error> {
    let mut list = Vec::new();
    (list.try_reserve_exact(items)).map_err(|_| Error::Stopped(Limit::Memory))?;
    Ok(list)
}

fn sorted(records: &[u8], width: usize) -> Result<Vec<u8>, Error> {
    let mut order = room_for(records.len() / width)?;
    order.extend(records.chunks_exact(width));
    order.sort_unstable();
    let mut sorted = room_for(records.len())?;
    order
        .iter()
        .for_each(|record| sorted.extend_from_slice(record));
    Ok(sorted)
}

// `Number` is sealed, so these are all its types. Each downcast is settled at compile time.
macro_rules! stored_numbers {
    ($($number:ty as $stored:ty),*) => {
        /// The name of the type that stands for `V` in a file, and its width.
        pub(super) fn stored_as<V: Number>() -> (&'static str, usize) {
            $(if (&V::ZERO as &dyn Any).is::<$number>() {
                return (stringify!($stored), size_of::<$stored>());
            })*
            unreachable!("every number is listed")
        }

        fn write_value<V: Number>(value: V, bytes: &mut [u8]) {
            $(if let Some(&value) = (&value as &dyn Any).downcast_ref::<$number>() {
                bytes.copy_from_slice(&(value as $stored).to_le_bytes());
            })*
        }

        fn read_value<V: Number>(bytes: &[u8]) -> Option<V> {
            let mut value = V::ZERO;
            $(if let Some(value) = (&mut value as &mut dyn Any).downcast_mut::<$number>() {
                let stored = <$stored>::from_le_bytes(bytes.try_into().ok()?);
                *value = stored.try_into().ok()?;
            })*
            Some(value)
        }
    };
}
stored_numbers! {
    u8 as u8, u16 as u16, u32 as u32, u64 as u64, u128 as u128, usize as u64, f32 as f32,
    i8 as i8, i16 as i16, i32 as i32, i64 as i64, i128 as i128, isize as i64, f64 as f64
}
