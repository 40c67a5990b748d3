//! The open list. The order in which paths leave it is all that tells A*, weighted A*, greedy search,
//! branch and bound and Bellman-Ford apart.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::mem::take;

use super::radix::Entry;
use super::sorted::Sorted;
use crate::runtime::{Account, Limit};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    /// Least `f` first. Gains that nothing bounds go before all others, oldest first.
    Best,
    /// Least `g + weight * h` first.
    Weighted(f64),
    /// Least guide first, and of equal ones the oldest.
    Greedy,
    /// Oldest first.
    Breadth,
    /// Newest first, and of one state's children the most promising.
    Depth,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Prioritised {
    priority: u64,
    entry: Entry,
}

impl Prioritised {
    /// One number, which compares without a branch.
    #[inline]
    fn place(self) -> u128 {
        let Entry { tie, node, .. } = self.entry;
        u128::from(self.priority) << 64 | u128::from(tie) << 32 | u128::from(node)
    }
}

/// The greatest leaves first.
impl Ord for Prioritised {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.place().cmp(&self.place())
    }
}

impl PartialOrd for Prioritised {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

pub(super) struct OpenList {
    pub(super) order: Order,
    pub(super) sorted: Sorted,
    /// Entries with a priority of their own. The first of the newest waits outside, since a dive takes it
    /// next.
    heap: BinaryHeap<Prioritised>,
    newest: Option<Prioritised>,
    /// A queue from `mark` on, or under `Depth` a stack that is sorted up to `mark`.
    line: Vec<Entry>,
    mark: usize,
    pub(super) account: Account,
}

impl OpenList {
    /// It `is_small` if its keys may well be few and close together.
    #[inline]
    pub(super) fn new(order: Order, is_small: bool, account: &Account) -> Self {
        Self {
            order,
            sorted: Sorted::new(is_small),
            heap: BinaryHeap::new(),
            newest: None,
            line: Vec::new(),
            mark: 0,
            account: account.open(),
        }
    }

    /// Whether all entries leave in the order of their keys.
    #[inline(always)]
    pub(super) fn is_sorted(&self) -> bool {
        matches!(self.order, Order::Best)
    }

    /// Makes room for `more` entries, which [may be](Self::push_unsorted) `unbounded`.
    #[inline(always)]
    pub(super) fn reserve(&mut self, more: usize, unbounded: bool) -> Result<(), Limit> {
        if unbounded || !self.is_sorted() {
            self.reserve_unsorted(more)?;
        }
        if self.is_sorted() {
            self.sorted.reserve(more, &mut self.account)?;
        }
        Ok(())
    }

    /// The same for a whole search.
    pub(super) fn presize(&mut self, more: usize, unbounded: bool) -> Result<(), Limit> {
        if unbounded || !self.is_sorted() {
            self.reserve_unsorted(more)?;
        }
        if self.is_sorted() {
            self.sorted.presize(more, &mut self.account)?;
        }
        Ok(())
    }

    #[inline]
    fn reserve_unsorted(&mut self, more: usize) -> Result<(), Limit> {
        if !matches!(self.order, Order::Weighted(_) | Order::Greedy) {
            self.account.reserve(&mut self.line, more)
        } else if self.heap.capacity() - self.heap.len() < more {
            self.grow_heap(more)
        } else {
            Ok(())
        }
    }

    fn grow_heap(&mut self, more: usize) -> Result<(), Limit> {
        let mut list = take(&mut self.heap).into_vec();
        let grown = self.account.reserve(&mut list, more);
        self.heap = list.into();
        grown
    }

    /// Adds an entry under another order, or one whose gain nothing bounds.
    pub(super) fn push_unsorted(&mut self, entry: Entry, priority: u64) {
        let entry = match self.order {
            Order::Weighted(_) => entry,
            Order::Greedy => Entry { tie: 0, ..entry },
            _ => return self.line.push(entry),
        };
        let new = Prioritised { priority, entry };
        if let Some(old) = self.newest.replace(new) {
            self.newest = Some(old.max(new));
            self.heap.push(old.min(new));
        }
    }

    fn pop_prioritised(&mut self) -> Option<Prioritised> {
        let Some(newest) = self.newest.take() else {
            return self.heap.pop();
        };
        match self.heap.peek_mut() {
            Some(mut top) if *top > newest => Some(std::mem::replace(&mut *top, newest)),
            _ => Some(newest),
        }
    }

    /// The next entry that goes before the sorted ones.
    pub(super) fn pop_unsorted(&mut self) -> Option<Entry> {
        if self.order == Order::Depth {
            self.line[self.mark..].sort_unstable_by(|a, b| b.cmp(a));
            self.mark = self.line.len().saturating_sub(1);
            return self.line.pop();
        }
        let Some(&entry) = self.line.get(self.mark) else {
            return self.pop_prioritised().map(|next| next.entry);
        };
        self.mark += 1;
        if 2 * self.mark > self.line.len() {
            self.line.drain(..take(&mut self.mark));
        }
        Some(entry)
    }

    /// Whether the next entry waits in a queue, where a batch leaves the order as it is.
    #[inline]
    pub(super) fn has_queue(&self) -> bool {
        !self.line.is_empty() && self.order != Order::Depth
    }

    /// The priority of the next entry that has one.
    pub(super) fn next_priority(&self) -> Option<u64> {
        self.heap
            .peek()
            .max(self.newest.as_ref())
            .map(|next| next.priority)
    }

    /// Goes on in the order `Best` or `Breadth`, with each entry as `rekey` makes it. Under `Best`, those
    /// with the key `unbounded` stay in line.
    #[cold]
    pub(super) fn reorder(
        &mut self,
        order: Order,
        unbounded: Option<u64>,
        rekey: &dyn Fn(Entry) -> Entry,
    ) -> Result<(), Limit> {
        let mut new = Self::new(order, false, &self.account);
        new.reserve(
            self.sorted.len() + self.heap.len() + 1 + self.line.len(),
            unbounded.is_some(),
        )?;
        while let Some(entry) = self.pop_unsorted().or_else(|| self.sorted.pop()).map(rekey) {
            if new.is_sorted() && Some(entry.key) != unbounded {
                new.sorted.push(entry);
            } else {
                new.push_unsorted(entry, 0);
            }
        }
        *self = new;
        Ok(())
    }

    /// No solution through an entry, or through a node that left with the key `closed`, has a lesser key.
    pub(super) fn least_key(&self, closed: u64) -> u64 {
        let served = match self.order {
            Order::Best => return self.sorted.level,
            Order::Depth => 0,
            _ => self.mark,
        };
        let line = self.line[served..].iter().map(|entry| entry.key);
        line.chain(
            self.heap
                .iter()
                .chain(&self.newest)
                .map(|item| item.entry.key),
        )
        .fold(closed, u64::min)
    }
}
