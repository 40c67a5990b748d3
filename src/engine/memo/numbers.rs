//! Whole numbers of any size, each in one word.
//!
//! A number below 2^63 is itself. A larger one is that bit, how many digits it has in base 2^64, and
//! in the low 40 bits where they begin in a shared list. So no number has a heap block of its own.

use std::ops::Range;

use num_bigint::BigUint;

use crate::runtime::{Budget, Count, Limit};

const LARGE: u64 = 1 << 63;
const OFFSET_BITS: u32 = 40;

/// A sum in the making: a small part, and the addends from this place on.
#[derive(Clone, Copy)]
pub(super) struct Total {
    small: u64,
    first: usize,
}

/// Sums nest like calls: only the latest unfinished one can be added to.
#[derive(Default)]
pub(super) struct Numbers {
    digits: Vec<u64>,
    addends: Vec<u64>,
}

impl Numbers {
    #[inline(always)]
    pub(super) fn begin(&self, small: bool) -> Total {
        Total {
            small: small.into(),
            first: self.addends.len(),
        }
    }

    #[inline(always)]
    pub(super) fn add(
        &mut self,
        total: &mut Total,
        number: u64,
        budget: &Budget,
    ) -> Result<(), Limit> {
        match total.small.saturating_add(number) {
            sum @ ..LARGE => total.small = sum,
            _ => budget.push(&mut self.addends, number)?,
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn finish(&mut self, total: Total, budget: &Budget) -> Result<u64, Limit> {
        if self.addends.len() == total.first {
            Ok(total.small)
        } else {
            self.finish_large(total, budget)
        }
    }

    fn finish_large(
        &mut self,
        Total { small, first }: Total,
        budget: &Budget,
    ) -> Result<u64, Limit> {
        if let (0, &[only]) = (small, &self.addends[first..]) {
            self.addends.pop();
            return Ok(only);
        }
        let longest = self.addends[first..]
            .iter()
            .map(|&number| span(number).len())
            .fold(1, usize::max);
        let offset = self.digits.len();
        budget.reserve(&mut self.digits, longest + 1)?;
        let mut carry = u128::from(small);
        for place in 0..longest {
            for &number in &self.addends[first..] {
                carry += u128::from(match span(number).nth(place) {
                    Some(at) => self.digits[at],
                    None if place == 0 => number,
                    None => 0,
                });
            }
            self.digits.push(carry as u64);
            carry >>= 64;
        }
        if carry > 0 {
            self.digits.push(carry as u64);
        }
        self.addends.truncate(first);
        Ok(LARGE | ((self.digits.len() - offset) as u64) << OFFSET_BITS | offset as u64)
    }

    pub(super) fn to_count(&self, number: u64) -> Count {
        if number < LARGE {
            return number.into();
        }
        let halves = self.digits[span(number)]
            .iter()
            .flat_map(|&digit| [digit as u32, (digit >> 32) as u32]);
        Count(BigUint::new(halves.collect()))
    }
}

/// Where the digits of `number` are, least first. A small number has none.
fn span(number: u64) -> Range<usize> {
    let fields = number.saturating_sub(LARGE);
    let offset = (fields & ((1 << OFFSET_BITS) - 1)) as usize;
    offset..offset + (fields >> OFFSET_BITS) as usize
}
