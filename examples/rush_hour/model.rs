//! Rush Hour on bitboards.
//!
//! Cell (row, column) of the 6x6 board is bit `6 * row + column`. A piece is a mask, a slide is a
//! shift, and a collision is an AND. A state holds only what changes: three bits a piece, for how
//! far it is from the left or top edge.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail, ensure};
use statesearch::bits::{Field, ones};
use statesearch::{FewestMoves, Problem, Successors};

const SIDE: u64 = 6;
const THIRD_ROW: u64 = 0b11_1111 << (2 * SIDE);

struct Piece {
    name: char,
    /// Its cells when it touches the left or top edge.
    home: u64,
    /// The shift that slides it by one cell: 1 across, or `SIDE` down.
    stride: u64,
    /// Its offset when it touches the other edge.
    last: u64,
    offset: Field,
}

impl Piece {
    fn cells(&self, offset: u64) -> u64 {
        self.home << (offset * self.stride)
    }
}

/// A board, whose first piece is the red car.
pub struct RushHour {
    pieces: Vec<Piece>,
    walls: u64,
    start: u64,
}

/// A piece and how far it goes: right or down if positive.
#[derive(Clone, Copy, Debug)]
pub struct Slide {
    pub piece: char,
    pub by: i8,
}

impl Problem for RushHour {
    type State = u64;
    type Move = Slide;
    type Objective = FewestMoves;

    fn start(&self) -> u64 {
        self.start
    }

    fn successors(&self, &state: &u64, out: &mut Successors<Self>) {
        let cells = |piece: &Piece| piece.cells(piece.offset.get(state));
        let filled = self
            .pieces
            .iter()
            .fold(self.walls, |all, piece| all | cells(piece));
        for piece in &self.pieces {
            let (from, others) = (piece.offset.get(state), filled ^ cells(piece));
            let is_free = |&to: &u64| piece.cells(to) & others == 0;
            let back = (0..from).rev().take_while(is_free);
            let on = (from + 1..piece.last + 1).take_while(is_free);
            for to in back.chain(on) {
                let slide = Slide {
                    piece: piece.name,
                    by: to as i8 - from as i8,
                };
                out.push(slide, piece.offset.set(state, to));
            }
        }
    }

    fn is_goal(&self, &state: &u64) -> bool {
        let red = &self.pieces[0];
        red.offset.get(state) == red.last
    }

    fn reversible(&self) -> bool {
        true
    }
}

impl RushHour {
    /// The 36 cells of `state`, as they are parsed.
    pub fn spell(&self, state: u64) -> String {
        let mut cells = ['o'; 36];
        ones(self.walls).for_each(|cell| cells[cell] = 'x');
        for piece in &self.pieces {
            ones(piece.cells(piece.offset.get(state))).for_each(|cell| cells[cell] = piece.name);
        }
        cells.iter().collect()
    }

    /// Which piece is the red car. Michael Fogleman calls it `A`. ThinkFun's cards call it `X`,
    /// and have another car `A`. In both, the exit is in the third row.
    fn red_car(&self) -> Result<usize> {
        let across = (self.pieces.iter().enumerate()).filter(|(_, piece)| piece.stride == 1);
        let (named, others): (Vec<_>, Vec<_>) =
            across.partition(|(_, piece)| "AX".contains(piece.name));
        let faces_exit = |(_, piece): &(usize, &Piece)| piece.home & THIRD_ROW != 0;
        let walls = self.walls & THIRD_ROW;
        let rival = (others
            .into_iter()
            .find(faces_exit)
            .map(|(_, piece)| piece.name))
        .or((walls & walls >> 1 != 0).then_some('x'));
        match (&named[..], rival) {
            ([], _) => bail!("found no red car, expected a piece A or X that lies across"),
            ([a, x], _) if faces_exit(a) != faces_exit(x) => {
                Ok(if faces_exit(a) { a.0 } else { x.0 })
            }
            ([_, _], _) => bail!(
                "found that A or X may be the red car, expected just one of them in the third row"
            ),
            ([only], Some(rival)) if only.1.name == 'A' && !faces_exit(only) => {
                bail!("found {rival} in the third row, expected the red car A; call the red car X")
            }
            ([only, ..], _) => Ok(only.0),
        }
    }
}

/// Reads 36 cells in row order: `o`, `.` or `_` is empty, `x` a wall, and a capital letter a piece.
/// The red car is `A` or `X`.
impl FromStr for RushHour {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_known = |cell: char| cell.is_ascii_uppercase() || "o._x".contains(cell);
        if let Some(cell) = text.chars().find(|&cell| !is_known(cell)) {
            bail!("found the cell {cell:?}, expected o, ., x or a capital letter");
        }
        ensure!(text.len() == 36, "found {} cells, expected 36", text.len());
        let mask = |name| {
            text.match_indices(name)
                .map(|(cell, _)| 1 << cell)
                .sum::<u64>()
        };

        let mut board = Self {
            pieces: Vec::new(),
            walls: mask('x'),
            start: 0,
        };
        for name in ('A'..='Z').filter(|&name| text.contains(name)) {
            let (piece, offset) =
                piece(name, mask(name), board.pieces.len()).with_context(|| {
                    format!(
                        "found a bad piece {name}, expected two or more cells in a straight line"
                    )
                })?;
            board.start = piece.offset.set(board.start, offset);
            board.pieces.push(piece);
        }
        let red = board.red_car()?;
        board.pieces[..=red].rotate_right(1);
        Ok(board)
    }
}

/// The piece that covers `cells`, and its offset.
fn piece(name: char, cells: u64, index: usize) -> Option<(Piece, u64)> {
    let (first, length) = (
        u64::from(cells.trailing_zeros()),
        u64::from(cells.count_ones()),
    );
    let ways = [(1, first % SIDE), (SIDE, first / SIDE)];
    let (stride, offset) = ways.into_iter().find(|&(stride, offset)| {
        (2..=SIDE - offset).contains(&length)
            && (0..length).all(|i| cells >> (first + i * stride) & 1 == 1)
    })?;
    let piece = Piece {
        name,
        home: cells >> (offset * stride),
        stride,
        last: SIDE - length,
        offset: Field::new(3 * index as u32, 3),
    };
    Some((piece, offset))
}

impl fmt::Display for Slide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:+}", self.piece, self.by)
    }
}
