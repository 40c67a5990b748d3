//! Searches that visit every reachable state.

use super::{Extra, Search};
use crate::engine::{
    Engine, Task,
    best_first::{Aim, BestFirst, Frontier, Guide},
    bfs::BreadthFirst,
};
use crate::problem::{Absent, Arithmetic, Problem, Rules, Value};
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
            _ => matches!(extra, Extra::DepthLimit | Extra::Placement),
        })?;
        let mut monitor = self.take_monitor(Strategy::Bfs);
        let task = self.take_task();
        let mut flood = self.flood::<false>(task)?;
        let stopped = match flood_all(&mut flood, &mut monitor) {
            Ok(()) => flood.bounds().cut.then_some(Limit::Depth),
            Err(Halt::Limit(limit)) => Some(limit),
            Err(Halt::Error(error)) => return Err(*error),
        };
        Ok(Census {
            per_depth: flood.census.unwrap_or_default(),
            stopped,
            stats: monitor.stats(),
        })
    }

    /// Calls `visit`, on any thread and at least once, with each canonical state that the starts
    /// lead to in `direction`, and the cost of the best way there. Not for `MaxGain`.
    pub(crate) fn distances(
        mut self,
        direction: Direction,
        visit: impl Fn(&P::State, Value<P>) + Sync,
    ) -> Result<(), Error> {
        if P::Objective::UNIT {
            let mut monitor = self.take_monitor(Strategy::Bfs);
            let visitor =
                |state: &P::State, depth: usize| visit(state, Value::<P>::from_f64(depth as f64));
            let mut flood = BreadthFirst::new::<false>(self.take_task());
            flood.expander.direction = direction;
            flood.expander.visitor = Some(&visitor);
            return Ok(flood_all(&mut flood, &mut monitor)?);
        }
        let mut monitor = self.take_monitor(Strategy::Dijkstra);
        let frontier = Frontier::best_first(None);
        let mut search = BestFirst::new(
            self.take_task(),
            frontier,
            None::<Absent>,
            Aim::Costs,
            Guide::Nothing,
        );
        search.direction = direction;
        while monitor.step(false, &mut |cx| search.advance(cx))? == Flow::Running {
            monitor.report(None, search.bound().map(Arithmetic::to_f64));
        }
        if search.bounds.overflowed {
            return Err(Error::Overflow);
        }
        (0..search.tree.len() as u32)
            .map(|i| search.tree.label(i))
            .for_each(|label| visit(&label.state, label.g));
        Ok(())
    }

    pub(super) fn take_task(&mut self) -> Task<'a, P> {
        let starts = self.take_starts();
        self.task(&starts)
    }
}

fn flood_all<P: Problem>(flood: &mut BreadthFirst<P>, monitor: &mut Monitor) -> Result<(), Halt> {
    while monitor.step(false, &mut |cx| flood.advance(cx))? == Flow::Running {
        monitor.report(None, Some((flood.expander.depth + 1) as f64));
    }
    Ok(())
}
