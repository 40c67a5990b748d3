//! Rubik's cube and the 2x2x2 cube, where a half turn is one move.
//!
//! Each place has five bits. A corner's hold `piece + 8 * twist`, and an edge's `piece + 16 * flip`.
//! Places are numbered in Kociemba's order: URF UFL ULB UBR DFR DLF DBL DRB for the corners, and
//! UR UF UL UB DR DF DL DB FR FL BL BR for the edges.

use fastrand::Rng;

use crate::puzzles::Puzzle;

/// For each face, the places that a clockwise turn takes a piece through.
const CORNERS: [[u32; 4]; 6] = [
    [0, 1, 2, 3],
    [0, 3, 7, 4],
    [1, 0, 4, 5],
    [4, 7, 6, 5],
    [2, 1, 5, 6],
    [3, 2, 6, 7],
];

const fn in_order(places: u64) -> u64 {
    match places.checked_sub(1) {
        Some(last) => last << (5 * last) | in_order(last),
        None => 0,
    }
}

/// Moves each piece on by one place, changing it by `arrive` with the index of its new place.
#[inline(always)]
fn cycled(word: u64, places: [u32; 4], arrive: impl Fn(usize, u64) -> u64) -> u64 {
    (0..4).fold(word, |next, i| {
        let piece = word >> (5 * places[(i + 3) % 4]) & 31;
        next & !(31 << (5 * places[i])) | arrive(i, piece) << (5 * places[i])
    })
}

/// Faces are numbered U R F D L B.
#[inline(always)]
fn turn_corners(corners: u64, face: usize) -> u64 {
    cycled(corners, CORNERS[face], |i, piece| {
        if face.is_multiple_of(3) {
            return piece;
        }
        let twisted = piece + [16, 8][i % 2];
        twisted.min(twisted.wrapping_sub(24))
    })
}

/// The three turns of each of the first faces. Inlining makes constants of all the shifts.
#[inline(always)]
fn turns<S: Copy, const MOVES: usize>(state: S, turn: impl Fn(S, usize) -> S) -> [S; MOVES] {
    let mut next = [state; MOVES];
    for face in 0..MOVES / 3 {
        next[3 * face] = turn(state, face);
        next[3 * face + 1] = turn(next[3 * face], face);
        next[3 * face + 2] = turn(next[3 * face + 1], face);
    }
    next
}

/// The corners alone. Only U, R and F turn, which holds one corner still.
#[derive(Clone)]
pub struct PocketCube(u64);

impl PocketCube {
    pub const SOLVED: u64 = in_order(8);

    pub fn scrambled(moves: usize, rng: &mut Rng) -> Self {
        let (mut corners, mut face) = (Self::SOLVED, rng.usize(..3));
        for _ in 0..moves {
            face = (face + rng.usize(1..3)) % 3;
            corners = turns::<_, 9>(corners, turn_corners)[3 * face + rng.usize(..3)];
        }
        Self(corners)
    }
}

impl Puzzle for PocketCube {
    type State = u64;

    fn start(&self) -> u64 {
        self.0
    }

    #[inline]
    fn moves<'a>(&'a self, &corners: &u64) -> impl Iterator<Item = u64> + use<'a> {
        turns::<_, 9>(corners, turn_corners).into_iter()
    }

    #[inline]
    fn is_goal(&self, &corners: &u64) -> bool {
        corners == Self::SOLVED
    }
}
