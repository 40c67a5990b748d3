//! The Pareto filter: of each group of comparable paths, those that no other covers.
//!
//! Paths are known by their owner's numbers, and the owner compares them. A dominance key can be
//! neither sent nor cloned, so a group is stored under its key's hash, and its members tell whether it
//! is the right one.

use smallvec::{SmallVec, smallvec};

use super::hashing;
use super::table::{HASHED, Table};
use crate::runtime::{Account, Halt};

/// The paths of one group, oldest first.
type Front = SmallVec<[u32; 4]>;

/// The number of a front, or the hash under which to begin one.
pub(crate) type Group = Result<u32, u64>;

pub(crate) struct Pareto {
    fronts: Table<u64, Front>,
}

impl Pareto {
    pub(crate) fn new(account: &Account) -> Self {
        Self {
            fronts: Table::new(account),
        }
    }

    /// Starts loading the slot that [`Self::group`] reads first.
    #[inline]
    pub(crate) fn prefetch(&self, hash: u64) {
        self.fronts.prefetch(HASHED, hashing::hash(&hash));
    }

    /// The group of the key with this `hash`. `has_key` says whether a path has that key.
    #[inline]
    pub(crate) fn group(&self, mut hash: u64, has_key: impl Fn(u32) -> bool) -> Group {
        loop {
            let front = self.fronts.position(HASHED, &hash).ok_or(hash)?;
            if has_key(self.fronts[front as usize].1[0]) {
                return Ok(front);
            }
            hash = hash.wrapping_add(1);
        }
    }

    #[inline]
    pub(crate) fn members(&self, group: Group) -> &[u32] {
        group.map_or(&[], |front| &self.fronts[front as usize].1)
    }

    /// Makes sure that the next [`Self::enter`] into `group` cannot meet a limit.
    pub(crate) fn reserve(&mut self, group: Group) -> Result<(), Halt> {
        let Ok(front) = group else {
            return self.fronts.reserve(HASHED, 1);
        };
        let members = &self.fronts[front as usize].1;
        if members.len() == members.capacity() {
            let (len, bytes) = (members.len(), growth(members));
            self.fronts.account().charge(bytes)?;
            self.fronts[front as usize].1.reserve_exact(len);
        }
        Ok(())
    }

    /// Puts `path` in the place of the `beaten` members, which are in the front's order. Call
    /// [`Self::reserve`] first.
    pub(crate) fn enter(
        &mut self,
        group: Group,
        path: u32,
        mut beaten: &[u32],
    ) -> Result<(), Halt> {
        match group {
            Err(hash) => _ = self.fronts.add(HASHED, hash, smallvec![path])?,
            Ok(front) => {
                let members = &mut self.fronts[front as usize].1;
                if !beaten.is_empty() {
                    members.retain(|old| {
                        beaten.first() != Some(old) || beaten.split_off_first().is_none()
                    });
                }
                members.push(path);
            }
        }
        Ok(())
    }

    /// Forgets all paths, and keeps their memory.
    pub(crate) fn clear(&mut self) {
        let spilled = self.fronts.iter().filter(|(_, front)| front.spilled());
        let bytes = spilled.map(|(_, front)| block(front.capacity())).sum();
        self.fronts.account().refund(bytes);
        self.fronts.forget(self.fronts.len());
    }
}

/// What doubling a full front takes on the heap.
fn growth(front: &Front) -> u64 {
    block(2 * front.len())
        - if front.spilled() {
            block(front.len())
        } else {
            0
        }
}

fn block(members: usize) -> u64 {
    (members * size_of::<u32>() + 16) as u64
}
