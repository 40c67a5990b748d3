//! From corner to corner of a maze with a few loops. Its frontier is a few dozen cells.

use fastrand::Rng;

use crate::puzzles::Puzzle;

type Cell = (usize, usize);

#[derive(Clone)]
pub struct Maze {
    side: usize,
    open: Vec<bool>,
}

impl Maze {
    /// Rooms lie at odd coordinates, so `side` is odd. About half of the cells are open.
    pub fn random(side: usize, rng: &mut Rng) -> Self {
        let mut open = vec![false; side * side];
        open[side + 1] = true;
        let mut trail: Vec<Cell> = vec![(1, 1)];
        while let Some(&(x, y)) = trail.last() {
            let mut rooms = [
                (x + 2, y),
                (x, y + 2),
                (x.wrapping_sub(2), y),
                (x, y.wrapping_sub(2)),
            ];
            rng.shuffle(&mut rooms);
            let is_new = |&(x, y): &Cell| x < side && y < side && !open[y * side + x];
            if let Some((to_x, to_y)) = rooms.into_iter().find(is_new) {
                open[to_y * side + to_x] = true;
                open[(y + to_y) / 2 * side + (x + to_x) / 2] = true;
                trail.push((to_x, to_y));
            } else {
                trail.pop();
            }
        }
        for _ in 0..side * side / 25 {
            open[rng.usize(1..side - 1) * side + rng.usize(1..side - 1)] = true;
        }
        Self { side, open }
    }
}

impl Puzzle for Maze {
    type State = Cell;

    fn start(&self) -> Cell {
        (1, 1)
    }

    #[inline]
    fn moves<'a>(&'a self, &(x, y): &Cell) -> impl Iterator<Item = Cell> + use<'a> {
        [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)]
            .into_iter()
            .filter(|&(x, y)| self.open[y * self.side + x])
    }

    #[inline]
    fn is_goal(&self, &cell: &Cell) -> bool {
        cell == (self.side - 2, self.side - 2)
    }
}
