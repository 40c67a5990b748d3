//! The one byte budget that every growing collection asks first.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Limit;

/// Counts the bytes that a search holds. Threads share it.
#[derive(Debug)]
pub(crate) struct Budget {
    pub(crate) limit: u64,
    used: AtomicU64,
    peak: AtomicU64,
}

impl Budget {
    #[inline]
    pub(crate) fn new(limit: u64) -> Self {
        Self {
            limit,
            used: AtomicU64::new(0),
            peak: AtomicU64::new(0),
        }
    }

    pub(crate) fn used(&self) -> u64 {
        self.used.load(Relaxed)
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

    /// Takes back everything, after its holder has been dropped.
    pub(crate) fn refund_all(&self) {
        self.used.store(0, Relaxed);
    }

    /// Makes room for `more` items, or leaves `list` as it was.
    #[inline]
    pub(crate) fn reserve<T>(&self, list: &mut Vec<T>, more: usize) -> Result<(), Limit> {
        if list.capacity() - list.len() >= more {
            Ok(())
        } else {
            self.grow(list, more)
        }
    }

    #[inline]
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
        let bytes = |items: usize| (items as u64).saturating_mul(size_of::<T>() as u64);
        let old = list.capacity();
        // Doubling would leave a quarter of a large search's memory unused, on average.
        let step = if bytes(old) < 4096 {
            old.max(8)
        } else {
            old / 5
        };
        let new = (old + step).max(list.len().saturating_add(more));
        // Both blocks exist while the items move.
        self.charge(bytes(new))?;
        let grown = list.try_reserve_exact(new - list.len());
        self.refund(bytes(if grown.is_ok() { old } else { new }));
        grown.map_err(|_| Limit::Memory)
    }
}

/// Roughly the heap memory that `state` owns: the bytes that it hashes, and a block's overhead.
#[inline]
pub(crate) fn heap_bytes<S: Hash>(state: &S) -> u64 {
    struct Counter(u64);

    impl Hasher for Counter {
        #[inline]
        fn write(&mut self, bytes: &[u8]) {
            self.0 += bytes.len() as u64;
        }
        fn finish(&self) -> u64 {
            self.0
        }
    }

    if !std::mem::needs_drop::<S>() {
        return 0;
    }
    let mut counter = Counter(16);
    state.hash(&mut counter);
    counter.finish()
}
