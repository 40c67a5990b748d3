//! Seeded random games, against brute force.

use std::ops::RangeInclusive;

use fastrand::Rng;
use statesearch::Error;
use statesearch::games::{Score, Solver, Turn};

use crate::brute_force::{Edge, Node, assured};
use crate::{Rules, assert_close, is_close, rules, table};

const INFINITY: f64 = f64::INFINITY;
const PLAYERS: &[Turn<f64>] = &[Turn::Max, Turn::Min];
const ALL: &[Turn<f64>] = &[Turn::Max, Turn::Min, Turn::Chance];

struct Shape {
    turns: &'static [Turn<f64>],
    gains: RangeInclusive<i32>,
    scores: RangeInclusive<i32>,
    /// Whether a move of this kind of turn may go back.
    loops: fn(Turn<f64>) -> bool,
}

fn random_game(rng: &mut Rng, len: usize, shape: &Shape) -> Vec<Node> {
    let gainless = rng.u8(..4);
    let node = |at: usize| {
        if at == len - 1 || at > 0 && rng.u8(..7) == 0 {
            let turn = Turn::Over(rng.i32(shape.scores.clone()).into());
            return Node {
                turn,
                edges: vec![],
            };
        }
        let turn = shape.turns[rng.usize(..shape.turns.len())];
        let (count, has_odds) = (rng.usize(1..=3), turn == Turn::Chance);
        let edge = |number| {
            // Chance that cannot trap a game has one move forward.
            let is_free = (shape.loops)(turn) && (number > 0 || (shape.loops)(Turn::Max));
            Edge {
                next: rng.usize(if is_free { 0 } else { at + 1 }..len.min(at + 9)),
                gain: f64::from(rng.i32(shape.gains.clone()) * i32::from(rng.u8(..4) >= gainless)),
                odds: if has_odds { rng.u8(1..=3).into() } else { 1.0 },
            }
        };
        let edges = (0..count).map(edge).collect();
        Node { turn, edges }
    };
    (0..len).map(node).collect()
}

/// Moves are named by their number. States `n` and `n + 1000` are symmetric.
fn as_rules<V: Score>(game: &[Node], convert: fn(f64) -> V) -> Rules<V> {
    let game = game.to_vec();
    let mut rules = rules(1000, move |state, moves| {
        let node = &game[state as usize % 1000];
        for (number, edge) in (0..).zip(&node.edges) {
            let pushed = moves.push(number, edge.next as u64 + number % 2 * 1000);
            let pushed = pushed.gain(convert(edge.gain));
            if node.turn == Turn::Chance {
                pushed.odds(edge.odds);
            }
        }
        match node.turn {
            Turn::Max => Turn::Max,
            Turn::Min => Turn::Min,
            Turn::Chance => Turn::Chance,
            Turn::Over(score) => Turn::Over(convert(score)),
        }
    });
    rules.canonical = Box::new(|state| state % 1000);
    rules
}

fn reachable(game: &[Node]) -> Vec<usize> {
    let next = |&at: &usize| game[at].edges.iter().map(|edge| edge.next);
    pathfinding::directed::bfs::bfs_reach(0, next).collect()
}

fn is_at_most(a: f64, b: f64) -> bool {
    a <= b || b.is_finite() && is_close(a, b)
}

/// The moves at `node` that are worth `value`.
fn keeping(node: &Node, value: f64, of: impl Fn(usize) -> f64) -> Vec<u64> {
    let moves = (0..).zip(&node.edges).filter(|_| node.turn != Turn::Chance);
    let kept = moves.filter(|(_, edge)| is_close(edge.gain + of(edge.next), value));
    kept.map(|(number, _)| number).collect()
}

/// Whatever is returned must be right. If `is_promised`, finite values must be returned.
fn check<V: Score + Into<f64>>(game: &[Node], convert: fn(f64) -> V, is_promised: bool) {
    let (low, high) = (
        assured(game, Turn::Max, -INFINITY),
        assured(game, Turn::Min, INFINITY),
    );
    let is_right = |at: usize, value| is_at_most(low[at], value) && is_at_most(value, high[at]);
    let is_finite = |at: usize| low[at].is_finite() && is_close(high[at], low[at]);
    let (rules, reached) = (as_rules(game, convert), reachable(game));
    let is_refusal = |error| matches!(error, Error::Model(text) if text.contains("the state ("));

    match Solver::new(&rules).solve() {
        Ok(verdict) => {
            assert!(is_right(0, verdict.value.into()), "{verdict:?} {game:?}");
            assert_eq!(verdict.best.is_some(), game[0].turn != Turn::Chance);
            if let Some(edge) = verdict.best.map(|best| game[0].edges[best as usize]) {
                let rest = verdict.value.into() - edge.gain;
                assert!(is_right(edge.next, rest), "{verdict:?} {game:?}");
            }
        }
        Err(error) => assert!(
            is_refusal(error) && !(is_promised && is_finite(0)),
            "{game:?}"
        ),
    }
    let choice = Solver::new(&rules).depth_limit(8).choose().unwrap();
    assert!(
        !choice.proved || is_right(0, choice.guess),
        "{choice:?} {game:?}"
    );

    let table = match Solver::new(&rules).table() {
        Ok(table) => table,
        Err(error) => {
            let is_owed = is_promised && reached.iter().all(|&at| is_finite(at));
            return assert!(is_refusal(error) && !is_owed, "{game:?}");
        }
    };
    assert_eq!(table.len(), reached.len());
    let value = |at: usize| table.value(&(at as u64)).unwrap().into();
    for &at in &reached {
        assert!(is_right(at, value(at)), "{at}: {} {game:?}", value(at));
        let mut best = table.best(&(at as u64 + 1000));
        best.sort();
        assert_eq!(best, keeping(&game[at], value(at), value), "{at} {game:?}");
    }
    for (player, side) in [(Turn::Max, 1.0), (Turn::Min, -1.0)] {
        let mut played = game.to_vec();
        for &at in reached.iter().filter(|&&at| game[at].turn == player) {
            played[at].edges = vec![game[at].edges[table.best(&(at as u64))[0] as usize]];
        }
        let achieved = assured(&played, player, -side * INFINITY);
        for &at in &reached {
            assert!(
                is_close(achieved[at], value(at)),
                "{player:?} at {at}: {game:?}"
            );
        }
    }
}

fn check_many(shape: Shape, is_promised: bool) {
    let mut rng = Rng::with_seed(1);
    for round in 0..400 {
        let game = random_game(&mut rng, 2 + round % 5, &shape);
        check(&game, |score| score, is_promised);
        if game.iter().all(|node| node.turn != Turn::Chance) {
            check(&game, |score| score as i32, is_promised);
        }
    }
}

fn with_loops(
    turns: &'static [Turn<f64>],
    gains: RangeInclusive<i32>,
    scores: RangeInclusive<i32>,
) -> Shape {
    Shape {
        turns,
        gains,
        scores,
        loops: |_| true,
    }
}

#[test]
fn loops_with_neither_chance_nor_gains_are_solved() {
    check_many(with_loops(PLAYERS, 0..=0, -3..=3), true);
}

#[test]
fn loops_that_end_whatever_the_players_do_are_solved() {
    let loops = |turn| turn == Turn::Chance;
    check_many(
        Shape {
            loops,
            ..with_loops(ALL, -3..=3, -3..=3)
        },
        true,
    );
}

#[test]
fn one_player_who_only_gains_is_solved() {
    check_many(with_loops(&[Turn::Max, Turn::Chance], 0..=2, 0..=5), true);
    check_many(with_loops(&[Turn::Min, Turn::Chance], -2..=0, -5..=0), true);
}

#[test]
fn one_player_who_only_pays_is_solved() {
    check_many(with_loops(&[Turn::Max, Turn::Chance], -2..=0, -5..=5), true);
    check_many(with_loops(&[Turn::Min, Turn::Chance], 0..=2, -5..=5), true);
}

#[test]
fn one_player_for_whom_every_loop_is_a_loss_is_solved() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..400 {
        let mut game = random_game(
            &mut rng,
            6,
            &with_loops(&[Turn::Max, Turn::Chance], -1..=0, -5..=5),
        );
        // Potentials give the gains both signs, and cancel round a loop.
        let potentials = [(); 6].map(|()| f64::from(rng.i8(-4..=4)));
        for (at, node) in game.iter_mut().enumerate() {
            for edge in &mut node.edges {
                edge.gain += potentials[edge.next] - potentials[at] - 1.0;
            }
        }
        check(&game, |score| score, true);
    }
}

#[test]
fn larger_games_that_seldom_end_satisfy_their_equations() {
    let (mut rng, loops) = (Rng::with_seed(6), |turn| turn == Turn::Chance);
    for _ in 0..100 {
        let mut game = random_game(
            &mut rng,
            40,
            &Shape {
                loops,
                ..with_loops(ALL, -3..=3, -3..=3)
            },
        );
        for node in game.iter_mut().filter(|node| node.turn == Turn::Chance) {
            node.edges[0].odds = 0.01;
        }
        let rules = as_rules(&game, |score| score);
        let table = table(&rules);
        // Every play ends, so the equations have one solution.
        let next = expectimax(&game, 1, &|state| table.value(&state).unwrap_or(0.0));
        table
            .iter()
            .for_each(|(&state, value)| assert_close(value, next[state as usize]));
    }
}

#[test]
fn any_other_game_is_right_or_refused() {
    check_many(with_loops(ALL, -2..=2, -3..=3), false);
    check_many(with_loops(ALL, 0..=0, -3..=3), false);
    check_many(with_loops(PLAYERS, -2..=2, -3..=3), false);
}

/// The values of a game without loops, by looking `depth` moves ahead.
fn expectimax(game: &[Node], depth: u32, guide: &dyn Fn(u64) -> f64) -> Vec<f64> {
    let below = (depth > 0).then(|| expectimax(game, depth - 1, guide));
    let value = |(at, node): (u64, &Node)| {
        let worths = || {
            node.edges
                .iter()
                .map(|edge| edge.gain + below.as_ref().unwrap()[edge.next])
        };
        let odds = || node.edges.iter().map(|edge| edge.odds);
        match node.turn {
            Turn::Over(score) => score,
            _ if depth == 0 => guide(at),
            Turn::Max => worths().fold(-INFINITY, f64::max),
            Turn::Min => worths().fold(INFINITY, f64::min),
            Turn::Chance => {
                worths().zip(odds()).map(|(a, b)| a * b).sum::<f64>() / odds().sum::<f64>()
            }
        }
    };
    (0..).zip(game).map(value).collect()
}

fn without_loops(rng: &mut Rng, turns: &'static [Turn<f64>]) -> Vec<Node> {
    let loops = |_| false;
    random_game(
        rng,
        60,
        &Shape {
            loops,
            ..with_loops(turns, -9..=9, -20..=20)
        },
    )
}

fn check_with_ranges<V: Score + Into<f64>>(game: &[Node], convert: fn(f64) -> V, rng: &mut Rng) {
    let (values, mut rules) = (expectimax(game, 60, &|_| 0.0), as_rules(game, convert));
    let mut range = |value: &f64| {
        let [below, above] = [(); 2].map(|()| f64::from(rng.u8(..3).pow(3)));
        rng.bool()
            .then(|| convert(value - below)..=convert(value + above))
    };
    let ranges: Vec<_> = values.iter().map(&mut range).collect();
    rules.range = Box::new(move |state| ranges[state as usize % 1000].clone());
    let best = keeping(&game[0], values[0], |at| values[at]);
    let keeps = |found: Option<u64>| found.map_or(best.is_empty(), |mv| best.contains(&mv));

    let verdict = Solver::new(&rules).solve().unwrap();
    assert_close(verdict.value.into(), values[0]);
    assert!(keeps(verdict.best), "{verdict:?} {game:?}");
    let choice = Solver::new(&rules).depth_limit(100).choose().unwrap();
    assert_close(choice.guess, values[0]);
    assert!(choice.proved && keeps(choice.best), "{choice:?} {game:?}");
    for (&state, value) in table(&rules).iter() {
        assert_close(value.into(), values[state as usize]);
    }
}

#[test]
fn ranges_change_no_answer() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..1000 {
        let mut game = without_loops(&mut rng, PLAYERS);
        check_with_ranges(&game, |score| score as i32, &mut rng);
        let edges = game.iter_mut().flat_map(|node| &mut node.edges);
        edges.for_each(|edge| edge.gain *= 0.1);
        check_with_ranges(&game, |score| score, &mut rng);
        check_with_ranges(&without_loops(&mut rng, ALL), |score| score, &mut rng);
    }
}

#[test]
fn a_choice_is_that_of_expectimax_to_its_depth() {
    let (mut rng, guide) = (Rng::with_seed(3), |state| {
        (state % 1000 * 7 % 11) as f64 - 4.5
    });
    for round in 0..2000 {
        let game = without_loops(&mut rng, [PLAYERS, ALL][round % 2]);
        let mut rules = as_rules(&game, |score| score);
        rules.guide = Box::new(move |state| Some(guide(state)));
        let limit = rng.u32(1..9);
        let choice = Solver::new(&rules).depth_limit(limit).choose().unwrap();
        assert!(choice.proved || choice.depth == limit);
        let depth = if choice.proved { 60 } else { limit };
        assert_close(choice.guess, expectimax(&game, depth, &guide)[0]);
        let below = expectimax(&game, depth - 1, &guide);
        let best = keeping(&game[0], choice.guess, |at| below[at]);
        assert!(
            choice.best.map_or(best.is_empty(), |mv| best.contains(&mv)),
            "{game:?}"
        );
    }
}

#[test]
fn moves_left_is_the_soonest_win_against_the_latest_loss() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..1000 {
        let game = random_game(&mut rng, 25, &with_loops(PLAYERS, 0..=0, -2..=2));
        let rules = as_rules(&game, |score| score as i32);
        let table = table(&rules);
        let values = expectimax(&game, 25, &|_| 0.0);
        let mut kept = game.clone();
        for (node, &value) in kept.iter_mut().zip(&values) {
            node.edges.retain(|edge| values[edge.next] == value);
        }
        // With a horizon of 0, a win shows in full once the search is deep enough to force it.
        let ahead: Vec<_> = (0..25)
            .map(|depth| expectimax(&kept, depth, &|_| 0.0))
            .collect();
        for (&state, value) in table.iter() {
            let at = state as usize;
            assert_eq!(f64::from(value), values[at]);
            let soonest = ahead.iter().position(|values| values[at] == value.into());
            let left = table.moves_left(&state);
            assert_eq!(left, soonest.filter(|_| value != 0).map(|left| left as u32));
            if let Some(left @ 1..) = left {
                let next = game[at].edges[table.best(&state)[0] as usize].next;
                assert_eq!(table.moves_left(&(next as u64)), Some(left - 1));
            }
        }
    }
}
