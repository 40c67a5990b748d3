//! Tells from a sample whether a search keeps coming back to the same states.

use crate::index::{HASHED, Table};
use crate::runtime::{Context, Halt, threshold};

/// The sample thins by half each time that it has doubled from this size.
const DENSE: usize = threshold(16, 1);

/// States are chosen by their hashes, so one that is in the sample is seen whenever it returns.
pub(super) struct Repeats {
    /// Each with whether it has returned.
    hashes: Table<u64, bool>,
    /// A first return counts for more, or one state at which many paths end would decide alone.
    score: usize,
    /// A hash is in the sample if these bits are zero.
    mask: u64,
}

impl Repeats {
    pub(super) fn new(cx: &Context) -> Self {
        let hashes = Table::new(&cx.account);
        Self {
            hashes,
            score: 0,
            mask: 0,
        }
    }

    /// Notes the state of this hash, if it belongs in the sample or `is_wanted`. The search is
    /// [unsuited](Halt::Unsuited) once an eighth of the sample has returned, or there have been four
    /// returns for each state in it.
    #[inline]
    pub(super) fn note(&mut self, hash: u64, is_wanted: bool) -> Result<(), Halt> {
        if is_wanted || hash & self.mask == 0 {
            self.sample(hash)?;
        }
        Ok(())
    }

    fn sample(&mut self, hash: u64) -> Result<(), Halt> {
        if let (at, false) = self.hashes.add(HASHED, hash, false)? {
            let has_returned = std::mem::replace(&mut self.hashes[at as usize].1, true);
            self.score += if has_returned { 1 } else { 32 };
        }
        self.mask = (self.hashes.len() / DENSE).next_power_of_two() as u64 - 1;
        if self.score > 4 * (self.hashes.len() + DENSE) {
            return Err(Halt::Unsuited);
        }
        Ok(())
    }
}
