//! The best known paths to each state.
//!
//! A better path overwrites an open node, but a closed node never changes: the better path gets a new
//! one. So a node's ancestors are always a path of exactly its value.
//!
//! Under dominance, or a depth limit that binds, no single path to a state is best. Every path then
//! gets a new node, and a [`Pareto`] filter keeps those that still count.

use std::hash::Hash;
use std::ops::{Deref, DerefMut};

use crate::index::{Group, HASHED, Key, Pareto, Table, Vacancy, hash};
use crate::problem::{Dominance, Number, Objective, Ranking, may_exist};
use crate::runtime::{Account, Halt, Limit, Sum, Watch, beats};

const CLOSED: u32 = 1 << 31;
/// The parent of a start.
pub(super) const NO_PARENT: u32 = CLOSED - 1;

/// A path: its value, and the node of the path one move shorter.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(crate) struct Node<V: Number> {
    g: Sum<V>,
    /// The parent, and `CLOSED`.
    link: u32,
}

impl<V: Number> Node<V> {
    #[inline(always)]
    pub(super) fn open(g: Sum<V>, parent: u32) -> Self {
        Self { g, link: parent }
    }

    #[inline(always)]
    pub(crate) fn g(self) -> Sum<V> {
        self.g
    }

    #[inline(always)]
    pub(super) fn parent(self) -> u32 {
        self.link & !CLOSED
    }

    /// Whether the node has been expanded, or need not be.
    #[inline(always)]
    pub(super) fn is_closed(self) -> bool {
        self.link >= CLOSED
    }

    /// Returns whether it was open.
    #[inline(always)]
    pub(super) fn close(&mut self) -> bool {
        let was_open = !self.is_closed();
        self.link |= CLOSED;
        was_open
    }
}

/// Where a new path goes. Valid until the nodes next change.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// Instead of a node of the same state, or in an empty slot.
    Table(Result<u32, Vacancy>),
    Front(Group),
}

/// A problem's ranking and dominance rule. They need not be `Send`, so they are passed and not kept.
pub(super) trait Knowledge<S>: Sync {
    const MAY_DOMINATE: bool;

    fn ranking(&self) -> &Option<impl Ranking<S>>;
    fn dominance(&self) -> &Option<impl Dominance<S>>;
}

impl<S, R: Ranking<S>, D: Dominance<S>> Knowledge<S> for (Option<R>, Option<D>) {
    const MAY_DOMINATE: bool = may_exist::<D>();

    #[inline(always)]
    fn ranking(&self) -> &Option<impl Ranking<S>> {
        &self.0
    }
    #[inline(always)]
    fn dominance(&self) -> &Option<impl Dominance<S>> {
        &self.1
    }
}

/// The hash that a state shares with all that it may be compared with.
#[inline(always)]
pub(super) fn group_hash<S: Hash>(dominance: &Option<impl Dominance<S>>, state: &S) -> Key {
    match dominance {
        Some(rule) => hash(&rule.key(state)),
        None => hash(state),
    }
}

/// It derefs to its table.
pub(crate) struct Nodes<S, O: Objective> {
    /// The number of moves of each node, under a depth limit.
    depths: Vec<u32>,
    pub(super) keeps_depths: bool,
    /// Whether a path of fewer moves counts beside a better one.
    pub(super) depth_matters: bool,
    pareto: Option<Box<Pareto>>,
    beaten: Vec<u32>,
    /// How many nodes have taken the place of a closed one.
    pub(super) reopened: u64,
    table: Table<S, Node<O::Value>>,
}

impl<S: Clone + Eq + Hash, O: Objective> Nodes<S, O> {
    #[inline]
    pub(super) fn new(keeps_depths: bool, depth_matters: bool, account: &Account) -> Self {
        Self {
            depths: Vec::new(),
            keeps_depths,
            depth_matters,
            pareto: None,
            beaten: Vec::new(),
            reopened: 0,
            table: Table::new(account),
        }
    }

    #[inline(always)]
    pub(super) fn has_fronts<D>(&self, dominance: &Option<D>) -> bool {
        dominance.is_some() || (!O::UNIT && self.depth_matters)
    }

    /// The number of moves of a child of `parent`. Zero unless depths are kept.
    #[inline]
    pub(super) fn depth_after(&self, parent: u32) -> u32 {
        self.depths
            .get(parent as usize)
            .map_or(0, |depth| depth + 1)
    }

    /// Where the look-up of a path to `state` begins: at its front, or at the state.
    #[inline(always)]
    pub(super) fn key_for(&self, knowledge: &impl Knowledge<S>, state: &S) -> Key {
        if self.has_fronts(knowledge.dominance()) {
            return group_hash(knowledge.dominance(), state);
        }
        self.key(knowledge.ranking(), state)
    }

    /// Starts loading the slot that such a look-up reads.
    #[inline(always)]
    pub(super) fn prefetch_for<R>(&self, ranking: &Option<R>, key: Key) {
        match &self.pareto {
            Some(pareto) => pareto.prefetch(key),
            None => self.prefetch(ranking, key),
        }
    }

    /// The front of a new path with this [`group_hash`], unless a path there makes it needless.
    #[inline(always)]
    pub(super) fn front_for(
        &self,
        dominance: &Option<impl Dominance<S>>,
        hash: Key,
        (state, new): (&S, Node<O::Value>),
        watch: &Watch,
    ) -> Result<Option<Place>, Halt> {
        let key = dominance.as_ref().map(|rule| (rule, rule.key(state)));
        let old = |at| &self[at as usize].0;
        let Some(pareto) = &self.pareto else {
            return Ok(Some(Place::Front(Err(hash))));
        };
        let group = pareto.group(hash, |at: u32| match &key {
            Some((rule, key)) => rule.key(old(at)) == *key,
            None => old(at) == state,
        });
        // A path is likeliest to be covered by a recent one.
        for &at in pareto.members(group).iter().rev() {
            if self.covers(
                dominance,
                (old(at), self[at as usize].1),
                (state, new),
                watch,
            )? {
                return Ok(None);
            }
        }
        Ok(Some(Place::Front(group)))
    }

    /// Whether the path `a` makes `b` needless. They are of one front.
    #[inline]
    fn covers(
        &self,
        dominance: &Option<impl Dominance<S>>,
        a: (&S, Node<O::Value>),
        b: (&S, Node<O::Value>),
        watch: &Watch,
    ) -> Result<bool, Limit> {
        let is_longer = || self.depth_after(a.1.parent()) > self.depth_after(b.1.parent());
        if beats::<O>(b.1.g, a.1.g) || (self.depth_matters && is_longer()) {
            return Ok(false);
        }
        watch.poll()?;
        Ok(dominance
            .as_ref()
            .is_none_or(|rule| rule.dominates(a.0, b.0) || a.0 == b.0))
    }

    /// Stores a path, and returns its node. After a limit nothing has changed.
    #[inline(always)]
    pub(super) fn store<K: Knowledge<S>>(
        &mut self,
        knowledge: &K,
        place: Place,
        (state, node): (S, Node<O::Value>),
        watch: &Watch,
    ) -> Result<u32, Halt> {
        let at = match place {
            Place::Table(found) => self.put(knowledge.ranking(), found, state, node)?,
            Place::Front(group) if const { K::MAY_DOMINATE || !O::UNIT } => {
                self.enter_front(knowledge.dominance(), group, state, node, watch)?
            }
            Place::Front(_) => unreachable!("this search has no fronts"),
        };
        if !O::UNIT && self.keeps_depths {
            self.note_depth(at);
        }
        Ok(at)
    }

    /// The same where the table has `found` a place, in a search that keeps no depths.
    #[inline(always)]
    pub(super) fn put(
        &mut self,
        ranking: &Option<impl Ranking<S>>,
        found: Result<u32, Vacancy>,
        state: S,
        node: Node<O::Value>,
    ) -> Result<u32, Halt> {
        match found {
            Err(vacancy) => self.table.insert(ranking, vacancy, state, node),
            Ok(old) if self[old as usize].1.is_closed() => self.reopen(ranking, old, state, node),
            Ok(at) => {
                self[at as usize].1 = node;
                Ok(at)
            }
        }
    }

    #[cold]
    fn note_depth(&mut self, at: u32) {
        self.depths.resize(self.table.len(), 0);
        self.depths[at as usize] = self.depth_after(self[at as usize].1.parent());
    }

    #[inline(never)]
    fn reopen(
        &mut self,
        ranking: &Option<impl Ranking<S>>,
        old: u32,
        state: S,
        node: Node<O::Value>,
    ) -> Result<u32, Halt> {
        let at = self.table.supersede(ranking, old, state, node)?;
        self.reopened += 1;
        Ok(at)
    }

    /// Stores a path in its front, and closes those that it makes needless.
    #[inline(never)]
    fn enter_front(
        &mut self,
        dominance: &Option<impl Dominance<S>>,
        group: Group,
        state: S,
        node: Node<O::Value>,
        watch: &Watch,
    ) -> Result<u32, Halt> {
        let mut beaten = std::mem::take(&mut self.beaten);
        for &at in self.pareto.iter().flat_map(|pareto| pareto.members(group)) {
            let (old, path) = &self[at as usize];
            if self.covers(dominance, (&state, node), (old, *path), watch)? {
                beaten.push(at);
            }
        }
        let pareto = self
            .pareto
            .get_or_insert_with(|| Box::new(Pareto::new(self.table.account())));
        pareto.reserve(group)?;
        let at = self.table.append(state, node)?;
        pareto.enter(group, at, &beaten)?;
        let mut has_reopened = false;
        for old in beaten.drain(..) {
            has_reopened |= !self[old as usize].1.close();
        }
        (self.beaten, self.reopened) = (beaten, self.reopened + u64::from(has_reopened));
        Ok(at)
    }

    /// Makes sure that `more` nodes fit.
    #[inline(always)]
    pub(super) fn reserve(
        &mut self,
        knowledge: &impl Knowledge<S>,
        more: usize,
        watch: &Watch,
    ) -> Result<(), Halt> {
        if !O::UNIT && self.keeps_depths {
            self.table.account().reserve(&mut self.depths, more)?;
        }
        if self.has_fronts(knowledge.dominance()) {
            return Ok(self.table.reserve_list(more)?);
        }
        self.table
            .reserve_under(Some(watch), knowledge.ranking(), more)
    }

    /// Where a path goes in a hashed table, unless a known path makes it needless. Its [`group_hash`]
    /// may be `known`.
    #[inline(always)]
    pub(super) fn place_for(
        &self,
        dominance: &Option<impl Dominance<S>>,
        known: Option<Key>,
        (state, new): (&S, Node<O::Value>),
        watch: &Watch,
    ) -> Result<Option<Place>, Halt> {
        let key = known.unwrap_or_else(|| group_hash(dominance, state));
        if self.has_fronts(dominance) {
            return self.front_for(dominance, key, (state, new), watch);
        }
        let found = self.find(HASHED, key, state);
        let is_needless = found.is_ok_and(|at| !beats::<O>(new.g, self[at as usize].1.g));
        Ok((!is_needless).then_some(Place::Table(found)))
    }

    /// Stores a path in a hashed table whose nodes have no children yet, unless it is needless. Returns
    /// its node.
    #[inline(always)]
    pub(super) fn offer(
        &mut self,
        dominance: &Option<impl Dominance<S>>,
        known: Option<Key>,
        (state, node): (S, Node<O::Value>),
        watch: &Watch,
    ) -> Result<Option<u32>, Halt> {
        if !self.has_fronts(dominance) {
            self.table.reserve(HASHED, 1)?;
        }
        let Some(place) = self.place_for(dominance, known, (&state, node), watch)? else {
            return Ok(None);
        };
        Ok(Some(match place {
            Place::Table(Err(vacancy)) => self.table.insert(HASHED, vacancy, state, node)?,
            Place::Table(Ok(at)) => {
                self[at as usize].1 = node;
                at
            }
            Place::Front(group) => self.enter_front(dominance, group, state, node, watch)?,
        }))
    }

    /// Forgets all paths of a hashed table, and keeps their memory.
    pub(super) fn clear(&mut self) {
        self.table.forget(self.table.len());
        self.pareto.iter_mut().for_each(|pareto| pareto.clear());
    }

    /// Whether no node has taken the place of this one, in a search without fronts or a ranking.
    pub(crate) fn is_current(&self, at: u32) -> bool {
        self.reopened == 0 || self.position(HASHED, &self[at as usize].0) == Some(at)
    }

    /// This node and its ancestors.
    pub(super) fn ancestors(&self, at: u32) -> impl Iterator<Item = &(S, Node<O::Value>)> {
        let node = |at: u32| self.get(at as usize);
        std::iter::successors(node(at), move |last| node(last.1.parent()))
    }

    /// The states from a start to this node.
    pub(crate) fn path_to(&self, at: u32) -> Vec<S> {
        let mut path = Vec::with_capacity(self.ancestors(at).count());
        path.extend(self.ancestors(at).map(|(state, _)| state.clone()));
        path.reverse();
        path
    }
}

impl<S, O: Objective> Deref for Nodes<S, O> {
    type Target = Table<S, Node<O::Value>>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.table
    }
}

impl<S, O: Objective> DerefMut for Nodes<S, O> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.table
    }
}
