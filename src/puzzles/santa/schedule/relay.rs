//! A schedule with one elf to spare, when one gift is rare.
//!
//! Seven elves make three pairs and a spare. If the time is no multiple of 4,
//! each pair ends with seconds to waste, unless it takes some coal on the way,
//! and for coal it needs the spare. So the spare goes from pair to pair:
//!
//! ```text
//! pair 1  C----P---P---P---P---
//! pair 2  P---P---C----P---P---
//! pair 3  P---P---P---P---C----
//! spare   C----...C----...C----
//! ```
//!
//! Trios on coal do the same, taking two presents at a time with the spare. A
//! relay involves every elf over a long time, so no small core can contain it.

use super::booking::Booking;
use crate::puzzles::santa::house::{Gift, Task};

/// How many lengths of a relay are tried. More hardly ever help.
const TRIES: u64 = 4;

/// A spare elf, and the groups that it visits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Relay {
    /// What the groups deliver when they are on their own.
    common: Gift,
    groups: u64,
    seconds: u64,
}

impl Relay {
    /// The relays worth trying for `task`. Each leaves out a multiple of six
    /// elves, since there may not be time to visit every group.
    pub fn options(task: Task) -> impl Iterator<Item = Relay> {
        let (elves, seconds) = (u64::from(task.elves), task.seconds);
        let gifts = [Gift::Coal, Gift::Present].into_iter();
        let with_a_spare = gifts.filter(move |common| elves % common.elves() == 1);
        with_a_spare.flat_map(move |common| {
            let all = Relay {
                common,
                groups: elves / common.elves(),
                seconds,
            };
            let turn = all.turn() * common.other().seconds();
            let visits = seconds / turn.max(1).next_multiple_of(common.seconds());
            let groups_in_six = 6 / common.elves();
            let too_many = all.groups.saturating_sub(visits + 1) / groups_in_six;
            (too_many..too_many + TRIES).filter_map(move |sixes| {
                let groups = all.groups.checked_sub(sixes * groups_in_six)?;
                Some(Relay { groups, ..all })
            })
        })
    }

    pub fn elves(self) -> u64 {
        self.groups * self.common.elves() + 1
    }

    /// The rounds with the spare after which a group ends exactly on time.
    fn turn(self) -> u64 {
        let (round, rare_round) = (self.common.seconds(), self.common.other().seconds());
        let on_time = |rounds: &u64| rounds * rare_round % round == self.seconds % round;
        (0..round).find(on_time).expect("4 and 5 share no factor")
    }

    pub fn book(self, booking: &mut Booking) {
        let Relay {
            common,
            mut groups,
            seconds,
        } = self;
        let rare = common.other();
        let lanes = (common.elves() + 1) / rare.elves();
        let mut start = 0;
        while groups > 0 {
            let wanted = booking.unserved.waiting_for(rare).div_ceil(lanes);
            let possible = wanted.min(seconds.saturating_sub(start) / rare.seconds());
            // The last group to need the spare keeps it.
            let is_last = groups == 1 || self.turn() == 0;
            let rounds = if is_last {
                possible
            } else {
                possible.min(self.turn())
            };
            if rounds == 0 {
                break;
            }
            let end = start + rounds * rare.seconds();
            booking.book(common, 0, 1, start / common.seconds());
            booking.book(rare, start, lanes, rounds);
            booking.book(common, end, 1, (seconds - end) / common.seconds());
            start = end.next_multiple_of(common.seconds());
            groups -= 1;
        }
        booking.book(common, 0, groups, seconds / common.seconds());
    }
}
