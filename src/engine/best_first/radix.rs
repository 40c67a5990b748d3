//! A radix heap of 64-way buckets, each a linked stack in one pool.
//!
//! A key is in the bucket of the first base-64 digit in which it differs from `base`, so a bucket of the
//! last digit holds one key. When those run out, the first other bucket is dealt out by later digits.
//! With small whole costs this is Dial's algorithm, and it serves floats as well.
//!
//! No key may be less than the last one popped.

use std::hint::select_unpredictable;

use crate::runtime::{Account, Limit};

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

#[derive(Clone, Copy)]
struct Link {
    entry: Entry,
    below: u32,
}

/// The first link of the pool, which ends every stack.
const END: u32 = 0;

#[derive(Default)]
pub(super) struct RadixHeap {
    pool: Vec<Link>,
    /// The stack of unused links, and their number.
    free: u32,
    spare: usize,
    base: u64,
    tops: Vec<u32>,
    /// For each digit, which of its buckets hold something.
    used: [u64; 11],
}

impl RadixHeap {
    pub(super) fn len(&self) -> usize {
        self.pool.len().saturating_sub(self.spare + 1)
    }

    #[inline(always)]
    pub(super) fn reserve(&mut self, more: usize, account: &mut Account) -> Result<(), Limit> {
        if self.spare < more {
            self.grow(more, account)?;
        }
        Ok(())
    }

    fn grow(&mut self, more: usize, account: &mut Account) -> Result<(), Limit> {
        let (first, more) = (self.pool.len(), more.saturating_add(40));
        let end = u32::try_from(first.saturating_add(more)).map_err(|_| Limit::States)?;
        account.reserve(&mut self.pool, more)?;
        let entry = Entry {
            key: 0,
            tie: u32::MAX,
            node: 0,
        };
        self.pool.extend((first as u32..end).map(|at| Link {
            entry,
            below: at + 1,
        }));
        self.pool[end as usize - 1].below = self.free;
        self.free = first.max(1) as u32;
        self.spare += (end - self.free) as usize;
        Ok(())
    }

    /// Room must have been reserved.
    #[inline(always)]
    pub(super) fn push(&mut self, entry: Entry) {
        let at = self.free;
        self.spare -= 1;
        self.free = self.deal(at, entry);
    }

    /// Puts `entry` in the link `at`, and that on its bucket, or just under a top whose tie is less.
    /// Returns the link that was below `at`.
    #[inline(always)]
    fn deal(&mut self, at: u32, entry: Entry) -> u32 {
        let digit = ((entry.key ^ self.base) | 1).ilog2() / 6;
        let value = (entry.key >> (6 * digit)) % 64;
        let bucket = (64 * digit + value as u32) as usize;
        self.used[digit as usize] |= 1 << value;
        while self.tops.len() <= bucket {
            self.add_buckets();
        }
        let (top, pool) = (&mut self.tops[bucket], &mut self.pool[..]);
        let (old, upper) = (*top, &mut pool[*top as usize]);
        let (is_under, below) = (upper.entry.tie < entry.tie, upper.below);
        upper.below = select_unpredictable(is_under, at, below);
        *top = select_unpredictable(is_under, old, at);
        let below = select_unpredictable(is_under, below, old);
        std::mem::replace(&mut pool[at as usize], Link { entry, below }).below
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
        let top = &mut self.tops[bucket];
        let link = &mut self.pool[*top as usize];
        let below = std::mem::replace(&mut link.below, self.free);
        self.free = std::mem::replace(top, below);
        self.used[0] &= self.used[0] - u64::from(below == END);
        self.spare += 1;
        Some(link.entry)
    }

    /// Whether another entry has `key`, which was the last one popped.
    #[inline(always)]
    pub(super) fn has(&self, key: u64) -> bool {
        self.used[0] >> (key % 64) & 1 == 1
    }

    /// Pops up to `most` of those entries, and adds their nodes to `nodes`. Their links join the unused
    /// ones in one piece.
    pub(super) fn pop_many(&mut self, key: u64, most: usize, nodes: &mut Vec<u32>) {
        let (bucket, pool, before) = (key as usize % 64, &mut self.pool[..], nodes.len());
        let (first, mut last) = (self.tops[bucket], END);
        let mut at = first;
        while at != END && nodes.len() - before < most {
            let link = &pool[at as usize];
            nodes.push(link.entry.node);
            (last, at) = (at, link.below);
        }
        if last != END {
            pool[last as usize].below = std::mem::replace(&mut self.free, first);
            self.tops[bucket] = at;
            self.used[0] &= !(u64::from(at == END) << bucket);
            self.spare += nodes.len() - before;
        }
    }

    /// Sorts those entries by their ties.
    pub(super) fn sort(&mut self, key: u64, account: &mut Account) -> Result<(), Limit> {
        let mut at = self.tops[key as usize % 64];
        let mut ties = Vec::new();
        account.reserve(&mut ties, self.stack(at).count())?;
        ties.extend(self.stack(at).map(|entry| (entry.tie, entry.node)));
        ties.sort_unstable_by_key(|&(tie, _)| tie);
        for &(tie, node) in &ties {
            let link = &mut self.pool[at as usize];
            (link.entry, at) = (Entry { key, tie, node }, link.below);
        }
        account.free(ties);
        Ok(())
    }

    fn stack(&self, mut at: u32) -> impl Iterator<Item = Entry> {
        std::iter::from_fn(move || {
            let link = (at != END).then(|| self.pool[at as usize])?;
            at = link.below;
            Some(link.entry)
        })
    }

    /// Returns `None` if the heap is empty.
    fn deal_next_bucket(&mut self) -> Option<()> {
        let digit = self.used.iter().position(|&used| used != 0)?;
        let bucket = 64 * digit + self.used[digit].trailing_zeros() as usize;
        self.used[digit] &= self.used[digit] - 1;
        let mut at = std::mem::replace(&mut self.tops[bucket], END);
        // Keys that differ only in the last digit need no search for the least.
        let keys = self.stack(at).take(if digit == 1 { 1 } else { usize::MAX });
        self.base = keys.map(|entry| entry.key).min()?;
        while at != END {
            at = self.deal(at, self.pool[at as usize].entry);
        }
        Some(())
    }
}
