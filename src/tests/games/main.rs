//! Games and chance, against published values and brute force.

mod brute_force;
mod cases;
mod chess;
#[path = "../../../examples/connect_four/model.rs"]
mod connect_four;
#[path = "../puzzle_kit/data.rs"]
mod data;
mod errors;
mod limits;
#[path = "../../../examples/pig/model.rs"]
mod pig;
mod published;
mod random;

use std::ops::RangeInclusive;

use statesearch::games::{Game, Moves, Score, Solver, Table, Turn};

type Rule<T> = Box<dyn Fn(u64) -> T + Sync>;
type TurnRule<V> = Box<dyn Fn(u64, &mut Moves<Rules<V>>) -> Turn<V> + Sync>;

/// A game made of closures, so that the solvers are compiled once for each type of score.
struct Rules<V: Score> {
    start: u64,
    turn: TurnRule<V>,
    range: Rule<Option<RangeInclusive<V>>>,
    guide: Rule<Option<f64>>,
    canonical: Rule<u64>,
}

fn rules<V: Score>(
    start: u64,
    turn: impl Fn(u64, &mut Moves<Rules<V>>) -> Turn<V> + Sync + 'static,
) -> Rules<V> {
    Rules {
        start,
        turn: Box::new(turn),
        range: Box::new(|_| None),
        guide: Box::new(|_| None),
        canonical: Box::new(|state| state),
    }
}

impl<V: Score> Game for Rules<V> {
    type State = u64;
    type Move = u64;
    type Score = V;

    fn start(&self) -> u64 {
        self.start
    }

    fn turn(&self, &state: &u64, moves: &mut Moves<Self>) -> Turn<V> {
        (self.turn)(state, moves)
    }

    fn range(&self, &state: &u64) -> Option<RangeInclusive<V>> {
        (self.range)(state)
    }

    fn guide(&self, &state: &u64) -> Option<f64> {
        (self.guide)(state)
    }

    fn canonical(&self, state: u64) -> u64 {
        (self.canonical)(state)
    }
}

/// A state's turn, and its moves as (next, gain).
type Row<'a, V> = (Turn<V>, &'a [(u64, V)]);

/// A game written out, from state 0. A move is named by the state that it leads to.
fn listed<V: Score>(states: &[Row<V>]) -> Rules<V> {
    let owned = states.iter().map(|&(turn, list)| (turn, list.to_vec()));
    let states: Vec<_> = owned.collect();
    rules(0, move |state, moves| {
        let (turn, list) = &states[state as usize];
        for &(next, gain) in list {
            moves.push(next, next).gain(gain);
        }
        *turn
    })
}

fn player<V>(is_max: bool) -> Turn<V> {
    if is_max { Turn::Max } else { Turn::Min }
}

fn table<G: Game>(game: &G) -> Table<'_, G> {
    Solver::new(game).table().unwrap()
}

fn value<G: Game>(game: &G) -> G::Score {
    Solver::new(game).solve().unwrap().value
}

fn is_close(found: f64, expected: f64) -> bool {
    (found - expected).abs() <= 1e-9 * expected.abs().max(1.0)
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!(is_close(found, expected), "{found}, expected {expected}");
}
