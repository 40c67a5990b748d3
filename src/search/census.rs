//! Searches that visit every reachable state.

use super::{Extra, Search};
use crate::engine::OldEngine;
use crate::engine::best_first::{BestFirst, Heuristic, Settings};
use crate::engine::bfs::BreadthFirst;
use crate::problem::{Arithmetic, Problem, Rules, Value};
use crate::runtime::{Census, Direction, Error, Flow, Halt, Limit, Monitor, Strategy};

impl<'a, P: Problem> Search<'a, P> {
    /// Counts the canonical states at each distance from the start, in moves.
    ///
    /// It ignores goals, weights, estimates and dominance. A [`reversible`](Problem::reversible)
    /// problem keeps only its last layers in memory, and a [ranked](Problem::ranking) one two bits
    /// a state.
    ///
    /// ```
    /// use statesearch::{FewestMoves, Search};
    ///
    /// let cube = FewestMoves::problem(0u8, |&s, out| (0..3).for_each(|i| out.push(i, s ^ 1 << i)), |_| false);
    /// assert_eq!(Search::new(&cube).explore()?.per_depth, [1, 3, 3, 1]);
    /// # Ok::<(), statesearch::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an option does not apply to a census, or the problem fails or breaks a rule.
    pub fn explore(mut self) -> Result<Census, Error> {
        self.check_options("`explore`", |extra| match extra {
            Extra::Strategy => self.options.strategy == Strategy::Bfs,
            _ => matches!(extra, Extra::DepthLimit | Extra::Placement | Extra::OnState),
        })?;
        let (task, mut monitor) = self.take_task(Strategy::Bfs);
        let mut search = self.breadth_first::<false>(task)?;
        search.on_state = self.on_state;
        let stopped = match exhaust(&mut search, &mut monitor) {
            Ok(()) => search.bounds().cut.then_some(Limit::Depth),
            Err(Halt::Limit(limit)) => Some(limit),
            Err(halt) => return Err(halt.into()),
        };
        Ok(Census {
            per_depth: search.census.unwrap_or_default(),
            stopped,
            stats: monitor.stats(),
        })
    }

    /// Has [`explore`](Self::explore) call `callback` once with each canonical state of each
    /// complete layer and its depth, in order of depth, on the calling thread.
    ///
    /// If a stop comes while a layer is being shown, and the rest of it takes more than a moment,
    /// that layer is left unfinished and is not counted.
    ///
    /// ```
    /// use statesearch::{FewestMoves, Search};
    ///
    /// let cube = FewestMoves::problem(0u8, |&s, out| (0..3).for_each(|i| out.push(i, s ^ 1 << i)), |_| false);
    /// let mut hardest = (0, 0);
    /// Search::new(&cube).on_state(|&state, depth| hardest = (state, depth)).explore()?;
    /// assert_eq!(hardest, (0b111, 3));
    /// # Ok::<(), statesearch::Error>(())
    /// ```
    #[doc(alias = "visitor")]
    pub fn on_state(mut self, callback: impl FnMut(&P::State, u32) + Send + 'a) -> Self {
        self.on_state = Some(Box::new(callback));
        self
    }

    /// Calls `visit`, on any thread and at least once, with each canonical state that the starts
    /// lead to in `direction`, and the cost of the best way there. Not for `MaxGain`.
    pub(crate) fn visit_distances(
        mut self,
        direction: Direction,
        visit: impl Fn(&P::State, Value<P>) + Sync,
    ) -> Result<(), Error> {
        if const { P::Objective::UNIT } {
            let (task, mut monitor) = self.take_task(Strategy::Bfs);
            let visitor =
                |state: &P::State, depth: usize| visit(state, Value::<P>::from_f64(depth as f64));
            let mut search = BreadthFirst::new::<false>(task);
            search.expander.direction = direction;
            search.expander.visitor = Some(&visitor);
            return Ok(exhaust(&mut search, &mut monitor)?);
        }
        let (task, mut monitor) = self.take_task(Strategy::Dijkstra);
        let mut dijkstra = BestFirst::new(task, Settings::watched(Heuristic::Nothing, direction));
        while monitor.old_step(false, &mut |cx| dijkstra.advance(cx))? == Flow::Running {
            monitor.report(None, dijkstra.bound().map(Arithmetic::to_f64));
        }
        if dijkstra.search.has_lost_states() {
            return Err(Error::Overflow);
        }
        dijkstra
            .search
            .nodes
            .iter()
            .for_each(|node| visit(&node.state, node.g.value));
        Ok(())
    }
}

fn exhaust<P: Problem>(search: &mut BreadthFirst<P>, monitor: &mut Monitor) -> Result<(), Halt> {
    while monitor.old_step(false, &mut |cx| search.advance(cx))? == Flow::Running {
        monitor.report(None, Some((search.expander.depth + 1) as f64));
    }
    Ok(())
}
