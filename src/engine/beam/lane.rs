//! One thread's share of a block of parents: it lists their children, and cuts most before they are
//! stored.

use std::mem::take;
use std::ops::Range;

use super::layer::{Candidate, Least, Rank};
use super::trail::{Link, ROOT};
use crate::engine::OldTask;
use crate::index::{Lookup, NO_PARENT, Node, NodeTable};
use crate::problem::{Arithmetic, Problem, Rules, Value};
use crate::runtime::{
    Bounds, Context, Direction, Halt, MoveList, Nearest, Sum, SumOf, beats, checked_weight, extend,
    is_unbounded,
};

/// Whether a path of this many moves may go on with this one.
pub(super) type Filter<'f, P> = Option<&'f (dyn Fn(usize, &<P as Problem>::Move) -> bool + Sync)>;

/// What the lanes read. It changes only between blocks, so a child's fate does not depend on its lane.
pub(super) struct Block<'a, P: Problem> {
    /// With the incumbent that there was when the block began.
    pub(super) task: OldTask<'a, P>,
    pub(super) parents: Vec<Candidate<P>>,
    /// The tickets of those to expand, best first, and the number in the trail of the first.
    pub(super) order: Vec<u128>,
    pub(super) first: u32,
    /// The number of moves of a child.
    pub(super) depth: usize,
    /// A full layer ranks no worse than this.
    pub(super) cutoff: Option<Rank>,
    /// Less than the estimate of any child is likely to be, going by those of earlier blocks.
    pub(super) low_estimate: f64,
    pub(super) is_guided: bool,
    /// The states of earlier layers, if they are kept.
    pub(super) closed: Option<NodeTable<P::State, P::Objective>>,
}

impl<P: Problem> Block<'_, P> {
    /// Whether a path of this priority, by value and estimate, has no place in the layer.
    #[inline(always)]
    fn is_beyond_cutoff(&self, priority: f64) -> bool {
        !self.is_guided && self.cutoff.is_some_and(|cutoff| priority > cutoff.priority)
    }
}

pub(super) const NO_ESTIMATES: (f64, f64) = (f64::INFINITY, 0.0);

/// What expanding some parents has shown, apart from their children.
pub(super) struct Findings<P: Problem> {
    pub(super) goal: Option<(SumOf<P>, Link)>,
    pub(super) nearest: Nearest<Value<P>, Link>,
    pub(super) dropped: Least<P>,
    pub(super) is_guided: bool,
    /// The most successors of any parent.
    pub(super) branching: usize,
    /// The least and the greatest estimate in this layer.
    pub(super) estimates: (f64, f64),
}

impl<P: Problem> Findings<P> {
    pub(super) fn new() -> Self {
        Self {
            goal: None,
            nearest: Nearest(None),
            dropped: Least(None),
            is_guided: false,
            branching: 1,
            estimates: NO_ESTIMATES,
        }
    }

    #[inline]
    fn offer_goal(&mut self, g: SumOf<P>, link: Link) {
        if self
            .goal
            .is_none_or(|(best, _)| P::Objective::better(g.value, best.value))
        {
            self.goal = Some((g, link));
        }
    }

    /// Takes over the findings of later parents.
    pub(super) fn merge(&mut self, later: &mut Self) {
        let mut later = std::mem::replace(later, Self::new());
        later.goal.inspect(|&(g, link)| self.offer_goal(g, link));
        later.dropped.0.inspect(|&f| self.dropped.note(f));
        self.nearest.merge(&mut later.nearest);
        self.is_guided |= later.is_guided;
        self.branching = self.branching.max(later.branching);
        self.widen(later.estimates);
    }

    #[inline(always)]
    fn widen(&mut self, (least, greatest): (f64, f64)) {
        if least < self.estimates.0 {
            self.estimates.0 = least;
        }
        if greatest > self.estimates.1 {
            self.estimates.1 = greatest;
        }
    }
}

/// Aligned so that two threads never write to one cache line.
#[repr(align(128))]
pub(super) struct Lane<P: Problem> {
    /// The parents still to expand, and how many children of the first have been offered.
    pub(super) parents: Range<usize>,
    offered: usize,
    pub(super) children: Vec<Candidate<P>>,
    /// What the states of the latest children own, which is not charged yet.
    owed: u64,
    pub(super) found: Findings<P>,
    pub(super) bounds: Bounds<P::Objective>,
    pub(super) generated: u64,
    pub(super) halt: Option<Halt>,
    list: MoveList<P>,
}

impl<P: Problem> Lane<P> {
    pub(super) fn new(bounds: Bounds<P::Objective>) -> Self {
        let (children, found, list) = (Vec::new(), Findings::new(), MoveList::new());
        Self {
            parents: 0..0,
            offered: 0,
            children,
            owed: 0,
            found,
            bounds,
            generated: 0,
            halt: None,
            list,
        }
    }

    /// Offers the starts, as the children of the empty path.
    pub(super) fn seed(
        &mut self,
        block: &Block<P>,
        lookup: &impl Lookup<P::State>,
        cx: &Context,
    ) -> Result<(), Halt> {
        while let Some(start) = block.task.starts.get(self.offered) {
            cx.watch.poll()?;
            self.make_room(1, cx)?;
            let link = Link {
                parent: ROOT,
                position: self.offered as u32,
            };
            self.offer(
                block,
                lookup,
                (Node::open(start.clone(), Sum::ZERO, NO_PARENT), Sum::ZERO),
                link,
                cx,
            )?;
            self.offered += 1;
        }
        self.make_room(0, cx)?;
        self.offered = 0;
        Ok(())
    }

    /// Expands its parents, unless the step ends first.
    pub(super) fn expand(
        &mut self,
        block: &Block<P>,
        lookup: &impl Lookup<P::State>,
        filter: Filter<P>,
        cx: &Context,
    ) -> Result<(), Halt> {
        let mut list = std::mem::replace(&mut self.list, MoveList::new());
        let mut expand = || {
            while !self.parents.is_empty() && !cx.watch.is_paused() {
                let parent = &block.parents[block.order[self.parents.start] as u32 as usize];
                if !is_unbounded::<P::Objective>(parent.f.value)
                    && block.is_beyond_cutoff(parent.priority)
                {
                    // With a consistent estimate, no child ranks before its parent.
                    self.found.dropped.note(parent.f);
                } else if self.bounds.admits(parent.f) {
                    list.fill(block.task.problem, Direction::Forward, &parent.state, cx)?;
                    let listed = list.len();
                    self.found.branching = self.found.branching.max(listed);
                    self.make_room(listed, cx)?;
                    self.offer_all(block, lookup, filter, (parent, &mut list), cx)?;
                    self.make_room(0, cx)?;
                    self.generated += listed as u64;
                }
                (self.parents.start, self.offered) = (self.parents.start + 1, 0);
            }
            Ok(())
        };
        let expanded = expand();
        self.list = list;
        expanded
    }

    #[inline(always)]
    fn make_room(&mut self, more: usize, cx: &Context) -> Result<(), Halt> {
        if const { std::mem::needs_drop::<P::State>() } {
            cx.budget.charge(self.owed)?;
            take(&mut self.owed);
        }
        Ok(cx.budget.reserve(&mut self.children, more)?)
    }

    #[inline(always)]
    fn offer_all(
        &mut self,
        block: &Block<P>,
        lookup: &impl Lookup<P::State>,
        filter: Filter<P>,
        (&Candidate { g, f, .. }, list): (&Candidate<P>, &mut MoveList<P>),
        cx: &Context,
    ) -> Result<(), Halt> {
        let (parent, skipped) = (block.first + self.parents.start as u32, self.offered);
        for (position, (mv, next, weight)) in list.drain().enumerate() {
            if position < skipped || filter.is_some_and(|follows| !follows(block.depth - 1, &mv)) {
                continue;
            }
            self.offered = position;
            cx.watch.poll()?;
            let Some(g) = extend::<P::Objective>(g, checked_weight::<P::Objective>(weight)?) else {
                self.bounds.overflow()?;
                continue;
            };
            let node = Node::open(block.task.problem.canonical(next), g, NO_PARENT);
            self.offer(
                block,
                lookup,
                (node, f),
                Link {
                    parent,
                    position: position as u32,
                },
                cx,
            )?;
        }
        self.offered = usize::MAX;
        Ok(())
    }

    /// Puts a path through the tests, cheapest first, and keeps it as a candidate if it passes.
    /// No cost through it is less than `floor`.
    #[inline(always)]
    fn offer(
        &mut self,
        block: &Block<P>,
        lookup: &impl Lookup<P::State>,
        (node, floor): (Node<P::State, Value<P>>, SumOf<P>),
        link: Link,
        cx: &Context,
    ) -> Result<(), Halt> {
        if let Some(closed) = &block.closed {
            let key = closed.index().key(lookup, &node.state);
            if !closed.is_gain(closed.place(lookup, &node, key, None, &cx.watch)?, node.g) {
                return Ok(());
            }
        }
        let (problem, state, g) = (block.task.problem, node.state, node.g);
        let maximise = P::Objective::MAXIMISE;
        if !self.bounds.allows(block.depth) || !maximise && !self.bounds.would_win(g) {
            return Ok(());
        }
        if problem.is_goal(&state) {
            // A lap of a cycle can gain by rounding alone.
            let gains = || {
                self.bounds
                    .best
                    .is_none_or(|best| beats::<P::Objective>(g, best))
            };
            if !maximise || gains() && self.bounds.would_win(g) {
                self.found.offer_goal(g, link);
            }
            if !maximise {
                return Ok(());
            }
        }
        let so_far = g.value.to_f64();
        // Most of a beam's time goes into estimates, so a child that is far behind gets none.
        let likely = if P::Objective::BOTTLENECK {
            so_far
        } else {
            so_far + block.low_estimate
        };
        if !maximise && block.is_beyond_cutoff(likely) {
            self.found
                .dropped
                .note(if P::Objective::better(g.value, floor.value) {
                    floor
                } else {
                    g
                });
            return Ok(());
        }
        let estimate = problem.estimate(&state);
        let Some((f, h)) = self.bounds.judge(g, estimate)? else {
            return Ok(());
        };
        self.found.widen((h.to_f64(), h.to_f64()));
        let guide = problem.guide(&state).filter(|guess| !guess.is_nan());
        self.found.is_guided |= guide.is_some();
        let (priority, tie) = match guide {
            Some(guess) if P::Objective::BOTTLENECK => (so_far.max(guess), guess),
            Some(guess) => (so_far + guess, guess),
            None if is_unbounded::<P::Objective>(f.value) => (so_far, 0.0),
            None => (f.value.to_f64(), h.to_f64()),
        };
        let priority = if maximise { -priority } else { priority };
        if block
            .cutoff
            .is_some_and(|cutoff| Rank { priority, tie } >= cutoff)
        {
            self.found.dropped.note(f);
            return Ok(());
        }
        self.found.nearest.offer(estimate, || link);
        self.owed += cx.budget.owned_by(&state);
        let hash = (lookup.group_hash(&state) >> 32) as u32;
        self.children.push(Candidate {
            state,
            g,
            f,
            link,
            priority,
            tie: tie as f32,
            hash,
        });
        Ok(())
    }
}
