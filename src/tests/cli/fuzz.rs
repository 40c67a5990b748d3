//! Seeded fuzzing of the three parsers: good files, damaged at random.

use std::fmt::Debug;

use fastrand::Rng;
use statesearch::puzzles::{ParseError, nonary, read_input, santa, wildfire};

/// What a mutation may insert, beside any single byte.
const PIECES: [&str; 28] = [
    "[",
    "]",
    "(",
    ")",
    ",",
    ";",
    "\"",
    "'",
    "*",
    "+",
    "-",
    ".",
    "#",
    "F",
    "O",
    "0",
    "9",
    "-1",
    " ",
    "\t",
    "\n",
    "\r",
    "door",
    "to",
    "é",
    "\u{feff}",
    "\u{2028}",
    "99999999999999999999",
];

fn damage(rng: &mut Rng, sample: &str) -> String {
    let mut bytes = Vec::from(sample);
    for _ in 0..rng.usize(1..5) {
        let start = rng.usize(..=bytes.len());
        let end = bytes
            .len()
            .min(start + rng.choice([0, 0, 1, 1, 3, 100]).unwrap());
        let insert = match rng.u8(..8) {
            0 => vec![rng.u8(..)],
            1 => bytes[rng.usize(..=end)..end].into(),
            2 => Vec::new(),
            _ => rng.choice(PIECES).unwrap().into(),
        };
        bytes.splice(start..end, insert);
    }
    read_input(&bytes[..], u64::MAX).unwrap()
}

/// Checks that each error is short and points into the text, and that `is_whole`
/// holds for each text that is accepted.
fn fuzz<T: Debug>(
    samples: &[&str],
    parse: fn(&str) -> Result<T, ParseError>,
    is_whole: fn(&str, &T) -> bool,
) {
    let mut rng = Rng::with_seed(7);
    let mut accepted = 0;
    for sample in samples.iter().cycle().take(50_000) {
        let text = damage(&mut rng, sample);
        match parse(&text) {
            Ok(puzzle) => {
                assert!(is_whole(&text, &puzzle), "{text:?} was read as {puzzle:?}");
                accepted += 1;
            }
            Err(error) => {
                let lines = text.replace("\r\n", "\n");
                let line = lines.split(['\n', '\r']).nth(error.line - 1);
                let is_inside = line.is_some_and(|line| error.column <= line.chars().count() + 1);
                let message = error.to_string();
                assert!(is_inside && message.len() < 400, "{text:?}: {message}");
                assert!(!message.contains(char::is_control), "{message:?}");
            }
        }
    }
    assert!(
        (500..49_500).contains(&accepted),
        "{accepted} were accepted"
    );
}

#[test]
fn a_damaged_nonary_map_is_refused_or_loses_no_door() {
    let samples = [
        "[[8,0,1],(3, 1, 20),[9,1,-1],]",
        "8 0 1\n9 1 -1\n",
        "Map\n\"to\";door;from\r\n1;8;0\r\n-1;9;1",
    ];
    fuzz(&samples, nonary::Map::parse, |text, map| {
        let numbers = |part: &str| {
            part.split(|c: char| !c.is_ascii_digit())
                .filter(|run| !run.is_empty())
                .count()
        };
        let rows = text
            .split(['\n', '\r'])
            .filter(|line| !line.contains(char::is_alphabetic));
        let least = rows.map(|row| numbers(row) / 3).sum::<usize>();
        let is_list = text.contains(['[', '(']);
        3 * map.doors().len() <= numbers(text)
            && (map.doors().len() >= least || !is_list && text.contains("door"))
    });
}

#[test]
fn a_damaged_santa_map_is_refused_or_loses_no_house() {
    fuzz(
        &["1*3+2*+*5+*+4*7", "\"10 * 3 + 2*\r\n*5\"\n"],
        santa::Map::parse,
        |text, map| map.houses().len() == text.matches('*').count(),
    );
}

#[test]
fn a_damaged_field_is_refused_or_loses_no_cell() {
    fuzz(
        &["F..#\n.O..\n##.F\n", " f . #\r\n . o .", "O"],
        wildfire::Field::parse,
        |text, field| {
            let count = |kinds: &str| text.chars().filter(|&c| kinds.contains(c)).count();
            let found = [
                field.width() * field.height(),
                field.fires().count(),
                field.walls().count(),
                1,
            ];
            found == [".#FfOo", "Ff", "#", "Oo"].map(count)
        },
    );
}
