//! The towers of Hanoi with four pegs: OEIS A007664, A382111 and A143807.

use statesearch::{
    Bits, Estimate, FewestMoves, Model, PatternDatabase, Problem, Ranking, Search, Strategy,
    Successors,
};

use super::{assert_sound, optimum, per_depth};
use crate::packed::{real_moves, share};

/// From one disc on. The radius is the same, up to 14 discs.
const FEWEST_MOVES: [u32; 13] = [1, 3, 5, 9, 13, 17, 25, 33, 41, 49, 65, 81, 97];

/// A state has two bits for each disc's peg, smallest disc lowest.
struct Hanoi {
    discs: u32,
}

impl Hanoi {
    fn goal(&self) -> u32 {
        (1 << (2 * self.discs)) - 1
    }
}

impl Problem for Hanoi {
    type State = u32;
    type Move = ();
    type Objective = FewestMoves;

    fn start(&self) -> u32 {
        0
    }

    fn successors(&self, &pegs: &u32, out: &mut Successors<Self>) {
        // The low bit of each peg's top disc, or 32 for an empty peg.
        let tops = [0, 0x5555_5555, 0xaaaa_aaaa, u32::MAX].map(|peg| {
            let differing = pegs ^ peg;
            (!(differing | differing >> 1) & 0x5555_5555 & self.goal()).trailing_zeros()
        });
        for (a, b) in [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)] {
            if let Some(change) = ((a ^ b) as u32).checked_shl(tops[a].min(tops[b])) {
                out.push((), pegs ^ change);
            }
        }
    }

    fn is_goal(&self, &pegs: &u32) -> bool {
        pegs == self.goal()
    }

    fn goal_states(&self) -> Option<Vec<u32>> {
        Some(vec![self.goal()])
    }

    fn reversible(&self) -> bool {
        true
    }

    fn ranking(&self) -> Option<impl Ranking<u32>> {
        Some(Bits(2 * self.discs))
    }
}

fn radius(discs: u32) -> u32 {
    let layers = per_depth(Search::new(&Hanoi { discs }));
    assert_eq!(layers.iter().sum::<u64>(), 1 << (2 * discs));
    layers.len() as u32 - 1
}

/// The problem with a database for its `small` smallest discs and another for the rest.
fn guided(discs: u32, small: u32) -> impl Problem<State = u32, Move = (), Objective = FewestMoves> {
    let [top, bottom] =
        [small, discs - small].map(|discs| PatternDatabase::build(Hanoi { discs }).unwrap());
    let top = top.into_estimate(move |pegs: &u32| pegs % (1 << (2 * small)));
    let bottom = bottom.into_estimate(move |pegs: &u32| pegs >> (2 * small));
    Model::new(Hanoi { discs })
        .with_estimate(move |pegs| Estimate::sum_of_disjoint([top(pegs), bottom(pegs)]))
}

#[test]
fn up_to_ten_discs_take_the_published_moves_and_have_that_radius() {
    for (discs, moves) in (1..=10).zip(FEWEST_MOVES) {
        let hanoi = Hanoi { discs };
        for strategy in [Strategy::Bfs, Strategy::Bidirectional] {
            let solution = optimum(Search::new(&share(&hanoi)).strategy(strategy));
            assert_eq!(solution.value, moves);
            assert_eq!(real_moves(&hanoi, 0, &solution).len(), moves as usize);
        }
        assert_eq!(radius(discs), moves);
    }
}

#[test]
fn up_to_eight_discs_have_the_published_numbers_of_solutions() {
    for (discs, count) in (1..).zip(["1", "2", "2", "22", "40", "18", "2468", "11698"]) {
        let graph = Search::new(&Hanoi { discs }).graph().unwrap();
        assert_eq!(graph.count_optimal().unwrap().to_string(), count);
    }
}

#[test]
#[ignore = "takes seconds"]
fn pattern_databases_solve_up_to_thirteen_discs() {
    for discs in 11..=13 {
        let hanoi = guided(discs, discs - 11);
        let solution = optimum(Search::new(&share(&hanoi)));
        assert_eq!(solution.value, FEWEST_MOVES[discs as usize - 1]);
        assert_eq!(
            real_moves(&hanoi, 0, &solution).len(),
            solution.value as usize
        );
    }
}

#[test]
#[ignore = "visits a billion states"]
fn slow_fifteen_discs_have_a_radius_of_one_more_than_their_129_moves() {
    assert_eq!(radius(15), 130);
}

#[test]
fn the_model_and_its_databases_pass_the_check() {
    assert_sound(Search::new(&share(&guided(7, 2))));
}
