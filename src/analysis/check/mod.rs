//! The model check.
//!
//! It builds the graph of real states, trusting none of the problem's knowledge, and holds the
//! knowledge against it. Every finding is proved by paths in that graph, so one that is made on a
//! part of a space holds in the whole.

mod checker;
mod explore;
mod findings;
mod forms;
mod identity;
mod links;
mod values;

pub use findings::{CheckReport, Finding, Rule, Witness};

use super::one_step::in_one_step;
use crate::problem::Problem;
use crate::runtime::{Error, Strategy, free_memory};
use crate::search::Search;
use checker::Checker;

const DEFAULT_STATES: u64 = 250_000;
const DEFAULT_MEMORY: u64 = 256 << 20;

impl<P: Problem> Search<'_, P> {
    /// Tests the problem against each [`Rule`], and gives a witness for those that it breaks.
    ///
    /// With no limit on time, memory or states, it stops at 250,000 states or 256 MiB. The report
    /// says whether it checked the whole space or a part. Floats may differ by rounding.
    ///
    /// ```
    /// use statesearch::{Estimate, FewestMoves, Rule, Search};
    ///
    /// // The estimate forgets that one can jump.
    /// let hopping = FewestMoves::problem(
    ///     0u32,
    ///     |&at, out| (1..=2).filter(|hop| at + hop <= 6).for_each(|hop| out.push(hop, at + hop)),
    ///     |&at| at == 6,
    /// )
    /// .with_estimate(|&at| Estimate::Bound(6 - at));
    ///
    /// let report = Search::new(&hopping).check()?;
    /// assert_eq!(report.findings[0].rule, Rule::Estimate);
    /// assert_eq!(report.findings[0].message, "the estimate 6 is too high: the true cost is 3");
    /// # Ok::<(), statesearch::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an option does not apply, the problem [fails](crate::SuccessorList::fail), or a gain
    /// overflows.
    pub fn check(mut self) -> Result<CheckReport<P::State, P::Move>, Error> {
        self.check_options("`check`", |_| false)?;
        let limits = &mut self.options.limits;
        if (limits.time, limits.memory, limits.states) == (None, u64::MAX, u64::MAX) {
            (limits.memory, limits.states) = (DEFAULT_MEMORY, DEFAULT_STATES);
        }
        // What is set aside for the passes is not yet in use, so the system would go on calling it free.
        let free = free_memory().map_or(u64::MAX, |free| free / 4 * 3);
        limits.memory = limits.memory.min(free);
        let mut monitor = self.take_monitor(Strategy::Bfs);
        let mut checker = Checker::new(self.problem, &monitor.cx.account);

        // Half the time is kept for the rules that need the graph.
        let time = monitor.limits.time;
        monitor.limits.time = time.map(|time| time / 2);
        let explored = checker.explore(self.take_starts(), &mut monitor);
        checker.absorb(explored)?;
        monitor.limits.time = time;
        let passes = [
            Checker::check_identity,
            Checker::check_values,
            Checker::check_links,
        ];
        for pass in passes {
            if !checker.is_baseless() {
                let passed = in_one_step(&mut monitor, |cx| pass(&mut checker, cx));
                checker.absorb(passed)?;
            }
        }
        Ok(checker.report(&monitor))
    }
}
