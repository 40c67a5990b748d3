//! Maps as people write them, and mistakes as people make them.

use fastrand::Rng;
use statesearch::puzzles::nonary::{Map, Rules};

use crate::kit::ships::Ship;

fn doors(text: &str) -> Vec<[i64; 3]> {
    let map = Map::parse(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    let doors = map.doors().iter();
    doors
        .map(|door| {
            [
                door.number.into(),
                door.from as i64,
                door.to.map_or(-1, |to| to as i64),
            ]
        })
        .collect()
}

fn read_alike(forms: &[&str]) {
    for form in forms {
        assert_eq!(doors(form), [[8, 0, 1], [9, 1, -1]], "{form:?}");
    }
}

/// Each case is a text and how its error begins.
fn refused(cases: &[(&str, &str)]) {
    for (text, start) in cases {
        let message = Map::parse(text).expect_err(text).to_string();
        assert!(message.starts_with(start), "{text:?}: {message}");
    }
}

#[test]
fn a_list_may_use_either_bracket_and_any_layout() {
    read_alike(&[
        "[[8,0,1],[9,1,-1]]",
        "((8,0,1),(9,1,-1))",
        "[(8, 0, 1), (9, 1, -1),]",
        "\u{feff}[\r\n  [8, 0, 1,],\r\n\r\n  [9, 1, -1],  \r\n]\r\n",
        "[8,0,1]\n[9,1,-1]",
        "(8,0,1), (9,1,-1),",
        "Deck B\n[[8 0 1] [9 1 -1]]",
    ]);
}

#[test]
fn a_table_may_use_any_separator_and_quotes() {
    read_alike(&[
        "8 0 1\n9 1 -1",
        "  8\t0\t1\t\r\n\t\t\r\n  9\t1\t-1\r\n",
        "8,0,1\r9,1,-1\r",
        "8; 0; 1;\n;;\n9; 1; -1;",
        "\"8\",\"0\",\"1\"\n\"\",\"\",\"\"\n\"9\",\"1\",\"-1\"",
        "\"8\" \"0\" \"1\"\n\"9\" \"1\" \"\u{2212}1\"",
        ",8,0,1\n,9,1,-1",
        "8.0,0.0,1.0\n9.0,1.0,-1.0",
        "8.000e+00 0.000e+00 1.000e+00\n9E+00 1E+00 -1E+00",
    ]);
}

#[test]
fn a_title_is_skipped() {
    read_alike(&[
        "Nonary Game map\n\n8 0 1\n9 1 -1",
        "Level 2 of 3\n======\n8 0 1\n9 1 -1",
        "\"Deck B, aft\",,\n,,\n8,0,1\n9,1,-1",
        "Each door from here to the exit\n8 0 1\n9 1 -1",
        "2024 season\n8 0 1\n9 1 -1",
        "9 Hours, 9 Persons, 9 Doors\ndoor,from,to\n8,0,1\n9,1,-1",
    ]);
}

#[test]
fn a_header_decides_the_order_of_the_columns() {
    read_alike(&[
        "door from to\n8 0 1\n9 1 -1",
        "TO;Door;from\n1;8;0\n-1;9;1",
        "Map\n\n\"From\"\t\"To\"\t\"Door\"\n0\t1\t8\n1\t-1\t9",
        "from,to,number\n0,1,8\n1,-1,9",
        ",door,to,from,note\n0,8,1,0,\"red, heavy\"\n1,9,-1,1,",
    ]);
}

#[test]
fn a_header_with_unknown_names_is_not_taken_for_a_title() {
    refused(&[
        (
            "src,dst,num\n1,2,3",
            "line 1, column 1: found `src,dst,num`, expected a header",
        ),
        (
            "Map\nfrom to id\n1 2 3",
            "line 2, column 1: found `from to id`, expected a header",
        ),
        ("door,from,from\n1,2,3", "line 1, column 1"),
    ]);
}

#[test]
fn a_mistyped_first_door_is_not_taken_for_a_title() {
    refused(&[
        (
            "8,0,x\n9,1,-1",
            "line 1, column 5: found `x`, expected a room",
        ),
        (
            "B 0 1\n9 1 -1",
            "line 1, column 1: found `B`, expected a door number",
        ),
        ("8 O l\n9 1 -1", "line 1, column 3: found `O`"),
        ("8.5,0.0,1.0\n9,1,-1", "line 1, column 1: found `8.5`"),
        ("8 0 1 red door\n9 1 -1", "line 1, column 7: found `red`"),
        ("[8,0,x]\n[9,1,-1]", "line 1, column 6: found `x`"),
    ]);
}

#[test]
fn a_short_or_long_door_is_refused() {
    refused(&[
        (
            "[[8,0],[9,1,-1]]",
            "line 1, column 6: found `]`, expected three numbers",
        ),
        ("[[8,0,1,2]]", "line 1, column 9: found `2`, expected `]`"),
        ("[[8,,1]]", "line 1, column 5: found `,`"),
        (
            "8 0\n9 1 -1",
            "line 1, column 4: found the end of the line, expected three",
        ),
        (
            "8,0,1\n9,1,-1,4",
            "line 2, column 8: found `4`, expected the end of the line",
        ),
        ("8,,0,1", "line 1, column 6: found `1`"),
        (
            "to,from,door\n1,0",
            "line 2, column 4: found the end of the input",
        ),
        (
            "to,from,door\n1,0,8,8",
            "line 2, column 7: found `8`, expected no more cells",
        ),
    ]);
}

#[test]
fn a_broken_list_is_refused() {
    refused(&[
        (
            "[[8,0,1]",
            "line 1, column 9: found the end of the input, expected a door in brackets, or `]`",
        ),
        ("[[8,0,1)]", "line 1, column 8: found `)`"),
        (
            "[[8,0,1]]\n[[9,1,-1]]",
            "line 2, column 1: found `[`, expected nothing after",
        ),
        (&"[".repeat(10_000_000), "line 1, column 3: found `[`"),
    ]);
}

#[test]
fn numbers_out_of_range_are_refused() {
    refused(&[
        (
            "0 0 1",
            "line 1, column 1: found `0`, expected a door number from 1 to 9",
        ),
        ("10 0 1", "line 1, column 1: found `10`"),
        ("9 0 1", "line 1, column 5: found `1`, expected -1"),
        (
            "8 0 -1",
            "line 1, column 5: found `-1`, expected a room, since only a door 9",
        ),
        ("8 0 2.000", "line 1, column 5: found `2.000`"),
        ("8 -1 0", "line 1, column 3: found `-1`"),
        (
            "8 0 18446744073709551616",
            "line 1, column 5: found `18446744073709551616`",
        ),
        (
            &"1 0 1\n".repeat(129),
            "line 129, column 1: found one door too many, expected at most 128",
        ),
    ]);
}

#[test]
fn a_text_without_doors_is_refused() {
    refused(&[
        ("", "line 1, column 1: found an empty input"),
        (" \n\n", "line 3, column 1: found an empty input"),
        ("hello", "line 1, column 1: found `hello`, expected a door"),
        ("door,from,to\n", "line 1, column 1"),
    ]);
}

#[test]
fn rules_out_of_range_are_refused() {
    for (players, least, most) in [(2, 3, 5), (17, 3, 5), (9, 0, 5), (9, 4, 3)] {
        assert!(Rules::new(players, least..=most).is_err());
    }
}

#[test]
fn a_table_in_a_random_style_reads_as_the_list_does() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..1000 {
        let ship = Ship::random(&mut rng, 6, 1000, 3);
        let separator = *rng
            .choice(&[" ", "   ", "\t", ",", ", ", ";", " ; "])
            .unwrap();
        let end = *rng.choice(&["\n", "\r\n", "\r", " \n\n  "]).unwrap();
        let quote = *rng.choice(&["", "\""]).unwrap();
        let mut order = [0, 1, 2];
        let mut rows = Vec::new();
        if rng.bool() {
            rng.shuffle(&mut order);
            rows.push(["Door", "FROM", "to"].map(String::from));
        }
        rows.extend(
            ship.doors
                .iter()
                .map(|door| door.map(|cell| cell.to_string())),
        );
        let line = |row: &[String; 3]| {
            order
                .map(|at| format!("{quote}{}{quote}", row[at]))
                .join(separator)
                + end
        };
        let title = if rng.bool() {
            format!("My map{end}")
        } else {
            String::new()
        };
        let text = title + &rows.iter().map(line).collect::<String>();
        assert_eq!(doors(&text), ship.doors, "{text:?}");
    }
}
