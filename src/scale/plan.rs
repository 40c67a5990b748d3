//! How a process divides its memory.
//!
//! | Part | Holds |
//! | --- | --- |
//! | 1/8 | small segments |
//! | 1/16 | the segment being written |
//! | 1/4 | the ends of the buckets |
//! | 1/4 | the tables that drop duplicates |
//! | 1/32 | successors for other processes |
//!
//! The rest is for buffers, and for lists while they grow. A thin layer of a deep search divides
//! only a quarter of the memory in this way. Of the whole, 1/8 then holds a filter of the closed
//! list, and 5/8 holds more of its segments.
//!
//! Without a work folder, the segments, buckets and tables take what they need.

use super::identity::Identity;
use super::record::Shape;
use crate::runtime::{Context, Limit};

/// What a search plans for when it has no memory limit.
const DEFAULT_MEMORY: u64 = 1 << 29;
/// The least memory that a search needs, unless its records are large.
const LEAST_MEMORY: u64 = 1 << 16;
/// Fewer states than this are not worth waking a thread for.
pub(super) const GRAIN: u64 = 512;
/// The states of the current layer per bucket at which a table stays in the processor's cache.
const CACHED: u64 = 1 << 12;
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
pub(crate) struct Plan {
    pub(super) shape: Shape,
    has_folder: bool,
    width: u64,
    /// The search's limit when the plan was made.
    pub(super) limit: u64,
    memory: u64,
    /// What a thin layer leaves to the closed list, beside `memory`.
    spare: u64,
    /// How many threads have work, and memory to do it in.
    pub(super) threads: u64,
}

impl Plan {
    /// The plan for expanding `width` states, when the closed list has `closed` states in `held` bytes.
    pub(super) fn new(
        identity: &Identity,
        has_folder: bool,
        width: u64,
        closed: u64,
        held: u64,
        cx: &Context,
    ) -> Result<Self, Limit> {
        let (shape, limit) = (identity.shape(), cx.account.limit());
        let least = LEAST_MEMORY.max(128 * shape.size as u64);
        let free = match limit {
            u64::MAX => DEFAULT_MEMORY.max(least),
            // The starts and a census's counts are held throughout.
            _ => limit.saturating_sub(cx.account.used().saturating_sub(held)),
        };
        // The parts have enough slack that a few of those do not raise the least limit.
        if limit < least || free < least / 2 {
            return Err(Limit::Memory);
        }
        // A filter with under four bits for each state would let most of them through.
        let thin =
            !identity.is_reversible && width < closed / THIN && closed.max(least) <= free / 4;
        let memory = if thin { free / 4 } else { free };
        let threads = width.div_ceil(GRAIN).min(memory / least / 4);
        Ok(Self {
            shape,
            has_folder,
            width,
            limit,
            memory,
            spare: free - memory,
            threads: threads.clamp(1, cx.workers.count() as u64),
        })
    }

    /// The bound `most` applies only if a folder can take the rest.
    fn bound(self, most: u64) -> u64 {
        if self.has_folder { most } else { u64::MAX }
    }

    /// The bytes for the segment being written.
    pub(super) fn writing(self) -> u64 {
        self.bound(self.memory / 16)
    }

    /// The bytes for finished segments.
    pub(super) fn resident(self) -> u64 {
        self.bound(self.memory / 8 + self.spare / 6 * 5)
    }

    /// The bytes of successors in a round of expansions, or of messages.
    pub(super) fn round(self) -> u64 {
        let layer = self.width.saturating_mul(self.shape.size as u64);
        layer
            .clamp(1 << 16, self.threads << 19)
            .min(self.memory / 64)
    }

    /// The same in records.
    pub(super) fn listed(self) -> u64 {
        self.round().div_ceil(self.shape.size as u64)
    }

    /// The bytes of a filter for `states`, or 0 unless the layer is thin. They grow by doubling, since
    /// each new size costs a scan.
    pub(super) fn filter(self, states: u64) -> u64 {
        (2 * states).next_power_of_two().min(self.spare / 48 * 8)
    }

    /// The bytes for the ends of one thread's buckets, and as many for its table.
    fn of_thread(self) -> u64 {
        self.memory / 4 / self.threads
    }

    /// The most records in a table. Each is there twice when they are sorted, with its slots and key.
    pub(super) fn capacity(self) -> u64 {
        let fitting = self.of_thread() / (2 * self.shape.size as u64 + 25);
        1 << self.bound(fitting).clamp(2, 1 << 29).ilog2()
    }

    /// How to partition the successors of the layer.
    pub(super) fn successors(self) -> Partition {
        let width = self.width;
        // Speed is a reason for more buckets only while their chunks stay worth a system call.
        let fast = (width / CACHED).min(self.of_thread() >> 13);
        // A guess that is too low costs a split.
        self.partition(fast.max(width.saturating_mul(4) / self.capacity()), width)
    }

    /// How to split a bucket of this many records, in the memory of the table that it overflowed.
    pub(super) fn split(self, records: u64) -> Partition {
        self.partition((records / self.capacity()).max(4), records)
    }

    fn partition(self, wanted: u64, records: u64) -> Partition {
        // A bucket's bookkeeping takes less than this.
        const OVERHEAD: u64 = 192;
        let (size, memory) = (self.shape.size as u64, self.of_thread());
        let least = (size + 64).max(512);
        let affordable = (memory / (least + OVERHEAD)).max(2);
        let bits = (wanted.next_power_of_two().min(affordable).ilog2()).min(MOST_BITS);
        let useful = (records.saturating_mul(size) >> bits).clamp(1 << 12, 1 << 20);
        // Each thread reads through a buffer of one chunk.
        let chunk = (memory >> bits)
            .saturating_sub(OVERHEAD)
            .min(useful)
            .min(memory / 8);
        Partition {
            bits,
            chunk: chunk.max(least) as usize,
        }
    }
}
