//! A radix heap of 64-way buckets, each a stack of chunks from one pool.
//!
//! A key is in the bucket of the first base-64 digit in which it differs from `base`, so a bucket of the
//! last digit holds one key. When those run out, the first other bucket is dealt out by later digits.
//! It serves whole costs and floats alike.
//!
//! No key may be less than the last one popped.

use std::hint::select_unpredictable;

use crate::index::prefetch;
use crate::runtime::{Account, Limit, threshold};

/// A node's claim to be expanded. It lapses when the node is closed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, packed(4))]
pub(super) struct Entry {
    /// The key of `f`.
    pub(super) key: u64,
    /// Among equal keys the least goes first.
    pub(super) tie: u32,
    pub(super) node: u32,
}

/// A chunk's first place holds no entry, but as its node the top of the chunk below. With a link for each
/// entry, a large search spends a quarter of its time waiting for the next one.
const CHUNK: u32 = threshold(16, 4) as u32;
/// The last place of the first chunk, which ends every stack.
const END: u32 = CHUNK - 1;
const BLANK: Entry = Entry {
    key: 0,
    tie: u32::MAX,
    node: 0,
};
const DIGITS: usize = 11;

#[derive(Default)]
pub(super) struct RadixHeap {
    pool: Vec<Entry>,
    /// The first of the unused chunks, or 0.
    free: u32,
    len: usize,
    /// How many entries surely fit the pool.
    capacity: usize,
    base: u64,
    tops: Vec<u32>,
    /// For each digit, which of its buckets hold something.
    used: [u64; DIGITS],
}

impl RadixHeap {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn has_room(&self, more: usize) -> bool {
        self.len + more <= self.capacity
    }

    /// Makes room for `more` entries.
    pub(super) fn grow(&mut self, more: usize, account: &mut Account) -> Result<(), Limit> {
        let entries = (self.len + more + self.len / 32).max(threshold(56, 0));
        // Any bucket may have a chunk that is not full.
        let chunks = entries / END as usize + entries.min(64 * DIGITS) + 2;
        let places = u32::try_from(chunks * CHUNK as usize).map_err(|_| Limit::States)?;
        let more = (places as usize).saturating_sub(self.pool.len());
        account.reserve(&mut self.pool, more)?;
        self.capacity = self.capacity.max(entries);
        if self.pool.is_empty() {
            self.pool.extend([BLANK; CHUNK as usize]);
        }
        Ok(())
    }

    /// Room must have been reserved.
    #[inline(always)]
    pub(super) fn push(&mut self, entry: Entry) {
        self.len += 1;
        self.deal(entry);
    }

    /// Puts `entry` on its bucket, or just under a top whose tie is less.
    #[inline(always)]
    fn deal(&mut self, entry: Entry) {
        let digit = match entry.key ^ self.base {
            ..64 => 0,
            differing => {
                // This keeps the branch, so that near keys skip `ilog2`, which is slow on AMD processors.
                std::hint::black_box(());
                differing.ilog2() / 6
            }
        };
        let value = (entry.key >> (6 * digit)) % 64;
        let bucket = (64 * digit + value as u32) as usize;
        self.used[digit as usize] |= 1 << value;
        while self.tops.len() <= bucket {
            self.add_buckets();
        }
        let old = self.tops[bucket];
        let new = if old % CHUNK == END {
            self.add_chunk(old)
        } else {
            old + 1
        };
        self.tops[bucket] = new;
        let pool = &mut self.pool[..];
        let upper = pool[old as usize];
        pool[new as usize] = upper;
        pool[select_unpredictable(upper.tie < entry.tie, old, new) as usize] = entry;
    }

    /// Returns the first place for an entry, in a chunk that lies on the top `below`.
    #[inline(always)]
    fn add_chunk(&mut self, below: u32) -> u32 {
        if self.free == 0 {
            self.free = self.pool.len() as u32;
            self.pool.extend([BLANK; CHUNK as usize]);
        }
        let chunk = self.free;
        let link = &mut self.pool[chunk as usize];
        (self.free, link.node) = (link.node, below);
        chunk + 1
    }

    /// Gives up an emptied chunk, and returns the top below it.
    #[inline(always)]
    fn drop_chunk(&mut self, chunk: u32) -> u32 {
        let next = std::mem::replace(&mut self.free, chunk);
        let link = &mut self.pool[chunk as usize];
        let below = link.node;
        link.node = next;
        below
    }

    #[cold]
    fn add_buckets(&mut self) {
        self.tops.resize(self.tops.len() + 128, END);
    }

    /// An entry of the least key: the one of the least tie, as far as it is on top, or else the newest.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<Entry> {
        while self.used[0] == 0 {
            self.deal_next_bucket()?;
        }
        let bucket = self.used[0].trailing_zeros() as usize;
        let top = self.tops[bucket];
        self.lower(bucket, top, 1);
        Some(self.pool[top as usize])
    }

    /// Removes `count` entries from the chunk of `top`, on a bucket of the last digit.
    #[inline(always)]
    fn lower(&mut self, bucket: usize, mut top: u32, count: u32) {
        top -= count;
        if top.is_multiple_of(CHUNK) {
            top = self.drop_chunk(top);
            self.used[0] &= !(u64::from(top == END) << bucket);
        }
        self.tops[bucket] = top;
        self.len -= count as usize;
    }

    /// Whether another entry has `key`, which was the last one popped.
    #[inline(always)]
    pub(super) fn has(&self, key: u64) -> bool {
        self.used[0] >> (key % 64) & 1 == 1
    }

    /// Pops those entries, and adds their nodes to `nodes` until that has `most`.
    pub(super) fn pop_many(&mut self, key: u64, most: usize, nodes: &mut Vec<u32>) {
        while self.has(key) && nodes.len() < most {
            let top = self.tops[key as usize % 64];
            let count = (top % CHUNK).min((most - nodes.len()) as u32);
            let entries = &self.pool[(top + 1 - count) as usize..=top as usize];
            nodes.extend(entries.iter().rev().map(|entry| entry.node));
            self.lower(key as usize % 64, top, count);
        }
    }

    pub(super) fn each_mut(&mut self, key: u64, mut visit: impl FnMut(&mut u32, &mut u32)) {
        let mut at = self.tops[key as usize % 64];
        while at != END {
            let link = &mut self.pool[at as usize];
            visit(&mut link.tie, &mut link.node);
            at = self.below(at);
        }
    }

    fn below(&self, at: u32) -> u32 {
        match at % CHUNK {
            1 => self.pool[at as usize - 1].node,
            _ => at - 1,
        }
    }

    fn stack(&self, top: u32) -> impl Iterator<Item = Entry> {
        let places = std::iter::successors(Some(top), |&at| Some(self.below(at)));
        places
            .take_while(|&at| at != END)
            .map(|at| self.pool[at as usize])
    }

    /// Returns `None` if the heap is empty.
    fn deal_next_bucket(&mut self) -> Option<()> {
        let digit = self.used.iter().position(|&used| used != 0)?;
        let bucket = 64 * digit + self.used[digit].trailing_zeros() as usize;
        self.used[digit] &= self.used[digit] - 1;
        let mut top = std::mem::replace(&mut self.tops[bucket], END);
        // Keys that differ only in the last digit need no search for the least.
        let keys = self
            .stack(top)
            .take(if digit == 1 { 1 } else { usize::MAX });
        self.base = keys.map(|entry| entry.key).min()?;
        while top != END {
            let chunk = top - top % CHUNK;
            prefetch(&self.pool, self.pool[chunk as usize].node as usize);
            (chunk + 1..top + 1)
                .rev()
                .for_each(|at| self.deal(self.pool[at as usize]));
            top = self.drop_chunk(chunk);
        }
        Some(())
    }
}
