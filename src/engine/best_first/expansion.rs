//! Expands a batch of nodes, in rounds.
//!
//! The result is always that of expanding them one by one, in order. A round only gets there faster:
//! it lists the children of many parents first, so that their cache misses overlap, and on several
//! threads also drops those that the table already beats and estimates the rest. The caller's thread
//! then relaxes what is left, in order.

use std::ops::Range;

use super::astar::AStar;
use crate::index::{Key, Lookup, Node};
use crate::problem::{Estimate, Problem, Value};
use crate::runtime::{Context, Halt, MoveList, checked_weight, extend, threshold};

/// The parents whose children are looked up together.
const BLOCK: usize = threshold(24, 2);
/// The fewest parents that are worth a thread.
const SHARE: usize = threshold(128, 1);
/// A table of up to this many nodes is in the cache.
const CACHED: usize = threshold(1 << 18, 4);

/// A path one move longer than that of a parent in the batch.
pub(super) struct Child<P: Problem> {
    pub(super) node: Node<P::State, Value<P>>,
    pub(super) key: Key,
}

/// A move whose sum does not fit: the state that it leads to, its parent and its weight.
type Overflow<P> = (<P as Problem>::State, u32, Value<P>);

pub(super) struct Expansion<P: Problem> {
    /// The place in the batch of the next parent to list.
    pub(super) served: usize,
    /// The caller's lane, and those of a shared round.
    own: Lane<P>,
    lanes: Vec<Lane<P>>,
    /// Whether a limit has left some lane with children that are not relaxed.
    interrupted: bool,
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
            interrupted: false,
            overflows: Vec::new(),
            pace: 2 * SHARE,
        }
    }

    /// Has the next call relax this path first.
    pub(super) fn seed(&mut self, child: Child<P>, ranked: bool, cx: &Context) -> Result<(), Halt> {
        cx.budget.push(&mut self.own.children, child)?;
        (self.own.ranked, self.interrupted) = (ranked, true);
        Ok(())
    }

    /// Expands the rest of the batch. Returns false if the step is over first.
    #[inline(always)]
    pub(super) fn run(
        &mut self,
        search: &mut AStar<P>,
        lookup: &impl Lookup<P::State>,
        cx: &mut Context,
    ) -> Result<bool, Halt> {
        if self.interrupted {
            self.commit_all(search, lookup, cx)?;
        }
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
            self.own.parents = self.served..self.served + left.min(BLOCK);
            let listed = self.own.list_block(search, lookup, 16 * BLOCK, cx);
            self.served = self.own.report(self.served, &mut self.overflows, cx);
            self.interrupted = true;
            listed?;
            self.own.commit(search, lookup, cx)?;
            self.interrupted = false;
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
                own.parents = edge(at)..edge(at + 1);
                own.halt = own.list_and_sift(reader, lookup, room, shared).err();
                *lane = own;
            });
        let mut error = None;
        for (at, lane) in self.lanes[..count].iter_mut().enumerate() {
            let halt = lane.halt.take();
            if edge(at) == self.served && error.is_none() {
                self.served = lane.report(self.served, &mut self.overflows, cx);
                error = halt.filter(|halt| matches!(halt, Halt::Error(_)));
            } else {
                // An earlier lane stopped short, so these parents come again.
                lane.discard();
            }
        }
        let done = self.served - first;
        self.pace = if done < size {
            done.max(1)
        } else {
            (self.pace + done).min(1 << 14)
        };
        error.map_or(Ok(()), Err)?;
        self.commit_all(search, lookup, cx)?;
        Ok(done > 0)
    }

    fn commit_all(
        &mut self,
        search: &mut AStar<P>,
        lookup: &impl Lookup<P::State>,
        cx: &Context,
    ) -> Result<(), Halt> {
        self.interrupted = true;
        self.own.commit(search, lookup, cx)?;
        for lane in &mut self.lanes {
            lane.commit(search, lookup, cx)?;
        }
        self.interrupted = false;
        Ok(())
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

    fn discard(&mut self) {
        self.children.clear();
        self.estimates.clear();
        self.overflows.clear();
        self.generated = 0;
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
        cx.generated += std::mem::take(&mut self.generated);
        if !self.overflows.is_empty() {
            overflows.append(&mut self.overflows);
        }
        self.parents.start
    }

    /// Lists the children of a block of parents, or fewer if they come to more than `room`. After a
    /// limit, each parent is listed in full or not at all.
    #[inline(never)]
    fn list_block(
        &mut self,
        search: &AStar<P>,
        lookup: &impl Lookup<P::State>,
        room: usize,
        cx: &Context,
    ) -> Result<(), Halt> {
        let (problem, index, first) = (
            search.task.problem,
            search.nodes.index(),
            self.children.len(),
        );
        self.ranked = index.is_ranked();
        for at in self.parents.start..self.parents.end.min(self.parents.start + BLOCK) {
            let (state, g, parent) = search.parent(at);
            self.list.fill(problem, search.direction(), state, cx)?;
            let (listed, before) = (self.list.len(), self.children.len());
            cx.budget.reserve(&mut self.children, listed)?;
            let (mut halt, overflows) = (None, &mut self.overflows);
            self.list
                .filter_into::<false, _>(&mut self.children, |_, next, weight| {
                    let checked = cx
                        .watch
                        .poll()
                        .map_err(Halt::from)
                        .and_then(|()| checked_weight::<P::Objective>(weight));
                    checked.map_err(|why| halt = Some(why)).ok()?;
                    let state = problem.canonical(next);
                    let Some(g) = extend::<P::Objective>(g, weight) else {
                        set_aside::<P>(overflows, state, parent, weight);
                        return None;
                    };
                    let key = index.key(lookup, &state);
                    index.prefetch_for(lookup, key);
                    let node = Node::open(state, g, parent);
                    Some((Child { node, key }, true))
                });
            if let Some(halt) = halt {
                self.children.truncate(before);
                return Err(halt);
            }
            (self.parents.start, self.generated) = (at + 1, self.generated + listed as u64);
            if self.children.len() > room || cx.watch.is_paused() {
                break;
            }
        }
        let nodes = &search.nodes;
        if nodes.len() > CACHED {
            self.children[first..]
                .iter()
                .for_each(|child| nodes.prefetch_match(lookup, child.key));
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

    /// Relaxes the children. After a limit the rest stay listed.
    #[inline(never)]
    fn commit(
        &mut self,
        search: &mut AStar<P>,
        lookup: &impl Lookup<P::State>,
        cx: &Context,
    ) -> Result<(), Halt> {
        search
            .nodes
            .reserve(lookup, self.children.len(), &cx.budget)?;
        if search.nodes.index().is_ranked() != self.ranked {
            self.ranked = true;
            for child in &mut self.children {
                child.key = search.nodes.index().key(lookup, &child.node.state);
            }
        }
        let (estimates, mut at) = (&self.estimates[..], 0);
        let ahead = estimates.len().saturating_sub(16);
        let relaxed = consume(&mut self.children, |child, later| {
            if at < ahead {
                search.nodes.index().prefetch_for(lookup, later[15].key);
                search.nodes.prefetch_match(lookup, later[7].key);
            }
            at += 1;
            search.relax(lookup, child, || estimates.get(at - 1).copied(), cx)
        });
        self.estimates.clear();
        relaxed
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

/// Hands `take` each item, and shows it the later ones. If it gives one back, that and the rest stay.
#[inline(always)]
fn consume<T>(
    items: &mut Vec<T>,
    mut take: impl FnMut(T, &[T]) -> Result<(), (Halt, T)>,
) -> Result<(), Halt> {
    let (first, len) = (items.as_mut_ptr(), items.len());
    // SAFETY: the vector forgets its items, and each is read once or moved back to the front.
    unsafe {
        items.set_len(0);
        for at in 0..len {
            let later = std::slice::from_raw_parts(first.add(at + 1), len - at - 1);
            if let Err((halt, item)) = take(first.add(at).read(), later) {
                first.add(at).write(item);
                first.copy_from(first.add(at), len - at);
                items.set_len(len - at);
                return Err(halt);
            }
        }
    }
    Ok(())
}
