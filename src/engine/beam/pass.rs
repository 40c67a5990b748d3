//! Beam search: breadth-first search that keeps only the best `width` states of each layer.
//!
//! Invariant: any solution better than the incumbent passes through the current layer, or through a
//! dropped state, whose best `f` is on record.
//!
//! Unlike the textbook, it never holds all the children of a layer. Parents are expanded in blocks,
//! best first. When about twice `width` candidates have gathered, the best are chosen, and their rank
//! cuts later children before these are stored. Blocks are sized by counts alone, and nothing that one
//! parent finds affects another of its block, so threads and steps can split a block anywhere.
//!
//! Earlier layers are forgotten until states are seen to recur. The test is that two layers agree on
//! their state of least hash, which is likely once they overlap much, and certain in the end in a finite space.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::mem::{replace, swap, take};

use super::lane::{Block, Filter, Findings, Lane, NO_ESTIMATES};
use super::layer::{Least, Selection, truncate};
use super::trail::{Link, Trail};
use crate::engine::{Found, OldReach, OldTask};
use crate::index::{Lookup, NO_PARENT, Node, NodeTable};
use crate::problem::{Dominance, Problem, Rules};
use crate::runtime::{Bounds, Context, Error, Halt, Nearest, SumOf, Watch, threshold};

/// The fewest successors that are worth a lane, and the most parents that lanes take at once.
const SHARE: usize = threshold(512, 1);
const ROUND: usize = 1 << 13;
/// The most successors that a block is planned to have, beyond those that there is room for.
const EXCESS: usize = 1 << 17;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Reset,
    Seed,
    Plan,
    Expand,
    Choose,
    /// The new layer is chosen, and this many of its states are closed.
    Descend(usize),
    Ended,
}

/// How far a pass goes.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) width: usize,
    /// A pass that has dropped a state also drops this layer, lest an endless branch trap it.
    pub(super) depth_cap: usize,
    /// Whether to keep the states of earlier layers, even if none has recurred.
    pub(super) closes: bool,
}

pub(super) struct Pass<'a, P: Problem> {
    pub(super) bounds: Bounds<P::Objective>,
    pub(super) shape: Shape,
    stage: Stage,
    block: Block<'a, P>,
    /// The first holds the candidates and findings of all that has been expanded.
    lanes: Vec<Lane<P>>,
    /// How many lanes the current round has.
    busy: usize,
    selection: Selection,
    trail: Trail,
    /// The fingerprint of one state of each layer.
    samples: OldReach<u64>,
    pub(super) recurs: bool,
    /// The block's first parent, the first that no lane has been given, and its end.
    span: (usize, usize, usize),
    /// How many candidates there were when the block began, and how many it added.
    harvest: (usize, usize),
    /// The last move of the best solution found here, and its number of moves.
    pub(super) incumbent: Option<(Link, usize)>,
    /// The expansions since a better solution last ended a step, and whether another is waiting.
    news: (usize, bool),
    /// The tightest dual bound of any pass without a filter.
    pub(super) bound: Option<SumOf<P>>,
    /// Whether a state of the current layer, or a dropped one, might lead to a better solution.
    pub(super) is_open: bool,
}

impl<'a, P: Problem> Pass<'a, P> {
    pub(super) fn new(task: OldTask<'a, P>, shape: Shape) -> Self {
        let (bounds, lanes) = (task.bounds.clone(), vec![Lane::new(task.bounds.clone())]);
        let (parents, order) = Default::default();
        Self {
            block: Block {
                task,
                parents,
                order,
                first: 0,
                depth: 0,
                cutoff: None,
                low_estimate: 0.0,
                is_guided: false,
                closed: None,
            },
            bounds,
            shape,
            stage: Stage::Reset,
            lanes,
            busy: 0,
            selection: Selection::default(),
            trail: Trail::default(),
            samples: OldReach::new(),
            recurs: false,
            span: (0, 0, 0),
            harvest: (0, 0),
            incumbent: None,
            news: (0, false),
            bound: None,
            is_open: true,
        }
    }

    /// Begins another pass, once this one has ended.
    pub(super) fn restart(&mut self, shape: Shape) {
        (self.shape, self.stage) = (shape, Stage::Reset);
    }

    pub(super) fn task(&self) -> &OldTask<'a, P> {
        &self.block.task
    }

    /// The number of layers so far.
    pub(super) fn depth(&self) -> usize {
        self.block.depth
    }

    /// Works until the pass has ended, and then returns true, or until the step is over.
    pub(super) fn run(&mut self, filter: Filter<P>, cx: &mut Context) -> Result<bool, Halt> {
        let problem = self.block.task.problem;
        let lookup = &(problem.ranking(), problem.dominance());
        loop {
            let stage = self.stage;
            self.stage = match stage {
                Stage::Reset => self.reset(cx),
                Stage::Seed => {
                    self.lanes[0].seed(&self.block, lookup, cx)?;
                    self.end_block()
                }
                Stage::Plan if cx.allowance() == 0 || cx.eager && self.has_news() => {
                    return Ok(false);
                }
                Stage::Plan => self.plan(),
                Stage::Expand if cx.allowance() == 0 && !self.is_gathering() => return Ok(false),
                Stage::Expand => self.expand(lookup, filter, cx)?,
                Stage::Choose => self.choose(lookup, cx)?,
                Stage::Descend(closed) => self.descend(closed, filter.is_none(), lookup, cx)?,
                Stage::Ended => return Ok(true),
            };
        }
    }

    /// Whether to show a better solution now. That walks its path, so as much work must come between.
    fn has_news(&mut self) -> bool {
        let is_due = self.news.1
            && self
                .incumbent
                .is_some_and(|(_, moves)| self.news.0 >= moves);
        if is_due {
            self.news = (0, false);
        }
        is_due
    }

    #[cold]
    fn reset(&mut self, cx: &Context) -> Stage {
        let block = &mut self.block;
        replace(&mut self.samples, OldReach::new()).free(cx);
        block
            .closed
            .take()
            .into_iter()
            .for_each(|closed| closed.free(&cx.budget));
        block.closed = (self.recurs || self.shape.closes).then(|| NodeTable::new(false, false));
        block.order.clear();
        (block.depth, block.cutoff, self.span, self.harvest) = (0, None, (0, 0, 0), (0, 0));
        // Only the pass that ends the search says why paths were given up.
        (self.bounds.cut, self.bounds.overflowed) = (false, false);
        block.task.bounds = self.bounds.clone();
        let lane = &mut self.lanes[0];
        lane.bounds = self.bounds.clone();
        lane.found = Findings {
            nearest: Nearest(lane.found.nearest.0.take()),
            branching: lane.found.branching,
            ..Findings::new()
        };
        Stage::Seed
    }

    /// Sizes a block to bring the candidates to twice the width. The first of a layer is a probe.
    #[inline]
    fn plan(&mut self) -> Stage {
        let ((begin, _, end), (width, held)) =
            (self.span, (self.shape.width, self.lanes[0].children.len()));
        let left = self.block.order.len() - end;
        let room = width.saturating_mul(2).saturating_sub(held);
        let size = match end {
            0 => 1 + left / 256,
            _ => 1 + room.saturating_mul(end - begin) / (self.harvest.1 + 1),
        };
        let size = if size < left - left / 4 { size } else { left };
        let most = 1 + room.saturating_add(EXCESS) / self.lanes[0].found.branching;
        self.span = (end, end, end + size.min(most));
        self.harvest.0 = held;
        self.block.task.bounds.best = self.bounds.best;
        Stage::Expand
    }

    fn is_gathering(&self) -> bool {
        self.busy > 0
            && self.lanes[..self.busy]
                .iter()
                .all(|lane| lane.parents.is_empty())
    }

    /// Has the lanes expand a round of the block's parents, or finish the round that they began.
    #[inline]
    fn expand(
        &mut self,
        lookup: &impl Lookup<P::State>,
        filter: Filter<P>,
        cx: &mut Context,
    ) -> Result<Stage, Halt> {
        if self.busy == 0 {
            self.deal(cx);
        }
        let (block, lanes, shared) = (&self.block, &mut self.lanes[..self.busy], &*cx);
        let waiting =
            |lanes: &[Lane<P>]| lanes.iter().map(|lane| lane.parents.len()).sum::<usize>();
        let before = waiting(lanes);
        let work =
            |lane: &mut Lane<P>| lane.halt = lane.expand(block, lookup, filter, shared).err();
        match lanes {
            [lane] => work(lane),
            _ => cx.workers.each(lanes.iter_mut(), work),
        }
        let (left, mut halt) = (waiting(lanes), None);
        for lane in lanes.iter_mut().rev() {
            cx.generated += take(&mut lane.generated);
            halt = lane.halt.take().or(halt);
        }
        cx.expanded += (before - left) as u64;
        self.news.0 += before - left;
        halt.map_or(Ok(()), Err)?;
        if left > 0 {
            return Ok(Stage::Expand);
        }
        if let [all, later @ ..] = lanes {
            for lane in later {
                cx.budget.reserve(&mut all.children, lane.children.len())?;
                all.children.append(&mut lane.children);
                all.found.merge(&mut lane.found);
                all.bounds.merge(&lane.bounds);
            }
        }
        self.busy = 0;
        Ok(if self.span.1 < self.span.2 {
            Stage::Expand
        } else {
            self.end_block()
        })
    }

    #[inline]
    fn deal(&mut self, cx: &Context) {
        let (first, threads) = (self.span.1, cx.workers.count());
        let size = (self.span.2 - first).min(cx.allowance()).min(ROUND);
        self.busy = 1;
        if threads > 1 && size > 1 {
            let successors = size * (1 + cx.generated / (cx.expanded + 1)).min(1 << 16) as usize;
            self.busy = (successors / SHARE).clamp(1, size.min(8 * threads));
        }
        while self.lanes.len() < self.busy {
            self.lanes.push(Lane::new(self.bounds.clone()));
        }
        let mut start = first;
        for (left, lane) in (1..=self.busy).rev().zip(&mut self.lanes) {
            let end = start + (first + size - start) / left;
            lane.parents = replace(&mut start, end)..end;
            self.block.task.bounds.merge(&lane.bounds);
            lane.bounds = self.block.task.bounds.clone();
        }
        self.span.1 += size;
    }

    #[inline]
    fn end_block(&mut self) -> Stage {
        let (all, width) = (&mut self.lanes[0], self.shape.width);
        self.bounds.merge(&all.bounds);
        if let Some((value, link)) = all.found.goal.take()
            && self.bounds.improves(value)
        {
            (self.incumbent, self.news.1) = (Some((link, self.block.depth)), true);
        }
        self.block.is_guided |= all.found.is_guided;
        self.harvest.1 = all.children.len() - self.harvest.0;
        let is_full = all.children.len() > width.saturating_add(width / 2);
        if is_full || self.span.2 == self.block.order.len() {
            Stage::Choose
        } else {
            Stage::Plan
        }
    }

    #[inline]
    fn choose(&mut self, lookup: &impl Lookup<P::State>, cx: &mut Context) -> Result<Stage, Halt> {
        let (all, block) = (&mut self.lanes[0], &mut self.block);
        let closed = block.closed.as_ref().map_or(0, |closed| closed.len());
        cx.hold((closed + block.parents.len() + all.children.len()) as u64);
        let cutoff = self.selection.choose(
            &all.children,
            self.shape.width,
            &mut all.found.dropped,
            lookup,
            cx,
        )?;
        if self.span.2 < block.order.len() {
            self.selection.retain(&mut all.children, &cx.budget);
            block.cutoff = cutoff.or(block.cutoff);
            let (least, greatest) = all.found.estimates;
            block.low_estimate = (least - (greatest - least).abs() / 4.0).max(0.0);
            return Ok(Stage::Plan);
        }
        self.selection.sort();
        all.found.estimates = NO_ESTIMATES;
        truncate(&mut block.parents, 0, &cx.budget);
        swap(&mut block.parents, &mut all.children);
        swap(&mut block.order, &mut self.selection.chosen);
        Ok(Stage::Descend(0))
    }

    /// Makes the chosen candidates the parents, or ends the pass.
    #[inline]
    fn descend(
        &mut self,
        closed: usize,
        is_whole: bool,
        lookup: &impl Lookup<P::State>,
        cx: &Context,
    ) -> Result<Stage, Halt> {
        if self.block.closed.is_some() {
            self.close(closed, lookup, cx)?;
        }
        let (found, block) = (&mut self.lanes[0].found, &mut self.block);
        self.trail.reserve(block.order.len(), &cx.budget)?;
        if block.closed.is_none()
            && let Some(sample) = block.parents.iter().min_by_key(|parent| parent.hash)
            && !self
                .samples
                .insert(fingerprint(block.task.problem, &sample.state), cx)?
        {
            self.recurs = true;
            return Ok(Stage::Reset);
        }
        let mut frontier = Least::<P>(found.dropped.0);
        let layer = block.order.iter().map(|&ticket| {
            let parent = &block.parents[ticket as u32 as usize];
            frontier.note(parent.f);
            parent.link
        });
        let kept = [
            self.incumbent.as_mut().map(|(link, _)| link),
            found.nearest.0.as_mut().map(|(_, link)| link),
        ];
        block.first = self.trail.push(layer, kept);
        let frontier = frontier.0.map(|f| {
            self.bound
                .filter(|bound| P::Objective::better(f.value, bound.value))
                .unwrap_or(f)
        });
        self.bound = frontier.filter(|_| is_whole).or(self.bound);
        self.is_open = frontier.is_some_and(|f| self.bounds.admits(f));
        if !self.is_open
            || block.order.is_empty()
            || found.dropped.0.is_some() && block.depth >= self.shape.depth_cap
        {
            return Ok(Stage::Ended);
        }
        (block.depth, block.cutoff, self.span) = (block.depth + 1, None, (0, 0, 0));
        Ok(Stage::Plan)
    }

    /// Enters the new layer in the table of earlier ones, all but the first `done` of it.
    #[inline(never)]
    fn close(
        &mut self,
        done: usize,
        lookup: &impl Lookup<P::State>,
        cx: &Context,
    ) -> Result<(), Halt> {
        let (block, mut beaten) = (&mut self.block, Vec::new());
        let Some(closed) = &mut block.closed else {
            return Ok(());
        };
        for (at, &ticket) in block.order.iter().enumerate().skip(done) {
            self.stage = Stage::Descend(at);
            cx.watch.poll()?;
            closed.reserve(lookup, 1, &cx.budget)?;
            let parent = &block.parents[ticket as u32 as usize];
            let node = Node::open(parent.state.clone(), parent.g, NO_PARENT);
            let key = closed.index().key(lookup, &node.state);
            let place = closed.place(lookup, &node, key, Some(&mut beaten), &cx.watch)?;
            if closed.is_gain(place, node.g) {
                closed.charge(&node.state, place, &cx.budget)?;
                closed.store(lookup, node, place, &beaten);
            }
        }
        // A path comes back to a closed state only with a gain. Such paths go on for ever, so looking at
        // one of them ever more seldom will do.
        if const { P::Objective::MAXIMISE }
            && block.depth.is_power_of_two()
            && let Some(&best) = block.order.first()
        {
            let path = self.trail.states(
                &block.task,
                block.parents[best as u32 as usize].link,
                &cx.watch,
            )?;
            if path.iter().collect::<fxhash::FxHashSet<_>>().len() < path.len() {
                return Err(Error::PositiveCycle.into());
            }
        }
        Ok(())
    }

    pub(super) fn solution(&self, watch: &Watch) -> Found<P> {
        self.incumbent
            .map(|(link, _)| self.trail.states(self.task(), link, watch))
            .transpose()
    }

    pub(super) fn partial(&self) -> Found<P> {
        let nearest = self.lanes[0].found.nearest.place();
        nearest
            .map(|&link| self.trail.states(self.task(), link, &Watch::default()))
            .transpose()
    }
}

/// A strong hash of the dominance key, or of the state. The tables' hash often collides on bit sets.
fn fingerprint<P: Problem>(problem: &P, state: &P::State) -> u64 {
    let sip = BuildHasherDefault::<DefaultHasher>::new();
    match problem.dominance() {
        Some(rule) => sip.hash_one(rule.key(state)),
        None => sip.hash_one(state),
    }
}
