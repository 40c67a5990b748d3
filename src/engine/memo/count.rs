//! Counting paths. Forward, a state has those of its predecessors. Backward, it has one if it is a
//! goal, plus those of its successors.

use super::Stop;
use super::bounded;
use super::numbers::{Numbers, Total};
use super::sweep::{Carrier, Sweep};
use super::table::{Place, Recurrence, Table};
use super::thrift::Thrift;
use crate::index::{Lookup, PLAIN};
use crate::problem::{Absent, Estimate, Problem, Value};
use crate::runtime::{Bounds, Context, Count, Error, Flow, Halt, Limit, Monitor, is_dead_end};

/// The number of paths from `starts`, which are real and distinct, to a goal. With `by_class`, it
/// stores every canonical state, and otherwise the real states that seem worth it.
pub(crate) fn count<P: Problem>(
    problem: &P,
    starts: &[P::State],
    bounds: Bounds<P::Objective>,
    by_class: bool,
    monitor: &mut Monitor,
) -> Result<Count, Halt> {
    if bounds.bound.is_some() || bounds.depth_limit.is_some() {
        return bounded::count(problem, starts, bounds, by_class, monitor);
    }
    if let Some(total) = sweep(Counter::new(problem, by_class, false), starts, monitor)? {
        return Ok(total.into());
    }
    let counter = Counter::new(problem, by_class, !by_class);
    let tally = counter.begin(false, 0);
    let mut table = Table::new(problem, counter, tally);
    let lookup = (problem.ranking().filter(|_| by_class), None::<Absent>);
    let tally = run(&mut table, &lookup, (starts, &mut 0), u64::MAX, monitor)?;
    let tally = tally.expect("a plain count suits every problem");
    table.rule.total(&tally, &monitor.cx)
}

/// The count by a sweep, if that suits the problem, and the count fits.
fn sweep<P: Problem>(
    counter: Counter<P>,
    starts: &[P::State],
    monitor: &mut Monitor,
) -> Result<Option<u128>, Halt> {
    let (held, mut flow) = (monitor.cx.budget.used(), Flow::Running);
    let mut sweep = Sweep::new(counter.problem, Arrivals { counter, total: 0 });
    let swept = monitor
        .old_run(&mut |cx| Stop::flow(sweep.run(&PLAIN, starts, cx)).inspect(|&last| flow = last));
    let total = (flow == Flow::Finished).then_some(sweep.carrier.total);
    drop(sweep);
    monitor.cx.budget.refund_down_to(held);
    match swept {
        // A table that forgets may fit where a layer does not.
        Ok(()) | Err(Halt::Limit(Limit::Memory)) => Ok(total),
        Err(halt) => Err(halt),
    }
}

/// Counts the paths that arrive at goals.
struct Arrivals<'a, P> {
    counter: Counter<'a, P>,
    total: u128,
}

impl<P: Problem> Carrier<P> for Arrivals<'_, P> {
    type Load = u128;
    const START: u128 = 1;
    const KEEPS_LAYERS: bool = false;

    #[inline(always)]
    fn form(&self, state: P::State) -> P::State {
        self.counter.form(state)
    }

    #[inline(always)]
    fn visit(
        &mut self,
        (state, paths): &(P::State, u128),
        _: usize,
        _: usize,
        _: &Context,
    ) -> Result<bool, Stop> {
        let is_alive = !is_dead_end::<P::Objective>(self.counter.estimate(state));
        if is_alive && self.counter.problem.is_goal(state) {
            self.total = self.total.checked_add(*paths).ok_or(Stop::Unsuited)?;
        }
        Ok(is_alive)
    }

    fn carry(paths: u128, _: usize, _: Value<P>) -> Option<u128> {
        Some(paths)
    }

    fn merge(old: u128, new: u128) -> Option<u128> {
        old.checked_add(new)
    }
}

/// Runs a count to its end, unless it is unsuited or the search has expanded `until` states.
pub(super) fn run<P: Problem, R: Recurrence<P>>(
    table: &mut Table<P, R>,
    lookup: &impl Lookup<R::Node>,
    (starts, begun): (&[P::State], &mut usize),
    until: u64,
    monitor: &mut Monitor,
) -> Result<Option<R::Tally>, Halt> {
    let mut result = None;
    monitor.old_run(&mut |cx| {
        cx.until = cx.until.min(until);
        match table.run(lookup, starts, begun, cx) {
            Ok(tally) => result = Some(tally),
            Err(Stop::Halt(halt)) => return Err(halt),
            Err(Stop::Cycle) => return Err(cycle()),
            Err(Stop::Pause) if cx.expanded < until => return Ok(Flow::Running),
            Err(Stop::Pause | Stop::Unsuited) => {}
        }
        Ok(Flow::Finished)
    })?;
    Ok(result)
}

fn cycle() -> Halt {
    let text = "counting with a memo needs a problem without cycles, and met one; use Backtrack";
    Error::Unsupported(text.into()).into()
}

#[derive(Clone, Copy)]
pub(super) struct Tally {
    total: Total,
    /// The number of expansions before this state's.
    began: u64,
}

pub(super) struct Counter<'a, P> {
    pub(super) problem: &'a P,
    by_class: bool,
    numbers: Numbers,
    thrift: Option<Thrift>,
}

impl<'a, P: Problem> Counter<'a, P> {
    pub(super) fn new(problem: &'a P, by_class: bool, forgets: bool) -> Self {
        Self {
            problem,
            by_class,
            numbers: Numbers::default(),
            thrift: forgets.then(Thrift::default),
        }
    }

    #[inline(always)]
    pub(super) fn begin(&self, is_goal: bool, began: u64) -> Tally {
        Tally {
            total: self.numbers.begin(is_goal),
            began,
        }
    }

    #[inline(always)]
    fn form(&self, state: P::State) -> P::State {
        if self.by_class {
            self.problem.canonical(state)
        } else {
            state
        }
    }

    #[inline(always)]
    pub(super) fn estimate(&self, state: &P::State) -> Estimate<Value<P>> {
        if self.by_class {
            self.problem.estimate(state)
        } else {
            self.problem
                .estimate(&self.problem.canonical(state.clone()))
        }
    }

    pub(super) fn total(&mut self, tally: &Tally, cx: &Context) -> Result<Count, Halt> {
        let number = self.numbers.finish(tally.total, &cx.budget)?;
        Ok(self.numbers.to_count(number))
    }
}

impl<P: Problem> Recurrence<P> for Counter<'_, P> {
    type Node = P::State;
    type Answer = u64;
    type Tally = Tally;
    const PENDING: u64 = u64::MAX;

    fn is_pending(number: u64) -> bool {
        number == u64::MAX
    }

    fn state(node: &P::State) -> &P::State {
        node
    }

    #[inline(always)]
    fn child(&self, _: &Tally, next: P::State, _: Value<P>) -> P::State {
        self.form(next)
    }

    #[inline(always)]
    fn open(
        &mut self,
        _: &Tally,
        state: &P::State,
        _: Value<P>,
        _: Place,
        cx: &Context,
    ) -> Result<Option<(Tally, bool)>, Stop> {
        let is_alive = !is_dead_end::<P::Objective>(self.estimate(state));
        Ok(is_alive.then(|| (self.begin(self.problem.is_goal(state), cx.expanded), true)))
    }

    #[inline(always)]
    fn add(
        &mut self,
        tally: &mut Tally,
        _: Value<P>,
        _: u32,
        number: u64,
        cx: &Context,
    ) -> Result<(), Stop> {
        self.thrift.iter_mut().for_each(Thrift::note_use);
        Ok(self.numbers.add(&mut tally.total, number, &cx.budget)?)
    }

    #[inline(always)]
    fn close(&mut self, tally: &Tally, place: Place, cx: &Context) -> Result<(u64, bool), Stop> {
        let number = self.numbers.finish(tally.total, &cx.budget)?;

        // Without a memo, each solution from here would take an expansion too. This also keeps every
        // large number, whose digits would stay behind.
        let work = number.max(cx.expanded - tally.began);
        let thrift = self.thrift.as_mut();
        let stores = thrift.is_none_or(|thrift| thrift.stores(place.entry, work));
        Ok((number, stores))
    }
}
