//! Who wins Connect Four. Both sides share one move generator, which tries the centre first, and know
//! nothing else but that no result beats a win.
//!
//! A board is `W` by `H`. If `C` is set the generator is careful: it lists only wins if there are any,
//! and otherwise only blocks if there is a threat.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Context, Result};
use minimax::{IterativeOptions, IterativeSearch, Strategy, Winner};
use statesearch::games::{Game, Moves, Solver, Turn};

use crate::{Side, data};

pub const ENDINGS: &str = "connect-four/Test_L3_R1";
const MEMORY: usize = 64 << 20;

/// Added to the peer's keys, above the bits of a board.
static SALT: AtomicU64 = AtomicU64::new(0);

/// The stones of the player to move and of both, with `H + 1` bits a column.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Board<const W: u8, const H: u8, const C: bool> {
    mine: u64,
    all: u64,
}

impl<const W: u8, const H: u8, const C: bool> Board<W, H, C> {
    const EMPTY: Self = Self { mine: 0, all: 0 };

    fn side(self) -> i32 {
        1 - 2 * (self.all.count_ones() % 2) as i32
    }

    fn play(self, column: u8) -> Self {
        Self {
            mine: self.mine ^ self.all,
            all: self.all | (self.all + (1 << (column * (H + 1)))),
        }
    }

    fn ending(self) -> Option<Winner> {
        let stones = self.mine ^ self.all;
        let has_four = [1, H, H + 1, H + 2].into_iter().any(|step| {
            let pairs = stones & stones >> step;
            pairs & pairs >> (2 * step) != 0
        });
        if has_four {
            return Some(Winner::PlayerJustMoved);
        }
        (self.all.count_ones() == u32::from(W * H)).then_some(Winner::Draw)
    }

    /// The cells that would complete a line of `stones`.
    fn threats(stones: u64) -> u64 {
        let along = |step: u8| {
            let (up, down) = (|n| stones << (n * step), |n| stones >> (n * step));
            up(1) & up(2) & (up(3) | down(1)) | down(1) & down(2) & (down(3) | up(1))
        };
        along(1) | along(H) | along(H + 1) | along(H + 2)
    }

    fn for_each_move(self, mut push: impl FnMut(u8)) {
        let bottom: u64 = (0..W).map(|column| 1 << (column * (H + 1))).sum();
        let mut open = (self.all + bottom) & !(bottom << H);
        if C {
            let urgent =
                [self.mine, self.mine ^ self.all].map(|stones| open & Self::threats(stones));
            open = urgent.into_iter().find(|&cells| cells != 0).unwrap_or(open);
        }
        for i in 0..W {
            let column = if i % 2 == 0 {
                W / 2 + i / 2
            } else {
                W / 2 - i.div_ceil(2)
            };
            if open >> (column * (H + 1)) & ((1 << H) - 1) != 0 {
                push(column);
            }
        }
    }
}

struct Rules<const W: u8, const H: u8, const C: bool>;

impl<const W: u8, const H: u8, const C: bool> Game for Rules<W, H, C> {
    type State = Board<W, H, C>;
    type Move = u8;
    type Score = i32;

    fn start(&self) -> Board<W, H, C> {
        Board::EMPTY
    }

    fn turn(&self, board: &Board<W, H, C>, moves: &mut Moves<Self>) -> Turn<i32> {
        match board.ending() {
            Some(Winner::Draw) => return Turn::Over(0),
            Some(_) => return Turn::Over(-board.side()),
            None => board.for_each_move(|column| _ = moves.push(column, board.play(column))),
        }
        if board.side() == 1 {
            Turn::Max
        } else {
            Turn::Min
        }
    }

    fn range(&self, _: &Board<W, H, C>) -> Option<RangeInclusive<i32>> {
        Some(-1..=1)
    }
}

impl<const W: u8, const H: u8, const C: bool> minimax::Game for Rules<W, H, C> {
    type S = Board<W, H, C>;
    type M = u8;

    fn generate_moves(board: &Self::S, moves: &mut Vec<u8>) -> Option<Winner> {
        let ending = board.ending();
        if ending.is_none() {
            board.for_each_move(|column| moves.push(column));
        }
        ending
    }

    fn apply(board: &mut Self::S, column: u8) -> Option<Self::S> {
        Some(board.play(column))
    }

    fn get_winner(board: &Self::S) -> Option<Winner> {
        board.ending()
    }

    fn zobrist_hash(board: &Self::S) -> u64 {
        // The sum tells all boards apart. SplitMix64 then mixes it.
        let mut key =
            (board.mine + board.all + SALT.load(Relaxed)).wrapping_add(0x9e37_79b9_7f4a_7c15);
        key = (key ^ key >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        key = (key ^ key >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        key ^ key >> 31
    }
}

impl<const W: u8, const H: u8, const C: bool> minimax::Evaluator for Rules<W, H, C> {
    type G = Self;

    fn evaluate(&self, _: &Board<W, H, C>) -> minimax::Evaluation {
        0
    }
}

/// The result for the player to move.
fn ours<const W: u8, const H: u8, const C: bool>(board: Board<W, H, C>) -> i32 {
    let solver = Solver::new(&Rules).start(board).memory_limit(MEMORY as u64);
    board.side() * solver.solve().expect("the game is sound").value
}

fn searcher<const W: u8, const H: u8, const C: bool>() -> IterativeSearch<Rules<W, H, C>> {
    // These two options make the peer a quarter to a half quicker than its defaults.
    let options = IterativeOptions::new()
        .with_mtdf()
        .with_double_step_increment()
        .with_table_byte_size(MEMORY);
    IterativeSearch::new(Rules, options)
}

fn theirs<const W: u8, const H: u8, const C: bool>(
    search: &mut IterativeSearch<Rules<W, H, C>>,
    board: Board<W, H, C>,
) -> i32 {
    search.set_max_depth(W * H - board.all.count_ones() as u8);
    search.choose_move(&board);
    search.root_value().signum().into()
}

pub const fn winner<const W: u8, const H: u8, const C: bool>() -> [Side; 2] {
    [
        || Ok(Box::new(|| ours(Board::<W, H, C>::EMPTY).into())),
        || {
            Ok(Box::new(|| {
                theirs(&mut searcher(), Board::<W, H, C>::EMPTY).into()
            }))
        },
    ]
}

/// Work that counts the positions of the test set that `solve` gets right.
fn count_right(
    mut solve: impl FnMut(Board<7, 6, true>) -> i32 + 'static,
) -> Result<Box<dyn FnMut() -> f64>> {
    let mut cases = Vec::new();
    for line in data::read(ENDINGS)?.lines() {
        let (moves, score) = line.split_once(' ').context("a line has no score")?;
        let board = moves
            .bytes()
            .fold(Board::EMPTY, |board, digit| board.play(digit - b'1'));
        cases.push((board, score.parse::<i32>()?.signum()));
    }
    Ok(Box::new(move || {
        cases.iter().filter(|case| solve(case.0) == case.1).count() as f64
    }))
}

/// The peer gets its table ready made, and one for all positions. A second round would find its
/// answers there, so each round hashes the boards anew.
pub const fn endings() -> [Side; 2] {
    [
        || count_right(ours),
        || {
            let (mut search, mut solved) = (searcher(), 0u64);
            count_right(move |board| {
                SALT.store((solved / 100) << 50, Relaxed);
                solved += 1;
                theirs(&mut search, board)
            })
        },
    ]
}
