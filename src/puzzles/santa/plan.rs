//! The plan for a whole map.

use std::borrow::Cow;

use super::house::House;
use super::schedule::Schedule;

/// When each delivery on a map begins.
///
/// A plan is small however many deliveries it holds: equal houses share one
/// schedule, and [`dispatches`](Self::dispatches) spells it out on demand.
/// `Display` draws a timeline of the elves, or the start of a long one.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(super) elves: u32,
    /// One for each different house.
    pub(super) schedules: Vec<Schedule>,
    /// For each planned house on the map, its place in `schedules`.
    pub(super) order: Vec<u32>,
    /// The houses after those, for which a limit left no time.
    pub(super) unplanned: Vec<House>,
}

/// The deliveries that begin in one second of a [`Plan`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dispatch {
    /// The house's place on the map, from 0, counting empty houses.
    pub house: usize,
    /// The second, counted from the start of the map.
    pub start: u64,
    /// How many deliveries of coal begin.
    pub coal: u32,
    /// How many deliveries of a present begin.
    pub presents: u32,
}

impl Plan {
    pub(super) fn empty(elves: u32) -> Plan {
        Plan {
            elves,
            schedules: Vec::new(),
            order: Vec::new(),
            unplanned: Vec::new(),
        }
    }

    /// How many elves there are.
    pub fn elves(&self) -> u32 {
        self.elves
    }

    /// The second at which every elf is back from the last house.
    pub fn seconds(&self) -> u64 {
        self.visits().map(|visit| visit.schedule.seconds).sum()
    }

    /// Each second in which deliveries begin, in order. There may be billions.
    pub fn dispatches(&self) -> impl Iterator<Item = Dispatch> {
        self.visits().flat_map(|visit| {
            let batches = visit.schedule.batches();
            batches.map(move |(second, batch)| Dispatch {
                house: visit.house,
                start: visit.start + second,
                coal: batch.coal,
                presents: batch.presents,
            })
        })
    }

    /// The houses that are not empty, in order.
    pub(super) fn visits(&self) -> impl Iterator<Item = Visit<'_>> {
        let mut clock = 0;
        let planned = self
            .order
            .iter()
            .map(|&place| Cow::Borrowed(&self.schedules[place as usize]));
        let unplanned = self
            .unplanned
            .iter()
            .map(|&house| Cow::Owned(Schedule::in_turn(house, self.elves)));
        let visits = planned
            .chain(unplanned)
            .enumerate()
            .map(move |(house, schedule)| {
                let start = clock;
                clock += schedule.seconds;
                Visit {
                    house,
                    start,
                    schedule,
                }
            });
        visits.filter(|visit| !visit.schedule.house.is_empty())
    }
}

/// The elves' stay at one house.
pub(super) struct Visit<'a> {
    pub house: usize,
    pub start: u64,
    pub schedule: Cow<'a, Schedule>,
}
