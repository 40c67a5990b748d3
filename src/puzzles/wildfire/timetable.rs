//! The second at which the player reaches each safe node.

use crate::{Limit, free_memory};

const PAGE: usize = 1024;

/// After each growth by this much, twice as much has to be free.
const STRIDE: u64 = 8 << 20;

/// The second of a node that is not safe.
pub(super) const NEVER: u32 = u32::MAX;

/// Four bytes a node, in pages that exist only where the player gets to.
#[derive(Clone, Debug)]
pub(super) struct Timetable {
    pages: Vec<Option<Box<[u32]>>>,
    bytes: u64,
    max_bytes: u64,
}

impl Timetable {
    pub(super) fn new(nodes: usize, max_bytes: u64) -> Timetable {
        Timetable {
            pages: vec![None; nodes.div_ceil(PAGE)],
            bytes: 0,
            max_bytes,
        }
    }

    #[inline]
    pub(super) fn get(&self, node: usize) -> u32 {
        (self.pages[node / PAGE].as_ref()).map_or(NEVER, |page| page[node % PAGE])
    }

    #[inline]
    pub(super) fn set(&mut self, node: usize, second: u32) -> Result<(), Limit> {
        match &mut self.pages[node / PAGE] {
            Some(page) => page[node % PAGE] = second,
            None => self.add_page(node / PAGE)?[node % PAGE] = second,
        }
        Ok(())
    }

    #[cold]
    fn add_page(&mut self, place: usize) -> Result<&mut [u32], Limit> {
        let mut page = Vec::new();
        self.bytes += size_of::<[u32; PAGE]>() as u64;
        let is_scarce = self.bytes.is_multiple_of(STRIDE)
            && free_memory().is_some_and(|free| free < 2 * STRIDE);
        if self.bytes > self.max_bytes || is_scarce || page.try_reserve_exact(PAGE).is_err() {
            return Err(Limit::Memory);
        }
        page.resize(PAGE, NEVER);
        Ok(self.pages[place].insert(page.into()))
    }
}
