//! Runs jobs in child processes, and keeps the best of their rounds.

use anyhow::{Context, Result};

use super::instances::Instance;
use super::job::{Checked, Job, Solver, Until};
use crate::measure::{Measurement, in_child};

pub type Run = Measurement<Option<Checked>>;

pub struct Runner<'a> {
    pub instance: &'a Instance,
    pub rounds: u32,
}

impl Runner<'_> {
    pub fn run(&self, solver: Solver, until: Until, seconds: f64) -> Result<Run> {
        self.run_on(1, solver, until, seconds)
    }

    /// The round with the best value, and of those the quickest.
    pub fn run_on(
        &self,
        threads: usize,
        solver: Solver,
        until: Until,
        seconds: f64,
    ) -> Result<Run> {
        let instance = self.instance.clone();
        let job = serde_json::to_string(&Job {
            instance,
            solver,
            until,
            seconds,
            threads,
        })?;
        let runs = (0..self.rounds).map(|_| in_child(&["--job", &job]));
        let runs: Vec<Run> = runs.collect::<Result<_>>()?;
        let merit = |run: &Run| match &run.answer {
            Some(best) => (
                self.instance.gap(best.worth, self.instance.best_known),
                best.found.seconds,
            ),
            None => (f64::INFINITY, run.seconds),
        };
        let best = runs
            .into_iter()
            .reduce(|a, b| if merit(&b) < merit(&a) { b } else { a });
        best.context("no rounds")
    }
}
