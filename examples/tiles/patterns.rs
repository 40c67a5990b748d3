//! An estimate for sliding tiles, from pattern databases.
//!
//! Take all but five tiles off the board, and let those slide into any free cell. That puzzle is
//! small enough to solve from every position, and no harder than the real one. A real move slides
//! one tile, so the estimates of groups that share no tile may be added. The tiles are grouped in
//! two ways, and the greater sum counts.

use statesearch::bits::ones;
use statesearch::{
    Bits, Error, Estimate, FewestMoves, PatternDatabase, Problem, Ranking, Successors,
};

use super::model::{Tiles, nibble};

/// Five tiles on 16 cells have 524,160 positions.
const GROUP: usize = 5;
/// Tiles that end up close together get in each other's way most. On 4x4 boards, these three
/// groups and their mirror images leave about a third as many states as rows and columns do.
const CLUMPS: [usize; 15] = [1, 2, 4, 5, 6, 3, 7, 10, 11, 15, 8, 9, 12, 13, 14];

/// The puzzle of a few tiles alone. A state is the cell of each, in four bits.
pub struct Pattern {
    tiles: Vec<usize>,
    neighbours: [u16; 16],
}

impl Pattern {
    pub fn new(puzzle: &Tiles, tiles: &[usize]) -> Self {
        Self {
            tiles: tiles.to_vec(),
            neighbours: puzzle.neighbours,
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
        self.of(0xfedc_ba98_7654_3210)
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
        let databases = |tiles: &[usize]| -> Result<Vec<_>, Error> {
            let patterns = tiles.chunks(GROUP).map(|group| Pattern::new(puzzle, group));
            patterns.map(PatternDatabase::build).collect()
        };
        let [first, second] = if (puzzle.rows, puzzle.columns) == (4, 4) {
            [CLUMPS, CLUMPS.map(|tile| tile % 4 * 4 + tile / 4)].map(Vec::from)
        } else {
            let by_rows: Vec<usize> = (1..puzzle.cells()).collect();
            let mut by_columns = by_rows.clone();
            by_columns.sort_by_key(|tile| tile % puzzle.columns);
            [by_rows, by_columns]
        };
        Ok(Self([databases(&first)?, databases(&second)?]))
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
