//! IDA*: depth-first walks under a threshold that rises from one iteration to the next.
//!
//! A *dealer* walks the top of the tree and hands the subtrees below a certain depth, in order, to
//! one walker a thread. The answer is the first optimal path in depth-first order, so it depends
//! on neither the threads nor the thresholds tried.

use std::sync::{Mutex, MutexGuard, PoisonError};

use smallvec::SmallVec;

use super::schedule::Schedule;
use super::worker::{DfsWorker, Incumbent, Iteration, SHALLOW};
use super::{Engine, Found, Starts, Task};
use crate::problem::{Arithmetic, Problem, Rules, Value};
use crate::runtime::{Bounds, Context, Flow, Halt};

/// An iteration goes to several threads when the one before it expanded this many states.
const PARALLEL: u64 = 10_000;
/// An iteration is cut into one task for this many states of the one before. Smaller tasks waste
/// less when an earlier one holds the answer, but each is dealt under a lock.
const TASK: u64 = 256;
/// A walker looks for the solutions of others after this many expansions.
const SLICE: u64 = 1024;

pub(crate) struct IdaStar<'a, P: Problem> {
    problem: &'a P,
    starts: Starts<P::State>,
    bounds: Bounds<P::Objective>,
    memo_slots: usize,
    iteration: Iteration<Value<P>>,
    /// Whether the walkers have been given the iteration.
    begun: bool,
    schedule: Schedule,
    dealer: Mutex<DfsWorker<'a, P>>,
    deal_at: u32,
    walkers: Vec<DfsWorker<'a, P>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a, P: Problem> IdaStar<'a, P> {
    /// `root` is a bound on all solutions, if one is known.
    pub(crate) fn new(task: Task<'a, P>, root: Option<Value<P>>, memo_slots: usize) -> Self {
        let threshold = root.unwrap_or(Value::<P>::ZERO);
        Self {
            problem: task.problem,
            starts: task.starts,
            dealer: Mutex::new(DfsWorker::new(task.problem, task.bounds.clone(), 0)),
            bounds: task.bounds,
            memo_slots,
            iteration: Iteration {
                threshold,
                proved: root,
                guarded: true,
                best: Mutex::new(None),
            },
            begun: false,
            schedule: Schedule::default(),
            deal_at: 0,
            walkers: Vec::new(),
        }
    }

    fn each_walker(&mut self) -> impl Iterator<Item = &mut DfsWorker<'a, P>> {
        let dealer = self
            .dealer
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        self.walkers.iter_mut().chain([dealer])
    }

    fn begin(&mut self, cx: &Context) -> Result<(), Halt> {
        // Rounding lets a float bound prune an equal path, so the winner would depend on timing.
        let threads = if Value::<P>::FLOAT {
            1
        } else {
            cx.workers.count()
        };
        let active = if self.schedule.last < PARALLEL {
            1
        } else {
            threads
        };
        self.deal_at = if active > 1 {
            self.dealing_depth(self.schedule.last / TASK)
        } else {
            0
        };
        while self.walkers.len() < active {
            let slots = self.memo_slots / threads
                + usize::from(self.walkers.len() < self.memo_slots % threads);
            self.walkers.reserve_exact(1);
            self.walkers
                .push(DfsWorker::new(self.problem, self.bounds.clone(), slots));
        }
        let cycles: u64 = self.each_walker().map(|walker| walker.cycles).sum();
        // When moves weigh 1, a cycle wastes time and no more. If they are rare, looking for them
        // wastes more, and is done only as often as it takes to notice an unsolvable problem.
        let Schedule {
            last,
            total,
            finished,
            ..
        } = self.schedule;
        self.iteration.guarded =
            !P::Objective::UNIT || last < PARALLEL || cycles > total / 64 || finished % 8 == 0;
        if let Some(claim) = &mut *lock(&self.iteration.best) {
            claim.place = u64::MAX;
        }
        for walker in &mut self.walkers {
            walker.restart(&[], &self.iteration, &cx.budget)?;
        }
        lock(&self.dealer).restart(&self.starts, &self.iteration, &cx.budget)?;
        self.each_walker()
            .filter_map(|walker| walker.found.as_mut())
            .for_each(|claim| claim.place = u64::MAX);
        self.begun = true;
        Ok(())
    }

    /// The first depth at which the last iteration had `tasks` states, or else its widest.
    fn dealing_depth(&mut self, tasks: u64) -> u32 {
        let mut widths = [0; SHALLOW - 1];
        for walker in self.each_walker() {
            widths
                .iter_mut()
                .zip(walker.widths)
                .for_each(|(sum, width)| *sum += width);
        }
        let enough = widths.iter().copied().max().unwrap_or(0).min(tasks);
        widths
            .iter()
            .position(|&width| width >= enough)
            .unwrap_or(0) as u32
    }

    /// Has `walker` expand up to `quota` states, in its own task and then in new ones.
    fn work(
        &self,
        walker: &mut DfsWorker<'a, P>,
        mut quota: u64,
        cx: &Context,
    ) -> Result<(), Halt> {
        let mut walk = |walker: &mut DfsWorker<'a, P>, deal_at| {
            let before = walker.expanded;
            let dealt = walker.walk(&self.iteration, before + quota.min(SLICE), deal_at, cx)?;
            quota -= walker.expanded - before;
            Ok::<_, Halt>((dealt, quota))
        };
        loop {
            if walker.is_idle() {
                let mut dealer = lock(&self.dealer);
                match walk(&mut dealer, self.deal_at)? {
                    (true, _) => walker.adopt(&mut dealer, &cx.budget)?,
                    (false, left) if left == 0 || dealer.is_idle() => return Ok(()),
                    (false, _) => continue,
                }
            }
            if walk(walker, u32::MAX)?.1 == 0 && !walker.is_idle() {
                return Ok(());
            }
        }
    }

    /// Works on the iteration for as long as the step and the schedule allow.
    fn run(&mut self, cx: &mut Context) -> Result<(), Halt> {
        let quota = (cx.allowance() as u64).min(self.schedule.patience());
        let mut walkers = std::mem::take(&mut self.walkers);
        let count = walkers.len() as u64;
        // Threads meet now and then, so that an error on one soon ends the others.
        let quota = quota.min(if cx.eager { SLICE } else { 1 << 18 } * count);
        let mut results: SmallVec<[_; 8]> = walkers.iter().map(|_| Ok(())).collect();
        // Walkers in the middle of a task get the odd expansions, or one of them could starve.
        walkers.sort_by_key(|walker| (walker.is_idle(), walker.place));
        cx.workers.each(
            walkers.iter_mut().zip(&mut results).enumerate(),
            |(i, (walker, result))| {
                *result = self.work(
                    walker,
                    quota / count + u64::from((i as u64) < quota % count),
                    cx,
                );
            },
        );
        self.walkers = walkers;

        let (mut expanded, mut generated, mut held) = (0, 0, 0);
        let mut bounds = self.bounds.clone();
        for walker in self.each_walker() {
            expanded += walker.expanded;
            generated += walker.generated;
            held += walker.held();
            bounds.merge(&walker.bounds);
        }
        bounds.best = self.iteration.claim().map(|claim| claim.value);
        self.bounds = bounds;
        self.schedule.current += expanded - cx.expanded;
        (cx.expanded, cx.generated) = (expanded, generated);
        cx.hold(held as u64);
        // An error outranks a limit.
        results
            .into_iter()
            .filter_map(Result::err)
            .min_by_key(|halt| matches!(halt, Halt::Limit(_)))
            .map_or(Ok(()), Err)
    }

    /// Sets the next threshold after a finished iteration. Returns false if none is needed.
    fn deepen(&mut self) -> bool {
        let held_back = self
            .each_walker()
            .filter_map(|walker| walker.held_back)
            .reduce(P::Objective::best);
        let Some(next) = held_back else { return false };
        let Iteration {
            threshold, proved, ..
        } = self.iteration;
        let settles = |Incumbent { value, place }| {
            P::Objective::better(value, next)
                || (place < u64::MAX
                    && proved.is_some_and(|proved| !P::Objective::better(proved, value)))
        };
        if self.iteration.claim().is_some_and(settles) {
            return false;
        }
        self.schedule
            .finish((next.to_f64() - threshold.to_f64()).abs());
        let leap = if P::Objective::MAXIMISE {
            -self.schedule.leap
        } else {
            self.schedule.leap
        };
        let leapt = Value::<P>::from_f64(next.to_f64() + leap);
        self.iteration.threshold = if leap == 0.0 {
            next
        } else {
            P::Objective::worst(next, leapt)
        };
        self.iteration.proved = Some(next);
        true
    }

    /// What `read` makes of each walker.
    fn survey<T>(&self, read: impl Fn(&DfsWorker<'a, P>) -> Option<T>) -> impl Iterator<Item = T> {
        let dealer = read(&lock(&self.dealer));
        self.walkers.iter().filter_map(read).chain(dealer)
    }
}

impl<P: Problem> Engine<P> for IdaStar<'_, P> {
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        let before = self.bounds.best;
        loop {
            if !self.begun {
                self.begin(cx)?;
            }
            self.run(cx)?;
            if self.each_walker().all(|walker| walker.is_idle()) {
                if !self.deepen() {
                    return Ok(Flow::Finished);
                }
                self.begun = false;
            } else if self.schedule.patience() == 0 {
                (self.schedule.leap, self.schedule.current, self.begun) = (0.0, 0, false);
                self.iteration.threshold =
                    self.iteration.proved.unwrap_or(self.iteration.threshold);
            }
            if cx.allowance() == 0 || (cx.eager && self.bounds.best != before) {
                return Ok(Flow::Running);
            }
        }
    }

    fn bounds(&self) -> &Bounds<P::Objective> {
        &self.bounds
    }

    fn solution(&self) -> Found<P> {
        let best = self.iteration.claim();
        Ok(self
            .survey(|walker| {
                (best.is_some() && walker.found == best).then(|| walker.solution.states())
            })
            .next())
    }

    fn partial(&self) -> Found<P> {
        let paths =
            self.survey(|walker| walker.nearest.0.map(|(h, ())| (h, walker.partial.states())));
        Ok(paths
            .reduce(|a, b| if b.0 < a.0 { b } else { a })
            .map(|(_, path)| path))
    }

    fn bound(&self) -> Option<Value<P>> {
        self.iteration.proved
    }
}
