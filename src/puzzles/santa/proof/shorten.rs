//! A long house in which one gift is rare is no easier than a short one.
//!
//! Take a schedule in which no delivery could begin earlier. If it is long
//! enough, it has 8 seconds in a row, before its last batch, without the rare
//! gift. As many common deliveries as fit are under way in each of the first
//! five, or the next delivery could have begun earlier. (If the common gift is
//! the present, in the first four: two elves may wait for a coal, but that coal
//! begins within 4 seconds.) So the elves repeat themselves there, and one round of
//! the common gift can be cut out, leaving a schedule for a shorter house.

use crate::puzzles::santa::house::{Gift, House, Task};

/// A shorter task that can be done if `task` can, if this finds one.
pub(in crate::puzzles::santa) fn shorten(task: Task) -> Option<Task> {
    let House { naughty, nice } = task.house;
    let common = if naughty > nice {
        Gift::Coal
    } else {
        Gift::Present
    };
    // Each rare delivery covers up to 5 seconds, and 7 can pass between two.
    let keep = 12 * u64::from(naughty.min(nice)) + 20;
    let rounds = task.seconds.saturating_sub(keep) / common.seconds();
    let served = rounds * (u64::from(task.elves) / common.elves());
    (rounds > 0).then(|| Task {
        house: task.house.after(common, served),
        elves: task.elves,
        seconds: task.seconds - rounds * common.seconds(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Search;
    use crate::puzzles::santa::HouseProblem;

    fn least_seconds(house: House, elves: u32) -> u64 {
        let problem = HouseProblem::new(house, elves).unwrap();
        let outcome = Search::new(&problem).solve().unwrap();
        outcome.solution.unwrap().value.into()
    }

    #[test]
    fn a_task_that_can_just_be_done_can_still_be_done_when_shortened() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let elves = rng.u32(3..=16);
            let (rare, common) = (rng.u32(0..=5), elves * rng.u32(12..=16) + rng.u32(0..elves));
            for house in [House::new(rare, common), House::new(common, rare)] {
                let seconds = least_seconds(house, elves);
                let short = shorten(Task {
                    house,
                    elves,
                    seconds,
                })
                .unwrap();
                assert!(
                    least_seconds(short.house, elves) <= short.seconds,
                    "{short:?}"
                );
            }
        }
    }
}
