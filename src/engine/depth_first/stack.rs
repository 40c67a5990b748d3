//! A list that pays for its capacity, and for what its states own on the heap.

use std::ops::{Deref, DerefMut};

use crate::runtime::{Account, Limit};

/// It derefs to its items. Call [`Self::reserve_for`] before adding any.
pub(super) struct Stack<T> {
    items: Vec<T>,
    /// The most items that it has paid for. A stack soon grows again, so it takes no refunds.
    paid: usize,
    account: Account,
}

impl<T> Stack<T> {
    pub(super) fn new(account: &Account) -> Self {
        Self {
            items: Vec::new(),
            paid: 0,
            account: account.open(),
        }
    }

    /// Reserves capacity for `more` items, each of which owns about `owned` bytes.
    #[inline(always)]
    pub(super) fn reserve_for(&mut self, more: usize, owned: u64) -> Result<(), Limit> {
        self.account.reserve(&mut self.items, more)?;
        let needed = self.items.len() + more;
        if owned > 0 && needed > self.paid {
            self.account.charge((needed - self.paid) as u64 * owned)?;
            self.paid = needed;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn add(&mut self, item: T, owned: u64) -> Result<(), Limit> {
        self.reserve_for(1, owned)?;
        self.items.push(item);
        Ok(())
    }
}

impl<T> Deref for Stack<T> {
    type Target = Vec<T>;

    #[inline(always)]
    fn deref(&self) -> &Vec<T> {
        &self.items
    }
}

impl<T> DerefMut for Stack<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.items
    }
}
