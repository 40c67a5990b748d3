//! The loop that keeps the best known path to each state, and extends paths in the order that its
//! [`Frontier`] gives: A*, Dijkstra, branch and bound, weighted BFS and beam search.
//!
//! A state is reopened whenever a better path reaches it, and the loop ends only when no waiting
//! path can beat the best solution. So neither the order nor an inconsistent estimate can change
//! the value found.

use smallvec::SmallVec;

use super::{Engine, Found, Starts, Task};
use super::{Frontier, Label, NodeTable, OpenEntry, Place};
use crate::problem::{Arithmetic, Dominance, Estimate, Problem, Rules, Successors, Value};
use crate::runtime::{Bounds, Context, Direction, Flow, Halt, Nearest, add};

/// Once the tree outgrows the cache, this many equally good paths are extended together, so that
/// their cache misses overlap.
const BATCH: usize = 16;
const CACHED_LABELS: usize = 1 << 14;
/// Where many paths meet, depth first can reopen each state as often as there are states. After
/// this many expansions a state, the search is finished best first.
const REOPENINGS: u64 = 16;

/// What the loop is after.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aim {
    BestGoal,
    /// Every state. Goals are left to the caller, who reads the `fresh` labels after each step.
    Everything,
    /// The cost of every state, which the caller reads from the tree at the end.
    Costs,
}

/// How much of the problem's estimate the loop uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Guide {
    Estimate,
    DeadEnds,
    Nothing,
}

pub(crate) struct BestFirst<'a, P: Problem, D> {
    problem: &'a P,
    starts: Starts<P::State>,
    pub(crate) bounds: Bounds<P::Objective>,
    pub(crate) tree: NodeTable<P::State, P::Objective, D>,
    frontier: Frontier<P::Objective>,
    aim: Aim,
    guide: Guide,
    pub(crate) direction: Direction,
    /// Labels just stored, with the value that each then had.
    pub(crate) fresh: Vec<(u32, Value<P>)>,
    /// The tickets being served, and how many of them are expanded.
    batch: SmallVec<[OpenEntry<Value<P>>; BATCH]>,
    served: usize,
    /// The batch's successors with their hashes. Once it is all expanded, the last comes first.
    children: Vec<(Label<P::State, Value<P>>, u64)>,
    list: Successors<P>,
    phase: Phase,
    goal: Option<u32>,
    nearest: Nearest<Value<P>, u32>,
    /// What earlier passes found: the solution, and the bound.
    earlier: (Option<Vec<P::State>>, Option<Value<P>>),
}

/// Where a step resumes after a limit.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Seed,
    Expand,
    Offer,
}

impl<'a, P: Problem, D: Dominance<P::State>> BestFirst<'a, P, D> {
    pub(crate) fn new(
        task: Task<'a, P>,
        frontier: Frontier<P::Objective>,
        dominance: Option<D>,
        aim: Aim,
        guide: Guide,
    ) -> Self {
        Self {
            problem: task.problem,
            starts: task.starts,
            tree: NodeTable::new(dominance, task.bounds.depth_limit.is_some()),
            bounds: task.bounds,
            frontier,
            aim,
            guide,
            direction: Direction::Forward,
            fresh: Vec::new(),
            batch: SmallVec::new(),
            served: 0,
            children: Vec::new(),
            list: Successors::<P>::new(),
            phase: Phase::Seed,
            goal: None,
            nearest: Nearest(None),
            earlier: (None, None),
        }
    }

    /// Whether the last step ran to its end, or was cut short.
    pub(crate) fn is_between_steps(&self) -> bool {
        self.phase == Phase::Expand && self.served == 0
    }

    /// Expands one batch, stores the paths that are worth it, and takes the next batch. The first
    /// step stores the starts.
    #[inline]
    pub(crate) fn step(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        if self.phase == Phase::Seed {
            cx.budget.reserve(&mut self.children, self.starts.len())?;
            self.tree.reserve(32, &cx.budget)?;
            for state in self.starts.iter().cloned() {
                let hash = self.tree.hash(&state);
                self.children
                    .push((Label::start(state, Value::<P>::ZERO), hash));
            }
        }
        if self.phase != Phase::Offer {
            while let Some(&ticket) = self.batch.get(self.served) {
                if self.tree.is_current(ticket.label, ticket.g) {
                    if cx.allowance() == 0 {
                        return Ok(Flow::Running);
                    }
                    self.expand(ticket, cx)?;
                }
                self.served += 1;
            }
            self.children.reverse();
            self.phase = Phase::Offer;
        }
        self.offer_children(cx)?;
        self.phase = Phase::Expand;
        self.take_batch(cx);
        Ok(if self.batch.is_empty() {
            Flow::Finished
        } else {
            Flow::Running
        })
    }

    #[inline(always)]
    fn expand(&mut self, ticket: OpenEntry<Value<P>>, cx: &mut Context) -> Result<(), Halt> {
        cx.watch.poll(cx.expanded)?;
        // A cycle of positive gain keeps the loop going for ever, so looking now and then will do.
        if P::Objective::MAXIMISE && cx.expanded.is_power_of_two() {
            self.tree.check_path(ticket.label)?;
        }
        self.direction.generate(
            self.problem,
            &self.tree.label(ticket.label).state,
            &mut self.list,
        )?;
        cx.budget.reserve(&mut self.children, self.list.len())?;
        cx.expanded += 1;
        cx.generated += self.list.len() as u64;
        for (_, next, weight) in self.list.drain() {
            let state = self.problem.canonical(next);
            if let Some(g) = add::<P::Objective>(ticket.g, weight)? {
                let hash = self.tree.hash(&state);
                self.tree.prefetch_slot(hash);
                self.children.push((
                    Label {
                        state,
                        g,
                        parent: ticket.label,
                    },
                    hash,
                ));
            } else if self.tree.find(&state).is_none() {
                self.bounds.overflowed |=
                    !matches!(self.problem.estimate(&state), Estimate::DeadEnd);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn offer_children(&mut self, cx: &mut Context) -> Result<(), Halt> {
        self.tree.reserve(self.children.len(), &cx.budget)?;
        if self.aim == Aim::Everything {
            cx.budget.reserve(&mut self.fresh, self.children.len())?;
        }
        if self.tree.len() > CACHED_LABELS {
            self.children
                .iter()
                .rev()
                .for_each(|&(_, hash)| self.tree.prefetch_match(hash));
        }
        while let Some((child, hash)) = self.children.pop() {
            let Some(place) = self.tree.place(&child, hash) else {
                continue;
            };
            match self.judge(&child, place, cx) {
                Ok(true) => self.tree.store(child, place),
                Ok(false) => {}
                Err(halt) => {
                    self.children.push((child, hash));
                    return Err(halt);
                }
            }
        }
        cx.hold(self.tree.len() as u64);
        Ok(())
    }

    /// Decides whether to store a path that beats the stored ones, and if so notes it everywhere
    /// but in the tree. A limit leaves nothing changed.
    #[inline(always)]
    fn judge(
        &mut self,
        child: &Label<P::State, Value<P>>,
        place: Place,
        cx: &Context,
    ) -> Result<bool, Halt> {
        let (g, label) = (child.g, place.label);
        if !self
            .bounds
            .allows(self.tree.depth_after(child.parent) as usize)
        {
            return Ok(false);
        }
        let is_goal = self.aim == Aim::BestGoal && self.problem.is_goal(&child.state);
        let wins = is_goal && self.bounds.admits(Some(g));
        let estimate = match self.guide {
            // Going on from a goal can only add cost.
            _ if is_goal && !P::Objective::MAXIMISE => Estimate::DeadEnd,
            Guide::Nothing => Estimate::Unknown,
            _ => self.problem.estimate(&child.state),
        };
        let used = match estimate {
            Estimate::Bound(_) if self.guide != Guide::Estimate => Estimate::Unknown,
            _ => estimate,
        };
        let prospect = self
            .bounds
            .prospect(g, used)?
            .filter(|prospect| self.bounds.admits(prospect.f));
        if !wins && prospect.is_none() {
            return Ok(false);
        }

        let extra = self.tree.extra_bytes(child, place);
        cx.budget.charge(extra)?;
        if let Some(prospect) = prospect {
            let ticket = OpenEntry {
                label,
                g,
                h: prospect.f.map(|_| prospect.h),
            };
            self.frontier
                .push(ticket, &cx.budget)
                .inspect_err(|_| cx.budget.refund(extra))?;
            self.nearest.offer(estimate, || label);
        }
        if wins {
            (self.bounds.best, self.goal) = (Some(g), Some(label));
        } else if self.aim == Aim::Everything {
            self.fresh.push((label, g));
        }
        Ok(true)
    }

    #[inline(always)]
    fn take_batch(&mut self, cx: &Context) {
        self.batch.clear();
        self.served = 0;
        let large = self.tree.len() > CACHED_LABELS && !self.frontier.is_depth_first();
        loop {
            let wanted = |ticket: &OpenEntry<Value<P>>| {
                self.tree.is_current(ticket.label, ticket.g) && self.bounds.admits(ticket.f())
            };
            let Some(ticket) = self.frontier.pop(&cx.budget, wanted) else {
                return;
            };
            if self.bounds.admits(ticket.f()) {
                self.tree.prefetch_label(ticket.label);
                self.batch.push(ticket);
            } else if self.frontier.is_sorted() {
                return;
            }
            if let Some(first) = self.batch.first()
                && !(large && self.batch.len() < BATCH && self.frontier.continues(first))
            {
                return;
            }
        }
    }

    /// Starts another pass, which has to beat the best solution so far.
    #[cold]
    fn restart(&mut self, cx: &Context) -> Result<(), Halt> {
        self.earlier = (self.solution()?, self.bound());
        (self.goal, self.nearest.0, self.phase) = (None, None, Phase::Seed);
        self.batch.clear();
        self.tree.clear(&cx.budget);
        self.frontier.restart();
        Ok(())
    }
}

impl<P: Problem, D: Dominance<P::State>> Engine<P> for BestFirst<'_, P, D> {
    fn advance(&mut self, cx: &mut Context) -> Result<Flow, Halt> {
        let before = self.bounds.best;
        loop {
            if self.step(cx)? == Flow::Finished {
                let dropped = self.frontier.dropped();
                if !dropped.is_some_and(|ticket| self.bounds.admits(ticket.f())) {
                    return Ok(Flow::Finished);
                }
                self.restart(cx)?;
            } else if self.frontier.is_depth_first()
                && cx.expanded > REOPENINGS * self.tree.len() as u64
            {
                self.restart(cx)?;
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
        match self.goal {
            Some(goal) => Ok(Some(self.tree.path_to(goal)?)),
            None => Ok(self.earlier.0.clone()),
        }
    }

    fn partial(&self) -> Found<P> {
        Ok(self
            .nearest
            .place()
            .map(|&label| self.tree.path_to(label))
            .transpose()?)
    }

    fn bound(&self) -> Option<Value<P>> {
        let seeding = self.batch.is_empty() && self.phase != Phase::Expand;
        let tickets = self.batch.iter().copied().chain(self.frontier.leaders());
        // One unbounded ticket leaves the whole search without a bound.
        let best = tickets
            .map(|ticket| ticket.f())
            .reduce(|a, b| Some(P::Objective::best(a?, b?)));
        best.flatten()
            .filter(|_| !seeding)
            .into_iter()
            .chain(self.earlier.1)
            .reduce(P::Objective::worst)
    }
}
