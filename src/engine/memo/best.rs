//! Bellman's equation: the best way from a state to a goal is a move, and the best way from there.
//!
//! A stored value has to hold however the state is reached. So a move is pruned only against its
//! siblings, never against the incumbent, and dominance is not used. For the same reason, a bound or a
//! depth limit that binds and a sum that overflows are left to the next loop of the plan.

use std::hint::select_unpredictable;
use std::iter::successors;
use std::mem::take;
use std::ops::Range;

use super::recursion::{Recursion, Step};
use crate::engine::task::{Engine, Task};
use crate::problem::{Estimate, Problem, Ranking, Rules, Value};
use crate::runtime::{
    Context, Error, Halt, Nearest, Prospect, Sum, SumOf, beats, extend, is_unbounded, join,
    prospect, threshold,
};

/// The best way from a state to a goal: its value, and the entry that it leads to first or one of the
/// constants below.
type Way<P> = (SumOf<P>, u32);
const STOP_HERE: u32 = u32::MAX - 2;
const NO_WAY: u32 = u32::MAX - 1;
const PENDING: u32 = u32::MAX;

/// A loop that is quicker unless it is [unsuited](Halt::Unsuited), but has no solution before its end
/// and cannot prune by an estimate. If it is unsuited, the recursion goes on where it was.
type Shortcut<'a, P> = Box<dyn FnMut(&mut Task<P>, &mut Context) -> Result<(), Halt> + Send + 'a>;
/// It gets its chance only at these numbers of entries. Later, too much would be done twice.
const EARLY: Range<usize> = threshold(1 << 10, 2)..1 << 13;

pub(crate) struct Best<'a, P: Problem> {
    /// Only under a depth limit: the number of states on each entry's way.
    lengths: Vec<u32>,
    /// A tally is the value of the path on the stack up to its frame, and the best way on so far.
    pub(super) memo: Recursion<'a, P, P::State, Way<P>, (SumOf<P>, Way<P>)>,
    /// Whether a cycle is an error, or only makes the loop unsuited.
    pub(super) refuses_cycles: bool,
    pub(super) shortcut: Option<Shortcut<'a, P>>,
    /// The incumbent or, until there is one, the path to the `nearest` state.
    record: Record,
    nearest: Nearest<Value<P>, ()>,
    /// Whether the record is an incumbent that the task does not have yet.
    is_new: bool,
}

/// A path that follows the stack up to `depth`, then the entries that have `left` it, last first, and
/// then the way from `next`. A copy of the stack for each record would make a deep search quadratic.
#[derive(Default)]
struct Record {
    depth: usize,
    left: Vec<u32>,
    next: u32,
}

impl<'a, P: Problem> Best<'a, P> {
    fn recurse(&mut self, task: &mut Task<P>, cx: &mut Context) -> Result<(), Halt> {
        let (problem, ranking) = (task.problem, task.problem.ranking());
        while !(self.is_new && cx.eager || self.takes_shortcut(task)) {
            let child = |_: &_, next, _| problem.canonical(next);
            let memo = &mut self.memo;
            match memo.next::<true>(&task.starts, &ranking, cx, |state| state, child)? {
                Step::New(weight) => self.open(task, &ranking, weight, cx)?,
                Step::Known(entry, weight) => match memo.table[entry as usize].1 {
                    (_, PENDING) if self.refuses_cycles => return Err(cycle()),
                    (_, PENDING) => return Err(Halt::Unsuited),
                    (_, NO_WAY) => {}
                    (rest, _) => {
                        let way = self.add(weight, (rest, entry))?;
                        self.offer(task, way)?;
                    }
                },
                Step::Return => self.close()?,
                Step::Done => return Ok(()),
            }
        }
        Err(Halt::Pause)
    }

    /// Enters the new state that a move of `weight` leads to, unless an earlier move is as good.
    #[inline(always)]
    fn open(
        &mut self,
        task: &mut Task<P>,
        ranking: &Option<impl Ranking<P::State>>,
        weight: Value<P>,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let (state, bounds) = (self.memo.node(), &mut task.bounds);
        let (g, (best, next)) = self.memo.top.tally;
        let is_goal = task.problem.is_goal(state);
        // Going on from a goal can only add cost.
        let goes_on = !is_goal || P::Objective::MAXIMISE;
        let estimate = if goes_on {
            task.problem.estimate(state)
        } else {
            Estimate::Unknown
        };
        match prospect::<P::Objective>(Sum::exact(weight), estimate)? {
            Prospect::Open { f, .. }
                if next == NO_WAY
                    || is_unbounded::<P::Objective>(f.value)
                    || beats::<P::Objective>(f, best) => {}
            pruned => {
                bounds.overflowed |= matches!(pruned, Prospect::Overflow);
                self.memo.skip();
                return Ok(());
            }
        }
        let g = extend::<P::Objective>(g, weight).ok_or(Halt::Unsuited)?;
        if !bounds.allows(self.memo.stack.len()) || !(P::Objective::MAXIMISE || bounds.may_meet(g))
        {
            return Err(Halt::Unsuited);
        }
        if bounds.depth_limit.is_some() {
            self.memo.table.account().push(&mut self.lengths, 0)?;
        }
        let way = (Sum::ZERO, if is_goal { STOP_HERE } else { NO_WAY });
        self.memo
            .enter(ranking, (Sum::ZERO, PENDING), (g, way), goes_on, cx)?;
        if self.nearest.would_take(estimate) {
            self.nearest.offer(estimate, || ());
            if bounds.best.is_none() {
                self.set_record(STOP_HERE);
            }
        }
        if is_goal {
            self.offer(task, way)?;
        }
        Ok(())
    }

    /// Stores the top frame's way, and hands it to the frame below.
    #[inline(always)]
    fn close(&mut self) -> Result<(), Halt> {
        let frame = self.memo.leave();
        let (entry, (rest, next)) = (frame.entry, frame.tally.1);
        self.memo.table[entry as usize].1 = (rest, next);
        if !self.lengths.is_empty() {
            self.lengths[entry as usize] = 1 + self.length(next);
        }
        if self.record.depth > self.memo.stack.len() {
            self.record.depth -= 1;
            self.record.left.push(entry);
        }
        if next != NO_WAY {
            self.add(frame.weight, (rest, entry))?;
        }
        Ok(())
    }

    /// Takes in a move of `weight` to the entry `next`, whose way is worth `rest`.
    #[inline(always)]
    fn add(&mut self, weight: Value<P>, (rest, next): Way<P>) -> Result<Way<P>, Halt> {
        let sum = extend::<P::Objective>(rest, weight).ok_or(Halt::Unsuited)?;
        let (_, best) = &mut self.memo.top.tally;
        let wins = (best.1 == NO_WAY) | P::Objective::better(sum.value, best.0.value);
        *best = select_unpredictable(wins, (sum, next), *best);
        Ok((sum, next))
    }

    /// Makes the incumbent of the path on the stack and a way on from there, if that is better.
    #[inline(always)]
    fn offer(&mut self, task: &mut Task<P>, (rest, next): Way<P>) -> Result<(), Halt> {
        let total = join::<P::Objective>(self.memo.top.tally.0, rest).ok_or(Halt::Unsuited)?;
        if task.bounds.would_win(total) {
            let states = self.memo.stack.len() + self.length(next) as usize;
            if !task.bounds.allows(states.saturating_sub(1)) {
                return Err(Halt::Unsuited);
            }
            self.is_new = task.bounds.improves(total);
            self.set_record(next);
        }
        Ok(())
    }

    fn takes_shortcut(&self, task: &Task<P>) -> bool {
        self.shortcut.is_some()
            && EARLY.contains(&self.memo.table.len())
            && task.bounds.best.is_some()
            && self.nearest.0.is_none()
    }

    fn length(&self, entry: u32) -> u32 {
        *self.lengths.get(entry as usize).unwrap_or(&0)
    }

    fn set_record(&mut self, next: u32) {
        self.record = Record {
            depth: self.memo.stack.len(),
            left: Vec::new(),
            next,
        };
    }

    fn recorded_path(&self) -> Vec<P::State> {
        let Self { memo, record, .. } = self;
        let frames = memo.stack.iter().chain([&memo.top]).skip(1);
        let entries = frames.take(record.depth).map(|frame| &frame.entry);
        let at = |&entry: &u32| memo.table.get(entry as usize);
        let way = successors(at(&record.next), |(_, (_, next))| at(next));
        let path = entries
            .chain(record.left.iter().rev())
            .filter_map(at)
            .chain(way);
        path.map(|(state, _)| state.clone()).collect()
    }

    /// Recursion alone, which a cycle makes unsuited.
    pub(crate) fn new(problem: &'a P, cx: &Context) -> Self {
        Self {
            lengths: Vec::new(),
            memo: Recursion::new(problem, (Sum::ZERO, (Sum::ZERO, NO_WAY)), cx),
            refuses_cycles: false,
            shortcut: None,
            record: Record::default(),
            nearest: Nearest(None),
            is_new: false,
        }
    }
}

impl<P: Problem> Engine<P> for Best<'_, P> {
    fn advance(&mut self, task: &mut Task<P>, cx: &mut Context) -> Result<(), Halt> {
        if self.takes_shortcut(task)
            && let Some(shortcut) = &mut self.shortcut
        {
            match shortcut(task, cx) {
                Err(Halt::Unsuited) => self.shortcut = None,
                result => return result,
            }
        }
        let result = self.recurse(task, cx);
        if take(&mut self.is_new) {
            task.path = self.recorded_path();
        }
        result
    }

    fn bound(&self) -> Option<Value<P>> {
        None
    }

    fn nearest(&mut self, _: &Context) -> Result<Option<Vec<P::State>>, Halt> {
        Ok(self.nearest.0.map(|_| self.recorded_path()))
    }
}

#[cold]
fn cycle() -> Halt {
    let text = "Memo needs a problem without cycles, and met one; use AStar or Bfs";
    Error::Unsupported(text.into()).into()
}
