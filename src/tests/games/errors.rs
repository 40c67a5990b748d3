//! Bad models and bad options.

use statesearch::Error;
use statesearch::games::Turn::{Chance, Max, Min, Over};
use statesearch::games::{Score, Solver};

use crate::{Rules, listed, rules};

/// The errors of `table`, `solve` and `choose`.
fn errors<V: Score>(game: &Rules<V>) -> [Option<Error>; 3] {
    let solver = || Solver::new(game);
    [
        solver().table().err(),
        solver().solve().err(),
        solver().depth_limit(9).choose().err(),
    ]
}

#[track_caller]
fn assert_model(errors: &[Option<Error>], expected: &str) {
    for error in errors {
        assert!(
            matches!(error, Some(Error::Model(text)) if text.contains(expected)),
            "{error:?}"
        );
    }
}

#[test]
fn a_turn_needs_a_move() {
    for turn in [Max, Min, Chance] {
        let game = listed(&[(Max, &[(1, 0.0)]), (turn, &[])]);
        assert_model(&errors(&game), "at the state (1): found no move");
    }
}

#[test]
fn odds_are_positive_finite_and_for_chance() {
    let game = |turn, odds| {
        rules(7, move |state, moves| {
            moves.push(0, 0).odds(odds);
            moves.push(1, 1).odds(odds);
            if state == 7 { turn } else { Over(state as f64) }
        })
    };
    for odds in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_model(
            &errors(&game(Chance, odds)),
            &format!("(7): found the odds {odds}"),
        );
    }
    assert_model(
        &errors(&game(Min, 1.0)),
        "(7): found odds on a player's move",
    );
    for odds in [f64::MAX, 5e-324] {
        assert_eq!(crate::value(&game(Chance, odds)), 0.5);
    }
}

#[test]
fn chance_needs_floats() {
    let game = listed(&[(Chance, &[(1, 0)]), (Over(1), &[])]);
    assert_model(&errors(&game), "needs `type Score = f64`");
}

#[test]
fn scores_gains_and_guides_are_numbers() {
    for bad in [f64::NAN, f64::INFINITY] {
        let game = listed(&[(Max, &[(1, 0.0)]), (Over(bad), &[])]);
        assert_model(&errors(&game), &format!("(1): found the score {bad}"));
        let game = listed(&[(Max, &[(1, bad)]), (Over(0.0), &[])]);
        assert_model(&errors(&game), &format!("(0): found the gain {bad}"));
    }
    let mut game = listed(&[(Max, &[(0, 0.0)])]);
    game.guide = Box::new(|_| Some(f64::NAN));
    assert_model(&errors(&game)[2..], "(0): `guide` gives NaN");
}

#[test]
fn a_value_outside_its_range_is_refused() {
    let mut game = listed(&[(Max, &[(1, 0)]), (Over(5), &[])]);
    game.range = Box::new(|_| Some(-1..=1));
    assert_model(&errors(&game), "`range`");
    game.range = Box::new(|state| Some(1..=state as i32 - 1));
    assert_model(&errors(&game), "`range`");
    game.range = Box::new(|state| (state == 1).then_some(0..=0));
    assert_model(
        &errors(&game)[..1],
        "(1): found the value 5, but `range` gives 0..=0",
    );
}

#[test]
fn a_symmetry_may_not_swap_the_sides() {
    let mut game = listed(&[
        (Max, &[(2, 0)]),
        (Max, &[(3, 0)]),
        (Min, &[(3, 0)]),
        (Over(1), &[]),
    ]);
    game.canonical = Box::new(|state| if state == 2 { 1 } else { state });
    assert_model(&errors(&game), "(2): `canonical` turns Min into Max");
}

#[test]
fn sums_are_checked() {
    let whole = listed(&[(Max, &[(1, i32::MAX)]), (Over(1), &[])]);
    let wide = listed(&[(Min, &[(1, i64::MIN)]), (Over(-1 << 20), &[])]);
    let float = listed(&[(Max, &[(1, f64::MAX)]), (Over(f64::MAX), &[])]);
    for error in [errors(&whole), errors(&wide), errors(&float)]
        .iter()
        .flatten()
    {
        assert!(matches!(error, Some(Error::Overflow)), "{error:?}");
    }
}

#[test]
fn an_infinite_or_undefined_value_names_a_state() {
    let gaining = listed(&[
        (Max, &[(1, 0.0)]),
        (Max, &[(1, 1.0), (2, 0.0)]),
        (Over(0.0), &[]),
    ]);
    let losing = listed(&[(Max, &[(1, 0.0)]), (Chance, &[(1, -1.0), (1, 0.0)])]);
    let swinging = listed(&[(Max, &[(1, 0.0)]), (Chance, &[(1, 1.0), (1, -1.0)])]);
    for game in [gaining, losing, swinging] {
        assert_model(&errors(&game)[..2], "at the state (1): found a loop");
    }
}

#[test]
fn no_option_is_ignored() {
    let game = listed(&[(Over(0), &[])]);
    let limited = || Solver::new(&game).depth_limit(3);
    let unlimited = Solver::new(&game).memory_limit(1 << 20);
    for error in [
        limited().solve().err(),
        limited().table().err(),
        unlimited.choose().err(),
    ] {
        assert!(matches!(&error, Some(Error::Unsupported(text)) if text.contains("`depth_limit`")));
    }
}

#[test]
#[ignore = "takes seconds"]
fn a_large_tangle_of_infinite_value_is_refused() {
    // Min loses a point a move, and the only ending is behind a move of Max's.
    let game = rules(0, |state, moves| {
        let mut rng = fastrand::Rng::with_seed(state);
        for mv in 0..3 {
            moves.push(mv, rng.u64(..12_000)).gain(1.0);
        }
        if state == 0 {
            moves.push(3, u64::MAX);
        }
        match state {
            u64::MAX => Over(0.0),
            _ => [Max, Min, Chance][state as usize % 3],
        }
    });
    assert_model(&[Solver::new(&game).table().err()], "found a loop");
}
