//! What breadth-first search asks of a store, and the expansion step that all stores share.

use std::ops::Range;

use crate::engine::expander::Expander;
use crate::engine::round::{Items, Round, Share};
use crate::problem::{Estimate, Problem, Value};
use crate::runtime::{Account, Context, Halt, Limit, Nearest, Watch, generate};

/// The states of a breadth-first search, layer by layer. The first way to a state is the best, so
/// a store keeps no costs.
pub(crate) trait Layers<'a, P: Problem>: Send {
    /// Makes the canonical `starts` the current layer, and returns how many are distinct.
    fn seed(&mut self, problem: &P, starts: &[P::State], cx: &mut Context) -> Result<u64, Halt>;

    /// Expands the rest of the current layer. After a pause or a limit the same call is made again, and
    /// what comes of it must not depend on those or on the threads.
    fn advance(
        &mut self,
        scan: &mut Scan<'a, P>,
        cx: &mut Context,
    ) -> Result<Advance<P::State>, Halt>;

    /// The canonical states from a start to `spot`. Only a search for a goal asks.
    fn path_to(
        &self,
        problem: &P,
        spot: &Spot<P::State>,
        watch: &Watch,
    ) -> Result<Vec<P::State>, Halt>;

    /// Shows `visit` each state of the current layer. Only a census in memory asks.
    fn visit(
        &self,
        _: &P,
        _visit: &mut dyn FnMut(&P::State) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        Ok(())
    }
}

/// How a layer ended.
pub(crate) enum Advance<S> {
    /// The next one, of this many states, is now current.
    Layer(u64),
    /// This is the first goal among its successors.
    Goal(Goal<S>),
}

/// A goal, and the state of the current layer that leads to it.
pub(crate) struct Goal<S> {
    pub(crate) parent: S,
    pub(crate) state: S,
}

/// A stored state.
pub(crate) struct Spot<S> {
    pub(crate) state: S,
    pub(crate) depth: usize,
}

/// Sees each state as it is expanded, with its depth. It may see one more than once.
pub(crate) type Visitor<'a, S> = &'a (dyn Fn(&S, usize) + Sync);

/// One thread's way through a layer.
pub(crate) struct Scan<'a, P: Problem> {
    pub(crate) expander: Expander<'a, P>,
    /// The depth of the current layer.
    pub(crate) depth: usize,
    pub(crate) visitor: Option<Visitor<'a, P::State>>,
    /// Whether the search heads for the goals, and so has a use for them and for dead ends.
    pub(crate) seeks_goal: bool,
    pub(crate) nearest: Nearest<Value<P>, Spot<P::State>>,
}

impl<'a, P: Problem> Scan<'a, P> {
    #[inline]
    pub(crate) fn new(expander: Expander<'a, P>, seeks_goal: bool) -> Self {
        Self {
            expander,
            depth: 0,
            visitor: None,
            seeks_goal,
            nearest: Nearest(None),
        }
    }

    /// As [`Expander::list`] for a state of the current layer. A dead end has no moves.
    #[inline(always)]
    pub(crate) fn list(&mut self, state: &P::State, cx: &Context) -> Result<usize, Halt> {
        let (expander, enters) = self.split();
        expander.list_if(state, cx, enters)
    }

    /// The expander, and what must see each state first. That says no to a dead end.
    #[inline(always)]
    pub(super) fn split(&mut self) -> (&mut Expander<'a, P>, impl FnMut(&P::State) -> bool) {
        let (problem, depth, nearest) = (self.expander.problem, self.depth, &mut self.nearest);
        let (seeks_goal, visitor) = (self.seeks_goal, self.visitor);
        let enters = move |state: &P::State| {
            if !seeks_goal {
                visitor.inspect(|visit| visit(state, depth));
                return true;
            }
            let estimate = problem.estimate(state);
            nearest.offer(estimate, || Spot {
                state: state.clone(),
                depth,
            });
            !matches!(estimate, Estimate::DeadEnd)
        };
        (&mut self.expander, enters)
    }

    /// As [`Round::list`], where each share has a scan like this one.
    pub(crate) fn round<'r, W: Send>(
        &mut self,
        round: &'r mut Round<(Self, W)>,
        (items, quota): (Range<usize>, u64),
        cx: &mut Context,
        scratch: impl Fn(Account) -> W,
        work: impl Fn(&mut Self, &mut W, &mut Items, &mut Context) -> Result<(), Halt> + Sync,
    ) -> Result<&'r mut [Share<(Self, W)>], Halt> {
        let (visitor, depth) = (self.visitor, self.depth);
        let fork = |account| {
            (
                Self {
                    visitor,
                    ..Self::new(self.expander.fork(), self.seeks_goal)
                },
                scratch(account),
            )
        };
        let shares = round.list(items, quota, cx, fork, |(scan, scratch), items, cx| {
            (scan.depth, scan.nearest.0) = (depth, None);
            work(scan, scratch, items, cx)
        })?;
        for share in &mut *shares {
            self.nearest.merge(&mut share.scratch().0.nearest);
        }
        Ok(shares)
    }

    /// The path through `layers` to the lowest estimate so far.
    pub(crate) fn path_to_nearest(
        &self,
        layers: &dyn Layers<'a, P>,
        watch: &Watch,
    ) -> Result<Option<Vec<P::State>>, Halt> {
        let (problem, Some((h, spot))) = (self.expander.problem, &self.nearest.0) else {
            return Ok(None);
        };
        let mut path = layers.path_to(problem, spot, watch)?;
        // States are estimated only when expanded, so a successor may be nearer still.
        let (mut nearest, mut list) = (Nearest(Some((*h, None))), Default::default());
        if watch.poll().is_ok() {
            generate(problem, &spot.state, &mut list)?;
        }
        while watch.poll().is_ok()
            && let Some((_, next, _)) = list.pop()
        {
            let next = problem.canonical(next);
            nearest.offer(problem.estimate(&next), || Some(next));
        }
        path.extend(nearest.0.and_then(|(_, next)| next));
        Ok(Some(path))
    }
}
