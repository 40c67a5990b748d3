//! A cache of whole states, which grows up to the memory limit and then replaces entries.
//!
//! A bucket has two entries: the one that took the most work, and the newest.

use std::hash::Hash;
use std::num::NonZeroU8;

use crate::index::{hash, prefetch};
use crate::runtime::{Account, prefer_huge_pages};

struct Entry<K, T, N> {
    state: K,
    /// The logarithm of the expansions that it took.
    work: NonZeroU8,
    /// Kept apart from the payload, where it fills what would be padding.
    note: N,
    payload: T,
}

type Bucket<K, T, N> = [Option<Entry<K, T, N>>; 2];

pub(super) struct Transpositions<K, T, N> {
    buckets: Vec<Bucket<K, T, N>>,
    /// A byte of each entry's hash. They fit the cache, so a look-up that fails need not wait for
    /// memory, and Connect Four runs 1.5 times as fast.
    tags: Vec<[u8; 2]>,
    pub(super) len: usize,
    /// How many more states arrive before it tries to grow.
    countdown: usize,
    /// Where to evict next, when states own too much on the heap.
    hand: usize,
    held: u64,
    account: Account,
}

impl<K: Eq + Hash, T: Copy, N: Copy> Transpositions<K, T, N> {
    pub(super) fn new(account: &Account) -> Self {
        Self {
            buckets: Vec::new(),
            tags: Vec::new(),
            len: 0,
            countdown: 0,
            hand: 0,
            held: 0,
            account: account.open(),
        }
    }

    #[inline]
    fn home(&self, key: u64) -> usize {
        ((u128::from(key) * self.buckets.len() as u128) >> 64) as usize
    }

    #[inline]
    pub(super) fn prefetch(&self, key: u64) {
        let (entries, first) = (self.buckets.as_flattened(), 2 * self.home(key));
        prefetch(&self.tags, first / 2);
        prefetch(entries, first);

        prefetch(entries, first + 2);
    }

    /// The payload and the note of the state that `is_it` accepts, and whose hash is `key`.
    #[inline]
    pub(super) fn get(&self, key: u64, is_it: impl Fn(&K) -> bool) -> Option<(T, N)> {
        let home = self.home(key);
        if !self.tags.get(home)?.contains(&(key as u8)) {
            return None;
        }
        let mut entries = self.buckets[home].iter().flatten();
        let entry = entries.find(|entry| is_it(&entry.state))?;
        Some((entry.payload, entry.note))
    }

    #[inline]
    pub(super) fn put(&mut self, key: u64, state: K, (payload, note): (T, N), work: u64) {
        if self.countdown == 0 {
            self.grow();
        }
        self.countdown -= 1;
        let owned = self.account.owned_by(&state);
        if self.buckets.is_empty() || owned > 0 && !self.make_room(owned) {
            return;
        }
        self.len += 1;
        let work = NonZeroU8::MIN.saturating_add((work | 1).ilog2() as u8);
        self.place(
            key,
            Entry {
                state,
                work,
                note,
                payload,
            },
        );
    }

    #[inline]
    fn place(&mut self, key: u64, entry: Entry<K, T, N>) {
        let home = self.home(key);
        let ([dear, new], tags) = (&mut self.buckets[home], &mut self.tags[home]);
        let evicted = match dear {
            Some(old) if old.state == entry.state => dear.replace(entry),
            Some(old) if old.work > entry.work => {
                tags[1] = key as u8;
                new.replace(entry)
            }
            _ => {
                *tags = [key as u8, tags[0]];
                std::mem::replace(new, dear.replace(entry))
            }
        };
        self.forget(evicted);
    }

    #[inline]
    fn forget(&mut self, entry: Option<Entry<K, T, N>>) {
        if let Some(entry) = entry {
            let owned = self.account.owned_by(&entry.state).min(self.held);
            self.account.refund(owned);
            self.held -= owned;
            self.len -= 1;
        }
    }

    /// The bytes that it may still take. The path needs room to grow.
    fn spare(&self) -> u64 {
        let (used, limit) = (self.account.used(), self.account.limit());
        (limit - limit / 32).saturating_sub(used + 2 * (used - self.held))
    }

    fn charge(&mut self, bytes: u64) -> bool {
        let fits = bytes <= self.spare() && self.account.charge(bytes).is_ok();
        self.held += if fits { bytes } else { 0 };
        fits
    }

    fn make_room(&mut self, bytes: u64) -> bool {
        while !self.charge(bytes) {
            if self.len == 0 {
                return false;
            }
            self.hand = (self.hand + 1) % (2 * self.buckets.len());
            let evicted = self.buckets.as_flattened_mut()[self.hand].take();
            self.forget(evicted);
        }
        true
    }

    #[cold]
    fn grow(&mut self) {
        let (old, size) = (
            self.buckets.len(),
            size_of::<Bucket<K, T, N>>() + size_of::<[u8; 2]>(),
        );
        self.countdown = old / 8 + 16;
        // Half of what is spare is left for the heap, if states use it.
        let each = size << u32::from(std::mem::needs_drop::<K>());
        let wanted = if old < 1 << 16 { 3 * old + 16 } else { old };
        let more = (wanted as u64).min(self.spare() / each as u64) as usize;
        if self.len < old || more <= old / 16 || !self.charge((more * size) as u64) {
            return;
        }
        if self.buckets.try_reserve_exact(more).is_err()
            || self.tags.try_reserve_exact(more).is_err()
        {
            return;
        }
        prefer_huge_pages(
            self.buckets.as_ptr().addr(),
            (old + more) * size_of::<Bucket<K, T, N>>(),
        );
        self.tags.resize(old + more, [0; 2]);
        self.buckets.resize_with(old + more, Bucket::default);
        // No home moves down, so from the top each entry moves once.
        for at in (0..old).rev() {
            for entry in std::mem::take(&mut self.buckets[at]).into_iter().flatten() {
                self.place(hash(&entry.state), entry);
            }
        }
    }
}
