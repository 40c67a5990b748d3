//! What will run: `Auto`'s pick, and the loops of each strategy.

use super::placement::Placement;
use crate::engine::beam::{self, Beams};
use crate::engine::best_first::{self, BestFirst, Heuristic, Order, Settings};
use crate::engine::breadth_first::{self, BreadthFirst};
use crate::engine::{Boxed, Task, depth_first, memo};
use crate::problem::{Estimate, Problem, Rules};
use crate::runtime::{Context, Direction, Error, Limits, Stepper, Strategy};

/// Makes a loop, without a call of the problem's code unless it opens a store.
pub(crate) type Maker<P> =
    for<'a> fn(&Task<'a, P>, &Context, &Plan<P>) -> Result<Boxed<'a, P>, Error>;

/// Puts a strategy's loops in the plan.
type Loops<P> = fn(&mut Plan<P>, &Task<P>);

/// The code that only some options need. Each is a pointer that its option sets, so that a program
/// compiles only what it asks for.
pub(crate) struct Parts<P: Problem> {
    /// The loops of the named strategy.
    pub(super) named: Option<Loops<P>>,
    /// The strategy that an option implies under `Auto`, and its loops.
    pub(crate) implied: Option<(Strategy, Loops<P>)>,
    /// Ever wider beams, if an early answer is wanted, and those with large-neighbourhood search.
    pub(super) anytime: Option<Maker<P>>,
    pub(super) lns: Option<Maker<P>>,
    pub(super) step_cache: Option<for<'a> fn(&'a P, u64) -> Box<Stepper<'a, P>>>,
}

impl<P: Problem> Parts<P> {
    pub(super) const NONE: Self = Self {
        named: None,
        implied: None,
        anytime: None,
        lns: None,
        step_cache: None,
    };
}

impl<P: Problem> Clone for Parts<P> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

/// The loops of one search, and the options that they are made with.
pub(crate) struct Plan<P: Problem> {
    pub(super) strategy: Strategy,
    /// One after another: each takes over when the one before is unsuited to the problem.
    pub(super) exact: [Option<Maker<P>>; 3],
    /// These run beside those, in [turns](crate::engine::turns).
    pub(super) beams: Option<Maker<P>>,
    pub(super) memo: Option<Maker<P>>,

    pub(super) lns: Option<Maker<P>>,
    pub(super) memo_slots: Option<usize>,
    pub(super) beam_width: Option<usize>,
    pub(super) first_solution: bool,
    pub(super) placement: Option<Box<(Placement<P>, Limits)>>,
}

/// So many starts are asked what the problem knows.
const ASKED: usize = 8;

impl<P: Problem> Plan<P> {
    /// Replaces `Auto` by its pick, and returns the loops for that.
    pub(super) fn pick(
        &mut self,
        task: &mut Task<P>,
        parts: &Parts<P>,
        is_placed: bool,
    ) -> Loops<P> {
        let (strategy, loops): (_, Loops<P>) = if is_placed {
            (Strategy::Bfs, Self::add_breadth_first)
        } else if let Some(implied) = parts.implied {
            implied
        } else if const { P::MAY_INFORM } && self.first_solution && is_informed(task, true) {
            (Strategy::Greedy, Self::add_best_first)
        } else if const { P::MAY_INFORM } && is_informed(task, false) {
            (Strategy::AStar, Self::add_best_first)
        } else if const { P::Objective::MAXIMISE } {
            // Nothing can be pruned, and layers reopen each state the fewest times.
            (Strategy::Bfs, Self::add_best_first)
        } else if const { P::MAY_LIST_GOALS && !P::Objective::BOTTLENECK }
            && task.problem.dominance().is_none()
            && find_goals(task).is_ok()
        {
            // Two half-deep searches beat any speed per state, but they cannot use dominance.
            (Strategy::Bidirectional, Self::add_bidirectional)
        } else if const { P::Objective::UNIT } {
            (Strategy::Bfs, Self::add_breadth_first)
        } else {
            (Strategy::Dijkstra, Self::add_best_first)
        };
        self.strategy = strategy;
        loops
    }

    /// Lists the `loops` of the strategy, which `is_picked` by `Auto` or was named.
    pub(super) fn fill(
        &mut self,
        task: &mut Task<P>,
        loops: Loops<P>,
        parts: &Parts<P>,
        is_picked: bool,
    ) -> Result<(), Error> {
        let (strategy, is_unit) = (self.strategy, P::Objective::UNIT);
        check_objective(
            strategy,
            is_unit,
            P::Objective::MAXIMISE,
            P::Objective::BOTTLENECK,
        )?;
        if self.is_two_ended() && !is_picked {
            find_goals(task).map_err(|what| refusal(strategy, what, "AStar or Bfs"))?;
        }

        if let Some(placement) = &self.placement {
            if const { !P::Objective::UNIT } {
                return Err(Error::Unsupported(
                    placement.0.refusal("moves with weights"),
                ));
            }
            self.add(|task, _, plan| {
                let (placement, limits) =
                    &**plan.placement.as_ref().expect("the plan has a placement");
                Ok(Box::new(placement.search::<true>(task, limits)?))
            });
            return Ok(());
        }
        loops(self, task);
        if matches!(
            strategy,
            Strategy::Memo | Strategy::IdaStar | Strategy::Backtrack | Strategy::Beam
        ) {
            // Only a table of all paths can tell whether a gain that has no bound is on the way to a goal.
            if const { P::Objective::MAXIMISE } {
                self.add_best_first(task);
            }
        } else {
            if const { P::Objective::MAXIMISE } && task.bounds.depth_limit.is_none() {
                self.memo = Some(|task, cx, _| Ok(Box::new(memo::Best::new(task.problem, cx))));
            }
            self.beams = self.lns.or(parts.anytime).filter(|_| is_picked);
        }
        Ok(())
    }

    fn add(&mut self, maker: Maker<P>) {
        self.exact[self.exact.iter().flatten().count()] = Some(maker);
    }

    /// Layers serve only if every move weighs 1, and no state dominates another.
    fn add_breadth_first(&mut self, task: &Task<P>) {
        if const { P::Objective::UNIT } && task.problem.dominance().is_none() {
            self.add(|task, cx, _| {
                Ok(Box::new(BreadthFirst::new::<true>(
                    task.problem,
                    Direction::Forward,
                    cx,
                )))
            });
        } else if const { P::MAY_INFORM || !P::Objective::UNIT } {
            self.add_best_first(task);
        }
    }

    /// Best-first search ignores a depth limit for as long as that ends no path.
    fn add_best_first(&mut self, task: &Task<P>) {
        self.add(|task, cx, plan| Ok(best_first(task, cx, plan.strategy, false)));
        if task.bounds.depth_limit.is_some() {
            self.add(|task, cx, plan| Ok(best_first(task, cx, plan.strategy, true)));
        }
    }

    fn add_bidirectional(&mut self, _: &Task<P>) {
        self.add(|task, cx, _| {
            Ok(if const { P::Objective::UNIT } {
                breadth_first::bidirectional(task, cx, None)
            } else {
                best_first::bidirectional(task, cx)
            })
        });
    }

    #[inline]
    pub(super) fn is_two_ended(&self) -> bool {
        matches!(self.strategy, Strategy::Bidirectional | Strategy::Perimeter)
    }
}

/// Inlined, so that naming a constant strategy compiles no other. Loops that the problem's type rules out
/// are left out too, since the plan is refused before it needs them.
#[inline(always)]
pub(super) fn loops_of<P: Problem>(strategy: Strategy) -> Loops<P> {
    match strategy {
        Strategy::Bfs => Plan::add_breadth_first,
        Strategy::Memo => |plan, task| {
            plan.add(|task, cx, _| Ok(Box::new(memo::solve(task, cx))));
            if !P::Objective::MAXIMISE {
                plan.add_best_first(task);
            }
        },
        Strategy::IdaStar => |plan, _| {
            plan.add(|task, cx, plan| {
                let memo_slots = plan.memo_slots.unwrap_or(0);
                Ok(depth_first::ida_star(task, cx, memo_slots))
            });
        },
        Strategy::Backtrack => {
            |plan, _| plan.add(|task, cx, _| Ok(depth_first::backtrack(task, cx)))
        }
        Strategy::Beam => |plan, _| plan.add(plan.lns.unwrap_or(widening)),
        Strategy::Bidirectional if const { P::MAY_LIST_GOALS && !P::Objective::MAXIMISE } => {
            Plan::add_bidirectional
        }
        Strategy::Perimeter if const { P::MAY_LIST_GOALS && P::Objective::UNIT } => |plan, _| {
            plan.add(|task, cx, _| Ok(depth_first::before_perimeter(task, cx)));
            plan.add(|task, cx, _| Ok(depth_first::perimeter(task, cx)));
        },
        _ => Plan::add_best_first,
    }
}

pub(super) fn widening<'a, P: Problem>(
    task: &Task<'a, P>,
    cx: &Context,
    plan: &Plan<P>,
) -> Result<Boxed<'a, P>, Error> {
    Ok(Box::new(Beams::new(task, cx, plan.beam_width)))
}

pub(super) fn with_lns<'a, P: Problem<Move: PartialEq>>(
    task: &Task<'a, P>,
    cx: &Context,
    _: &Plan<P>,
) -> Result<Boxed<'a, P>, Error> {
    Ok(beam::with_lns(task, cx))
}

fn best_first<'a, P: Problem>(
    task: &Task<'a, P>,
    cx: &Context,
    strategy: Strategy,
    depth_matters: bool,
) -> Boxed<'a, P> {
    let order = match strategy {
        Strategy::Bfs => Order::Breadth,
        Strategy::Dfs => Order::Depth,
        Strategy::WeightedAStar(weight) => Order::Weighted(weight),
        Strategy::Greedy => Order::Greedy,
        _ => Order::Best,
    };
    let heuristic = if strategy == Strategy::Dijkstra {
        Heuristic::DeadEnds
    } else {
        Heuristic::Estimate
    };
    BestFirst::boxed(
        task,
        cx,
        Settings {
            order,
            heuristic,
            seeks_goal: true,
            depth_matters,
        },
    )
}

/// Whether a start has an estimate, or a guide if that `will_do`.
#[inline]
pub(super) fn is_informed<P: Problem>(task: &Task<P>, will_do: bool) -> bool {
    task.starts.iter().take(ASKED).any(|start| {
        let start = task.problem.canonical(start.clone());
        matches!(task.problem.estimate(&start), Estimate::Bound(_))
            || (will_do && task.problem.guide(&start).is_some())
    })
}

/// Gives the task its goals and the way back from them, or says what stands against a search from both
/// ends.
#[inline]
fn find_goals<P: Problem>(task: &mut Task<P>) -> Result<(), &'static str> {
    if task.bounds.depth_limit.is_some() {
        return Err("cannot keep a depth limit when moves have weights");
    }
    task.way_back = Direction::from_goals(task.problem)
        .ok_or("needs a problem that is `reversible` or has `predecessors`")?;
    task.goals = task
        .problem
        .goal_states()
        .ok_or("needs the problem's `goal_states`")?;
    Ok(())
}

fn check_objective(
    strategy: Strategy,
    unit: bool,
    maximise: bool,
    bottleneck: bool,
) -> Result<(), Error> {
    use Strategy::{Bidirectional, Dijkstra, Perimeter, WeightedAStar};
    Err(match strategy {
        Dijkstra | WeightedAStar(_) | Bidirectional | Perimeter if maximise => {
            refusal(strategy, "cannot maximise a gain", "AStar, Dfs or Memo")
        }
        WeightedAStar(_) | Bidirectional | Perimeter if bottleneck => refusal(
            strategy,
            "cannot minimise a bottleneck",
            "AStar or Dijkstra",
        ),
        Perimeter if !unit => refusal(
            strategy,
            "needs the objective FewestMoves",
            "Bidirectional or AStar",
        ),
        WeightedAStar(weight) if !(1.0..f64::INFINITY).contains(&weight) => Error::Unsupported(
            format!("found the A* weight {weight}, expected a finite number of at least 1"),
        ),
        _ => return Ok(()),
    })
}

pub(super) fn refusal(strategy: Strategy, reason: &str, others: &str) -> Error {
    Error::Unsupported(format!("{strategy:?} {reason}; use {others}"))
}
