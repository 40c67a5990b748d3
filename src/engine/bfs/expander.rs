//! The expansion step that all stores of layers share.

use super::{Advance, Goal, Layers, Spot};
use crate::engine::Found;
use crate::problem::{Estimate, Problem, Value};
use crate::runtime::{Context, Direction, Halt, MoveList, Nearest, Watch, generate};

/// Why a run of expansions ended early.
pub(crate) enum Interrupt<S> {
    Halt(Halt),
    /// The state just expanded leads to this goal.
    Goal(S),
}

impl<S, T: Into<Halt>> From<T> for Interrupt<S> {
    fn from(halt: T) -> Self {
        Self::Halt(halt.into())
    }
}

/// Sees each state as it is expanded, with its depth. It may see one more than once.
pub(crate) type Visitor<'a, S> = &'a (dyn Fn(&S, usize) + Sync);

/// One thread's means of expanding states.
pub(crate) struct Expander<'a, P: Problem> {
    pub(crate) problem: &'a P,
    /// The depth of the current layer.
    pub(crate) depth: usize,
    pub(crate) direction: Direction,
    pub(crate) visitor: Option<Visitor<'a, P::State>>,
    pub(crate) nearest: Nearest<Value<P>, Spot<P::State>>,
    /// Whether this is the search from the goals, which has no use for goals and dead ends.
    pub(crate) from_goals: bool,
    /// Whether this fork has left part of its share for a later round.
    pub(crate) stopped_short: bool,
    list: MoveList<P>,
    expanded: u64,
    generated: u64,
}

impl<'a, P: Problem> Expander<'a, P> {
    pub(crate) fn new(problem: &'a P) -> Self {
        Self {
            problem,
            depth: 0,
            direction: Direction::Forward,
            visitor: None,
            nearest: Nearest(None),
            from_goals: false,
            stopped_short: false,
            list: MoveList::new(),
            expanded: 0,
            generated: 0,
        }
    }

    /// An expander for another thread, to be passed to [`Self::join`] afterwards.
    pub(crate) fn fork(&self) -> Self {
        Self {
            depth: self.depth,
            direction: self.direction,
            visitor: self.visitor,
            from_goals: self.from_goals,
            ..Self::new(self.problem)
        }
    }

    pub(crate) fn join(&mut self, mut fork: Self) {
        self.expanded += fork.expanded;
        self.generated += fork.generated;
        self.nearest.merge(&mut fork.nearest);
    }

    /// Moves the counts of expansions so far into `cx`.
    #[inline]
    pub(crate) fn report(&mut self, cx: &mut Context) {
        cx.expanded += std::mem::take(&mut self.expanded);
        cx.generated += std::mem::take(&mut self.generated);
    }

    /// Lists the successors of `state`, for [`Self::emit`]. A census (`SOLVE` is false) ignores
    /// dead ends and goals.
    #[inline(always)]
    pub(crate) fn expand<const SOLVE: bool>(
        &mut self,
        state: &P::State,
        handle: u64,
        cx: &Context,
    ) -> Result<(), Halt> {
        if SOLVE && !self.from_goals {
            let estimate = self.problem.estimate(state);
            if matches!(estimate, Estimate::DeadEnd) {
                cx.watch.poll()?;
                self.expanded += 1;
                self.list.clear();
                return Ok(());
            }
            let depth = self.depth;
            self.nearest.offer(estimate, || Spot {
                state: state.clone(),
                depth,
                handle,
            });
        } else if !SOLVE && let Some(visit) = self.visitor {
            visit(state, self.depth);
        }
        self.list.fill(self.problem, self.direction, state, cx)?;
        self.expanded += 1;
        self.generated += self.list.len() as u64;
        Ok(())
    }

    /// How many successors the last expansion listed.
    #[inline(always)]
    pub(crate) fn listed(&self) -> usize {
        self.list.len()
    }

    /// Hands the listed successors to `take` in canonical form, up to the first goal.
    #[inline(always)]
    pub(crate) fn emit<const SOLVE: bool>(
        &mut self,
        cx: &Context,
        mut take: impl FnMut(P::State) -> Result<(), Interrupt<P::State>>,
    ) -> Result<(), Interrupt<P::State>> {
        let problem = self.problem;
        self.list.consume::<false, _>(|_, next, _| {
            cx.watch.poll()?;
            let next = problem.canonical(next);
            if SOLVE && problem.is_goal(&next) && !self.from_goals {
                return Err(Interrupt::Goal(next));
            }
            take(next)
        })
    }

    /// What an interrupt while expanding `state` means for the loop.
    #[inline(always)]
    pub(crate) fn conclude(
        &self,
        interrupt: Interrupt<P::State>,
        state: &P::State,
        handle: u64,
    ) -> Result<Advance<P::State>, Halt> {
        let parent = Spot {
            state: state.clone(),
            depth: self.depth,
            handle,
        };
        match interrupt {
            Interrupt::Halt(halt) => Err(halt),
            Interrupt::Goal(state) => Ok(Advance::Goal(Goal { parent, state })),
        }
    }

    /// The path through `layers` to the lowest estimate so far.
    pub(crate) fn partial(&mut self, layers: &dyn Layers<P>, watch: &Watch) -> Found<P> {
        let Some((h, spot)) = &self.nearest.0 else {
            return Ok(None);
        };
        let mut path = layers.path_to(self.problem, spot)?;
        // States are estimated only when expanded, so a successor may be nearer still.
        let mut nearest = Nearest(Some((*h, None)));
        if watch.check().is_ok() {
            generate(self.problem, &spot.state, &mut self.list)?;
        }
        while watch.check().is_ok()
            && let Some((_, next, _)) = self.list.pop()
        {
            let next = self.problem.canonical(next);
            nearest.offer(self.problem.estimate(&next), || Some(next));
        }
        if let Some((_, Some(next))) = nearest.0 {
            path.push(next);
        }
        Ok(Some(path))
    }

    /// Runs `work` on each share of a layer, in parallel, and returns what the first share to
    /// end early came to. One thread would have met that first too.
    pub(crate) fn share<T: Send>(
        &mut self,
        shares: impl Iterator<Item = T>,
        cx: &Context,
        work: impl Fn(&mut Self, &mut T) -> Result<Advance<P::State>, Halt> + Sync,
    ) -> Result<Advance<P::State>, Halt> {
        let mut tasks: Vec<_> = shares.map(|share| (share, None)).collect();
        let fork = self.fork();
        cx.workers.each(tasks.iter_mut(), |(share, done)| {
            // On the worker's own stack, so that no two threads write to one cache line.
            let mut expander = fork.fork();
            let result = work(&mut expander, share);
            expander.list.release(&cx.budget);
            *done = Some((expander, result));
        });
        for (expander, result) in tasks.into_iter().filter_map(|(_, done)| done) {
            let stopped_short = expander.stopped_short;
            self.join(expander);
            if stopped_short || !matches!(result, Ok(Advance::Partway)) {
                return result;
            }
        }
        Ok(Advance::Partway)
    }
}
