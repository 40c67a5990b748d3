//! The workloads on `statesearch`.

use statesearch::{
    Estimate, FewestMoves, MinCost, Model, Objective, Problem, Search, Status, Strategy,
};

use crate::case::Answer;
use crate::puzzles::Puzzle;
use crate::workloads::Weighted;

/// The puzzle with no knowledge declared.
pub fn plain<Z: Puzzle>(
    puzzle: &Z,
) -> Model<impl Problem<State = Z::State, Move = (), Objective = FewestMoves>> {
    FewestMoves::problem(
        puzzle.start(),
        |state, out| puzzle.moves(state).for_each(|next| out.push((), next)),
        |state| puzzle.is_goal(state),
    )
}

pub fn informed<Z: Puzzle>(puzzle: &Z) -> impl Problem<Objective = FewestMoves> {
    plain(puzzle).with_estimate(|state| Estimate::Bound(puzzle.estimate(state)))
}

pub fn two_ended<Z: Puzzle>(puzzle: &Z, goal: Z::State) -> impl Problem<Objective = FewestMoves> {
    plain(puzzle).with_reversible(true).with_goal_states([goal])
}

/// The cheapest path, with no knowledge declared.
pub fn weighted<Z: Weighted>(
    space: &Z,
) -> Model<impl Problem<State = Z::State, Move = (), Objective = MinCost<u32>>> {
    MinCost::problem(
        space.start(),
        |state, out| {
            space
                .moves(state)
                .for_each(|(next, cost)| out.push((), next, cost))
        },
        |state| space.is_goal(state),
    )
}

pub fn weighted_informed<Z: Weighted>(space: &Z) -> impl Problem<Objective = MinCost<u32>> {
    weighted(space).with_estimate(|state| Estimate::Bound(space.estimate(state)))
}

pub fn solve<P>(problem: &P, strategy: Strategy, threads: usize) -> Answer
where
    P: Problem<Objective: Objective<Value = u32>>,
{
    optimum(Search::new(problem).strategy(strategy).threads(threads))
}

pub fn optimum<P>(search: Search<'_, P>) -> Answer
where
    P: Problem<Objective: Objective<Value = u32>>,
{
    let outcome = search.solve().expect("the model is sound");
    assert_eq!(outcome.status, Status::Optimal);
    Answer {
        value: outcome.solution.map_or(0, |solution| solution.value.into()),
        states: outcome.stats.stored,
    }
}

pub fn explore(problem: &impl Problem, threads: usize) -> Answer {
    let total = Search::new(problem)
        .threads(threads)
        .explore()
        .expect("the model is sound")
        .total();
    Answer {
        value: total,
        states: total,
    }
}
