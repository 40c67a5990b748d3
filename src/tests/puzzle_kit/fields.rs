//! Fields to escape from, and Wildfire's rules written again with none of the crate's code.

use std::collections::VecDeque;

use fastrand::Rng;

/// A field as plain bytes, row after row.
#[derive(Clone, Debug)]
pub struct Grid {
    pub width: usize,
    pub cells: Vec<u8>,
}

impl Grid {
    pub fn from_text(text: &str) -> Grid {
        Grid {
            width: text.lines().next().unwrap().len(),
            cells: text.lines().flat_map(str::bytes).collect(),
        }
    }

    /// Fires and walls with the given odds, and the player somewhere in the middle third.
    pub fn random(rng: &mut Rng, (width, height): (usize, usize), fire: f64, wall: f64) -> Grid {
        let cell = |_| match rng.f64() {
            odds if odds < fire => b'F',
            odds if odds < fire + wall => b'#',
            _ => b'.',
        };
        let mut cells: Vec<_> = (0..width * height).map(cell).collect();
        let [row, column] = [height, width].map(|side| rng.usize(side / 3..=2 * side / 3));
        cells[row * width + column] = b'O';
        Grid { width, cells }
    }

    /// Wheat, with the player in the centre and a fire in one corner.
    pub fn open(side: usize) -> Grid {
        let mut cells = vec![b'.'; side * side];
        cells[0] = b'F';
        cells[side / 2 * side + side / 2] = b'O';
        Grid { width: side, cells }
    }

    /// A walled yard with one gate, which the player reaches only after nearly every other cell.
    pub fn yard(side: usize) -> Grid {
        let is_fence = |index: usize| {
            [index / side, index % side]
                .iter()
                .any(|&at| at == 0 || at == side - 1)
        };
        let cell = |index| if is_fence(index) { b'#' } else { b'.' };
        let mut cells: Vec<_> = (0..side * side).map(cell).collect();
        cells[side + 1] = b'F';
        cells[2 * side + 2] = b'O';
        cells[side * side - 2] = b'.';
        Grid { width: side, cells }
    }

    /// One corridor that winds through a whole field, with the fire on the player's heels.
    pub fn winding(side: usize) -> Grid {
        let mut cells = vec![b'#'; side * side];
        for row in (1..side - 1).step_by(2) {
            cells[row * side + 1..][..side - 2].fill(b'.');
            let turn = if row % 4 == 1 { side - 2 } else { 1 };
            cells[(row + 1) * side + turn] = b'.';
            if row + 3 == side {
                cells[(row + 2) * side + turn] = b'.';
            }
        }
        cells[side + 1..][..2].copy_from_slice(b"FO");
        Grid { width: side, cells }
    }

    pub fn text(&self) -> String {
        let rows: Vec<_> = self.cells.chunks(self.width).collect();
        String::from_utf8(rows.join(&b'\n')).unwrap()
    }

    fn player(&self) -> usize {
        self.cells.iter().position(|&cell| cell == b'O').unwrap()
    }

    /// The cells above, below, left and right; `None` is off the field.
    fn around(&self, at: usize) -> [Option<usize>; 4] {
        let column = at % self.width;
        [
            at.checked_sub(self.width),
            Some(at + self.width).filter(|&below| below < self.cells.len()),
            (column > 0).then(|| at - 1),
            (column + 1 < self.width).then_some(at + 1),
        ]
    }

    /// The second at which each cell catches fire.
    fn burning_times(&self) -> Vec<u32> {
        let mut times = vec![u32::MAX; self.cells.len()];
        let fires = (0..self.cells.len()).filter(|&at| self.cells[at] == b'F');
        let mut queue: VecDeque<_> = fires.collect();
        queue.iter().for_each(|&at| times[at] = 0);
        while let Some(at) = queue.pop_front() {
            for next in self.around(at).into_iter().flatten() {
                if times[next] == u32::MAX && self.cells[next] != b'#' {
                    times[next] = times[at] + 1;
                    queue.push_back(next);
                }
            }
        }
        times
    }

    /// The usual solution: one breadth-first pass for the fire and one for the player.
    pub fn two_passes(&self) -> Option<u64> {
        let burns = self.burning_times();
        let mut times = vec![u32::MAX; self.cells.len()];
        let mut queue = VecDeque::from([self.player()]);
        times[queue[0]] = 0;
        while let Some(at) = queue.pop_front() {
            let second = times[at] + 1;
            for next in self.around(at) {
                let Some(next) = next else {
                    return Some(second.into());
                };
                if times[next] == u32::MAX && self.cells[next] != b'#' && second < burns[next] {
                    times[next] = second;
                    queue.push_back(next);
                }
            }
        }
        None
    }

    /// The answer with no theory: everywhere the player might be, second by second, waiting allowed.
    pub fn brute_force(&self) -> Option<u64> {
        let mut cells = self.cells.clone();
        for second in 1..=cells.len() as u64 {
            let before = cells.clone();
            for (at, cell) in cells.iter_mut().enumerate() {
                let around = self.around(at);
                let beside = |kind| around.iter().flatten().any(|&next| before[next] == kind);
                match *cell {
                    b'O' if around.contains(&None) => return Some(second),
                    b'.' | b'O' if beside(b'F') => *cell = b'F',
                    b'.' if beside(b'O') => *cell = b'O',
                    _ => {}
                }
            }
        }
        None
    }

    /// The seconds that `route` takes to leave the field. Panics if it does not, or is deadly.
    pub fn replay(&self, route: impl IntoIterator<Item = char>) -> u64 {
        let burns = self.burning_times();
        let (mut here, mut second) = (Some(self.player()), 0);
        for letter in route {
            second += 1;
            let from = here.expect("the route goes on outside the field");
            here = self.around(from)["UDLR".find(letter).unwrap()];
            if let Some(at) = here {
                assert!(self.cells[at] != b'#', "second {second} is in a wall");
                assert!(second < burns[at], "second {second} is in the fire");
            }
        }
        assert_eq!(here, None, "the route ends on the field");
        second.into()
    }
}
