//! A word as a record of small numbers.

use super::word::Word;

/// A run of bits that holds one number inside a larger word.
///
/// ```
/// use statesearch::bits::Field;
///
/// const HOUR: Field = Field::new(0, 5);
/// const MINUTE: Field = HOUR.then(6);
///
/// let time = MINUTE.set(HOUR.set(0_u16, 23), 59);
/// assert_eq!(time, 0b111011_10111);
/// assert_eq!((HOUR.get(time), MINUTE.get(time)), (23, 59));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    shift: u32,
    width: u32,
}

impl Field {
    /// The `width` bits that start at bit `shift`.
    ///
    /// # Panics
    ///
    /// Unless the field is 1 to 64 bits wide and lies within 128 bits.
    #[inline]
    pub const fn new(shift: u32, width: u32) -> Self {
        assert!(
            1 <= width && width <= 64 && shift <= 128 - width,
            "a field is 1 to 64 bits wide and lies within 128 bits"
        );
        Field { shift, width }
    }

    /// The `width` bits just above this field. Panics as [`Field::new`] does.
    #[inline]
    #[must_use]
    pub const fn then(self, width: u32) -> Self {
        Field::new(self.shift + self.width, width)
    }

    /// The largest number that the field holds.
    #[inline]
    pub const fn max(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    /// The number in this field of `word`.
    #[inline]
    pub fn get<W: Word>(self, word: W) -> u64 {
        (word.widen() >> self.shift) as u64 & self.max()
    }

    /// `word` with `value` in this field.
    ///
    /// # Panics
    ///
    /// If the value does not fit the field, or the field does not fit the
    /// word. Dropping bits instead would merge different states in silence.
    #[inline]
    #[must_use]
    pub fn set<W: Word>(self, word: W, value: u64) -> W {
        assert!(value <= self.max(), "the value does not fit its field");
        assert!(
            self.shift + self.width <= W::WIDTH,
            "the field does not fit its word"
        );
        let others = word.widen() & !(u128::from(self.max()) << self.shift);
        W::truncate(others | u128::from(value) << self.shift)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn setting_a_field_leaves_its_neighbours_alone() {
        let field = Field::new(60, 64);
        let word = field.set(u128::MAX, 0);
        assert_eq!(word, 0xf << 124 | ((1 << 60) - 1));
        assert_eq!(field.get(field.set(word, u64::MAX - 1)), u64::MAX - 1);
    }

    #[test]
    #[should_panic(expected = "does not fit its field")]
    fn a_value_that_is_too_large_is_not_truncated() {
        let _ = Field::new(0, 3).set(0_u8, 8);
    }

    #[test]
    #[should_panic(expected = "does not fit its word")]
    fn a_field_past_the_end_of_the_word_is_not_dropped() {
        let _ = Field::new(6, 3).set(0_u8, 1);
    }
}
