//! Remembers the steps of replayed paths. Paths that are handed out one after another share most of
//! their steps, so the problem is asked for each only once.

use crate::index::{PLAIN, StateIndex};
use crate::problem::{Problem, Successors};
use crate::runtime::{Budget, Halt, Limit, Step, Stepper, step_into};

struct StepCache<P: Problem> {
    /// A real state and a class, with the step from the one into the other.
    steps: Vec<((P::State, P::State), Step<P>)>,
    index: StateIndex,
    budget: Budget,
}

impl<P: Problem> StepCache<P> {
    fn new(bytes: u64) -> Self {
        Self {
            steps: Vec::new(),
            index: StateIndex::default(),
            budget: Budget::new(bytes),
        }
    }

    fn insert(&mut self, ends: (P::State, P::State), step: Step<P>) -> Result<(), Limit> {
        let steps = &self.steps;
        self.index
            .reserve(&PLAIN, steps.len(), 1, |at| &steps[at].0, &self.budget)?;
        self.budget.charge(2 * self.budget.owned_by(&ends))?;
        if let Err(slot) = self.index.find(
            &PLAIN,
            (&ends, self.index.key(&PLAIN, &ends)),
            steps,
            |_| false,
        ) {
            self.budget.push(&mut self.steps, (ends, step))?;
            self.index.fill(slot, self.steps.len() - 1);
        }
        Ok(())
    }
}

/// A stepper with a cache, which starts afresh when it fills a sixteenth of `memory_limit`.
pub(super) fn cached<P: Problem>(problem: &P, memory_limit: u64) -> Box<Stepper<'_, P>> {
    let (mut cache, mut list) = (
        StepCache::<P>::new(memory_limit / 16),
        Successors::<P>::new(),
    );
    Box::new(move |from, class| -> Result<_, Halt> {
        let ends = (from.clone(), class.clone());
        let key = cache.index.key(&PLAIN, &ends);
        if let Ok(at) = cache
            .index
            .find(&PLAIN, (&ends, key), &cache.steps, |step| step.0 == ends)
        {
            return Ok(cache.steps[at as usize].1.clone());
        }
        let step = step_into(problem, from, class, &mut list)?;
        if cache.insert(ends, step.clone()).is_err() {
            cache = StepCache::new(memory_limit / 16);
        }
        Ok(step)
    })
}
