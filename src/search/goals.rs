//! Goals as a stream.

use super::builder::Search;
use super::options::Extra;
use super::origins::Origins;
use super::plan::refusal;
use super::replayer::Replayer;
use super::step_cache;
use crate::engine::Engine;
use crate::engine::best_first::{GoalStream, Heuristic};
use crate::problem::{Arithmetic, Problem, Rules, Value};
use crate::runtime::{Error, Solution, Strategy};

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
                Extra::Strategy | Extra::CostBound | Extra::DepthLimit | Extra::Reserve
            )
        })?;
        let (strategy, heuristic) = match self.options.strategy {
            Strategy::Auto | Strategy::AStar => (Strategy::AStar, Heuristic::Estimate),
            Strategy::Dijkstra if !P::Objective::MAXIMISE => {
                (Strategy::Dijkstra, Heuristic::DeadEnds)
            }
            other => return Err(refusal(other, "cannot give these goals in order", "AStar")),
        };
        let (mut task, mut monitor) = (self.take_task(), self.take_monitor(strategy));
        let mut replayer = Replayer {
            problem: self.problem,
            origins: Origins::new(),
            cache: Some(step_cache::cached(self.problem, self.options.limits.memory)),
            uses_estimate: strategy == Strategy::AStar,
        };
        let mut stream = Some(GoalStream::new(&task, &monitor.cx, heuristic));
        Ok(std::iter::from_fn(move || {
            let (search, mut next) = (stream.as_mut()?, None);
            let result = monitor.run(&mut |cx| {
                replayer.origins.prepare(&mut task, cx)?;
                cx.watch.poll()?;
                let path = search.next(&mut task, cx);
                cx.bound = search.search.bound().map(Arithmetic::to_f64);
                next = path?.map(|path| replayer.solution(path)).transpose()?;
                Ok(())
            });
            stream.take_if(|_| next.is_none());
            result
                .map(|()| next.map(|(solution, _)| solution))
                .map_err(Error::from)
                .transpose()
        }))
    }
}
