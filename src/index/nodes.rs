//! The best known paths to each state, for searches in which a later path may be a better one.
//!
//! Usually a state has one node, which a better path overwrites. Under dominance or a depth limit
//! no single path is best, so nodes never change, and [`Fronts`] keeps those that still count.

use std::hash::Hash;
use std::hint::select_unpredictable;
use std::ops::{Deref, DerefMut};

use super::fronts::Fronts;
use super::{Lookup, OldKey, Slot, StateIndex, prefetch};
use crate::problem::{Number, Objective};
use crate::runtime::{Budget, Limit, Sum, Watch, beats, threshold};

const CLOSED: u32 = 1 << 31;
/// The parent of a start.
pub(crate) const NO_PARENT: u32 = CLOSED - 1;

/// A path: its last state, its value, and the node of the path one move shorter.
#[derive(Clone)]
pub(crate) struct Node<S, V: Number> {
    pub(crate) state: S,
    pub(crate) g: Sum<V>,
    /// The parent, and `CLOSED`.
    link: u32,
}

impl<S, V: Number> Node<S, V> {
    #[inline(always)]
    pub(crate) fn open(state: S, g: Sum<V>, parent: u32) -> Self {
        Self {
            state,
            g,
            link: parent,
        }
    }

    #[inline(always)]
    pub(crate) fn parent(&self) -> u32 {
        self.link & !CLOSED
    }

    /// Whether the node has been expanded, or need not be.
    #[inline(always)]
    pub(crate) fn is_closed(&self) -> bool {
        self.link >= CLOSED
    }

    #[inline(always)]
    pub(crate) fn close(&mut self) {
        self.link |= CLOSED;
    }

    /// Rebuilds the node for a rare call. Passing the original would take its address, and keep it
    /// out of registers on the common path too.
    #[inline(always)]
    pub(crate) fn moved(self) -> Self {
        let Self { state, g, link } = self;
        Self { state, g, link }
    }

    /// Becomes `new`, a better path to the same state.
    #[inline(always)]
    fn reopen(&mut self, new: Self) {
        (self.g, self.link) = (new.g, new.link);
    }

    /// Takes another way here, and stays open or closed.
    pub(crate) fn reroute(&mut self, g: Sum<V>, parent: u32) {
        (self.g, self.link) = (g, self.link & CLOSED | parent);
    }
}

/// What the table holds that bears on a new path. Valid until the table next changes.
#[derive(Clone, Copy)]
pub(crate) enum Place {
    /// Nothing.
    Vacant(Slot),
    /// This node of the same state, which may be better or worse.
    Known(u32),
    /// This front, in which no path is as good.
    Front(u32),
    /// A front with a path that is at least as good.
    Covered,
}

pub(crate) struct NodeTable<S, O: Objective> {
    nodes: Vec<Node<S, O::Value>>,
    /// Indexes the nodes by state, or else the fronts by group.
    index: StateIndex,
    fronts: Fronts,
    by_depth: bool,
}

impl<S: Eq + Hash, O: Objective> NodeTable<S, O> {
    /// A table that keeps the depth of each node if `by_depth`. Paths of fewer moves are kept beside
    /// better ones only if `depth_matters` too.
    #[inline]
    pub(crate) fn new(by_depth: bool, depth_matters: bool) -> Self {
        let (nodes, index) = Default::default();
        Self {
            nodes,
            index,
            fronts: Fronts::new(depth_matters),
            by_depth,
        }
    }

    #[inline(always)]
    fn has_fronts(&self, lookup: &impl Lookup<S>) -> bool {
        lookup.has_dominance() || (!O::UNIT && self.by_depth)
    }

    #[inline(always)]
    pub(crate) fn index(&self) -> &StateIndex {
        &self.index
    }

    /// The number of different states, or under dominance of nodes.
    #[inline]
    pub(crate) fn distinct(&self, lookup: &impl Lookup<S>) -> usize {
        if self.by_depth && !lookup.has_dominance() {
            self.fronts.len()
        } else {
            self.nodes.len()
        }
    }

    /// The number of moves of a child of `parent`. Zero unless depths are kept.
    #[inline(always)]
    pub(crate) fn depth_after(&self, parent: u32) -> u32 {
        self.fronts
            .depths
            .get(parent as usize)
            .map_or(0, |depth| depth + 1)
    }

    /// Whether the nodes are so many that a pass of [`Self::prefetch_match`] pays.
    #[inline(always)]
    pub(crate) fn outgrows_cache(&self) -> bool {
        size_of_val(&self.nodes[..]) > threshold(1 << 22, 1 << 8)
    }

    /// Starts loading the node that a look-up will compare with. Best after the index's `prefetch`.
    #[inline(always)]
    pub(crate) fn prefetch_match(&self, lookup: &impl Lookup<S>, key: OldKey) {
        prefetch(&self.nodes, self.index.guess(lookup, key));
    }

    /// Whether a stored path is plainly as good as `new`, in a table without fronts. It may miss one,
    /// and it takes no branch that is hard to predict.
    #[inline(always)]
    pub(crate) fn surely_covers(
        &self,
        lookup: &impl Lookup<S>,
        new: &Node<S, O::Value>,
        key: OldKey,
    ) -> bool {
        let (guess, last) = (self.index.guess(lookup, key), self.nodes.len() - 1);
        // Without a likely match it compares `new` with itself, so that `==` nearly always holds.
        let old = select_unpredictable(guess <= last, &self.nodes[guess.min(last)], new);
        old.state == new.state && (guess <= last) & !O::better(new.g.value, old.g.value)
    }

    /// Makes room for `more` nodes, apart from what their states own on the heap.
    #[inline(always)]
    pub(crate) fn reserve(
        &mut self,
        lookup: &impl Lookup<S>,
        more: usize,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let (mut len, nodes) = (self.nodes.len(), &self.nodes);
        let has_fronts = self.has_fronts(lookup);
        if has_fronts {
            self.fronts.reserve(len, more, self.by_depth, budget)?;
            len = self.fronts.len();
        }
        if !self.index.has_room(more) {
            let member = |at| {
                if has_fronts {
                    self.fronts.member(at)
                } else {
                    at
                }
            };
            self.index
                .reserve(lookup, len, more, |at| &nodes[member(at)].state, budget)?;
        }
        budget.reserve(&mut self.nodes, more)
    }

    /// The node of `state`, in a table without fronts.
    #[inline]
    pub(crate) fn find(&self, lookup: &impl Lookup<S>, state: &S) -> Option<u32> {
        self.locate(lookup, state, self.index.key(lookup, state))
            .ok()
    }

    /// The same, or else the slot where `state` belongs.
    #[inline(always)]
    pub(crate) fn locate(
        &self,
        lookup: &impl Lookup<S>,
        state: &S,
        key: OldKey,
    ) -> Result<u32, Slot> {
        self.index.find(lookup, (state, key), &self.nodes, |node| {
            node.state == *state
        })
    }

    /// Stores `new` where [`Self::locate`] has said.
    #[inline(always)]
    pub(crate) fn put(&mut self, new: Node<S, O::Value>, key: OldKey, found: Result<u32, Slot>) {
        match found {
            Ok(at) => self.nodes[at as usize].reopen(new),
            Err(slot) => {
                self.index.fill_first(key, slot, self.nodes.len());
                self.nodes.push(new);
            }
        }
    }

    /// Whether any path to `state` or, under dominance, to its group is stored.
    pub(crate) fn knows(&self, lookup: &impl Lookup<S>, state: &S) -> bool {
        self.entry(lookup, state, self.index.key(lookup, state))
            .is_ok()
    }

    #[inline(always)]
    fn entry(&self, lookup: &impl Lookup<S>, state: &S, key: OldKey) -> Result<u32, Slot> {
        if !self.has_fronts(lookup) {
            return self.locate(lookup, state, key);
        }
        self.index
            .find(lookup, (state, key), self.fronts.all(), |front| {
                lookup.same_group(&self.nodes[front[0] as usize].state, state)
            })
    }

    /// Compares `new` with the stored paths. In a front, `beaten` gets those that it makes needless.
    #[inline(always)]
    pub(crate) fn place(
        &self,
        lookup: &impl Lookup<S>,
        new: &Node<S, O::Value>,
        key: OldKey,
        beaten: Option<&mut Vec<u32>>,
        watch: &Watch,
    ) -> Result<Place, Limit> {
        Ok(match self.entry(lookup, &new.state, key) {
            Err(slot) => Place::Vacant(slot),
            Ok(at) if !self.has_fronts(lookup) => Place::Known(at),
            Ok(at) => {
                let depth = self.depth_after(new.parent());
                match self.fronts.covers::<S, O>(
                    at as usize,
                    &self.nodes,
                    lookup,
                    (new, depth),
                    beaten,
                    watch,
                )? {
                    true => Place::Covered,
                    false => Place::Front(at),
                }
            }
        })
    }

    /// Whether a path of value `g` adds anything at `place`.
    #[inline(always)]
    pub(crate) fn is_gain(&self, place: Place, g: Sum<O::Value>) -> bool {
        match place {
            Place::Known(at) => beats::<O>(g, self.nodes[at as usize].g),
            Place::Covered => false,
            Place::Vacant(_) | Place::Front(_) => true,
        }
    }

    /// Charges for storing `state` at `place`, beyond the room reserved, and returns the number that
    /// its node will have.
    #[inline(always)]
    pub(crate) fn charge(&self, state: &S, place: Place, budget: &Budget) -> Result<u32, Limit> {
        match place {
            Place::Known(at) => return Ok(at),
            Place::Front(at) => budget.charge(budget.owned_by(state) + self.fronts.growth(at))?,
            _ => budget.charge(budget.owned_by(state))?,
        }
        Ok(self.nodes.len() as u32)
    }

    /// Stores `new`, and closes the nodes that [`Self::place`] found `beaten`.
    #[inline(always)]
    pub(crate) fn store(
        &mut self,
        lookup: &impl Lookup<S>,
        new: Node<S, O::Value>,
        place: Place,
        beaten: &[u32],
    ) {
        let number = self.nodes.len();
        match place {
            Place::Known(at) => return self.nodes[at as usize].reopen(new),
            Place::Covered => return,
            Place::Vacant(slot) if self.has_fronts(lookup) => {
                self.index.fill(slot, self.fronts.len());
                self.fronts.begin(number as u32);
            }
            Place::Vacant(slot) => self.index.fill(slot, number),
            Place::Front(at) => {
                beaten
                    .iter()
                    .for_each(|&old| self.nodes[old as usize].close());
                self.fronts.replace(at, beaten, number as u32);
            }
        }
        if !O::UNIT && self.by_depth {
            let depth = self.depth_after(new.parent());
            self.fronts.depths.push(depth);
        }
        self.nodes.push(new);
    }

    /// This node and its ancestors. A cycle of positive gain can make them endless.
    pub(crate) fn ancestors(&self, number: u32) -> impl Iterator<Item = &Node<S, O::Value>> {
        let node = |number: u32| self.nodes.get(number as usize);
        std::iter::successors(node(number), move |last| node(last.parent()))
    }

    /// The states from a start to this node, unless its ancestors are endless.
    pub(crate) fn path_to(&self, number: u32) -> Option<Vec<S>>
    where
        S: Clone,
    {
        let len = self.ancestors(number).take(self.nodes.len() + 1).count();
        if len > self.nodes.len() {
            return None;
        }
        let mut path = Vec::with_capacity(len);
        for node in self.ancestors(number) {
            path.push(node.state.clone());
        }
        path.reverse();
        Some(path)
    }

    pub(crate) fn free(self, budget: &Budget) {
        budget.refund(
            self.nodes
                .iter()
                .map(|node| budget.owned_by(&node.state))
                .sum(),
        );
        self.fronts.free(budget);
        self.index.free(budget);
        budget.free(self.nodes);
    }
}

impl<S, O: Objective> Deref for NodeTable<S, O> {
    type Target = [Node<S, O::Value>];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.nodes
    }
}

impl<S, O: Objective> DerefMut for NodeTable<S, O> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.nodes
    }
}
