//! Hints that start a fetch from memory before its result is needed.

use std::hash::{Hash, Hasher};

pub(crate) const LINE: usize = 64;
/// How many items ahead a loop prefetches. A processor drops most of a longer burst.
pub(crate) const AHEAD: usize = 16;

/// Starts loading `items[at]` into the cache. `at` may be out of bounds.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], at: usize) {
    // An empty list points to no mapped page, so each hint would cost a walk of the page tables.
    if items.is_empty() {
        return;
    }
    let _address = items.as_ptr().wrapping_add(at);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch of any address is only a hint.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch of any address is only a hint, and writes nothing.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _address, options(nostack, readonly, preserves_flags));
    }
}

/// Starts loading what `state` owns on the heap: its `Hash` knows where that is.
#[inline(always)]
pub(crate) fn prefetch_owned<S: Hash>(state: &S) {
    struct Fetcher;

    impl Hasher for Fetcher {
        #[inline(always)]
        fn write(&mut self, bytes: &[u8]) {
            prefetch(bytes, 0);
        }
        #[inline(always)]
        fn write_usize(&mut self, _length: usize) {}
        fn finish(&self) -> u64 {
            0
        }
    }

    state.hash(&mut Fetcher);
}
