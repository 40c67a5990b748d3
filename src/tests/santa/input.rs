//! Maps as people write them, and text that is no map.

use statesearch::puzzles::santa::{House, Map};

#[track_caller]
fn assert_refused(text: &str, message: &str) {
    assert_eq!(Map::parse(text).unwrap_err().to_string(), message);
}

#[test]
fn layout_does_not_change_a_map() {
    let houses = [(1, 3), (2, 0), (0, 5), (0, 0)].map(|(a, b)| House::new(a, b));
    for text in [
        "1*3+2*+*5+*",
        "01*3+2*0+0*5+0*0\n",
        "1*3\n2*\n*5\n*",
        "1*3+2*\r\n*5+*\r\n",
        "1*3+2*\r*5+*",
        "\u{feff}\n\n  1*3+2*  \n \t\n\t*5+*\n\n",
        "1 * 3 + 2 * + * 5 + *",
        "1\u{a0}*\t3+2*+*5+*",
        "\"1*3+2*+*5+*\"\n",
        " ' 1*3+2*\n*5+*\n' ",
        "“1*3+2*+*5+*”",
    ] {
        assert_eq!(Map::parse(text).unwrap().houses(), houses, "{text:?}");
    }
}

#[test]
fn a_space_inside_a_number_is_refused() {
    assert_refused(
        "1 2*3",
        "line 1, column 3: found `2`, expected `*` after the number of naughty people",
    );
    assert_refused(
        "*\n 1*2 34*5",
        "line 2, column 6: found `34`, expected `+` or the end of the line",
    );
}

#[test]
fn a_number_alone_is_not_a_house() {
    assert_refused(
        "1*2+12\n*",
        "line 1, column 7: found the end of the line, expected `*` after the number of naughty people",
    );
}

#[test]
fn a_missing_house_is_refused() {
    let expected = "expected a house such as `1*3` (naughty*nice)";
    for (text, problem) in [
        ("", "line 1, column 1: found an empty input"),
        (" \n", "line 1, column 1: found an empty input"),
        ("\"\"", "line 1, column 2: found `\"`"),
        ("1*2++*", "line 1, column 5: found `+`"),
        ("1*2+", "line 1, column 5: found the end of the input"),
        ("-1*2", "line 1, column 1: found `-`"),
    ] {
        assert_refused(text, &format!("{problem}, {expected}"));
    }
}

#[test]
fn a_second_star_is_refused() {
    assert_refused(
        "1**2",
        "line 1, column 3: found `*`, expected a number of nice people, `+` or the end of the line",
    );
}

#[test]
fn quotes_must_surround_the_whole_map() {
    assert_refused(
        "\"1*2",
        "line 1, column 5: found the end of the input, expected a closing `\"`",
    );
    assert_refused(
        "\"1*2\", 5 elves",
        "line 1, column 6: found `,`, expected nothing after the quoted map",
    );
}

#[test]
fn too_many_people_are_refused_in_a_short_message() {
    assert!(Map::parse("1000000000*1000000000").is_ok());
    let expected = "expected at most 1000000000 people of each kind";
    let message = format!("line 1, column 2: found `1000000001`, {expected}");
    assert_refused("*1000000001", &message);
    let error = Map::parse(&"9".repeat(1_000_000)).unwrap_err().to_string();
    assert!(error.ends_with(expected) && error.len() < 200, "{error}");
}

#[test]
fn too_many_houses_are_refused() {
    let mut text = "*\n".repeat(Map::MAX_HOUSES);
    assert!(Map::parse(&text).is_ok());
    text.push('*');
    assert_refused(
        &text,
        "line 4000001, column 1: found one house too many, expected at most 4000000 houses",
    );
}

/// A second reading, for text without quotes.
fn read_plainly(text: &str) -> Option<Vec<House>> {
    let number = |digits: &str| match digits.trim() {
        "" => Some(0),
        digits => digits.parse().ok().filter(|&n| n <= Map::MAX_PEOPLE),
    };
    let house = |token: &str| {
        let (naughty, nice) = token.split_once('*')?;
        Some(House::new(number(naughty)?, number(nice)?))
    };
    let lines = text.split(['\n', '\r']).filter(|l| !l.trim().is_empty());
    let houses: Option<Vec<_>> = lines.flat_map(|line| line.split('+')).map(house).collect();
    houses.filter(|houses| !houses.is_empty())
}

#[test]
fn random_text_is_read_as_written_or_refused_at_a_real_place() {
    const COMMON: [&str; 9] = ["*", "*", "+", "1", "0", "27", " ", "\n", "3*4"];
    const RARE: [&str; 11] = [
        "\r",
        "\t",
        "\"",
        "'",
        "“",
        "”",
        "-",
        "é",
        "\0",
        "٣",
        "4294967296",
    ];
    let mut rng = fastrand::Rng::with_seed(7);
    let mut accepted = 0;
    for _ in 0..200_000 {
        let pieces = (0..rng.usize(0..8)).map(|_| match rng.u8(0..8) {
            0 => rng.choice(RARE).unwrap(),
            _ => rng.choice(COMMON).unwrap(),
        });
        let text: String = pieces.collect();
        let quoted = [('"', '"'), ('\'', '\''), ('“', '”')]
            .iter()
            .find_map(|&(open, close)| text.trim().strip_prefix(open)?.strip_suffix(close));
        match (Map::parse(&text), read_plainly(quoted.unwrap_or(&text))) {
            (Ok(map), Some(houses)) => {
                assert_eq!(map.houses(), houses, "{text:?}");
                accepted += 1;
            }
            (Err(error), None) => {
                let unix = text.replace("\r\n", "\n").replace('\r', "\n");
                let line = unix.split('\n').nth(error.line - 1).unwrap();
                assert!(error.column <= line.chars().count() + 1, "{text:?}");
            }
            (ours, plain) => panic!("{text:?} gave {ours:?}, not {plain:?}"),
        }
    }
    assert!(accepted > 10_000);
}
