//! Four dynamic programs. Both libraries call these same functions.

mod knapsack;
mod open_stacks;
mod set;
mod tardiness;
mod tsptw;

use std::hash::Hash;

use statesearch::Objective;

pub use knapsack::Knapsack;
pub use open_stacks::OpenStacks;
pub use tardiness::Tardiness;
pub use tsptw::Tsptw;

#[derive(PartialEq)]
pub enum Aim {
    LeastSum,
    GreatestSum,
    LeastPeak,
}

pub trait Program: Sync {
    type State: Clone + Eq + Hash + Send + Sync;
    /// What two states must share for one to dominate the other.
    type Key: Eq + Hash;
    /// [`Self::AIM`], as `statesearch` spells it.
    type Objective: Objective<Value = u64>;
    const AIM: Aim;

    /// Reads the numbers of an instance's file.
    fn new(numbers: &[f64]) -> Self;
    fn start(&self) -> Self::State;
    /// The label, the next state and the weight of each move.
    fn moves(&self, state: &Self::State) -> impl Iterator<Item = (u16, Self::State, u64)>;
    fn is_goal(&self, state: &Self::State) -> bool;
    /// `None` at a dead end.
    fn bound(&self, state: &Self::State) -> Option<u64>;
    fn key(state: &Self::State) -> Self::Key;

    /// Among states of one key, less is better.
    fn resource(_state: &Self::State) -> u32 {
        0
    }

    /// What the file's numbers were multiplied by to make them whole.
    fn scale(&self) -> f64 {
        1.0
    }
}
