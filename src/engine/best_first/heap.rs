//! A priority queue that stays in the cache however much it holds.
//!
//! Only the greatest items are in a binary heap. The rest wait in unsorted bins, and a bin is split
//! at its median when its turn comes. Most items of a search never get that far.

use std::collections::BinaryHeap;
use std::mem::take;

use crate::runtime::{Budget, Limit};

/// The size at which the heap is split.
const NEAR: usize = 2048;

/// Items up to `greatest`, and above those of the bin before.
struct Bin<T> {
    greatest: T,
    items: Vec<T>,
}

pub(crate) struct Heap<T> {
    /// Empty only if there are no bins.
    near: BinaryHeap<T>,
    bins: Vec<Bin<T>>,
}

impl<T: Ord + Clone> Heap<T> {
    pub(crate) fn new() -> Self {
        Self {
            near: BinaryHeap::new(),
            bins: Vec::new(),
        }
    }

    pub(crate) fn holds_fewer_than(&self, count: usize) -> bool {
        self.bins.is_empty() && self.near.len() < count
    }

    #[inline(always)]
    pub(crate) fn peek(&self) -> Option<&T> {
        self.near.peek()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        self.near
            .iter()
            .chain(self.bins.iter().flat_map(|bin| &bin.items))
    }

    #[inline]
    pub(crate) fn push(&mut self, item: T, budget: &Budget) -> Result<(), Limit> {
        if self.near.len() == self.near.capacity() {
            self.make_room(budget)?;
        }
        let at = self.bins.partition_point(|bin| bin.greatest < item);
        match self.bins.get_mut(at) {
            Some(bin) => budget.push(&mut bin.items, item)?,
            None => self.near.push(item),
        }
        Ok(())
    }

    #[cold]
    fn make_room(&mut self, budget: &Budget) -> Result<(), Limit> {
        let mut items = take(&mut self.near).into_vec();
        self.split(&mut items, budget);
        let grown = budget.reserve(&mut items, 32);
        self.near = items.into();
        grown
    }

    #[inline]
    pub(crate) fn pop(&mut self, budget: &Budget) -> Option<T> {
        let greatest = self.near.pop();
        if self.near.is_empty()
            && let Some(Bin { mut items, .. }) = self.bins.pop()
        {
            self.split(&mut items, budget);
            budget.free(std::mem::replace(&mut self.near, items.into()).into_vec());
        }
        greatest
    }

    /// Leaves the lesser half of `items` in a new bin until few are left. Without the memory for
    /// that, the heap is merely slower.
    fn split(&mut self, items: &mut Vec<T>, budget: &Budget) {
        while items.len() >= NEAR {
            let (half, mut greater) = (items.len() / 2, Vec::new());
            if budget.reserve(&mut self.bins, 1).is_err()
                || budget.reserve(&mut greater, items.len() - half).is_err()
            {
                return;
            }
            let greatest = items.select_nth_unstable(half - 1).1.clone();
            greater.extend(items.drain(half..));
            self.bins.push(Bin {
                greatest,
                items: std::mem::replace(items, greater),
            });
        }
    }
}
