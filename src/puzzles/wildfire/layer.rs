//! One bit for each cell.

use std::collections::TryReserveError;
use std::ops::Range;

use bitvec::prelude::*;

pub(super) const WORD: usize = usize::BITS as usize;

/// The words of a `BitVec`. Long runs of bits go through bitvec, by [`Layer::bits`].
/// The inner loops work straight on the words, which spares them bitvec's
/// allowance for a slice that starts in mid-word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Layer(Vec<usize>);

impl Layer {
    pub(super) fn clear(len: usize) -> Layer {
        Layer(vec![0; len.div_ceil(WORD)])
    }

    pub(super) fn try_clear(len: usize) -> Result<Layer, TryReserveError> {
        let mut words = Vec::new();
        words.try_reserve_exact(len.div_ceil(WORD))?;
        words.resize(len.div_ceil(WORD), 0);
        Ok(Layer(words))
    }

    /// Drops the words past the first `len` bits.
    pub(super) fn truncate(&mut self, len: usize) {
        self.0.truncate(len.div_ceil(WORD));
        self.0.shrink_to_fit();
    }

    /// All the bits, and clear ones up to the end of the last word.
    pub(super) fn bits(&self) -> &BitSlice {
        self.0.view_bits()
    }

    pub(super) fn fill(&mut self, span: Range<usize>) {
        self.0.view_bits_mut::<Lsb0>()[span].fill(true);
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> bool {
        self.0[index / WORD] >> (index % WORD) & 1 == 1
    }

    /// Sets or clears a bit, and returns what it was.
    #[inline]
    pub(super) fn replace(&mut self, index: usize, value: bool) -> bool {
        let old = self.get(index);
        self.0[index / WORD] ^= usize::from(old != value) << (index % WORD);
        old
    }

    /// Sets the bits of `word`, with its lowest at `index`.
    #[inline]
    pub(super) fn insert(&mut self, index: usize, word: usize) {
        let (at, shift) = (index / WORD, index % WORD);
        self.0[at] |= word << shift;
        if let spill @ 1.. = word >> 1 >> (WORD - 1 - shift) {
            self.0[at + 1] |= spill;
        }
    }

    /// How many bits of `span` are set. It must not be empty.
    #[inline]
    pub(super) fn count(&self, span: Range<usize>) -> usize {
        let last = span.end - 1;
        let (head, tail) = (!0 << (span.start % WORD), !0 >> (WORD - 1 - last % WORD));
        let ones = |word: usize| word.count_ones() as usize;
        match &self.0[span.start / WORD..=last / WORD] {
            [only] => ones(only & head & tail),
            [first, between @ .., last] => {
                let between: usize = between.iter().copied().map(ones).sum();
                ones(first & head) + between + ones(last & tail)
            }
            [] => 0,
        }
    }
}
