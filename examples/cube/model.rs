//! Rubik's cube in the half-turn metric, in two words.
//!
//! Each word lists which piece is in each place, and how it lies there:
//!
//! | Word | Bits a place | Lowest bits | Above them | Places, lowest first |
//! | --- | --- | --- | --- | --- |
//! | corners | 8 | twist, 0 to 2, in 3 bits | piece | URF UFL ULB UBR DFR DLF DBL DRB |
//! | edges | 5 | flip | piece | UR UF UL UB DR DF DL DB FR FL BL BR |
//!
//! A quarter turn carries four places of each word round a cycle. The cycles are constants, so it
//! compiles to shifts and masks. There is no estimate: the search works from the moves and the goal.

use std::fmt;

use statesearch::{FewestMoves, Problem, Successors};

/// The letter of each face, in the order of the tables below.
pub const FACES: [char; 6] = ['U', 'D', 'R', 'L', 'F', 'B'];

/// Turned clockwise, a face takes the piece in each of these places to the next.
const CORNER_CYCLES: [[u32; 4]; 6] = [
    [0, 1, 2, 3],
    [4, 7, 6, 5],
    [3, 7, 4, 0],
    [1, 5, 6, 2],
    [0, 4, 5, 1],
    [2, 6, 7, 3],
];
const EDGE_CYCLES: [[u32; 4]; 6] = [
    [0, 1, 2, 3],
    [4, 7, 6, 5],
    [0, 11, 4, 8],
    [2, 9, 6, 10],
    [1, 8, 5, 9],
    [3, 10, 7, 11],
];

/// The lowest bit of each corner.
const EACH_CORNER: u64 = 0x0101_0101_0101_0101;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cube {
    corners: u64,
    edges: u64,
}

/// A turn of `FACES[face]` by 1, 2 or 3 quarters, clockwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn {
    pub face: u8,
    pub quarters: u8,
}

/// The problem of solving this cube.
pub struct Scrambled(pub Cube);

impl Problem for Scrambled {
    type State = Cube;
    type Move = Turn;
    type Objective = FewestMoves;

    fn start(&self) -> Cube {
        self.0
    }

    #[inline]
    fn successors(&self, cube: &Cube, out: &mut Successors<Self>) {
        cube.for_each_turn(|turn, next| out.push(turn, next));
    }

    #[inline]
    fn is_goal(&self, cube: &Cube) -> bool {
        *cube == Cube::SOLVED
    }

    fn reversible(&self) -> bool {
        true
    }

    fn goal_states(&self) -> Option<Vec<Cube>> {
        Some(vec![Cube::SOLVED])
    }
}

impl Cube {
    pub const SOLVED: Cube = Cube {
        corners: in_order(8, 8) << 3,
        edges: in_order(12, 5) << 1,
    };

    /// The cube that has, in each place, this piece with this twist or flip.
    pub fn from_pieces(corners: &[(usize, usize)], edges: &[(usize, usize)]) -> Cube {
        let pack = |pieces: &[(usize, usize)], bits: u32, low_bits: u32| {
            let places = pieces
                .iter()
                .map(|(piece, turn)| (piece << low_bits | turn) as u64);
            places.rev().fold(0, |word, place| word << bits | place)
        };
        Cube {
            corners: pack(corners, 8, 3),
            edges: pack(edges, 5, 1),
        }
    }

    /// The cube after `turns`.
    pub fn after(self, turns: &[Turn]) -> Cube {
        let faces = turns
            .iter()
            .flat_map(|turn| (0..turn.quarters).map(|_| turn.face));
        faces.fold(self, Cube::quarter_turn)
    }

    /// Calls `visit` with each of the 18 turns, and the cube that it leads to.
    #[inline(always)]
    pub fn for_each_turn(self, mut visit: impl FnMut(Turn, Cube)) {
        // A loop over the faces might not be unrolled, and would then read the tables.
        self.turn_face::<0>(&mut visit);
        self.turn_face::<1>(&mut visit);
        self.turn_face::<2>(&mut visit);
        self.turn_face::<3>(&mut visit);
        self.turn_face::<4>(&mut visit);
        self.turn_face::<5>(&mut visit);
    }

    #[inline(always)]
    fn turn_face<const FACE: u8>(mut self, visit: &mut impl FnMut(Turn, Cube)) {
        for quarters in 1..4 {
            self = self.quarter_turn(FACE);
            visit(
                Turn {
                    face: FACE,
                    quarters,
                },
                self,
            );
        }
    }

    #[inline(always)]
    fn quarter_turn(self, face: u8) -> Cube {
        let (corner_cycle, edge_cycle) = (CORNER_CYCLES[face as usize], EDGE_CYCLES[face as usize]);
        let mut corners = carry(self.corners, 8, corner_cycle);
        let mut edges = carry(self.edges, 5, edge_cycle);
        // All faces but U and D twist their corners.
        if face >= 2 {
            corners += spread([1, 2, 1, 2], 8, corner_cycle);
            // Adding 1 to a twist of 3 or 4 sets its third bit, and those twists lose 3.
            corners -= 3 * ((corners + EACH_CORNER) >> 2 & EACH_CORNER);
        }
        // F and B also flip their edges.
        if face >= 4 {
            edges ^= spread([1; 4], 5, edge_cycle);
        }
        Cube { corners, edges }
    }
}

/// The numbers below `count`, in `bits` each.
const fn in_order(count: u64, bits: u64) -> u64 {
    match count.checked_sub(1) {
        Some(last) => last << (last * bits) | in_order(last, bits),
        None => 0,
    }
}

/// A word of places of `bits` each, with `values` in these `places`.
#[inline(always)]
fn spread(values: [u64; 4], bits: u32, places: [u32; 4]) -> u64 {
    let put = |i: usize| values[i] << (bits * places[i]);
    put(0) | put(1) | put(2) | put(3)
}

/// `word` with what is in each place of `cycle` moved on to the next.
#[inline(always)]
fn carry(word: u64, bits: u32, cycle: [u32; 4]) -> u64 {
    let mask = (1 << bits) - 1;
    let get = |i: usize| word >> (bits * cycle[i]) & mask;
    word & !spread([mask; 4], bits, cycle) | spread([get(3), get(0), get(1), get(2)], bits, cycle)
}

impl fmt::Display for Turn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = ["", "2", "'"][usize::from(self.quarters) - 1];
        write!(f, "{}{suffix}", FACES[usize::from(self.face)])
    }
}
