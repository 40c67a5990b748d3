//! What the breadth-first loop asks of a store.

use super::Expander;
use crate::problem::Problem;
use crate::runtime::{Context, Halt, Limit};

/// The states of a breadth-first search, layer by layer. The first way to a state is the best, so
/// a store keeps no costs.
pub(crate) trait Layers<P: Problem>: Send {
    /// Makes the canonical `starts` the current layer, and returns how many are distinct.
    fn seed(&mut self, problem: &P, starts: &[P::State], cx: &mut Context) -> Result<u64, Halt>;

    /// Expands some of the current layer, at most `cx.allowance()` states, through `expander` or
    /// forks of it.
    ///
    /// What comes of it must not depend on the allowance or the threads. After a limit, the same
    /// call is made again.
    fn advance(
        &mut self,
        expander: &mut Expander<P>,
        cx: &mut Context,
    ) -> Result<Advance<P::State>, Halt>;

    /// The canonical states from a start to `spot`. Only a search for a goal asks.
    fn path_to(&self, problem: &P, spot: &Spot<P::State>) -> Result<Vec<P::State>, Halt>;

    /// Shows `visit` each state of the current layer. Only a census in memory asks.
    fn visit(
        &self,
        _: &P,
        _visit: &mut dyn FnMut(&P::State) -> Result<(), Limit>,
    ) -> Result<(), Limit> {
        Ok(())
    }
}

/// How far a call got.
pub(crate) enum Advance<S> {
    /// Some of the layer may be left.
    Partway,
    /// The layer is done. The next one, of this many states, is now current.
    Layer(u64),
    /// This is the first goal among the layer's successors.
    Goal(Goal<S>),
}

pub(crate) struct Goal<S> {
    pub(crate) parent: Spot<S>,
    pub(crate) state: S,
}

/// A stored state, and what its store needs to trace it back.
pub(crate) struct Spot<S> {
    pub(crate) state: S,
    pub(crate) depth: usize,
    /// The store's own name for the state.
    pub(crate) handle: u64,
}
