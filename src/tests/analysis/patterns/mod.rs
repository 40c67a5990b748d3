//! Pattern databases against brute force, and under limits.

mod files;
mod stale;

use std::time::Duration;

use fastrand::Rng;
use statesearch::Estimate::{self, Bound, DeadEnd, Unknown};
use statesearch::{
    Bits, CancelToken, Error, FewestMoves, Limit, MaxGain, MinCost, Objective, PartialPermutations,
    PatternDatabase, Predecessors, Problem, Ranking, Search, Successors,
};

use crate::models::boxed::{Boxed, boxed};

/// A graph of places. Each place is two symmetric states, `2 * place` and the next.
struct Places<O: Objective> {
    roads: Vec<(u32, u32, O::Value)>,
    goals: Vec<u32>,
    names_goals: bool,
    has_predecessors: bool,
    reversible: bool,
    rank_bits: Option<u32>,
}

impl<O: Objective> Problem for Places<O> {
    type State = u32;
    type Move = ();
    type Objective = O;

    fn start(&self) -> u32 {
        1
    }
    fn successors(&self, state: &u32, out: &mut Successors<Self>) {
        let roads = self.roads.iter().filter(|road| road.0 == state / 2);
        out.extend(roads.map(|&(_, to, weight)| ((), 2 * to + 1, weight)));
    }
    fn is_goal(&self, state: &u32) -> bool {
        self.goals.contains(&(state / 2))
    }
    fn canonical(&self, state: u32) -> u32 {
        state & !1
    }
    fn reversible(&self) -> bool {
        self.reversible
    }
    fn ranking(&self) -> Option<impl Ranking<u32>> {
        self.rank_bits.map(Bits)
    }
    fn goal_states(&self) -> Option<Vec<u32>> {
        self.names_goals
            .then(|| self.goals.iter().map(|goal| 2 * goal + 1).collect())
    }
    fn predecessors(&self) -> Option<impl Predecessors<u32, (), O>> {
        self.has_predecessors
            .then_some(|state: &u32, out: &mut Successors<Self>| {
                let roads = self.roads.iter().filter(|road| road.1 == state / 2);
                out.extend(roads.map(|&(from, _, weight)| ((), 2 * from + 1, weight)));
            })
    }
}

/// The places from 0 to `last`, with the goal 0 and these strides either way.
fn line<O: Objective>(last: u32, strides: &[(u32, O::Value)], backwards: bool) -> Places<O> {
    let roads = strides.iter().flat_map(|&(stride, weight)| {
        (stride..=last).flat_map(move |at| [(at, at - stride, weight), (at - stride, at, weight)])
    });
    Places {
        roads: roads.collect(),
        goals: vec![0],
        names_goals: backwards,
        has_predecessors: false,
        reversible: true,
        rank_bits: Some(last.ilog2() + 2),
    }
}

const PLACES: u32 = 9;

/// Compares databases of random graphs with Floyd and Warshall's algorithm, which minimises
/// weights times `sign`.
fn matches_brute_force<O: Objective>(sign: i64, weights: &[i64], value: fn(i64) -> O::Value) {
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let reversible = sign > 0 && rng.bool();
        let mut roads = Vec::new();
        for _ in 0..rng.u8(..20) {
            let (from, to) = (rng.u32(..PLACES), rng.u32(..PLACES));
            // Going back loses more than any way forward gains.
            let weight = if sign < 0 && to <= from {
                -9000
            } else {
                *rng.choice(weights).unwrap()
            };
            roads.push((from, to, weight));
            roads.extend(reversible.then_some((to, from, weight)));
        }
        let places = Places::<O> {
            roads: roads
                .iter()
                .map(|&(from, to, weight)| (from, to, value(weight)))
                .collect(),
            goals: (0..rng.u8(..3)).map(|_| rng.u32(..PLACES)).collect(),
            names_goals: rng.bool(),
            has_predecessors: rng.bool(),
            reversible,
            rank_bits: rng.choice([None, Some(5), Some(10), Some(32)]).unwrap(),
        };
        let best = all_pairs(&roads, sign);
        let covers_all = sign > 0 && places.names_goals && (reversible || places.has_predecessors);
        let database = PatternDatabase::build(&places).unwrap();
        for state in 0..2 * PLACES {
            let place = state as usize / 2;
            let to_goal = places
                .goals
                .iter()
                .filter_map(|&goal| best[place][goal as usize])
                .min();
            let expected = match to_goal {
                _ if !covers_all && best[0][place].is_none() => Unknown,
                Some(least) => Bound(value(sign * least)),
                None => DeadEnd,
            };
            assert_eq!(
                database.estimate(state),
                expected,
                "state {state}, seed {seed}"
            );
        }
    }
}

fn all_pairs(roads: &[(u32, u32, i64)], sign: i64) -> Vec<Vec<Option<i64>>> {
    let direct = |from, to| {
        let between = roads.iter().filter(|road| (road.0, road.1) == (from, to));
        between
            .map(|road| sign * road.2)
            .chain((from == to).then_some(0))
            .min()
    };
    let row = |from| (0..PLACES).map(|to| direct(from, to)).collect();
    let mut best: Vec<Vec<_>> = (0..PLACES).map(row).collect();
    let n = PLACES as usize;
    for (via, from, to) in (0..n * n * n).map(|i| (i / n / n, i / n % n, i % n)) {
        let detour = best[from][via].zip(best[via][to]).map(|(a, b)| a + b);
        best[from][to] = best[from][to].into_iter().chain(detour).min();
    }
    best
}

#[test]
fn numbers_of_moves_are_exact() {
    matches_brute_force::<FewestMoves>(1, &[1], |number| number as u32);
}

#[test]
fn costs_are_exact_on_both_sides_of_a_byte() {
    matches_brute_force::<MinCost<u32>>(1, &[0, 1, 2, 126, 127, 253, 254], |number| number as u32);
}

#[test]
fn float_costs_are_exact() {
    matches_brute_force::<MinCost<f64>>(1, &[0, 1, 3, 4], |number| number as f64 / 4.0);
}

#[test]
fn gains_are_exact_with_losses_and_cycles() {
    matches_brute_force::<MaxGain<i32>>(-1, &[-5, 0, 1, 127, 254], |number| number as i32);
}

#[test]
fn a_cycle_of_positive_gain_is_an_error() {
    assert!(matches!(
        PatternDatabase::build(&line::<MaxGain<i32>>(1, &[(1, 1)], false)),
        Err(Error::PositiveCycle)
    ));
}

/// A state is as many moves from the goal as it has set bits.
fn cube(bits: u32, rank_bits: u32) -> Boxed<'static> {
    boxed(
        FewestMoves::problem(
            0u64,
            move |&state, out| (0..bits).for_each(|bit| out.push(bit.into(), state ^ 1 << bit)),
            |&state| state == 0,
        )
        .with_reversible(true)
        .with_goal_states([0])
        .with_ranking(Bits(rank_bits)),
    )
}

#[test]
fn a_ranked_database_takes_a_byte_a_state_on_any_number_of_threads() {
    for threads in [1, 2] {
        let database = PatternDatabase::build_with(cube(18, 18), |search| {
            search.threads(threads).memory_limit(2 << 18)
        })
        .unwrap();
        assert_eq!(database.bytes(), 1 << 18);
        assert!((0..1 << 18).all(|state| database.estimate(state) == Bound(state.count_ones())));
    }
}

#[test]
fn a_sparse_ranking_gives_way_to_hashing() {
    let database = PatternDatabase::build(cube(10, 50)).unwrap();
    assert!(database.bytes() < 100 << 10);
    assert_eq!(database.estimate(0b1011), Bound(3));
    assert_eq!(database.estimate(1 << 20), DeadEnd);
}

#[test]
fn a_ranked_database_keeps_distances_beyond_a_byte() {
    let places = line::<FewestMoves>(500, &[(1, 1)], true);
    let database = PatternDatabase::build(&places).unwrap();
    assert!((0..=1001).all(|state| database.estimate(state) == Bound(state / 2)));
}

#[test]
fn what_the_ranking_refuses_is_not_called_a_dead_end() {
    let stuck = FewestMoves::problem(
        [0u8, 1],
        |&pair, out| out.push((), pair),
        |&pair| pair == [0, 1],
    )
    .with_reversible(true)
    .with_goal_states([[0, 1]])
    .with_ranking(PartialPermutations::new(2, 3));
    let database = PatternDatabase::build(stuck).unwrap();
    assert_eq!(
        [[0, 1], [1, 0], [1, 1]].map(|pair| database.estimate(pair)),
        [Bound(0), DeadEnd, Unknown]
    );
}

/// A line without an end, which is built backwards or from its graph.
fn endless(backwards: bool) -> Boxed<'static> {
    boxed(
        FewestMoves::problem(
            0u64,
            |&at, out| {
                [u64::MAX, 1]
                    .into_iter()
                    .for_each(|step| out.push(step, at.wrapping_add(step)))
            },
            |&at| at == 0,
        )
        .with_reversible(backwards)
        .with_goal_states([0]),
    )
}

#[test]
fn each_limit_stops_a_build_with_its_own_error() {
    for backwards in [false, true] {
        for limit in [Limit::Memory, Limit::States, Limit::Time, Limit::Cancelled] {
            let token = CancelToken::new();
            let built = PatternDatabase::build_with(endless(backwards), |search| match limit {
                Limit::Memory => search.memory_limit(1 << 20),
                Limit::States => search.state_limit(1000),
                Limit::Time => search.time_limit(Duration::from_millis(20)),
                _ => search
                    .cancel_token(token.clone())
                    .on_progress(Duration::ZERO, move |_| token.cancel()),
            });
            assert!(
                matches!(built, Err(Error::Stopped(found)) if found == limit),
                "{built:?}"
            );
        }
    }
}

#[test]
fn an_option_that_does_not_apply_is_refused() {
    let built = PatternDatabase::build_with(endless(true), |search| search.depth_limit(3));
    assert!(
        built
            .unwrap_err()
            .to_string()
            .contains("`depth_limit` does not apply")
    );
}

#[test]
fn a_knapsack_without_its_volumes_bounds_the_real_one() {
    let mut rng = Rng::with_seed(1);
    let items: Vec<_> = (0..16)
        .map(|_| ([rng.u32(1..30), rng.u32(1..30)], rng.i32(1..99)))
        .collect();
    let knapsack = |counted: [u32; 2]| {
        let items = &items;
        MaxGain::<i32>::problem(
            (0, [0, 0]),
            move |&(next, load): &(usize, [u32; 2]), out| {
                let Some(&(size, worth)) = items.get(next) else {
                    return;
                };
                out.push(false, (next + 1, load), 0);
                let load = [0, 1].map(|i| load[i] + counted[i] * size[i]);
                if load.iter().all(|&total| total <= 100) {
                    out.push(true, (next + 1, load), worth);
                }
            },
            |_| true,
        )
    };
    let [by_weight, by_volume] = [[1, 0], [0, 1]].map(|counted| {
        let database = PatternDatabase::build(boxed(knapsack(counted))).unwrap();
        database.into_estimate(move |&(next, load): &(usize, [u32; 2])| {
            (next, [0, 1].map(|i| counted[i] * load[i]))
        })
    });
    let guided = boxed(
        knapsack([1, 1])
            .with_estimate(|state| Estimate::min_of([by_weight(state), by_volume(state)])),
    );
    let fast = Search::new(&guided).optimal_graph().unwrap();
    let graph = Search::new(&guided).graph().unwrap();
    assert_eq!(fast.optimum(), graph.optimum());
    assert!(10 * fast.stats().expanded < graph.state_count() as u64);
}

#[test]
fn estimates_combine_without_claiming_more_than_their_parts() {
    assert_eq!(Estimate::max_of([Bound(2), Unknown, Bound(7)]), Bound(7));
    assert_eq!(Estimate::min_of([Bound(2), Unknown, Bound(-7)]), Bound(-7));
    assert_eq!(Estimate::max_of([Bound(2), DeadEnd]), DeadEnd);
    assert_eq!(Estimate::<u8>::max_of([]), Unknown);
    assert_eq!(Estimate::sum_of_disjoint([Bound(2), Bound(7)]), Bound(9));
    assert_eq!(Estimate::sum_of_disjoint([Bound(2), Unknown]), Unknown);
    assert_eq!(
        Estimate::sum_of_disjoint([Bound(200u8), Bound(200)]),
        Unknown
    );
    assert_eq!(
        Estimate::sum_of_disjoint([Unknown, DeadEnd, Bound(1)]),
        DeadEnd
    );
}
