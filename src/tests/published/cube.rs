//! Rubik's cube against the positions at each distance, OEIS A080601, and against its stickers.

#[path = "../../../examples/cube/model.rs"]
mod model;
#[path = "../../../examples/cube/notation.rs"]
mod notation;

use statesearch::{Search, Strategy};

use crate::{complaint, optimum};
use model::{Cube, Scrambled, Turn};
use notation::parse;

type Vector = [i32; 3];

fn spell(turns: &[Turn]) -> String {
    let words: Vec<_> = turns.iter().map(Turn::to_string).collect();
    words.join(" ")
}

/// Whether `turns` leave a solved cube solved, found by turning its pieces in space.
fn changes_nothing(turns: &str) -> bool {
    let dot = |a: Vector, b: Vector| (0..3).map(|i| a[i] * b[i]).sum::<i32>();
    let clockwise = |v: Vector, axis: Vector| {
        let cross =
            |i: usize| v[(i + 1) % 3] * axis[(i + 2) % 3] - v[(i + 2) % 3] * axis[(i + 1) % 3];
        [0, 1, 2].map(|i| cross(i) + axis[i] * dot(v, axis))
    };
    let places = (0..27).map(|i| [i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1]);
    places.filter(|&place| dot(place, place) > 1).all(|place| {
        let solved = [place, [1, 0, 0], [0, 1, 0]];
        let mut piece = solved;
        for turn in turns.split_whitespace() {
            let (face, mut axis) = ("RUFLDB".find(&turn[..1]).unwrap(), [0; 3]);
            axis[face % 3] = if face < 3 { 1 } else { -1 };
            let quarters = ["", "2", "'"].iter().position(|&end| end == &turn[1..]);
            for _ in 0..=quarters.unwrap() {
                if dot(piece[0], axis) == 1 {
                    piece = piece.map(|vector| clockwise(vector, axis));
                }
            }
        }
        piece == solved
    })
}

#[test]
fn the_first_layers_are_the_published_ones() {
    let census = Search::new(&Scrambled(Cube::SOLVED))
        .depth_limit(5)
        .explore();
    assert_eq!(
        census.unwrap().per_depth,
        [1, 18, 243, 3_240, 43_239, 574_908]
    );
}

#[test]
fn the_turns_are_those_of_a_real_cube() {
    // Each sequence comes back to solved after as many rounds in the model as in space.
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..30 {
        let turn = |_| Turn {
            face: rng.u8(..6),
            quarters: rng.u8(1..4),
        };
        let turns: Vec<_> = (0..6).map(turn).collect();
        let (mut cube, mut rounds) = (Cube::SOLVED.after(&turns), 1);
        while cube != Cube::SOLVED {
            (cube, rounds) = (cube.after(&turns), rounds + 1);
        }
        assert!(changes_nothing(&spell(&turns.repeat(rounds))));
        assert!(!changes_nothing(&spell(&turns.repeat(rounds / 2))) || rounds == 1);
    }
}

#[test]
fn solutions_are_shortest_and_solve_a_real_cube() {
    for (scramble, fewest) in [
        ("", 0),
        ("R L R' U U", 2),
        ("R U2 F' L D B2 R'", 7),
        ("R U R' U' R U R' U' R U R' U' R U R' U' R U R' U'", 4),
    ] {
        let cube = Scrambled(Cube::SOLVED.after(&parse(scramble).unwrap()));
        let solution = optimum(Search::new(&cube).strategy(Strategy::Perimeter));
        assert_eq!(solution.value, fewest, "{scramble}");
        assert!(changes_nothing(&format!(
            "{scramble} {}",
            spell(&solution.moves)
        )));
    }
}

#[test]
fn the_usual_spellings_are_read() {
    for text in ["R U' F2 B2", "RU’F2B2'", "\u{feff} R\tU′\nF2’\u{a0}B2 "] {
        assert_eq!(spell(&parse(text).unwrap()), "R U' F2 B2", "{text}");
    }
}

#[test]
fn anything_else_is_refused_with_its_place() {
    for (text, cause) in [
        ("R’ u", "character 4: found 'u'"),
        ("Rw", "character 2: found 'w'"),
        ("R3", "character 2: found '3'"),
        ("R 2", "character 3: found '2'"),
        ("R''", "character 3: found '\\''"),
        ("U M2", "character 3: found 'M'"),
    ] {
        let message = complaint(parse(text));
        assert!(message.starts_with(cause), "{message}");
    }
}

#[test]
fn the_model_passes_the_check() {
    let cube = Scrambled(Cube::SOLVED.after(&parse("R U'").unwrap()));
    let report = Search::new(&cube).state_limit(1000).check().unwrap();
    assert!(report.findings.is_empty(), "{report}");
}
