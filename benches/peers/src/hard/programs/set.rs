//! Sets that are a few words wide, with nothing on the heap.

/// A set of numbers below `64 * WORDS`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Set<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Set<WORDS> {
    pub fn below(count: usize) -> Self {
        (0..count).fold(Self([0; WORDS]), Self::toggled)
    }

    #[inline]
    pub fn toggled(mut self, member: usize) -> Self {
        self.0[member / 64] ^= 1 << (member % 64);
        self
    }

    #[inline]
    pub fn contains(&self, member: usize) -> bool {
        self.0[member / 64] >> (member % 64) & 1 == 1
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0 == [0; WORDS]
    }

    #[inline]
    pub fn members(self) -> impl Iterator<Item = usize> {
        let (mut word, mut rest) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while rest == 0 {
                word += 1;
                rest = *self.0.get(word)?;
            }
            let member = 64 * word + rest.trailing_zeros() as usize;
            rest &= rest - 1;
            Some(member)
        })
    }
}
