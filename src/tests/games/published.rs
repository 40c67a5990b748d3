//! Games with known values.

use statesearch::games::{Game, Solver, Table, Turn};

use crate::connect_four::ConnectFour;
use crate::pig::{self, Pig};
use crate::{Rules, assert_close, chess, data, player, rules, table, value};

/// The bit of a state that says that Min is to move.
const MIN: u64 = 1 << 63;

fn lost(state: u64) -> Turn<i32> {
    Turn::Over(if state & MIN == 0 { -1 } else { 1 })
}

/// How many states are won, lost and drawn for the player to move.
fn tally(table: &Table<Rules<i32>>) -> [usize; 3] {
    let own = || {
        table
            .iter()
            .map(|(state, value)| if state & MIN == 0 { value } else { -value })
    };
    [1, -1, 0].map(|result| own().filter(|&value| value == result).count())
}

/// A game of lining up stones. The low half of a state has those of the player to move.
fn in_a_row(width: i32, height: i32, length: i32, falls: bool) -> Rules<i32> {
    let mut lines = Vec::new();
    for (x, y) in (0..width).flat_map(|x| (0..height).map(move |y| (x, y))) {
        for (dx, dy) in [(1, 0), (0, 1), (1, 1), (1, -1)] {
            if x + (length - 1) * dx < width && (0..height).contains(&(y + (length - 1) * dy)) {
                let cells = (0..length).map(|i| 1 << (x + i * dx + width * (y + i * dy)));
                lines.push(cells.sum::<u64>());
            }
        }
    }
    rules(0, move |state, moves| {
        let (mine, theirs) = (state & 0xffff_ffff, (state & !MIN) >> 32);
        if lines.iter().any(|line| line & !theirs == 0) {
            return lost(state);
        }
        let is_taken = |cell: i32| cell < 0 || (mine | theirs) >> cell & 1 == 1;
        let mut turn = Turn::Over(0);
        for cell in 0..width * height {
            if !is_taken(cell) && (!falls || is_taken(cell - width)) {
                moves.push(
                    cell as u64,
                    theirs | (mine | 1 << cell) << 32 | !state & MIN,
                );
                turn = player(state & MIN == 0);
            }
        }
        turn
    })
}

#[test]
fn tic_tac_toe_is_a_draw() {
    let game = in_a_row(3, 3, 3, false);
    assert_eq!(
        (value(&game), tally(&table(&game))),
        (0, [2836, 1574, 1068])
    );
    let choice = Solver::new(&game).depth_limit(20).choose().unwrap();
    assert_eq!((choice.guess, choice.proved, choice.depth), (0.0, true, 9));
}

#[test]
fn connect_four_on_4x4_has_161_029_positions() {
    let game = in_a_row(4, 4, 4, true);
    let table = table(&game);
    assert_eq!((table.len(), table.value(&0)), (161_029, Some(0)));
}

fn winner(width: u8, height: u8) -> i32 {
    value(&ConnectFour::new(width, height).unwrap()).signum()
}

#[test]
fn small_boards_of_connect_four_have_tromps_results() {
    assert_eq!(
        [winner(4, 4), winner(5, 4), winner(5, 5), winner(6, 4)],
        [0, 0, 0, -1]
    );
}

#[test]
#[ignore = "takes seconds"]
fn connect_four_is_a_draw_on_6x5_and_7x4() {
    assert_eq!([winner(6, 5), winner(7, 4)], [0, 0]);
}

#[test]
#[ignore = "reads STATESEARCH_DATA"]
fn connect_four_positions_have_pons_scores() {
    let game = ConnectFour::new(7, 6).unwrap();
    let solve = |position| Solver::new(&game).start(position).solve().unwrap();
    for set in ["Test_L3_R1", "Test_L2_R1", "Test_L2_R2"] {
        let text = data::read(&format!("benchmarks/connect-four/{set}"));
        assert_eq!(text.lines().count(), 100);
        for (moves, score) in text.lines().map(|line| line.split_once(' ').unwrap()) {
            let position = game.parse(moves).unwrap();
            let verdict = solve(position);
            assert_eq!(
                (position.side() * verdict.value).to_string(),
                score,
                "{moves}"
            );
            let next = game.play(position, &verdict.best.unwrap().to_string());
            assert_eq!(solve(next.unwrap()).value, verdict.value, "{moves}");
        }
    }
}

#[test]
fn the_connect_four_example_draws_a_board_and_refuses_bad_moves() {
    let game = ConnectFour::new(4, 2).unwrap();
    assert_eq!(
        game.draw(game.parse("22 4").unwrap()),
        " . O . .\n . X . X\n 1 2 3 4"
    );
    for (moves, complaint) in [
        ("15", "move 2: found \"5\", expected a column from 1 to 4"),
        ("111", "move 3: column 1 is full"),
        ("11223344", "move 8: the game is over"),
    ] {
        let error = game.parse(moves).unwrap_err();
        assert_eq!(format!("{error:#}"), format!("cannot play {complaint}"));
    }
    assert!(ConnectFour::new(9, 7).is_err());
}

/// A state has six bits a pit, those of the player to move first. Stored seeds are gains.
fn kalah(pits: usize, seeds: u64) -> Rules<i32> {
    let pack = |board: &[u64]| {
        board
            .iter()
            .rev()
            .fold(0, |state, seeds| state << 6 | seeds)
    };
    rules(pack(&vec![seeds; 2 * pits]), move |state, moves| {
        let side = if state & MIN == 0 { 1 } else { -1 };
        let board: Vec<u64> = (0..2 * pits).map(|pit| state >> (6 * pit) & 63).collect();
        let [mine, theirs] = [&board[..pits], &board[pits..]].map(|row| row.iter().sum::<u64>());
        if mine == 0 || theirs == 0 {
            return Turn::Over(side * (mine as i32 - theirs as i32));
        }
        for pit in (0..pits).rev().filter(|&pit| board[pit] > 0) {
            let (mut ring, mut at) = (board.clone(), pit);
            ring.insert(pits, 0);
            for _ in 0..std::mem::take(&mut ring[pit]) {
                at = (at + 1) % ring.len();
                ring[at] += 1;
            }
            if at < pits && ring[at] == 1 {
                ring[pits] +=
                    std::mem::take(&mut ring[at]) + std::mem::take(&mut ring[2 * pits - at]);
            }
            let stored = ring.remove(pits) as i32;
            let mover = if at == pits { state } else { !state };
            ring.rotate_left(if at == pits { 0 } else { pits });
            moves
                .push(pit as u64, pack(&ring) | mover & MIN)
                .gain(side * stored);
        }
        player(side == 1)
    })
}

#[test]
fn kalah_has_its_margins() {
    for (pits, seeds, margin) in [(2, 4, -12), (3, 2, 4), (3, 4, 2), (4, 2, 6)] {
        assert_eq!(value(&kalah(pits, seeds)), margin);
    }
    let game = kalah(3, 2);
    assert_eq!(table(&game).value(&game.start), Some(4));
}

#[test]
fn mu_torere_is_a_draw() {
    // Points 0 to 7 are the ring, and 8 is the centre.
    let game = rules(0x0f | 0xf0 << 9, |state, moves| {
        let (mine, theirs) = (state & 511, state >> 9 & 511);
        let empty = u64::from((mine | theirs).trailing_ones());
        let beside = |point: u64| 1 << ((point + 1) % 8) | 1 << ((point + 7) % 8);
        let mut turn = lost(state);
        for from in (0..9).filter(|from| mine >> from & 1 == 1) {
            let reach = if empty == 8 { theirs } else { 1 << empty };
            if from == 8 || beside(from) & reach != 0 {
                moves.push(
                    from,
                    theirs | (mine ^ 1 << from ^ 1 << empty) << 9 | !state & MIN,
                );
                turn = player(state & MIN == 0);
            }
        }
        turn
    });
    assert_eq!((value(&game), tally(&table(&game))), (0, [208, 128, 844]));
}

#[test]
fn king_and_rook_mate_in_at_most_16_moves() {
    let game = rules(chess::ROOT.into(), |state, moves| {
        chess::turn(state as u32, |next| {
            _ = moves.push(next.into(), next.into())
        })
    });
    let table = table(&game);
    let side = |black| {
        let states = table
            .iter()
            .filter(|entry| chess::is_legal(*entry.0 as u32));
        states.filter(move |entry| *entry.0 as u32 & chess::BLACK == black)
    };
    for (black, expected) in [(0, (175_168, 175_168)), (chess::BLACK, (201_700, 223_944))] {
        let won = side(black).filter(|entry| entry.1 == 1).count();
        assert_eq!((won, side(black).count()), expected);
    }
    let longest = side(0).max_by_key(|entry| table.moves_left(entry.0));
    let mut state = *longest.unwrap().0;
    for left in (1..=31).rev() {
        assert_eq!(table.moves_left(&state), Some(left));
        state = table.best(&state)[0];
    }
    assert_eq!(chess::turn(state as u32, |_| {}), Turn::Over(1));
}

#[test]
fn chutes_and_ladders_takes_39_turns() {
    let from = [
        1, 4, 9, 21, 28, 36, 51, 71, 80, 16, 47, 49, 56, 62, 64, 87, 93, 95, 98,
    ];
    let to = [
        38, 14, 31, 42, 84, 44, 67, 91, 100, 6, 26, 11, 53, 19, 60, 24, 73, 75, 78,
    ];
    let game = rules(0, move |square, moves| {
        if square == 100 {
            return Turn::Over(0.0);
        }
        for die in 1..=6 {
            let landed = if square + die > 100 {
                square
            } else {
                square + die
            };
            let jump = from.iter().position(|&start| start == landed);
            moves
                .push(die, jump.map_or(landed, |jump| to[jump]))
                .gain(1.0);
        }
        Turn::Chance
    });
    assert_close(value(&game), 39.225122308235);
}

#[test]
#[ignore = "takes seconds"]
fn the_starter_wins_pig_with_53_percent() {
    let game = Pig { goal: 100 };
    let table = table(&game);
    assert_close(table.value(&game.start()).unwrap(), 0.530592725);
    // With no points on either side, it pays to hold from 21 on.
    for (total, best) in [(20, pig::Move::Roll), (21, pig::Move::Hold)] {
        let position = pig::Position {
            total,
            is_rolling: false,
            ..game.start()
        };
        assert_eq!(table.best(&position), [best]);
    }
}

#[test]
fn pig_to_2_goes_to_the_first_who_rolls_no_1() {
    assert_close(value(&Pig { goal: 2 }), 6.0 / 7.0);
}

#[test]
fn the_box_is_shut_in_7_percent_of_games() {
    // A state has a bit for each open tile, and above those the roll, if there is one.
    let game = rules(511, |state, moves| {
        let (open, roll) = (state & 511, state >> 9);
        if open == 0 {
            return Turn::Over(1.0);
        }
        if roll == 0 {
            for sum in 2..=12u64 {
                moves
                    .push(sum, open | sum << 9)
                    .odds((6 - sum.abs_diff(7)) as f64);
            }
            return Turn::Chance;
        }
        let sum = |set: u64| {
            (1..=9)
                .map(|tile| tile * (set >> (tile - 1) & 1))
                .sum::<u64>()
        };
        let mut turn = Turn::Over(0.0);
        for set in (1..512).filter(|&set| set & !open == 0 && sum(set) == roll) {
            moves.push(set, open ^ set);
            turn = Turn::Max;
        }
        turn
    });
    assert_close(value(&game), 466473281.0 / 6530347008.0);
    let choice = Solver::new(&game).depth_limit(30).choose().unwrap();
    assert!(choice.proved);
    assert_close(choice.guess, 466473281.0 / 6530347008.0);
}

#[test]
fn the_gambler_never_begins_with_a_stake_of_nothing() {
    // A state is the capital, and above that one more than the stake, if there is one.
    let game = rules(50, |state, moves| match (state & 255, state >> 8) {
        (capital @ (0 | 100), _) => Turn::Over(capital as f64 / 100.0),
        (capital, 0) => {
            for stake in 0..=capital.min(100 - capital) {
                moves.push(stake, capital | (stake + 1) << 8);
            }
            Turn::Max
        }
        (capital, placed) => {
            moves.push(1, capital + (placed - 1)).odds(0.4);
            moves.push(0, capital - (placed - 1)).odds(0.6);
            Turn::Chance
        }
    });
    let table = table(&game);
    for (capital, chance) in [(25, 0.16), (50, 0.4), (75, 0.64)] {
        assert_close(table.value(&capital).unwrap(), chance);
    }
    for best in (1..100).map(|capital| table.best(&capital)) {
        assert!(best[0] != 0 && best.contains(&0), "{best:?}");
    }
}

#[test]
fn haddad_and_monmeges_chain_does_not_fool_the_solver() {
    for n in [5, 20, 40, 60] {
        let game = rules(n, move |state, moves| {
            if state == 0 || state == 2 * n {
                return Turn::Over(f64::from(state == 0));
            } else if state == n {
                moves.push(0, n - 1).odds(0.7);
                moves.push(1, n + 1).odds(0.3);
            } else {
                moves.push(0, if state < n { state - 1 } else { state + 1 });
                moves.push(1, n);
            }
            Turn::Chance
        });
        match Solver::new(&game).solve() {
            Ok(verdict) => assert_close(verdict.value, 0.7),
            // It takes 10^18 steps to end.
            Err(error) => assert!(n == 60 && error.to_string().contains("cannot be proved")),
        }
    }
}
