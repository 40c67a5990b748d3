//! Every solution, one at a time.

use super::builder::Search;
use super::options::Extra;
use super::plan::refusal;
use crate::engine::depth_first::Listing;
use crate::problem::{Problem, Value};
use crate::runtime::{Error, Solution, Strategy};

impl<'a, P: Problem> Search<'a, P> {
    /// Every solution, whatever its value, in the order of the starts and the successors. The search
    /// goes only as far as the items taken need, on one thread. It stores one path, and a bounded number
    /// of states from which it has failed to reach a goal, so that it does not try them in every order.
    ///
    /// A solution is a path of real states from a start to a goal that repeats no state. It may pass
    /// through other goals. Parallel moves and symmetric moves make different solutions. Dead ends,
    /// [`cost_bound`](Self::cost_bound) and [`depth_limit`](Self::depth_limit) prune; dominance does not.
    ///
    /// ```
    /// use statesearch::{FewestMoves, Search};
    ///
    /// // Climb three stairs, one or two at a time.
    /// let stairs = FewestMoves::problem(
    ///     0,
    ///     |&at, out| (1..=2).filter(|up| at + up <= 3).for_each(|up| out.push(up, at + up)),
    ///     |&at| at == 3,
    /// );
    /// let ways: Result<Vec<_>, _> =
    ///     Search::new(&stairs).solutions()?.map(|way| way.map(|way| way.moves)).collect();
    /// assert_eq!(ways?, [vec![1, 1, 1], vec![1, 2], vec![2, 1]]);
    /// # Ok::<(), statesearch::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the strategy is not `Auto` or `Backtrack`, or an option does not apply. A failure of the
    /// problem, a solution whose value overflows, and a limit as [`Error::Stopped`], come as a last
    /// item.
    #[doc(alias("enumerate", "all paths"))]
    pub fn solutions(
        mut self,
    ) -> Result<impl Iterator<Item = Result<Solution<P::State, P::Move, Value<P>>, Error>>, Error>
    {
        self.check_options("`solutions`", |extra| {
            matches!(
                extra,
                Extra::Strategy | Extra::CostBound | Extra::DepthLimit
            )
        })?;
        let strategy = self.options.strategy;
        if !matches!(strategy, Strategy::Auto | Strategy::Backtrack) {
            return Err(refusal(strategy, "cannot list solutions", "Backtrack"));
        }
        let mut monitor = self.take_monitor(Strategy::Backtrack);
        let mut listing = Some(Listing::new(
            self.problem,
            self.take_starts(),
            self.bounds(),
        ));
        Ok(std::iter::from_fn(move || {
            let item = listing
                .as_mut()?
                .next(&mut monitor)
                .map_err(Error::from)
                .transpose();
            listing.take_if(|_| !matches!(item, Some(Ok(_))));
            item
        }))
    }
}
