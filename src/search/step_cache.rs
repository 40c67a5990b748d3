//! Remembers the steps of replayed paths. Paths that are handed out one after another share most of
//! their steps, so the problem is asked for each only once.

use crate::index::{HASHED, Table};
use crate::problem::{Problem, Successors};
use crate::runtime::{Account, Step, Stepper, step_into};

/// A stepper with a cache, which starts afresh when it fills a sixteenth of `memory_limit`.
pub(super) fn cached<P: Problem>(problem: &P, memory_limit: u64) -> Box<Stepper<'_, P>> {
    // From a real state and a class to the step from the one into the other.
    let empty = move || Table::<_, Step<P>>::new(&Account::new(memory_limit / 16));
    let (mut steps, mut list) = (empty(), Successors::<P>::new());
    Box::new(move |from, class| {
        let ends = (from.clone(), class.clone());
        if let Some(at) = steps.position(HASHED, &ends) {
            return Ok(steps[at as usize].1.clone());
        }
        let step = step_into(problem, from, class, &mut list)?;
        let owned = steps.account().owned_by(&step.1);
        if steps.account().charge(owned).is_err() || steps.add(HASHED, ends, step.clone()).is_err()
        {
            steps = empty();
        }
        Ok(step)
    })
}
