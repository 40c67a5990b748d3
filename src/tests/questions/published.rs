//! Counts that others have published.

use std::collections::BTreeSet;

use statesearch::{Estimate, FewestMoves, Problem, Search, Strategy, Successors};

/// Exact cover. A state is the items covered, and a move takes an option that has the first item left.
struct Cover {
    /// The options, by their first item.
    options: Vec<Vec<u128>>,
}

impl Cover {
    /// The first `needed` items must all be covered, and the others at most once.
    fn new(needed: usize, options: impl IntoIterator<Item = u128>) -> Self {
        let mut lists = vec![Vec::new(); needed];
        for option in options {
            lists[option.trailing_zeros() as usize].push(option);
        }
        Self { options: lists }
    }

    fn queens(n: usize) -> Self {
        let lines = |row: usize, column: usize| {
            [row, n + column, 2 * n + row + column, 5 * n + row - column]
        };
        Self::new(
            n,
            (0..n * n).map(|square| {
                lines(square / n, square % n)
                    .iter()
                    .map(|line| 1 << line)
                    .sum()
            }),
        )
    }

    /// Tilings with `pieces`, each turned in any way, and used `once` or any number of times.
    fn tilings(width: i32, height: i32, pieces: &[&str], once: bool) -> Self {
        let mut options = BTreeSet::new();
        for (number, piece) in pieces.iter().enumerate() {
            let rows = piece.split('/').zip(0..);
            let cells = rows.flat_map(|(row, y)| {
                row.chars()
                    .zip(0..)
                    .filter(|cell| cell.0 == '#')
                    .map(move |(_, x)| (x, y))
            });
            let mut cells: Vec<(i32, i32)> = cells.collect();
            for turn in 0..8 {
                cells
                    .iter_mut()
                    .for_each(|(x, y)| (*x, *y) = if turn == 4 { (*y, *x) } else { (-*y, *x) });
                for place in 0..width * height {
                    let bit = |&(x, y): &(i32, i32)| {
                        let (x, y) = (
                            place % width + x - cells[0].0,
                            place / width + y - cells[0].1,
                        );
                        ((0..width).contains(&x) && (0..height).contains(&y))
                            .then(|| 1 << (y * width + x))
                    };
                    let covered: Option<u128> = cells.iter().map(bit).sum();
                    options.extend(
                        covered.map(|covered| covered | u128::from(once) << (100 + number)),
                    );
                }
            }
        }
        Self::new((width * height) as usize, options)
    }
}

impl Problem for Cover {
    type State = u128;
    type Move = u128;
    type Objective = FewestMoves;

    fn start(&self) -> u128 {
        0
    }
    fn successors(&self, &covered: &u128, out: &mut Successors<Self>) {
        for &option in self
            .options
            .get(covered.trailing_ones() as usize)
            .into_iter()
            .flatten()
        {
            if option & covered == 0 {
                out.push(option, covered | option);
            }
        }
    }
    fn is_goal(&self, covered: &u128) -> bool {
        covered.trailing_ones() as usize >= self.options.len()
    }
}

/// OEIS A000170.
#[test]
fn queens() {
    for (n, expected) in (1..).zip([1, 0, 0, 2, 10, 4, 40, 92, 352, 724]) {
        for strategy in [Strategy::Auto, Strategy::Memo, Strategy::Backtrack] {
            assert_eq!(
                Search::new(&Cover::queens(n))
                    .strategy(strategy)
                    .count_solutions()
                    .unwrap(),
                expected
            );
        }
    }
}

#[test]
fn states_that_seldom_meet_are_not_all_stored() {
    // Thirteen queens have 4.7 million states, which would take over 150 MB.
    let count = Search::new(&Cover::queens(13))
        .memory_limit(32 << 20)
        .count_solutions();
    assert_eq!(count.unwrap(), 73_712);
}

/// OEIS A004003.
#[test]
fn dominoes_on_a_chessboard() {
    let board = Cover::tilings(8, 8, &["##"], false);
    assert_eq!(
        Search::new(&board)
            .state_limit(5000)
            .count_solutions()
            .unwrap(),
        12_988_816
    );
}

/// The 2,339 tilings of Haselgrove and Haselgrove, each in four positions.
#[test]
fn pentominoes_on_six_by_ten() {
    let pieces = [
        ".##/##./.#.",
        "#####",
        "####/#...",
        "###./..##",
        "###/##.",
        "###/.#./.#.",
        "#.#/###",
        "#../#../###",
        "#../##./.##",
        ".#./###/.#.",
        "####/.#..",
        "##./.#./.##",
    ];
    assert_eq!(
        Search::new(&Cover::tilings(6, 10, &pieces, true))
            .count_solutions()
            .unwrap(),
        9356
    );
}

#[test]
fn all_shortest_solutions_of_a_fifteen_puzzle() {
    let start: [u8; 16] = [1, 2, 7, 6, 4, 10, 3, 0, 8, 5, 15, 11, 9, 12, 13, 14];
    let gap = |a: usize, b: usize| ((a / 4).abs_diff(b / 4) + (a % 4).abs_diff(b % 4)) as u32;
    let slides = |board: &[u8; 16]| {
        let (board, blank) = (*board, board.iter().position(|&tile| tile == 0).unwrap());
        (0..16)
            .filter(move |&cell| gap(cell, blank) == 1)
            .map(move |cell| {
                let mut next = board;
                next.swap(cell, blank);
                (next, 1)
            })
    };
    let manhattan = |board: &[u8; 16]| {
        (0..16)
            .filter(|&cell| board[cell] > 0)
            .map(|cell| gap(cell, board[cell].into()))
            .sum::<u32>()
    };
    let puzzle = FewestMoves::problem(
        start,
        |board, out| slides(board).for_each(|(next, _)| out.push((), next)),
        |board| board.is_sorted(),
    )
    .with_estimate(|board| Estimate::Bound(manhattan(board)));

    let graph = Search::new(&puzzle)
        .state_limit(10_000)
        .optimal_graph()
        .unwrap();
    assert_eq!(
        (graph.optimum(), graph.count_optimal().unwrap()),
        (Some(26), 8u8.into())
    );
    let (bag, _) =
        pathfinding::prelude::astar_bag(&start, slides, manhattan, |board| board.is_sorted())
            .unwrap();
    assert_eq!(
        BTreeSet::from_iter(graph.optimal_solutions().map(|solution| solution.states)),
        bag.collect()
    );
}
