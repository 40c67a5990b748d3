//! Good answers to problems that are too hard to finish.

use std::time::Duration;

use fastrand::Rng;
use statesearch::{
    Error, Estimate, FewestMoves, Limit, MinBottleneck, MinCost, Problem, Search, Status, Strategy,
    Successors,
};

use super::perimeter::flip;
use crate::models::boxed::boxed;
use crate::models::table::{OutcomeOf, Table, assert_solved, at, chain};

/// A path from city 0 through all cities. Its estimate is weak, so 40 cities cannot be finished.
struct Tour(Vec<Vec<u32>>);

impl Tour {
    fn random(cities: usize) -> Self {
        let mut rng = Rng::with_seed(3);
        let points: Vec<_> = (0..cities)
            .map(|_| [rng.u32(..999), rng.u32(..999)])
            .collect();
        let apart = |a: &[u32; 2], b: &[u32; 2]| 1 + a[0].abs_diff(b[0]) + a[1].abs_diff(b[1]);
        Self(
            points
                .iter()
                .map(|a| points.iter().map(|b| apart(a, b)).collect())
                .collect(),
        )
    }

    /// The length of the solution, which must visit each city once.
    fn length(&self, outcome: &OutcomeOf<Self>) -> u32 {
        let solution = outcome.solution.as_ref().expect("a solution");
        let cities = [&[0], &solution.moves[..]].concat();
        assert!(cities.len() == self.0.len() && (0..cities.len()).all(|c| cities.contains(&c)));
        let length = cities.windows(2).map(|leg| self.0[leg[0]][leg[1]]).sum();
        assert!(solution.value == length && outcome.bound <= Some(length));
        length
    }
}

impl Problem for Tour {
    type State = (u64, usize);
    type Move = usize;
    type Objective = MinCost<u32>;

    fn start(&self) -> (u64, usize) {
        ((1 << self.0.len()) - 2, 0)
    }
    fn successors(&self, &(left, here): &(u64, usize), out: &mut Successors<Self>) {
        for city in (0..self.0.len()).filter(|city| left >> city & 1 == 1) {
            out.push(city, (left ^ 1 << city, city), self.0[here][city]);
        }
    }
    fn is_goal(&self, &(left, _): &(u64, usize)) -> bool {
        left == 0
    }
    fn estimate(&self, &(left, _): &(u64, usize)) -> Estimate<u32> {
        Estimate::Bound(left.count_ones())
    }
}

const LONG: Duration = Duration::from_secs(3600);

#[test]
fn auto_has_an_answer_only_if_an_early_one_is_wanted() {
    let tour = Tour::random(40);
    let search = || Search::new(&tour).state_limit(20_000);
    assert_eq!(search().solve().unwrap().solution, None);
    let greedy = tour.length(&search().beam_width(1).solve().unwrap());
    for search in [
        search().time_limit(LONG),
        search().tolerance(0.01),
        search().on_solution(|_, _| ()),
    ] {
        let outcome = search.solve().unwrap();
        assert_eq!(outcome.status, Status::Stopped(Limit::States));
        assert!(tour.length(&outcome) < greedy);
    }
}

#[test]
fn beams_go_on_when_the_exact_search_runs_out_of_memory() {
    let tour = Tour::random(40);
    let search = || Search::new(&tour).time_limit(LONG).memory_limit(1 << 20);
    let (run, solved) = (
        search().begin().unwrap().solve().unwrap(),
        search().solve().unwrap(),
    );
    assert_eq!(
        [run.status, solved.status],
        [Status::Stopped(Limit::Memory); 2]
    );
    assert!(solved.stats.expanded > 2 * run.stats.expanded && solved.stats.peak_bytes <= 1 << 20);
    assert!(
        run.solution
            .is_none_or(|first| tour.length(&solved) <= first.value)
    );
}

#[test]
fn a_proof_that_shares_its_work_takes_at_most_twice_as_much() {
    let tour = Tour::random(17);
    let plain = Search::new(&tour).solve().unwrap();
    let early = Search::new(&tour).time_limit(LONG).solve().unwrap();
    assert_eq!(
        (early.status, tour.length(&early)),
        (Status::Optimal, tour.length(&plain))
    );
    assert!(
        early.stats.expanded <= 2 * plain.stats.expanded,
        "{:?} {:?}",
        early.stats,
        plain.stats
    );
}

#[test]
fn a_hopeless_exact_search_leaves_the_work_to_the_beams() {
    let tour = Tour::random(40);
    let search = |states| Search::new(&tour).time_limit(LONG).state_limit(states);
    let auto = search(40_000).solve().unwrap();
    let beam = search(37_000).strategy(Strategy::Beam).solve().unwrap();
    assert!(tour.length(&auto) <= tour.length(&beam));
    assert!(auto.stats.stored < 100_000, "{:?}", auto.stats);
}

#[test]
fn a_first_solution_is_sought_evenly_by_greedy_search_and_by_beams() {
    // A greedy search takes the lane that looks nearer, a beam the cheaper.
    for (lane, strategy) in [(0, Strategy::Greedy), (1, Strategy::Beam)] {
        let cost = [1000, 1];
        // After the start, a state's lane is its remainder by 2. No search gets to the end of one.
        let moves = (2..30_000).map(|to: u32| {
            let from = if to < 4 { 0 } else { to - 2 };
            (from, to, cost[to as usize % 2])
        });
        let mut lanes = Table::<MinCost<u32>>::one_way(30_000, moves, &[2 * 5000 + lane as u32]);
        lanes.guides = (0..30_000).map(|state| f64::from(state % 2)).collect();
        let search = |states| Search::new(&lanes).first_solution().state_limit(states);
        for search in [search(5001).strategy(strategy), search(11_000)] {
            let solution = search.solve().unwrap().solution.unwrap();
            assert_eq!(solution.value, 5000 * cost[lane]);
        }
    }
}

#[test]
fn a_wide_beam_gives_the_same_moves_on_any_number_of_threads() {
    let tour = Tour::random(24);
    let on = |threads| {
        Search::new(&tour)
            .beam_width(3000)
            .threads(threads)
            .solve()
            .unwrap()
    };
    let (one, many) = (on(1), on(8));
    assert_eq!(one.status, Status::Stopped(Limit::Width));
    assert_eq!(
        (tour.length(&one), &one.solution),
        (tour.length(&many), &many.solution)
    );
}

#[test]
fn neighbourhoods_improve_on_beams_alone() {
    let tour = Tour::random(60);
    let search = || {
        Search::new(&tour)
            .strategy(Strategy::Beam)
            .state_limit(100_000)
    };
    assert!(
        tour.length(&search().lns().solve().unwrap()) < tour.length(&search().solve().unwrap())
    );
}

#[test]
fn a_stretch_is_replaced_by_one_of_fewer_moves() {
    let sorted = 0xfedc_ba98_7654_3210;
    // The first has two flips that cancel. The second visits no stack twice, but its flips
    // 3 2 3 2 3 come to the one flip 2.
    let cases: [(&[u64], usize); 2] = [
        (&[9, 14, 3, 16, 7, 12, 4, 5, 5, 11, 2, 15, 6, 13, 8, 10], 14),
        (&[9, 14, 16, 7, 12, 3, 2, 3, 2, 3, 11, 15, 6, 13, 8, 10], 12),
    ];
    for (flips, most) in cases {
        let start = flips.iter().copied().rfold(sorted, flip);
        let pancakes = boxed(FewestMoves::problem(
            start,
            |&stack, out| (2..=16).for_each(|size| out.push(size, flip(stack, size))),
            |&stack| stack == sorted,
        ));
        for strategy in [Strategy::Auto, Strategy::Beam] {
            let search = Search::new(&pancakes).strategy(strategy).lns();
            let search = search.initial_solution(flips.to_vec()).state_limit(10_000);
            let moves = search.solve().unwrap().solution.unwrap().moves;
            assert!(moves.len() <= most, "{strategy:?} {moves:?}");
            assert_eq!(moves.into_iter().fold(start, flip), sorted);
        }
    }
}

#[test]
fn a_beam_of_the_greatest_width_proves_its_answer() {
    let line = chain::<FewestMoves>(3);
    let search = Search::new(&line).beam_width(usize::MAX).time_limit(LONG);
    let outcome = search.solve().unwrap();
    assert_eq!(outcome.status, Status::Optimal);
    assert_eq!(outcome.solution.unwrap().states, [0, 1, 2]);
}

#[test]
fn the_guide_decides_what_a_beam_keeps() {
    let mut table = Table::<MinCost<u32>>::lettered(&[("SA", 1), ("SB", 2), ("AG", 9), ("BG", 1)]);
    let narrow = |table: &Table<_>| {
        Search::new(table)
            .beam_width(1)
            .solve()
            .unwrap()
            .solution
            .unwrap()
            .value
    };
    assert_eq!(narrow(&table), 10);
    table.guides = vec![0.0; 26];
    table.guides[at('A') as usize] = 50.0;
    assert_eq!(narrow(&table), 3);
}

#[test]
fn a_beam_is_linear_in_depth() {
    let outcome = Search::new(&chain::<FewestMoves>(200_000))
        .strategy(Strategy::Beam)
        .solve()
        .unwrap();
    assert_eq!(
        (outcome.status, outcome.bound),
        (Status::Optimal, Some(199_999))
    );
    assert!(outcome.stats.expanded <= 200_000);
}

#[test]
fn an_initial_solution_is_checked() {
    let table = Table::<MinCost<u32>>::lettered(&[("SA", 1), ("SG", 9), ("AG", 1)]);
    let from = |moves: &[usize]| Search::new(&table).initial_solution(moves.to_vec());
    assert_eq!(
        from(&[1])
            .state_limit(0)
            .solve()
            .unwrap()
            .solution
            .unwrap()
            .value,
        9
    );
    assert_eq!(from(&[1]).solve().unwrap().solution.unwrap().value, 2);
    for (moves, cause) in [(&[0][..], "not a goal"), (&[0, 1], "item 1 is not among")] {
        assert!(matches!(from(moves).solve(), Err(Error::Unsupported(why)) if why.contains(cause)));
    }
}

#[test]
fn a_bottleneck_is_the_largest_weight_and_has_no_graph() {
    let edges = [("SA", 4), ("AB", 4), ("BG", 4), ("SG", 5)];
    let table = Table::<MinBottleneck<u32>>::lettered(&edges).estimating('S', Estimate::Bound(4));
    assert_solved(&table, 4, "SABG");
    let search = || Search::new(&table);
    for graph in [
        search().graph(),
        search().class_graph(),
        search().optimal_graph(),
    ] {
        assert!(
            matches!(graph, Err(Error::Unsupported(why)) if why.to_lowercase().contains("bottleneck"))
        );
    }
    assert!(search().check().unwrap().findings.is_empty());
    let too_high = table.estimating('A', Estimate::Bound(5));
    assert_eq!(Search::new(&too_high).check().unwrap().findings.len(), 1);
}
