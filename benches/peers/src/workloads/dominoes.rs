//! Domino tilings of a square board. A move covers the first empty cell, in reading order.
//!
//! A state is that cell, and a bit for each covered cell from there on.

use crate::puzzles::Puzzle;

/// The size of the board, up to 30.
#[derive(Clone)]
pub struct Dominoes(pub u32);

impl Puzzle for Dominoes {
    type State = (u32, u32);

    fn start(&self) -> (u32, u32) {
        (0, 0)
    }

    #[inline]
    fn moves<'a>(
        &'a self,
        &(cell, covered): &(u32, u32),
    ) -> impl Iterator<Item = (u32, u32)> + use<'a> {
        let side = self.0;
        let place = move |domino: u32| {
            let skipped = (covered | domino).trailing_ones();
            (cell + skipped, (covered | domino) >> skipped)
        };
        let across = cell < side * side && cell % side + 1 < side && covered & 2 == 0;
        let down = cell + side < side * side;
        across
            .then(|| place(3))
            .into_iter()
            .chain(down.then(|| place(1 | 1 << side)))
    }

    #[inline]
    fn is_goal(&self, &(cell, _): &(u32, u32)) -> bool {
        cell == self.0 * self.0
    }
}
