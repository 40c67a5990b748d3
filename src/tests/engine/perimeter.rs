//! Perimeter search, on a space too large for its exact first phase.

use fastrand::Rng;
use statesearch::{FewestMoves, Limit, Problem, Search, Status, Strategy};

use crate::models::boxed::{Boxed, boxed};

const SORTED: u64 = 0xba98_7654_3210;

/// Turns over the top `count` of up to 16 pancakes, which have four bits each.
pub fn flip(stack: u64, count: u64) -> u64 {
    let top = (0..count).fold(0, |top, at| top << 4 | stack >> (4 * at) & 15);
    stack & !(u64::MAX >> (64 - 4 * count)) | top
}

/// Twelve pancakes, shuffled.
fn pancakes(seed: u64) -> Boxed<'static> {
    let mut rng = Rng::with_seed(seed);
    boxed(
        FewestMoves::problem(
            (0..60).fold(SORTED, |stack, _| flip(stack, rng.u32(2..=12).into())),
            |&stack, out| (2..=12).for_each(|count| out.push(count, flip(stack, count))),
            |&stack| stack == SORTED,
        )
        .with_reversible(true)
        .with_goal_states([SORTED]),
    )
}

#[test]
fn it_agrees_with_bidirectional_search_on_any_threads_and_in_little_memory() {
    for seed in 0..3 {
        let problem = pancakes(seed);
        let exact = Search::new(&problem)
            .strategy(Strategy::Bidirectional)
            .solve()
            .unwrap();
        let search = || Search::new(&problem).strategy(Strategy::Perimeter);
        let one = search().threads(1).solve().unwrap();
        assert_eq!(search().threads(8).solve().unwrap().solution, one.solution);
        let cramped = search().memory_limit(2 << 20).solve().unwrap();
        assert!(cramped.stats.peak_bytes <= 2 << 20);
        for outcome in [one, cramped] {
            assert_eq!(
                (outcome.status, outcome.bound),
                (Status::Optimal, exact.bound)
            );
            let moves = outcome.solution.unwrap().moves;
            assert_eq!(Some(moves.len() as u32), exact.bound);
            assert_eq!(moves.into_iter().fold(problem.start(), flip), SORTED);
        }
    }
}

#[test]
fn its_bound_is_the_depth_reached_and_a_stop_changes_nothing() {
    let problem = pancakes(1);
    let search = || Search::new(&problem).strategy(Strategy::Perimeter);
    let whole = search().solve().unwrap();
    let (mut run, mut bounds) = (search().begin().unwrap(), Vec::new());
    for states in (0..).map(|power| 3u64.pow(power)) {
        run.set_state_limit(states);
        let outcome = run.solve().unwrap();
        bounds.push(outcome.bound);
        if outcome.status != Status::Stopped(Limit::States) {
            assert_eq!(outcome.solution, whole.solution);
            break;
        }
    }
    assert!(
        bounds.is_sorted() && bounds[bounds.len() - 2] > Some(5),
        "{bounds:?}"
    );
}
