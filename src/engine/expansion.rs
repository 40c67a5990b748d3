//! Expands a batch of nodes into a table of nodes, for best-first and beam search.
//!
//! The result is always that of expanding them one by one, in order. A large batch only gets there
//! faster: a *round* lists the children of many parents first, so that their cache misses overlap,
//! and on several threads also drops those that the table already beats and estimates the rest.
//! The caller's thread then relaxes what is left, in order.

use std::mem::take;
use std::ops::Range;

use crate::index::{Key, Lookup, Node, NodeTable};
use crate::problem::{Estimate, Problem, Value};
use crate::runtime::{
    Context, Direction, Halt, MoveList, SumOf, Watch, checked_weight, extend, threshold,
};

/// The parents whose children are looked up together, and the fewest that are worth it.
const BLOCK: usize = threshold(32, 2);
const FEW: usize = threshold(4, 2);
/// The fewest parents that are worth a thread.
const SHARE: usize = threshold(128, 1);

/// A path one move longer than that of a parent in the batch.
pub(crate) struct Child<P: Problem> {
    pub(crate) node: Node<P::State, Value<P>>,
    pub(crate) key: Key,
    /// The parent's place in the batch, and the move's place among its successors.
    pub(crate) origin: (u32, u32),
    /// The heuristic and the guide, if another thread has asked for them already.
    pub(crate) forecast: Option<(Estimate<Value<P>>, Option<f64>)>,
}

/// A loop with a batch of parents, and a table for their children.
pub(crate) trait Relax<P: Problem>: Sync {
    fn problem(&self) -> (&P, Direction);
    fn table(&self) -> &NodeTable<P::State, P::Objective>;
    /// The state, value and number of the parent at this place in the batch.
    fn parent(&self, at: usize) -> (&P::State, SumOf<P>, u32);
    fn follows(&self, _: &P::Move) -> bool {
        true
    }
    /// Makes room for `more` children.
    fn reserve(
        &mut self,
        lookup: &impl Lookup<P::State>,
        more: usize,
        cx: &Context,
    ) -> Result<(), Halt>;
    /// Whether [`Self::relax`] might do anything with `child`, now or later in the batch.
    fn sift(
        &self,
        lookup: &impl Lookup<P::State>,
        child: &mut Child<P>,
        watch: &Watch,
    ) -> Result<bool, Halt>;
    /// Stores `child` if it is worth it. A limit changes nothing, nor does a second call.
    fn relax(
        &mut self,
        lookup: &impl Lookup<P::State>,
        child: Child<P>,
        cx: &Context,
    ) -> Result<(), Halt>;
    /// [`Self::relax`] as a call, so that only the hottest loop has a copy of its own.
    #[inline(never)]
    fn relax_apart(
        &mut self,
        lookup: &impl Lookup<P::State>,
        child: Child<P>,
        cx: &Context,
    ) -> Result<(), Halt> {
        self.relax(lookup, child, cx)
    }
    /// Takes note of a path to `state` whose value does not fit its type.
    fn overflow(
        &mut self,
        lookup: &impl Lookup<P::State>,
        state: P::State,
        parent: u32,
        weight: Value<P>,
        cx: &Context,
    ) -> Result<(), Halt>;
}

pub(crate) struct Expansion<P: Problem> {
    /// The place in the batch of the next parent, and how many of its children are relaxed.
    pub(crate) served: usize,
    relaxed: usize,
    list: MoveList<P>,
    lanes: Vec<Lane<P>>,
    /// How many parents fill a round, going by the last one.
    pace: usize,
}

/// One share of a round. Aligned so that two threads never write to one cache line.
#[repr(align(128))]
struct Lane<P: Problem> {
    parents: Range<usize>,
    /// The first parent whose children are not listed.
    reached: usize,
    generated: u64,
    list: MoveList<P>,
    children: Vec<Child<P>>,
    halt: Option<Halt>,
}

impl<P: Problem> Expansion<P> {
    pub(crate) fn new() -> Self {
        Self {
            served: 0,
            relaxed: 0,
            list: MoveList::new(),
            lanes: Vec::new(),
            pace: SHARE,
        }
    }

    /// Expands the parents before `end`. Returns false if the step is over first.
    #[inline(always)]
    pub(crate) fn run(
        &mut self,
        owner: &mut impl Relax<P>,
        lookup: &impl Lookup<P::State>,
        end: usize,
        cx: &mut Context,
    ) -> Result<bool, Halt> {
        while self.served < end {
            let left = (end - self.served).min(cx.allowance());
            if left == 0 {
                return Ok(false);
            }
            if left < FEW || self.relaxed > 0 || !self.round(owner, lookup, left, cx)? {
                self.expand_one(owner, lookup, cx)?;
            }
        }
        Ok(true)
    }

    #[inline(always)]
    fn expand_one(
        &mut self,
        owner: &mut impl Relax<P>,
        lookup: &impl Lookup<P::State>,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let (state, g, parent) = owner.parent(self.served);
        let (problem, direction) = owner.problem();
        self.list.fill(problem, direction, state, cx)?;
        let listed = self.list.len();
        owner.reserve(lookup, listed, cx)?;
        let mut position = 0;
        for (mv, next, weight) in self.list.drain() {
            position += 1;
            if position <= self.relaxed || !owner.follows(&mv) {
                continue;
            }
            let origin = (self.served as u32, position as u32 - 1);
            let relaxed = (|| {
                cx.watch.poll()?;
                let state = owner.problem().0.canonical(next);
                let Some(g) = extend::<P::Objective>(g, checked_weight::<P::Objective>(weight)?)
                else {
                    return owner.overflow(lookup, state, parent, weight, cx);
                };
                let key = owner.table().index().key(lookup, &state);
                let node = Node::open(state, g, parent);
                owner.relax(
                    lookup,
                    Child {
                        node,
                        key,
                        origin,
                        forecast: None,
                    },
                    cx,
                )
            })();
            if relaxed.is_err() {
                self.relaxed = position - 1;
                return relaxed;
            }
        }
        (self.served, self.relaxed) = (self.served + 1, 0);
        cx.expanded += 1;
        cx.generated += listed as u64;
        Ok(())
    }

    /// Expands up to `most` parents. Returns false if the next has to be expanded on its own, which
    /// is how limits and overflows are met.
    #[inline(never)]
    fn round(
        &mut self,
        owner: &mut impl Relax<P>,
        lookup: &impl Lookup<P::State>,
        most: usize,
        cx: &mut Context,
    ) -> Result<bool, Halt> {
        let (first, threads) = (self.served, cx.workers.count());
        let shared = threads > 1 && most.min(self.pace) >= 2 * SHARE;
        let size = most.min(if shared { self.pace } else { BLOCK });
        let count = if shared {
            (size / SHARE).min(4 * threads)
        } else {
            1
        };
        while self.lanes.len() < count {
            self.lanes.push(Lane::new());
        }
        let room = (cx.budget.limit / 64).min(2 << 20) as usize / count / size_of::<Child<P>>();
        for (i, lane) in self.lanes[..count].iter_mut().enumerate() {
            lane.parents = first + size * i / count..first + size * (i + 1) / count;
        }
        let (reader, shared_cx) = (&*owner, &*cx);
        let list = |lane: &mut Lane<P>| {
            lane.halt = lane
                .list_children(reader, lookup, shared, room, shared_cx)
                .err()
        };
        if shared {
            cx.workers.each(self.lanes[..count].iter_mut(), list);
        } else {
            list(&mut self.lanes[0]);
        }
        let committed = self.commit(owner, lookup, count, cx);
        let done = self.served - first;
        cx.expanded += done as u64;
        self.pace = if done < size {
            done.max(1)
        } else {
            (self.pace + done).min(1 << 14)
        };
        committed.map(|()| done > 0)
    }

    /// Relaxes the children of the lanes, as far as their parents follow one another.
    fn commit(
        &mut self,
        owner: &mut impl Relax<P>,
        lookup: &impl Lookup<P::State>,
        count: usize,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let was_ranked = owner.table().index().is_ranked();
        for lane in &mut self.lanes[..count] {
            if let Some(error @ Halt::Error(_)) = lane.halt.take() {
                return Err(error);
            }
            if lane.parents.start > self.served {
                continue;
            }
            owner.reserve(lookup, lane.children.len(), cx)?;
            if owner.table().index().is_ranked() != was_ranked {
                return Ok(());
            }
            let mut children = lane.children.drain(..);
            while let Some(child) = children.next() {
                if let Some(later) = children.as_slice().get(12) {
                    owner.table().index().prefetch(later.key);
                }
                let (parent, position) = child.origin;
                if let Err(halt) = cx
                    .watch
                    .poll()
                    .map_err(Halt::from)
                    .and_then(|()| owner.relax_apart(lookup, child, cx))
                {
                    (self.served, self.relaxed) = (parent as usize, position as usize);
                    return Err(halt);
                }
            }
            self.served = lane.reached;
            cx.generated += take(&mut lane.generated);
        }
        Ok(())
    }
}

impl<P: Problem> Lane<P> {
    fn new() -> Self {
        Self {
            parents: 0..0,
            reached: 0,
            generated: 0,
            list: MoveList::new(),
            children: Vec::new(),
            halt: None,
        }
    }

    /// Lists the children of its parents, block by block, until there are more than `room`.
    fn list_children(
        &mut self,
        owner: &impl Relax<P>,
        lookup: &impl Lookup<P::State>,
        sift: bool,
        room: usize,
        cx: &Context,
    ) -> Result<(), Halt> {
        self.children.clear();
        (self.reached, self.generated) = (self.parents.start, 0);
        loop {
            let kept = self.children.len();
            let block = self.list_block(owner, lookup, room, cx).and_then(|block| {
                for child in &self.children[kept..] {
                    owner.table().prefetch_match(child.key);
                }
                if sift {
                    self.sift(owner, lookup, kept, &cx.watch)?;
                }
                Ok(block)
            });
            let (end, generated) = block.inspect_err(|_| self.children.truncate(kept))?;
            let stuck = std::mem::replace(&mut self.reached, end) == end;
            self.generated += generated;
            if stuck
                || end == self.parents.end
                || self.children.len() > room
                || cx.watch.is_paused()
            {
                return Ok(());
            }
        }
    }

    /// Returns the first parent that it left out, and the number of successors.
    #[inline(always)]
    fn list_block(
        &mut self,
        owner: &impl Relax<P>,
        lookup: &impl Lookup<P::State>,
        room: usize,
        cx: &Context,
    ) -> Result<(usize, u64), Halt> {
        let (problem, direction) = owner.problem();
        let (index, mut generated) = (owner.table().index(), 0);
        let end = self.parents.end.min(self.reached + BLOCK);
        for at in self.reached..end {
            let (state, g, parent) = owner.parent(at);
            self.list.fill(problem, direction, state, cx)?;
            let (listed, before) = (self.list.len(), self.children.len());
            if before + listed > 2 * room {
                return Ok((at, generated));
            }
            cx.budget.reserve(&mut self.children, listed)?;
            for (position, (mv, next, weight)) in self.list.drain().enumerate() {
                if !owner.follows(&mv) {
                    continue;
                }
                cx.watch.poll()?;
                let Some(g) = extend::<P::Objective>(g, checked_weight::<P::Objective>(weight)?)
                else {
                    self.children.truncate(before);
                    return Ok((at, generated));
                };
                let state = problem.canonical(next);
                let key = index.key(lookup, &state);
                index.prefetch(key);
                let (node, origin) = (Node::open(state, g, parent), (at as u32, position as u32));
                self.children.push(Child {
                    node,
                    key,
                    origin,
                    forecast: None,
                });
            }
            generated += listed as u64;
            if cx.watch.is_paused() {
                return Ok((at + 1, generated));
            }
        }
        Ok((end, generated))
    }

    fn sift(
        &mut self,
        owner: &impl Relax<P>,
        lookup: &impl Lookup<P::State>,
        mut kept: usize,
        watch: &Watch,
    ) -> Result<(), Halt> {
        for at in kept..self.children.len() {
            watch.poll()?;
            if owner.sift(lookup, &mut self.children[at], watch)? {
                self.children.swap(kept, at);
                kept += 1;
            }
        }
        self.children.truncate(kept);
        Ok(())
    }
}
