//! The best known ways to each state, for searches in which a later path may be a better one.
//!
//! Usually a state has one label, which a better path overwrites. Under dominance or a depth
//! limit no single path is best, so labels never change, and each group of comparable states
//! keeps a front: the labels that no other covers.

use std::collections::HashSet;
use std::hash::Hash;
use std::marker::PhantomData;

use smallvec::SmallVec;

use crate::index::prefetch;
use crate::index::{Index, Vacancy, hash};
use crate::problem::{Dominance, Objective};
use crate::runtime::{Budget, Error, Limit, heap_bytes};

/// A path: its last state, its value, and the label of the path one move shorter.
#[derive(Clone)]
pub(crate) struct Label<S, V> {
    pub(crate) state: S,
    pub(crate) g: V,
    pub(crate) parent: u32,
}

impl<S, V> Label<S, V> {
    /// A path of no moves, whose parent is no label's number.
    pub(crate) fn start(state: S, g: V) -> Self {
        Self {
            state,
            g,
            parent: u32::MAX,
        }
    }
}

/// Where a label will go, valid until the tree next changes.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// The number that the label will have.
    pub(crate) label: u32,
    /// What the index holds for its state or group, or the slot for that.
    entry: Result<usize, Vacancy>,
}

/// The labels of one group that no other covers.
type Front = SmallVec<[u32; 4]>;

/// Set in the depth of a label that has left its front.
const COVERED: u32 = 1 << 31;

pub(crate) struct NodeTable<S, O: Objective, D> {
    labels: Vec<Label<S, O::Value>>,
    /// Indexes `labels` by state, or else `fronts` by group.
    index: Index,
    dominance: Option<D>,
    depth_matters: bool,
    fronts: Vec<Front>,
    /// The number of moves of each label, when there are fronts.
    depths: Vec<u32>,
    objective: PhantomData<O>,
}

impl<S: Clone + Eq + Hash, O: Objective, D: Dominance<S>> NodeTable<S, O, D> {
    pub(crate) fn new(dominance: Option<D>, depth_matters: bool) -> Self {
        let (labels, index, fronts, depths) = Default::default();
        Self {
            labels,
            index,
            dominance,
            depth_matters,
            fronts,
            depths,
            objective: PhantomData,
        }
    }

    #[inline(always)]
    fn has_fronts(&self) -> bool {
        self.dominance.is_some() || self.depth_matters
    }

    pub(crate) fn len(&self) -> usize {
        self.labels.len()
    }

    #[inline(always)]
    pub(crate) fn label(&self, number: u32) -> &Label<S, O::Value> {
        &self.labels[number as usize]
    }

    /// The number of moves of a child of `parent`. Zero unless there are fronts.
    #[inline(always)]
    pub(crate) fn depth_after(&self, parent: u32) -> u32 {
        self.depths
            .get(parent as usize)
            .map_or(0, |depth| (depth & !COVERED) + 1)
    }

    /// Whether this label still has the value `g`, and nothing has covered it.
    #[inline(always)]
    pub(crate) fn is_current(&self, number: u32, g: O::Value) -> bool {
        self.label(number).g == g
            && self
                .depths
                .get(number as usize)
                .is_none_or(|&depth| depth < COVERED)
    }

    /// The label of `state`, in a tree without fronts.
    pub(crate) fn find(&self, state: &S) -> Option<u32> {
        let found = self.index.find(hash(state), |at| {
            !self.has_fronts() && self.labels[at].state == *state
        });
        found.ok().map(|at| at as u32)
    }

    /// The hash that [`Self::place`] needs for `state`.
    #[inline(always)]
    pub(crate) fn hash(&self, state: &S) -> u64 {
        group_hash(&self.dominance, state)
    }

    #[inline(always)]
    pub(crate) fn prefetch_label(&self, number: u32) {
        prefetch(&self.labels, number as usize);
    }

    #[inline(always)]
    pub(crate) fn prefetch_slot(&self, hash: u64) {
        self.index.prefetch(hash);
    }

    /// Starts loading the label that a look-up will compare with. Best after `prefetch_slot`.
    #[inline(always)]
    pub(crate) fn prefetch_match(&self, hash: u64) {
        prefetch(&self.labels, self.index.guess(hash));
    }

    /// Makes room for `more` labels, apart from what their states own on the heap.
    #[inline]
    pub(crate) fn reserve(&mut self, more: usize, budget: &Budget) -> Result<(), Limit> {
        if self.labels.len() + more >= COVERED as usize {
            return Err(Limit::States);
        }
        if self.has_fronts() {
            let group =
                |front: &Front| group_hash(&self.dominance, &self.labels[front[0] as usize].state);
            self.index.reserve(&self.fronts, more, group, budget)?;
            budget.reserve(&mut self.fronts, more)?;
            budget.reserve(&mut self.depths, more)?;
        } else {
            self.index
                .reserve(&self.labels, more, |label| hash(&label.state), budget)?;
        }
        budget.reserve(&mut self.labels, more)
    }

    /// Whether the path `a`, of `a_depth` moves, makes the path `b` needless. They share a group.
    fn covers(
        &self,
        a: &Label<S, O::Value>,
        a_depth: u32,
        b: &Label<S, O::Value>,
        b_depth: u32,
    ) -> bool {
        !O::better(b.g, a.g)
            && (!self.depth_matters || a_depth <= b_depth)
            && (a.state == b.state
                || self
                    .dominance
                    .as_ref()
                    .is_some_and(|rule| rule.dominates(&a.state, &b.state)))
    }

    /// Where `new` belongs, or `None` if a stored path is at least as good. Room must have been
    /// reserved.
    #[inline(always)]
    pub(crate) fn place(&self, new: &Label<S, O::Value>, hash: u64) -> Option<Place> {
        let label = self.labels.len() as u32;
        if self.has_fronts() {
            return self
                .place_in_front(new, hash)
                .map(|entry| Place { label, entry });
        }
        match self
            .index
            .find(hash, |at| self.labels[at].state == new.state)
        {
            Ok(at) => O::better(new.g, self.labels[at].g).then_some(Place {
                label: at as u32,
                entry: Ok(at),
            }),
            entry => Some(Place { label, entry }),
        }
    }

    fn place_in_front(
        &self,
        new: &Label<S, O::Value>,
        hash: u64,
    ) -> Option<Result<usize, Vacancy>> {
        let entry = self.index.find(hash, |at| {
            let member = &self.label(self.fronts[at][0]).state;
            match &self.dominance {
                Some(rule) => rule.key(member) == rule.key(&new.state),
                None => *member == new.state,
            }
        });
        let depth = self.depth_after(new.parent);
        let covers =
            |&old: &u32| self.covers(self.label(old), self.depths[old as usize], new, depth);
        (!entry.is_ok_and(|at| self.fronts[at].iter().any(covers))).then_some(entry)
    }

    /// The bytes that storing `new` will take beyond the room reserved.
    #[inline(always)]
    pub(crate) fn extra_bytes(&self, new: &Label<S, O::Value>, place: Place) -> u64 {
        match place.entry {
            Ok(_) if !self.has_fronts() => 0,
            // A front that has spilled doubles as it grows.
            Ok(_) => heap_bytes(&new.state) + 2 * size_of::<u32>() as u64,
            Err(_) => heap_bytes(&new.state),
        }
    }

    #[inline(always)]
    pub(crate) fn store(&mut self, new: Label<S, O::Value>, place: Place) {
        if self.has_fronts() {
            return self.store_in_front(new, place);
        }
        match place.entry {
            Ok(at) => (self.labels[at].g, self.labels[at].parent) = (new.g, new.parent),
            Err(slot) => {
                self.index.fill(slot, self.labels.len());
                self.labels.push(new);
            }
        }
    }

    fn store_in_front(&mut self, new: Label<S, O::Value>, place: Place) {
        let depth = self.depth_after(new.parent);
        let at = place.entry.unwrap_or_else(|slot| {
            self.index.fill(slot, self.fronts.len());
            self.fronts.push(Front::new());
            self.fronts.len() - 1
        });
        let mut front = std::mem::take(&mut self.fronts[at]);
        front.retain(|&mut old| {
            let covered = self.covers(&new, depth, self.label(old), self.depths[old as usize]);
            if covered {
                self.depths[old as usize] |= COVERED;
            }
            !covered
        });
        front.push(place.label);
        self.fronts[at] = front;
        self.depths.push(depth);
        self.labels.push(new);
    }

    fn ancestors(&self, number: u32) -> impl Iterator<Item = &S> {
        let parent = |label: &&Label<S, O::Value>| self.labels.get(label.parent as usize);
        std::iter::successors(Some(self.label(number)), parent).map(|label| &label.state)
    }

    /// Fails if the path to this label repeats a state. A path is stored only if it is better
    /// than its own beginning was, so the cycle has positive gain.
    pub(crate) fn check_path(&self, number: u32) -> Result<(), Error> {
        let mut met = HashSet::new();
        let repeats = match (O::MAXIMISE, self.has_fronts()) {
            (false, _) => false,
            (true, false) => self.ancestors(number).nth(self.len()).is_some(),
            (true, true) => !self.ancestors(number).all(|state| met.insert(state)),
        };
        if repeats {
            Err(Error::PositiveCycle)
        } else {
            Ok(())
        }
    }

    /// The states from a start to this label.
    pub(crate) fn path_to(&self, number: u32) -> Result<Vec<S>, Error> {
        self.check_path(number)?;
        let mut path: Vec<S> = self.ancestors(number).cloned().collect();
        path.reverse();
        Ok(path)
    }

    /// Forgets every label and keeps the room.
    pub(crate) fn clear(&mut self, budget: &Budget) {
        let spilled = self.depths.len() - self.fronts.len();
        budget.refund(2 * (spilled * size_of::<u32>()) as u64);
        budget.refund(
            self.labels
                .drain(..)
                .map(|label| heap_bytes(&label.state))
                .sum(),
        );
        self.fronts.clear();
        self.depths.clear();
        std::mem::take(&mut self.index).free(budget);
    }
}

#[inline(always)]
fn group_hash<S: Hash>(dominance: &Option<impl Dominance<S>>, state: &S) -> u64 {
    dominance
        .as_ref()
        .map_or_else(|| hash(state), |rule| hash(&rule.key(state)))
}
