//! Counting within a cost bound and a depth limit.
//!
//! A first pass counts all the solutions, and finds the longest and the worst. If it meets a path
//! out of bounds, a second pass counts with a node for each state and what has been spent on the
//! way there. Those nodes unroll a cycle, and would count paths that repeat a state, so the states
//! that this pass has met are searched for one, now and then and at the end.

use std::hash::{Hash, Hasher};

use super::Stop;
use super::count::{self, Counter, run};
use super::table::{Place, Recurrence, Table};
use crate::engine::OldReach;
use crate::index::PLAIN;
use crate::problem::{Number, Problem, Rules, Value};
use crate::runtime::{
    Bounds, Context, Count, Error, Flow, Halt, Monitor, Sum, extend, is_dead_end, threshold,
};

pub(super) fn count<P: Problem>(
    problem: &P,
    starts: &[P::State],
    bounds: Bounds<P::Objective>,
    by_class: bool,
    monitor: &mut Monitor,
) -> Result<Count, Halt> {
    let held = monitor.cx.budget.used();
    let rule = |pass, forgets| Bounded {
        counter: Counter::new(problem, by_class, forgets),
        bounds: bounds.clone(),
        pass,
    };
    let mut table = rule(Pass::Whole, !by_class).into_table();
    let whole = run(&mut table, &PLAIN, (starts, &mut 0), u64::MAX, monitor)?;
    if let Some(tally) = whole
        && tally.extent.is_none_or(|extent| table.rule.holds(extent))
    {
        return table.rule.counter.total(&tally.count, &monitor.cx);
    }

    let acyclic = whole.is_some();
    table = rule(Pass::Unrolled, acyclic && !by_class).into_table();
    monitor.cx.budget.refund_down_to(held);
    let (mut begun, mut met, mut listed) = (0, OldReach::new(), 0);
    loop {
        let until = if acyclic {
            u64::MAX
        } else {
            4 * monitor.cx.expanded + threshold(1 << 12, 1) as u64
        };
        let tally = run(&mut table, &PLAIN, (starts, &mut begun), until, monitor)?;
        if !acyclic {
            monitor.old_run(&mut |cx| {
                for ((state, _), _) in &table.entries[listed..] {
                    cx.watch.poll()?;
                    met.insert(state.clone(), cx)?;
                }
                Ok(Flow::Finished)
            })?;
            listed = table.entries.len();
            let held = monitor.cx.budget.used();
            let check = Bounded {
                counter: Counter::new(problem, by_class, false),
                bounds: bounds.clone(),
                pass: Pass::Within(&met),
            };
            run(
                &mut check.into_table(),
                &PLAIN,
                (starts, &mut 0),
                u64::MAX,
                monitor,
            )?;
            monitor.cx.budget.refund_down_to(held);
        }
        if let Some(tally) = tally {
            return table.rule.counter.total(&tally.count, &monitor.cx);
        }
    }
}

enum Pass<'a, S> {
    Whole,
    Unrolled,
    /// Looks for a cycle among these states.
    Within(&'a OldReach<S>),
}

/// The value of a path, unless it overflows, and its number of states. What no bound applies to
/// stays zero, so that more paths are equal.
#[derive(Clone, Copy)]
struct Extent<V: Number> {
    value: Option<Sum<V>>,
    states: u32,
}

impl<V: Number> Extent<V> {
    const ZERO: Self = Self {
        value: Some(Sum::ZERO),
        states: 0,
    };

    fn key(&self) -> (Option<V>, u32) {
        (self.value.map(|sum| sum.value), self.states)
    }
}

impl<V: Number> PartialEq for Extent<V> {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl<V: Number> Eq for Extent<V> {}

impl<V: Number> Hash for Extent<V> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.key().0.map_or(0, V::to_order_key), self.states).hash(hasher);
    }
}

#[derive(Clone, Copy)]
struct Tally<V: Number> {
    count: count::Tally,
    spent: Extent<V>,
    /// The worst value and the greatest length of the ways from here to a goal, if there are any.
    extent: Option<Extent<V>>,
}

struct Bounded<'a, P: Problem> {
    counter: Counter<'a, P>,
    bounds: Bounds<P::Objective>,
    pass: Pass<'a, P::State>,
}

impl<'a, P: Problem> Bounded<'a, P> {
    fn into_table(self) -> Table<'a, P, Self> {
        let tally = Tally {
            count: self.counter.begin(false, 0),
            spent: Extent::ZERO,
            extent: None,
        };
        Table::new(self.counter.problem, self, tally)
    }

    /// The extent of a path with one more move.
    fn extended(&self, path: Extent<Value<P>>, weight: Value<P>) -> Extent<Value<P>> {
        let matters = self
            .bounds
            .bound
            .is_some_and(|bound| !P::Objective::BOTTLENECK || weight > bound);
        Extent {
            value: path.value.and_then(|value| {
                if matters {
                    extend::<P::Objective>(value, weight)
                } else {
                    Some(value)
                }
            }),
            states: path.states + u32::from(self.bounds.depth_limit.is_some()),
        }
    }

    /// Whether a solution of this extent is within the bounds.
    fn holds(&mut self, path: Extent<Value<P>>) -> bool {
        self.bounds.allows(path.states.saturating_sub(1) as usize)
            && path.value.is_some_and(|value| self.bounds.is_met_by(value))
    }
}

impl<P: Problem> Recurrence<P> for Bounded<'_, P> {
    type Node = (P::State, Extent<Value<P>>);
    type Answer = (u64, Extent<Value<P>>);
    type Tally = Tally<Value<P>>;
    const PENDING: Self::Answer = (Counter::<P>::PENDING, Extent::ZERO);

    fn is_pending((number, _): Self::Answer) -> bool {
        Counter::<P>::is_pending(number)
    }

    fn state((state, _): &Self::Node) -> &P::State {
        state
    }

    fn child(&self, parent: &Self::Tally, next: P::State, weight: Value<P>) -> Self::Node {
        let spent = match self.pass {
            Pass::Unrolled => self.extended(parent.spent, weight),
            Pass::Whole | Pass::Within(_) => Extent::ZERO,
        };
        (self.counter.child(&parent.count, next, weight), spent)
    }

    fn open(
        &mut self,
        parent: &Self::Tally,
        (state, _): &Self::Node,
        weight: Value<P>,
        _: Place,
        cx: &Context,
    ) -> Result<Option<(Self::Tally, bool)>, Stop> {
        let spent = self.extended(parent.spent, weight);
        let is_goal = if let Pass::Within(states) = self.pass {
            if !states.contains(state) {
                return Ok(None);
            }
            false
        } else {
            let (estimate, whole) = (
                self.counter.estimate(state),
                matches!(self.pass, Pass::Whole),
            );
            if is_dead_end::<P::Objective>(estimate) {
                return Ok(None);
            }
            let may_meet = match spent.value {
                Some(g) => self.bounds.judge(g, estimate)?.is_some(),
                None => P::Objective::MAXIMISE,
            };
            if !may_meet || !self.bounds.allows(spent.states.saturating_sub(1) as usize) {
                return if whole { Err(Stop::Unsuited) } else { Ok(None) };
            }
            let is_goal = self.counter.problem.is_goal(state);
            if is_goal && spent.value.is_none() {
                return Err(Error::Overflow.into());
            }
            is_goal && (whole || self.holds(spent))
        };
        let count = self.counter.begin(is_goal, cx.expanded);
        Ok(Some((
            Tally {
                count,
                spent,
                extent: is_goal.then_some(Extent::ZERO),
            },
            true,
        )))
    }

    fn add(
        &mut self,
        tally: &mut Self::Tally,
        weight: Value<P>,
        next: u32,
        (number, rest): Self::Answer,
        cx: &Context,
    ) -> Result<(), Stop> {
        if number > 0 && matches!(self.pass, Pass::Whole) {
            let new = self.extended(rest, weight);
            let old = tally.extent.unwrap_or(new);
            let worse = |(a, b): (Sum<_>, Sum<_>)| {
                if P::Objective::better(a.value, b.value) {
                    b
                } else {
                    a
                }
            };
            tally.extent = Some(Extent {
                value: old.value.zip(new.value).map(worse),
                states: old.states.max(new.states),
            });
        }
        self.counter.add(&mut tally.count, weight, next, number, cx)
    }

    fn close(
        &mut self,
        tally: &Self::Tally,
        place: Place,
        cx: &Context,
    ) -> Result<(Self::Answer, bool), Stop> {
        let (number, stores) = self.counter.close(&tally.count, place, cx)?;
        Ok(((number, tally.extent.unwrap_or(Extent::ZERO)), stores))
    }
}
