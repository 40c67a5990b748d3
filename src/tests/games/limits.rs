//! Limits, cancellation and progress.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use statesearch::games::{Game, Moves, Solver, Turn};
use statesearch::{CancelToken, Error, Limit};

use crate::connect_four::ConnectFour;
use crate::{Rules, player, rules, value};

/// A tree far too large to solve, 60 moves deep. `on_turn` sees each call.
fn tree(on_turn: impl Fn() + Sync + 'static) -> Rules<i32> {
    rules(1, move |state, moves| {
        on_turn();
        if state >> 60 != 0 {
            return Turn::Over((state.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 54) as i32);
        }
        moves.push(0, 2 * state);
        moves.push(1, 2 * state + 1);
        player(state.ilog2() % 2 == 0)
    })
}

#[track_caller]
fn assert_stopped<T>(result: Result<T, Error>, expected: Limit) {
    let error = result.err();
    assert!(
        matches!(error, Some(Error::Stopped(limit)) if limit == expected),
        "{error:?}"
    );
}

#[test]
fn the_state_limit_holds() {
    let game = tree(|| {});
    let solver = |states| Solver::new(&game).state_limit(states);
    assert_stopped(solver(1000).solve(), Limit::States);
    assert_stopped(solver(1000).table(), Limit::States);
    let choice = solver(1000).choose().unwrap();
    assert!(choice.stats.expanded == 1000 && choice.depth > 5 && !choice.proved);
    let choice = solver(0).choose().unwrap();
    assert_eq!(
        (choice.best, choice.depth, choice.proved),
        (Some(0), 0, false)
    );
}

#[test]
fn the_time_limit_holds_when_turns_are_slow() {
    let game = tree(|| std::thread::sleep(Duration::from_millis(2)));
    let solver = || Solver::new(&game).time_limit(Duration::from_millis(30));
    let began = Instant::now();
    assert_stopped(solver().solve(), Limit::Time);
    assert_stopped(solver().table(), Limit::Time);
    assert!(solver().choose().unwrap().best.is_some());
    assert!(began.elapsed() < Duration::from_secs(2));
}

#[test]
fn a_cancellation_stops_the_calls_at_once() {
    for call in 0..3 {
        let (token, calls) = (CancelToken::new(), Arc::new(AtomicU64::new(0)));
        let (trigger, counter) = (token.clone(), calls.clone());
        let game = tree(move || {
            if counter.fetch_add(1, Relaxed) == 500 {
                trigger.cancel();
            }
        });
        let solver = Solver::new(&game).cancel_token(token);
        match call {
            0 => assert_stopped(solver.solve(), Limit::Cancelled),
            1 => assert_stopped(solver.table(), Limit::Cancelled),
            _ => assert!(solver.choose().unwrap().depth > 0),
        }
        assert_eq!(calls.load(Relaxed), 501);
    }
}

#[test]
fn progress_is_reported_and_can_stop_the_solving_of_a_loop() {
    // A walk on a torus, which takes long to solve once it is listed.
    let game = rules(1, |state, moves| {
        for step in [1, 400, 159_999, 159_600] {
            moves.push(step, (state + step) % 160_000).gain(1.0);
        }
        if state == 0 {
            Turn::Over(0.0)
        } else {
            Turn::Chance
        }
    });
    let token = CancelToken::new();
    let solver = Solver::new(&game).cancel_token(token.clone());
    let solver = solver.on_progress(Duration::from_millis(1), |progress| {
        if progress.stats.expanded == 160_000 {
            token.cancel();
        }
    });
    assert_stopped(solver.table(), Limit::Cancelled);
}

#[test]
fn alpha_beta_forgets_at_the_memory_limit_and_a_table_stops() {
    let game = ConnectFour::new(5, 4).unwrap();
    let solver = || Solver::new(&game).memory_limit(64 << 10);
    let (free, tight) = (
        Solver::new(&game).solve().unwrap(),
        solver().solve().unwrap(),
    );
    assert!(tight.stats.peak_bytes <= 64 << 10 && free.stats.peak_bytes > 128 << 10);
    assert_eq!(tight.value, free.value);
    assert!(solver().depth_limit(12).choose().unwrap().stats.peak_bytes <= 64 << 10);
    assert_stopped(solver().table(), Limit::Memory);
}

#[test]
fn an_endless_path_stops_at_the_memory_limit() {
    let game = rules(0, |state, moves| {
        moves.push(0, state + 1);
        player::<i32>(true)
    });
    assert_stopped(
        Solver::new(&game).memory_limit(1 << 20).solve(),
        Limit::Memory,
    );
}

#[test]
fn a_small_solve_takes_little_memory_under_a_large_limit() {
    let game = ConnectFour::new(7, 6).unwrap();
    let position = game.parse("1122").unwrap();
    let position = ["3", "3"]
        .iter()
        .try_fold(position, |at, mv| game.play(at, mv));
    let solver = Solver::new(&game).start(position.unwrap());
    let verdict = solver.memory_limit(1 << 30).solve().unwrap();
    assert_eq!((verdict.value, verdict.best), (18, Some(4)));
    assert!(verdict.stats.peak_bytes < 16 << 10);
}

/// Nim, on states that own a kilobyte each.
struct Nim;

impl Game for Nim {
    type State = (Vec<u8>, bool);
    type Move = ();
    type Score = i32;

    fn start(&self) -> Self::State {
        ([&[2, 3, 4, 5][..], &[0; 1000]].concat(), true)
    }

    fn turn(&self, (heaps, is_max): &Self::State, moves: &mut Moves<Self>) -> Turn<i32> {
        let mut turn = Turn::Over(if *is_max { -1 } else { 1 });
        for (heap, left) in (0..4).flat_map(|heap| (0..heaps[heap]).map(move |left| (heap, left))) {
            let mut next = heaps.clone();
            next[heap] = left;
            moves.push((), (next, !is_max));
            turn = player(*is_max);
        }
        turn
    }
}

#[test]
fn what_states_own_is_counted() {
    let solver = || Solver::new(&Nim).memory_limit(256 << 10);
    assert_stopped(solver().table(), Limit::Memory);
    let verdict = solver().solve().unwrap();
    assert_eq!((verdict.value, value(&Nim)), (-1, -1));
    assert!(verdict.stats.stored < 256);
}
