//! The states and estimates of a pattern database as bytes that are the same on every platform.

use std::any::Any;
use std::marker::PhantomData;

use crate::problem::{Encoding, Estimate, Number, Ranking};
use crate::runtime::{Account, Error, Limit, Watch};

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
    pub(super) fn labels(
        &self,
        states: impl Iterator<Item = Result<S, Limit>>,
        account: &mut Account,
    ) -> Result<Vec<u8>, Limit> {
        let rank_width = self.ranking.as_ref().map_or(0, |_| 8);
        let width = rank_width + self.encoding.as_ref().map_or(0, Encoding::width);
        let mut labels = Vec::new();
        for state in states {
            let (state, start) = (state?, labels.len());
            account.reserve(&mut labels, width)?;
            labels.resize(start + width, 0);
            let (rank, bytes) = labels[start..].split_at_mut(rank_width);
            if let Some(ranking) = &self.ranking {
                rank.copy_from_slice(&ranking.rank(&state).to_le_bytes());
            }
            if let Some(encoding) = &self.encoding {
                encoding.encode(&state, bytes);
            }
        }
        sort_distinct(&mut labels, width.max(1), account)?;
        Ok(labels)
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
        account: &mut Account,
        watch: &Watch,
    ) -> Result<Vec<u8>, Limit> {
        let (key_width, width) = (self.key_width(), self.record_width::<V>());
        let mut records = Vec::new();
        account.refill(&mut records, entries.len().saturating_mul(width), 0)?;
        for (record, (state, estimate)) in records.chunks_exact_mut(width).zip(entries) {
            let (key, rest) = record.split_at_mut(key_width);
            watch.poll()?;
            self.write_key(state, key);
            match estimate {
                Estimate::Bound(value) => write_value(*value, &mut rest[1..]),
                _ => rest[0] = DEAD_END,
            }
        }
        sort_distinct(&mut records, width, account)?;
        Ok(records)
    }

    fn write_key(&self, state: &S, key: &mut [u8]) {
        if let Some(encoding) = &self.encoding {
            encoding.encode(state, key);
        } else if let Some(ranking) = &self.ranking {
            key.copy_from_slice(&ranking.rank(state).to_le_bytes());
        }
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

/// Sorts the rows of `width` bytes, and drops repeats. It works in place, since the rows may be a large
/// part of what the memory limit allows.
fn sort_distinct(rows: &mut Vec<u8>, width: usize, account: &mut Account) -> Result<(), Limit> {
    let count = u32::try_from(rows.len() / width).map_err(|_| Limit::States)?;
    let row = |at: u32| at as usize * width..(at as usize + 1) * width;
    let mut order = Vec::new();
    account.reserve(&mut order, count as usize)?;
    order.extend(0..count);
    order.sort_unstable_by_key(|&at| &rows[row(at)]);
    // Each cycle of the permutation is followed once, and then reads as in order.
    for first in 0..count {
        let mut at = first;
        loop {
            let from = std::mem::replace(&mut order[at as usize], at);
            if from == first {
                break;
            }
            row(at).zip(row(from)).for_each(|(a, b)| rows.swap(a, b));
            at = from;
        }
    }
    account.free(order);
    let mut kept = 0;
    for at in 0..count {
        if kept == 0 || rows[row(kept - 1)] != rows[row(at)] {
            rows.copy_within(row(at), row(kept).start);
            kept += 1;
        }
    }
    rows.truncate(row(kept).start);
    Ok(())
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
