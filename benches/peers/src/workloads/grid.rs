//! From corner to corner of a grid in which entering a cell costs 1 to 9. A state is a tuple.

use fastrand::Rng;

use super::Weighted;

pub struct Grid {
    pub width: i32,
    pub height: i32,
    costs: Vec<u8>,
}

impl Grid {
    pub fn random(width: i32, height: i32, rng: &mut Rng) -> Self {
        let costs = (0..width * height).map(|_| rng.u8(1..=9)).collect();
        Self {
            width,
            height,
            costs,
        }
    }

    /// `None` off the grid.
    #[inline]
    pub fn cost(&self, (x, y): (i32, i32)) -> Option<u32> {
        let inside = (0..self.width).contains(&x) && (0..self.height).contains(&y);
        inside.then(|| self.costs[(y * self.width + x) as usize].into())
    }
}

impl Weighted for Grid {
    type State = (i32, i32);

    fn start(&self) -> (i32, i32) {
        (0, 0)
    }

    #[inline]
    fn moves<'a>(
        &'a self,
        &(x, y): &(i32, i32),
    ) -> impl Iterator<Item = ((i32, i32), u32)> + use<'a> {
        [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)]
            .into_iter()
            .filter_map(|next| Some((next, self.cost(next)?)))
    }

    #[inline]
    fn is_goal(&self, &cell: &(i32, i32)) -> bool {
        cell == (self.width - 1, self.height - 1)
    }

    #[inline]
    fn estimate(&self, &(x, y): &(i32, i32)) -> u32 {
        (self.width - 1 - x + self.height - 1 - y) as u32
    }
}
