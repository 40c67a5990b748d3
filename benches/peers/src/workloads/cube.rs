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
const EDGES: [[u32; 4]; 6] = [
    [0, 1, 2, 3],
    [0, 11, 4, 8],
    [1, 8, 5, 9],
    [4, 7, 6, 5],
    [2, 9, 6, 10],
    [3, 10, 7, 11],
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

#[inline(always)]
fn turn_edges(edges: u64, face: usize) -> u64 {
    let flip = if face % 3 == 2 { 16 } else { 0 };
    cycled(edges, EDGES[face], |_, piece| piece ^ flip)
}

/// The three turns of each listed face. A macro makes constants of all the shifts, which a loop
/// does only if the compiler chooses to unroll it.
macro_rules! turns {
    ($turn:ident, $state:expr, $($face:literal)*) => {
        [$({
            let once = $turn($state, $face);
            let twice = $turn(once, $face);
            [once, twice, $turn(twice, $face)]
        }),*]
    };
}

#[inline(always)]
fn flattened<S: Copy, const FACES: usize, const MOVES: usize>(
    turns: [[S; 3]; FACES],
) -> [S; MOVES] {
    turns
        .as_flattened()
        .try_into()
        .expect("each face has three turns")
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
            corners = turns!(turn_corners, corners, 0 1 2)[face][rng.usize(..3)];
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
        flattened::<_, 3, 9>(turns!(turn_corners, corners, 0 1 2)).into_iter()
    }

    #[inline]
    fn is_goal(&self, &corners: &u64) -> bool {
        corners == Self::SOLVED
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pieces {
    corners: u64,
    edges: u64,
}

#[inline(always)]
fn turn(pieces: Pieces, face: usize) -> Pieces {
    Pieces {
        corners: turn_corners(pieces.corners, face),
        edges: turn_edges(pieces.edges, face),
    }
}

#[derive(Clone)]
pub struct Cube(Pieces);

impl Cube {
    pub const SOLVED: Pieces = Pieces {
        corners: in_order(8),
        edges: in_order(12),
    };

    /// The cube after moves such as `R`, `U2` and `F'`.
    pub fn scrambled<'a>(moves: impl Iterator<Item = &'a str>) -> Self {
        Self(moves.fold(Self::SOLVED, |pieces, name| {
            let face = "URFDLB"
                .find(&name[..1])
                .expect("a move begins with a face");
            let quarters = match &name[1..] {
                "2" => 2,
                "'" => 3,
                _ => 1,
            };
            (0..quarters).fold(pieces, |pieces, _| turn(pieces, face))
        }))
    }
}

impl Puzzle for Cube {
    type State = Pieces;

    fn start(&self) -> Pieces {
        self.0
    }

    #[inline]
    fn moves<'a>(&'a self, &pieces: &Pieces) -> impl Iterator<Item = Pieces> + use<'a> {
        flattened::<_, 6, 18>(turns!(turn, pieces, 0 1 2 3 4 5)).into_iter()
    }

    #[inline]
    fn is_goal(&self, &pieces: &Pieces) -> bool {
        pieces == Self::SOLVED
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn layers<Z: Puzzle>(puzzle: &Z) -> [usize; 5] {
        let mut seen = HashSet::new();
        let mut layer = vec![puzzle.start()];
        [(); 5].map(|()| {
            layer.retain(|state| seen.insert(state.clone()));
            let size = layer.len();
            layer = layer.iter().flat_map(|state| puzzle.moves(state)).collect();
            size
        })
    }

    #[test]
    fn the_layers_have_the_published_sizes() {
        assert_eq!(layers(&Cube(Cube::SOLVED)), [1, 18, 243, 3240, 43_239]);
        assert_eq!(
            layers(&PocketCube(PocketCube::SOLVED)),
            [1, 9, 54, 321, 1847]
        );
    }

    #[test]
    fn the_superflip_flips_every_edge_in_place() {
        let moves = "U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2";
        let edges = (0..12).fold(in_order(12), |edges, place| edges ^ 16 << (5 * place));
        assert_eq!(
            Cube::scrambled(moves.split(' ')).0,
            Pieces {
                edges,
                ..Cube::SOLVED
            }
        );
    }
}
