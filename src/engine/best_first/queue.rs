//! The priority queue of best-first search: best key first, then lowest estimate, then newest.

use std::cmp::Ordering;

use super::OpenEntry;
use super::heap::Heap;
use crate::problem::{Arithmetic, Objective};
use crate::runtime::{Budget, Limit};

/// While the heap is smaller than this, it is cheaper than setting up shelves.
const SMALL_HEAP: usize = 64;

struct Entry<O: Objective> {
    key: O::Value,
    h: O::Value,
    g: O::Value,
    label: u32,
}

impl<O: Objective> Clone for Entry<O> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<O: Objective> Ord for Entry<O> {
    fn cmp(&self, other: &Self) -> Ordering {
        (other < self).cmp(&(self < other))
    }
}

impl<O: Objective> PartialOrd for Entry<O> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    // Heaps and selection call only these two, and are fastest if they do not branch.
    #[inline(always)]
    fn lt(&self, other: &Self) -> bool {
        let later = (other.h < self.h) | ((other.h == self.h) & (self.label < other.label));
        O::better(other.key, self.key) | ((other.key == self.key) & later)
    }

    #[inline(always)]
    fn le(&self, other: &Self) -> bool {
        !other.lt(self)
    }
}

impl<O: Objective> PartialEq for Entry<O> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<O: Objective> Eq for Entry<O> {}

impl<O: Objective> Entry<O> {
    #[inline]
    fn ticket(&self) -> OpenEntry<O::Value> {
        OpenEntry {
            label: self.label,
            g: self.g,
            h: Some(self.h),
        }
    }
}

pub(crate) struct Queue<O: Objective> {
    /// What the estimate is multiplied by in a key, unless that is 1.
    weight: Option<f64>,
    heap: Heap<Entry<O>>,
    /// Whole costs below 256 need no heap: `shelves[f][h]` is a stack of labels.
    shelves: Vec<Vec<Vec<u32>>>,
    shelved: usize,
    /// No shelf before this `(f, h)` holds a label.
    first: (usize, usize),
}

impl<O: Objective> Queue<O> {
    pub(crate) fn new(weight: Option<f64>) -> Self {
        Self {
            weight,
            heap: Heap::new(),
            shelves: Vec::new(),
            shelved: 0,
            first: (0, 0),
        }
    }

    /// Whether tickets leave in the order of their bounds.
    pub(crate) fn is_sorted(&self) -> bool {
        self.weight.is_none()
    }

    #[inline(always)]
    pub(crate) fn push(
        &mut self,
        label: u32,
        [g, h, f]: [O::Value; 3],
        budget: &Budget,
    ) -> Result<(), Limit> {
        if !O::MAXIMISE
            && self.is_sorted()
            && (!self.shelves.is_empty() || !self.heap.holds_fewer_than(SMALL_HEAP))
            && let (Some(f), Some(h)) = (f.to_byte(), h.to_byte())
        {
            return self.shelve(label, (f.into(), h.into()), budget);
        }
        let key = self.weight.map_or(f, |weight| {
            O::Value::from_f64(g.to_f64() + weight * h.to_f64())
        });
        self.heap.push(Entry { key, h, g, label }, budget)
    }

    #[inline(always)]
    fn shelve(&mut self, label: u32, (f, h): (usize, usize), budget: &Budget) -> Result<(), Limit> {
        let row = extended(&mut self.shelves, f, budget)?;
        budget.push(extended(row, h, budget)?, label)?;
        if self.shelved == 0 || (f, h) < self.first {
            self.first = (f, h);
        }
        self.shelved += 1;
        Ok(())
    }

    fn entry((f, h): (usize, usize), label: u32) -> Entry<O> {
        let value = |n: usize| O::Value::from_byte(n as u8);
        let (key, h, g) = (value(f), value(h), value(f - h));
        Entry { key, h, g, label }
    }

    /// The next entry from the shelves.
    #[inline(always)]
    fn top_shelved(&self) -> Option<Entry<O>> {
        let (f, h) = self.first;
        (self.shelved > 0).then(|| {
            self.shelves[f][h]
                .last()
                .map(|&label| Self::entry((f, h), label))
        })?
    }

    #[inline(always)]
    pub(crate) fn peek(&self) -> Option<OpenEntry<O::Value>> {
        self.top_shelved()
            .as_ref()
            .max(self.heap.peek())
            .map(Entry::ticket)
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self, budget: &Budget) -> Option<OpenEntry<O::Value>> {
        let shelved = self.top_shelved();
        if shelved.as_ref() <= self.heap.peek() {
            return self.heap.pop(budget).as_ref().map(Entry::ticket);
        }
        let (mut f, mut h) = self.first;
        self.shelves[f][h].pop();
        self.shelved -= 1;
        while self.shelved > 0 && self.shelves[f].get(h).is_none_or(Vec::is_empty) {
            h += 1;
            if h >= self.shelves[f].len() {
                self.shelves[f]
                    .drain(..)
                    .for_each(|shelf| budget.free(shelf));
                (f, h) = (f + 1, 0);
            }
        }
        self.first = (f, h);
        shelved.as_ref().map(Entry::ticket)
    }

    /// Some tickets, among them one with the best bound.
    pub(crate) fn leaders(&self) -> impl Iterator<Item = OpenEntry<O::Value>> {
        let unsorted = self
            .heap
            .iter()
            .take(if self.is_sorted() { 0 } else { usize::MAX });
        self.peek().into_iter().chain(unsorted.map(Entry::ticket))
    }
}

/// `list[at]`, after growing the list to have it.
#[inline(always)]
fn extended<'a, T: Default>(
    list: &'a mut Vec<T>,
    at: usize,
    budget: &Budget,
) -> Result<&'a mut T, Limit> {
    if at >= list.len() {
        budget.reserve(list, at + 1 - list.len())?;
        list.resize_with(at + 1, T::default);
    }
    Ok(&mut list[at])
}
