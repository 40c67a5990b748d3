//! What makes two searches the same one, so that they may share a folder or a cluster.

use super::record::{Shape, digest, take_number};
use super::sort::RadixSort;
use crate::runtime::{Budget, Halt, Watch};

const SOLVE: u64 = 1;
const REVERSIBLE: u64 = 2;
/// Where the length of the starts is written.
const STARTS_LENGTH: std::ops::Range<usize> = 24..32;

/// The user's name for the rules, the kind of search, and the distinct canonical starts.
///
/// The starts may be millions, so they are held once, and added under the search's limits.
pub(crate) struct Identity {
    pub(crate) shape: Shape,
    pub(crate) reversible: bool,
    /// As `docs/format.md` lays them out.
    bytes: Vec<u8>,
    starts_at: usize,
    /// `None` once the starts are in order.
    unsorted: Option<RadixSort>,
}

impl Identity {
    /// An identity that still lacks its starts, of which there are `count`.
    pub(super) fn new(
        name: &str,
        width: usize,
        solve: bool,
        reversible: bool,
        count: usize,
    ) -> Self {
        let kind = u64::from(solve) * SOLVE + u64::from(reversible) * REVERSIBLE;
        let numbers = [kind, width as u64, name.len() as u64, 0].map(u64::to_le_bytes);
        let bytes = [numbers.as_flattened(), name.as_bytes()].concat();
        Self {
            shape: Shape::new(width, solve),
            reversible,
            starts_at: bytes.len(),
            bytes,
            unsorted: Some(RadixSort::new(count)),
        }
    }

    /// Adds the `count` starts that `encode` writes. After a limit it goes on where it was.
    pub(super) fn complete(
        &mut self,
        count: usize,
        encode: &dyn Fn(usize, &mut [u8]) -> Result<(), Halt>,
        budget: &Budget,
        watch: &Watch,
    ) -> Result<(), Halt> {
        let Some(sort) = &mut self.unsorted else {
            return Ok(());
        };
        let (bytes, width) = (&mut self.bytes, self.shape.width);
        let encoded = (bytes.len() - self.starts_at) / width;
        budget.reserve(bytes, (count - encoded) * width)?;
        for start in encoded..count {
            watch.poll()?;
            let at = bytes.len();
            bytes.resize(at + width, 0);
            encode(start, &mut bytes[at..])?;
        }
        let starts = &mut bytes[self.starts_at..];
        sort.run(starts, Shape::new(width, false), watch)?;
        let mut end = 0;
        for at in (0..starts.len()).step_by(width) {
            if at == 0 || starts[at..][..width] != starts[end - width..end] {
                starts.copy_within(at..at + width, end);
                end += width;
            }
        }
        bytes.truncate(self.starts_at + end);
        bytes[STARTS_LENGTH].copy_from_slice(&(end as u64).to_le_bytes());
        self.unsorted = None;
        Ok(())
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.unsorted.is_none()
    }

    /// Whether the search needs only its last two layers.
    pub(crate) fn forgets(&self) -> bool {
        self.reversible && self.shape.size == self.shape.width
    }

    /// Hands each record of the first layer to `take`, in order, and counts them. A start is its
    /// own parent.
    pub(crate) fn first_layer(
        &self,
        watch: &Watch,
        mut take: impl FnMut(&[u8]) -> Result<(), Halt>,
    ) -> Result<u64, Halt> {
        let Shape { width, size } = self.shape;
        let (mut record, mut count) = (vec![0; size], 0);
        for start in self.bytes[self.starts_at..].chunks_exact(width) {
            watch.poll()?;
            record
                .chunks_exact_mut(width)
                .for_each(|half| half.copy_from_slice(start));
            take(&record)?;
            count += 1;
        }
        Ok(count)
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn digest(&self) -> u64 {
        digest(&self.bytes)
    }

    /// What sets the other identity at the front of `found` apart, or `None` if it is malformed.
    pub(crate) fn difference(&self, found: &[u8]) -> Option<String> {
        let mut pairs = describe(found)?.into_iter().zip(describe(&self.bytes)?);
        Some(match pairs.find(|(found, expected)| found != expected) {
            Some((found, expected)) => format!("found {found}, expected {expected}"),
            None => "it begins from other states".into(),
        })
    }
}

/// All but the starts of an identity, in words.
fn describe(mut bytes: &[u8]) -> Option<[String; 4]> {
    let mut number = || take_number(&mut bytes);
    let (kind, width, name, _) = (number()?, number()?, number()?, number()?);
    let name = str::from_utf8(bytes.get(..usize::try_from(name).ok()?)?).ok()?;
    let call = if kind & SOLVE != 0 {
        "solve"
    } else {
        "explore"
    };
    (kind <= SOLVE + REVERSIBLE).then(|| {
        [
            format!("the name {name:?}"),
            format!("a search by `{call}`"),
            format!("`reversible` to be {}", kind & REVERSIBLE != 0),
            format!("states of {width} bytes"),
        ]
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::{CancelToken, Limit};

    #[test]
    fn starts_end_up_distinct_and_in_order_though_a_limit_comes_between() {
        const COUNT: usize = 30_000;
        let start = |at: usize| ((at % 20_000).saturating_sub(5000) as u32).to_le_bytes();
        let (token, budget) = (CancelToken::new(), Budget::new(u64::MAX));
        let encode = |at: usize, bytes: &mut [u8]| {
            bytes.copy_from_slice(&start(at));
            token.cancel();
            Ok(())
        };
        let watch = Watch::new(None, Some(token.clone()), None);
        let mut identity = Identity::new("name", 4, false, false, COUNT);
        let stopped = identity.complete(COUNT, &encode, &budget, &watch);
        assert!(matches!(stopped, Err(Halt::Limit(Limit::Cancelled))));
        assert!(identity.bytes.len() < 1000);
        assert!(
            identity
                .complete(COUNT, &encode, &budget, &Watch::default())
                .is_ok()
        );

        let mut expected: Vec<_> = (0..COUNT).map(start).collect();
        expected.sort_by(|a, b| identity.shape.order(a, b));
        expected.dedup();
        assert_eq!(
            &identity.bytes[identity.starts_at..],
            expected.as_flattened()
        );
    }
}
