//! Schedules in a form whose size does not depend on the house.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter;

use smallvec::SmallVec;

use crate::puzzles::santa::house::{Batch, Gift, House};

/// `lanes` deliveries side by side, repeated `rounds` times without a pause.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Run {
    start: u64,
    gift: Gift,
    lanes: u32,
    rounds: u32,
}

/// A schedule in the making: the runs so far, and the people still unserved.
///
/// Those who book see to it that the elves are there. The booking sees to it
/// that nobody is served twice.
pub(super) struct Booking {
    pub unserved: House,
    runs: SmallVec<[Run; 16]>,
}

impl Booking {
    pub fn new(house: House) -> Self {
        Booking {
            unserved: house,
            runs: SmallVec::new(),
        }
    }

    /// Books as much of a run as there are people for.
    pub fn book(&mut self, gift: Gift, start: u64, lanes: u64, rounds: u64) {
        let served = (lanes * rounds).min(self.unserved.waiting_for(gift));
        if served == 0 {
            return;
        }
        self.unserved = self.unserved.after(gift, served);
        let (full_rounds, last_lanes) = (served / lanes, served % lanes);
        let last_start = start + full_rounds * gift.seconds();
        for (start, lanes, rounds) in [(start, lanes, full_rounds), (last_start, last_lanes, 1)] {
            if lanes > 0 && rounds > 0 {
                self.runs.push(Run {
                    start,
                    gift,
                    lanes: lanes as u32,
                    rounds: rounds as u32,
                });
            }
        }
    }

    /// The second at which every elf is back.
    pub fn end(&self) -> u64 {
        let end = |run: &Run| run.start + u64::from(run.rounds) * run.gift.seconds();
        self.runs.iter().map(end).max().unwrap_or(0)
    }

    /// Each second in which deliveries begin, in order, worked out on demand.
    pub fn into_batches(self) -> impl Iterator<Item = (u64, Batch)> {
        let mut runs: BinaryHeap<_> = self.runs.into_iter().map(Reverse).collect();
        iter::from_fn(move || {
            let now = runs.peek()?.0.start;
            let mut batch = Batch::default();
            while runs.peek().is_some_and(|next| next.0.start == now) {
                let Reverse(mut run) = runs.pop()?;
                match run.gift {
                    Gift::Coal => batch.coal += run.lanes,
                    Gift::Present => batch.presents += run.lanes,
                }
                run.start += run.gift.seconds();
                run.rounds -= 1;
                if run.rounds > 0 {
                    runs.push(Reverse(run));
                }
            }
            Some((now, batch))
        })
    }
}
