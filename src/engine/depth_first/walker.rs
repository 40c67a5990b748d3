//! Depth-first search with an explicit stack, on one thread.
//!
//! Invariant: the stack of waiting nodes is in depth-first order, the first on top. So a visitor
//! attends to paths in the order of the textbook's recursion. There are two departures from it:
//!
//! - Nodes of one depth are expanded in batches. Their work is independent, so the processor
//!   overlaps it, and children are kept or dropped without a branch.
//! - The check for cycles is lazy. A path is checked before a visitor attends to it, so nothing that
//!   is recorded depends on a cycle. Otherwise it is checked only now and then, and the more often
//!   the more cycles turn up.

use std::mem::{needs_drop, take};
use std::sync::Arc;

use super::log::Log;
use super::trail::{Node, Trail};
use crate::engine::Starts;
use crate::problem::{Problem, Value};
use crate::runtime::{Bounds, Context, Direction, Halt, Limit, MoveList, Watch, threshold};

/// Between checks for cycles lie this share of the expansions since they were last common.
const TRUST: u64 = threshold(16, 1) as u64;
const CALMEST: u64 = 1 << 16;
/// A batch is broken up once it has more children than this.
const CROWD: usize = threshold(1 << 14, 8);

pub(super) type NodeOf<P, V> = Node<<P as Problem>::State, <V as Visitor<P>>::Note>;
pub(super) type TrailOf<P, V> = Trail<<P as Problem>::State, <V as Visitor<P>>::Note>;
/// The note of a parent, a move from it and the move's weight. A start has none.
pub(super) type Origin<'n, P, N> = Option<(&'n N, <P as Problem>::Move, Value<P>)>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Screen {
    Drop,
    Expand,
    Attend,
}

/// What a walk is for.
pub(super) trait Visitor<P: Problem>: Send + Sized {
    type Note: Clone + Send;
    /// The most nodes in a batch.
    const WIDEST: usize;
    /// Whether states are put in canonical form.
    const CANONICAL: bool = true;
    /// Whether the visitor drops short cycles itself, and the walk ends in spite of long ones.
    const TOLERATES_CYCLES: bool = false;
    /// Whether every cycle has to be shown to [`Self::close_cycle`].
    const JUDGES_CYCLES: bool = false;

    fn direction(&self) -> Direction {
        Direction::Forward
    }
    /// The note for a new node, and whether to keep the node.
    fn offer(
        &self,
        problem: &P,
        log: &Log<P>,
        state: &P::State,
        depth: u32,
        origin: Origin<P, Self::Note>,
    ) -> Result<(Self::Note, bool), Halt>;
    /// Sees the children of a batch, the last in order first.
    fn arrange(&mut self, _children: &mut [NodeOf<P, Self>], _: &Context) {}
    /// A quick look at a node, perhaps before its turn and more than once.
    fn screen(
        &mut self,
        problem: &P,
        log: &Log<P>,
        node: &NodeOf<P, Self>,
        watch: &Watch,
    ) -> Result<Screen, Limit>;
    /// Deals with the path, which is next in order and repeats no state. Returns whether to expand
    /// it. After a halt it is called again.
    fn attend(
        &mut self,
        problem: &P,
        log: &mut Log<P>,
        trail: &TrailOf<P, Self>,
        cx: &Context,
    ) -> Result<bool, Halt>;
    /// Sees the notes at both ends of a cycle.
    fn close_cycle(_first: &Self::Note, _again: &Self::Note) -> Result<(), Halt> {
        Ok(())
    }
}

/// Why a walk has handed back control.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    Idle,
    Paused,
    /// The log holds a new solution.
    Found,
    /// The batch is at a depth that is dealt to other walkers.
    Dealing,
}

// Aligned so that two threads' walkers never share a cache line.
#[repr(align(128))]
pub(super) struct Walker<'a, P: Problem, V: Visitor<P>> {
    pub(super) problem: &'a P,
    pub(super) visitor: V,
    pub(super) log: Log<P>,
    /// The starts, and how many of them are still to be put on the stack.
    starts: Option<(Arc<Starts<P::State>>, usize)>,
    waiting: Vec<NodeOf<P, V>>,
    pub(super) trail: TrailOf<P, V>,
    /// How many nodes at the end of the trail are still to be expanded.
    pending: usize,
    /// Where the children of the batch begin on the stack.
    children: usize,
    list: MoveList<P>,
    /// The expansions since cycles were last common, and their number at the next check.
    calm: u64,
    due: u64,
    /// The most nodes in the next batch, and in any.
    width: usize,
    widest: usize,
    /// The most nodes held at once.
    pub(super) held: usize,
    pub(super) expanded: u64,
    pub(super) generated: u64,
}

impl<'a, P: Problem, V: Visitor<P>> Walker<'a, P, V> {
    pub(super) fn new(problem: &'a P, bounds: Bounds<P::Objective>, visitor: V) -> Self {
        Self {
            problem,
            visitor,
            log: Log::new(bounds),
            starts: None,
            waiting: Vec::new(),
            trail: Trail::new(),
            pending: 0,
            children: 0,
            list: MoveList::new(),
            calm: 0,
            due: 0,
            width: 1,
            widest: V::WIDEST,
            held: 0,
            expanded: 0,
            generated: 0,
        }
    }

    /// Drops its work, and takes on `starts` if there are any.
    pub(super) fn restart(&mut self, starts: Option<&Arc<Starts<P::State>>>) {
        self.starts = starts.map(|starts| (starts.clone(), starts.len()));
        self.waiting.clear();
        self.trail.truncate(0);
        (self.pending, self.children) = (0, 0);
    }

    pub(super) fn is_idle(&self) -> bool {
        self.starts.is_none() && self.pending == 0 && self.waiting.is_empty()
    }

    /// About the depth at which it is working.
    pub(super) fn depth(&self) -> u32 {
        self.trail.nodes.last().map_or(0, |node| node.depth)
    }

    /// The nodes below which all its work lies, once it has met all the starts.
    pub(super) fn frontier(&self) -> Option<impl Iterator<Item = &NodeOf<P, V>>> {
        let pending = &self.trail.nodes[self.trail.nodes.len() - self.pending..];
        self.starts
            .is_none()
            .then(|| self.waiting.iter().chain(pending))
    }

    /// Takes over the batch of `dealer`, with the paths that lead to it.
    pub(super) fn adopt(&mut self, dealer: &mut Self, cx: &Context) -> Result<(), Limit> {
        self.trail.truncate(0);
        cx.budget
            .reserve(&mut self.trail.nodes, dealer.trail.nodes.len())?;
        self.trail.nodes.extend_from_slice(&dealer.trail.nodes);
        (self.pending, self.children) = (take(&mut dealer.pending), 0);
        self.log.bounds.best = dealer.log.bounds.best;
        // The dealer expands little itself, but its batches should grow as the others' do.
        dealer.calm = self.calm;
        dealer.due = 0;
        Ok(())
    }

    /// Walks on until it has expanded `until` states in all. It leaves to others the batches whose
    /// depth `deals` accepts.
    #[inline(never)]
    pub(super) fn walk(
        &mut self,
        until: u64,
        deals: std::ops::Range<u32>,
        cx: &Context,
    ) -> Result<Stop, Halt> {
        if self.starts.is_some() {
            self.seed(cx)?;
        }
        loop {
            if self.pending > 0 {
                if deals.contains(&self.depth()) && self.children == self.waiting.len() {
                    return Ok(Stop::Dealing);
                }
                if self.waiting.len() - self.children > CROWD {
                    self.break_up_batch(cx)?;
                }
                if self.expanded >= until || cx.watch.is_paused() {
                    return Ok(Stop::Paused);
                }
                self.expand(until, cx)?;
                if self.pending > 0 {
                    continue;
                }
                self.visitor.arrange(&mut self.waiting[self.children..], cx);
            }
            if let Some(stop) = self.gather(cx)? {
                return Ok(stop);
            }
        }
    }

    #[cold]
    fn seed(&mut self, cx: &Context) -> Result<(), Halt> {
        while let Some((starts, left @ 1..)) = &mut self.starts {
            cx.watch.poll()?;
            let state = &starts[*left - 1];
            make_room(&mut self.waiting, 1, 0, &mut self.held, state, cx)?;
            if let (note, true) = self
                .visitor
                .offer(self.problem, &self.log, state, 0, None)?
            {
                self.waiting.push(Node {
                    state: state.clone(),
                    parent: 0,
                    depth: 0,
                    note,
                });
            }
            *left -= 1;
        }
        self.starts = None;
        self.visitor.arrange(&mut self.waiting, cx);
        Ok(())
    }

    /// Puts the children of some pending nodes on the stack. After a halt, a node has all its children
    /// there or none.
    #[inline(always)]
    fn expand(&mut self, until: u64, cx: &Context) -> Result<(), Halt> {
        let (problem, nodes) = (self.problem, &self.trail.nodes[..]);
        let (visitor, log, list, waiting) =
            (&self.visitor, &self.log, &mut self.list, &mut self.waiting);
        let first = nodes.len() - self.pending;
        let most = (until - self.expanded).min(self.pending as u64) as usize;
        let (crowd, mut done, mut generated) = (self.children + CROWD, 0, 0);
        let mut expand_all = || {
            for (at, node) in (first as u32..).zip(&nodes[first..first + most]) {
                list.fill(problem, visitor.direction(), &node.state, cx)?;
                let more = list.len();
                make_room(waiting, more, nodes.len(), &mut self.held, &node.state, cx)?;
                let before = if node.depth > 0 {
                    &nodes[node.parent as usize]
                } else {
                    node
                };
                let depth = node.depth + 1;
                list.filter_into::<true, _, Halt>(waiting, |mv, next, weight, room| {
                    cx.watch.poll()?;
                    let state = if V::CANONICAL {
                        problem.canonical(next)
                    } else {
                        next
                    };
                    if !V::JUDGES_CYCLES && !V::TOLERATES_CYCLES && state == before.state {
                        return Ok(());
                    }
                    let origin = Some((&node.note, mv, weight));
                    let (note, keep) = visitor.offer(problem, log, &state, depth, origin)?;
                    let child = Node {
                        state,
                        parent: at,
                        depth,
                        note,
                    };
                    room.put(child, keep);
                    Ok(())
                })?;
                (done, generated) = (done + 1, generated + more);
                if waiting.len() > crowd || cx.watch.is_paused() {
                    break;
                }
            }
            Ok(())
        };
        let result = expand_all();
        self.pending -= done;
        self.expanded += done as u64;
        self.generated += generated as u64;
        self.held = self.held.max(self.waiting.len() + nodes.len());
        result
    }

    /// Puts all the batch but its first node back on the stack, in the place of their children.
    #[cold]
    fn break_up_batch(&mut self, cx: &Context) -> Result<(), Limit> {
        let from = self.waiting[self.children].parent as usize;
        let head = self.trail.nodes.len() - 1;
        cx.budget.reserve(&mut self.waiting, head - from)?;
        self.waiting.truncate(self.children);
        self.waiting
            .extend_from_slice(&self.trail.nodes[from..head]);
        let head = self.trail.nodes.swap_remove(head);
        self.trail.truncate(from);
        self.trail.nodes.push(head);
        (self.pending, self.children) = (1, self.waiting.len());
        self.widest = self.widest.div_ceil(4);
        self.width = self.width.min(self.widest);
        Ok(())
    }

    /// Moves the next batch from the stack to the trail, unless there is reason to stop.
    #[inline(always)]
    fn gather(&mut self, cx: &Context) -> Result<Option<Stop>, Halt> {
        let (screen, parent, depth) = loop {
            let Some(node) = self.waiting.last() else {
                return Ok(Some(Stop::Idle));
            };
            match self
                .visitor
                .screen(self.problem, &self.log, node, &cx.watch)?
            {
                Screen::Drop => self.waiting.pop(),
                screen => break (screen, node.parent, node.depth),
            };
        };
        // A batch lies in the trail with its last node first, so what follows a parent is done with.
        let first = if depth > 0 { parent as usize + 1 } else { 0 };
        self.trail.truncate(first);
        if first >= u32::MAX as usize / 2 {
            return Err(Limit::States.into());
        }
        cx.budget.reserve(&mut self.trail.nodes, self.width)?;
        let width = self.width;
        self.trail.nodes.extend(self.waiting.pop());
        if screen == Screen::Attend || self.calm >= self.due {
            let entered = self.inspect(screen, cx);
            if !matches!(entered, Ok(true)) {
                let head = self.trail.nodes.pop();
                self.waiting.extend(head.filter(|_| entered.is_err()));
                self.trail.truncate(first);
            }
            (self.pending, self.children) = (usize::from(entered?), self.waiting.len());
            if self.log.found.is_some() {
                return Ok(Some(Stop::Found));
            }
            if self.pending == 0 {
                return Ok(None);
            }
        }
        if width > 1 {
            self.add_peers(depth, width - 1, cx);
        }
        (self.pending, self.children) = (self.trail.nodes.len() - first, self.waiting.len());
        self.calm += self.pending as u64;
        Ok(None)
    }

    /// Has up to `most` more nodes of this depth join the head of the trail.
    #[inline(always)]
    fn add_peers(&mut self, depth: u32, most: usize, cx: &Context) {
        let waiting = &mut self.waiting[..];
        // The nodes from `seen` on are screened, and those from `taken` on will join.
        let (mut seen, mut taken) = (waiting.len(), waiting.len());
        let fewest = taken.saturating_sub(most);
        while taken > fewest
            && let Some(node) = waiting.get(seen.wrapping_sub(1))
            && node.depth == depth
        {
            // A limit ends the batch, and strikes again at the next poll.
            match self
                .visitor
                .screen(self.problem, &self.log, node, &cx.watch)
            {
                Ok(Screen::Drop) => {}
                Ok(Screen::Expand) if seen == taken => taken -= 1,
                Ok(Screen::Expand) => {
                    taken -= 1;
                    waiting.swap(seen - 1, taken);
                }
                _ => break,
            }
            seen -= 1;
        }
        if taken < waiting.len() {
            self.trail.insert_before_head(&mut self.waiting, taken);
        }
        self.waiting.truncate(seen);
    }

    /// Checks the path for a cycle, and has the visitor attend to it if it has asked to. Returns
    /// whether to expand it.
    #[inline(never)]
    fn inspect(&mut self, screen: Screen, cx: &Context) -> Result<bool, Halt> {
        if let Some((again, first)) = self.trail.first_repeat(&cx.budget)? {
            V::close_cycle(&self.trail.nodes[first].note, &self.trail.nodes[again].note)?;
            while self
                .waiting
                .pop_if(|node| self.trail.descends(node, again))
                .is_some()
            {}
            (self.calm, self.due) = (self.calm / 2, 0);
            return Ok(false);
        }
        let entered = screen == Screen::Expand
            || self
                .visitor
                .attend(self.problem, &mut self.log, &self.trail, cx)?;
        let fitting = cx.budget.limit / threshold(1 << 16, 1) as u64;
        let widest = fitting.clamp(1, self.widest as u64) as usize;
        if V::TOLERATES_CYCLES {
            (self.due, self.width) = (u64::MAX, widest);
        } else if !V::JUDGES_CYCLES && self.calm >= self.due {
            self.calm = self.calm.min(CALMEST);
            let trust = self.calm / TRUST;
            // A batch may waste its width at each depth, so it stays narrow during a dive.
            (self.due, self.width) = (
                self.calm + trust,
                (trust as usize / (self.depth() as usize + 1)).clamp(1, widest),
            );
        }
        Ok(entered)
    }
}

/// Makes room on the stack for `more` nodes like `state`, beside `others` that are held elsewhere.
#[inline(always)]
fn make_room<S: std::hash::Hash, N>(
    waiting: &mut Vec<Node<S, N>>,
    more: usize,
    others: usize,
    held: &mut usize,
    state: &S,
    cx: &Context,
) -> Result<(), Limit> {
    cx.budget.reserve(waiting, more)?;
    let needed = waiting.len() + more + others;
    if needs_drop::<S>() && needed > *held {
        cx.budget
            .charge((needed - *held) as u64 * cx.budget.owned_by(state))?;
        *held = needed;
    }
    Ok(())
}
