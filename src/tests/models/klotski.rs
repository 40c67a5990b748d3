//! Klotski (Huarong Dao): bring the big block to the bottom centre, one step at a time.
//!
//! ```text
//! A B B C
//! A B B C
//! D E E F
//! D G H F
//! I . . J
//! ```
//!
//! Cell (row, column) is bit `5 * row + column`, so a fifth column stands between the rows as a
//! wall. A state holds, for each shape, the top left cells of its pieces, which makes pieces of
//! one shape interchangeable.

use statesearch::bits::ones;
use statesearch::{FewestMoves, Problem, Successors};

const BOARD: u32 = 0b01111_01111_01111_01111_01111;
/// The big block, the upright ones, the flat one and the single cells.
const SHAPES: [u32; 4] = [0b11_00011, 0b1_00001, 0b11, 0b1];

const fn cell(row: u32, column: u32) -> u32 {
    1 << (5 * row + column)
}

pub struct Klotski;

impl Problem for Klotski {
    type State = [u32; 4];
    /// The top left cell of a piece, before and after.
    type Move = (usize, usize);
    type Objective = FewestMoves;

    fn start(&self) -> [u32; 4] {
        [
            cell(0, 1),
            cell(0, 0) | cell(0, 3) | cell(2, 0) | cell(2, 3),
            cell(2, 1),
            cell(3, 1) | cell(3, 2) | cell(4, 0) | cell(4, 3),
        ]
    }

    fn successors(&self, corners: &[u32; 4], out: &mut Successors<Self>) {
        // Pieces do not overlap, so a product stamps a shape at each of its corners.
        let filled: u32 = corners
            .iter()
            .zip(SHAPES)
            .map(|(at, shape)| at * shape)
            .sum();
        for (kind, shape) in SHAPES.into_iter().enumerate() {
            for from in ones(corners[kind]) {
                let room = u64::from(BOARD & !filled | shape << from);
                let steps = [-5, -1, 1, 5].into_iter();
                for to in steps.filter_map(|step| from.checked_add_signed(step)) {
                    if u64::from(shape) << to & !room == 0 {
                        let mut next = *corners;
                        next[kind] ^= 1 << from | 1 << to;
                        out.push((from, to), next);
                    }
                }
            }
        }
    }

    fn is_goal(&self, corners: &[u32; 4]) -> bool {
        corners[0] == cell(3, 1)
    }

    fn reversible(&self) -> bool {
        true
    }
}
