//! The HTML report and `--compare`, from the library, from the program and in a browser.

mod browser;
mod claims;
#[path = "../puzzle_kit/mod.rs"]
mod kit;
mod legibility;
mod library;
mod pictures;
mod program;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

const SHIP: &str = "[[8,0,1],[9,1,-1]]";
const TOWN: &str = "1*3+2*+*5+*+4*7";
const FIELD: &str = "FFFFF\n.....\n..O..\n.....\n";
const MARKUP: &str = "<img src=x onerror=\"document.title='run'\">&amp;";

/// Runs the program in `folder`, with `input` in the file `puzzle.txt`.
fn run(folder: &Path, input: &str, args: &str) -> Output {
    fs::write(folder.join("puzzle.txt"), input).unwrap();
    program(folder, args).arg("puzzle.txt").output().unwrap()
}

fn program(folder: &Path, args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_statesearch"));
    command.current_dir(folder).args(args.split(' '));
    command
}

/// The exit code and the page.
fn page(input: &str, args: &str) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    let output = run(folder.path(), input, &format!("{args} --report out.html"));
    let html = fs::read_to_string(folder.path().join("out.html"));
    (
        output.status.code().unwrap(),
        html.unwrap_or_else(|_| panic!("{output:?}")),
    )
}

/// What stands between each `before` and the next `after`.
fn between<'a>(text: &'a str, before: &str, after: &str) -> Vec<&'a str> {
    text.split(before)
        .skip(1)
        .map(|rest| rest.split(after).next().unwrap())
        .collect()
}
