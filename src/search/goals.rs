//! Goals as a stream.

use super::{Extra, Search};
use crate::engine::{
    Engine,
    best_first::{Guide, Stream},
};
use crate::problem::{Arithmetic, Problem, Rules, Value};
use crate::runtime::{Error, Flow, Solution, Strategy, replay};

impl<'a, P: Problem> Search<'a, P> {
    /// The best path to each goal in turn, best first. The search goes only as far as the items
    /// taken need. Symmetric goals come once.
    ///
    /// ```
    /// use statesearch::{FewestMoves, Search};
    ///
    /// let counting = FewestMoves::problem(1, |&n, out| out.push((), n + 1), |&n| n % 10 == 0);
    /// let moves: Result<Vec<_>, _> =
    ///     Search::new(&counting).goals()?.take(2).map(|goal| goal.map(|path| path.value)).collect();
    /// assert_eq!(moves?, [9, 19]);
    /// # Ok::<(), statesearch::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the strategy is not `Auto`, `AStar` or `Dijkstra`, or an option does not apply. The
    /// errors of [`solve`](Self::solve), and a limit as [`Error::Stopped`], come as a last item.
    pub fn goals(
        mut self,
    ) -> Result<impl Iterator<Item = Result<Solution<P::State, P::Move, Value<P>>, Error>>, Error>
    {
        self.check_options("`goals`", |extra| {
            matches!(
                extra,
                Extra::Strategy | Extra::CostBound | Extra::DepthLimit
            )
        })?;
        let (strategy, guide) = match self.options.strategy {
            Strategy::Auto | Strategy::AStar => (Strategy::AStar, Guide::Estimate),
            Strategy::Dijkstra if !P::Objective::MAXIMISE => (Strategy::Dijkstra, Guide::DeadEnds),
            other => {
                return Err(Error::Unsupported(format!(
                    "{other:?} cannot give these goals in order; use AStar"
                )));
            }
        };
        let (problem, starts) = (self.problem, self.take_starts());
        let mut monitor = self.take_monitor(strategy);
        let mut stream = Stream::new(self.task(&starts), guide);
        let mut next = move || {
            while monitor.step(false, &mut |cx| stream.advance(cx))? == Flow::Running {
                monitor.report(None, stream.search.bound().map(Arithmetic::to_f64));
            }
            stream
                .next
                .take()
                .map(|path| replay(problem, &starts, path))
                .transpose()
        };
        let mut failed = false;
        Ok(std::iter::from_fn(move || {
            let item = if failed {
                None
            } else {
                next().map_err(Error::from).transpose()
            };
            failed = !matches!(item, Some(Ok(_)));
            item
        }))
    }
}
