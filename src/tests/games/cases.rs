//! Small games on which solvers are known to go wrong, and very long ones.

use statesearch::games::Turn::{Chance, Max, Min, Over};
use statesearch::games::{Solver, Turn};

use crate::{Rules, assert_close, listed, player, rules, table, value};

#[test]
fn the_first_best_move_makes_progress() {
    let plain = listed(&[(Max, &[(0, 0), (1, 0)]), (Over(1), &[])]);
    assert_eq!(table(&plain).best(&0), [1, 0]);
    let with_chance = listed(&[
        (Max, &[(1, 0.0), (2, 0.0)]),
        (Chance, &[(0, 0.0), (1, 0.0)]),
        (Chance, &[(0, 0.0), (3, 0.0)]),
        (Over(1.0), &[]),
    ]);
    assert_eq!(table(&with_chance).best(&0), [2, 1]);
}

#[test]
fn a_loop_that_seldom_ends_is_not_cut_short() {
    for odds in [1e-3, 1e-9, 1e-15] {
        let game = rules(0, move |state, moves| {
            if state == 2 {
                return Over(0.0);
            }
            moves.push(0, 1 - state).gain(1.0);
            moves.push(1, 2).odds(odds);
            Chance
        });
        assert_close(value(&game), 1.0 / odds);
    }
}

#[test]
fn a_long_random_walk_takes_the_product_of_its_distances() {
    let game = rules(3000, |state, moves| {
        if state == 0 || state == 10_000 {
            return Over(0.0);
        }
        moves.push(0, state - 1).gain(1.0);
        moves.push(1, state + 1).gain(1.0);
        Chance
    });
    for (&state, steps) in table(&game).iter() {
        assert_close(steps, (state * (10_000 - state)) as f64);
    }
}

#[test]
fn gains_of_both_signs_add_up() {
    // Going on is worth x = -3 + (8 + x) / 2, which is 2.
    let game = listed(&[
        (Max, &[(2, 1.0), (1, -3.0)]),
        (Chance, &[(0, 8.0), (2, 0.0)]),
        (Over(0.0), &[]),
    ]);
    let verdict = Solver::new(&game).solve().unwrap();
    assert_close(verdict.value, 2.0);
    assert_eq!(verdict.best, Some(1));
}

#[test]
fn a_loop_that_only_loses_on_balance_is_left() {
    let game = listed(&[
        (Max, &[(1, 3), (2, 1)]),
        (Max, &[(0, -4), (2, -1)]),
        (Over(0), &[]),
    ]);
    assert_eq!((value(&game), table(&game).best(&0)), (2, vec![1]));
}

#[test]
fn a_trap_that_the_player_can_avoid_does_not_spoil_the_value() {
    // The loop at 1 gains something on the way, and loses without end.
    let game = listed(&[
        (Max, &[(1, 5.0), (3, 1.0)]),
        (Chance, &[(2, 1.0)]),
        (Chance, &[(1, -2.0), (2, -1.0)]),
        (Over(2.0), &[]),
    ]);
    let verdict = Solver::new(&game).solve().unwrap();
    assert_eq!((verdict.value, verdict.best), (3.0, Some(3)));
}

#[test]
fn a_repetition_on_one_path_does_not_spoil_a_win_on_another() {
    // Below 1, state 3 can only repeat. Reached through 2, it wins by way of 1.
    let mut game = listed(&[
        (Min, &[(1, 0), (2, 0)]),
        (Max, &[(3, 0), (4, 0)]),
        (Max, &[(3, 0)]),
        (Min, &[(1, 0)]),
        (Over(1), &[]),
    ]);
    assert_eq!(value(&game), 1);
    game.range = Box::new(|_| Some(-1..=1));
    let choice = Solver::new(&game).depth_limit(9).choose().unwrap();
    assert_eq!((choice.guess, choice.proved), (1.0, true));
}

/// The players take turns for `len` moves, of one step or `stride` steps.
fn corridor(len: u64, stride: u64, gain: i32, end: Turn<i32>) -> Rules<i32> {
    rules(0, move |state, moves| {
        if state >= len {
            return end;
        }
        moves.push(1, state + 1).gain(gain);
        moves
            .push(stride, state + stride)
            .gain(gain * stride as i32);
        player(state % 2 == 0)
    })
}

#[test]
fn a_draw_is_told_from_not_known_at_any_depth() {
    let game = corridor(300, 1, 0, Over(0));
    let choose = |depth| Solver::new(&game).depth_limit(depth).choose().unwrap();
    let (near, far) = (choose(299), choose(300));
    assert_eq!((near.guess, near.proved, near.depth), (0.0, false, 299));
    assert_eq!((far.guess, far.proved, far.depth), (0.0, true, 300));
}

#[test]
fn a_value_is_maxs_whoever_moves_and_all_equal_moves_are_given() {
    let game = listed(&[
        (Min, &[(1, 0), (2, 0), (3, 0)]),
        (Over(-2), &[]),
        (Over(5), &[]),
        (Over(-2), &[]),
    ]);
    let table = table(&game);
    assert_eq!((value(&game), table.best(&0)), (-2, vec![1, 3]));
    assert_eq!(
        (table.value(&9), table.best(&9), table.moves_left(&9)),
        (None, vec![], None)
    );
}

#[test]
fn a_game_that_is_over_has_a_value_and_no_move() {
    let game = listed(&[(Max, &[(1, 0)]), (Over(7), &[])]);
    let verdict = Solver::new(&game).start(1).solve().unwrap();
    assert_eq!((verdict.value, verdict.best), (7, None));
    let choice = Solver::new(&game).start(1).depth_limit(3).choose().unwrap();
    assert_eq!(
        (choice.guess, choice.best, choice.proved),
        (7.0, None, true)
    );
}

#[test]
fn large_whole_numbers_stay_exact() {
    let big = i64::MAX - 9;
    let game = listed(&[
        (Max, &[(1, 1), (2, 3), (1, 2)]),
        (Over(big), &[]),
        (Over(big), &[]),
    ]);
    let verdict = Solver::new(&game).solve().unwrap();
    assert_eq!((verdict.value, verdict.best), (big + 3, Some(2)));
    assert_eq!(table(&game).best(&0), [2]);
}

const MILLION: u64 = 1_000_000;

#[test]
fn a_million_moves_take_linear_work() {
    for (stride, gain, expected) in [(1, 0, 1), (3, 0, 1), (1, 2, 2_000_001)] {
        let game = corridor(MILLION, stride, gain, Over(1));
        let verdict = Solver::new(&game).solve().unwrap();
        assert_eq!(verdict.value, expected);
        assert!(verdict.stats.expanded < 5 * MILLION, "{verdict:?}");
    }
    let game = corridor(MILLION, 1, 0, Over(1));
    assert_eq!(table(&game).moves_left(&0), Some(MILLION as u32));
}

#[test]
fn a_long_game_with_many_sums_takes_linear_work() {
    let game = rules(0, |state, moves| {
        if state >= 20_000 {
            return Over(0);
        }
        for step in 1..=3 {
            moves
                .push(step, state + step)
                .gain((state * state * step % 1009) as i32 - 500);
        }
        player(state % 2 == 0)
    });
    let verdict = Solver::new(&game).solve().unwrap();
    assert_eq!(Some(verdict.value), table(&game).value(&0));
    assert!(verdict.stats.expanded < 20 * 20_000, "{verdict:?}");
}

#[test]
fn a_loop_of_a_million_moves_is_solved() {
    let ring = rules(0, |state, moves| {
        moves.push(0, (state + 1) % MILLION);
        player::<i32>(state % 2 == 0)
    });
    assert_eq!(value(&ring), 0);
    let laps = rules(0, |state, moves| {
        moves.push(0, (state + 1) % MILLION).gain(1.0);
        if state == MILLION - 1 {
            moves.push(1, MILLION).gain(1.0).odds(1e4);
        }
        if state == MILLION { Over(0.0) } else { Chance }
    });
    assert_close(value(&laps), 1e6 + 100.0);
}
