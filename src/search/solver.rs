//! One search for the best solution, from its set-up to its outcome.

use std::time::Duration;

use super::builder::{OnSolution, Search};
use super::initial::Initial;
use super::options::Extra;
use super::origins::Origins;
use super::plan::Plan;
use super::replayer::Replayer;
use super::schedule::Schedule;
use crate::engine::{Reach, Task};
use crate::problem::{Arithmetic, Estimate, Problem, Rules, Value};
use crate::runtime::{
    Context, Error, Halt, Limit, Monitor, Outcome, PartialPath, Prospect, SolutionOf, Status,
    Strategy, Sum, SumOf, Watch, beats, checks, is_unbounded, prospect, tighter,
};

pub(super) type OutcomeOf<P> = Outcome<<P as Problem>::State, <P as Problem>::Move, Value<P>>;

/// How often a tolerance is compared with the bound.
const LOOK: Duration = Duration::from_millis(20);

pub(super) struct Solver<'a, P: Problem> {
    pub(super) monitor: Monitor<'a>,
    state: Solving<'a, P>,
}

/// All that happens on the monitor's clock.
struct Solving<'a, P: Problem> {
    task: Task<'a, P>,
    schedule: Schedule<'a, P>,
    stage: Stage<'a, P>,
    replayer: Replayer<'a, P>,
    /// The incumbent as real moves, and its value in the task when it was replayed.
    solution: Option<SolutionOf<P>>,
    replayed: Option<Value<P>>,
    listener: Option<OnSolution<'a, P>>,
    tolerance: Option<f64>,
    /// The tightest bound so far on the solutions still to be found, once one has been asked for.
    unfound: Option<Option<Value<P>>>,
    /// A bound can take a scan of the open list, so the tolerance waits for this many expansions.
    bound_due: u64,
    /// Whether more than one outcome may be asked for.
    is_resumable: bool,
}

enum Stage<'a, P: Problem> {
    Following(Initial<'a, P>),
    Searching,
    /// The loops have found no solution, but an overflow or a wrong way back may have hidden one.
    Doubting(Box<Reach<'a, P>>),
    Proved(Status),
    Failed,
}

impl<'a, P: Problem> Solver<'a, P> {
    #[inline]
    pub(super) fn new(mut search: Search<'a, P>, is_resumable: bool) -> Result<Self, Error> {
        let (mut task, options) = (search.take_task(), &search.options);
        let mut plan = Plan {
            strategy: options.strategy,
            exact: [None; 3],
            beams: None,
            memo: None,
            lns: search.parts.lns,
            memo_slots: options.memo_slots,
            beam_width: options.beam_width,
            first_solution: options.first_solution,
            placement: None,
        };
        let is_picked = options.strategy == Strategy::Auto;
        let loops = match search.parts.named {
            Some(named) if !is_picked => named,
            _ => plan.pick(&mut task, &search.parts, search.placement.is_some()),
        };
        let (strategy, is_single) = (plan.strategy, plan.beam_width.is_some());
        search.check_options(format_args!("{strategy:?}"), |extra| {
            applies(extra, strategy, is_picked, is_single)
        })?;
        plan.placement = search
            .placement
            .take()
            .map(|placement| Box::new((*placement, options.limits.clone())));
        plan.fill(&mut task, loops, &search.parts, is_picked)?;

        let (problem, memory) = (search.problem, options.limits.memory);
        let replayer = Replayer {
            problem,
            origins: Origins::new(),
            cache: search
                .parts
                .step_cache
                .map(|cached| cached(problem, memory)),
            uses_estimate: strategy != Strategy::Dijkstra,
        };
        let state = Solving {
            task,
            schedule: Schedule::new(plan, !is_resumable),
            stage: search
                .initial
                .take()
                .map_or(Stage::Searching, Stage::Following),
            replayer,
            solution: None,
            replayed: None,
            listener: search.on_solution.take(),
            tolerance: options.tolerance,
            unfound: None,
            bound_due: 0,
            is_resumable,
        };
        Ok(Self {
            monitor: search.take_monitor(strategy),
            state,
        })
    }

    /// Does all that comes before the first expansion, as far as the limits allow.
    pub(super) fn set_up(&mut self) -> Result<(), Error> {
        let result = self.monitor.step(None, &mut |cx| {
            cx.until = 0;
            self.state.work(cx)
        });
        match result {
            Err(halt @ Halt::Error(_)) => Err(halt.into()),
            _ => Ok(()),
        }
    }

    #[inline]
    pub(super) fn solve(&mut self) -> Result<OutcomeOf<P>, Error> {
        loop {
            if let Some(outcome) = self.step(self.state.tolerance.map(|_| 2 * LOOK))? {
                return Ok(outcome);
            }
        }
    }

    /// Works for at most about `slice`, and returns the outcome if the search has ended or is at a limit.
    pub(super) fn step(&mut self, slice: Option<Duration>) -> Result<Option<OutcomeOf<P>>, Error> {
        let (state, state_limit, mut outcome) = (&mut self.state, self.monitor.limits.states, None);
        let stepped = self.monitor.step(slice, &mut |cx| {
            outcome = state.step(state_limit, cx)?;
            Ok(())
        });
        if let Err(halt) = stepped {
            state.stage = Stage::Failed;
            return Err(halt.into());
        }
        if let Some(outcome) = &mut outcome {
            outcome.stats = self.monitor.stats();
        } else if self.monitor.report_is_due() {
            let (best, bound) = (state.best(), state.bound(&self.monitor.cx.watch));
            self.monitor
                .report(best.map(Arithmetic::to_f64), bound.map(Arithmetic::to_f64));
        }
        Ok(outcome)
    }
}

fn applies(extra: Extra, strategy: Strategy, is_picked: bool, is_single_beam: bool) -> bool {
    use Strategy::{Backtrack, Beam, Bfs, IdaStar, Perimeter};
    match extra {
        Extra::MemoSlots => strategy == IdaStar,
        Extra::BeamWidth => strategy == Beam,
        Extra::Lns => !is_single_beam && (strategy == Beam || (is_picked && strategy != IdaStar)),
        Extra::Reserve => !matches!(strategy, IdaStar | Backtrack | Perimeter | Beam),
        Extra::Placement => strategy == Bfs,
        extra => extra != Extra::OnState,
    }
}

impl<'a, P: Problem> Solving<'a, P> {
    /// Whether a sum can overflow, or the search can go from both ends.
    const MAY_DOUBT: bool = !P::Objective::UNIT || P::MAY_INFORM || P::MAY_LIST_GOALS;

    #[inline]
    fn step(&mut self, state_limit: u64, cx: &mut Context) -> Result<Option<OutcomeOf<P>>, Halt> {
        let mut status = match (self.work(cx), &self.stage) {
            (Ok(()), &Stage::Proved(status)) => Some(status),
            (Ok(()) | Err(Halt::Pause), _) => None,
            (Err(Halt::Limit(limit)), _) => Some(Status::Stopped(limit)),
            (Err(halt), _) => return Err(halt),
        };
        if status.is_none() {
            status = self.good_enough(cx);
        }
        if status.is_none() && cx.expanded >= state_limit {
            status = Some(Status::Stopped(Limit::States));
        }
        if status.is_some() || self.listener.is_some() {
            self.replay(status.is_some(), cx)?;
        }
        status.map(|status| self.outcome(status, cx)).transpose()
    }

    fn work(&mut self, cx: &mut Context) -> Result<(), Halt> {
        cx.eager = self.listener.is_some()
            || self.tolerance.is_some()
            || self.schedule.plan.first_solution;
        if matches!(self.stage, Stage::Following(_)) {
            self.follow_initial(cx)?;
        }
        if matches!(self.stage, Stage::Searching) {
            self.replayer.origins.prepare(&mut self.task, cx)?;
            cx.watch.poll()?;
            if self.schedule.plan.first_solution && self.best().is_some() {
                return Ok(());
            }
            self.schedule.advance(&mut self.task, cx)?;
            self.stage = Stage::Proved(self.task.bounds.verdict());
            if const { Self::MAY_DOUBT } && self.task.bounds.best.is_none() {
                self.doubt(cx)?;
            }
        }
        match self.stage {
            Stage::Doubting(_) if const { Self::MAY_DOUBT } => self.look_for_goal(cx),
            Stage::Failed => Err(Error::Unsupported(
                "a run cannot go on after an error; begin a new one".into(),
            )
            .into()),
            _ => Ok(()),
        }
    }

    #[cold]
    fn follow_initial(&mut self, cx: &mut Context) -> Result<(), Halt> {
        let Stage::Following(initial) = &mut self.stage else {
            return Ok(());
        };
        let followed = cx.with_grace(&mut |cx| initial(&self.task.starts, &cx.watch))?;
        self.stage = Stage::Searching;
        let (mut bounds, sum) = (self.task.bounds.clone(), followed.sum);
        if bounds.is_met_by(sum)
            && bounds.allows(followed.solution.moves.len())
            && self.task.bounds.improves(sum)
        {
            (self.task.path, self.replayed) = (followed.classes, Some(sum.value));
            self.accept(followed.solution, sum, &cx.watch);
        }
        Ok(())
    }

    /// Begins a second look, if the loops' failure to find a solution is no proof by itself.
    #[cold]
    fn doubt(&mut self, cx: &Context) -> Result<(), Halt> {
        let Task {
            problem,
            starts,
            goals,
            bounds,
            ..
        } = &self.task;
        let has_overflowed = bounds.overflowed && bounds.bound.is_none();
        if has_overflowed
            || (self.schedule.plan.is_two_ended() && bounds.verdict() == Status::Unsolvable)
        {
            self.stage = Stage::Searching;
            let mut reach = Box::new(Reach::new(*problem, cx));
            reach.depth_limit = bounds.depth_limit.unwrap_or(u32::MAX);
            // An overflow matters if a goal can be reached at all. The way back gets a spot check.
            if !has_overflowed && !goals.is_empty() {
                reach.state_limit = 1024 + cx.expanded as usize / 64;
            }
            starts
                .iter()
                .try_for_each(|start| reach.add(start.clone()))?;
            self.stage = Stage::Doubting(reach);
        }
        Ok(())
    }

    #[cold]
    fn look_for_goal(&mut self, cx: &mut Context) -> Result<(), Halt> {
        let (Stage::Doubting(reach), task) = (&mut self.stage, &self.task) else {
            return Ok(());
        };
        let Some(goal) = reach.find(&|state| task.problem.is_goal(state), cx)? else {
            self.stage = Stage::Proved(if reach.cut {
                Status::NoneWithinBound
            } else {
                Status::Unsolvable
            });
            return Ok(());
        };
        Err(if task.bounds.overflowed {
            Error::Overflow.into()
        } else if task.goals.contains(&goal) {
            checks::no_way_back(&goal)
        } else {
            checks::unlisted_goal(&goal)
        })
    }

    /// The status, if the user has asked for no more than the incumbent. Asked to go on from there, the
    /// search heads for the optimum.
    #[inline(never)]
    fn good_enough(&mut self, cx: &Context) -> Option<Status> {
        let best = self.best()?;
        if std::mem::take(&mut self.schedule.plan.first_solution) {
            if self.bound(&cx.watch) != Some(best) {
                return Some(Status::Stopped(Limit::Solution));
            }
            self.stage = Stage::Proved(Status::Optimal);
            return Some(Status::Optimal);
        }
        let is_new = self.replayed != self.task.bounds.best_value();
        let tolerance = self
            .tolerance
            .filter(|_| is_new || cx.expanded >= self.bound_due)?;
        self.bound_due = cx.expanded + cx.expanded / 16;
        // A solution that meets the bound is about to be proved, which is the better ending.
        let bound = self
            .bound(&cx.watch)
            .filter(|&bound| bound != best)?
            .to_f64();
        let is_close = (best.to_f64() - bound).abs() <= tolerance * bound.abs();
        self.tolerance
            .take_if(|_| is_close)
            .map(|_| Status::Stopped(Limit::Tolerance))
    }

    /// Turns a new incumbent into real moves, for an outcome or else for the listener.
    #[inline]
    fn replay(&mut self, is_outcome: bool, cx: &Context) -> Result<(), Halt> {
        let Some(best) = self
            .task
            .bounds
            .best
            .filter(|best| Some(best.value) != self.replayed)
        else {
            return Ok(());
        };
        let path = if is_outcome && !self.is_resumable {
            std::mem::take(&mut self.task.path)
        } else {
            self.task.path.clone()
        };
        let (solution, sum) = self.replayer.solution(path)?;
        // A replay takes the best of parallel moves. If the loop has not yet, it will soon.
        if is_outcome || !beats::<P::Objective>(sum, best) {
            self.replayed = Some(best.value);
            self.accept(solution, sum, &cx.watch);
        }
        Ok(())
    }

    /// The one place where the solution changes. A loop's test of a float bound is lax, and this one has
    /// the last word.
    #[inline]
    fn accept(&mut self, solution: SolutionOf<P>, sum: SumOf<P>, watch: &Watch) {
        let old = self.solution.as_ref().map(|old| old.value);
        // After a stop, a new incumbent may only tie with the replay of the last.
        let is_worse = old.is_some_and(|old| P::Objective::better(old, sum.value));
        if !is_worse && self.task.bounds.is_met_by(sum) {
            self.solution = Some(solution);
            if self.listener.is_some() && old != Some(sum.value) {
                let bound = self.bound(watch);
                if let (Some(listener), Some(solution)) = (&mut self.listener, &self.solution) {
                    listener(solution, bound);
                }
            }
        }
    }

    /// The value of the best solution, whether or not it has been replayed.
    #[inline]
    fn best(&self) -> Option<Value<P>> {
        let bounds = &self.task.bounds;
        let newer = bounds
            .best
            .filter(|&best| Some(best.value) != self.replayed && bounds.is_met_by(best));
        newer
            .map(|best| best.value)
            .or(self.solution.as_ref().map(|solution| solution.value))
    }

    /// No solution is better than this.
    #[inline(never)]
    fn bound(&mut self, watch: &Watch) -> Option<Value<P>> {
        let best = self.best();
        if matches!(self.stage, Stage::Proved(_)) {
            return best;
        }
        let earlier = self.unfound.or_else(|| self.root_bound(watch));
        let unfound = tighter::<P::Objective>(earlier.flatten(), self.schedule.bound());
        self.unfound = (earlier.is_some() || unfound.is_some()).then_some(unfound);
        let unfound = Sum::optimistic(unfound?, P::Objective::MAXIMISE);
        Some(best.map_or(unfound, |best| P::Objective::best(best, unfound)))
    }

    /// What the estimates of the starts prove about every solution, unless a limit comes first.
    fn root_bound(&self, watch: &Watch) -> Option<Option<Value<P>>> {
        let (
            Task {
                problem, starts, ..
            },
            mut bound,
        ) = (&self.task, None);
        if !self.replayer.uses_estimate {
            return Some(None);
        }
        for start in starts {
            if starts.len() > 1 {
                watch.poll().ok()?;
            }
            let estimate = problem.estimate(&problem.canonical(start.clone()));
            if let Prospect::Open { f, .. } = prospect::<P::Objective>(Sum::ZERO, estimate).ok()? {
                bound = Some(bound.map_or(f.value, |bound| P::Objective::best(bound, f.value)));
            }
        }
        Some(bound.filter(|&bound| !is_unbounded::<P::Objective>(bound)))
    }

    #[inline]
    fn outcome(&mut self, mut status: Status, cx: &mut Context) -> Result<OutcomeOf<P>, Halt> {
        let (mut bound, mut partial) = (self.best(), None);
        if status == Status::Optimal && self.solution.is_none() {
            // The best that the loop's lax test of a float bound let through has failed the exact one.
            (status, self.stage) = (
                Status::NoneWithinBound,
                Stage::Proved(Status::NoneWithinBound),
            );
        }
        if status != Status::Optimal {
            (bound, partial) = cx.with_grace(&mut |cx| {
                Ok::<_, Halt>((self.bound(&cx.watch), self.partial(status, cx)?))
            })?;
        }
        let solution = if self.is_resumable {
            self.solution.clone()
        } else {
            self.solution.take()
        };
        Ok(Outcome {
            status,
            solution,
            bound,
            partial,
            stats: Default::default(),
        })
    }

    /// If there is no solution, the way to the lowest estimate.
    #[cold]
    fn partial(
        &mut self,
        status: Status,
        cx: &Context,
    ) -> Result<Option<PartialPath<P::State, P::Move, Value<P>>>, Halt> {
        if self.solution.is_some() {
            return Ok(None);
        }
        let mut path = match self.schedule.nearest(cx) {
            Err(Halt::Limit(_)) => None,
            nearest => nearest?,
        };
        // A loop does not store even a start that cannot meet the bound.
        if path.is_none() && status == Status::NoneWithinBound {
            let start = self.task.starts.first();
            let is_estimated =
                |start: &&P::State| matches!(self.task.problem.estimate(start), Estimate::Bound(_));
            path = start.filter(is_estimated).map(|start| vec![start.clone()]);
        }
        path.map(|path| Ok(self.replayer.partial(path, &cx.watch)?.into_partial()))
            .transpose()
    }
}
