//! Richard Korf's 100 fifteen puzzles, and the layers of OEIS A089473 and A090036.

#[path = "../../../examples/tiles/boards.rs"]
mod boards;
#[path = "../../../examples/tiles/model.rs"]
mod model;
#[path = "../../../examples/tiles/patterns.rs"]
mod patterns;

use statesearch::{FewestMoves, Model, Problem, Search, Status, Strategy};

use super::{assert_sound, benchmark, complaint, numbers, optimum, per_depth};
use crate::packed::{real_moves, share};
use boards::{guess_size, parse_board, parse_boards};
use model::Tiles;
use patterns::{Pattern, Patterns};

fn tiles(size: &str) -> Tiles {
    size.parse().unwrap()
}

fn guided(tiles: Tiles) -> impl Problem<State = u64, Move = u8, Objective = FewestMoves> {
    let patterns = Patterns::build(&tiles).unwrap();
    Model::new(tiles).with_estimate(move |board| patterns.estimate(board))
}

/// Slides the tiles of a 4x4 board, given by cell and not packed.
fn assert_sorts(mut cells: Vec<u64>, slides: &[u8]) {
    for &tile in slides {
        let [a, b] = [0, tile.into()].map(|tile| cells.iter().position(|&t| t == tile).unwrap());
        assert_eq!((a / 4).abs_diff(b / 4) + (a % 4).abs_diff(b % 4), 1);
        cells.swap(a, b);
    }
    assert!(cells.into_iter().eq(0..16));
}

/// Solves every `stride`th of Korf's boards, and returns the sum of their lengths.
fn solve_korf(stride: usize) -> u32 {
    let (text, fifteen) = (benchmark("korf100.txt"), tiles("4x4"));
    let (boards, problem) = (parse_boards(&fifteen, &text).unwrap(), guided(fifteen));
    let shared = share(&problem);
    let solve = |(board, line): (u64, &str)| {
        assert!(fifteen.is_solvable(board));
        let solution = optimum(
            Search::new(&shared)
                .starts([board.into()])
                .strategy(Strategy::IdaStar),
        );
        let row = numbers(line);
        assert_eq!(solution.moves.len() as u64, row[17], "board {}", row[0]);
        assert_sorts(row[1..17].to_vec(), &real_moves(&problem, board, &solution));
        solution.value
    };
    boards
        .into_iter()
        .zip(text.lines())
        .step_by(stride)
        .map(solve)
        .sum()
}

#[test]
#[ignore = "reads STATESEARCH_DATA"]
fn every_tenth_of_korfs_boards_is_solved_optimally() {
    assert!(solve_korf(10) > 0);
}

#[test]
#[ignore = "reads STATESEARCH_DATA"]
fn slow_all_of_korfs_boards_are_solved_optimally() {
    assert_eq!(solve_korf(1), 5305);
}

#[test]
fn the_3x3_puzzle_has_the_published_layers() {
    let published = "1 2 4 8 16 20 39 62 116 152 286 396 748 1024 1893 2512 4485 5638 9529 10878 \
        16993 17110 23952 20224 24047 15578 14560 6274 3910 760 221 2";
    assert_eq!(
        per_depth(Search::new(&share(&tiles("3x3")))),
        numbers(published)
    );
}

#[test]
fn the_2x5_puzzle_has_the_published_layers() {
    let published = "1 2 3 6 11 19 30 44 68 112 176 271 411 602 851 1232 1783 2530 3567 4996 6838 \
        9279 12463 16597 21848 28227 35682 44464 54597 65966 78433 91725 104896 116966 126335 \
        131998 133107 128720 119332 106335 91545 75742 60119 45840 33422 23223 15140 9094 5073 \
        2605 1224 528 225 75 20 2";
    assert_eq!(
        per_depth(Search::new(&share(&tiles("2x5")))),
        numbers(published)
    );
}

#[test]
fn parity_and_databases_agree_with_breadth_first_search() {
    let mut rng = fastrand::Rng::with_seed(1);
    for puzzle in ["2x2", "2x3", "3x2", "2x4", "4x2"].map(tiles) {
        let mut cells: Vec<_> = (0..puzzle.cells()).map(|tile| tile.to_string()).collect();
        for _ in 0..20 {
            let puzzle = puzzle.with_goal(parse_board(&puzzle, &cells.join(" ")).unwrap());
            let problem = guided(puzzle);
            rng.shuffle(&mut cells);
            let board = parse_boards(&puzzle, &cells.join(" ")).unwrap()[0];
            let shared = share(&problem);
            let search = |strategy| {
                Search::new(&shared)
                    .starts([board.into()])
                    .strategy(strategy)
            };
            let blind = search(Strategy::Bfs).solve().unwrap();
            assert_eq!(puzzle.is_solvable(board), blind.status == Status::Optimal);
            if let Some(solution) = blind.solution {
                assert_eq!(optimum(search(Strategy::IdaStar)).value, solution.value);
            }
        }
    }
}

#[test]
fn the_moves_depend_on_the_goal() {
    let eight = tiles("3x3");
    let board = parse_board(&eight, "8 6 7 2 5 4 3 0 1").unwrap();
    for (goal, moves) in [("0 1 2 3 4 5 6 7 8", 27), ("1 2 3 4 5 6 7 8 0", 31)] {
        let problem = guided(eight.with_goal(parse_board(&eight, goal).unwrap()));
        let shared = share(&problem);
        let search = Search::new(&shared).starts([board.into()]);
        assert_eq!(optimum(search.strategy(Strategy::IdaStar)).value, moves);
    }
}

#[test]
fn a_line_may_have_a_number_at_either_end_or_at_both() {
    let (fifteen, board) = (tiles("4x4"), "14 1 9 6 4 8 12 5 7 2 3 0 10 11 13 15");
    let lines = format!(
        "12 {board}\r{board} 45\r\n12 {board} 45\n{}",
        board.replace(' ', ",")
    );
    assert_eq!(
        parse_boards(&fifteen, &lines).unwrap(),
        [parse_board(&fifteen, board).unwrap(); 4]
    );
}

#[test]
fn a_board_reads_the_same_however_it_is_typed() {
    for text in [
        "8 6 7 2 5 4 3 0 1",
        "# hardest\n8 6 7  // top\r\n\r\n2 5 4\r\n3 _ 1",
        "Board 1\n8,6,7\n2,5,4\n3,x,1",
        "[[8, 6, 7], [2, 5, 4], [3, 0, 1]]",
        "8.0 6.0 7.0 / 2.0 5.0 4.0 / 3.0 0.0 1.0",
        "+---+---+---+\n| 8 | 6 | 7 |\n| 2 | 5 | 4 |\n| 3 | . | 1 |\n+---+---+---+",
    ] {
        let twice = format!("{text}\n{text}");
        let eight = guess_size(&twice);
        let board = parse_board(&eight, text).unwrap();
        assert_eq!(eight.by_cell(board), [8, 6, 7, 2, 5, 4, 3, 0, 1], "{text}");
        assert_eq!(parse_boards(&eight, &twice).unwrap(), [board; 2], "{text}");
    }
}

#[test]
fn a_picture_keeps_its_shape() {
    let wide = "1 0 2 3\n4 5 6 7";
    assert_eq!((guess_size(wide).rows, guess_size(wide).columns), (2, 4));
    assert!(complaint(parse_boards(&tiles("4x2"), wide)).starts_with("line 1: found 4 tiles"));
}

#[test]
fn the_other_lines_decide_which_of_two_equal_ends_is_a_tile() {
    let four = tiles("2x2");
    let first = |text| four.by_cell(parse_boards(&four, text).unwrap()[0]);
    assert_eq!(first("1 0 2 3 1\n2 0 1 2 3"), [0, 2, 3, 1]);
    assert_eq!(first("1 0 2 3 1\n0 1 2 3 9"), [1, 0, 2, 3]);
    assert!(
        complaint(parse_boards(&four, "1 0 2 3 1")).starts_with("line 1: found 1 at both ends")
    );
}

#[test]
fn saved_databases_give_the_same_estimates_under_any_goal() {
    let (folder, seven) = (tempfile::tempdir().unwrap(), tiles("2x4"));
    for goal in [
        "0 1 2 3 4 5 6 7",
        "1 2 3 4 5 6 7 0",
        "0 7 6 5 4 3 2 1",
        "0 1 2 3 4 5 6 7",
    ] {
        let puzzle = seven.with_goal(parse_board(&seven, goal).unwrap());
        let built = Patterns::build(&puzzle).unwrap();
        let saved = Patterns::load_or_build(&puzzle, folder.path()).unwrap();
        for board in parse_boards(&seven, "3 1 7 0 2 6 5 4\n7 6 5 4 3 2 1 0").unwrap() {
            assert_eq!(saved.estimate(&board), built.estimate(&board));
        }
    }
}

#[test]
fn bad_boards_and_sizes_are_refused_with_the_cause() {
    for (text, cause) in [
        (
            "0 1 2 3\n\n0 1 2",
            "line 3: found 3 tiles, expected 4 for the size 2x2",
        ),
        ("0 1 2 4", "line 1: found the tile 4, expected 0 to 3"),
        (
            "0 1\n2",
            "line 2: found 1 tiles, expected a row of 2, with 0 for the blank",
        ),
        ("0 1", "line 1: found 2 tiles, expected 4 for the size 2x2"),
        ("O 1 2 3", "line 1: found the tile O, expected 0 to 3"),
        ("0 1 2 y", "line 1: found the tile y, expected 0 to 3"),
        (
            "0 1 2 2",
            "line 1: found the tile 2 twice, expected each once",
        ),
        (" \n", "found no board, expected its tiles in row order"),
    ] {
        assert_eq!(complaint(parse_boards(&tiles("2x2"), text)), cause);
    }
    for size in ["", "4", "1x9", "5x4", "4294967296x4294967296"] {
        assert!(complaint(size.parse::<Tiles>()).starts_with("expected a size"));
    }
}

#[test]
fn the_models_pass_the_check() {
    for puzzle in ["2x4", "3x3"].map(tiles) {
        assert_sound(Search::new(&share(&guided(puzzle))));
    }
    assert_sound(Search::new(&share(&Pattern::new(
        &tiles("4x4"),
        &[1, 6, 15],
    ))));
}
