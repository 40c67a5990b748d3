//! Whole tables, beside the loops that one would write by hand.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use statesearch::games::{Game, Moves, Solver, Turn};

use crate::pig::{Pig, Position};
use crate::{Side, chess};

/// Both count the states that White wins, the extra root included.
pub const CHESS: [Side; 2] = [|| Ok(Box::new(chess_table)), || Ok(Box::new(retrograde))];
/// Both give the starter's chance.
pub const PIG: [Side; 2] = [|| Ok(Box::new(pig_table)), || Ok(Box::new(value_iteration))];

struct KingAndRook;

impl Game for KingAndRook {
    type State = u32;
    type Move = ();
    type Score = i32;

    fn start(&self) -> u32 {
        chess::ROOT
    }

    fn turn(&self, &state: &u32, moves: &mut Moves<Self>) -> Turn<i32> {
        chess::turn(state, |next| _ = moves.push((), next))
    }
}

fn chess_table() -> f64 {
    let table = Solver::new(&KingAndRook)
        .table()
        .expect("the game is sound");
    table.iter().filter(|&(_, value)| value == 1).count() as f64
}

#[derive(Default)]
struct Node {
    predecessors: Vec<u32>,
    /// How many more successors must be won.
    waiting: u32,
    moves_left: Option<u16>,
}

fn retrograde() -> f64 {
    let mut nodes = FxHashMap::from_iter([(chess::ROOT, Node::default())]);
    let (mut open, mut won) = (VecDeque::from([chess::ROOT]), VecDeque::new());
    while let Some(state) = open.pop_front() {
        let mut moves = 0;
        let turn = chess::turn(state, |next| {
            let node = nodes.entry(next).or_insert_with(|| {
                open.push_back(next);
                Node::default()
            });
            node.predecessors.push(state);
            moves += 1;
        });
        let node = nodes.entry(state).or_default();
        node.waiting = if turn == Turn::Max { 1 } else { moves };
        if turn == Turn::Over(1) {
            won.push_back((state, 0));
        }
    }
    while let Some((state, left)) = won.pop_front() {
        let node = nodes.entry(state).or_default();
        node.moves_left = Some(left);
        for source in std::mem::take(&mut node.predecessors) {
            let waiting = &mut nodes.entry(source).or_default().waiting;
            if *waiting == 1 {
                won.push_back((source, left + 1));
            }
            *waiting = waiting.saturating_sub(1);
        }
    }
    nodes
        .values()
        .filter(|node| node.moves_left.is_some())
        .count() as f64
}

const RULES: Pig = Pig { goal: 100 };

fn pig_table() -> f64 {
    let table = Solver::new(&RULES).table().expect("the game is sound");
    table
        .value(&RULES.start())
        .expect("a table holds its start")
}

/// Gauss-Seidel sweeps from the end of the game to its start. It stops at a small change, which for
/// Pig happens to give nine digits, and proves nothing.
fn value_iteration() -> f64 {
    let mut values = FxHashMap::<Position, f64>::from_iter([(RULES.start(), 0.0)]);
    let (mut states, mut done) = (vec![RULES.start()], 0);
    while let Some(&state) = states.get(done) {
        RULES.rules(state, |_, next| {
            if values.insert(next, 0.0).is_none() {
                states.push(next);
            }
        });
        done += 1;
    }
    states.sort_by_key(|at| {
        (
            u16::from(at.mine) + u16::from(at.theirs),
            at.total,
            at.is_rolling,
        )
    });
    let mut change = 1.0;
    while change > 1e-10 {
        change = 0.0;
        for &state in states.iter().rev() {
            let (mut least, mut most, mut sum) = (1f64, 0f64, 0.0);
            let turn = RULES.rules(state, |_, next| {
                let value = values[&next];
                (least, most, sum) = (least.min(value), most.max(value), sum + value);
            });
            let value = match turn {
                Turn::Max => most,
                Turn::Min => least,
                Turn::Chance => sum / 6.0,
                Turn::Over(score) => score,
            };
            let old = values.insert(state, value).unwrap_or(0.0);
            change = (value - old).abs().max(change);
        }
    }
    values[&RULES.start()]
}
