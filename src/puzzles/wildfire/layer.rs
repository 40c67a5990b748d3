//! One bit for each cell.

use bitvec::prelude::*;

const WORD: usize = usize::BITS as usize;

/// The words of a `BitVec`. Runs of bits go through bitvec, by [`Layer::bits`].
/// The inner loops read single bits straight from the words, which spares them
/// bitvec's allowance for a slice that starts in mid-word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Layer(Vec<usize>);

impl Layer {
    pub(super) fn clear(len: usize) -> Layer {
        bitvec![0; len].into()
    }

    /// All the bits, and clear ones up to the end of the last word.
    pub(super) fn bits(&self) -> &BitSlice {
        self.0.view_bits()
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
}

impl From<BitVec> for Layer {
    fn from(mut bits: BitVec) -> Layer {
        bits.set_uninitialized(false);
        Layer(bits.into_vec())
    }
}
