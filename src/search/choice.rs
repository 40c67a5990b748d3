//! From a strategy to the loop that runs it, and `Auto`'s pick.

use super::Search;
use crate::engine::{
    Engine, Task,
    best_first::{Aim, BestFirst, Bidirectional, Frontier, Guide},
    depth_first::IdaStar,
    memo::Memo,
};
use crate::problem::{Arithmetic, Estimate, Problem, Rules, Value};
use crate::runtime::{Direction, Error, Strategy};

/// The width of a beam's first pass.
const FIRST_BEAM: usize = 16;

impl<'a, P: Problem> Search<'a, P> {
    /// The strategy that will run: the one asked for, or `Auto`'s pick.
    pub(super) fn pick(&self, task: &Task<P>) -> Strategy {
        let problem = self.problem;
        let estimated = || {
            task.starts
                .iter()
                .any(|start| matches!(problem.estimate(start), Estimate::Bound(_)))
        };
        match self.options.strategy {
            Strategy::Auto if self.placement.is_some() => Strategy::Bfs,
            Strategy::Auto if self.options.memo_slots.is_some() => Strategy::IdaStar,
            Strategy::Auto if estimated() => Strategy::AStar,
            // Nothing can be pruned, and layers reopen each state the fewest times.
            Strategy::Auto if P::Objective::MAXIMISE => Strategy::Bfs,
            // Two half-deep searches beat any speed per state, but they cannot use dominance.
            Strategy::Auto if problem.dominance().is_none() && both_ends(task).is_ok() => {
                Strategy::Bidirectional
            }
            Strategy::Auto if P::Objective::UNIT => Strategy::Bfs,
            Strategy::Auto => Strategy::Dijkstra,
            chosen => chosen,
        }
    }

    pub(super) fn engine(
        &self,
        strategy: Strategy,
        task: Task<'a, P>,
    ) -> Result<Box<dyn Engine<P> + 'a>, Error> {
        let problem = self.problem;
        let needs_costs = matches!(
            strategy,
            Strategy::Dijkstra | Strategy::WeightedAStar(_) | Strategy::Bidirectional
        );
        if P::Objective::MAXIMISE && needs_costs {
            return Err(Error::Unsupported(format!(
                "{strategy:?} cannot maximise a gain; use AStar, Dfs or Memo"
            )));
        }
        if let Some(placement) = &self.placement
            && !P::Objective::UNIT
        {
            return Err(Error::Unsupported(placement.refusal("moves with weights")));
        }
        let frontier = match strategy {
            Strategy::Bfs
                if P::Objective::UNIT
                    && (self.placement.is_some() || problem.dominance().is_none()) =>
            {
                return Ok(Box::new(self.flood::<true>(task)?));
            }
            Strategy::Memo => return Ok(Box::new(Memo::new(task))),
            Strategy::IdaStar => {
                let root = root_bound(problem, &task.starts);
                return Ok(Box::new(IdaStar::new(
                    task,
                    root,
                    self.options.memo_slots.unwrap_or(0),
                )));
            }
            Strategy::Bidirectional => {
                let lacking =
                    |what| Error::Unsupported(format!("Bidirectional {what}; use AStar or Bfs"));
                let (goals, backward) = both_ends(&task).map_err(lacking)?;
                return Ok(Box::new(Bidirectional::new(task, goals, backward)?));
            }
            Strategy::Bfs => Frontier::layered(),
            Strategy::Dfs => Frontier::depth_first(),
            Strategy::Beam => Frontier::beam(FIRST_BEAM),
            Strategy::Auto | Strategy::Dijkstra | Strategy::AStar => Frontier::best_first(None),
            Strategy::WeightedAStar(weight) if (1.0..f64::INFINITY).contains(&weight) => {
                Frontier::best_first(Some(weight))
            }
            Strategy::WeightedAStar(weight) => {
                return Err(Error::Unsupported(format!(
                    "found the A* weight {weight}, expected a finite number of at least 1"
                )));
            }
        };
        let guide = if strategy == Strategy::Dijkstra {
            Guide::DeadEnds
        } else {
            Guide::Estimate
        };
        Ok(Box::new(BestFirst::new(
            task,
            frontier,
            problem.dominance(),
            Aim::BestGoal,
            guide,
        )))
    }
}

/// The goals and the way back from them, or what stands against a bidirectional search.
fn both_ends<P: Problem>(task: &Task<P>) -> Result<(Vec<P::State>, Direction), &'static str> {
    if task.bounds.depth_limit.is_some() {
        return Err("cannot keep a depth limit when moves have weights");
    }
    let backward = Direction::from_goals(task.problem)
        .ok_or("needs a problem that is `reversible` or has `predecessors`")?;
    Ok((
        task.problem
            .goal_states()
            .ok_or("needs the problem's `goal_states`")?,
        backward,
    ))
}

/// What the estimates of the canonical `starts` prove about every solution.
pub(super) fn root_bound<P: Problem>(problem: &P, starts: &[P::State]) -> Option<Value<P>> {
    let zero = Value::<P>::ZERO;
    let bounds = starts
        .iter()
        .filter_map(|start| match problem.estimate(start) {
            Estimate::DeadEnd => None,
            Estimate::Bound(h) if h >= zero || (P::Objective::MAXIMISE && h < zero) => {
                Some(zero.plus(h))
            }
            _ => Some((!P::Objective::MAXIMISE).then_some(zero)),
        });
    bounds
        .reduce(|a, b| Some(P::Objective::best(a?, b?)))
        .flatten()
}
