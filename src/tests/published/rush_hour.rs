//! Boards from Michael Fogleman's Rush Hour database.

#[path = "../../../examples/rush_hour/boards.rs"]
mod boards;
#[path = "../../../examples/rush_hour/model.rs"]
mod model;

use statesearch::{Problem, Search, Status};

use super::{assert_sound, benchmark, complaint, optimum, per_depth};
use crate::packed::{real_moves, share};
use boards::parse_boards;
use model::{RushHour, Slide};

const BUILT_IN: &str = "LLJJJCoooMFCAAoMFIDKKEEIDoGBBBHHGooo";

/// Plays `slides` on the letters of a board, a cell at a time and without bitboards.
fn assert_frees_the_red_car(board: &str, slides: &[Slide]) {
    let mut cells: Vec<char> = board.chars().collect();
    for slide in slides {
        for _ in 0..slide.by.abs() {
            let piece: Vec<usize> = (0..36).filter(|&i| cells[i] == slide.piece).collect();
            let step = (piece[1] - piece[0]) as isize * isize::from(slide.by.signum());
            piece.iter().for_each(|&from| cells[from] = 'o');
            for from in piece {
                let to = from.checked_add_signed(step).unwrap();
                assert!(cells[to] == 'o' && (to / 6 == from / 6 || to % 6 == from % 6));
                cells[to] = slide.piece;
            }
        }
    }
    assert!(cells.chunks(6).any(|row| row[5] == 'A'));
}

fn assert_answers(board: &RushHour, cells: &str, moves: usize, cluster: u64) {
    assert_eq!(board.spell(board.start()), cells);
    let solution = optimum(Search::new(&share(board)));
    assert_eq!(solution.moves.len(), moves, "{cells}");
    assert_frees_the_red_car(cells, &real_moves(board, board.start(), &solution));
    assert_eq!(
        per_depth(Search::new(&share(board))).iter().sum::<u64>(),
        cluster,
        "{cells}"
    );
}

#[test]
#[ignore = "reads STATESEARCH_DATA"]
fn all_62_boards_have_the_published_moves_and_clusters() {
    let text = benchmark("rushhour.txt");
    let boards = parse_boards(&text).unwrap();
    assert_eq!(boards.len(), 62);
    for (board, line) in boards.iter().zip(text.lines()) {
        let row: Vec<_> = line.split(' ').collect();
        assert_answers(
            board,
            row[1],
            row[0].parse().unwrap(),
            row[2].parse().unwrap(),
        );
    }
}

#[test]
fn the_built_in_board_takes_30_moves() {
    assert_answers(&BUILT_IN.parse().unwrap(), BUILT_IN, 30, 2765);
}

#[test]
fn a_wall_in_the_way_makes_a_board_unsolvable() {
    let board: RushHour = format!("{:.<36}", "AA..x").parse().unwrap();
    assert_eq!(
        Search::new(&share(&board)).solve().unwrap().status,
        Status::Unsolvable
    );
}

#[test]
fn the_red_car_may_be_called_x_beside_another_car_a() {
    let card = "AA...OP..Q.OPXXQ.OP..Q..B...CCB.RRR.";
    let renamed = card.replace('A', "D").replace('X', "A");
    for cells in [card, &renamed] {
        assert_eq!(
            optimum(Search::new(&share(&cells.parse::<RushHour>().unwrap()))).value,
            8
        );
    }
}

const PICTURE: &str = "..B...\n..B..C\nAAB..C\n.....C\n.DDD..\n......\n";

#[test]
fn a_board_reads_the_same_however_it_is_typed() {
    let cells = PICTURE.replace('\n', "").replace('.', "o");
    let between = |gap: &str| PICTURE.replace("", gap);
    let framed = PICTURE.replace('\n', "|\n|");
    for text in [
        PICTURE.into(),
        PICTURE.replace('\n', "  # a row\r\n\r\n\t"),
        PICTURE.replace('\n', "/").replace('.', "_"),
        format!("Card 12\n// AABBCC\n{}", between(" ")),
        format!("Puzzle 1\n{}", between(",")),
        format!("+------+\n|{framed}\n+------+"),
        format!("moves,board\n7,\"{cells}\""),
    ] {
        let boards = parse_boards(&format!("{text}\n{BUILT_IN}\n{text}")).unwrap();
        let read: Vec<_> = boards
            .iter()
            .map(|board| board.spell(board.start()))
            .collect();
        assert_eq!(read, [&cells, BUILT_IN, &cells], "{text}");
    }
    assert_answers(&parse_boards(PICTURE).unwrap()[0], &cells, 7, 74);
}

#[test]
fn a_mistyped_board_is_refused_and_not_skipped() {
    for (text, cause) in [
        (
            PICTURE.replace("AAB..C", "AAB.C"),
            "line 4: found 5 cells, expected a row of 6",
        ),
        (
            PICTURE.replace("......", ""),
            "line 2: found 30 cells, expected 36",
        ),
        (
            PICTURE.replace(".DDD", ".ddd"),
            "line 2: found the cell 'd'",
        ),
        (BUILT_IN.to_lowercase(), "line 2: found the cell 'l'"),
    ] {
        let message = complaint(parse_boards(&format!("{BUILT_IN}\n{text}")));
        assert!(message.starts_with(cause), "{message}");
    }
}

#[test]
fn bad_boards_are_refused_with_the_line_and_the_cause() {
    for (cells, cause) in [
        ("AAé", "found the cell 'é'"),
        ("AA.B", "found a bad piece B"),
        ("AA...BB", "found a bad piece B"),
        ("AABB...BB", "found a bad piece B"),
        (
            "AA..........RR",
            "found R in the third row, expected the red car A",
        ),
        ("AA..........xx", "found x in the third row"),
        ("............AAXX", "found that A or X may be the red car"),
        ("AAXX", "found that A or X may be the red car"),
        ("BB", "found no red car"),
        ("A.....A", "found no red car"),
        (&"o".repeat(37), "found 37 cells"),
    ] {
        let message = complaint(parse_boards(&format!("{BUILT_IN}\n\n{cells:o<36}")));
        assert!(
            message.starts_with(&format!("line 3: {cause}")),
            "{message}"
        );
    }
    assert!(complaint(parse_boards("\n")).starts_with("found no board"));
}

#[test]
fn the_model_passes_the_check() {
    assert_sound(Search::new(&share(&BUILT_IN.parse::<RushHour>().unwrap())));
}
