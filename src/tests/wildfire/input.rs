//! Fields as people write them, and mistakes as people make them.

use statesearch::puzzles::wildfire::Field;

fn error(text: &str) -> String {
    Field::parse(text).expect_err("no field").to_string()
}

#[test]
fn a_field_knows_where_everything_is() {
    let field = Field::parse("F.#\n.OF").unwrap();
    let place = |cell| field.position(cell).unwrap();
    assert_eq!(
        (field.width(), field.height(), place(field.player())),
        (3, 2, (1, 1))
    );
    assert!(field.fires().map(place).eq([(0, 0), (1, 2)]));
    assert!(field.walls().map(place).eq([(0, 2)]));
}

#[test]
fn case_spaces_and_line_ends_do_not_matter() {
    let clean = Field::parse("F.#\n.O.");
    for text in [
        "f.#\n.o.\n",
        "F . #\n. O .",
        "F\t.\t#\r\n.\u{a0}O\u{a0}.\r\n",
        "\u{feff}\n\n    F.#  \n\n  .O.\r\r",
    ] {
        assert_eq!(Field::parse(text), clean, "{text:?}");
    }
}

#[test]
fn spaces_that_may_stand_for_wheat_are_blamed() {
    assert_eq!(
        error("F  \n O \n  F"),
        "line 2, column 1: found spaces that differ from the first row's, \
         expected `.` for wheat, and the same spacing in every row"
    );
    for text in [
        "F\n O\n  F",
        "F\t\t\n\tO\t\n\t\tF",
        "F F\n O \nF F",
        "F F\n O\nF F",
        "#####\n# O #\n#####",
        "F. \n O.",
        "F..\nO. \n...",
        "F. .\n.O.",
        "FFF\nFOF\n   ",
    ] {
        let message = error(text);
        assert!(message.contains("spaces"), "{text:?}: {message}");
    }
}

#[test]
fn spaces_that_keep_every_cell_in_its_column_are_dropped() {
    for text in [
        "  F F F\n  F O F\n",
        "\u{feff}FF F\nFO F",
        "\n  FFF \n  FOF\n  ",
    ] {
        assert_eq!(Field::parse(text), Field::parse("FFF\nFOF"), "{text:?}");
    }
}

#[test]
fn a_ragged_row_is_refused_where_it_differs() {
    let expected = "expected 3, as in the first row";
    assert_eq!(
        error("...\n.O\n..."),
        format!("line 2, column 3: found a row of 2 cells, {expected}")
    );
    assert_eq!(
        error(". . .\n\n. O . ."),
        format!("line 3, column 7: found a row of 4 cells, {expected}")
    );
}

#[test]
fn there_must_be_exactly_one_player() {
    assert_eq!(
        error("O..\n . . o"),
        "line 2, column 6: found a second player, expected exactly one `O`"
    );
    assert!(error("OO").starts_with("line 1, column 2: found a second player"));
    assert_eq!(
        error("..F"),
        "line 1, column 1: found no player, expected exactly one `O`"
    );
}

#[test]
fn an_unknown_character_is_refused() {
    assert!(error("...\n.0.").starts_with("line 2, column 2: found `0`, expected `.` (wheat)"));
    assert!(error("O.🔥").starts_with("line 1, column 3: found `🔥`"));
}

#[test]
fn an_empty_text_is_refused() {
    assert!(error(" \n").contains("found an empty input"));
}

#[test]
fn a_field_of_8192_by_8192_is_accepted_and_one_past_the_limit_is_not() {
    let row = ".".repeat(8192) + "\n";
    let mut text = row.replacen('.', "O", 1) + &row.repeat(8191);
    assert_eq!(Field::parse(&text).unwrap().height(), 8192);
    text += &row.repeat(Field::MAX_CELLS / 8192 - 8191);
    assert!(error(&text).starts_with("line 12208, column 1: found a field that is too large"));
}
