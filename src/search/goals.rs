//! Goals as a stream.

use super::{Extra, Search, step_cache};
use crate::engine::OldEngine;
use crate::engine::best_first::{GoalStream, Heuristic};
use crate::problem::{Arithmetic, Problem, Rules, Value};
use crate::runtime::{Error, Flow, Halt, Solution, Strategy, replay};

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
        let (strategy, heuristic) = match self.options.strategy {
            Strategy::Auto | Strategy::AStar => (Strategy::AStar, Heuristic::Estimate),
            Strategy::Dijkstra if !P::Objective::MAXIMISE => {
                (Strategy::Dijkstra, Heuristic::DeadEnds)
            }
            other => {
                return Err(Error::Unsupported(format!(
                    "{other:?} cannot give these goals in order; use AStar"
                )));
            }
        };
        let (problem, origins) = (self.problem, self.take_origins());
        let (task, mut monitor) = self.prepare(&origins, strategy);
        let mut stream = GoalStream::new(task, heuristic);
        let mut step = step_cache::cached(problem, self.options.limits.memory);
        let mut next = move || -> Result<_, Halt> {
            while monitor.old_step(false, &mut |cx| stream.advance(cx))? == Flow::Running {
                monitor.report(None, stream.search.bound().map(Arithmetic::to_f64));
            }
            let Some(path) = stream.next.take() else {
                return Ok(None);
            };
            let (solution, _) = if origins.are_canonical() {
                replay(problem, &[path[0].clone()], path, &mut *step)?
            } else {
                origins.replay(problem, path, &mut *step)?
            };
            Ok(Some(solution))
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
