//! The first phase of perimeter search: bidirectional breadth-first search, for as long as it is small
//! or grows slowly.
//!
//! Invariant: between layers, every solution has more moves than the two depths together. Unlike
//! `Bidirectional`, it returns the first shortest solution in the order of the successors, as the
//! second phase does. So it does not matter where one hands over to the other.

use std::mem::{replace, take};
use std::ops::Range;
use std::sync::Arc;

use super::moves;
use crate::engine::{Found, Goals, OldEngine, OldTask, Starts, unlisted_goal};
use crate::index::{Slot, StateIndex};
use crate::problem::{Absent, Estimate, Problem, Value};
use crate::runtime::{
    Bounds, Budget, Context, Direction, Flow, Halt, Limit, MoveList, Nearest, Watch, is_dead_end,
    no_move, threshold,
};

/// It hands over when layers grow by half and it is about to hold more than this many states.
const SMALL: usize = threshold(1 << 20, 4);
/// With fewer states than this, the second phase would not fit either.
const TINY: usize = threshold(1 << 10, 4);

/// The states around one end, in the order of their first shortest paths, each with its parent.
struct Ball<S> {
    seeds: Arc<Starts<S>>,
    direction: Direction,
    nodes: Vec<(S, usize)>,
    index: StateIndex,
    /// Where each complete layer ends, and the next node to expand.
    ends: Vec<usize>,
    next: usize,
}

impl<S: Clone + Eq + std::hash::Hash> Ball<S> {
    fn new(seeds: Arc<Starts<S>>, direction: Direction) -> Self {
        Self {
            seeds,
            direction,
            nodes: Vec::new(),
            index: StateIndex::default(),
            ends: Vec::new(),
            next: 0,
        }
    }

    #[inline]
    fn find(&self, problem: &impl Problem<State = S>, state: &S) -> Result<usize, Slot> {
        let (lookup, nodes) = (&(problem.ranking(), None::<Absent>), &self.nodes);
        let key = self.index.key(lookup, state);
        let found = self
            .index
            .find(lookup, (state, key), nodes, |node| node.0 == *state);
        found.map(|at| at as usize)
    }

    fn reserve(
        &mut self,
        problem: &impl Problem<State = S>,
        more: usize,
        budget: &Budget,
    ) -> Result<(), Limit> {
        budget.reserve(&mut self.nodes, more)?;
        let (lookup, nodes) = (&(problem.ranking(), None::<Absent>), &self.nodes);
        self.index
            .reserve(lookup, nodes.len(), more, |at| &nodes[at].0, budget)
    }

    /// The complete layer that has `back` others after it.
    fn layer(&self, back: usize) -> Range<usize> {
        let end = |back: usize| self.ends.iter().rev().nth(back).copied().unwrap_or(0);
        end(back + 1)..end(back)
    }

    fn path_to(&self, at: usize) -> Vec<S> {
        let line = std::iter::successors(self.nodes.get(at), |node| self.nodes.get(node.1));
        let mut path: Vec<_> = line.map(|node| node.0.clone()).collect();
        path.reverse();
        path
    }
}

pub(super) struct Exact<'a, P: Problem> {
    problem: &'a P,
    bounds: Bounds<P::Objective>,
    /// Around the starts, and around the goals.
    balls: [Ball<P::State>; 2],
    /// The ball that is in the middle of a layer.
    growing: Option<usize>,
    /// The first state around the starts that is also around the goals.
    meeting: Option<usize>,
    list: MoveList<P>,
    /// How many successors of the next node, or how many seeds, have been inserted.
    inserted: usize,
    nearest: Nearest<Value<P>, usize>,
    /// The solution, as far as it is known.
    path: Vec<P::State>,
}

impl<'a, P: Problem> Exact<'a, P> {
    pub(super) fn new(task: OldTask<'a, P>, goals: &Goals<P::State>) -> Self {
        Self {
            problem: task.problem,
            bounds: task.bounds,
            balls: [
                Ball::new(task.starts, Direction::Forward),
                Ball::new(goals.states.clone(), goals.way_back),
            ],
            growing: None,
            meeting: None,
            list: MoveList::new(),
            inserted: 0,
            nearest: Nearest(None),
            path: Vec::new(),
        }
    }

    /// The fewest moves that a solution can have, or one more once the layers have met.
    fn floor(&self) -> usize {
        (self.balls[0].ends.len() + self.balls[1].ends.len()).saturating_sub(1)
    }

    #[inline]
    fn insert(
        &mut self,
        side: usize,
        state: P::State,
        parent: usize,
        cx: &Context,
    ) -> Result<(), Halt> {
        let (ball, other) = (&self.balls[side], &self.balls[1 - side]);
        let (Err(slot), at) = (ball.find(self.problem, &state), ball.nodes.len()) else {
            return Ok(());
        };
        let twin = other.find(self.problem, &state).ok();
        let estimate = if side == 0 {
            self.problem.estimate(&state)
        } else {
            Estimate::Unknown
        };
        if twin.is_none() && is_dead_end::<P::Objective>(estimate) {
            return Ok(());
        }
        if side == 0 && twin.is_none() && self.problem.is_goal(&state) {
            return Err(unlisted_goal());
        }
        cx.budget.charge(cx.budget.owned_by(&state))?;
        self.nearest.offer(estimate, || at);
        if let Some(twin) = twin {
            self.meeting = self.meeting.into_iter().chain([[at, twin][side]]).min();
        }
        self.balls[side].index.fill(slot, at);
        self.balls[side].nodes.push((state, parent));
        Ok(())
    }

    /// Works on the next layer of one ball. Returns whether it is done with it.
    fn grow(&mut self, side: usize, cx: &mut Context) -> Result<bool, Halt> {
        while self.balls[side].ends.is_empty()
            && let Some(seed) = self.balls[side].seeds.get(self.inserted).cloned()
        {
            cx.watch.poll()?;
            self.balls[side].reserve(self.problem, 1, &cx.budget)?;
            self.insert(side, seed, usize::MAX, cx)?;
            self.inserted += 1;
        }
        // From the starts, the first meeting is the first in order. From the goals, any may be.
        while self.balls[side].next < self.balls[side].layer(0).end
            && (side == 1 || self.meeting.is_none())
        {
            if cx.allowance() == 0 {
                return Ok(false);
            }
            if cx.budget.limit == u64::MAX && cx.budget.used() > super::DEFAULT_MEMORY / 4 * 3 {
                return Err(Limit::Memory.into());
            }
            let (ball, mut list) = (
                &mut self.balls[side],
                replace(&mut self.list, MoveList::new()),
            );
            let parent = ball.next;
            let inserted = list
                .fill(self.problem, ball.direction, &ball.nodes[parent].0, cx)
                .and_then(|()| {
                    self.balls[side].reserve(self.problem, list.len(), &cx.budget)?;
                    list.drain()
                        .skip(self.inserted)
                        .try_for_each(|(_, next, _)| {
                            cx.watch.poll()?;
                            self.insert(side, self.problem.canonical(next), parent, cx)
                                .map(|()| self.inserted += 1)
                        })
                });
            self.list = list;
            inserted?;
            self.balls[side].next += 1;
            cx.expanded += 1;
            cx.generated += take(&mut self.inserted) as u64;
        }
        let ball = &mut self.balls[side];
        ball.ends.push(ball.nodes.len());
        self.inserted = 0;
        Ok(true)
    }

    /// Goes on from the meeting to a goal, by the first move that leads nearer.
    fn descend(&mut self, meeting: usize, cx: &Context) -> Result<(), Halt> {
        if self.path.is_empty() {
            self.path = self.balls[0].path_to(meeting);
        }
        while let left @ 1.. = self.floor() - self.path.len() {
            self.list.fill(
                self.problem,
                Direction::Forward,
                &self.path[self.path.len() - 1],
                cx,
            )?;
            let (around, mut forms) = (
                &self.balls[1],
                self.list
                    .drain()
                    .map(|(_, next, _)| self.problem.canonical(next)),
            );
            let nearer = forms.find(|next| {
                around
                    .find(self.problem, next)
                    .is_ok_and(|at| at < around.ends[left - 1])
            });
            self.path.push(nearer.ok_or_else(no_move)?);
        }
        self.bounds.best = Some(moves::<P>(self.path.len() - 1));
        Ok(())
    }

    fn search(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        loop {
            let side = match self.growing {
                Some(side) => side,
                None if self.balls[0].ends.is_empty() => usize::from(self.balls[1].ends.is_empty()),
                None => {
                    if let Some(meeting) = self.meeting {
                        return self.descend(meeting, cx).map(|()| Flow::Finished);
                    }
                    let side =
                        usize::from(self.balls[1].layer(0).len() < self.balls[0].layer(0).len());
                    let [width, before] = [0, 1].map(|back| self.balls[side].layer(back).len());
                    if width == 0 || !self.bounds.admits(moves::<P>(self.floor())) {
                        return Ok(Flow::Finished);
                    }
                    // The next layer, or a quarter of the one after, if they grow as the last did.
                    let growth = width / before.max(1);
                    let coming = width.saturating_mul(growth * (growth / 4).clamp(1, 4));
                    if 2 * width > 3 * before
                        && before > 0
                        && self.stored().saturating_add(coming) > SMALL
                    {
                        return Ok(Flow::Unsuited);
                    }
                    side
                }
            };
            self.growing = Some(side);
            if !self.grow(side, cx)? {
                return Ok(Flow::Running);
            }
            self.growing = None;
        }
    }

    fn stored(&self) -> usize {
        self.balls[0].nodes.len() + self.balls[1].nodes.len()
    }
}

impl<P: Problem> OldEngine<P> for Exact<'_, P> {
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        let flow = self.search(cx);
        cx.hold(self.stored() as u64);
        match flow {
            Err(Halt::Limit(Limit::Memory)) if self.stored() >= TINY => Ok(Flow::Unsuited),
            flow => flow,
        }
    }

    fn bounds(&mut self) -> &mut Bounds<P::Objective> {
        &mut self.bounds
    }

    fn solution(&mut self) -> Found<P> {
        Ok((self.path.len() == self.floor().max(1)).then(|| self.path.clone()))
    }

    fn partial(&mut self, _: &Watch) -> Found<P> {
        Ok(self.nearest.place().map(|&at| self.balls[0].path_to(at)))
    }

    fn bound(&self) -> Option<Value<P>> {
        let is_met = self.meeting.is_some() && self.growing.is_none();
        Some(moves::<P>(self.floor() - usize::from(is_met)).value)
    }
}
