//! A list that pays for itself. Buffers change hands and threads, so each has its own account.

use std::ops::{Deref, DerefMut};

use crate::runtime::{Account, Context, Limit};

/// Only these methods may make it grow.
#[derive(Default)]
pub(super) struct Buffer<T = u8> {
    items: Vec<T>,
    account: Option<Account>,
}

impl<T: Copy + Default> Buffer<T> {
    pub(super) fn with_capacity(capacity: usize, cx: &Context) -> Result<Self, Limit> {
        let mut buffer = Self::default();
        buffer.reserve(capacity, cx).map(|()| buffer)
    }

    pub(super) fn zeros(len: usize, cx: &Context) -> Result<Self, Limit> {
        let mut buffer = Self::with_capacity(len, cx)?;
        buffer.resize(len, T::default());
        Ok(buffer)
    }

    #[inline]
    pub(super) fn append(&mut self, items: &[T], cx: &Context) -> Result<(), Limit> {
        if self.capacity() - self.len() < items.len() {
            self.reserve(items.len(), cx)?;
        }
        self.extend_from_slice(items);
        Ok(())
    }

    #[cold]
    pub(super) fn reserve(&mut self, more: usize, cx: &Context) -> Result<(), Limit> {
        let account = self.account.get_or_insert_with(|| cx.account.open());
        account.reserve(&mut self.items, more)
    }
}

impl<T> Deref for Buffer<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.items
    }
}

impl<T> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.items
    }
}
