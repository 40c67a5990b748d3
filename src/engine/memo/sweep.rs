//! Forward dynamic programming, layer by layer, as in the transfer-matrix method.
//!
//! Invariant: the load of an entry of layer `d` sums up all the paths of `d` moves to its state. Only
//! the last layer is ever looked up, and in batches, so a sweep is several times as fast as a table of
//! all states. But a state is expanded once for each layer that it is in, and a tree is held a whole
//! layer at a time. So it is unsuited if states recur, as they do on a cycle, and it stops if paths
//! seldom meet.

use super::layers::{Arrival, Layers};
use super::repeats::Repeats;
use crate::engine::expander::Expander;
use crate::index::hash;
use crate::problem::{Problem, Ranking, Value};
use crate::runtime::{Context, Halt, threshold};

/// How many successors are looked up together.
const BATCH: usize = threshold(96, 2);
/// A layer of more states than this is worth its memory only if paths meet in it.
pub(super) const WIDE: usize = threshold(1 << 16, 3);

pub(super) struct Sweep<'a, P: Problem, L> {
    expander: Expander<'a, P>,
    batch: Vec<Arrival<P::State, L>>,
    pub(super) layers: Layers<P::State, L>,
    /// Whether finished layers are still needed.
    keeps_layers: bool,
    /// How many of the starts have arrived.
    begun: usize,
    /// The next entry to expand, and whether it has been visited.
    served: usize,
    is_visited: bool,
    /// The number of the last layer, and how many paths have arrived in it.
    depth: usize,
    arrivals: usize,
    repeats: Repeats,
}

impl<'a, P: Problem, L: Copy> Sweep<'a, P, L> {
    pub(super) fn new(problem: &'a P, keeps_layers: bool, cx: &Context) -> Self {
        Self {
            expander: Expander::new(problem),
            batch: Vec::new(),
            layers: Layers::new(cx.account.open()),
            keeps_layers,
            begun: 0,
            served: 0,
            is_visited: false,
            depth: 0,
            arrivals: 0,
            repeats: Repeats::new(cx),
        }
    }

    /// Shows `visit` each finished entry, its position and its depth, and goes on from it if that says
    /// so. `carry` gives the entry that a move from a position leads to, and `merge` the load of two;
    /// they fail on overflow. Returns false at a layer of more than `wide` states in which paths seldom
    /// meet.
    pub(super) fn run(
        &mut self,
        (starts, origin): (&[P::State], L),
        (wide, ranking): (usize, &Option<impl Ranking<P::State>>),
        cx: &mut Context,
        mut visit: impl FnMut(&(P::State, L), usize, usize) -> Result<bool, Halt>,
        carry: impl Fn(P::State, L, usize, Value<P>) -> Option<(P::State, L)>,
        merge: impl Fn(L, L) -> Option<L>,
    ) -> Result<bool, Halt> {
        let Self { layers, batch, .. } = self;
        loop {
            while batch.len() < BATCH
                && let Some(start) = starts.get(self.begun)
            {
                cx.watch.poll()?;
                let start = layers.arrival(ranking, start.clone(), origin);
                layers.account.push(batch, start)?;
                self.begun += 1;
            }
            while batch.len() < BATCH && self.served < layers.last {
                cx.watch.poll()?;
                let (at, entry) = (self.served, &layers.entries[self.served]);
                if self.is_visited || visit(entry, at, self.depth - 1)? {
                    self.is_visited = true;
                    let listed = self.expander.list(&entry.0, cx)?;
                    let (load, before) = (entry.1, batch.len());
                    layers.account.reserve(batch, listed)?;
                    let taken = self.expander.each_real(cx, |_, next, weight, _| {
                        let (next, load) = carry(next, load, at, weight).ok_or(Halt::Unsuited)?;
                        batch.push(layers.arrival(ranking, next, load));
                        Ok(())
                    });
                    // A cycle keeps the layers coming, so in the end their first states recur.
                    let is_first = listed > 0 && self.arrivals + before == 0;
                    taken
                        .and_then(|()| self.repeats.note(hash(&entry.0), is_first))
                        .inspect_err(|_| batch.truncate(before))?;
                }
                self.served += 1;
                self.is_visited = false;
            }
            let arrivals = batch.len();
            layers.store(ranking, batch, &merge)?;
            self.arrivals += arrivals;
            cx.hold(layers.entries.len() as u64);

            let width = layers.width();
            if width > wide && self.arrivals < width + width / 4 {
                return Ok(false);
            }
            if self.served == layers.last && self.begun == starts.len() {
                if width == 0 {
                    return Ok(true);
                }
                let dropped = if self.keeps_layers { 0 } else { self.served };
                layers.turn(ranking, dropped);
                self.served -= dropped;
                self.arrivals = 0;
                self.depth += 1;
            }
        }
    }
}
