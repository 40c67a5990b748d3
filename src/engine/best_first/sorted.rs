//! Entries in the order of their keys: in Dial's buckets at first, and in a radix heap once those do not
//! suffice. That depends only on the entries, so a stop never changes the order.

use super::dial::Dial;
use super::radix::{Entry, RadixHeap};
use crate::runtime::{Account, Limit, threshold};

/// With more entries than this, following links misses the cache.
const SMALL: usize = threshold(1 << 13, 6);

pub(super) struct Sorted {
    /// The key of the last entry popped. No later one is less.
    pub(super) level: u64,
    is_small: bool,
    dial: Dial,
    radix: RadixHeap,
}

impl Sorted {
    #[inline]
    pub(super) fn new(is_small: bool) -> Self {
        Self {
            level: 0,
            is_small,
            dial: Dial::new(),
            radix: RadixHeap::default(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.dial.len() + self.radix.len()
    }

    /// Makes room for `more` entries.
    #[inline(always)]
    pub(super) fn reserve(&mut self, more: usize, account: &mut Account) -> Result<(), Limit> {
        if self.dial.has_room(more) || (!self.is_small && self.radix.has_room(more)) {
            return Ok(());
        }
        self.grow(more, account)
    }

    #[cold]
    fn grow(&mut self, more: usize, account: &mut Account) -> Result<(), Limit> {
        if self.is_small {
            self.dial.grow(more, account)
        } else {
            self.radix.grow(more, account)
        }
    }

    /// Makes room for `more` entries in whichever form they will be.
    pub(super) fn presize(&mut self, more: usize, account: &mut Account) -> Result<(), Limit> {
        self.radix.grow(more, account)?;
        self.reserve(more.min(16 * SMALL), account)
    }

    /// Moves to the radix heap, if that pays and fits the memory.
    #[inline]
    pub(super) fn review(&mut self, account: &mut Account) {
        if self.dial.len() > SMALL {
            _ = self.move_to_radix(account);
        }
    }

    /// Whether an entry of this key can be pushed. If not, [`Self::admit`] it first.
    #[inline(always)]
    pub(super) fn takes(&self, key: u64) -> bool {
        self.dial.takes(key.max(self.level)) || !self.is_small
    }

    /// The very first key sets where the buckets begin. Any other is too far for them.
    #[cold]
    pub(super) fn admit(&mut self, key: u64, account: &mut Account) -> Result<(), Limit> {
        if self.level == 0 && self.dial.len() == 0 && self.dial.base == 0 {
            self.dial.base = key;
            return Ok(());
        }
        self.move_to_radix(account)
    }

    fn move_to_radix(&mut self, account: &mut Account) -> Result<(), Limit> {
        let mut entries = Vec::new();
        account.reserve(&mut entries, self.dial.len())?;
        let grown = self.radix.grow(self.dial.capacity(), account);
        if grown.is_ok() {
            entries.extend(std::iter::from_fn(|| self.dial.pop()));
            entries
                .iter()
                .rev()
                .for_each(|&entry| self.radix.push(entry));
            self.dial.free(account);
            self.is_small = false;
        }
        account.free(entries);
        grown
    }

    /// An inconsistent estimate can give a key below the level, which is the parent's and so bounds the
    /// child too (pathmax).
    #[inline(always)]
    pub(super) fn push(&mut self, mut entry: Entry) {
        entry.key = self.level.max(entry.key);
        if self.is_small {
            self.dial.push(entry);
        } else {
            self.radix.push(entry);
        }
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<Entry> {
        let entry = self.dial.pop().or_else(|| self.radix.pop())?;
        self.level = entry.key;
        Some(entry)
    }

    /// Whether another entry is on the level.
    #[inline(always)]
    pub(super) fn has_equal(&self) -> bool {
        self.dial.has(self.level) || self.radix.has(self.level)
    }

    /// Pops those entries, and adds their nodes to `nodes` until that has `most`.
    pub(super) fn pop_many(&mut self, most: usize, nodes: &mut Vec<u32>) {
        self.dial.pop_many(self.level, most, nodes);
        self.radix.pop_many(self.level, most, nodes);
    }

    /// Sorts those entries by their ties, if there is memory for that.
    pub(super) fn sort(&mut self, account: &mut Account) {
        let (mut ties, mut fits) = (Vec::new(), true);
        self.each_equal(|tie, node| fits &= account.push(&mut ties, (*tie, *node)).is_ok());
        if fits {
            ties.sort_unstable_by_key(|&(tie, _)| tie);
            let mut sorted = ties.iter().copied();
            self.each_equal(|tie, node| (*tie, *node) = sorted.next().unwrap_or((*tie, *node)));
        }
        account.free(ties);
    }

    /// Lets `visit` change the tie and the node of each of those entries, in the order that they leave.
    fn each_equal(&mut self, mut visit: impl FnMut(&mut u32, &mut u32)) {
        if self.is_small {
            self.dial.each_mut(self.level, &mut visit);
        } else {
            self.radix.each_mut(self.level, &mut visit);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_at_both_ends_of_the_range_leave_in_order() {
        let (mut sorted, mut account) = (Sorted::new(true), Account::new(u64::MAX));
        for key in [u64::MAX - 3, 2, u64::MAX] {
            sorted.reserve(1, &mut account).unwrap();
            if !sorted.takes(key) {
                sorted.admit(key, &mut account).unwrap();
            }
            sorted.push(Entry {
                key,
                tie: 0,
                node: 0,
            });
        }
        let keys = std::iter::from_fn(|| sorted.pop().map(|entry| entry.key));
        assert_eq!(Vec::from_iter(keys), [2, u64::MAX - 3, u64::MAX]);
    }
}
