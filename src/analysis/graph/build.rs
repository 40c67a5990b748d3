//! From a problem to its state graph.

use petgraph::graph::NodeIndex;

use super::StateGraph;
use crate::analysis::cost_to_go::{CostToGo, Failure};

use crate::analysis::sense::{Sense, needs_sums};
use crate::analysis::space::{Space, in_one_step};
use crate::problem::{Problem, Successors, Value};
use crate::runtime::{Error, Flow, Strategy, checked_weight, generate};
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
    /// leaves, so paths in this graph need not replay. CostToGo are the real ones. So is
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

    fn build_graph(
        mut self,
        method: &str,
        form: impl Fn(P::State) -> P::State,
    ) -> Result<StateGraph<P::State, P::Move, Value<P>>, Error> {
        needs_sums::<P::Objective>(method)?;
        self.check_options(method, |extra| extra == Extra::DepthLimit)?;
        let problem = self.problem;
        let is_goal = |state: &P::State| problem.is_goal(state);
        let mut monitor = self.take_monitor(Strategy::Bfs);
        let mut space = Space::new(
            Sense::of::<P::Objective>(),
            CostToGo::<Value<P>>::NODE_BYTES,
        );
        let mut starts = self.take_starts().into_iter();
        in_one_step(&mut monitor, |cx| {
            starts.try_for_each(|start| {
                cx.watch.poll()?;
                Ok(space.add_start(form(start), is_goal, &cx.budget)?)
            })
        })?;
        drop(starts);

        let (mut list, mut moves) = (Successors::<P>::new(), Vec::new());
        let (mut depth, mut layer_end) = (0, space.len());
        while monitor.step(false, &mut |cx| {
            while (cx.expanded as usize) < space.len() {
                if cx.allowance() == 0 {
                    return Ok(Flow::Running);
                }
                cx.watch.poll()?;
                let node = NodeIndex::new(cx.expanded as usize);
                if node.index() == layer_end {
                    (depth, layer_end) = (depth + 1, space.len());
                }
                generate(problem, &space.graph[node], &mut list)?;
                for (mv, next, weight) in list.drain() {
                    cx.watch.poll()?;
                    moves.push((mv, form(next), checked_weight::<P::Objective>(weight)?));
                }
                if self.options.depth_limit == Some(depth) {
                    moves.retain(|(_, next, _)| space.find(next).is_some());
                }
                space.link(node, &mut moves, is_goal, cx)?;
            }
            Ok(Flow::Finished)
        })? == Flow::Running
        {
            monitor.report(None, None);
        }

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
}
