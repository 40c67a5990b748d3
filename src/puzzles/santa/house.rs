//! The rules: what a house needs, and what each delivery takes.

use std::fmt;

/// The people of one house.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct House {
    /// How many get coal, which takes 3 elves 5 seconds.
    pub naughty: u32,
    /// How many get a present, which takes 2 elves 4 seconds.
    pub nice: u32,
}

impl House {
    /// A house with that many people of each kind.
    pub const fn new(naughty: u32, nice: u32) -> Self {
        House { naughty, nice }
    }

    pub(super) fn is_empty(self) -> bool {
        self == House::new(0, 0)
    }

    pub(super) fn waiting_for(self, gift: Gift) -> u64 {
        match gift {
            Gift::Coal => self.naughty.into(),
            Gift::Present => self.nice.into(),
        }
    }

    /// Who is left after that many deliveries of `gift`, or as many as needed.
    pub(super) fn after(self, gift: Gift, deliveries: u64) -> House {
        let left = self.waiting_for(gift).saturating_sub(deliveries) as u32;
        match gift {
            Gift::Coal => House::new(left, self.nice),
            Gift::Present => House::new(self.naughty, left),
        }
    }

    /// Whether there are enough elves for each kind of delivery needed here.
    pub(super) fn is_possible(self, elves: u32) -> bool {
        (self.naughty == 0 || elves >= 3) && (self.nice == 0 || elves >= 2)
    }

    /// The elves that it takes to serve everyone at once.
    pub(super) fn elves_at_once(self) -> u64 {
        3 * u64::from(self.naughty) + 2 * u64::from(self.nice)
    }

    /// The work in the house, as elves times seconds.
    pub(super) fn elf_seconds(self) -> u64 {
        15 * u64::from(self.naughty) + 8 * u64::from(self.nice)
    }
}

/// As on a map: `naughty*nice`.
impl fmt::Display for House {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}*{}", self.naughty, self.nice)
    }
}

/// A house to be served by so many elves within so many seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Task {
    pub house: House,
    pub elves: u32,
    pub seconds: u64,
}

/// The deliveries that begin in one second. Both numbers may be 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Batch {
    /// How many deliveries of coal begin.
    pub coal: u32,
    /// How many deliveries of a present begin.
    pub presents: u32,
}

/// A kind of delivery.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gift {
    Coal,
    Present,
}

impl Gift {
    pub fn other(self) -> Gift {
        match self {
            Gift::Coal => Gift::Present,
            Gift::Present => Gift::Coal,
        }
    }

    pub fn elves(self) -> u64 {
        match self {
            Gift::Coal => 3,
            Gift::Present => 2,
        }
    }

    pub fn seconds(self) -> u64 {
        match self {
            Gift::Coal => 5,
            Gift::Present => 4,
        }
    }
}
