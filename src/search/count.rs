//! Counting solutions.

use super::builder::Search;
use super::options::Extra;
use super::plan::refusal;
use crate::engine::{depth_first, distinct_starts, memo};
use crate::problem::Problem;
use crate::runtime::{Count, Error, Strategy};

impl<P: Problem> Search<'_, P> {
    /// The exact number of solutions, whatever their values, without storing any move.
    ///
    /// A solution is a path of real states from a start to a goal that repeats no state. It may pass
    /// through other goals. Parallel moves and symmetric moves make different solutions. A
    /// [`cost_bound`](Self::cost_bound) and a [`depth_limit`](Self::depth_limit) leave out the
    /// solutions beyond them. Dead ends prune, and dominance does not.
    ///
    /// | Strategy | Stores | Needs |
    /// | --- | --- | --- |
    /// | none named | a count for each real state, or next to nothing if paths seldom meet | no cycles |
    /// | [`Memo`](Strategy::Memo) | a count for each canonical state | no cycles, and the condition of [`class_graph`](Self::class_graph) |
    /// | [`Backtrack`](Strategy::Backtrack) | one path for each thread | the time to walk every path |
    ///
    /// ```
    /// use statesearch::{FewestMoves, Search};
    ///
    /// // Climb 100 stairs, one or two at a time.
    /// let stairs = FewestMoves::problem(
    ///     0,
    ///     |&at, out| [1, 2].into_iter().filter(|up| at + up <= 100).for_each(|up| out.push(up, at + up)),
    ///     |&at| at == 100,
    /// );
    /// assert_eq!(Search::new(&stairs).count_solutions()?, 573_147_844_013_817_084_101_u128);
    /// assert_eq!(Search::new(&stairs).depth_limit(51).count_solutions()?, 1276);
    /// # Ok::<(), statesearch::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Stopped`] at a limit. [`Error::Unsupported`] for another strategy or an option that
    /// does not apply, and, unless the strategy is `Backtrack`, on meeting a cycle. Otherwise as for
    /// [`solve`](Self::solve).
    #[doc(alias("count_paths", "unique"))]
    pub fn count_solutions(mut self) -> Result<Count, Error> {
        let named = self.options.strategy;
        self.check_options("`count_solutions`", |extra| match extra {
            Extra::Strategy | Extra::CostBound | Extra::DepthLimit => true,
            Extra::Reserve => named != Strategy::Backtrack,
            _ => false,
        })?;
        let strategy = match named {
            Strategy::Auto | Strategy::Memo => Strategy::Memo,
            Strategy::Backtrack => named,
            _ => {
                return Err(refusal(
                    named,
                    "cannot count solutions",
                    "Memo or Backtrack",
                ));
            }
        };
        let (mut monitor, starts) = (self.take_monitor(strategy), self.take_starts());
        let (problem, bounds) = (self.problem, self.bounds());
        let by_class = named == Strategy::Memo;
        let starts = &distinct_starts(problem, starts, by_class, &mut monitor)?;
        if strategy == Strategy::Backtrack {
            return Ok(depth_first::count(problem, starts, bounds, &mut monitor)?);
        }
        let space = memo::Space {
            problem,
            starts,
            by_class,
            bounds,
        };
        Ok(memo::count(space, &mut monitor)?)
    }
}
