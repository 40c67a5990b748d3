//! The open list. The order in which paths leave it is all that tells A*, weighted A*, branch and
//! bound and Bellman-Ford apart.
//!
//! It holds values as keys, of which the least is the best, so it is compiled only once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::take;

use super::radix::RadixHeap;
use crate::problem::{Arithmetic, Objective};
use crate::runtime::{Budget, Limit};

/// A node's claim to be expanded. It lapses when the node is closed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct OpenEntry {
    /// The key of `f`.
    pub(super) key: u64,
    /// Among equal keys the least goes first.
    pub(super) tie: u32,
    pub(super) node: u32,
}

impl OpenEntry {
    #[inline(always)]
    pub(super) fn rank(&self) -> u128 {
        u128::from(self.key) << 64 | u128::from(self.tie)
    }
}

#[inline(always)]
pub(super) fn key_of<O: Objective>(value: O::Value) -> u64 {
    if O::MAXIMISE {
        !value.to_order_key()
    } else {
        value.to_order_key()
    }
}

/// Whether no other value has the key of `value`.
#[inline(always)]
pub(super) fn has_own_key<V: Arithmetic>(value: V) -> bool {
    size_of::<V>() <= 8 || value.to_f64().abs() < (1u64 << 53) as f64
}

/// No value with this key is better than the one returned.
#[inline(always)]
pub(super) fn value_of<O: Objective>(key: u64) -> O::Value {
    let decode = |key: u64| O::Value::from_order_key(if O::MAXIMISE { !key } else { key });
    if has_own_key(decode(key)) {
        decode(key)
    } else {
        decode(key - 1)
    }
}

/// Sorts roughly as `value` does.
#[inline(always)]
pub(super) fn tie_of<O: Objective>(value: O::Value) -> u32 {
    if size_of::<O::Value>() <= 4 && !O::Value::FLOAT && !O::MAXIMISE {
        value.to_order_key() as u32
    } else {
        (value.to_f64().to_order_key() >> 32) as u32
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    /// Least `f` first. Gains that nothing bounds go before all others, oldest first.
    Best,
    /// Least `g + weight * h` first.
    Weighted(f64),
    /// Oldest first.
    Breadth,
    /// Newest first, and of one state's children the most promising.
    Depth,
}

pub(super) struct OpenList {
    pub(super) order: Order,
    /// Under `Best`, the greatest key that has been the least in the list.
    pub(super) level: Option<u64>,
    radix: RadixHeap,
    /// Entries with a priority of their own.
    heap: BinaryHeap<Reverse<(u64, u32, OpenEntry)>>,
    /// A queue from `mark` on, or under `Depth` a stack that is sorted up to `mark`.
    line: Vec<OpenEntry>,
    mark: usize,
}

impl OpenList {
    #[inline]
    pub(super) fn new(order: Order) -> Self {
        Self {
            order,
            level: None,
            radix: RadixHeap::new(Vec::new()),
            heap: BinaryHeap::new(),
            line: Vec::new(),
            mark: 0,
        }
    }

    /// Adds the `entry` of a path with the value `g` and the heuristic `h`.
    #[inline(always)]
    pub(super) fn push(
        &mut self,
        entry: OpenEntry,
        unbounded: bool,
        (g, h): (f64, f64),
        budget: &Budget,
    ) -> Result<(), Limit> {
        let OpenEntry { key, tie, node } = entry;
        match self.order {
            Order::Best if unbounded => budget.push(&mut self.line, entry),
            Order::Best if self.level.is_none_or(|level| entry.key >= level) => {
                self.radix.push(entry, budget)
            }
            // Only an inconsistent heuristic gives a key below the level. All such paths have to be
            // expanded, and taking them as Dijkstra would reopens none (Martelli's algorithm B).
            Order::Best => self.push_with(g.abs(), key, tie, node, budget),
            Order::Weighted(weight) => self.push_with(g + weight * h, key, tie, node, budget),
            Order::Breadth | Order::Depth => budget.push(&mut self.line, entry),
        }
    }

    /// Adds an entry whose key is bounded, and not below the level.
    #[inline(always)]
    pub(super) fn push_in_order(&mut self, entry: OpenEntry, budget: &Budget) -> Result<(), Limit> {
        self.radix.push(entry, budget)
    }

    /// It takes the fields, since an entry that is passed by address stalls the common case.
    fn push_with(
        &mut self,
        priority: f64,
        key: u64,
        tie: u32,
        node: u32,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let entry = OpenEntry { key, tie, node };
        if self.heap.len() == self.heap.capacity() {
            let mut list = take(&mut self.heap).into_vec();
            let grown = budget.reserve(&mut list, 1);
            self.heap = list.into();
            grown?;
        }
        self.heap
            .push(Reverse((priority.to_order_key(), entry.tie, entry)));
        Ok(())
    }

    /// Readies [`Self::pop_sorted`], once [`Self::pop_unsorted`] has nothing.
    #[inline(always)]
    pub(super) fn settle(&mut self, budget: &Budget) -> Result<(), Limit> {
        self.radix.settle(budget)
    }

    /// The entry of the least key, unless that is `cutoff` or more.
    #[inline(always)]
    pub(super) fn pop_sorted(&mut self, cutoff: u64) -> Option<OpenEntry> {
        let entry = self.radix.pop()?;
        self.level = Some(entry.key);
        (entry.key < cutoff || cutoff == u64::MAX).then_some(entry)
    }

    /// Whether some entries go before the sorted ones.
    #[inline(always)]
    pub(super) fn has_unsorted(&self) -> bool {
        !(self.line.is_empty() && self.heap.is_empty())
    }

    /// The next of them whose key is below `cutoff`.
    pub(super) fn pop_unsorted(&mut self, cutoff: u64) -> Option<OpenEntry> {
        loop {
            let entry = self.pop_line().or_else(|| Some(self.heap.pop()?.0.2))?;
            if entry.key < cutoff || cutoff == u64::MAX {
                return Some(entry);
            }
        }
    }

    #[inline]
    fn pop_line(&mut self) -> Option<OpenEntry> {
        if self.order == Order::Depth {
            self.line[self.mark..].sort_unstable_by(|a, b| b.cmp(a));
            self.mark = self.line.len().saturating_sub(1);
            return self.line.pop();
        }
        let entry = *self.line.get(self.mark)?;
        self.serve(1);
        Some(entry)
    }

    /// Straight after popping an entry of this key, whether another may as well be expanded with it.
    #[inline(always)]
    pub(super) fn has_peer(&self, key: u64) -> bool {
        if self.level == Some(key) {
            self.radix.has_equal(key)
        } else {
            matches!(self.order, Order::Best | Order::Breadth) && !self.line.is_empty()
        }
    }

    /// Up to `most` such entries: on the level the best last, and otherwise the oldest first.
    pub(super) fn peers(&self, key: u64, most: usize) -> &[OpenEntry] {
        if self.level == Some(key) {
            return self.radix.equals(key, most);
        }
        let waiting = &self.line[self.mark..];
        &waiting[..most.min(waiting.len())]
    }

    /// Removes the `count` entries that [`Self::peers`] has shown.
    pub(super) fn discard_peers(&mut self, key: u64, count: usize) {
        if self.level == Some(key) {
            self.radix.discard(count);
        } else {
            self.serve(count);
        }
    }

    /// Moves the head of the queue on.
    fn serve(&mut self, count: usize) {
        self.mark += count;
        if 2 * self.mark > self.line.len() {
            self.line.drain(..take(&mut self.mark));
        }
    }

    /// Goes on in the order `Best`. The entries of `unbounded` key stay in line.
    #[cold]
    pub(super) fn sort(&mut self, unbounded: Option<u64>, budget: &Budget) -> Result<(), Limit> {
        let mut entries = Vec::new();
        budget.reserve(&mut entries, self.line.len() + self.heap.len())?;
        let served = take(&mut self.mark);
        if self.order != Order::Depth {
            self.line.drain(..served);
        }
        entries.extend(
            self.line
                .extract_if(.., |entry| Some(entry.key) != unbounded),
        );
        entries.extend(self.heap.drain().map(|item| item.0.2));
        (self.order, self.radix) = (Order::Best, RadixHeap::new(entries));
        Ok(())
    }

    /// Forgets all entries and the level, and goes on with these.
    pub(super) fn restart(&mut self, entries: Vec<OpenEntry>, budget: &Budget) {
        self.heap.clear();
        self.level = None;
        std::mem::replace(&mut self.radix, RadixHeap::new(entries)).free(budget);
    }

    /// No solution through an entry, or through `batch`, has a lesser key than this.
    pub(super) fn least_key(&self, batch: u64) -> Option<u64> {
        let served = match self.order {
            Order::Best => return self.level,
            Order::Depth => 0,
            _ => self.mark,
        };
        let waiting = self.line[served..]
            .iter()
            .chain(self.heap.iter().map(|item| &item.0.2));
        Some(waiting.fold(batch, |least, entry| least.min(entry.key)))
    }
}
