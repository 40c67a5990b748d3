//! Sliding-tile puzzles of up to 16 cells, one board per `u64`.
//!
//! Bits `4t..4t + 4` hold the cell of tile `t`, and the blank is tile 0. In the default goal, tile
//! `t` is in cell `t`, so the solved 2x2 board is `0x3210`. Storing cells by tile, not tiles by
//! cell, makes it cheap to pick out the few tiles that a pattern database knows.

use std::str::FromStr;

use anyhow::{Context, Error, Result};
use statesearch::bits::ones;
use statesearch::{FewestMoves, Permutations, Problem, Ranking, Successors};

/// The lowest bit of every four.
const LOW_BITS: u64 = 0x1111_1111_1111_1111;

/// A puzzle of some size. Its start is its goal; boards to solve go to `Search::starts`.
#[derive(Clone, Copy)]
pub struct Tiles {
    pub rows: usize,
    pub columns: usize,
    /// For each cell, the set of cells beside it.
    pub neighbours: [u16; 16],
    goal: u64,
}

/// The four bits at place `index` of `packed`.
#[inline]
pub fn nibble(packed: u64, index: usize) -> usize {
    (packed >> (4 * index) & 15) as usize
}

impl Problem for Tiles {
    type State = u64;
    /// The tile that slides into the blank.
    type Move = u8;
    type Objective = FewestMoves;

    fn start(&self) -> u64 {
        self.goal
    }

    #[inline]
    fn successors(&self, &board: &u64, out: &mut Successors<Self>) {
        let blank = nibble(board, 0);
        for cell in ones(self.neighbours[blank]) {
            // The XOR zeroes the tile in `cell`, and the lowest zero is the first to borrow.
            let marked = board ^ (cell as u64 * LOW_BITS);
            let tile =
                (marked.wrapping_sub(LOW_BITS) & !marked & LOW_BITS << 3).trailing_zeros() / 4;
            let swap = (blank ^ cell) as u64;
            out.push(tile as u8, board ^ swap ^ swap << (4 * tile));
        }
    }

    fn is_goal(&self, board: &u64) -> bool {
        *board == self.goal
    }

    fn reversible(&self) -> bool {
        true
    }

    fn ranking(&self) -> Option<impl Ranking<u64>> {
        Some(Permutations::new(self.cells()))
    }
}

impl Tiles {
    pub fn cells(&self) -> usize {
        self.rows * self.columns
    }

    /// The same puzzle, with `board` as its goal.
    pub fn with_goal(self, board: u64) -> Self {
        Self {
            goal: board,
            ..self
        }
    }

    /// Half of all boards cannot be solved, and IDA* would take for ever to prove it. Each move
    /// swaps two tiles and takes the blank one step, so the sum of the two parities never changes.
    pub fn is_solvable(&self, board: u64) -> bool {
        let parity = |board| {
            let pairs = (0..self.cells()).flat_map(|b| (0..b).map(move |a| (a, b)));
            let inversions = pairs.filter(|&(a, b)| nibble(board, a) > nibble(board, b));
            let blank = nibble(board, 0);
            (inversions.count() + blank / self.columns + blank % self.columns) % 2
        };
        parity(board) == parity(self.goal)
    }

    /// The tiles of `board` in row order.
    pub fn by_cell(&self, board: u64) -> Vec<usize> {
        let mut tiles: Vec<_> = (0..self.cells()).collect();
        tiles.sort_by_key(|&tile| nibble(board, tile));
        tiles
    }
}

/// Reads a size such as `4x4`: rows, then columns.
impl FromStr for Tiles {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let sides = || {
            let (rows, columns) = text.split_once('x')?;
            let (rows, columns): (usize, usize) = (rows.parse().ok()?, columns.parse().ok()?);
            (rows.min(columns) >= 2 && rows.checked_mul(columns)? <= 16).then_some((rows, columns))
        };
        let (rows, columns) =
            sides().context("expected a size such as 3x4: at least 2x2, and at most 16 cells")?;
        let steps = |a: usize, b: usize| {
            (a / columns).abs_diff(b / columns) + (a % columns).abs_diff(b % columns)
        };
        let beside = |a| (0..rows * columns).filter(move |&b| steps(a, b) == 1);
        Ok(Self {
            rows,
            columns,
            neighbours: std::array::from_fn(|a| beside(a).map(|b| 1 << b).sum()),
            goal: (0..rows * columns)
                .map(|tile| (tile as u64) << (4 * tile))
                .sum(),
        })
    }
}
