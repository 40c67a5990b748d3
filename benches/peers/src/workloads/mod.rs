//! More workloads, beside those of `puzzles`. Every side calls these same functions.

pub mod amphipods;
pub mod cube;
pub mod dominoes;
pub mod grid;
pub mod held_karp;
pub mod knapsack;
pub mod lattice;
pub mod maze;
pub mod moving_ai;
pub mod queens;
pub mod turning;

use std::hash::Hash;

/// A space whose moves have whole weights.
pub trait Weighted: Sync + 'static {
    type State: Clone + Eq + Hash + Send + Sync;

    fn start(&self) -> Self::State;
    /// An iterator, so that a side that needs no buffer pays for none.
    fn moves<'a>(
        &'a self,
        state: &Self::State,
    ) -> impl Iterator<Item = (Self::State, u32)> + use<'a, Self>;
    fn is_goal(&self, state: &Self::State) -> bool;
    fn estimate(&self, _state: &Self::State) -> u32 {
        0
    }
}
