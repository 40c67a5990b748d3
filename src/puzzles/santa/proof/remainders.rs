//! Waste that a few elves cannot avoid, in a house of any length.
//!
//! A deadline allows a fixed waste: the elves times the seconds, less the work. Six
//! elves are fully busy only on two coals or three presents, so with an odd
//! amount of coal they must break step somewhere, and what that wastes is the
//! same for 101 coals as for a million and one.
//!
//! So this model forgets the time, keeps only the *remainders* of the work, and
//! looks for the way through the graph of profiles that wastes least. Every real
//! schedule is such a way, with the same waste. If even the best way wastes too
//! much, the deadline is out of reach.

use petgraph::visit::{EdgeRef, IntoEdges};

use crate::puzzles::santa::house::{Batch, Task};
use crate::puzzles::santa::profiles::{Profile, Profiles};
use crate::{MinCost, Problem, Successors};

/// More elves break step cheaply enough for the lower bound to be right.
const FEW_ELVES: u32 = 9;

/// A number of people, known only up to multiples of `modulus`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::puzzles::santa) struct Remainder {
    left: u32,
    modulus: u32,
}

impl Remainder {
    fn new(people: u32, modulus: u32) -> Self {
        let left = people % modulus;
        Remainder { left, modulus }
    }

    fn after(self, served: u32) -> Self {
        Remainder::new(
            self.left + self.modulus - served % self.modulus,
            self.modulus,
        )
    }

    /// The numbers of people, up to `max`, that this may stand for.
    fn meanings(self, max: u32) -> impl Iterator<Item = u32> {
        (self.left..=max).step_by(self.modulus as usize)
    }
}

/// Serving a house's remainders with the least waste.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::puzzles::santa) struct Remainders {
    profiles: Profiles,
    coal: Remainder,
    presents: Remainder,
    /// The waste that the deadline allows.
    pub allowance: u32,
}

impl Remainders {
    /// The model of `task`, if it stands a chance of proving anything.
    pub fn new(task: Task) -> Option<Self> {
        let Task { house, elves, .. } = task;
        let profiles = Profiles::new(elves).filter(|_| (3..=FEW_ELVES).contains(&elves))?;
        let allowance = u64::from(elves) * task.seconds - house.elf_seconds();
        // Any modulus is sound. A useful one is a number of deliveries that can
        // be added without changing the waste: one round, if that takes
        // every elf, and otherwise 20 seconds for each elf.
        let coal = if elves % 3 == 0 { elves / 3 } else { 4 * elves };
        let presents = if elves % 2 == 0 { elves / 2 } else { 5 * elves };
        // A few idle seconds of all elves pay for any remainder.
        (allowance < 5 * u64::from(elves)).then(|| Remainders {
            profiles,
            coal: Remainder::new(house.naughty, coal),
            presents: Remainder::new(house.nice, presents),
            allowance: allowance as u32,
        })
    }

    /// What is wasted from now to the end of the house, if `batch` is the last.
    fn waste_at_the_end(&self, profile: Profile, batch: Batch) -> u32 {
        let now = self.profiles.free(profile)[0] - 3 * batch.coal - 2 * batch.presents;
        let later = self.profiles.free(profile.after(batch)).into_iter();
        now + later
            .filter(|&free| free < self.profiles.elves())
            .sum::<u32>()
    }
}

impl Problem for Remainders {
    /// The profile, the coal and the presents, or `None` once all are served.
    type State = Option<(Profile, Remainder, Remainder)>;
    type Move = ();
    type Objective = MinCost<u32>;

    fn start(&self) -> Self::State {
        Some((Profile::IDLE, self.coal, self.presents))
    }

    fn successors(&self, state: &Self::State, out: &mut Successors<Self>) {
        let Some((profile, coal, presents)) = *state else {
            return;
        };
        for second in self.profiles.edges(profile) {
            let batch = second.weight();
            let next = (
                second.target(),
                coal.after(batch.coal),
                presents.after(batch.presents),
            );
            out.push((), Some(next), second.idle);
        }
        // Any batch that clears both remainders may be the last one.
        let free = self.profiles.free(profile)[0];
        for coal in coal.meanings(free / 3) {
            for presents in presents.meanings((free - 3 * coal) / 2) {
                let last = Batch { coal, presents };
                out.push((), None, self.waste_at_the_end(profile, last));
            }
        }
    }

    fn is_goal(&self, state: &Self::State) -> bool {
        state.is_none()
    }
}
