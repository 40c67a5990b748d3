//! Counting by recursion: a state has one path if it is a goal, plus those of its successors.
//!
//! Under a cost bound or a depth limit, a first pass also finds the longest and the worst solution. If
//! it meets a path out of bounds, a second pass counts with a node for each state and what has been
//! spent on the way there. Those nodes unroll a cycle, and would count paths that repeat a state, so a
//! third pass searches the states that the second met for one.

use std::hash::Hash;

use num_bigint::BigUint;

use super::numbers::{Numbers, PENDING};
use super::recursion::{Recursion, Step};
use crate::index::{HASHED, Table};
use crate::problem::{Arithmetic, Estimate, Problem, Rules, Value};
use crate::runtime::{
    Bounds, Count, Error, Halt, Monitor, Sum, SumOf, extend, is_dead_end, threshold,
};

/// A table forgets nothing until it has this many entries, and four more for each that was used again.
const SMALL: usize = threshold(1 << 16, 2);
/// Then a count is kept if it took an expansion for every this many entries beyond those. So a tree of
/// `n` states leaves the order of `√n`, and if paths meet after all, the work lost is never exponential.
const ENTRIES_PER_STEP: usize = threshold(2048, 1);

/// What to count. If it goes `by_class`, each canonical state is stored, and otherwise the real states
/// that seem worth it.
pub(crate) struct Space<'a, P: Problem> {
    pub(crate) problem: &'a P,
    /// One for each real start, in the form that is stored.
    pub(crate) starts: &'a [P::State],
    pub(crate) by_class: bool,
    pub(crate) bounds: Bounds<P::Objective>,
}

#[derive(Clone, Copy, PartialEq)]
enum Pass {
    Whole,
    Unrolled,
    Cycles,
}

/// The value of a path, unless it overflows, and its number of states. What no bound applies to
/// stays zero, so that more paths are equal.
type Extent<P> = (Option<SumOf<P>>, u32);

impl<P: Problem> Space<'_, P> {
    const EMPTY: Extent<P> = (Some(Sum::ZERO), 0);

    pub(super) fn count(&mut self, monitor: &mut Monitor) -> Result<Count, Halt> {
        let met = &mut Table::new(&monitor.cx.account);
        let plain = |_| ();
        match self.run(Pass::Whole, plain, met, monitor) {
            Err(Halt::Unsuited) => {}
            count => return count,
        }
        let spent = |(sum, states): Extent<P>| (sum.map(|sum| sum.value.to_order_key()), states);
        let count = self.run(Pass::Unrolled, spent, met, monitor)?;
        self.run(Pass::Cycles, plain, met, monitor).map(|_| count)
    }

    /// Counts with a node for each state and `key` of what has been spent.
    fn run<K: Clone + Eq + Hash>(
        &mut self,
        pass: Pass,
        key: impl Fn(Extent<P>) -> K,
        met: &mut Table<P::State>,
        monitor: &mut Monitor,
    ) -> Result<Count, Halt> {
        let mut numbers = Numbers::new(monitor.cx.account.open());
        // A tally is a sum, what has been spent, and the number of expansions before its state's.
        let nothing = ((0, BigUint::ZERO), Self::EMPTY, 0);
        let mut memo = Recursion::new(self.problem, nothing, &monitor.cx);
        monitor
            .cx
            .presize(|states| memo.table.reserve(HASHED, states));
        // For the bottom frame and then each entry, the worst and the longest way to a goal, if any.
        let mut extents = vec![None];
        let measures = pass == Pass::Whole && self.bounds.is_bounded();
        let mut hits = 0;
        monitor.run(&mut |cx| loop {
            let child = |&(_, spent, _): &_, next, weight| {
                (self.stored(next), key(self.extended(spent, weight)))
            };
            let step = memo.next::<false>(self.starts, HASHED, cx, |node| &node.0, child)?;
            let (entry, weight, number) = match step {
                Step::New(weight) => {
                    let spent = self.extended(memo.top.tally.1, weight);
                    let (state, depth) = (&memo.node().0, memo.stack.len());
                    let Some(is_goal) = self.open(pass, state, spent, depth, met)? else {
                        memo.skip();
                        continue;
                    };
                    if measures {
                        extents.truncate(memo.table.len() + 1);
                        let extent = is_goal.then_some(Self::EMPTY);
                        memo.table.account().push(&mut extents, extent)?;
                    }
                    let tally = ((is_goal.into(), BigUint::ZERO), spent, cx.expanded);
                    memo.enter(HASHED, PENDING, tally, true, cx)?;
                    continue;
                }
                Step::Known(entry, weight) => {
                    hits += 1;
                    (entry, weight, memo.table[entry as usize].1)
                }
                Step::Return => {
                    let frame = memo.leave();
                    let (entry, (total, _, began)) = (frame.entry, frame.tally);
                    let (number, entries) = (numbers.finish(total)?, memo.table.len());
                    memo.table[entry as usize].1 = number;
                    // Without a memo, each solution would take an expansion too. This also keeps every
                    // large number, whose digits would stay behind.
                    let work = number.max(cx.expanded - began);
                    let worth = entries.saturating_sub(SMALL + 4 * hits) / ENTRIES_PER_STEP;
                    if !self.by_class && work < worth as u64 && entry as usize + 1 == entries {
                        memo.table.pop(HASHED);
                    }
                    (entry, frame.weight, number)
                }
                Step::Done => return Ok(()),
            };
            if number == PENDING {
                return Err(cycle());
            }
            numbers.add(&mut memo.top.tally.0, number);
            if measures && let Some(rest) = extents[entry as usize + 1] {
                let new = self.extended(rest, weight);
                let old = &mut extents[memo.top.entry.wrapping_add(1) as usize];
                *old = Some(Self::worse(old.unwrap_or(new), new));
            }
        })?;
        if extents[0].is_some_and(|extent| !self.holds(extent)) {
            return Err(Halt::Unsuited);
        }
        let (word, rest) = memo.top.tally.0;
        Ok(Count(rest + numbers.value(word)))
    }

    /// Whether a new node, `depth` moves from a start, counts as a goal, unless it is pruned.
    #[inline(always)]
    fn open(
        &mut self,
        pass: Pass,
        state: &P::State,
        spent: Extent<P>,
        depth: usize,
        met: &mut Table<P::State>,
    ) -> Result<Option<bool>, Halt> {
        if pass == Pass::Cycles {
            return Ok(met.position(HASHED, state).map(|_| false));
        }
        let estimate = self.estimate(state);
        if is_dead_end::<P::Objective>(estimate) {
            return Ok(None);
        }
        let may_meet = match spent.0 {
            Some(g) => self.bounds.judge(g, estimate)?.is_some(),
            None => P::Objective::MAXIMISE,
        };
        if !may_meet || !self.bounds.allows(depth) {
            return match pass {
                Pass::Whole => Err(Halt::Unsuited),
                _ => Ok(None),
            };
        }
        let is_goal = self.problem.is_goal(state);
        if is_goal && spent.0.is_none() {
            return Err(Error::Overflow.into());
        }
        if pass == Pass::Whole {
            return Ok(Some(is_goal));
        }
        met.add(HASHED, state.clone(), ())?;
        // Under a distant bound, the search would go round and round.
        if depth >= met.len() {
            return Err(cycle());
        }
        Ok(Some(is_goal && self.holds(spent)))
    }

    /// The form in which a state is stored.
    pub(super) fn stored(&self, state: P::State) -> P::State {
        if self.by_class {
            self.problem.canonical(state)
        } else {
            state
        }
    }

    pub(super) fn estimate(&self, stored: &P::State) -> Estimate<Value<P>> {
        if self.by_class {
            self.problem.estimate(stored)
        } else {
            self.problem
                .estimate(&self.problem.canonical(stored.clone()))
        }
    }

    /// The extent of a path with one more move.
    fn extended(&self, (mut sum, states): Extent<P>, weight: Value<P>) -> Extent<P> {
        if self
            .bounds
            .bound
            .is_some_and(|bound| !P::Objective::BOTTLENECK || weight > bound)
        {
            sum = sum.and_then(|sum| extend::<P::Objective>(sum, weight));
        }
        (sum, states + u32::from(self.bounds.depth_limit.is_some()))
    }

    fn worse(a: Extent<P>, b: Extent<P>) -> Extent<P> {
        let sum = a.0.zip(b.0).map(|(a, b)| {
            if P::Objective::better(a.value, b.value) {
                b
            } else {
                a
            }
        });
        (sum, a.1.max(b.1))
    }

    /// Whether a solution of this extent is within the bounds.
    fn holds(&mut self, (sum, states): Extent<P>) -> bool {
        self.bounds.allows(states.saturating_sub(1) as usize)
            && sum.is_some_and(|sum| self.bounds.is_met_by(sum))
    }
}

#[cold]
fn cycle() -> Halt {
    let text = "counting with a memo needs a problem without cycles, and met one; use Backtrack";
    Error::Unsupported(text.into()).into()
}
