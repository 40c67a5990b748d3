//! How a search on disk divides its memory.
//!
//! | Share | Holds |
//! | --- | --- |
//! | 1/8 | small segments |
//! | 1/8 | the segment being written |
//! | 3/16 | buffers for reading and writing |
//! | 1/4 | the ends of the buckets |
//! | 5/16 | the tables that drop duplicates |
//!
//! A thin layer of a deep search divides only a quarter of the memory in this way. Of the whole,
//! 1/8 then holds a filter of the closed list, and 5/8 holds more of its segments.

use super::segment::BLOCK;
use crate::engine::bfs::records::{SHARE, Shape};
use crate::runtime::{Context, Limit};

/// What a search uses when it has no memory limit.
const DEFAULT_MEMORY: u64 = 1 << 29;
/// The states of the current layer per bucket at which a table stays in the processor's cache.
const CACHED: u64 = 1 << 15;
const MOST_BITS: u32 = 12;
/// A layer is thin if the closed list has this many states for each of its own.
const THIN: u64 = 32;

/// How to split records into `1 << bits` buckets, each buffered in `chunk` bytes.
#[derive(Clone, Copy)]
pub(super) struct Partition {
    pub(super) bits: u32,
    pub(super) chunk: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Plan {
    shape: Shape,
    /// The search's limit when the plan was made.
    pub(super) limit: u64,
    memory: u64,
    /// What a thin layer leaves to the closed list, beside `memory`.
    spare: u64,
    /// How many threads have memory to work in.
    pub(super) threads: usize,
}

impl Plan {
    /// For a layer of `width` states, whose successors may be among `closed` earlier ones.
    pub(super) fn new(shape: Shape, width: u64, closed: u64, cx: &Context) -> Result<Self, Limit> {
        let least = 16 * BLOCK.max(8 * shape.size) as u64;
        let limit = cx.budget.limit;
        let free = match limit {
            u64::MAX => DEFAULT_MEMORY.max(least),
            // The starts are held throughout.
            _ => limit.saturating_sub(cx.budget.used()),
        };
        // The shares have enough slack that a few starts do not raise the least limit.
        if limit < least || free < least - least / 8 {
            return Err(Limit::Memory);
        }
        // A filter with under four bits for each state would let most of them through.
        let thin = width < closed / THIN && closed.max(least) <= free / 4;
        let memory = if thin { free / 4 } else { free };
        Ok(Self {
            shape,
            limit,
            memory,
            spare: free - memory,
            threads: (memory / least / 4).clamp(1, cx.workers.count() as u64) as usize,
        })
    }

    /// The bytes for the segment being written.
    pub(super) fn room(self) -> u64 {
        self.memory / 8
    }

    /// The bytes for finished segments.
    pub(super) fn resident(self) -> u64 {
        self.room() + self.spare / 6 * 5
    }

    /// The bytes of a filter for `states`, if the layer is thin. They grow by doubling, since each
    /// new size costs a scan.
    pub(super) fn filter(self, states: u64) -> Option<u64> {
        let most = self.spare / 48 * 8;
        (most > 0).then(|| (2 * states).next_power_of_two().min(most))
    }

    /// The bytes for one thread's table. Sorting its records takes up to 1.5 times as many more.
    pub(super) fn table(self) -> u64 {
        self.memory / 8 / self.threads as u64
    }

    /// About how many records fit in a table.
    fn capacity(self) -> u64 {
        (self.table() / (3 * self.shape.size as u64 + 8)).max(1)
    }

    /// How each thread partitions the successors of a layer of `width` states.
    pub(super) fn successors(self, width: u64) -> Partition {
        let memory = self.memory / 4 / self.threads as u64;
        let busy = (width / SHARE / 4).min(4 * self.threads as u64);
        // Speed is a reason for more buckets only while their chunks stay worth a system call.
        let fast = (width / CACHED).max(busy).min(memory >> 14);
        // A guess that is too low costs a split.
        let needed = width.saturating_mul(4) / self.capacity();
        self.partition(fast.max(needed), width, memory)
    }

    /// How to split a bucket of this many records, in the memory of the table that it overflowed.
    pub(super) fn split(self, records: u64) -> Partition {
        self.partition((records / self.capacity()).max(4), records, self.table())
    }

    fn partition(self, wanted: u64, records: u64, memory: u64) -> Partition {
        // A bucket's bookkeeping takes less than this.
        const OVERHEAD: u64 = 192;
        let size = self.shape.size as u64;
        let least = (size + 64).max(512);
        let affordable = (memory / (least + OVERHEAD)).max(2);
        let bits = (wanted.next_power_of_two().ilog2())
            .min(affordable.ilog2())
            .min(MOST_BITS);
        let useful = (records.saturating_mul(size) >> bits).clamp(1 << 12, 1 << 20);
        // Each thread reads through a buffer of one chunk.
        let readable = self.memory / 32 / self.threads as u64;
        let chunk = (memory >> bits)
            .saturating_sub(OVERHEAD)
            .min(useful)
            .min(readable);
        Partition {
            bits,
            chunk: chunk.max(least) as usize,
        }
    }
}
