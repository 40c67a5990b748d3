//! The memory that states own on the heap.
//!
//! The bytes that a state hashes tell how its size varies, but not what its containers add. So a
//! search that has grown weighs some real states now and then, by asking the allocator what dropping
//! them frees, and scales the hashed bytes by the result.

use std::hash::{Hash, Hasher};
use std::mem::needs_drop;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::watch::Watch;
use super::workers::lock;
use crate::problem::{Problem, Successors};

/// A scale of 1.
const ONE: u64 = 16;

#[derive(Debug)]
pub(crate) struct HeapScale {
    factor: AtomicU64,
    /// The bytes in use at the last weighing.
    weighed_at: AtomicU64,
    readings: Mutex<Vec<u64>>,
}

impl HeapScale {
    #[inline]
    pub(super) fn new() -> Self {
        Self {
            factor: ONE.into(),
            weighed_at: 0.into(),
            readings: Mutex::default(),
        }
    }

    #[inline]
    pub(super) fn owned_by<S: Hash>(&self, state: &S) -> u64 {
        if !needs_drop::<S>() {
            return 0;
        }
        hashed_bytes(state) * self.factor.load(Relaxed) / ONE
    }

    /// Whether a search that holds `used` of its `limit` should weigh states. It does so as it grows,
    /// and once it has dropped most of what it held, since its next states may be unlike the last.
    #[inline]
    pub(crate) fn is_due(&self, used: u64, limit: u64) -> bool {
        let last = self.weighed_at.load(Relaxed);
        used > (limit / 128).clamp(1 << 16, 16 << 20)
            && !(last / 8..=last + last / 4).contains(&used)
    }

    /// Weighs the successors of `state`.
    #[cold]
    pub(crate) fn weigh<P: Problem>(
        &self,
        problem: &P,
        state: &P::State,
        (used, limit): (u64, u64),
        watch: &Watch,
    ) {
        // The search's other threads wait here, or their allocations would be weighed too.
        let mut readings = lock(&self.readings);
        let (mut list, mut samples, mut hashed) = (Successors::<P>::new(), Vec::new(), 0);
        // Enough that the few blocks which the allocator caches do not matter.
        for _ in 0..128 {
            if !self.is_due(used, limit) || watch.poll().is_err() {
                return;
            }
            problem.successors(state, &mut list);
            while let Some((_, next, _)) = list.pop() {
                hashed += hashed_bytes(&next);
                samples.push(problem.canonical(next));
            }
            if samples.len() >= 128 || hashed > limit / 256 || hashed == 0 {
                break;
            }
        }
        if hashed > 0 {
            let before = allocated();
            samples.clear();
            let freed = before.wrapping_sub(allocated()).max(0) as u64;
            if used < self.weighed_at.load(Relaxed) {
                readings.clear();
            }
            readings.push((freed * ONE).div_ceil(hashed).clamp(ONE, 64 * ONE));
            self.factor.store(recent_median(&readings), Relaxed);
            self.weighed_at.store(used, Relaxed);
        }
    }
}

/// A median, since the program's other threads disturb some readings.
fn recent_median(readings: &[u64]) -> u64 {
    let mut last = readings[readings.len().saturating_sub(5)..].to_vec();
    last.sort_unstable();
    last[last.len() / 2]
}

/// The bytes that `state` hashes, and a block's overhead, if it can own memory at all.
#[inline]
pub(crate) fn hashed_bytes<S: Hash>(state: &S) -> u64 {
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

    if !needs_drop::<S>() {
        return 0;
    }
    let mut counter = Counter(16);
    state.hash(&mut counter);
    counter.finish()
}

/// The bytes in use on the heap, modulo 2^32. Only glibc tells; elsewhere the scale stays 1.
fn allocated() -> i32 {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the call takes no arguments, and locks the allocator while it reads.
    return unsafe { libc::mallinfo() }.uordblks;
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    0
}

/// Has the allocator give its free pages back to the system.
pub(super) fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the call touches only blocks that are free, under the allocator's lock.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// glibc keeps up to twice the largest block that it has ever unmapped, and returns the rest of its free
/// memory to the system. So after one block of 1 MiB, a run of searches of some ten thousand states each no
/// longer spends a third of its time on page faults.
pub(super) fn keep_small_heaps() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        static ONCE: std::sync::Once = std::sync::Once::new();
        // SAFETY: the block is freed at once and never touched, and `free` accepts null.
        ONCE.call_once(|| unsafe { libc::free(std::hint::black_box(libc::malloc(1 << 20))) });
    }
}

const HUGE_PAGE: usize = 2 << 20;
/// A block of this many bytes is worth huge pages.
pub(super) const HUGE: usize = 3 << 20;

/// At least the bytes that are `needed` and about those `wanted`, such that with the allocator's header they
/// are whole huge pages. Linux aligns only such a block, and splits the pages of any other when it moves.
pub(super) fn whole_huge_pages(needed: usize, wanted: usize) -> usize {
    const HEADER: usize = 64;
    let pages = (needed + HEADER).div_ceil(HUGE_PAGE);
    pages.max((wanted + HUGE_PAGE / 2) / HUGE_PAGE) * HUGE_PAGE - HEADER
}

/// Asks for large pages under a large block, where random access misses the TLB at every turn.
pub(crate) fn prefer_huge_pages(_address: usize, bytes: usize) {
    if bytes >= HUGE {
        // From the start of the block's first page, or the mapping would split and could not grow in place.
        #[cfg(target_os = "linux")]
        // SAFETY: this advice changes no contents, and the kernel checks the range.
        unsafe {
            let before = _address % libc::sysconf(libc::_SC_PAGESIZE).max(1) as usize;
            libc::madvise(
                (_address - before) as _,
                before + bytes,
                libc::MADV_HUGEPAGE,
            );
        }
    }
}
