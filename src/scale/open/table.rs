//! A set of records, small enough to stay in the processor's cache.
//!
//! It is a hash table with linear probing that is at most a quarter full. Whether a record is new
//! cannot be predicted, so no step branches on that: an empty slot points to a spare record, which
//! takes the writes that do not count.

use std::hint::{black_box, select_unpredictable};

use crate::index::hash;
use crate::runtime::{Context, Limit};
use crate::scale::buffer::Buffer;
use crate::scale::record::{Shape, specialise};

const SLOTS_PER_RECORD: usize = 4;

/// Records of distinct states, at the places from 1 to `len`.
pub(super) struct Table {
    shape: Shape,
    /// The most records that it may grow to, a power of two.
    most: usize,
    pub(super) len: usize,
    records: Buffer,
    /// Places, or 0 where there is none.
    slots: Buffer<u32>,
}

impl Table {
    pub(super) fn new(shape: Shape, most: usize) -> Self {
        Self {
            shape,
            most,
            len: 0,
            records: Buffer::default(),
            slots: Buffer::default(),
        }
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
        self.slots.fill(0);
    }

    #[inline(always)]
    pub(super) fn record(&self, place: usize, shape: Shape) -> &[u8] {
        &self.records[place * shape.size..][..shape.size]
    }

    /// Adds the new states in `batch`. A state keeps the parent with the least bytes, so the order
    /// of arrival never changes a path.
    pub(super) fn insert_all(&mut self, mut batch: &[u8], cx: &Context) -> Result<(), Limit> {
        while !batch.is_empty() {
            let free = self.slots.len() / SLOTS_PER_RECORD - self.len;
            let part;
            (part, batch) = batch.split_at(batch.len().min(free * self.shape.size));
            if free == 0 {
                self.grow(cx)?;
            }
            specialise!(self.shape, |shape| self.insert(part, shape));
        }
        Ok(())
    }

    /// Sets the flag in `known` at the place of each state that is also in `batch`, and perhaps at 0.
    pub(super) fn mark(&self, batch: &[u8], known: &mut [bool]) {
        let (slots, records) = (&self.slots[..], &self.records[..]);
        specialise!(
            self.shape,
            |shape| for record in batch.chunks_exact(shape.size) {
                known[slots[slot_of(record, slots, records, shape)] as usize] = true;
            }
        );
    }

    #[inline(always)]
    fn insert(&mut self, batch: &[u8], shape: Shape) {
        let (slots, records, mut len) = (&mut self.slots[..], &mut self.records[..], self.len);
        for record in batch.chunks_exact(shape.size) {
            let slot = slot_of(record, slots, records, shape);
            let known = slots[slot] as usize;
            len += usize::from(known == 0);
            let place = select_unpredictable(known == 0, len, known);
            slots[slot] = place as u32;
            let kept = &records[known * shape.size..][..shape.size];
            let has_parent = shape.size > shape.width;
            let is_better = has_parent && record[shape.width..] < kept[shape.width..];
            let place = select_unpredictable((known == 0) | is_better, place, 0);
            records[place * shape.size..][..shape.size].copy_from_slice(record);
        }
        self.len = len;
    }

    fn grow(&mut self, cx: &Context) -> Result<(), Limit> {
        if self.len >= self.most {
            return Err(Limit::Memory);
        }
        let (shape, capacity) = (self.shape, (2 * self.len).max(16).min(self.most));
        let old = std::mem::replace(self, Self::new(shape, self.most)).records;
        self.records = Buffer::zeros((capacity + 1) * shape.size, cx)?;
        self.slots = Buffer::zeros(capacity * SLOTS_PER_RECORD, cx)?;
        self.insert_all(old.get(shape.size..).unwrap_or_default(), cx)
    }
}

/// The slot that holds the state of `record`, or the empty one where it belongs.
#[inline(always)]
fn slot_of(record: &[u8], slots: &[u32], records: &[u8], shape: Shape) -> usize {
    let mut slot = hash(&record[..shape.width]) as usize;
    loop {
        slot &= slots.len() - 1;
        let place = slots[slot] as usize;
        let is_same = records[place * shape.size..][..shape.width] == record[..shape.width];
        // Left to itself, the compiler branches on each of the two.
        if black_box(is_same | (place == 0)) {
            return slot;
        }
        slot += 1;
    }
}
