//! The field: three layers of bits that petgraph can walk as a graph.
//!
//! The layers are row-major and include a ring of cells outside the field.
//! Leaving is then an ordinary step, and a cell's neighbours are found by
//! adding and subtracting, with no division. A 2x1 field is numbered
//!
//! ```text
//! 0  1  2  3
//! 4 [5  6] 7
//! 8  9 10 11
//! ```

use std::array;
use std::iter::Flatten;

use petgraph::Undirected;
use petgraph::visit::{GraphBase, GraphProp, IntoNeighbors, NodeIndexable, VisitMap, Visitable};

use super::layer::Layer;
use super::step::Step;

/// A rectangle of wheat, walls and fire, with one player.
///
/// `&Field` is a petgraph graph whose nodes are [`Cell`]s. It stores three
/// bits a cell and no edges.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) walls: Layer,
    pub(super) fire: Layer,
    pub(super) outside: Layer,
    pub(super) player: Cell,
}

/// A cell of a [`Field`], or of the ring just outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell(pub(super) u32);

impl Cell {
    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}

impl Field {
    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Where the player starts.
    pub fn player(&self) -> Cell {
        self.player
    }

    /// The cells that burn at the start.
    pub fn fires(&self) -> impl Iterator<Item = Cell> + Clone + '_ {
        self.fire.bits().iter_ones().map(|index| Cell(index as u32))
    }

    /// The cells that neither the player nor the fire enters.
    pub fn walls(&self) -> impl Iterator<Item = Cell> + Clone + '_ {
        self.walls
            .bits()
            .iter_ones()
            .map(|index| Cell(index as u32))
    }

    /// The row and column of `cell`, from 0, or `None` outside the field.
    pub fn position(&self, cell: Cell) -> Option<(usize, usize)> {
        let row = (cell.index() / self.stride()).checked_sub(1)?;
        let column = (cell.index() % self.stride()).checked_sub(1)?;
        (row < self.height && column < self.width).then_some((row, column))
    }

    #[inline]
    pub(super) fn is_outside(&self, cell: Cell) -> bool {
        self.outside.get(cell.index())
    }

    #[cold]
    fn contains(&self, cell: Cell) -> bool {
        self.position(cell).is_some()
    }

    /// The distance between a cell's number and that of the cell below it.
    #[inline]
    pub(super) fn stride(&self) -> usize {
        self.width + 2
    }

    /// The cell one step away. Past the ring, its number is meaningless.
    #[inline]
    pub(super) fn step(&self, Cell(from): Cell, step: Step) -> Cell {
        Cell(match step {
            Step::Up => from.wrapping_sub(self.stride() as u32),
            Step::Down => from + self.stride() as u32,
            Step::Left => from.wrapping_sub(1),
            Step::Right => from + 1,
        })
    }
}

impl GraphBase for Field {
    type NodeId = Cell;
    type EdgeId = (Cell, Cell);
}

impl GraphProp for Field {
    type EdgeType = Undirected;
}

impl NodeIndexable for Field {
    fn node_bound(&self) -> usize {
        (self.height + 2) * self.stride()
    }

    #[inline]
    fn to_index(&self, cell: Cell) -> usize {
        cell.index()
    }

    #[inline]
    fn from_index(&self, index: usize) -> Cell {
        Cell(index as u32)
    }
}

/// Cells outside the field are joined to the field, but not to each other.
impl IntoNeighbors for &Field {
    type Neighbors = Flatten<array::IntoIter<Option<Cell>, 4>>;

    #[inline(always)]
    fn neighbors(self, cell: Cell) -> Self::Neighbors {
        let from_outside = self.is_outside(cell);
        let towards = |step| {
            let next = self.step(cell, step);
            let along_ring = from_outside && !self.contains(next);
            let blocked = along_ring || self.walls.get(next.index());
            (!blocked).then_some(next)
        };
        let [up, down, left, right] = Step::ALL;
        let around = [towards(up), towards(down), towards(left), towards(right)];
        around.into_iter().flatten()
    }
}

/// The cells that a walk over a [`Field`] has seen, one bit each.
#[derive(Clone, Debug)]
pub struct Visited(Layer);

impl VisitMap<Cell> for Visited {
    #[inline]
    fn visit(&mut self, cell: Cell) -> bool {
        !self.0.replace(cell.index(), true)
    }

    #[inline]
    fn is_visited(&self, cell: &Cell) -> bool {
        self.0.get(cell.index())
    }

    #[inline]
    fn unvisit(&mut self, cell: Cell) -> bool {
        self.0.replace(cell.index(), false)
    }
}

impl Visitable for Field {
    type Map = Visited;

    fn visit_map(&self) -> Visited {
        Visited(Layer::clear(self.node_bound()))
    }

    fn reset_map(&self, map: &mut Visited) {
        *map = self.visit_map();
    }
}
