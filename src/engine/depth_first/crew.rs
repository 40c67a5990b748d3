//! One depth-first walk, shared among threads.
//!
//! A *dealer* walks the top of the tree and hands the batches at a certain depth, in order, to one
//! walker a thread. Invariant: a walker prunes only by solutions that come before it in depth-first
//! order, and a solution counts only once all work before it is done. So the result is that of one
//! thread.

use std::mem::{replace, swap};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::walker::{NodeOf, Stop, Visitor, Walker};
use crate::engine::Starts;
use crate::problem::{Problem, Rules};
use crate::runtime::{Bounds, Context, Error, Halt, SumOf, lock, threshold};

/// A walk stays on one thread for this many expansions.
const SOLO: u64 = threshold(10_000, 2) as u64;
/// The expansions for each thread between two meetings, and between two looks at what is left of them.
const ROUND: u64 = threshold(1 << 18, 16) as u64;
const SLICE: u64 = 512;
/// The expansions that a task should take. Smaller tasks waste less when an earlier one holds the
/// answer, but each is dealt under a lock.
const TASK: std::ops::Range<u64> = threshold(1 << 11, 2) as u64..threshold(1 << 15, 4) as u64;
/// A task comes with a copy of its path, so none is dealt deeper than this.
const DEEPEST: u32 = 256;
/// Under a smaller memory limit, more walkers might not fit.
const ROOMY: u64 = threshold(1 << 20, 1) as u64;

/// A visitor of which there can be one on each thread.
pub(super) trait Shared<P: Problem>: Visitor<P> {
    /// Another like it, as one of `ways` in all.
    fn fork(&mut self, ways: usize, cx: &Context) -> Self;
    /// Sees the trail that comes with a new task.
    fn adopt(&mut self, _trail: &[NodeOf<P, Self>], _: &Context) {}
    /// Forgets where it has been, since its next task may come before its last.
    fn forget(&mut self) {}
}

struct Member<'a, P: Problem, V: Visitor<P>> {
    walker: Walker<'a, P, V>,
    /// Where its work lies in depth-first order.
    place: u64,
    /// The depth of its task, and its count of expansions when it began.
    task: Option<(u32, u64)>,
}

/// The depth at which tasks are dealt, and how many in a row have been too small.
struct Cut {
    depth: u32,
    small: u32,
}

pub(super) struct Crew<'a, P: Problem, V: Visitor<P>> {
    /// The dealer, and then the others if they have been needed.
    members: Vec<Member<'a, P, V>>,
    cut: Option<Cut>,
    pub(super) may_share: bool,
    /// The expansions in this walk.
    pub(super) spent: u64,
    /// Solutions that wait for earlier work, in order, each with its place.
    finds: Vec<(u64, SumOf<P>, Vec<P::State>)>,
    pub(super) bounds: Bounds<P::Objective>,
    pub(super) solution: Option<Vec<P::State>>,
}

impl<'a, P: Problem, V: Shared<P>> Crew<'a, P, V> {
    pub(super) fn new(problem: &'a P, bounds: Bounds<P::Objective>, visitor: V) -> Self {
        let dealer = Member {
            walker: Walker::new(problem, bounds.clone(), visitor),
            place: 0,
            task: None,
        };
        Self {
            members: vec![dealer],
            cut: None,
            may_share: true,
            spent: 0,
            finds: Vec::new(),
            bounds,
            solution: None,
        }
    }

    /// Begins a new walk, for which `prepare` sets up each visitor.
    pub(super) fn restart(&mut self, starts: &Arc<Starts<P::State>>, prepare: impl Fn(&mut V)) {
        for (i, member) in self.members.iter_mut().enumerate() {
            (member.place, member.task, member.walker.log.bounds.best) = (0, None, None);
            member.walker.restart((i == 0).then_some(starts));
            member.walker.visitor.forget();
            prepare(&mut member.walker.visitor);
        }
        self.finds.clear();
        (self.cut, self.spent) = (None, 0);
    }

    pub(super) fn walkers(&self) -> impl Iterator<Item = &Walker<'a, P, V>> {
        self.members.iter().map(|member| &member.walker)
    }

    /// The values of the solutions that do not count yet.
    pub(super) fn unconfirmed(&self) -> impl Iterator<Item = SumOf<P>> {
        self.finds.iter().map(|find| find.1)
    }

    /// The path to the lowest estimate.
    pub(super) fn partial(&self) -> Option<Vec<P::State>> {
        let paths = self
            .walkers()
            .filter_map(|walker| Some((walker.log.nearest.0?.0, &walker.log.partial)));
        paths
            .reduce(|a, b| if b.0 < a.0 { b } else { a })
            .map(|(_, path)| path.states())
    }

    /// Works for a while, on no more than `most` expansions. Returns whether the walk has ended.
    pub(super) fn round(&mut self, most: u64, cx: &mut Context) -> Result<bool, Halt> {
        for Member { walker, place, .. } in &mut self.members {
            let earlier = self
                .finds
                .iter()
                .filter(|find| find.0 <= *place)
                .map(|find| find.1);
            let known = earlier
                .chain(self.bounds.best)
                .chain(walker.log.bounds.best);
            walker.log.bounds.best = known.reduce(|a, b| {
                if P::Objective::better(b.value, a.value) {
                    b
                } else {
                    a
                }
            });
        }
        let threads = if self.may_share && cx.budget.limit >= ROOMY {
            cx.workers.count()
        } else {
            1
        };
        let span = if threads == 1 {
            u64::MAX
        } else if self.spent < SOLO {
            SOLO - self.spent
        } else {
            ROUND * threads as u64
        };
        let quota = most.min(span).min(cx.allowance() as u64);
        let before = self.counts();
        let result = match self.busy().min_by_key(|&i| self.members[i].place) {
            Some(first)
                if threads > 1
                    && self.spent >= SOLO
                    && quota > 1
                    && self.members[first].walker.depth() < DEEPEST =>
            {
                self.share(quota, cx)
            }
            Some(first) => self.members[first].walk_alone(quota, cx),
            None => Ok(()),
        };
        let after = self.counts();
        self.spent += after.0 - before.0;
        cx.expanded += after.0 - before.0;
        cx.generated += after.1 - before.1;
        cx.hold(self.walkers().map(|walker| walker.held as u64).sum());
        self.collect();
        result.map(|()| self.busy().next().is_none())
    }

    fn busy(&self) -> impl Iterator<Item = usize> {
        (0..self.members.len()).filter(|&i| !self.members[i].walker.is_idle())
    }

    fn counts(&self) -> (u64, u64) {
        self.walkers().fold((0, 0), |sum, walker| {
            (sum.0 + walker.expanded, sum.1 + walker.generated)
        })
    }

    /// Gathers what the walkers have found, and takes the solutions that no work comes before.
    fn collect(&mut self) {
        for Member { walker, place, .. } in &mut self.members {
            self.bounds.merge(&walker.log.bounds);
            if let Some(value) = walker.log.found.take() {
                let at = self.finds.partition_point(|find| find.0 <= *place);
                self.finds
                    .insert(at, (*place, value, walker.log.solution.states()));
            }
        }
        let first = self
            .busy()
            .map(|i| self.members[i].place)
            .min()
            .unwrap_or(u64::MAX);
        let due = self.finds.partition_point(|find| find.0 <= first);
        for (_, value, path) in self.finds.drain(..due) {
            if self.bounds.improves(value) {
                self.solution = Some(path);
            }
        }
    }

    /// Makes the last busy walker the dealer, so that what remains of a large task is shared too.
    fn replace_dealer(&mut self) {
        let last = self
            .busy()
            .max_by_key(|&i| self.members[i].place)
            .unwrap_or(0);
        if let [dealer, .., member] = &mut self.members[..=last] {
            swap(dealer, member);
        }
        let place = self.members[0].place;
        self.finds
            .iter_mut()
            .filter(|find| find.0 > place)
            .for_each(|find| find.0 = u64::MAX);
        for member in self
            .members
            .iter_mut()
            .filter(|member| member.walker.is_idle())
        {
            member.walker.visitor.forget();
        }
        self.cut = None;
    }

    #[inline(never)]
    fn share(&mut self, quota: u64, cx: &Context) -> Result<(), Halt> {
        let threads = cx.workers.count();
        while self.members.len() <= threads {
            let dealer = &mut self.members[0].walker;
            let walker = Walker::new(
                dealer.problem,
                dealer.log.bounds.clone(),
                dealer.visitor.fork(threads + 1, cx),
            );
            self.members.push(Member {
                walker,
                place: 0,
                task: None,
            });
        }
        if self.members[0].walker.is_idle() {
            self.replace_dealer();
        }
        let (dealer, hands) = self.members.split_at_mut(1);
        let cut = self.cut.get_or_insert(Cut {
            depth: dealer[0].walker.depth(),
            small: 0,
        });
        let (table, left, halts) = (
            Mutex::new((&mut dealer[0], cut)),
            AtomicU64::new(quota),
            Mutex::new(Vec::new()),
        );
        let slice = (quota / (4 * threads as u64)).clamp(1, SLICE);
        hands.sort_by_key(|hand| (hand.walker.is_idle(), hand.place));
        cx.workers.each(hands.iter_mut(), |hand| {
            while let Ok(rest) = left.fetch_update(Relaxed, Relaxed, |rest| {
                rest.checked_sub(rest.clamp(1, slice))
            }) {
                let goes_on = hand
                    .work(rest.min(slice), &table, cx)
                    .map_err(|halt| lock(&halts).push(halt));
                if goes_on != Ok(true) {
                    left.store(0, Relaxed);
                }
            }
        });
        // An error outranks a limit.
        match lock(&halts)
            .drain(..)
            .min_by_key(|halt| matches!(halt, Halt::Limit(_)))
        {
            // Another loop may take over after these, so they must be met where one thread meets them.
            Some(Halt::Error(error))
                if matches!(*error, Error::PositiveCycle | Error::Overflow) =>
            {
                self.may_share = false
            }
            Some(halt) => return Err(halt),
            None => {}
        }
        Ok(())
    }
}

impl<P: Problem, V: Shared<P>> Member<'_, P, V> {
    fn walk_alone(&mut self, quota: u64, cx: &Context) -> Result<(), Halt> {
        let (until, log) = (self.walker.expanded.saturating_add(quota), &mut None);
        let mut stop = Ok(Stop::Found);
        while matches!(stop, Ok(Stop::Found)) && !(cx.eager && log.is_some()) {
            stop = self.walker.walk(until, 0..0, cx);
            *log = self.walker.log.found.take().or(*log);
        }
        self.walker.log.found = *log;
        stop.map(drop)
    }

    /// Expands `quota` states, in its own task and then in new ones. Returns false if the threads
    /// should meet.
    fn work(
        &mut self,
        mut quota: u64,
        table: &Mutex<(&mut Self, &mut Cut)>,
        cx: &Context,
    ) -> Result<bool, Halt> {
        let mut walk = |walker: &mut Walker<P, V>, deals| {
            let until = walker.expanded + quota;
            let stop = walker.walk(until, deals, cx);
            quota = until - walker.expanded;
            stop
        };
        loop {
            if self.walker.is_idle() {
                let (dealer, cut) = &mut *lock(table);
                // A solution keeps the dealer's place until it is collected.
                if dealer.walker.log.found.is_some() {
                    return Ok(false);
                }
                if let Some((depth, began)) = self.task.take() {
                    cut.adapt(depth, self.walker.expanded - began);
                }
                match walk(&mut dealer.walker, cut.depth..DEEPEST)? {
                    Stop::Dealing => self.walker.adopt(&mut dealer.walker, cx)?,
                    stop => return Ok(stop == Stop::Paused && !cx.watch.is_paused()),
                }
                self.walker.visitor.adopt(&self.walker.trail.nodes, cx);
                // The dealer's own solutions fall between those of the tasks.
                let next = dealer.place + 2;
                self.place = replace(&mut dealer.place, next) + 1;
                self.task = Some((self.walker.depth(), self.walker.expanded));
            }
            match walk(&mut self.walker, 0..0)? {
                Stop::Idle => {}
                stop => return Ok(stop == Stop::Paused && !cx.watch.is_paused()),
            }
        }
    }
}

impl Cut {
    /// Takes note that a task at `depth` took `size` expansions.
    fn adapt(&mut self, depth: u32, size: u64) {
        if depth != self.depth {
            self.depth = self.depth.min(depth + 1);
        } else if size >= TASK.end {
            (self.depth, self.small) = ((depth + 1).min(DEEPEST - 1), 0);
        } else if size >= TASK.start {
            self.small = 0;
        } else if self.small < 3 {
            self.small += 1;
        } else {
            (self.depth, self.small) = (depth.saturating_sub(1), 0);
        }
    }
}
