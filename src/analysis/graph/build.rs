//! From a problem to its state graph, breadth first.

use petgraph::graph::NodeIndex;

use super::state_graph::StateGraph;
use crate::analysis::cost_to_go::{CostToGo, Failure};
use crate::analysis::one_step::in_one_step;
use crate::analysis::sense::Sense;
use crate::analysis::space::{Space, SpaceOf};
use crate::engine::{Expander, Starts};
use crate::problem::{Problem, Value};
use crate::runtime::{Error, Halt, Monitor, Sum, SumOf, Watch, checks};

pub(super) type GraphOf<P> = StateGraph<<P as Problem>::State, <P as Problem>::Move, Value<P>>;

/// What a graph's nodes are.
pub(super) enum Nodes<'a, P: Problem> {
    Real,
    Classes,
    /// The real states on optimal solutions, for which this gives the value of the best way there.
    Optimal(&'a dyn Fn(&P::State) -> Option<SumOf<P>>),
}

/// The graph of what `starts` lead to.
pub(super) fn build<P: Problem>(
    problem: &P,
    starts: Starts<P::State>,
    nodes: Nodes<P>,
    depth_limit: Option<u32>,
    monitor: &mut Monitor,
) -> Result<GraphOf<P>, Halt> {
    let mut builder = Builder {
        problem,
        nodes,
        space: Space::new(Sense::of::<P::Objective>(), &monitor.cx.account),
        is_closed: false,
    };
    in_one_step(monitor, |cx| {
        for start in starts {
            builder.node_for(start, Some(Sum::ZERO), &cx.watch)?;
        }
        Ok(())
    })?;
    builder.space.starts = builder.space.len();
    builder.explore(depth_limit, monitor)?;

    let space = builder.space;
    let distances = in_one_step(monitor, |cx| {
        let bytes = CostToGo::<Value<P>>::bytes(space.sense, space.len(), space.graph.edge_count());
        let mut account = cx.account.open();
        account.charge(bytes)?;
        CostToGo::new::<P::Objective>(&space, cx).map_err(|failure| match failure {
            Failure::Halt(halt) => halt,
            Failure::Cycle(_) => Error::PositiveCycle.into(),
        })
    })?;
    let graph = StateGraph {
        space,
        distances,
        stats: monitor.stats(),
    };
    let is_solvable = graph.starts().any(|it| graph.distances.reaches_goal(it));
    if is_solvable && graph.optimum().is_none() {
        return Err(Error::Overflow.into());
    }
    Ok(graph)
}

struct Builder<'a, P: Problem> {
    problem: &'a P,
    nodes: Nodes<'a, P>,
    space: SpaceOf<P>,
    /// Whether the depth limit has been reached, so that moves lead only to known nodes.
    is_closed: bool,
}

impl<P: Problem> Builder<'_, P> {
    fn explore(&mut self, depth_limit: Option<u32>, monitor: &mut Monitor) -> Result<(), Halt> {
        let mut expander = Expander::new(self.problem);
        let (mut next, mut depth, mut layer_end) = (0, 0, self.space.len());
        monitor.run(&mut |cx| {
            while next < self.space.len() {
                if next == layer_end {
                    (depth, layer_end) = (depth + 1, self.space.len());
                }
                self.is_closed = depth_limit == Some(depth);
                let from = NodeIndex::new(next);
                let count = expander.list(&self.space.graph[from], cx)?;
                let g = match self.nodes {
                    Nodes::Optimal(value) => value(&self.space.graph[from]),
                    _ => None,
                };
                self.space.reserve_moves(count)?;
                expander.each_real(cx, |mv, state, weight, cx| {
                    let g = g.and_then(|g| g.plus(weight));
                    if let Some(to) = self.node_for(state, g, &cx.watch)? {
                        self.space.push_move(mv, to, weight);
                    }
                    Ok(())
                })?;
                self.space.link(from, cx);
                next += 1;
            }
            Ok(())
        })
    }

    /// The node at the end of a path of value `g` to the real `state`, if that path is to be in the graph.
    fn node_for(
        &mut self,
        state: P::State,
        g: Option<SumOf<P>>,
        watch: &Watch,
    ) -> Result<Option<NodeIndex>, Halt> {
        let problem = self.problem;
        watch.poll()?;
        let (was_goal, state) = match self.nodes {
            Nodes::Real => (None, state),
            Nodes::Classes => (Some(problem.is_goal(&state)), problem.canonical(state)),
            // A move lies on an optimal solution exactly when it gives a best way to a class that does.
            Nodes::Optimal(value) => match g.zip(value(&state)) {
                Some((g, best)) if g.ties(best) => (None, state),
                _ => return Ok(None),
            },
        };
        if self.is_closed {
            return Ok(self.space.find(&state));
        }
        let node = self.space.add(state, |it| problem.is_goal(it), watch)?;
        match was_goal {
            Some(was_goal) if was_goal != self.space.is_goal(node) => {
                Err(checks::goal_changed(was_goal, &self.space.graph[node]))
            }
            _ => Ok(Some(node)),
        }
    }
}
