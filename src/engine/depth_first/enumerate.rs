//! Backtracking over every path of real states that repeats none, to count or to list solutions.
//!
//! Only what rules out a solution may prune here: a dead end, the cost bound and the depth limit.

use std::collections::HashSet;
use std::sync::Arc;

use super::crew::{Crew, Shared};
use super::log::Log;
use super::walker::{NodeOf, Origin, Screen, Stop, TrailOf, Visitor, Walker};
use crate::engine::Starts;
use crate::problem::{Arithmetic, Problem, Rules, Value};
use crate::runtime::{
    Bounds, Context, Count, Error, Flow, Halt, Limit, Monitor, Prospect, Solution, SolutionOf, Sum,
    SumOf, Watch, checked_weight, extend, is_dead_end, prospect,
};

/// The value of a path, unless it has overflowed.
type Worth<P> = Option<SumOf<P>>;

/// The value of a path after one more move, and whether it may lead to a solution.
#[inline(always)]
fn follow<P: Problem>(
    problem: &P,
    bounds: &Bounds<P::Objective>,
    state: &P::State,
    step: Option<(Worth<P>, Value<P>)>,
) -> Result<(Worth<P>, bool), Halt> {
    let g = match step {
        Some((g, weight)) => {
            let weight = checked_weight::<P::Objective>(weight)?;
            g.and_then(|g| extend::<P::Objective>(g, weight))
        }
        None => Some(Sum::ZERO),
    };
    let estimate = problem.estimate(&problem.canonical(state.clone()));
    let is_alive = match (bounds.bound, g) {
        (Some(_), Some(g)) => {
            matches!(prospect::<P::Objective>(g, estimate)?, Prospect::Open { f, .. } if bounds.clone().admits(f))
        }
        (Some(_), None) if !P::Objective::MAXIMISE => false,
        _ => !is_dead_end::<P::Objective>(estimate),
    };
    Ok((g, is_alive))
}

/// Whether a path of `depth` moves may have another.
#[inline(always)]
fn may_grow<P: Problem>(bounds: &Bounds<P::Objective>, depth: u32) -> bool {
    if P::Objective::UNIT {
        bounds
            .bound
            .is_none_or(|bound| f64::from(depth) < bound.to_f64())
    } else {
        bounds.depth_limit.is_none_or(|limit| depth < limit)
    }
}

#[inline(always)]
fn screen<P: Problem>(
    problem: &P,
    log: &Log<P>,
    state: &P::State,
    depth: u32,
    watch: &Watch,
) -> Result<Screen, Limit> {
    watch.poll()?;
    Ok(match problem.is_goal(state) {
        true => Screen::Attend,
        false if may_grow::<P>(&log.bounds, depth) => Screen::Expand,
        false => Screen::Drop,
    })
}

/// Whether a path to a goal meets the cost bound.
fn is_solution<P: Problem>(bounds: &Bounds<P::Objective>, g: Worth<P>) -> Result<bool, Error> {
    Ok(bounds.bound.is_none() || bounds.is_met_by(g.ok_or(Error::Overflow)?))
}

fn distinct<S: Clone + Eq + std::hash::Hash>(starts: &[S]) -> Arc<Starts<S>> {
    let mut seen = HashSet::new();
    Arc::new(
        starts
            .iter()
            .filter(|&start| starts.len() == 1 || seen.insert(start))
            .cloned()
            .collect(),
    )
}

struct Counter(u64);

impl<P: Problem> Visitor<P> for Counter {
    type Note = Worth<P>;
    const WIDEST: usize = 64;
    const CANONICAL: bool = false;

    #[inline(always)]
    fn offer(
        &self,
        problem: &P,
        log: &Log<P>,
        state: &P::State,
        _: u32,
        origin: Origin<P, Worth<P>>,
    ) -> Result<(Worth<P>, bool), Halt> {
        follow(
            problem,
            &log.bounds,
            state,
            origin.map(|(&g, _, weight)| (g, weight)),
        )
    }

    #[inline(always)]
    fn screen(
        &mut self,
        problem: &P,
        log: &Log<P>,
        node: &NodeOf<P, Self>,
        watch: &Watch,
    ) -> Result<Screen, Limit> {
        screen(problem, log, &node.state, node.depth, watch)
    }

    fn attend(
        &mut self,
        _: &P,
        log: &mut Log<P>,
        trail: &TrailOf<P, Self>,
        _: &Context,
    ) -> Result<bool, Halt> {
        self.0 += u64::from(is_solution::<P>(&log.bounds, trail.head().note)?);
        Ok(may_grow::<P>(&log.bounds, trail.head().depth))
    }
}

impl<P: Problem> Shared<P> for Counter {
    fn fork(&mut self, _: usize, _: &Context) -> Self {
        Self(0)
    }
}

/// The number of solutions from the real states `starts`.
pub(crate) fn count<P: Problem>(
    problem: &P,
    starts: Starts<P::State>,
    bounds: Bounds<P::Objective>,
    monitor: &mut Monitor,
) -> Result<Count, Halt> {
    if bounds.bound.is_none() && bounds.depth_limit.is_none() {
        let mut blocks = super::BlockCounter::new(problem, &|_, _| Ok(()));
        blocks.add(distinct(&starts).iter().cloned(), &monitor.cx)?;
        match monitor.run(&mut |cx| blocks.advance(cx)) {
            Err(Halt::Unsuited | Halt::Limit(Limit::Memory)) => {}
            result => return result.map(|()| blocks.total().into()),
        }
    }
    let mut crew = Crew::new(problem, bounds, Counter(0));
    crew.restart(&distinct(&starts), |_| {});
    monitor.old_run(&mut |cx| {
        while !crew.round(u64::MAX, cx)? {
            if cx.allowance() == 0 {
                return Ok(Flow::Running);
            }
        }
        Ok(Flow::Finished)
    })?;
    Ok(crew
        .walkers()
        .map(|walker| walker.visitor.0)
        .sum::<u64>()
        .into())
}

struct Lister<P: Problem>(Option<SolutionOf<P>>);

impl<P: Problem> Visitor<P> for Lister<P> {
    type Note = (Worth<P>, Option<P::Move>);
    // A batch would do work for solutions that may never be asked for.
    const WIDEST: usize = 1;
    const CANONICAL: bool = false;

    #[inline(always)]
    fn offer(
        &self,
        problem: &P,
        log: &Log<P>,
        state: &P::State,
        _: u32,
        origin: Origin<P, Self::Note>,
    ) -> Result<(Self::Note, bool), Halt> {
        let (step, mv) = origin
            .map(|(parent, mv, weight)| ((parent.0, weight), mv))
            .unzip();
        follow(problem, &log.bounds, state, step).map(|(g, is_alive)| ((g, mv), is_alive))
    }

    #[inline(always)]
    fn screen(
        &mut self,
        problem: &P,
        log: &Log<P>,
        node: &NodeOf<P, Self>,
        watch: &Watch,
    ) -> Result<Screen, Limit> {
        screen(problem, log, &node.state, node.depth, watch)
    }

    fn attend(
        &mut self,
        _: &P,
        log: &mut Log<P>,
        trail: &TrailOf<P, Self>,
        _: &Context,
    ) -> Result<bool, Halt> {
        let (g, depth) = (trail.head().note.0, trail.head().depth);
        if is_solution::<P>(&log.bounds, g)? {
            let value = g.ok_or(Error::Overflow)?.value;
            let moves = trail
                .path()
                .filter_map(|node| node.note.1.clone())
                .collect();
            let states = trail.path().map(|node| node.state.clone()).collect();
            (self.0, log.found) = (
                Some(Solution {
                    value,
                    moves,
                    states,
                }),
                g,
            );
        }
        Ok(may_grow::<P>(&log.bounds, depth))
    }
}

/// The solutions from some real states, in the order of the successors.
pub(crate) struct Listing<'a, P: Problem>(Walker<'a, P, Lister<P>>);

impl<'a, P: Problem> Listing<'a, P> {
    pub(crate) fn new(problem: &'a P, starts: &[P::State], bounds: Bounds<P::Objective>) -> Self {
        let mut walker = Walker::new(problem, bounds, Lister(None));
        walker.restart(Some(&distinct(starts)));
        Self(walker)
    }

    pub(crate) fn next(&mut self, monitor: &mut Monitor) -> Result<Option<SolutionOf<P>>, Halt> {
        let walker = &mut self.0;
        monitor.old_run(&mut |cx| {
            let stop = walker.walk(cx.until, 0..0, cx);
            (cx.expanded, cx.generated, cx.stored) =
                (walker.expanded, walker.generated, walker.held as u64);
            Ok(if stop? == Stop::Paused {
                Flow::Running
            } else {
                Flow::Finished
            })
        })?;
        monitor.report(None, None);
        walker.log.found = None;
        Ok(walker.visitor.0.take())
    }
}
