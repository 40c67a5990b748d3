//! A Bloom filter of the closed list, which spares a deep search most of its look-ups there.

use super::segment::Segment;
use crate::runtime::{Halt, Watch};

/// Each state sets four bits of one word.
pub(super) struct Filter {
    words: Vec<u64>,
    /// How many layers it holds.
    layers: u64,
}

impl Filter {
    pub(super) fn new(bytes: u64) -> Self {
        Self {
            words: vec![0; (bytes / 8) as usize],
            layers: 0,
        }
    }

    pub(super) fn bytes(&self) -> u64 {
        self.words.len() as u64 * 8
    }

    /// The top of the hash picks the word, so a sorted segment fills the words in order.
    fn bits(&self, hash: u64) -> (usize, u64) {
        let word = (u128::from(hash) * self.words.len() as u128) >> 64;
        let mask = (0..4).fold(0, |mask, i| mask | 1 << (hash >> (6 * i) & 63));
        (word as usize, mask)
    }

    pub(super) fn may_contain(&self, hash: u64) -> bool {
        let (word, mask) = self.bits(hash);
        self.words[word] & mask == mask
    }

    /// Adds the layers of `segments` that it lacks.
    pub(super) fn update(&mut self, segments: &[Segment], watch: &Watch) -> Result<(), Halt> {
        for segment in segments {
            let (shape, span) = (segment.layout.shape, segment.span);
            if span.last >= self.layers {
                segment.reader().scan(0..span.records, watch, |records| {
                    for record in records.chunks_exact(shape.size) {
                        let (word, mask) = self.bits(shape.hash(record));
                        self.words[word] |= mask;
                    }
                    Ok(())
                })?;
                self.layers = span.last + 1;
            }
        }
        Ok(())
    }
}
