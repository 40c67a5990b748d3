//! The one byte budget that every growing collection asks first.

use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Limit;
use super::heap::{HeapScale, prefer_huge_pages, release_free_memory};

/// Until a search holds this much, its lists double.
const SMALL: u64 = 16 << 20;
/// Without a limit, so do lists of these sizes. An allocator copies them to grow them, and moves larger
/// ones by their pages.
const COPIED: std::ops::Range<usize> = 1 << 20..32 << 20;

/// Counts the bytes that a search holds. Threads share it.
#[derive(Debug)]
pub(crate) struct Budget {
    pub(crate) limit: u64,
    used: AtomicU64,
    /// How much of what is used belongs to other loops than the one running.
    pub(crate) aside: u64,
    peak: AtomicU64,
    /// What lists have left behind as they grew, since the allocator last gave any of it back.
    outgrown: AtomicU64,
    pub(super) scale: HeapScale,
}

impl Budget {
    #[inline]
    pub(crate) fn new(limit: u64) -> Self {
        Self {
            limit,
            used: AtomicU64::new(0),
            aside: 0,
            peak: AtomicU64::new(0),
            outgrown: AtomicU64::new(0),
            scale: HeapScale::new(),
        }
    }

    /// The bytes that the running loop holds.
    #[inline]
    pub(crate) fn used(&self) -> u64 {
        self.used.load(Relaxed).saturating_sub(self.aside)
    }

    #[inline]
    pub(crate) fn peak(&self) -> u64 {
        self.peak.load(Relaxed)
    }

    /// Takes `bytes` from the budget, or nothing if they do not fit.
    #[inline]
    pub(crate) fn charge(&self, bytes: u64) -> Result<(), Limit> {
        if bytes == 0 {
            return Ok(());
        }
        let fits = |used: u64| used.checked_add(bytes).filter(|&total| total <= self.limit);
        let before = self
            .used
            .fetch_update(Relaxed, Relaxed, fits)
            .map_err(|_| Limit::Memory)?;
        self.peak.fetch_max(before + bytes, Relaxed);
        Ok(())
    }

    #[inline]
    pub(crate) fn refund(&self, bytes: u64) {
        if bytes > 0 {
            // A state's heap size is only estimated, so a refund may exceed its charge.
            let _ = self
                .used
                .fetch_update(Relaxed, Relaxed, |used| Some(used.saturating_sub(bytes)));
        }
    }

    /// The heap memory that `state` owns, as far as is known.
    #[inline]
    pub(crate) fn owned_by<S: Hash>(&self, state: &S) -> u64 {
        self.scale.owned_by(state)
    }

    pub(super) fn weigh<P: crate::Problem>(
        &self,
        problem: &P,
        state: &P::State,
        watch: &super::Watch,
    ) {
        if const { std::mem::needs_drop::<P::State>() }
            && self.scale.is_due(self.used(), self.limit)
        {
            self.scale
                .weigh(problem, state, (self.used(), self.limit), watch);
        }
    }

    /// Takes back all but `bytes`, after the holder of the rest has been dropped.
    pub(crate) fn refund_down_to(&self, bytes: u64) {
        self.used.fetch_min(self.aside + bytes, Relaxed);
        self.note_outgrown(self.limit / 2);
    }

    /// Makes room for `more` items, or leaves `list` as it was.
    #[inline(always)]
    pub(crate) fn reserve<T>(&self, list: &mut Vec<T>, more: usize) -> Result<(), Limit> {
        if list.capacity() - list.len() >= more {
            Ok(())
        } else {
            self.grow(list, more)
        }
    }

    #[inline(always)]
    pub(crate) fn push<T>(&self, list: &mut Vec<T>, item: T) -> Result<(), Limit> {
        self.reserve(list, 1)?;
        list.push(item);
        Ok(())
    }

    /// Drops `list`, whose room came from this budget.
    pub(crate) fn free<T>(&self, list: Vec<T>) {
        self.refund((list.capacity() * size_of::<T>()) as u64);
    }

    #[cold]
    fn grow<T>(&self, list: &mut Vec<T>, more: usize) -> Result<(), Limit> {
        let (old, size) = (list.capacity(), size_of::<T>());
        let new = self.charge_growth(old, list.len().saturating_add(more), size)?;
        let grown = list.try_reserve_exact(new - list.len()).is_ok();
        prefer_huge_pages(list.as_ptr().addr(), list.capacity() * size);
        self.settle_growth(if grown { old } else { new } * size, grown)
    }

    /// Chooses a list's new capacity, and charges for all of it: both blocks exist while the items
    /// move.
    fn charge_growth(&self, old: usize, needed: usize, size: usize) -> Result<usize, Limit> {
        let used = self.used.load(Relaxed);
        let is_copied = self.limit == u64::MAX && COPIED.contains(&(old * size));
        let step = if is_copied || used < SMALL.min(self.limit / 8) {
            old.max(256 / size.max(8))
        } else {
            // Doubling would leave a quarter of a large search's memory unused, on average.
            let fitting =
                (self.limit.saturating_sub(used) / size.max(1) as u64).saturating_sub(old as u64);
            fitting.clamp(old as u64 / 32, old as u64 / 5 + 8) as usize
        };
        let new = (old + step).max(needed);
        self.charge((new as u64).saturating_mul(size as u64))?;
        Ok(new)
    }

    fn settle_growth(&self, freed: usize, grown: bool) -> Result<(), Limit> {
        self.refund(freed as u64);
        self.note_outgrown(freed as u64);
        if grown { Ok(()) } else { Err(Limit::Memory) }
    }

    /// The allocator keeps freed blocks resident, which near the limit would carry the process past it.
    pub(crate) fn note_outgrown(&self, bytes: u64) {
        if self.limit < u64::MAX
            && self.peak() > (self.limit / 2).max(1 << 20)
            && self
                .outgrown
                .fetch_add(bytes, Relaxed)
                .saturating_add(bytes)
                > self.limit / 32
        {
            self.outgrown.store(0, Relaxed);
            release_free_memory();
        }
    }
}
