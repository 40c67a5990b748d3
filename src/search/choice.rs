//! From a strategy to the loop that runs it, and `Auto`'s pick.

use std::sync::Arc;

use super::Search;
use crate::engine::best_first::{BestFirst, Bidirectional, Heuristic, Order, Settings};
use crate::engine::bfs::BidirectionalBfs;
use crate::engine::{Goals, OldBoxed, OldTask, Portfolio, Relay, Starts, beam, depth_first, memo};
use crate::problem::{Estimate, Problem, Rules};
use crate::runtime::{Direction, Error, Stepper, Strategy};

type Made<'a, P> = Result<OldBoxed<'a, P>, Error>;
type Maker<P> = for<'a> fn(&Search<'a, P>, OldTask<'a, P>) -> Made<'a, P>;

/// The code that only some options need. Each is a pointer that its option sets, so that a program
/// compiles only what it asks for.
pub(crate) struct Parts<P: Problem> {
    /// The loop of the named strategy, unless `Auto` has it too.
    pub(super) named: Option<Maker<P>>,
    /// The loop that an option implies under `Auto`.
    pub(crate) implied: Option<Maker<P>>,
    /// What runs in the place of plain, ever wider beams.
    pub(super) beams: Option<for<'a> fn(OldTask<'a, P>) -> OldBoxed<'a, P>>,
    /// Adds beams to `Auto`'s pick, if an early answer is wanted.
    pub(super) anytime: Option<
        for<'a> fn(&Search<'a, P>, OldTask<'a, P>, OldBoxed<'a, P>, bool) -> OldBoxed<'a, P>,
    >,
    pub(super) step_cache: Option<for<'a> fn(&'a P, u64) -> Box<Stepper<'a, P>>>,
}

impl<P: Problem> Parts<P> {
    pub(super) const NONE: Self = Self {
        named: None,
        implied: None,
        beams: None,
        anytime: None,
        step_cache: None,
    };
}

impl<P: Problem> Clone for Parts<P> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

/// Inlined, so that naming a constant strategy compiles no other.
#[inline(always)]
pub(super) fn maker<P: Problem>(strategy: Strategy) -> Option<Maker<P>> {
    match strategy {
        Strategy::Memo => Some(memo),
        Strategy::IdaStar => Some(ida_star),
        Strategy::Backtrack => Some(backtrack),
        Strategy::Perimeter => Some(perimeter),
        Strategy::Beam => Some(beam),
        _ => None,
    }
}

impl<'a, P: Problem> Search<'a, P> {
    /// The strategy that will run: the one asked for, or `Auto`'s pick.
    pub(super) fn pick(&self, starts: &[P::State]) -> Strategy {
        let (problem, options) = (self.problem, &self.options);
        let estimated = |start| matches!(problem.estimate(start), Estimate::Bound(_));
        match options.strategy {
            Strategy::Auto if self.placement.is_some() => Strategy::Bfs,
            Strategy::Auto if options.memo_slots.is_some() => Strategy::IdaStar,
            Strategy::Auto if options.beam_width.is_some() => Strategy::Beam,
            Strategy::Auto if starts.iter().any(estimated) => Strategy::AStar,
            // Nothing can be pruned, and layers reopen each state the fewest times.
            Strategy::Auto if P::Objective::MAXIMISE => Strategy::Bfs,
            // Two half-deep searches beat any speed per state, but they cannot use dominance.
            Strategy::Auto
                if !P::Objective::BOTTLENECK
                    && problem.dominance().is_none()
                    && self.other_end().is_ok() =>
            {
                Strategy::Bidirectional
            }
            Strategy::Auto if P::Objective::UNIT => Strategy::Bfs,
            Strategy::Auto => Strategy::Dijkstra,
            chosen => chosen,
        }
    }

    /// The loop for `strategy`. Unless the search is `resumable`, it may give up its proof for memory.
    pub(super) fn engine(
        &self,
        strategy: Strategy,
        task: OldTask<'a, P>,
        resumable: bool,
    ) -> Made<'a, P> {
        check_objective(strategy, P::Objective::MAXIMISE, P::Objective::BOTTLENECK)?;
        if let Some(placement) = &self.placement {
            if const { P::Objective::UNIT } {
                return Ok(Box::new(self.breadth_first::<true>(task)?));
            }
            return Err(Error::Unsupported(placement.refusal("moves with weights")));
        }
        let is_auto = self.options.strategy == Strategy::Auto;
        if let Some(make) = if is_auto {
            self.parts.implied
        } else {
            self.parts.named
        } {
            return make(self, task);
        }
        let proof = self.exact(strategy, task.clone())?;
        Ok(match self.parts.anytime.filter(|_| is_auto) {
            Some(with_beams) => with_beams(self, task, proof, !resumable),
            None => proof,
        })
    }

    /// One of the loops that `Auto` can pick.
    fn exact(&self, strategy: Strategy, task: OldTask<'a, P>) -> Made<'a, P> {
        let order = match strategy {
            Strategy::Bfs if self.problem.dominance().is_none() => {
                if const { P::Objective::UNIT } {
                    return Ok(Box::new(self.breadth_first::<true>(task)?));
                }
                if const { P::Objective::MAXIMISE } && self.options.strategy == Strategy::Auto {
                    return Ok(longest_path(task));
                }
                Order::Breadth
            }
            Strategy::Bidirectional if const { P::Objective::UNIT } => {
                return Ok(Box::new(BidirectionalBfs::new(
                    task,
                    &self.goals_for(strategy)?,
                    (u64::MAX, u64::MAX),
                )));
            }
            Strategy::Bidirectional
                if const {
                    !(P::Objective::UNIT || P::Objective::MAXIMISE || P::Objective::BOTTLENECK)
                } =>
            {
                return Ok(Box::new(Bidirectional::new(
                    task,
                    &self.goals_for(strategy)?,
                )));
            }
            Strategy::Bfs => Order::Breadth,
            Strategy::Dfs => Order::Depth,
            Strategy::WeightedAStar(weight) => Order::Weighted(weight),
            _ => Order::Best,
        };
        let heuristic = if strategy == Strategy::Dijkstra {
            Heuristic::DeadEnds
        } else {
            Heuristic::Estimate
        };
        Ok(BestFirst::boxed(task, Settings::solving(order, heuristic)))
    }

    /// The goals and the way back from them, or what stands against a search from both ends.
    fn other_end(&self) -> Result<(Vec<P::State>, Direction), &'static str> {
        if !P::Objective::UNIT && self.options.depth_limit.is_some() {
            return Err("cannot keep a depth limit when moves have weights");
        }
        let way_back = Direction::from_goals(self.problem)
            .ok_or("needs a problem that is `reversible` or has `predecessors`")?;
        let goals = self
            .problem
            .goal_states()
            .ok_or("needs the problem's `goal_states`")?;
        Ok((goals, way_back))
    }

    fn goals_for(&self, strategy: Strategy) -> Result<Goals<P::State>, Error> {
        let (goals, way_back) = self
            .other_end()
            .map_err(|what| refusal(strategy, what, "AStar or Bfs"))?;
        let mut states = Starts::new();
        for goal in goals {
            if !self.problem.is_goal(&goal) {
                return Err(Error::Model(format!(
                    "item {} of `goal_states` is not a goal",
                    states.len()
                )));
            }
            states.push(self.problem.canonical(goal));
        }
        Ok(Goals {
            states: Arc::new(states),
            way_back,
        })
    }
}

fn check_objective(strategy: Strategy, maximise: bool, bottleneck: bool) -> Result<(), Error> {
    use Strategy::{Bidirectional, Dijkstra, Perimeter, WeightedAStar};
    match strategy {
        Dijkstra | WeightedAStar(_) | Bidirectional | Perimeter if maximise => Err(refusal(
            strategy,
            "cannot maximise a gain",
            "AStar, Dfs or Memo",
        )),
        WeightedAStar(_) | Bidirectional | Perimeter if bottleneck => Err(refusal(
            strategy,
            "cannot minimise a bottleneck",
            "AStar or Dijkstra",
        )),
        WeightedAStar(weight) if !(1.0..f64::INFINITY).contains(&weight) => {
            Err(Error::Unsupported(format!(
                "found the A* weight {weight}, expected a finite number of at least 1"
            )))
        }
        _ => Ok(()),
    }
}

fn refusal(strategy: Strategy, reason: &str, others: &str) -> Error {
    Error::Unsupported(format!("{strategy:?} {reason}; use {others}"))
}

fn best_first<P: Problem>(task: OldTask<'_, P>) -> OldBoxed<'_, P> {
    BestFirst::boxed(task, Settings::solving(Order::Best, Heuristic::Estimate))
}

/// A loop without a table of all states, and for gains one to judge the cycles that it meets.
fn with_judge<'a, P: Problem>(
    task: OldTask<'a, P>,
    first: impl FnOnce(OldTask<'a, P>) -> OldBoxed<'a, P>,
) -> Made<'a, P> {
    Ok(if const { P::Objective::MAXIMISE } {
        Relay::boxed(task, first, best_first)
    } else {
        first(task)
    })
}

/// Layers, which take linear work if the paths to a state are equally long; else dynamic programming,
/// which does if there is no cycle; else layers after all.
fn longest_path<P: Problem>(task: OldTask<'_, P>) -> OldBoxed<'_, P> {
    let layers = |impatient| {
        move |task| {
            BestFirst::boxed(
                task,
                Settings {
                    impatient,
                    ..Settings::solving(Order::Breadth, Heuristic::Estimate)
                },
            )
        }
    };
    Relay::boxed(task, layers(true), move |task| {
        Relay::boxed(task, memo::attempt, layers(false))
    })
}

fn memo<'a, P: Problem>(_: &Search<'a, P>, task: OldTask<'a, P>) -> Made<'a, P> {
    Ok(Relay::boxed(task, memo::solve, best_first))
}

pub(super) fn ida_star<'a, P: Problem>(
    search: &Search<'a, P>,
    task: OldTask<'a, P>,
) -> Made<'a, P> {
    with_judge(task, |task| {
        depth_first::ida_star(task, search.options.memo_slots.unwrap_or(0))
    })
}

fn backtrack<'a, P: Problem>(_: &Search<'a, P>, task: OldTask<'a, P>) -> Made<'a, P> {
    with_judge(task, depth_first::backtrack)
}

fn perimeter<'a, P: Problem>(search: &Search<'a, P>, task: OldTask<'a, P>) -> Made<'a, P> {
    if const { P::Objective::UNIT } {
        let goals = search.goals_for(Strategy::Perimeter)?;
        return Ok(depth_first::perimeter(task, goals));
    }
    Err(refusal(
        Strategy::Perimeter,
        "needs the objective FewestMoves",
        "Bidirectional or AStar",
    ))
}

pub(super) fn beam<'a, P: Problem>(search: &Search<'a, P>, task: OldTask<'a, P>) -> Made<'a, P> {
    with_judge(task, |task| match search.options.beam_width {
        Some(width) => beam::single(task, width),
        None => search.parts.beams.unwrap_or(beam::widening)(task),
    })
}

pub(super) fn with_beams<'a, P: Problem>(
    search: &Search<'a, P>,
    task: OldTask<'a, P>,
    proof: OldBoxed<'a, P>,
    may_drop_proof: bool,
) -> OldBoxed<'a, P> {
    Portfolio::boxed(
        task,
        proof,
        search.parts.beams.unwrap_or(beam::widening),
        may_drop_proof,
    )
}
