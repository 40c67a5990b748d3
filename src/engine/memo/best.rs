//! Bellman's equation: the best way from a state to a goal is a move, and the best way from there.
//!
//! A stored value has to hold however the state is reached. So a move is pruned only against its
//! siblings, never against the incumbent, and dominance is not used. For the same reason, a depth
//! limit that binds and a sum that overflows are left to another loop.

use std::ops::Range;
use std::sync::Arc;

use super::Stop;
use super::table::{Place, Recurrence, Table};
use crate::engine::{Found, OldBoxed, OldEngine, OldTask, Starts};
use crate::problem::{Absent, Arithmetic, Estimate, Number, Problem, Rules, Value};
use crate::runtime::{
    Bounds, Context, Error, Flow, Halt, Nearest, Prospect, Sum, SumOf, Watch, beats, extend,
    is_unbounded, join, prospect, threshold,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A cycle is an error.
    Named,
    /// The same, but it makes way for a sweep if the problem is not small and has no estimate.
    Scout,
    /// A cycle makes it unsuited.
    Attempt,
}

/// A scout with a solution makes way at these numbers of entries. Later, too much would be lost.
const SCOUTED: Range<u32> = threshold(1 << 10, 2) as u32..1 << 13;

pub(super) fn boxed<P: Problem>(task: OldTask<'_, P>, role: Role) -> OldBoxed<'_, P> {
    let (problem, bounds) = (task.problem, task.bounds);
    let most_moves = match bounds.bound {
        Some(bound) if P::Objective::UNIT => Some(bound.to_f64() as usize),
        _ => bounds.depth_limit.map(|moves| moves as usize),
    };

    let rule = Best {
        problem,
        role,
        bounds,
        incumbent: None,
        nearest: Nearest(None),
        beyond: Vec::new(),
        most_moves,
        lengths: Vec::new(),
    };
    let (g, best) = (Sum::ZERO, Way::empty(NO_WAY));
    Box::new(Memo {
        table: Table::new(problem, rule, Tally { g, best }),
        starts: task.starts,
        begun: 0,
    })
}

/// The best way from a state to a goal.
#[derive(Clone, Copy)]
struct Way<V: Number> {
    value: Sum<V>,
    /// The entry that it leads to first, or one of the constants below.
    next: u32,
}

impl<V: Number> Way<V> {
    const fn empty(next: u32) -> Self {
        let value = Sum::ZERO;
        Self { value, next }
    }
}

const STOP_HERE: u32 = u32::MAX - 2;
const NO_WAY: u32 = u32::MAX - 1;
const UNSOLVED: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Tally<V: Number> {
    /// The value of the path on the stack, up to here.
    g: Sum<V>,
    best: Way<V>,
}

/// Paths are kept as a depth up to which they follow the stack, and the rest. That makes a new
/// record free, where a copy of the stack would make a deep search quadratic.
struct Best<'a, P: Problem> {
    problem: &'a P,
    role: Role,
    bounds: Bounds<P::Objective>,
    /// The incumbent goes on with the best way from this entry.
    incumbent: Option<(usize, u32)>,
    /// The path to the lowest estimate goes on with the entries in `beyond`, last first.
    nearest: Nearest<Value<P>, usize>,
    beyond: Vec<u32>,
    /// The most moves that a path may have, and if so the states on each entry's best way.
    most_moves: Option<usize>,
    lengths: Vec<u32>,
}

impl<P: Problem> Best<'_, P> {
    fn length(&self, next: u32) -> u32 {
        self.lengths.get(next as usize).copied().unwrap_or(0)
    }

    /// Whether a move of `weight` could be the best from a state with the way `best`.
    #[inline(always)]
    fn is_promising(
        &mut self,
        weight: SumOf<P>,
        estimate: Estimate<Value<P>>,
        best: Way<Value<P>>,
    ) -> Result<bool, Halt> {
        Ok(match prospect::<P::Objective>(weight, estimate)? {
            Prospect::Open { f, .. } if is_unbounded::<P::Objective>(f.value) => true,
            // No way here costs less than nothing, so the cost bound holds for the rest alone.
            Prospect::Open { f, .. } => {
                (P::Objective::MAXIMISE || self.bounds.may_meet(f))
                    && (best.next == NO_WAY || beats::<P::Objective>(f, best.value))
            }
            Prospect::DeadEnd => false,
            Prospect::Overflow => {
                self.bounds.overflowed = true;
                false
            }
        })
    }
}

impl<P: Problem> Recurrence<P> for Best<'_, P> {
    type Node = P::State;
    type Answer = Way<Value<P>>;
    type Tally = Tally<Value<P>>;
    const PENDING: Self::Answer = Way::empty(UNSOLVED);

    fn is_pending(way: Self::Answer) -> bool {
        way.next == UNSOLVED
    }

    fn state(node: &P::State) -> &P::State {
        node
    }

    #[inline(always)]
    fn child(&self, _: &Self::Tally, next: P::State, _: Value<P>) -> P::State {
        self.problem.canonical(next)
    }

    #[inline(always)]
    fn open(
        &mut self,
        parent: &Self::Tally,
        state: &P::State,
        weight: Value<P>,
        place: Place,
        cx: &Context,
    ) -> Result<Option<(Self::Tally, bool)>, Stop> {
        if SCOUTED.contains(&place.entry)
            && self.role == Role::Scout
            && self.incumbent.is_some()
            && self.nearest.0.is_none()
        {
            return Err(Stop::Unsuited);
        }
        let is_goal = self.problem.is_goal(state);
        // Going on from a goal can only add cost.
        let goes_on = !is_goal || P::Objective::MAXIMISE;
        let estimate = if goes_on {
            self.problem.estimate(state)
        } else {
            Estimate::Unknown
        };
        if !self.is_promising(Sum::exact(weight), estimate, parent.best)? {
            return Ok(None);
        }
        let g = extend::<P::Objective>(parent.g, weight).ok_or(Stop::Unsuited)?;
        if let Some(most) = self.most_moves {
            if place.depth - 1 > most {
                return Err(Stop::Unsuited);
            }
            cx.budget.push(&mut self.lengths, 0)?;
        }
        if self.nearest.would_take(estimate) {
            self.nearest.offer(estimate, || place.depth);
            self.beyond.clear();
        }
        let best = Way::empty(if is_goal { STOP_HERE } else { NO_WAY });
        Ok(Some((Tally { g, best }, goes_on)))
    }

    #[inline(always)]
    fn add(
        &mut self,
        tally: &mut Self::Tally,
        weight: Value<P>,
        next: u32,
        way: Self::Answer,
        _: &Context,
    ) -> Result<(), Stop> {
        if way.next != NO_WAY {
            let value = extend::<P::Objective>(way.value, weight).ok_or(Stop::Unsuited)?;
            let wins = (tally.best.next == NO_WAY)
                | P::Objective::better(value.value, tally.best.value.value);
            tally.best = std::hint::select_unpredictable(wins, Way { value, next }, tally.best);
        }
        Ok(())
    }

    #[inline(always)]
    fn note(
        &mut self,
        &Tally { g, best }: &Self::Tally,
        depth: usize,
        cx: &Context,
    ) -> Result<(), Stop> {
        if best.next == NO_WAY {
            return Ok(());
        }
        let moves = || depth + self.length(best.next) as usize - 1;
        if self.most_moves.is_some_and(|most| moves() > most) {
            return Err(Stop::Unsuited);
        }
        let total = join::<P::Objective>(g, best.value).ok_or(Stop::Unsuited)?;
        if self.bounds.improves(total) {
            self.incumbent = Some((depth, best.next));
            if cx.eager {
                return Err(Stop::Pause);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn close(
        &mut self,
        tally: &Self::Tally,
        Place { depth, entry }: Place,
        cx: &Context,
    ) -> Result<(Self::Answer, bool), Stop> {
        if let Some((_, shared)) = &mut self.nearest.0
            && *shared == depth
        {
            cx.budget.push(&mut self.beyond, entry)?;
            *shared -= 1;
        }
        if self.incumbent.is_some_and(|(shared, _)| shared == depth) {
            self.incumbent = Some((depth - 1, entry));
        }
        if self.most_moves.is_some() {
            self.lengths[entry as usize] = 1 + self.length(tally.best.next);
        }
        Ok((tally.best, true))
    }
}

struct Memo<'a, P: Problem> {
    table: Table<'a, P, Best<'a, P>>,
    starts: Arc<Starts<P::State>>,
    begun: usize,
}

impl<P: Problem> Memo<'_, P> {
    /// The states on the stack up to `depth`, and then those of the entries in `rest`.
    fn path(&self, depth: usize, rest: &mut dyn Iterator<Item = u32>) -> Vec<P::State> {
        let stacked = self.table.stack[1..=depth].iter().map(|frame| frame.entry);
        stacked
            .chain(rest)
            .map(|entry| self.table.entries[entry as usize].0.clone())
            .collect()
    }
}

impl<P: Problem> OldEngine<P> for Memo<'_, P> {
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        let lookup = (self.table.rule.problem.ranking(), None::<Absent>);
        let result = self.table.run(&lookup, &self.starts, &mut self.begun, cx);
        // A depth limit unrolls any cycle.
        let rule = &self.table.rule;
        let refuses = rule.role != Role::Attempt && rule.most_moves.is_none();
        match result {
            Err(Stop::Cycle) if refuses => Err(cycle()),
            result => Stop::flow(result),
        }
    }

    fn bounds(&mut self) -> &mut Bounds<P::Objective> {
        &mut self.table.rule.bounds
    }

    fn solution(&mut self) -> Found<P> {
        let next = |&entry: &u32| Some(self.table.entries.get(entry as usize)?.1.next);
        let way = |first| {
            std::iter::successors(Some(first), next).take_while(|&entry| entry != STOP_HERE)
        };
        let incumbent = self.table.rule.incumbent;
        Ok(incumbent.map(|(depth, first)| self.path(depth, &mut way(first))))
    }

    fn partial(&mut self, _: &Watch) -> Found<P> {
        let rule = &self.table.rule;
        let mut rest = rule.beyond.iter().rev().copied();
        let depth = rule.nearest.place();
        Ok(depth.map(|&depth| self.path(depth, &mut rest)))
    }

    fn bound(&self) -> Option<Value<P>> {
        None
    }
}

fn cycle() -> Halt {
    Error::Unsupported("Memo needs a problem without cycles, and met one; use AStar or Bfs".into())
        .into()
}
