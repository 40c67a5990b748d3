//! Searches that visit every reachable state.

use super::builder::Search;
use super::options::Extra;
use super::origins::Origins;
use crate::engine::best_first::{BestFirst, Heuristic, Settings};
use crate::engine::breadth_first::BreadthFirst;
use crate::engine::{Engine, Expander, Task};
use crate::problem::{Arithmetic, Problem, Rules, Value};
use crate::runtime::{Census, Direction, Error, Halt, Limit, Monitor, Strategy};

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
            _ => matches!(
                extra,
                Extra::DepthLimit | Extra::Placement | Extra::OnState | Extra::Reserve
            ),
        })?;
        let (mut task, mut monitor) = (self.take_task(), self.take_monitor(Strategy::Bfs));
        let mut per_depth = Vec::new();
        let result = prepare(&mut task, &mut monitor).and_then(|()| {
            let mut search = match &self.placement {
                Some(placement) => placement.search::<false>(&task, &self.options.limits)?,
                None => BreadthFirst::new::<false>(self.problem, Direction::Forward, &monitor.cx),
            };
            search.on_state = self.on_state;
            let result = exhaust(&mut search, &mut task, &mut monitor);
            per_depth = search.per_depth;
            result
        });
        let stopped = match result {
            Ok(()) => task.bounds.cut.then_some(Limit::Depth),
            Err(Halt::Limit(limit)) => Some(limit),
            Err(halt) => return Err(halt.into()),
        };
        Ok(Census {
            per_depth,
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
        let is_unit = P::Objective::UNIT;
        let mut monitor = self.take_monitor(if is_unit {
            Strategy::Bfs
        } else {
            Strategy::Dijkstra
        });
        let mut task = self.take_task();
        prepare(&mut task, &mut monitor)?;
        if const { P::Objective::UNIT } {
            let visitor =
                |state: &P::State, depth: usize| visit(state, Value::<P>::from_f64(depth as f64));
            let mut search = BreadthFirst::new::<false>(self.problem, direction, &monitor.cx);
            search.scan.visitor = Some(&visitor);
            return Ok(exhaust(&mut search, &mut task, &mut monitor)?);
        }
        let expander = Expander::two_way(self.problem, direction, Direction::Forward);
        let mut dijkstra = BestFirst::new(
            &task,
            &monitor.cx,
            Settings::watched(Heuristic::Nothing),
            expander,
        );
        exhaust(&mut dijkstra, &mut task, &mut monitor)?;
        if dijkstra.has_lost_states() {
            return Err(Error::Overflow);
        }
        dijkstra
            .frontier
            .nodes
            .iter()
            .for_each(|(state, node)| visit(state, node.g().value));
        Ok(())
    }
}

/// Puts the starts in canonical form, for a call that returns no path.
pub(crate) fn prepare<P: Problem>(task: &mut Task<P>, monitor: &mut Monitor) -> Result<(), Halt> {
    let mut origins = Origins::new();
    monitor.run(&mut |cx| origins.prepare(task, cx))
}

fn exhaust<P: Problem>(
    search: &mut dyn Engine<P>,
    task: &mut Task<P>,
    monitor: &mut Monitor,
) -> Result<(), Halt> {
    monitor.run(&mut |cx| {
        let result = search.advance(task, cx);
        cx.bound = search.bound().map(Arithmetic::to_f64);
        result
    })
}
