//! From a problem to its state graph.

use petgraph::graph::NodeIndex;

use super::StateGraph;
use crate::analysis::cost_to_go::{CostToGo, Failure};
use crate::analysis::sense::{Sense, needs_sums};
use crate::analysis::space::{Space, in_one_step};
use crate::engine::best_first::OptimalClasses;
use crate::problem::{Arithmetic, Problem, Value};
use crate::runtime::{
    Direction, Error, Flow, Monitor, MoveList, Strategy, Sum, SumOf, checked_weight,
};
use crate::search::{Extra, Search};

impl<P: Problem> Search<'_, P> {
    /// Builds the graph of every reachable state; see [`StateGraph`].
    ///
    /// Its states and moves are the real ones: it uses no canonical form, estimate or dominance.
    /// A [`depth_limit`](Self::depth_limit) leaves out the states that are more moves from the
    /// start, and the graph then answers for the rest alone.
    ///
    /// # Errors
    ///
    /// [`Error::Stopped`] at a limit, since part of a graph would give wrong counts. Otherwise as
    /// for [`solve`](Self::solve).
    pub fn graph(self) -> Result<StateGraph<P::State, P::Move, Value<P>>, Error> {
        self.build_graph("`graph`", |state| state)
    }

    /// As [`graph`](Self::graph), with one node for each [canonical](Problem::canonical) state.
    /// It is for problems whose real states are too many.
    ///
    /// Look states up in their canonical form. Each move belongs to the canonical state that it
    /// leaves, so paths in this graph need not replay. Distances are the real ones. So is
    /// [`count_optimal`](StateGraph::count_optimal) from one start, if symmetric states have
    /// equally many moves into each class, as they do under mirroring or renaming.
    ///
    /// # Errors
    ///
    /// As for [`graph`](Self::graph).
    pub fn class_graph(self) -> Result<StateGraph<P::State, P::Move, Value<P>>, Error> {
        let problem = self.problem;
        self.build_graph("`class_graph`", |state| problem.canonical(state))
    }

    /// The part of the [`graph`](Self::graph) that lies on optimal solutions: their real states and
    /// moves, and nothing else. It is empty if there is no solution within any
    /// [`cost_bound`](Self::cost_bound).
    ///
    /// It searches as A* does, with the estimate and the canonical form but without dominance. So
    /// it ends on an endless space, if finitely many states have a bound no worse than the optimum.
    ///
    /// ```
    /// use statesearch::{FewestMoves, Search};
    ///
    /// // A rook's steps on an endless board.
    /// let steps = FewestMoves::problem(
    ///     (0, 0),
    ///     |&(x, y), out| [(1, 0), (0, 1), (-1, 0), (0, -1)].into_iter().for_each(|(dx, dy)| out.push((dx, dy), (x + dx, y + dy))),
    ///     |&square| square == (3, 2),
    /// );
    /// let best = Search::new(&steps).optimal_graph()?;
    /// assert_eq!((best.count_optimal()?, best.state_count()), (10u8.into(), 12));
    /// # Ok::<(), statesearch::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`graph`](Self::graph). A depth limit is refused where moves have weights.
    #[doc(alias("astar_bag", "all shortest paths"))]
    pub fn optimal_graph(mut self) -> Result<StateGraph<P::State, P::Move, Value<P>>, Error> {
        let (method, named) = ("`optimal_graph`", self.options.strategy);
        needs_sums::<P::Objective>(method)?;
        self.check_weighted_depth(method, "`cost_bound`, or `solutions`")?;
        self.check_options(method, |extra| match extra {
            Extra::Strategy => named == Strategy::AStar,
            _ => matches!(extra, Extra::CostBound | Extra::DepthLimit),
        })?;
        let (mut task, mut monitor) = (self.take_task(), self.take_monitor(Strategy::AStar));
        let (problem, real_starts) = (self.problem, task.starts.clone());
        crate::search::prepare(&mut task, &mut monitor)?;
        let classes = OptimalClasses::find(&mut task, &mut monitor)?;

        // A move lies on an optimal solution exactly when it gives a best way to a class that does.
        let value = classes.values();
        let value = |state: &P::State| value(&problem.canonical(state.clone()));
        let is_best = |g: Option<SumOf<P>>, state: &P::State| {
            g.zip(value(state)).is_some_and(|(g, best)| g.ties(best))
        };
        let mut starts = real_starts
            .iter()
            .filter(|start| is_best(Some(Sum::ZERO), start))
            .cloned();
        assemble(problem, &mut starts, None, monitor, &|from| {
            let g = value(from);
            move |next, weight| is_best(g.and_then(|g| g.plus(weight)), &next).then_some(next)
        })
    }

    fn build_graph(
        mut self,
        method: &str,
        form: impl Fn(P::State) -> P::State,
    ) -> Result<StateGraph<P::State, P::Move, Value<P>>, Error> {
        needs_sums::<P::Objective>(method)?;
        self.check_options(method, |extra| extra == Extra::DepthLimit)?;
        let (monitor, form) = (self.take_monitor(Strategy::Bfs), &form);
        let mut starts = self.take_starts().into_iter().map(form);
        assemble(
            self.problem,
            &mut starts,
            self.options.depth_limit,
            monitor,
            &|_| move |next, _| Some(form(next)),
        )
    }
}

/// The graph of what `starts` lead to. For the moves from a state, `targets` gives the function from
/// a successor and a weight to the state at the end of the edge, if there is to be one.
fn assemble<P: Problem, F: Fn(P::State, Value<P>) -> Option<P::State>>(
    problem: &P,
    starts: &mut dyn Iterator<Item = P::State>,
    depth_limit: Option<u32>,
    mut monitor: Monitor,
    targets: &dyn Fn(&P::State) -> F,
) -> Result<StateGraph<P::State, P::Move, Value<P>>, Error> {
    let is_goal = |state: &P::State| problem.is_goal(state);
    let mut space = Space::new(
        Sense::of::<P::Objective>(),
        CostToGo::<Value<P>>::NODE_BYTES,
    );
    in_one_step(&mut monitor, |cx| {
        for start in &mut *starts {
            cx.watch.poll()?;
            space.add_start(start, is_goal, &cx.budget)?;
        }
        Ok(())
    })?;

    let (mut list, mut moves) = (MoveList::new(), Vec::new());
    let (mut linked, mut depth, mut layer_end) = (0, 0, space.len());
    monitor.old_run(&mut |cx| {
        while linked < space.len() {
            if cx.allowance() == 0 {
                return Ok(Flow::Running);
            }
            let node = NodeIndex::new(linked);
            if linked == layer_end {
                (depth, layer_end) = (depth + 1, space.len());
            }
            list.fill(problem, Direction::Forward, &space.graph[node], cx)?;
            let target = targets(&space.graph[node]);
            for (mv, next, weight) in list.drain() {
                cx.watch.poll()?;
                let weight = checked_weight::<P::Objective>(weight)?;
                if let Some(next) = target(next, weight)
                    && (depth_limit != Some(depth) || space.find(&next).is_some())
                {
                    cx.budget.push(&mut moves, (mv, next, weight))?;
                }
            }
            space.link(node, &mut moves, is_goal, cx)?;
            linked += 1;
        }
        Ok(Flow::Finished)
    })?;

    let distances = in_one_step(&mut monitor, |cx| {
        CostToGo::new(&space, cx).map_err(|failure| match failure {
            Failure::Halt(halt) => halt,
            Failure::Cycle(_) => Error::PositiveCycle.into(),
        })
    })?;
    let graph = StateGraph {
        space,
        distances,
        stats: monitor.stats(),
    };
    if graph.optimum().is_none()
        && graph
            .starts()
            .any(|start| graph.distances.reaches_goal(start))
    {
        return Err(Error::Overflow);
    }
    Ok(graph)
}
