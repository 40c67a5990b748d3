//! Rubik's cube against the positions at each distance, OEIS A080601, and against its stickers.

#[path = "../../../examples/cube/model.rs"]
mod model;
#[path = "../../../examples/cube/notation.rs"]
mod notation;
#[path = "../../../examples/cube/stickers.rs"]
mod stickers;

use statesearch::{Search, Strategy};

use super::{complaint, optimum};
use model::{Cube, Scrambled, Turn};
use notation::parse;

type Vector = [i32; 3];

fn spell(turns: &[Turn]) -> String {
    let words: Vec<_> = turns.iter().map(Turn::to_string).collect();
    words.join(" ")
}

fn dot(a: Vector, b: Vector) -> i32 {
    (0..3).map(|i| a[i] * b[i]).sum()
}

/// The direction in which a face looks.
fn axis(face: char) -> Vector {
    let (face, mut axis) = ("RUFLDB".find(face).unwrap(), [0; 3]);
    axis[face % 3] = if face < 3 { 1 } else { -1 };
    axis
}

/// The stickers of a solved cube after `turns`, found by turning them in space.
fn stickers_after(turns: &str) -> String {
    let clockwise = |v: Vector, axis: Vector| {
        let cross =
            |i: usize| v[(i + 1) % 3] * axis[(i + 2) % 3] - v[(i + 2) % 3] * axis[(i + 1) % 3];
        [0, 1, 2].map(|i| cross(i) + axis[i] * dot(v, axis))
    };
    // Each face, and the faces to its right and below it in the net.
    let net = ["URF", "RBD", "FRD", "DRB", "LFD", "BLD"];
    let solved: Vec<[Vector; 2]> = (0..54)
        .map(|i: i32| {
            let faces: Vec<_> = net[i as usize / 9].chars().map(axis).collect();
            let steps = [1, i % 3 - 1, i / 3 % 3 - 1];
            let place = [0, 1, 2].map(|k| dot(steps, [0, 1, 2].map(|face| faces[face][k])));
            [place, faces[0]]
        })
        .collect();
    let mut moved = solved.clone();
    for turn in turns.split_whitespace() {
        let axis = axis(turn.chars().next().unwrap());
        let quarters = ["", "2", "'"].iter().position(|&end| end == &turn[1..]);
        for _ in 0..=quarters.unwrap() {
            for sticker in moved
                .iter_mut()
                .filter(|sticker| dot(sticker[0], axis) == 1)
            {
                *sticker = sticker.map(|vector| clockwise(vector, axis));
            }
        }
    }
    let home = |place| moved.iter().position(|sticker| sticker == place).unwrap();
    solved
        .iter()
        .map(|place| &net[home(place) / 9][..1])
        .collect()
}

fn changes_nothing(turns: &str) -> bool {
    stickers_after(turns) == stickers_after("")
}

fn random_turns(count: usize, rng: &mut fastrand::Rng) -> Vec<Turn> {
    let turn = |_| Turn {
        face: rng.u8(..6),
        quarters: rng.u8(1..4),
    };
    (0..count).map(turn).collect()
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
        let turns = random_turns(6, &mut rng);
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
    for text in [
        "R U' F2 B2",
        "RU’F2B2'",
        "R, U`, F2, B2",
        "\u{feff} R\tU′\nF2’\u{a0}B2 ",
    ] {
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
fn stickers_give_the_cube_that_their_scramble_gives() {
    let half_turn = "UUUUUUUUURRRRRRLLLFFFFFFBBBDDDDDDDDDLLLLLLRRRBBBBBBFFF";
    assert_eq!(stickers_after("D2"), half_turn);
    let mut rng = fastrand::Rng::with_seed(2);
    for count in 0..100 {
        let turns = random_turns(count, &mut rng);
        let plain = stickers_after(&spell(&turns));
        let spaced: String = plain.chars().flat_map(|cell| [cell, ' ']).collect();
        for text in [&plain, &spaced, &plain.to_lowercase()] {
            assert!(stickers::resemble(text), "{text}");
            assert_eq!(stickers::parse(text).unwrap(), Cube::SOLVED.after(&turns));
        }
        assert!(!stickers::resemble(&spell(&turns)));
    }
    assert!(!stickers::resemble(&"R U ".repeat(27)));
}

#[test]
fn wrong_stickers_are_refused_and_never_taken_for_turns() {
    let solved = stickers_after("");
    let swapping = |pairs: &[(usize, usize)]| {
        let mut cells: Vec<char> = solved.chars().collect();
        pairs.iter().for_each(|&(a, b)| cells.swap(a, b));
        String::from_iter(cells)
    };
    for (text, cause) in [
        (solved[1..].into(), "found 53 stickers"),
        (solved.replace('U', "W"), "found the centres WRFDLB"),
        (
            solved.replacen('U', "D", 1),
            "found DLB on the stickers [1, 37, 48]",
        ),
        (swapping(&[(8, 9), (9, 20)]), "found a twisted corner"),
        (swapping(&[(5, 10)]), "found a flipped edge"),
        (swapping(&[(10, 19)]), "found two swapped pieces"),
    ] {
        let message = complaint(stickers::parse(&text));
        assert!(
            stickers::resemble(&text) && message.starts_with(cause),
            "{message}"
        );
    }
}

#[test]
fn the_model_passes_the_check() {
    let cube = Scrambled(Cube::SOLVED.after(&parse("R U'").unwrap()));
    let report = Search::new(&cube).state_limit(1000).check().unwrap();
    assert!(report.findings.is_empty(), "{report}");
}
