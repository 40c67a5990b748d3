//! The workloads. Every side calls these same functions.

use std::fmt::Debug;
use std::hash::Hash;

use fastrand::Rng;
use smallvec::SmallVec;

/// A space in which every move costs 1.
pub trait Puzzle: Clone + Send + Sync + 'static {
    type State: Clone + Debug + Eq + Hash + Send + Sync;

    fn start(&self) -> Self::State;
    /// An iterator, so that a side that needs no buffer pays for none.
    fn moves<'a>(
        &'a self,
        state: &Self::State,
    ) -> impl Iterator<Item = Self::State> + use<'a, Self>;
    fn is_goal(&self, state: &Self::State) -> bool;
    fn estimate(&self, _state: &Self::State) -> u32 {
        0
    }
}

/// `0, 1, .., count - 1` at four bits each.
fn sorted(count: usize) -> u64 {
    0xfedc_ba98_7654_3210 & u64::MAX >> (64 - 4 * count)
}

fn packed(items: &[u8]) -> u64 {
    items
        .iter()
        .rev()
        .fold(0, |word, &item| word << 4 | u64::from(item))
}

/// Eleven flips from sorted, which is as far as ten pancakes get.
pub const HARDEST_TEN: [u8; 10] = [1, 3, 5, 9, 7, 2, 8, 0, 6, 4];

/// A stack of `N` pancakes at four bits each, the top one lowest.
#[derive(Clone)]
pub struct Pancakes<const N: usize>(u64);

impl<const N: usize> Pancakes<N> {
    pub fn new(stack: [u8; N]) -> Self {
        Self(packed(&stack))
    }

    pub fn shuffled(rng: &mut Rng) -> Self {
        let mut stack = std::array::from_fn(|i| i as u8);
        rng.shuffle(&mut stack);
        Self::new(stack)
    }
}

impl<const N: usize> Puzzle for Pancakes<N> {
    type State = u64;

    fn start(&self) -> u64 {
        self.0
    }

    #[inline]
    fn moves<'a>(&'a self, &stack: &u64) -> impl Iterator<Item = u64> + use<'a, N> {
        const LOW: u64 = 0x0f0f_0f0f_0f0f_0f0f;
        let reversed = ((stack & LOW) << 4 | stack >> 4 & LOW).swap_bytes();
        (2..N + 1).map(move |count| {
            stack & !(u64::MAX >> (64 - 4 * count)) | reversed >> (64 - 4 * count)
        })
    }

    #[inline]
    fn is_goal(&self, &stack: &u64) -> bool {
        stack == sorted(N)
    }

    /// The gaps between neighbours, leaving out the two smallest pancakes to keep the search hard.
    #[inline]
    fn estimate(&self, &stack: &u64) -> u32 {
        let size = |i: usize| {
            if i < N {
                (stack >> (4 * i) & 15) as u8
            } else {
                N as u8
            }
        };
        (0..N)
            .map(|i| u32::from(size(i).abs_diff(size(i + 1)) > 1 && size(i).min(size(i + 1)) > 1))
            .sum()
    }
}

/// The same puzzle with states on the heap.
#[derive(Clone)]
pub struct HeapPancakes<const N: usize>(pub [u8; N]);

impl<const N: usize> Puzzle for HeapPancakes<N> {
    type State = Vec<u8>;

    fn start(&self) -> Vec<u8> {
        self.0.to_vec()
    }

    #[inline]
    fn moves<'a>(&'a self, stack: &Vec<u8>) -> impl Iterator<Item = Vec<u8>> + use<'a, N> {
        let stack: [u8; N] = std::array::from_fn(|i| stack[i]);
        (2..N + 1).map(move |count| {
            let mut next = stack.to_vec();
            next[..count].reverse();
            next
        })
    }

    #[inline]
    fn is_goal(&self, stack: &Vec<u8>) -> bool {
        stack.is_sorted()
    }
}

/// The Tower of Hanoi on four pegs: two bits a disc give its peg, the smallest disc lowest.
#[derive(Clone)]
pub struct Hanoi(pub u32);

impl Puzzle for Hanoi {
    type State = u64;

    fn start(&self) -> u64 {
        0
    }

    #[inline]
    fn moves<'a>(&'a self, &pegs: &u64) -> impl Iterator<Item = u64> + use<'a> {
        let discs = 0x5555_5555_5555_5555 >> (64 - 2 * self.0);
        let (low, high) = (pegs & discs, pegs >> 1 & discs);
        // The lowest bit of each peg's top disc, or a bit above all discs if the peg is empty.
        let top = |on_peg: u64| (on_peg | 1 << 62) & (on_peg | 1 << 62).wrapping_neg();
        let (a, b) = (top(discs & !(low | high)), top(low & !high));
        let (c, d) = (top(high & !low), top(low & high));
        // Between two pegs only the smaller top can move.
        let flips = [
            a.min(b),
            a.min(c) * 2,
            a.min(d) * 3,
            b.min(c) * 3,
            b.min(d) * 2,
            c.min(d),
        ];
        flips
            .into_iter()
            .filter(|&flip| flip < 1 << 62)
            .map(move |flip| pegs ^ flip)
    }

    #[inline]
    fn is_goal(&self, &pegs: &u64) -> bool {
        pegs == (1 << (2 * self.0)) - 1
    }
}

/// Sliding tiles, four to a row and four bits a cell. The blank is 0 and belongs at the top left.
#[derive(Clone)]
pub struct Tiles {
    start: u64,
    goal: u64,
    /// For each cell, a bit for each neighbour.
    neighbours: [u16; 16],
    /// The Manhattan distance of each byte of a board.
    distances: Box<[[u8; 256]; 8]>,
}

impl Tiles {
    /// The board after a random walk of `steps` moves.
    pub fn scrambled(rows: usize, steps: usize, rng: &mut Rng) -> Self {
        let cells = 4 * rows;
        let apart = |a: usize, b: usize| (a / 4).abs_diff(b / 4) + (a % 4).abs_diff(b % 4);
        let away = |tile: usize, cell: usize| {
            if tile == 0 {
                0
            } else {
                apart(tile, cell) as u8
            }
        };
        let mut tiles = Self {
            start: sorted(cells),
            goal: sorted(cells),
            neighbours: std::array::from_fn(|a| {
                (0..cells)
                    .filter(|&b| apart(a, b) == 1)
                    .map(|b| 1 << b)
                    .sum()
            }),
            distances: Box::new(std::array::from_fn(|i| {
                std::array::from_fn(|byte| away(byte % 16, 2 * i) + away(byte / 16, 2 * i + 1))
            })),
        };
        let mut before = tiles.start;
        for _ in 0..steps {
            let onward: SmallVec<[u64; 4]> = tiles
                .moves(&tiles.start)
                .filter(|&next| next != before)
                .collect();
            before = std::mem::replace(&mut tiles.start, onward[rng.usize(..onward.len())]);
        }
        tiles
    }
}

impl Puzzle for Tiles {
    type State = u64;

    fn start(&self) -> u64 {
        self.start
    }

    #[inline]
    fn moves<'a>(&'a self, &board: &u64) -> impl Iterator<Item = u64> + use<'a> {
        const ONES: u64 = 0x1111_1111_1111_1111;
        let blank = (board.wrapping_sub(ONES) & !board & ONES << 3).trailing_zeros() / 4 % 16;
        statesearch::bits::ones(self.neighbours[blank as usize]).map(move |cell| {
            let tile = board >> (4 * cell) & 15;
            board ^ tile << (4 * cell) ^ tile << (4 * blank)
        })
    }

    #[inline]
    fn is_goal(&self, &board: &u64) -> bool {
        board == self.goal
    }

    #[inline]
    fn estimate(&self, &board: &u64) -> u32 {
        (0..8)
            .map(|i| u32::from(self.distances[i][usize::from((board >> (8 * i)) as u8)]))
            .sum()
    }
}

/// Measure an amount with two jugs.
#[derive(Clone)]
pub struct Jugs {
    pub sizes: (u8, u8),
    pub wanted: u8,
}

impl Puzzle for Jugs {
    type State = (u8, u8);

    fn start(&self) -> (u8, u8) {
        (0, 0)
    }

    #[inline]
    fn moves<'a>(&'a self, &(a, b): &(u8, u8)) -> impl Iterator<Item = (u8, u8)> + use<'a> {
        let (full_a, full_b) = self.sizes;
        let (right, left) = (a.min(full_b - b), b.min(full_a - a));
        [
            (full_a, b),
            (a, full_b),
            (0, b),
            (a, 0),
            (a - right, b + right),
            (a + left, b - left),
        ]
        .into_iter()
    }

    #[inline]
    fn is_goal(&self, &(a, b): &(u8, u8)) -> bool {
        a == self.wanted || b == self.wanted
    }
}

/// A round trip from city 0. A state is the cities still to enter, and the current one.
#[derive(Clone)]
pub struct Tsp {
    distances: Vec<[u32; 32]>,
    /// The shortest way into each city.
    entries: [u32; 32],
}

pub type Tour = (u32, u32);

impl Tsp {
    pub fn random(cities: usize, rng: &mut Rng) -> Self {
        let points: Vec<(f64, f64)> = (0..cities)
            .map(|_| (rng.f64() * 1e3, rng.f64() * 1e3))
            .collect();
        let row = |a: &(f64, f64)| {
            std::array::from_fn(|b| {
                points
                    .get(b)
                    .map_or(0, |b| (a.0 - b.0).hypot(a.1 - b.1) as u32)
            })
        };
        let distances: Vec<[u32; 32]> = points.iter().map(row).collect();
        let entry = |b: usize| {
            (0..cities)
                .filter(|&a| a != b)
                .map(|a| distances[a][b])
                .min()
                .unwrap_or(0)
        };
        Self {
            entries: std::array::from_fn(entry),
            distances,
        }
    }

    pub fn start(&self) -> Tour {
        ((1 << self.distances.len()) - 1, 0)
    }

    #[inline]
    pub fn moves(&self, &(left, here): &Tour) -> impl Iterator<Item = (Tour, u32)> + use<'_> {
        let row = &self.distances[here as usize];
        let open = if left == 1 { left } else { left & !1 };
        statesearch::bits::ones(open)
            .map(move |city| ((left ^ 1 << city, city as u32), row[city % 32]))
    }

    #[inline]
    pub fn estimate(&self, &(left, _): &Tour) -> u32 {
        statesearch::bits::ones(left)
            .map(|city| self.entries[city % 32])
            .sum()
    }
}
