//! Decides which counts are worth their memory.
//!
//! After a spell in which paths seldom met comes one in which only counts that took much work are
//! stored. That keeps a tree of `n` states to the order of `√n` entries. If paths meet after all,
//! the work lost on each move is in proportion to the table, and so never exponential.

use crate::runtime::threshold;

/// A table of up to this many entries forgets nothing.
const SMALL: usize = threshold(1 << 16, 2);
/// How many stored counts and meetings make up one spell.
const SPELL: i64 = threshold(1 << 12, 2) as i64;
/// While forgetting, a count is stored if it took an expansion for every this many entries.
const ENTRIES_PER_STEP: u32 = threshold(2048, 1) as u32;

#[derive(Default)]
pub(super) struct Thrift {
    /// The least work that is worth an entry in this spell.
    grain: u64,
    stored: i64,
    /// Counts used, less counts worked out: the moves that led to a stored one.
    meetings: i64,
    entries: u32,
}

impl Thrift {
    #[inline(always)]
    pub(super) fn note_use(&mut self) {
        self.meetings += 1;
    }

    /// Whether to keep `entry`, whose count would take `work` expansions to find again.
    #[inline(always)]
    pub(super) fn stores(&mut self, entry: u32, work: u64) -> bool {
        let stores = work >= self.grain;
        self.stored += i64::from(stores);
        self.entries = self.entries.max(entry);
        if self.stored + self.meetings >= SPELL {
            let seldom = self.entries as usize > SMALL && 4 * self.meetings < self.stored;
            let forgets = seldom && self.grain == 0;
            self.grain = u64::from(forgets) * u64::from(self.entries / ENTRIES_PER_STEP);
            (self.stored, self.meetings) = (0, 0);
        }
        self.meetings -= 1;
        stores
    }
}
