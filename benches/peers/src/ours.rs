//! The workloads on `statesearch`.

use statesearch::{Estimate, FewestMoves, MinCost, Model, Problem, Search, Strategy};

use crate::cases::Answer;
use crate::puzzles::{Puzzle, Tsp};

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

pub fn tsp(tsp: &Tsp) -> impl Problem<Objective = MinCost<u32>> {
    MinCost::problem(
        tsp.start(),
        |tour, out| {
            tsp.moves(tour)
                .for_each(|(next, cost)| out.push((), next, cost))
        },
        |tour| tour.0 == 0,
    )
    .with_estimate(|tour| Estimate::Bound(tsp.estimate(tour)))
}

pub fn solve<P>(problem: &P, strategy: Strategy, threads: usize) -> Answer
where
    P: Problem<Objective: statesearch::Objective<Value = u32>>,
{
    let outcome = Search::new(problem)
        .strategy(strategy)
        .threads(threads)
        .solve()
        .expect("the model is sound");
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
