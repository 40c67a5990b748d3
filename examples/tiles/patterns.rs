//! An estimate for sliding tiles, from pattern databases.
//!
//! Take all but five tiles off the board, and let those slide into any free cell. That puzzle is
//! small enough to solve from every position, and no harder than the real one. A real move slides
//! one tile, so the estimates of groups that share no tile may be added. The tiles are grouped in
//! two ways, and the greater sum counts.

use std::path::Path;

use statesearch::bits::ones;
use statesearch::{
    Bits, Error, Estimate, FewestMoves, PatternDatabase, Problem, Ranking, Successors,
};

use super::model::{Tiles, nibble};

/// Five tiles on 16 cells have 524,160 positions.
const GROUP: usize = 5;
/// Tiles that end up close together get in each other's way most. On 4x4 boards, these three
/// groups of cells and their mirror images leave about a third as many states as rows and columns.
const CLUMPS: [usize; 15] = [1, 2, 4, 5, 6, 3, 7, 10, 11, 15, 8, 9, 12, 13, 14];

/// The puzzle of a few tiles alone. A state is the cell of each, in four bits.
pub struct Pattern {
    tiles: Vec<usize>,
    neighbours: [u16; 16],
    /// The goal of the real puzzle.
    goal: u64,
}

impl Pattern {
    pub fn new(puzzle: &Tiles, tiles: &[usize]) -> Self {
        Self {
            tiles: tiles.to_vec(),
            neighbours: puzzle.neighbours,
            goal: puzzle.start(),
        }
    }

    /// The mapping from the real puzzle to this one.
    #[inline]
    fn of(&self, board: u64) -> u64 {
        let cells = self.tiles.iter().rev().map(|&tile| nibble(board, tile));
        cells.fold(0, |pattern, cell| pattern << 4 | cell as u64)
    }
}

impl Problem for Pattern {
    type State = u64;
    type Move = ();
    type Objective = FewestMoves;

    fn start(&self) -> u64 {
        self.of(self.goal)
    }

    fn successors(&self, &pattern: &u64, out: &mut Successors<Self>) {
        let cells = (0..self.tiles.len()).map(|i| nibble(pattern, i));
        let filled: u16 = cells.clone().map(|cell| 1 << cell).sum();
        for (i, from) in cells.enumerate() {
            for to in ones(self.neighbours[from] & !filled) {
                out.push((), pattern ^ ((from ^ to) as u64) << (4 * i));
            }
        }
    }

    fn is_goal(&self, pattern: &u64) -> bool {
        *pattern == self.start()
    }

    fn goal_states(&self) -> Option<Vec<u64>> {
        Some(vec![self.start()])
    }

    fn reversible(&self) -> bool {
        true
    }

    fn ranking(&self) -> Option<impl Ranking<u64>> {
        // `PartialPermutations` would halve the tables, and nearly double the time to solve.
        Some(Bits(4 * self.tiles.len() as u32))
    }
}

/// The databases of each way to group the tiles.
pub struct Patterns([Vec<PatternDatabase<Pattern>>; 2]);

impl Patterns {
    pub fn build(puzzle: &Tiles) -> Result<Self, Error> {
        Self::make(puzzle, PatternDatabase::build)
    }

    /// As `build`, but each database is built only once, and then kept in `folder`.
    pub fn load_or_build(puzzle: &Tiles, folder: &Path) -> Result<Self, Error> {
        let name = format!("tiles-{}x{}", puzzle.rows, puzzle.columns);
        Self::make(puzzle, |pattern| {
            // The goal cells tell the groups apart.
            let (cells, digits) = (pattern.start(), pattern.tiles.len());
            let path = folder.join(format!("{name}-{cells:0digits$x}.patterns"));
            PatternDatabase::load_or_build(pattern, path, &name)
        })
    }

    fn make(
        puzzle: &Tiles,
        database: impl Fn(Pattern) -> Result<PatternDatabase<Pattern>, Error>,
    ) -> Result<Self, Error> {
        let (rows, columns) = (puzzle.rows, puzzle.columns);
        let [first, second] = if (rows, columns) == (4, 4) {
            [CLUMPS, CLUMPS.map(|cell| cell % 4 * 4 + cell / 4)].map(Vec::from)
        } else {
            let by_rows: Vec<usize> = (1..puzzle.cells()).collect();
            let mut by_columns = by_rows.clone();
            by_columns.sort_by_key(|cell| cell % columns);
            [by_rows, by_columns]
        };
        // Those cells leave out the top left one. Reflect them to leave out the corner nearest the
        // goal's blank. If the blank is elsewhere, the tile in that corner takes its place.
        let (goal, blank) = (puzzle.by_cell(puzzle.start()), nibble(puzzle.start(), 0));
        let reflect = |at, blank, side| if 2 * blank < side { at } else { side - 1 - at };
        let tile_in = |cell: usize| {
            let row = reflect(cell / columns, blank / columns, rows);
            goal[row * columns + reflect(cell % columns, blank % columns, columns)]
        };
        let databases = |cells: Vec<usize>| -> Result<Vec<_>, Error> {
            let tiles = cells.into_iter().map(tile_in);
            let tiles: Vec<_> = tiles
                .map(|tile| if tile == 0 { tile_in(0) } else { tile })
                .collect();
            let patterns = tiles.chunks(GROUP).map(|group| Pattern::new(puzzle, group));
            patterns.map(&database).collect()
        };
        Ok(Self([databases(first)?, databases(second)?]))
    }

    #[inline]
    pub fn estimate(&self, &board: &u64) -> Estimate<u32> {
        let look_up =
            |group: &PatternDatabase<Pattern>| group.estimate(group.abstraction().of(board));
        let sums = self
            .0
            .iter()
            .map(|groups| Estimate::sum_of_disjoint(groups.iter().map(look_up)));
        Estimate::max_of(sums)
    }
}
