//! Expands a batch of nodes, in rounds.
//!
//! The result is always that of expanding them one by one, in order. A round only gets there faster:
//! it lists the children of many parents first, so that their cache misses overlap, and on several
//! threads also drops those that the table already beats and estimates the rest. The caller's thread
//! then relaxes what is left, in order.
//!
//! Relaxing a path twice changes nothing, so a round that a limit cuts short is simply done again.

use std::ops::Range;

use super::astar::AStar;
use super::relaxation::Child;
use crate::index::{Lookup, Node};
use crate::problem::{Estimate, Problem, Value};
use crate::runtime::{Context, Halt, MoveList, checked_weight, extend, threshold};

/// The parents whose children are looked up together.
const BLOCK: usize = threshold(16, 2);
/// The fewest parents that are worth a thread.
const SHARE: usize = threshold(128, 1);

/// A move whose sum does not fit: the state that it leads to, its parent and its weight.
type Overflow<P> = (<P as Problem>::State, u32, Value<P>);

pub(super) struct Expansion<P: Problem> {
    /// The place in the batch of the next parent to list.
    pub(super) served: usize,
    /// The caller's lane, and those of a shared round.
    own: Lane<P>,
    lanes: Vec<Lane<P>>,
    /// These wait for the end of the batch, so that the size of rounds cannot matter.
    overflows: Vec<Overflow<P>>,
    /// How many parents fill a shared round, going by the last one.
    pace: usize,
}

/// One share of a round.
struct Lane<P: Problem> {
    /// The parents whose children are not listed yet.
    parents: Range<usize>,
    generated: u64,
    list: MoveList<P>,
    children: Vec<Child<P>>,
    /// Whether the children's keys are for a table of ranks.
    ranked: bool,
    /// Those of the children, if they have been sifted.
    estimates: Vec<Estimate<Value<P>>>,
    overflows: Vec<Overflow<P>>,
    halt: Option<Halt>,
}

impl<P: Problem> Expansion<P> {
    pub(super) fn new() -> Self {
        Self {
            served: 0,
            own: Lane::new(),
            lanes: Vec::new(),
            overflows: Vec::new(),
            pace: 2 * SHARE,
        }
    }

    /// Expands the rest of the batch. Returns false if the step is over first.
    #[inline(always)]
    pub(super) fn run(
        &mut self,
        search: &mut AStar<P>,
        lookup: &impl Lookup<P::State>,
        cx: &mut Context,
    ) -> Result<bool, Halt> {
        while self.served < search.batch.len() {
            let left = (search.batch.len() - self.served).min(cx.allowance());
            if left == 0 {
                return Ok(false);
            }
            if left >= 2 * SHARE
                && cx.workers.count() > 1
                && self.share(search, lookup, left, cx)?
            {
                continue;
            }
            let own = &mut self.own;
            own.begin(self.served..self.served + left.min(BLOCK));
            own.list_block(search, lookup, 16 * BLOCK, cx)?;
            own.commit::<false>(search, lookup, cx)?;
            self.served = own.report(self.served, &mut self.overflows, cx);
        }
        while let Some((state, parent, weight)) = self.overflows.last() {
            search.overflow(lookup, state.clone(), *parent, *weight, cx)?;
            self.overflows.pop();
        }
        Ok(true)
    }

    /// A round of up to `most` parents on all threads. Returns whether it got anywhere.
    #[inline(never)]
    fn share(
        &mut self,
        search: &mut AStar<P>,
        lookup: &impl Lookup<P::State>,
        most: usize,
        cx: &mut Context,
    ) -> Result<bool, Halt> {
        let (first, size) = (self.served, most.min(self.pace));
        let count = (size / SHARE).clamp(cx.workers.count().min(size), 4 * cx.workers.count());
        while self.lanes.len() < count {
            self.lanes.push(Lane::new());
        }
        let room = (cx.budget.limit / 64).min(2 << 20) as usize / count / size_of::<Child<P>>();
        let edge = |lane: usize| first + size * lane / count;
        let (reader, shared) = (&*search, &*cx);
        cx.workers
            .each(self.lanes[..count].iter_mut().enumerate(), |(at, lane)| {
                // Neighbouring lanes share cache lines, so each is worked on out of place.
                let mut own = std::mem::replace(lane, Lane::new());
                own.begin(edge(at)..edge(at + 1));
                own.estimates.clear();
                own.halt = own.list_and_sift(reader, lookup, room, shared).err();
                *lane = own;
            });
        // After a lane that stopped short, the parents of the later ones come again.
        for (at, lane) in self.lanes[..count].iter_mut().enumerate() {
            match lane.halt.take() {
                _ if edge(at) != self.served => break,
                Some(Halt::Limit(_)) => break,
                Some(error) => return Err(error),
                None => lane.commit::<true>(search, lookup, cx)?,
            }
            self.served = lane.report(self.served, &mut self.overflows, cx);
        }
        let done = self.served - first;
        self.pace = if done < size {
            done.max(1)
        } else {
            (self.pace + done).min(1 << 14)
        };
        Ok(done > 0)
    }
}

impl<P: Problem> Lane<P> {
    fn new() -> Self {
        Self {
            parents: 0..0,
            generated: 0,
            list: MoveList::new(),
            children: Vec::new(),
            ranked: false,
            estimates: Vec::new(),
            overflows: Vec::new(),
            halt: None,
        }
    }

    #[inline(always)]
    fn begin(&mut self, parents: Range<usize>) {
        (self.parents, self.generated) = (parents, 0);
        self.children.clear();
        self.overflows.clear();
    }

    /// Counts the parents listed from `first` on, and returns the next.
    #[inline(always)]
    fn report(
        &mut self,
        first: usize,
        overflows: &mut Vec<Overflow<P>>,
        cx: &mut Context,
    ) -> usize {
        cx.expanded += (self.parents.start - first) as u64;
        cx.generated += self.generated;
        if !self.overflows.is_empty() {
            overflows.append(&mut self.overflows);
        }
        self.parents.start
    }

    /// Lists the children of a block of parents, or fewer if they come to more than `room`.
    #[inline(always)]
    fn list_block(
        &mut self,
        search: &AStar<P>,
        lookup: &impl Lookup<P::State>,
        room: usize,
        cx: &Context,
    ) -> Result<(), Halt> {
        let (problem, nodes) = (search.task.problem, &search.nodes);
        let (index, end) = (nodes.index(), self.parents.end.min(self.parents.start + BLOCK));
        self.ranked = index.is_ranked();
        for &(parent, g) in &search.batch[self.parents.start..end] {
            let (state, g) = (&nodes[parent as usize].state, search.lifted(g));
            self.list.fill(problem, search.settings.direction, state, cx)?;
            self.generated += self.list.len() as u64;
            cx.budget.reserve(&mut self.children, self.list.len())?;
            self.list
                .filter_into::<false, _, Halt>(&mut self.children, |_, next, weight, room| {
                    cx.watch.poll()?;
                    let weight = checked_weight::<P::Objective>(weight)?;
                    let state = problem.canonical(next);
                    let Some(g) = extend::<P::Objective>(g, weight) else {
                        set_aside::<P>(&mut self.overflows, state, parent, weight);
                        return Ok(());
                    };
                    let key = index.key(lookup, &state);
                    index.prefetch(lookup, key);
                    let node = Node::open(state, g, parent);
                    room.put(Child { node, key }, true);
                    Ok(())
                })?;
            self.parents.start += 1;
            if self.children.len() > room || cx.watch.is_paused() {
                break;
            }
        }
        Ok(())
    }

    /// Lists block after block, and keeps only the children that may matter.
    fn list_and_sift(
        &mut self,
        search: &AStar<P>,
        lookup: &impl Lookup<P::State>,
        room: usize,
        cx: &Context,
    ) -> Result<(), Halt> {
        loop {
            let first = self.children.len();
            self.list_block(search, lookup, room, cx)?;
            let mut kept = first;
            for at in first..self.children.len() {
                if let Some(estimate) = search.sift(lookup, &self.children[at], &cx.watch)? {
                    cx.budget.push(&mut self.estimates, estimate)?;
                    self.children.swap(kept, at);
                    kept += 1;
                }
            }
            self.children.truncate(kept);
            if self.parents.is_empty() || kept > room || cx.watch.is_paused() {
                return Ok(());
            }
        }
    }

    /// Relaxes the children. If they are `SIFTED`, their slots have left this thread's cache.
    #[inline(always)]
    fn commit<const SIFTED: bool>(
        &mut self,
        search: &mut AStar<P>,
        lookup: &impl Lookup<P::State>,
        cx: &Context,
    ) -> Result<(), Halt> {
        search
            .nodes
            .reserve(lookup, self.children.len(), &cx.budget)?;
        if search.nodes.index().is_ranked() != self.ranked {
            for child in &mut self.children {
                child.key = search.nodes.index().key(lookup, &child.node.state);
            }
        }
        let (mut children, mut estimates) = (self.children.drain(..), self.estimates.iter());
        while let Some(child) = children.next() {
            if SIFTED && let Some(later) = children.as_slice().first_chunk::<16>() {
                search.nodes.index().prefetch(lookup, later[15].key);
                search.nodes.prefetch_match(lookup, later[7].key);
            }
            let estimate = if SIFTED { estimates.next() } else { None };
            search.relax(lookup, child, estimate.copied(), cx)?;
        }
        Ok(())
    }
}

#[cold]
fn set_aside<P: Problem>(
    overflows: &mut Vec<Overflow<P>>,
    state: P::State,
    parent: u32,
    weight: Value<P>,
) {
    overflows.push((state, parent, weight));
}
