//! Dial's buckets: a linked stack for each of the next 64 keys.
//!
//! It serves small whole costs, for as long as its links fit the cache. A small search is slower on the
//! radix heap, which has more to set up and more to mispredict.

use super::radix::Entry;
use crate::runtime::{Account, Limit, threshold};

const BUCKETS: u64 = 64;
/// The first number of links, which the allocator is quick with.
const FIRST: usize = threshold(84, 2);
const END: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Link {
    tie: u32,
    node: u32,
    /// While the link is unused, this counts from the next link, so that new ones need only be zeroed.
    below: u32,
}

pub(super) struct Dial {
    links: Vec<Link>,
    tops: [u32; BUCKETS as usize],
    /// The top of the stack of unused links, and how many they are.
    free: u32,
    spare: usize,
    /// Which buckets hold something.
    used: u64,
    /// No key is less than this.
    pub(super) base: u64,
}

impl Dial {
    #[inline]
    pub(super) fn new() -> Self {
        Self {
            links: Vec::new(),
            tops: [END; BUCKETS as usize],
            free: 0,
            spare: 0,
            used: 0,
            base: 0,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.links.len() - self.spare
    }

    /// How many entries it has room for, with those that it holds.
    pub(super) fn capacity(&self) -> usize {
        self.links.len()
    }

    #[inline(always)]
    pub(super) fn has_room(&self, more: usize) -> bool {
        more <= self.spare
    }

    /// Makes room for `more` entries.
    pub(super) fn grow(&mut self, more: usize, account: &mut Account) -> Result<(), Limit> {
        let old = self.links.len();
        let more = more.max(old).max(FIRST);
        u32::try_from(old + more).map_err(|_| Limit::States)?;
        account.reserve(&mut self.links, more)?;
        self.links.resize(old + more, Link::default());
        self.spare += more;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn takes(&self, key: u64) -> bool {
        key >= self.base && key - self.base < BUCKETS
    }

    /// There must be room, and a bucket that [takes](Self::takes) the key.
    #[inline(always)]
    pub(super) fn push(&mut self, Entry { key, tie, node }: Entry) {
        let at = self.free;
        let below = std::mem::replace(&mut self.tops[(key % BUCKETS) as usize], at);
        let unused = std::mem::replace(&mut self.links[at as usize], Link { tie, node, below });
        self.free = unused.below.wrapping_add(at + 1);
        self.used |= 1 << (key % BUCKETS);
        self.spare -= 1;
    }

    /// The newest entry of the least key.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<Entry> {
        let ahead = self.used.rotate_right(self.base as u32);
        self.base += u64::from(std::num::NonZero::new(ahead)?.trailing_zeros());
        Some(self.pop_base())
    }

    #[inline(always)]
    fn pop_base(&mut self) -> Entry {
        let (key, top) = (self.base, &mut self.tops[(self.base % BUCKETS) as usize]);
        let link = &mut self.links[*top as usize];
        let Link { tie, node, below } = *link;
        (link.below, self.free, *top) = (self.free.wrapping_sub(*top + 1), *top, below);
        self.used ^= u64::from(below == END) << (key % BUCKETS);
        self.spare += 1;
        Entry { key, tie, node }
    }

    /// Whether another entry has `key`, which was the last one popped.
    #[inline(always)]
    pub(super) fn has(&self, key: u64) -> bool {
        key == self.base && self.used >> (key % BUCKETS) & 1 == 1
    }

    /// Pops those entries, and adds their nodes to `nodes` until that has `most`.
    pub(super) fn pop_many(&mut self, key: u64, most: usize, nodes: &mut Vec<u32>) {
        while self.has(key) && nodes.len() < most {
            nodes.push(self.pop_base().node);
        }
    }

    pub(super) fn each_mut(&mut self, key: u64, mut visit: impl FnMut(&mut u32, &mut u32)) {
        let mut at = self.tops[(key % BUCKETS) as usize];
        while let Some(link) = self.links.get_mut(at as usize) {
            visit(&mut link.tie, &mut link.node);
            at = link.below;
        }
    }

    pub(super) fn free(&mut self, account: &mut Account) {
        account.free(std::mem::replace(self, Self::new()).links);
    }
}
