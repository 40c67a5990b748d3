//! A radix heap of 64-way buckets, behind a short sorted list.
//!
//! Keys below the `fence` are in the sorted `front`; a small search never needs more. A larger key
//! is in the bucket of the first base-64 digit in which it differs from `base`. When the front runs
//! out, the first bucket replaces it, or, if that is long and mixed, is dealt out by later digits.
//! With small whole costs this is Dial's algorithm, and it serves floats as well.
//!
//! No key may be less than the last one popped.

use std::cmp::Reverse;
use std::mem::{swap, take};

use super::open::OpenEntry;
use crate::runtime::{Budget, Limit, threshold};

const DIGITS: usize = 11;
/// The most entries of different keys that are sorted by insertion.
const SHORT: usize = threshold(16, 2);

pub(super) struct RadixHeap {
    /// The best entry last. Those after the first `sorted` have come since the last pop.
    front: Vec<OpenEntry>,
    sorted: usize,
    fence: u64,
    base: u64,
    buckets: Vec<Vec<OpenEntry>>,
    /// For each digit, which of its buckets hold something.
    used: [u64; DIGITS],
    /// Entries on their way into buckets, which the memory limit may hold up.
    dealing: Vec<OpenEntry>,
    dealt: usize,
    /// How many entries have been in the front.
    served: usize,
}

impl RadixHeap {
    /// A heap of `entries`.
    #[inline]
    pub(super) fn new(entries: Vec<OpenEntry>) -> Self {
        Self {
            front: entries,
            sorted: 0,
            fence: u64::MAX,
            base: 0,
            buckets: Vec::new(),
            used: [0; DIGITS],
            dealing: Vec::new(),
            dealt: 0,
            served: 0,
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, entry: OpenEntry, budget: &Budget) -> Result<(), Limit> {
        if entry.key < self.fence {
            budget.push(&mut self.front, entry)
        } else if entry.key ^ self.base < 64
            && let Some(bucket) = self.buckets.get_mut(entry.key as usize % 64)
        {
            budget.push(bucket, entry)?;
            self.used[0] |= 1 << (entry.key % 64);
            Ok(())
        } else {
            self.deal(entry, budget)
        }
    }

    #[inline(always)]
    fn deal(&mut self, entry: OpenEntry, budget: &Budget) -> Result<(), Limit> {
        let digit = ((entry.key ^ self.base) | 1).ilog2() as usize / 6;
        let value = (entry.key >> (6 * digit)) as usize % 64;
        if self.buckets.len() <= 64 * digit + value {
            self.add_buckets(digit, budget)?;
        }
        budget.push(&mut self.buckets[64 * digit + value], entry)?;
        self.used[digit] |= 1 << value;
        Ok(())
    }

    #[cold]
    fn add_buckets(&mut self, digit: usize, budget: &Budget) -> Result<(), Limit> {
        let more = 64 * (digit + 1) - self.buckets.len();
        budget.reserve(&mut self.buckets, more)?;
        self.buckets.resize_with(64 * (digit + 1), Vec::new);
        Ok(())
    }

    /// Readies [`Self::pop`].
    #[inline(always)]
    pub(super) fn settle(&mut self, budget: &Budget) -> Result<(), Limit> {
        if (1..=2 * SHORT).contains(&self.front.len()) {
            self.insert_new();
        } else if self.sorted != self.front.len() || self.sorted == 0 {
            self.refill(budget)?;
        }
        Ok(())
    }

    /// The entry of the least key, then of the least `tie`, then the newest.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<OpenEntry> {
        let entry = self.front.pop();
        self.sorted = self.front.len();
        entry
    }

    /// Straight after a pop, whether the next entry has this key.
    #[inline(always)]
    pub(super) fn has_equal(&self, key: u64) -> bool {
        self.front.last().is_some_and(|entry| entry.key == key)
    }

    /// Straight after a pop, up to `most` entries of this key, the best last.
    pub(super) fn equals(&self, key: u64, most: usize) -> &[OpenEntry] {
        let best = &self.front[self.front.len().saturating_sub(most)..];
        match best.first() {
            Some(entry) if entry.key != key => {
                &best[best.partition_point(|entry| entry.key != key)..]
            }
            _ => best,
        }
    }

    /// Removes that many of them.
    pub(super) fn discard(&mut self, count: usize) {
        self.sorted -= count;
        self.front.truncate(self.sorted);
    }

    pub(super) fn free(mut self, budget: &Budget) {
        let lists = self.buckets.drain(..).chain([self.front, self.dealing]);
        lists.for_each(|list| budget.free(list));
        budget.free(self.buckets);
    }

    fn refill(&mut self, budget: &Budget) -> Result<(), Limit> {
        if self.front.len() > 2 * SHORT {
            let (first, new) = (self.front[0].key, &self.front[self.sorted.max(1) - 1..]);
            if new.iter().any(|entry| entry.key != first) {
                swap(&mut self.front, &mut self.dealing);
                (self.sorted, self.fence) = (0, 0);
            }
        }
        while self.front.is_empty() {
            while let Some(&entry) = self.dealing.get(self.dealt) {
                self.deal(entry, budget)?;
                self.dealt += 1;
            }
            empty(&mut self.dealing, budget);
            self.dealt = 0;
            let Some(digit) = self.used.iter().position(|&used| used != 0) else {
                self.fence = u64::MAX;
                return Ok(());
            };
            let bucket = &mut self.buckets[64 * digit + self.used[digit].trailing_zeros() as usize];
            self.used[digit] &= self.used[digit] - 1;
            let keys = bucket.iter().take(if digit == 0 { 1 } else { usize::MAX });
            let (least, greatest) = keys.fold((u64::MAX, 0), |(least, greatest), entry| {
                (least.min(entry.key), greatest.max(entry.key))
            });
            if least == greatest || bucket.len() <= SHORT {
                empty(&mut self.front, budget);
                swap(bucket, &mut self.front);
                self.fence = greatest.saturating_add(1);
            } else {
                swap(bucket, &mut self.dealing);
                self.base = least;
            }
        }
        self.sort(budget)
    }

    /// Sorts in the new entries. In a long front all keys are equal, and the ties may stay rough.
    fn sort(&mut self, budget: &Budget) -> Result<(), Limit> {
        let new = &mut self.front[self.sorted..];
        let served = self.served + new.len();
        if self.sorted == 0
            && new.len() > 4
            && new.len() < served / 64
            && new.iter().all(|entry| entry.key == new[0].key)
        {
            // Ties matter only at the last key, and this is too small a part of the search to gain much.
            let least = (0..new.len())
                .rev()
                .min_by_key(|&at| new[at].tie)
                .unwrap_or(0);
            new.swap(least, new.len() - 1);
        } else if new.len() > 2 * SHORT {
            if !new.is_sorted_by_key(|entry| Reverse(entry.tie)) {
                sort_by_tie(new, budget)?;
            }
        } else {
            self.insert_new();
        }
        (self.sorted, self.served) = (self.front.len(), served);
        Ok(())
    }

    /// An insertion sort of the new entries, which moves none far.
    #[inline(always)]
    fn insert_new(&mut self) {
        for end in self.sorted..self.front.len() {
            let front = &mut self.front[end.saturating_sub(2 * SHORT)..=end];
            let mut to = front.len() - 1;
            let entry = front[to];
            while to > 0 && front[to - 1].rank() < entry.rank() {
                front[to] = front[to - 1];
                to -= 1;
            }
            front[to] = entry;
        }
    }
}

/// Puts the greatest tie first, among entries of one key. Few different ties allow a counting sort.
fn sort_by_tie(entries: &mut [OpenEntry], budget: &Budget) -> Result<(), Limit> {
    let greatest = entries.iter().map(|entry| entry.tie).max().unwrap_or(0);
    let mut places = [0; 256];
    for entry in &*entries {
        let Some(count) = places.get_mut((greatest - entry.tie) as usize) else {
            entries.sort_unstable_by_key(|entry| (Reverse(entry.tie), entry.node));
            return Ok(());
        };
        *count += 1;
    }
    let mut unsorted = Vec::new();
    budget.reserve(&mut unsorted, entries.len())?;
    unsorted.extend(entries.iter().map(|entry| (entry.tie, entry.node)));
    let mut total = 0;
    for place in &mut places {
        (*place, total) = (total, total + *place);
    }
    for &(tie, node) in &unsorted {
        let place = &mut places[(greatest - tie) as usize];
        (entries[*place].tie, entries[*place].node) = (tie, node);
        *place += 1;
    }
    budget.free(unsorted);
    Ok(())
}

/// A list is about to become a bucket, so it keeps only a little room: else each bucket would in time
/// be as large as the largest.
fn empty(list: &mut Vec<OpenEntry>, budget: &Budget) {
    list.clear();
    if list.capacity() > 4096 {
        budget.free(take(list));
    }
}
