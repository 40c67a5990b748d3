//! Sorting encoded states in place, in steps that a limit can come between.

use std::ops::Range;

use super::record::Shape;
use crate::runtime::{Limit, Watch};

/// A run of at most this many bytes is sorted by comparison, through a copy.
const SHORT: usize = 1 << 12;

/// Radix exchange sort on the hash, from its top bit down.
pub(super) struct RadixSort {
    /// The runs of records that are left, each with how many bits their hashes share.
    runs: Vec<(Range<usize>, u32)>,
}

impl RadixSort {
    pub(super) fn new(count: usize) -> Self {
        Self {
            runs: vec![(0..count, 0)],
        }
    }

    /// Puts `records` in the order of a layer. After a limit it goes on where it was.
    pub(super) fn run(
        &mut self,
        records: &mut [u8],
        shape: Shape,
        watch: &Watch,
    ) -> Result<(), Limit> {
        let size = shape.size;
        while let Some((run, bits)) = self.runs.last().cloned() {
            watch.check()?;
            let records = &mut records[run.start * size..run.end * size];
            let mut halves = None;
            // The test keeps many copies of one state from being split 64 times and then copied.
            if !records
                .chunks_exact(size)
                .is_sorted_by(|a, b| shape.order(a, b).is_le())
            {
                if records.len() <= SHORT || bits == u64::BITS {
                    let mut list: Vec<_> = records.chunks_exact(size).collect();
                    list.sort_unstable_by(|a, b| shape.order(a, b));
                    let sorted = list.concat();
                    records.copy_from_slice(&sorted);
                } else {
                    let middle = run.start + partition(records, shape, bits, watch)?;
                    halves = Some([middle..run.end, run.start..middle]);
                }
            }
            self.runs.pop();
            self.runs
                .extend(halves.into_iter().flatten().map(|half| (half, bits + 1)));
        }
        Ok(())
    }
}

/// Moves the records whose hash has a 0 after its top `bits` bits to the front, and counts them.
fn partition(records: &mut [u8], shape: Shape, bits: u32, watch: &Watch) -> Result<usize, Limit> {
    let (size, mut low) = (shape.size, 0);
    for at in 0..records.len() / size {
        watch.poll()?;
        let (before, rest) = records.split_at_mut(at * size);
        if shape.hash(rest) << bits >> 63 == 0 {
            if low < at {
                before[low * size..][..size].swap_with_slice(&mut rest[..size]);
            }
            low += 1;
        }
    }
    Ok(low)
}
