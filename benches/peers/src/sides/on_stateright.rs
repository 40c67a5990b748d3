//! The workloads on `stateright`, whose breadth-first checker stores only hashes of states.

use stateright::{Checker, Model, Property};

use crate::puzzles::Puzzle;

/// The puzzle, and whether to stop at its goal.
struct Checked<Z>(Z, bool);

impl<Z: Puzzle> Model for Checked<Z> {
    type State = Z::State;
    /// The next state itself, so that no move is worked out twice.
    type Action = Z::State;

    fn init_states(&self) -> Vec<Z::State> {
        vec![self.0.start()]
    }

    fn actions(&self, state: &Z::State, actions: &mut Vec<Z::State>) {
        actions.extend(self.0.moves(state));
    }

    fn next_state(&self, _: &Z::State, next: Z::State) -> Option<Z::State> {
        Some(next)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::sometimes("goal", |model: &Self, state| {
            model.1 && model.0.is_goal(state)
        })]
    }
}

/// On one thread, since with more its path need not be a shortest one.
pub fn bfs<Z: Puzzle>(puzzle: &Z) -> u64 {
    let checker = Checked(puzzle.clone(), true)
        .checker()
        .threads(1)
        .spawn_bfs()
        .join();
    checker
        .discovery("goal")
        .map_or(0, |path| path.into_actions().len() as u64)
}

pub fn census<Z: Puzzle>(puzzle: &Z) -> u64 {
    Checked(puzzle.clone(), false)
        .checker()
        .threads(2)
        .spawn_bfs()
        .join()
        .unique_state_count() as u64
}
