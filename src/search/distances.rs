//! The cost of the best way to every state.

use std::fmt;

use super::builder::Search;
use super::census::prepare;
use super::options::Extra;
use crate::engine::best_first::{BestFirst, Heuristic, Nodes, Settings};
use crate::engine::{Engine, Expander, Task};
use crate::index::HASHED;
use crate::problem::{Arithmetic, Problem, RealStates, Rules, Successors, Value};
use crate::runtime::{Bounds, Error, PartialPath, Strategy, replay, step_into};

impl<'a, P: Problem> Search<'a, P> {
    /// The least cost from the starts to each real state, within any
    /// [`cost_bound`](Self::cost_bound). It ignores goals, estimates, symmetry and dominance.
    ///
    /// ```
    /// use statesearch::{FewestMoves, Search};
    ///
    /// let clock = FewestMoves::problem(0, |&hour, out| out.push("+5", (hour + 5) % 12), |_| false);
    /// let distances = Search::new(&clock).distances()?;
    /// assert_eq!((distances.len(), distances.get(&1)), (12, Some(5)));
    /// assert_eq!(distances.iter().last(), Some((&7, 11)));
    /// assert_eq!(distances.path_to(&3)?.unwrap().states, [0, 5, 10, 3]);
    /// # Ok::<(), statesearch::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Stopped`] at a limit. [`Error::Unsupported`] under [`MaxGain`](crate::MaxGain), for
    /// a depth limit where moves have weights, and for an option that does not apply.
    /// [`Error::Overflow`] if some state's cost does not fit its type. Otherwise as for
    /// [`solve`](Self::solve).
    #[doc(alias("dijkstra_all", "flood fill", "single source"))]
    pub fn distances(mut self) -> Result<Distances<'a, P>, Error> {
        if const { P::Objective::MAXIMISE } {
            return Err(Error::Unsupported(
                "`distances` cannot maximise a gain; use `goals`, with every state a goal".into(),
            ));
        }
        self.check_weighted_depth(
            "`distances`",
            "`cost_bound`, or `goals` with every state a goal",
        )?;
        let named = self.options.strategy;
        self.check_options("`distances`", |extra| match extra {
            Extra::Strategy => named == Strategy::Dijkstra,
            _ => matches!(extra, Extra::CostBound | Extra::DepthLimit | Extra::Reserve),
        })?;
        let (problem, mut monitor) = (
            &RealStates(self.problem),
            self.take_monitor(Strategy::Dijkstra),
        );
        let mut task = Task::new(problem, self.take_starts(), self.bounds());
        prepare(&mut task, &mut monitor)?;
        let settings = Settings::watched(Heuristic::Nothing);
        let mut dijkstra = BestFirst::new(&task, &monitor.cx, settings, Expander::new(problem));
        let (mut order, mut account) = (Vec::new(), monitor.cx.account.open());
        monitor.run(&mut |cx| {
            let result = dijkstra.run(
                &task.starts,
                &mut task.bounds,
                cx,
                Some(&mut |_, batch, _| {
                    account.reserve(&mut order, batch.len())?;
                    order.extend_from_slice(batch);
                    Ok(())
                }),
            );
            cx.bound = dijkstra.bound().map(Arithmetic::to_f64);
            result
        })?;
        if dijkstra.has_lost_states() {
            return Err(Error::Overflow);
        }

        let (nodes, bounds) = (dijkstra.frontier.nodes, task.bounds);
        // Values that the open list cannot tell apart come in any order, and may still improve.
        if Value::<P>::FLOAT || size_of::<Value<P>>() > size_of::<u64>() {
            let g = |node: u32| nodes[node as usize].1.g();
            order.retain(|&node| bounds.is_met_by(g(node)) && nodes.is_current(node));
            order.sort_unstable_by(|&a, &b| {
                P::Objective::order(g(a).value, g(b).value).then(a.cmp(&b))
            });
        }
        Ok(Distances {
            problem: self.problem,
            nodes,
            order,
            bounds,
        })
    }

    /// Fails if a depth limit is set and moves have weights. One best way to each state is then not
    /// enough, since a dearer one may have fewer moves.
    pub(crate) fn check_weighted_depth(&self, method: &str, instead: &str) -> Result<(), Error> {
        if P::Objective::UNIT || self.options.depth_limit.is_none() {
            return Ok(());
        }
        Err(Error::Unsupported(format!(
            "{method} cannot keep a `depth_limit` when moves have weights; use {instead}"
        )))
    }
}

/// The least cost from the starts to each state that they lead to. [`Search::distances`] finds it.
pub struct Distances<'a, P: Problem> {
    problem: &'a P,
    nodes: Nodes<P::State, P::Objective>,
    /// The nodes within the bound, nearest first.
    order: Vec<u32>,
    bounds: Bounds<P::Objective>,
}

impl<P: Problem> Distances<'_, P> {
    /// The least cost of reaching `state`, if it can be reached within the bound.
    #[must_use]
    pub fn get(&self, state: &P::State) -> Option<Value<P>> {
        Some(self.nodes[self.find(state)? as usize].1.g().value)
    }

    /// The number of states, the starts included.
    #[must_use]
    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// Whether there is no state at all, as when there was no start.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    /// Each state with its cost, nearest first.
    pub fn iter(
        &self,
    ) -> impl DoubleEndedIterator<Item = (&P::State, Value<P>)> + ExactSizeIterator {
        let nodes = self.order.iter().map(|&node| &self.nodes[node as usize]);
        nodes.map(|(state, node)| (state, node.g().value))
    }

    /// A best path from a start to `state`, if it can be reached within the bound.
    ///
    /// # Errors
    ///
    /// The moves are found again by calling `successors`, which may fail or have changed.
    pub fn path_to(
        &self,
        state: &P::State,
    ) -> Result<Option<PartialPath<P::State, P::Move, Value<P>>>, Error> {
        let Some(node) = self.find(state) else {
            return Ok(None);
        };
        let (problem, mut list) = (&RealStates(self.problem), Successors::<P>::new());
        let step = |from: &P::State, to: &P::State| step_into(problem, from, to, &mut list);
        let (path, _) = replay::<P>(self.nodes.path_to(node), step, |_, _| ())?;
        Ok(Some(path.into_partial()))
    }

    fn find(&self, state: &P::State) -> Option<u32> {
        // The search's own test of a float bound is lax.
        let node = self.nodes.position(HASHED, state)?;
        self.bounds
            .is_met_by(self.nodes[node as usize].1.g())
            .then_some(node)
    }
}

impl<P: Problem> fmt::Debug for Distances<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Distances")
            .field("states", &self.len())
            .finish_non_exhaustive()
    }
}
