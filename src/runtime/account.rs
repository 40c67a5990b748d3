//! The memory that a search holds: charged before each growth, and refunded on drop.

use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::free_memory::free_memory;
use super::heap::{
    HUGE, HeapScale, keep_small_heaps, prefer_huge_pages, release_free_memory, whole_huge_pages,
};
use super::limit::Limit;

/// Until a search holds this much, its lists double.
const SMALL: u64 = 16 << 20;
/// A search that holds this much is worth asking the system what is free.
const LARGE: u64 = 32 << 20;

/// The totals of all the accounts of one search.
#[derive(Debug)]
struct Ledger {
    limit: AtomicU64,
    used: AtomicU64,
    peak: AtomicU64,
    /// The system is known to have this much to give.
    backed: AtomicU64,
    /// What lists have left behind, since the allocator last gave any of it back.
    outgrown: AtomicU64,
    scale: HeapScale,
}

/// What one table or loop holds of a search's memory limit. Put it after the fields that it pays for,
/// so that they are freed first.
#[derive(Debug)]
pub(crate) struct Account {
    ledger: Arc<Ledger>,
    held: u64,
}

impl Account {
    /// The first account of a search.
    pub(crate) fn new(limit: u64) -> Self {
        let ledger = Arc::new(Ledger {
            limit: limit.into(),
            used: 0.into(),
            peak: 0.into(),
            backed: LARGE.into(),
            outgrown: 0.into(),
            scale: HeapScale::new(),
        });
        Self { ledger, held: 0 }
    }

    /// Another account of the same search.
    #[inline]
    pub(crate) fn open(&self) -> Self {
        Self {
            ledger: self.ledger.clone(),
            held: 0,
        }
    }

    /// The search's limit, or `u64::MAX`.
    #[inline]
    pub(crate) fn limit(&self) -> u64 {
        self.ledger.limit.load(Relaxed)
    }

    #[inline]
    pub(super) fn set_limit(&self, bytes: u64) {
        self.ledger.limit.store(bytes, Relaxed);
    }

    /// What all of the search's accounts hold.
    #[inline]
    pub(crate) fn used(&self) -> u64 {
        self.ledger.used.load(Relaxed)
    }

    #[inline]
    pub(crate) fn peak(&self) -> u64 {
        self.ledger.peak.load(Relaxed)
    }

    #[inline]
    pub(crate) fn scale(&self) -> &HeapScale {
        &self.ledger.scale
    }

    /// The heap memory that `state` owns, as far as is known.
    #[inline]
    pub(crate) fn owned_by<S: Hash>(&self, state: &S) -> u64 {
        self.ledger.scale.owned_by(state)
    }

    /// Takes `bytes`, or nothing if they do not fit.
    #[inline]
    pub(crate) fn charge(&mut self, bytes: u64) -> Result<(), Limit> {
        if bytes > 0 {
            self.ledger.charge(bytes)?;
            self.held += bytes;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn refund(&mut self, bytes: u64) {
        // What a state owns is only estimated, so a refund may exceed its charge.
        let bytes = bytes.min(self.held);
        if bytes > 0 {
            self.held -= bytes;
            self.ledger.refund(bytes);
        }
    }

    /// Reserves capacity for `more` items, or leaves `list` as it was.
    #[inline]
    pub(crate) fn reserve<T>(&mut self, list: &mut Vec<T>, more: usize) -> Result<(), Limit> {
        if list.capacity() - list.len() >= more {
            Ok(())
        } else {
            self.grow(list, more)
        }
    }

    #[inline]
    pub(crate) fn push<T>(&mut self, list: &mut Vec<T>, item: T) -> Result<(), Limit> {
        self.reserve(list, 1)?;
        list.push(item);
        Ok(())
    }

    /// Makes `list` into `len` copies of `item`. Nothing moves, so only the growth is charged. After a
    /// limit, `list` is as it was.
    #[inline]
    pub(crate) fn refill<T: Clone>(
        &mut self,
        list: &mut Vec<T>,
        len: usize,
        item: T,
    ) -> Result<(), Limit> {
        self.renew(list, len).map(|()| list.resize(len, item))
    }

    /// The same, but leaves `list` empty, with room for `len` items.
    #[inline]
    pub(crate) fn renew<T>(&mut self, list: &mut Vec<T>, len: usize) -> Result<(), Limit> {
        let capacity = self.rounded(len, len, size_of::<T>());
        let more =
            (capacity.saturating_sub(list.capacity()) as u64).saturating_mul(size_of::<T>() as u64);
        self.charge(more)?;
        if list
            .try_reserve_exact(capacity.saturating_sub(list.len()))
            .is_err()
        {
            self.refund(more);
            return Err(Limit::Memory);
        }
        prefer_huge_pages(list.as_ptr().addr(), capacity * size_of::<T>());
        list.clear();
        Ok(())
    }

    /// Drops `list`, whose capacity came from this account.
    pub(crate) fn free<T>(&mut self, list: Vec<T>) {
        let bytes = list.capacity() * size_of::<T>();
        drop(list);
        self.refund(bytes as u64);
    }

    #[cold]
    fn grow<T>(&mut self, list: &mut Vec<T>, more: usize) -> Result<(), Limit> {
        let (old, needed) = (list.capacity(), list.len().saturating_add(more));
        self.resize(old, needed, size_of::<T>(), &mut |new| {
            list.try_reserve_exact(new - list.len()).ok()?;
            Some(list.as_ptr().addr())
        })
    }

    /// `allocate` gives a list a new capacity, and returns its address. Both blocks are charged for while
    /// the items move.
    // Not generic, so that it is compiled once and not for each type of item.
    fn resize(
        &mut self,
        old: usize,
        needed: usize,
        size: usize,
        allocate: &mut dyn FnMut(usize) -> Option<usize>,
    ) -> Result<(), Limit> {
        let new = self.rounded(needed, old + self.step(old, size), size);
        let bytes = (new as u64).saturating_mul(size as u64);
        self.charge(bytes)?;
        if bytes >= 1 << 16 {
            keep_small_heaps();
        }
        let Some(address) = allocate(new) else {
            self.refund(bytes);
            return Err(Limit::Memory);
        };
        prefer_huge_pages(address, new * size);
        self.refund((old * size) as u64);
        Ok(())
    }

    /// A capacity of at least `needed` items of this `size`, and about as many as are `wanted`.
    fn rounded(&self, needed: usize, wanted: usize, size: usize) -> usize {
        let wanted = wanted.max(needed);
        let is_far_from_limit =
            |&bytes: &usize| (bytes as u64) < self.limit().saturating_sub(self.used()) / 4;
        match wanted.checked_mul(size).filter(is_far_from_limit) {
            Some(bytes @ HUGE..) => whole_huge_pages(needed * size, bytes) / size,
            _ => wanted,
        }
    }

    /// How many items a list of this capacity grows by.
    fn step(&self, old: usize, size: usize) -> usize {
        let (used, limit) = (self.used(), self.limit());
        if used < SMALL.min(limit / 8) {
            old.max(8)
        } else {
            // Doubling would leave a quarter of a large search's memory unused, on average.
            let fitting = (limit.saturating_sub(used) / size as u64).saturating_sub(old as u64);
            fitting.clamp(old as u64 / 32, old as u64 / 5 + 8) as usize
        }
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.refund(self.held);
    }
}

impl Ledger {
    fn charge(&self, bytes: u64) -> Result<(), Limit> {
        let limit = self.limit.load(Relaxed);
        let wanted = self.used.load(Relaxed).saturating_add(bytes);
        if wanted > self.backed.load(Relaxed) && wanted <= limit {
            self.ask_system(bytes)?;
        }
        let fits = |used: u64| used.checked_add(bytes).filter(|&total| total <= limit);
        let before = self.used.fetch_update(Relaxed, Relaxed, fits);
        let total = before.map_err(|_| Limit::Memory)? + bytes;
        // Of two threads that race here, the lower total may stand. That is not worth a second lock.
        if total > self.peak.load(Relaxed) {
            self.peak.store(total, Relaxed);
        }
        Ok(())
    }

    /// Refuses `bytes` if the system is about to run out. Others take memory too, so the answer holds
    /// for only a part of what is free.
    #[cold]
    fn ask_system(&self, bytes: u64) -> Result<(), Limit> {
        let used = self.used.load(Relaxed);
        // For lists that are not yet filled, for what states own unseen, and for the path.
        let margin = used / 8 + LARGE;
        let free = free_memory().unwrap_or(u64::MAX);
        let spare = free.checked_sub(margin.saturating_add(bytes));
        let step = (spare.ok_or(Limit::Memory)? / 8).max(1 << 20);
        let backed = used.saturating_add(bytes).saturating_add(step);
        self.backed.store(backed, Relaxed);
        Ok(())
    }

    fn refund(&self, bytes: u64) {
        self.used.fetch_sub(bytes, Relaxed);
        // The allocator keeps freed blocks resident, which near the limit would carry the process past it.
        let limit = self.limit.load(Relaxed);
        if self.peak.load(Relaxed) > (limit / 2).max(1 << 20)
            && bytes >= 1 << 12
            && self.outgrown.fetch_add(bytes, Relaxed) + bytes > limit / 32
        {
            self.outgrown.store(0, Relaxed);
            release_free_memory();
        }
    }
}
