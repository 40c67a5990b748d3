//! `Memo` by name. It dives for a first solution, and if the problem is not small, tries a sweep before
//! it goes on with the recursion.

use std::hint::select_unpredictable;
use std::iter::successors;

use super::best::Best;
use super::sweep::{Sweep, WIDE};
use crate::engine::task::Task;
use crate::problem::{Estimate, Problem, Rules};
use crate::runtime::{Context, Halt, Sum, SumOf, extend, is_dead_end};

/// A cycle is an error, unless a limit on the moves would unroll it.
pub(crate) fn solve<'a, P: Problem>(task: &Task<'a, P>, cx: &Context) -> Best<'a, P> {
    let (problem, bounds) = (task.problem, &task.bounds);
    let mut best = Best::new(problem, cx);
    cx.presize(|states| best.memo.table.reserve(&problem.ranking(), states));
    best.refuses_cycles =
        bounds.depth_limit.is_none() && !(P::Objective::UNIT && bounds.is_bounded());
    // Nobody can tell how wide a sweep's layers will be, so they could not be reserved.
    if cx.reserve == 0 {
        let mut sweep = Sweep::new(problem, true, cx);
        best.shortcut = Some(Box::new(move |task, cx| forward(&mut sweep, task, cx)));
    }
    best
}

/// Finds the best path to each state. Its load is that path's value, and the entry that it comes from.
fn forward<P: Problem>(
    sweep: &mut Sweep<P, (SumOf<P>, u32)>,
    task: &mut Task<P>,
    cx: &mut Context,
) -> Result<(), Halt> {
    let (problem, bounds) = (task.problem, &mut task.bounds);
    let (eager, mut found) = (cx.eager, None);
    let result = sweep.run(
        (&task.starts, (Sum::ZERO, u32::MAX)),
        (WIDE, &problem.ranking()),
        cx,
        |&(ref state, (g, _)), at, depth| {
            if !bounds.allows(depth) || at >= u32::MAX as usize {
                return Err(Halt::Unsuited);
            }
            if problem.is_goal(state) && bounds.improves(g) {
                found = Some(at);
                if eager {
                    return Err(Halt::Pause);
                }
            }
            // Going on can only add cost, so this also ends a path at a goal.
            if !P::Objective::MAXIMISE && !bounds.admits(g) {
                return Ok(false);
            }
            match problem.estimate(state) {
                estimate if is_dead_end::<P::Objective>(estimate) => Ok(false),
                // A bound prunes most when solutions come early, as they do depth first.
                Estimate::Bound(_) => Err(Halt::Unsuited),
                _ => Ok(true),
            }
        },
        |next, (g, _), from, weight| {
            let g = extend::<P::Objective>(g, weight)?;
            Some((problem.canonical(next), (g, from as u32)))
        },
        |old, new| {
            let wins = P::Objective::better(new.0.value, old.0.value);
            Some(select_unpredictable(wins, new, old))
        },
    );
    if let Some(goal) = found {
        let at = |at| sweep.layers.entries.get(at);
        let back = successors(at(goal), |(_, (_, from))| at(*from as usize));
        task.path = back.map(|(state, _)| state.clone()).collect();
        task.path.reverse();
    }
    result?.then_some(()).ok_or(Halt::Unsuited)
}
