//! Counts the paths to goals in a space without cycles, depth first and in blocks.
//!
//! It expands up to 256 states of one depth into one list. The inner loop then has no stack to keep, and
//! is as fast as a recursive function. It keeps no paths either, only one expanded state for each depth.
//! A cycle draws the search down until two of those are equal.

use std::ops::Range;

use super::parallel::{DEEPEST, Ids, Parallel, Walker};
use super::stack::Stack;
use crate::engine::expander::Expander;
use crate::index::{HASHED, Table};
use crate::problem::Problem;
use crate::runtime::{Context, Halt, Monitor, is_dead_end, threshold};

/// The most states in a block, the most bytes of them, and the moves after which it ends early.
const STATES: usize = threshold(256, 3);
const BYTES: usize = 1 << 14;
const MOVES: usize = threshold(1 << 11, 4);

/// Sees each block, and may find the count [unsuited](Halt::Unsuited).
type Inspector<'a, S> = &'a (dyn Fn(&[S], &Context) -> Result<(), Halt> + Sync);

/// The paths of real states from `starts` to goals, counted on all threads once there is much to count.
/// Dead ends prune, and there is no cost bound or depth limit.
///
/// [`Halt::Unsuited`] says that there may be a cycle. Every cycle leads to it, and so may a state that
/// paths of two lengths reach.
pub(crate) fn count_in_blocks<P: Problem>(
    problem: &P,
    starts: &[P::State],
    inspect: Inspector<P::State>,
    monitor: &mut Monitor,
) -> Result<u64, Halt> {
    let mut search = Parallel::new(Counter {
        expander: Expander::new(problem),
        inspect,
        goals: 0,
    });
    search.begin(Levels::new(starts, &monitor.cx)?);
    monitor.run(&mut |cx| search.advance(cx))?;
    Ok(search.walkers.iter().map(|counter| counter.goals).sum())
}

struct Levels<S> {
    states: Stack<S>,
    /// For each depth, where its states wait.
    waiting: Stack<Range<usize>>,
    /// For each depth but the last, a state that has been expanded there.
    samples: Table<S>,
}

impl<S: Clone + Eq + std::hash::Hash> Levels<S> {
    fn new(starts: &[S], cx: &Context) -> Result<Self, Halt> {
        let (mut states, mut waiting) = (Stack::new(&cx.account), Stack::new(&cx.account));
        for start in starts {
            states.add(start.clone(), cx.account.owned_by(start))?;
        }
        waiting.add(0..states.len(), 0)?;
        Ok(Self {
            states,
            waiting,
            samples: Table::new(&cx.account),
        })
    }
}

#[repr(align(128))]
struct Counter<'a, P: Problem> {
    expander: Expander<'a, P>,
    inspect: Inspector<'a, P::State>,
    goals: u64,
}

impl<P: Problem> Walker for Counter<'_, P> {
    type Stack = Levels<P::State>;
    const SLICE: u64 = threshold(1 << 13, 2) as u64;

    fn walk(&mut self, levels: &mut Self::Stack, _: Ids, cx: &mut Context) -> Result<(), Halt> {
        let problem = self.expander.problem;
        while let Some(Range { start, end }) = levels.waiting.last().cloned() {
            if start == end {
                levels.waiting.pop();
                levels.samples.pop(HASHED);
                continue;
            }
            let owned = cx.account.owned_by(&levels.states[end - 1]);
            let fitting = BYTES / (size_of::<P::State>() + owned as usize + 1);
            let first = end - (end - start).min(fitting.min(cx.allowance()).clamp(1, STATES));
            let (states, mut goals) = (&levels.states[first..end], 0);
            let block = self.expander.list_block(states, MOVES, cx, |state| {
                let estimate = problem.estimate(&problem.canonical(state.clone()));
                let is_alive = !is_dead_end::<P::Objective>(estimate);
                goals += u64::from(is_alive && problem.is_goal(state));
                is_alive
            })?;
            (self.inspect)(&states[block.left..], cx)?;

            let (depth, left) = (levels.waiting.len() - 1, first + block.left);
            if block.moves > 0 {
                levels.states.reserve_for(block.moves, owned)?;
                levels.waiting.reserve_for(1, 0)?;
                let sample = levels.states[first + block.parent].clone();
                if !levels.samples.add(HASHED, sample, ())?.1 {
                    return Err(Halt::Unsuited);
                }
                levels.waiting.push(left..left + block.moves);
            }
            levels.waiting[depth].end = left;
            levels.states.truncate(left);
            self.expander.take_block(&block, &mut levels.states, cx)?;
            self.goals += goals;
            cx.hold(levels.states.len() as u64);
        }
        Ok(())
    }

    fn split(levels: &mut Self::Stack, cx: &Context) -> Result<Option<Self::Stack>, Halt> {
        let mut shallow = levels.waiting.iter().take(DEEPEST);
        let Some(depth) = shallow.position(|level| !level.is_empty()) else {
            return Ok(None);
        };
        let Range { start, end } = levels.waiting[depth];
        let middle = (start + end + usize::from(depth < levels.samples.len())) / 2;
        if middle == start {
            return Ok(None);
        }
        let mut rest = Levels::new(&levels.states[start..middle], cx)?;
        // Without the samples, a cycle that is split off at every turn would never show.
        for (sample, ()) in &levels.samples[..depth] {
            rest.samples.add(HASHED, sample.clone(), ())?;
            rest.waiting.add(0..0, 0)?;
        }
        rest.waiting.swap(0, depth);
        levels.waiting[depth].start = middle;
        Ok(Some(rest))
    }

    fn fork(&mut self, _: &Context) -> Option<Self> {
        Some(Self {
            expander: self.expander.fork(),
            inspect: self.inspect,
            goals: 0,
        })
    }
}
