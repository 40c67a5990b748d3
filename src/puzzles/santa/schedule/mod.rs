//! The schedule of one house, kept as the recipe that makes it.
//!
//! A house of a million people has a million deliveries, and a map may have a
//! million houses. A recipe takes a few words, and is spelled out only while
//! someone reads the plan.

mod booking;
mod pattern;
mod relay;
mod split;

use std::sync::Arc;

use super::house::{Batch, Gift, House, Task};
use booking::Booking;
use pattern::Pattern;
use relay::Relay;
pub(super) use split::Split;

/// A way to serve one house.
#[derive(Clone, Debug)]
pub(super) struct Schedule {
    pub house: House,
    /// When every elf is back.
    pub seconds: u64,
    recipe: Recipe,
}

#[derive(Clone, Debug)]
enum Recipe {
    /// The elves work in teams, apart from any who are in a relay.
    Teams {
        elves: u32,
        deadline: u64,
        relay: Option<Relay>,
    },
    /// All elves deliver the coal, and then the presents.
    InTurn { elves: u32 },
    /// Patterns around a core, whose batches, one a second, a search found.
    Searched(Box<Split>, Arc<[Batch]>),
}

impl Schedule {
    /// A good schedule, found without search, for a house that is possible and
    /// takes at least `bound` seconds.
    ///
    /// No elf waits for long before the work runs out, so it is at most a few
    /// seconds late, however large the house. With many elves it seldom is.
    pub fn construct(house: House, elves: u32, bound: u64) -> Schedule {
        let schedule =
            (bound..).find_map(|deadline| Schedule::of_teams(house, elves, deadline, None));
        schedule.expect("a possible house fits some deadline")
    }

    /// A poor schedule that costs two divisions, for a house that is possible.
    #[inline]
    pub fn in_turn(house: House, elves: u32) -> Schedule {
        let seconds = |gift: Gift| gift.seconds() * lanes_and_rounds(house, elves, gift).1;
        Schedule {
            house,
            seconds: seconds(Gift::Coal) + seconds(Gift::Present),
            recipe: Recipe::InTurn { elves },
        }
    }

    /// A relay that meets the deadline of `task`, if there is one.
    pub fn relay(task: Task) -> Option<Schedule> {
        let Task {
            house,
            elves,
            seconds,
        } = task;
        Relay::options(task)
            .find_map(|relay| Schedule::of_teams(house, elves, seconds, Some(relay)))
    }

    /// The schedule for `house` in which `batches` serve the core of `split`.
    pub fn around_core(house: House, split: Split, batches: Arc<[Batch]>) -> Schedule {
        let schedule = Schedule::from_recipe(house, Recipe::Searched(Box::new(split), batches));
        schedule.expect("the core is what the patterns leave unserved")
    }

    fn of_teams(house: House, elves: u32, deadline: u64, relay: Option<Relay>) -> Option<Schedule> {
        Schedule::from_recipe(
            house,
            Recipe::Teams {
                elves,
                deadline,
                relay,
            },
        )
    }

    /// `None` if the recipe leaves someone unserved.
    fn from_recipe(house: House, recipe: Recipe) -> Option<Schedule> {
        let booking = recipe.book(house);
        booking.unserved.is_empty().then(|| Schedule {
            house,
            seconds: booking.end(),
            recipe,
        })
    }

    /// Each second in which deliveries begin, in order.
    pub fn batches(&self) -> impl Iterator<Item = (u64, Batch)> + use<> {
        self.recipe.book(self.house).into_batches()
    }
}

impl Recipe {
    fn book(&self, house: House) -> Booking {
        let mut booking = Booking::new(house);
        match self {
            &Recipe::Teams {
                elves,
                deadline,
                relay,
            } => {
                let mut elves = u64::from(elves);
                if let Some(relay) = relay {
                    relay.book(&mut booking);
                    elves -= relay.elves();
                }
                for teams in teams(elves, deadline) {
                    let coal = booking.unserved.waiting_for(Gift::Coal);
                    let wanted = match teams.coal_per_share() {
                        0 => 0,
                        coal_per_round => coal.div_ceil(coal_per_round),
                    };
                    teams.book(wanted.min(teams.max_shares()), &mut booking);
                }
            }
            &Recipe::InTurn { elves } => {
                for gift in [Gift::Coal, Gift::Present] {
                    let (lanes, rounds) = lanes_and_rounds(house, elves, gift);
                    booking.book(gift, booking.end(), lanes, rounds);
                }
            }
            Recipe::Searched(split, batches) => {
                for &(pattern, shares) in &split.patterns {
                    pattern.book(shares, &mut booking);
                }
                for (second, batch) in (0..).zip(batches.iter()) {
                    booking.book(Gift::Coal, second, batch.coal.into(), 1);
                    booking.book(Gift::Present, second, batch.presents.into(), 1);
                }
            }
        }
        booking
    }
}

/// How many deliveries of `gift` the elves make side by side, and how often they have to.
#[inline]
fn lanes_and_rounds(house: House, elves: u32, gift: Gift) -> (u64, u64) {
    let lanes = u64::from(elves) / gift.elves();
    (lanes, house.waiting_for(gift).div_ceil(lanes.max(1)))
}

/// The elves as teams, in the order in which they should be given coal.
///
/// A team of three comes first, since one of them would idle on presents. The
/// two or four who are left over come last, since some would idle on coal.
fn teams(elves: u64, seconds: u64) -> [Pattern; 3] {
    let trios = u64::from(elves >= 3 && elves % 2 == 1);
    let others = elves - 3 * trios;
    [(trios, 3), (others / 6, 6), (1, others % 6)].map(|(count, size)| Pattern::Teams {
        count,
        size,
        seconds,
    })
}
