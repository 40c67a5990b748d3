//! One house as a search problem.
//!
//! A move is one second, so the fewest moves are the least time. It follows an
//! edge of the graph of profiles, which says what deliveries begin.
//!
//! A state is the elves' profile and one more word for what is left:
//!
//! ```text
//! bits 63..40    39..20      19..0
//!      seconds   presents    coal
//! ```
//!
//! The seconds count down to a deadline that some known schedule meets, or that
//! the caller wants met. It is in the state so that the lower bound can call a
//! state a dead end, and dead ends are the one kind of knowledge that prunes
//! under every strategy. It also rules out cycles.

use std::fmt;

use petgraph::visit::{EdgeRef, IntoEdges};

use super::bound::{lower_bound, may_fit_midway};
use super::house::{Batch, House, Task};
use super::profiles::{Profile, Profiles};
use super::schedule::Schedule;
use crate::bits::Field;
use crate::{Estimate, FewestMoves, Problem, Successors};

const COAL: Field = Field::new(0, 20);
const PRESENTS: Field = COAL.then(20);
const SECONDS: Field = PRESENTS.then(24);

/// A state of a [`HouseProblem`]: what the elves are doing and what is left.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct HouseState {
    profile: Profile,
    left: u64,
}

impl HouseState {
    fn new(profile: Profile, unserved: House, seconds: u64) -> Self {
        let left = COAL.set(0, unserved.naughty.into());
        let left = PRESENTS.set(left, unserved.nice.into());
        let left = SECONDS.set(left, seconds);
        HouseState { profile, left }
    }

    /// The people whose delivery has not begun.
    fn unserved(self) -> House {
        House::new(COAL.get(self.left) as u32, PRESENTS.get(self.left) as u32)
    }

    fn seconds_left(self) -> u64 {
        SECONDS.get(self.left)
    }
}

impl fmt::Debug for HouseState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unserved, seconds) = (self.unserved(), self.seconds_left());
        let busy = self.profile.busy();
        write!(f, "{unserved} to serve in {seconds} s, {busy:?} elves busy")
    }
}

/// Serving one house in the least time, as a [`Problem`].
///
/// [`solve`](super::solve) searches only where it has to. This is the whole
/// house, for comparing strategies or looking at its states.
///
/// ```
/// use statesearch::Search;
/// use statesearch::puzzles::santa::{House, HouseProblem};
///
/// let problem = HouseProblem::new(House::new(4, 8), 10)?;
/// let solution = Search::new(&problem).solve()?.solution.unwrap();
/// assert_eq!(solution.value, 13);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct HouseProblem {
    profiles: Profiles,
    start: HouseState,
}

/// A house or a number of elves that does not fit the state of a [`HouseProblem`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "house {house} with {elves} elves is too large to search whole: a state holds at most {} \
     people of each kind and {} busy elves",
    COAL.max(),
    Profiles::MAX
)]
pub struct TooLarge {
    house: House,
    elves: u32,
}

impl HouseProblem {
    /// The problem of serving `house` with `elves`.
    ///
    /// # Errors
    ///
    /// If the house has more than 1,048,575 people of a kind, or could keep
    /// more than 65,535 of the elves busy.
    pub fn new(house: House, elves: u32) -> Result<Self, TooLarge> {
        let seconds = if house.is_possible(elves) {
            Schedule::construct(house, elves, lower_bound(house, elves)).seconds
        } else {
            0
        };
        HouseProblem::for_task(Task {
            house,
            elves,
            seconds,
        })
    }

    /// The problem whose solutions are the schedules that meet a deadline.
    pub(super) fn for_task(task: Task) -> Result<Self, TooLarge> {
        let Task { house, elves, .. } = task;
        let useful_elves = house.elves_at_once().min(elves.into()) as u32;
        let fits = u64::from(house.naughty) <= COAL.max()
            && u64::from(house.nice) <= PRESENTS.max()
            && task.seconds <= SECONDS.max();
        match Profiles::new(useful_elves) {
            Some(profiles) if fits => Ok(HouseProblem {
                profiles,
                start: HouseState::new(Profile::IDLE, house, task.seconds),
            }),
            _ => Err(TooLarge { house, elves }),
        }
    }
}

impl Problem for HouseProblem {
    type State = HouseState;
    type Move = Batch;
    type Objective = FewestMoves;

    fn start(&self) -> HouseState {
        self.start
    }

    fn successors(&self, state: &HouseState, out: &mut Successors<Self>) {
        let Some(seconds) = state.seconds_left().checked_sub(1) else {
            return;
        };
        let unserved = state.unserved();
        let (coal, presents) = (unserved.naughty, unserved.nice);
        let mut begin = |batch: Batch| {
            let rest = House::new(coal - batch.coal, presents - batch.presents);
            let profile = state.profile.after(batch);
            out.push(batch, HouseState::new(profile, rest, seconds));
        };

        // If all that is left can begin now, nothing is gained by holding any
        // of it back. This is the last batch, and then the wait for its end.
        if unserved.elves_at_once() <= self.profiles.free(state.profile)[0].into() {
            return begin(Batch { coal, presents });
        }
        for second in self.profiles.edges(state.profile) {
            let batch = *second.weight();
            if batch.coal <= coal && batch.presents <= presents {
                begin(batch);
            }
        }
    }

    fn is_goal(&self, state: &HouseState) -> bool {
        state.unserved().is_empty() && state.profile == Profile::IDLE
    }

    fn estimate(&self, state: &HouseState) -> Estimate<u32> {
        let (elves, free) = (self.profiles.elves(), self.profiles.free(state.profile));
        let committed = free.iter().filter(|&&free| free < elves).count() as u64;
        // The deadline is never far above the bound, so count down from it.
        let enough = (committed..=state.seconds_left())
            .rev()
            .take_while(|&seconds| may_fit_midway(state.unserved(), elves, free, seconds));
        match enough.last() {
            Some(seconds) => Estimate::Bound(seconds as u32),
            None => Estimate::DeadEnd,
        }
    }
}
