//! The calls that return a state graph.

use super::build::{GraphOf, Nodes, build};
use super::state_graph::StateGraph;
use crate::analysis::one_step::in_one_step;
use crate::analysis::sense::needs_sums;
use crate::engine::best_first::OptimalClasses;
use crate::problem::{Problem, Value};
use crate::runtime::checks::{self, Optimism};
use crate::runtime::{Error, Halt, Strategy, Sum, Watch};
use crate::search::{Extra, Search, prepare};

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
        self.build_graph("`graph`", Nodes::Real)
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
        self.build_graph("`class_graph`", Nodes::Classes)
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
        prepare(&mut task, &mut monitor)?;
        let classes = OptimalClasses::find(&mut task, &mut monitor)?;

        let values = classes.values();
        let value = |state: &P::State| values(&problem.canonical(state.clone()));
        let nodes = Nodes::Optimal(&value);
        let mut graph = build(problem, real_starts, nodes, None, &mut monitor)?;
        in_one_step(&mut monitor, |cx| spot_check(problem, &graph, &cx.watch))?;
        graph.stats = monitor.stats();
        Ok(graph)
    }

    fn build_graph(mut self, method: &str, nodes: Nodes<P>) -> Result<GraphOf<P>, Error> {
        needs_sums::<P::Objective>(method)?;
        self.check_options(method, |extra| extra == Extra::DepthLimit)?;
        let (starts, depth_limit) = (self.take_starts(), self.options.depth_limit);
        let monitor = &mut self.take_monitor(Strategy::Bfs);
        Ok(build(self.problem, starts, nodes, depth_limit, monitor)?)
    }
}

/// Holds one solution of an optimal graph against the canonical form and the estimate, as `solve` would.
fn spot_check<P: Problem>(problem: &P, graph: &GraphOf<P>, watch: &Watch) -> Result<(), Halt> {
    let Some(start) = graph.best_starts().next() else {
        // The classes have led to a goal, and their real states have not.
        let Some(last) = graph.petgraph().node_weights().last() else {
            return Ok(());
        };
        if problem.is_goal(&problem.canonical(last.clone())) {
            checks::real_goal(problem, last)?;
        }
        return Err(checks::no_move(last));
    };
    let (edges, space) = (graph.hinted_path(start), &graph.space);
    let (mut optimism, mut g) = (Optimism::<P>::new(), Sum::ZERO);
    let states = graph.solution(start, &edges, g.value).states;
    for (at, state) in states.iter().enumerate() {
        watch.poll()?;
        optimism.note(problem.estimate(&problem.canonical(state.clone())), g);
        if let Some(&edge) = edges.get(at) {
            g = g.plus(space.weight(edge)).ok_or(Error::Overflow)?;
        }
    }
    optimism.verify(problem, &states, g)
}
