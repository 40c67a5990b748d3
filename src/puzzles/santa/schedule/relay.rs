//! A schedule for a crew with one elf to spare, when one gift is rare.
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
use crate::puzzles::santa::house::Gift;

/// Books a relay among groups that otherwise deliver the `common` gift. The
/// crew must have exactly one elf more than it takes to form them.
pub(super) fn book(common: Gift, elves: u64, seconds: u64, booking: &mut Booking) {
    let rare = common.other();
    let lanes = (common.elves() + 1) / rare.elves();
    // The rounds with the spare after which a group ends exactly on time.
    let ends_on_time =
        |rounds: &u64| rounds * rare.seconds() % common.seconds() == seconds % common.seconds();
    let turn = (1..common.seconds()).find(ends_on_time);

    let mut groups = elves / common.elves();
    let mut start = 0;
    while groups > 0 {
        // The last group keeps the spare for all that is left.
        let wanted = booking.unserved.waiting_for(rare).div_ceil(lanes);
        let rounds = turn
            .filter(|_| groups > 1)
            .map_or(wanted, |turn| turn.min(wanted));
        let end = start + rounds * rare.seconds();
        if rounds == 0 || end > seconds {
            break;
        }
        booking.book(common, 0, 1, start / common.seconds());
        booking.book(rare, start, lanes, rounds);
        booking.book(common, end, 1, (seconds - end) / common.seconds());
        start = end.next_multiple_of(common.seconds());
        groups -= 1;
    }
    booking.book(common, 0, groups, seconds / common.seconds());
}
