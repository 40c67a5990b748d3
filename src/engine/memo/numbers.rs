//! Whole numbers of any size, each in one word.
//!
//! A number below 2^63 is itself. A larger one is that bit and a place in a shared list, which holds
//! how many digits it has and then those, in base 2^32. So no stored number has a heap block of its own.

use num_bigint::BigUint;

use crate::runtime::{Account, Limit};

/// A word that is no number.
pub(super) const PENDING: u64 = u64::MAX;
const LARGE: u64 = 1 << 63;

/// A sum in the making: a word, and the addends that did not fit it.
pub(super) type Total = (u64, BigUint);

pub(super) struct Numbers {
    digits: Vec<u32>,
    /// A stored number is unpacked into this, which spares it an allocation.
    unpacked: BigUint,
    account: Account,
}

impl Numbers {
    pub(super) fn new(account: Account) -> Self {
        Self {
            digits: Vec::new(),
            unpacked: BigUint::ZERO,
            account,
        }
    }

    #[inline]
    pub(super) fn add(&mut self, (word, rest): &mut Total, number: u64) {
        match word.saturating_add(number) {
            sum if sum < LARGE || *word == 0 => *word = sum,
            _ => *rest += self.value(number),
        }
    }

    #[inline]
    pub(super) fn finish(&mut self, (word, rest): Total) -> Result<u64, Limit> {
        if rest.bits() == 0 {
            return Ok(word);
        }
        let (sum, place) = (rest + self.value(word), self.digits.len());
        let digits = sum.iter_u32_digits();
        self.account.reserve(&mut self.digits, 1 + digits.len())?;
        self.digits.push(digits.len() as u32);
        self.digits.extend(digits);
        Ok(LARGE + place as u64)
    }

    pub(super) fn value(&mut self, number: u64) -> &BigUint {
        let halves = [number as u32, (number >> 32) as u32];
        self.unpacked
            .assign_from_slice(match number.checked_sub(LARGE) {
                Some(place) => {
                    let stored = &self.digits[place as usize..];
                    &stored[1..=stored[0] as usize]
                }
                None => &halves,
            });
        &self.unpacked
    }
}
