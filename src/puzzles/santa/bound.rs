//! A lower bound on the time that a house takes, by counting.
//!
//! Mark every fifth second. A coal lasts 5 seconds, so each one is under way in
//! exactly one marked second, wherever it begins. The marked seconds therefore
//! hold all the coal, which leaves them a known capacity for presents.
//! There are five ways to mark, and a present is under way in four of them. If
//! the five capacities add up to under four times the presents, time is short.
//!
//! For example, could 5 elves serve `2*1` in 9 seconds? The work is only 38 of
//! the 45 elf-seconds. But marking from second 4 marks that second alone, and
//! it cannot hold both coals, which need 6 elves.
//!
//! Marking every fourth second gives the same test with the roles swapped.
//! Together the two are rarely beaten, and they cost a few dozen operations,
//! whatever the size of the house.

use super::house::House;

/// What some seconds can hold between them, where `c` counts each coal once
/// for each of those seconds in which it is under way, and `p` each present.
///
/// All four limits follow from `3c + 2p ≤ elves`. The last three say more than
/// the first because they are rounded down in every single second.
#[derive(Clone, Copy)]
struct Capacity {
    /// The limit on `3c + 2p`.
    elves: i64,
    /// The limit on `c + p`, since each takes two elves or more.
    pairs: i64,
    /// The limit on `c`.
    trios: i64,
    /// The limit on `2c + p`, which is at most two thirds of `3c + 2p`.
    two_thirds: i64,
}

impl Capacity {
    fn of_one_second(elves: u32) -> Capacity {
        let elves = i64::from(elves);
        Capacity {
            elves,
            pairs: elves / 2,
            trios: elves / 3,
            two_thirds: 2 * elves / 3,
        }
    }

    /// The capacity of `count` seconds: one like `first`, and the rest like `later`.
    fn of_seconds(count: u64, first: Capacity, later: Capacity) -> Capacity {
        let count = count as i64;
        let sum = |first: i64, later: i64| first * count.min(1) + later * (count - 1).max(0);
        Capacity {
            elves: sum(first.elves, later.elves),
            pairs: sum(first.pairs, later.pairs),
            trios: sum(first.trios, later.trios),
            two_thirds: sum(first.two_thirds, later.two_thirds),
        }
    }

    /// The largest `p` beside this `c`, if `c` itself fits.
    fn presents_beside(self, c: i64) -> Option<i64> {
        let p = ((self.elves - 3 * c) / 2).min(self.pairs - c);
        (c <= self.trios).then_some(p.min(self.two_thirds - 2 * c))
    }

    /// The largest `c` beside this `p`, if `p` itself fits.
    fn coal_beside(self, p: i64) -> Option<i64> {
        let c = ((self.elves - 2 * p) / 3).min((self.two_thirds - p) / 2);
        (p <= self.pairs).then_some(c.min(self.pairs - p).min(self.trios))
    }
}

/// False only if `elves` cannot serve `house` within `seconds`.
pub(super) fn may_fit(house: House, elves: u32, seconds: u64) -> bool {
    may_fit_midway(house, elves, [elves; 4], seconds)
}

/// As [`may_fit`], when only `free` elves can be had in the first four seconds.
pub(super) fn may_fit_midway(house: House, elves: u32, free: [u32; 4], seconds: u64) -> bool {
    let (coal, presents) = (i64::from(house.naughty), i64::from(house.nice));
    let later = Capacity::of_one_second(elves);
    let early = free.map(Capacity::of_one_second);
    let marked = |first: u64, every: u64| {
        let count = seconds.saturating_sub(first).div_ceil(every);
        Capacity::of_seconds(count, *early.get(first as usize).unwrap_or(&later), later)
    };

    // A present meets every fifth second once at most, and lasts 4 in all.
    let capacity_for_presents = (0..5).map(|first| {
        let capacity = marked(first, 5).presents_beside(coal)?;
        Some(capacity.min(presents))
    });
    // A coal meets every fourth second once or twice, and lasts 5 in all.
    let capacity_for_coal = (0..4).map(|first| {
        let capacity = marked(first, 4).coal_beside(presents)?;
        (capacity >= coal).then_some(capacity.min(2 * coal))
    });
    capacity_for_presents.sum::<Option<i64>>() >= Some(4 * presents)
        && capacity_for_coal.sum::<Option<i64>>() >= Some(5 * coal)
}

/// The first number of seconds that [`may_fit`] allows. The house must be
/// possible for that many elves.
pub(super) fn lower_bound(house: House, elves: u32) -> u64 {
    // Each limit, summed over all seconds alike, already comes within a few
    // seconds of the answer, so the loop below is short.
    let (c, p) = (5 * u64::from(house.naughty), 4 * u64::from(house.nice));
    let capacity = Capacity::of_one_second(elves);
    let needs = |amount: u64, limit: i64| amount.div_ceil(limit.max(1) as u64);
    let mut seconds = needs(3 * c + 2 * p, capacity.elves)
        .max(needs(c + p, capacity.pairs))
        .max(needs(c, capacity.trios))
        .max(needs(2 * c + p, capacity.two_thirds));
    while !may_fit(house, elves, seconds) {
        seconds += 1;
    }
    seconds
}

/// A weaker bound that costs one division: the work, shared among all elves.
pub(super) fn rough_bound(house: House, elves: u32) -> u64 {
    house.elf_seconds().div_ceil(elves.max(1).into())
}
