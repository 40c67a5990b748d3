//! Cutting a large house down to a core that is small enough to search.
//!
//! When a deadline is tight, nearly all the work can still follow a regular
//! [`Pattern`]; it is the last few deliveries that need ingenuity. So teams of
//! six elves are set aside, and so are blocks of 20 seconds:
//!
//! ```text
//!         +------+-------+-------+
//!         | core |       |       |
//! elves   +------+ block | block |
//!         | team |       |       |
//!         | team |       |       |
//!         +------+-------+-------+
//!                   time
//! ```
//!
//! A schedule for the core completes a schedule for the house. The converse
//! does not hold, so a core that misses the deadline proves nothing.

use smallvec::SmallVec;

use super::booking::Booking;
use super::pattern::{BLOCK_SECONDS, Pattern};
use crate::puzzles::santa::bound::may_fit;
use crate::puzzles::santa::house::Task;

/// A task as some patterns, each with the sum of its shares, and a core.
#[derive(Clone, Debug)]
pub(in crate::puzzles::santa) struct Split {
    pub(super) patterns: SmallVec<[(Pattern, u64); 2]>,
    pub core: Task,
}

impl Split {
    /// The split that cuts nothing off.
    pub fn whole(task: Task) -> Split {
        Split {
            patterns: SmallVec::new(),
            core: task,
        }
    }

    /// Cuts off all that leaves the core `elves` and `seconds`, if that can be
    /// done so that the lower bound has nothing against the core.
    pub fn new(task: Task, elves: u32, seconds: u64) -> Option<Split> {
        let whole = Split::whole(task);
        // A cut may have to try as many shares as the other side is long, so
        // the longer side goes first.
        if task.seconds > task.elves.into() {
            whole.cut_blocks(seconds)?.cut_teams(elves)
        } else {
            whole.cut_teams(elves)?.cut_blocks(seconds)
        }
    }

    fn cut_blocks(self, keep: u64) -> Option<Split> {
        let Task { elves, seconds, .. } = self.core;
        let count = seconds.saturating_sub(keep) / BLOCK_SECONDS;
        let start = seconds - count * BLOCK_SECONDS;
        let blocks = Pattern::Blocks {
            count,
            elves: elves.into(),
            start,
        };
        self.cut(blocks, elves, start)
    }

    fn cut_teams(self, keep: u32) -> Option<Split> {
        let Task { elves, seconds, .. } = self.core;
        let count = elves.saturating_sub(keep) / 6;
        let teams = Pattern::Teams {
            count: count.into(),
            size: 6,
            seconds,
        };
        self.cut(teams, elves - 6 * count, seconds)
    }

    /// Gives `pattern` its coal, leaving a core of `elves` and `seconds`.
    fn cut(mut self, pattern: Pattern, elves: u32, seconds: u64) -> Option<Split> {
        if (elves, seconds) == (self.core.elves, self.core.seconds) {
            return Some(self);
        }
        let coal = u64::from(self.core.house.naughty);
        let shares_leaving = |left| coal.saturating_sub(left).div_ceil(pattern.coal_per_share());
        let core_max = u64::from(elves / 3) * (seconds / 5);
        let most = shares_leaving(0).min(pattern.max_shares());
        let least = shares_leaving(core_max).min(most);
        // A core that is half coal has the most ways to fit its deliveries
        // together, so try that first and work outwards.
        let best = shares_leaving(core_max / 2).min(most);
        let (shares, house) = (0..=most - least)
            .flat_map(|distance| [best.checked_sub(distance), Some(best + distance + 1)])
            .flatten()
            .filter(|shares| (least..=most).contains(shares))
            .map(|shares| {
                let mut booking = Booking::new(self.core.house);
                pattern.book(shares, &mut booking);
                (shares, booking.unserved)
            })
            .find(|&(_, house)| may_fit(house, elves, seconds))?;
        self.patterns.push((pattern, shares));
        self.core = Task {
            house,
            elves,
            seconds,
        };
        Some(self)
    }
}
