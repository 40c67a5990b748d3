//! Counting, listing and ranking solutions.

use statesearch::{Count, Error, FewestMoves, MaxGain, MinCost, Objective, Search, Solution};

use super::graph_of;
use crate::models::boxed::boxed;
use crate::models::klotski::Klotski;
use crate::models::table::{Table, at, chain, named};

type Costs = Table<MinCost<u32>>;

fn values<V: Copy>(solutions: &[Solution<u32, usize, V>]) -> Vec<V> {
    solutions.iter().map(|solution| solution.value).collect()
}

fn listed<O: Objective>(table: &Table<O>) -> Vec<String> {
    graph_of(table)
        .optimal_solutions()
        .map(|solution| named(&solution.states))
        .collect()
}

#[test]
fn the_k_best_repeat_no_state_for_any_k() {
    let edges = [
        ("SA", 1),
        ("SB", 2),
        ("AB", 2),
        ("AG", 5),
        ("BG", 1),
        ("BA", 1),
    ];
    let graph = graph_of(&Costs::lettered(&edges));
    for k in [0, 1, 3, 10, usize::MAX] {
        assert_eq!(
            values(&graph.best_solutions(k).unwrap()),
            [3, 4, 6, 8][..k.min(4)]
        );
    }
}

#[test]
fn symmetric_paths_are_counted_and_listed_apart() {
    let mut table = Costs::lettered(&[("SL", 1), ("SR", 1), ("LG", 1), ("RG", 1)]);
    table.class[at('R') as usize] = at('L');
    assert_eq!(graph_of(&table).count_optimal().unwrap(), 2);
    assert_eq!(listed(&table), ["SLG", "SRG"]);
}

#[test]
fn symmetric_states_need_not_have_equally_many_moves() {
    let mut table = Costs::lettered(&[("SL", 1), ("SR", 1), ("LG", 1), ("RG", 1), ("RG", 1)]);
    table.class[at('R') as usize] = at('L');
    assert_eq!(graph_of(&table).count_optimal().unwrap(), 3);
}

#[test]
fn a_dominated_state_still_counts() {
    let mut table = Costs::lettered(&[("SL", 1), ("SR", 1), ("LG", 1), ("RG", 1)]);
    table.levels = Some(
        (0..26)
            .map(|s| (if s == at('R') { at('L') } else { s }, s))
            .collect(),
    );
    assert_eq!(listed(&table), ["SLG", "SRG"]);
}

#[test]
fn the_class_graph_counts_real_paths_among_too_many_states() {
    let switches = boxed(
        FewestMoves::problem(
            0u64,
            |&on, out| (0..30u64).for_each(|i| out.push(i, on ^ 1 << i)),
            |&on| on.count_ones() == 30,
        )
        .with_canonical(|on| (1 << on.count_ones()) - 1),
    );
    let graph = Search::new(&switches).class_graph().unwrap();
    assert_eq!(graph.state_count(), 31);
    assert_eq!(graph.count_optimal().unwrap(), (1..=30).product::<u128>());
}

#[test]
fn a_zero_weight_cycle_is_named_and_its_simple_path_listed() {
    let table = Costs::lettered(&[("SA", 2), ("AB", 0), ("BA", 0), ("BG", 3)]);
    let graph = graph_of(&table);
    assert_eq!(
        (graph.optimum(), listed(&table)),
        (Some(5), vec!["SABG".into()])
    );
    let error = graph.count_optimal().unwrap_err().to_string();
    assert!(
        error.contains("zero-weight cycle of nodes 1 -> 2 -> 1"),
        "{error}"
    );
}

#[test]
fn a_zero_weight_cycle_off_the_optimal_paths_does_no_harm() {
    let table = Costs::lettered(&[("SA", 2), ("AB", 0), ("BA", 0), ("BG", 3), ("SG", 4)]);
    assert_eq!(graph_of(&table).count_optimal().unwrap(), 1);
}

#[test]
fn listing_does_not_get_lost_among_zero_weight_cycles() {
    // Forty states are all joined to each other, and lead out only through the start.
    let maze = (0..40).flat_map(|a| (0..40).map(move |b| (a, b, 0)));
    let graph = graph_of(&Costs::new(41, maze.chain([(0, 40, 1)]), &[40]));
    assert_eq!(graph.optimal_solutions().count(), 1);
    assert_eq!(values(&graph.best_solutions(5).unwrap()), [1]);
}

#[test]
fn nothing_recurses_over_a_million_moves() {
    fn count<O: Objective<Value = u32>>() {
        let graph = graph_of(&chain::<O>(1_000_000));
        assert_eq!(graph.count_optimal().unwrap(), 1);
        assert_eq!(
            graph
                .optimal_solutions()
                .map(|path| path.moves.len())
                .sum::<usize>(),
            999_999
        );
        assert_eq!(values(&graph.best_solutions(2).unwrap()), [999_999]);
    }
    for count in [
        count::<FewestMoves>,
        count::<MinCost<u32>>,
        count::<MaxGain<u32>>,
    ] {
        let small = std::thread::Builder::new().stack_size(256 << 10);
        small.spawn(count).unwrap().join().unwrap();
    }
}

#[test]
fn parallel_moves_are_different_solutions() {
    let ride = MinCost::<u32>::problem(
        'S',
        |&at, out| {
            if at == 'S' {
                out.push("bus", 'G', 7);
                out.push("tram", 'G', 4);
            }
        },
        |&at| at == 'G',
    );
    let best = Search::new(&ride)
        .graph()
        .unwrap()
        .best_solutions(2)
        .unwrap();
    assert_eq!(
        [&best[0].moves[..], &best[1].moves[..]],
        [["tram"], ["bus"]]
    );
}

#[test]
fn seventy_diamonds_are_counted_without_listing() {
    let diamond = |i: u32| [(0, 1), (0, 2), (1, 3), (2, 3)].map(|(a, b)| (3 * i + a, 3 * i + b, 1));
    let graph = graph_of(&Costs::new(211, (0..70).flat_map(diamond), &[210]));
    assert_eq!(graph.count_optimal().unwrap(), Count::from(1u128 << 70));
    assert_eq!(graph.count_optimal().unwrap().to_f64(), 2f64.powi(70));
    assert_eq!(
        values(&graph.optimal_solutions().take(3).collect::<Vec<_>>()),
        [140; 3]
    );
    assert_eq!(values(&graph.best_solutions(100).unwrap()), [140; 100]);
}

#[test]
fn a_solution_may_pass_through_a_goal() {
    let gains = Table::<MaxGain<i32>>::new(4, [(0, 1, 2), (1, 2, -1), (2, 3, 1)], &[1, 3]);
    assert_eq!(graph_of(&gains).count_optimal().unwrap(), 2);
    let costs = Costs::new(3, [(0, 1, 2), (1, 2, 1)], &[0, 1, 2]);
    assert_eq!(
        values(&graph_of(&costs).best_solutions(9).unwrap()),
        [0, 2, 3]
    );
}

#[test]
fn float_paths_that_differ_only_by_rounding_tie() {
    // Any order of 20 straight and 20 diagonal steps is as long.
    macro_rules! count {
        ($float:ident) => {{
            let plain = MinCost::<$float>::problem(
                (0, 0),
                |&(x, y), out| {
                    if x < 40 {
                        out.push((), (x + 1, y), 1.0);
                        out.push((), (x + 1, y + 1), std::$float::consts::SQRT_2);
                        out.push((), (x + 1, y - 1), std::$float::consts::SQRT_2);
                    }
                },
                |&at| at == (40, 20),
            );
            Search::new(&plain)
                .graph()
                .unwrap()
                .count_optimal()
                .unwrap()
        }};
    }
    assert_eq!(count!(f64), 137_846_528_820u64);
    assert_eq!(count!(f32), 137_846_528_820u64);
    let close = Table::<MinCost<f32>>::lettered(&[("SG", 1e7), ("SG", 1e7 + 1.0)]);
    assert_eq!(graph_of(&close).count_optimal().unwrap(), 1);
}

#[test]
fn an_overflowing_cost_neither_wins_nor_means_no_path() {
    let edges = [("SA", 200), ("AG", 100), ("SG", 250)];
    let graph = graph_of(&Table::<MinCost<u8>>::lettered(&edges));
    assert_eq!(
        (graph.optimum(), graph.count_optimal().unwrap()),
        (Some(250), 1u8.into())
    );
    assert_eq!(values(&graph.best_solutions(1).unwrap()), [250]);
    assert!(matches!(graph.best_solutions(2), Err(Error::Overflow)));
    let only_too_long = Table::<MinCost<u8>>::lettered(&edges[..2]);
    assert!(matches!(
        Search::new(&only_too_long).graph(),
        Err(Error::Overflow)
    ));
}

#[test]
fn a_cycle_of_positive_gain_is_an_error_unless_it_is_only_rounding() {
    let cycle = |back| [("SA", 0.1), ("AB", 0.2), ("BS", back), ("BG", 1.0)];
    let gaining = Table::<MaxGain<f64>>::lettered(&cycle(-0.29));
    assert!(matches!(
        Search::new(&gaining).graph(),
        Err(Error::PositiveCycle)
    ));
    assert_eq!(
        listed(&Table::<MaxGain<f64>>::lettered(&cycle(-0.3))),
        ["SABG"]
    );
}

#[test]
fn klotski_has_its_published_figures() {
    let graph = Search::new(&Klotski).graph().unwrap();
    assert_eq!((graph.state_count(), graph.optimum()), (25_955, Some(116)));
    assert_eq!(graph.count_optimal().unwrap().to_string(), "4112640000");
    assert_eq!(graph.dead_ends().count(), 0);
    assert_eq!(graph.hardest_start().unwrap().unwrap().value, 126);
}

#[test]
fn four_peg_hanoi_has_its_published_numbers_of_solutions() {
    assert_hanoi(1..=9);
}

#[test]
#[ignore = "takes a gigabyte"]
fn slow_four_peg_hanoi_with_up_to_eleven_discs() {
    assert_hanoi(10..=11);
}

/// The figures are A007664 and A143807 in the OEIS.
fn assert_hanoi(sizes: std::ops::RangeInclusive<usize>) {
    let moves = [1, 3, 5, 9, 13, 17, 25, 33, 41, 49, 65];
    let solutions = [1, 2, 2, 22, 40, 18, 2468, 11698, 11426, 2178, 74056628];
    for discs in sizes {
        let (moves, solutions) = (moves[discs - 1], solutions[discs - 1]);
        // Two bits a disc name its peg, smallest disc first.
        let hanoi = boxed(FewestMoves::problem(
            0u64,
            |&pegs, out| {
                let mut covered = 0;
                for disc in 0..discs {
                    let from = pegs >> (2 * disc) & 3;
                    let is_top = covered >> from & 1 == 0;
                    covered |= 1 << from;
                    for to in (0..4).filter(|to| is_top && covered >> to & 1 == 0) {
                        out.push(to, pegs ^ (from ^ to) << (2 * disc));
                    }
                }
            },
            |&pegs| pegs == (1 << (2 * discs)) - 1,
        ));
        let graph = Search::new(&hanoi).graph().unwrap();
        assert_eq!(graph.optimum(), Some(moves));
        assert_eq!(graph.count_optimal().unwrap(), solutions, "{discs} discs");
    }
}
