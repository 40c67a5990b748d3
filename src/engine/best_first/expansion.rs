//! Expands a batch of nodes.
//!
//! The result is always that of expanding them one by one, in order. A wide batch gets there faster
//! in rounds: the children of many parents are listed first, so that their cache misses overlap.
//! Several threads also drop those that the table already beats, and estimate the rest. The caller's
//! thread then relaxes what is left, in order.
//!
//! Relaxing a path twice changes nothing, so work that a limit cuts short is simply done again.

use std::mem::needs_drop;
use std::ops::Range;

use super::astar::AStar;
use super::relaxation::Child;
use crate::index::{Lookup, Node, prefetch};
use crate::problem::{Estimate, Problem, Value};
use crate::runtime::{Context, Halt, MoveList, SumOf, checked_weight, extend, threshold};

/// The fewest parents that are worth a round.
const WIDE: usize = threshold(4, 2);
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
            if left < WIDE {
                self.expand_one(search, lookup, cx)?;
            } else {
                self.round(search, lookup, left, cx)?;
            }
        }
        while let Some((state, parent, weight)) = self.overflows.last() {
            search.overflow(lookup, state.clone(), *parent, *weight, cx)?;
            self.overflows.pop();
        }
        Ok(true)
    }

    #[inline(always)]
    fn expand_one(
        &mut self,
        search: &mut AStar<P>,
        lookup: &impl Lookup<P::State>,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let (problem, list) = (search.task.problem, &mut self.own.list);
        let (parent, g) = search.parent(self.served);
        let state = &search.nodes[parent as usize].state;
        list.fill(problem, search.settings.direction, state, cx)?;
        let generated = list.len();
        search.nodes.reserve(lookup, generated, &cx.budget)?;
        list.consume::<false, _>(|_, next, weight| {
            let overflows = &mut self.overflows;
            follow(
                problem,
                (parent, g),
                (next, weight),
                overflows,
                cx,
                |node| {
                    let key = search.nodes.index().key(lookup, &node.state);
                    search.relax(lookup, Child { node, key }, None, cx)
                },
            )
        })?;
        self.served += 1;
        cx.expanded += 1;
        cx.generated += generated as u64;
        Ok(())
    }

    /// Expands a block of parents, or on all threads up to `most`.
    #[inline(never)]
    fn round(
        &mut self,
        search: &mut AStar<P>,
        lookup: &impl Lookup<P::State>,
        most: usize,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        if most >= 2 * SHARE && cx.workers.count() > 1 && self.share(search, lookup, most, cx)? {
            return Ok(());
        }
        let own = &mut self.own;
        own.begin(self.served..self.served + most);
        own.list_block(search, lookup, 16 * BLOCK, cx)?;
        own.sift(0, search, lookup);
        own.commit(search, lookup, cx)?;
        self.served = own.report(self.served, &mut self.overflows, cx);
        Ok(())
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
                own.halt = own.list_and_sift(reader, lookup, room, shared).err();
                *lane = own;
            });
        // After a lane that stopped short, the parents of the later ones come again.
        for (at, lane) in self.lanes[..count].iter_mut().enumerate() {
            match lane.halt.take() {
                _ if edge(at) != self.served => break,
                Some(Halt::Limit(_)) => break,
                Some(error) => return Err(error),
                None => lane.commit(search, lookup, cx)?,
            }
            self.served = lane.report(self.served, &mut self.overflows, cx);
        }
        let done = self.served - first;
        self.pace = if done < size {
            done.max(1)
        } else {
            // In a longer round, what was sifted would leave the cache before it is relaxed.
            (self.pace + done).min(8 * SHARE * cx.workers.count())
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
        self.estimates.clear();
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
    #[inline(never)]
    fn list_block(
        &mut self,
        search: &AStar<P>,
        lookup: &impl Lookup<P::State>,
        room: usize,
        cx: &Context,
    ) -> Result<(), Halt> {
        let (problem, nodes) = (search.task.problem, &search.nodes);
        let (index, end) = (
            nodes.index(),
            self.parents.end.min(self.parents.start + BLOCK),
        );
        self.ranked = index.is_ranked();
        for at in self.parents.start..end {
            if let Some(&(later, _)) = search.batch.get(at + BLOCK) {
                prefetch(nodes, later as usize);
            }
            let parent = search.parent(at);
            let state = &nodes[parent.0 as usize].state;
            self.list
                .fill(problem, search.settings.direction, state, cx)?;
            self.generated += self.list.len() as u64;
            cx.budget.reserve(&mut self.children, self.list.len())?;
            self.list.filter_into::<false, _, Halt>(
                &mut self.children,
                |_, next, weight, room| {
                    let overflows = &mut self.overflows;
                    follow(problem, parent, (next, weight), overflows, cx, |node| {
                        let key = index.key(lookup, &node.state);
                        index.prefetch(lookup, key);
                        room.put(Child { node, key }, true);
                        Ok(())
                    })
                },
            )?;
            self.parents.start = at + 1;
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
            self.sift(first, search, lookup);
            if !search.is_plain(lookup) || needs_drop::<P::State>() {
                let mut kept = first;
                for at in first..self.children.len() {
                    if search.may_matter(lookup, &self.children[at], &cx.watch)? {
                        self.children.swap(kept, at);
                        kept += 1;
                    }
                }
                self.children.truncate(kept);
            }
            for child in &self.children[first..] {
                cx.watch.poll()?;
                cx.budget
                    .push(&mut self.estimates, search.estimate(&child.node.state))?;
            }
            let kept = self.children.len();
            if self.parents.is_empty() || kept > room || cx.watch.is_paused() {
                return Ok(());
            }
        }
    }

    /// Drops most of the children from `first` on that the table beats, where that is quick.
    #[inline(never)]
    fn sift(&mut self, first: usize, search: &AStar<P>, lookup: &impl Lookup<P::State>) {
        if !search.is_plain(lookup) || needs_drop::<P::State>() {
            return;
        }
        let (mut kept, fresh) = (0, &mut self.children[first..]);
        if search.nodes.outgrows_cache() {
            for child in &*fresh {
                search.nodes.prefetch_match(lookup, child.key);
            }
        }
        for at in 0..fresh.len() {
            let Child { ref node, key } = fresh[at];
            let is_covered = search.nodes.surely_covers(lookup, node, key);
            fresh[kept] = Child {
                node: node.clone(),
                key,
            };
            kept += usize::from(!is_covered);
        }
        self.children.truncate(first + kept);
    }

    /// Relaxes the children.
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
            for child in &mut self.children {
                child.key = search.nodes.index().key(lookup, &child.node.state);
            }
        }
        let (mut children, mut at) = (self.children.drain(..), 0);
        // Children that another thread has sifted are not in this one's cache.
        let ahead = self.estimates.len().saturating_sub(16);
        while let Some(child) = children.next() {
            if at < ahead {
                let later = children.as_slice();
                search.nodes.index().prefetch(lookup, later[15].key);
                search.nodes.prefetch_match(lookup, later[7].key);
            }
            search.relax(lookup, child, self.estimates.get(at).copied(), cx)?;
            at += 1;
        }
        Ok(())
    }
}

/// Hands `take` the path that a move adds to `parent`, unless its sum overflows.
#[inline(always)]
fn follow<P: Problem>(
    problem: &P,
    (parent, g): (u32, SumOf<P>),
    (next, weight): (P::State, Value<P>),
    overflows: &mut Vec<Overflow<P>>,
    cx: &Context,
    take: impl FnOnce(Node<P::State, Value<P>>) -> Result<(), Halt>,
) -> Result<(), Halt> {
    #[cold]
    fn set_aside<S, V>(overflows: &mut Vec<(S, u32, V)>, state: S, parent: u32, weight: V) {
        overflows.push((state, parent, weight));
    }

    cx.watch.poll()?;
    let weight = checked_weight::<P::Objective>(weight)?;
    let state = problem.canonical(next);
    match extend::<P::Objective>(g, weight) {
        Some(g) => take(Node::open(state, g, parent)),
        None => {
            set_aside(overflows, state, parent, weight);
            Ok(())
        }
    }
}
