//! Files in any encoding, and what the program refuses.

use std::{fs, io};

use crate::{Run, program, run, start};

const PUZZLES: [(&str, &str, &str); 3] = [
    ("nonary", "door,from,to\n8,0,1\n9,1,-1\n", "4\n"),
    ("santa --elves 6", "1*2\n2*1\n", "17\n"),
    ("wildfire", "F.F\n.O.\nF.F\n", "dies\n"),
];

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my puzzle.txt");
    for (args, clean, word) in PUZZLES {
        let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        for bytes in [
            clean.into(),
            format!("\n\t{}", clean.replace('\n', "  \n\n  ")).into_bytes(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.into_bytes(),
        ] {
            fs::write(&path, &bytes).unwrap();
            let run = Run::of(start(program(args).arg(&path).arg("--quiet"), io::empty()));
            assert_eq!(run.stdout, word, "{bytes:?}: {run:?}");
        }
    }
}

#[test]
fn bad_input_is_refused_with_its_place_and_cause() {
    run("nonary", "8 0 1\n9 1").assert_refused("standard input: line 2, column 4: found the end");
    run("santa --elves 5", "1 2*3").assert_refused("line 1, column 3: found `2`, expected `*`");
    run("wildfire --json", ".O\nO.").assert_refused("line 2, column 1: found a second player");
}

#[test]
fn empty_binary_and_huge_input_is_refused_briefly() {
    for (args, ..) in PUZZLES {
        run(args, "").assert_refused("found an empty input");
        run(args, *b"\x89PNG\r\n\x1a\n\0\0").assert_refused("line ");
        run(args, "[".repeat(10_000_000)).assert_refused("line 1, column ");
        run(args, "9".repeat(1_000_000)).assert_refused("line 1, column ");
    }
}

#[test]
fn endless_input_is_refused() {
    for (args, ..) in PUZZLES {
        Run::of(start(&mut program(args), io::repeat(b'.'))).assert_refused("too long");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    run("nonary no-such-file.txt", "").assert_refused("no-such-file.txt: ");
    run("wildfire src", "").assert_refused("src: ");
}

#[test]
fn bad_options_are_refused() {
    for (args, cause) in [
        ("nonary --players 17", "expected 3 to 16"),
        ("nonary --group 5-3", "the smaller first"),
        ("nonary --group few", "such as 3-5"),
        ("santa", "--elves"),
        ("santa --elves -1", "--elves"),
        ("santa --elves 4294967296", "--elves"),
        ("wildfire --threads 0", "--threads"),
        ("wildfire --time-limit soon", "--time-limit"),
        ("wildfire --memory-limit lots", "such as 512M"),
        ("wildfire --strategy guess", "astar"),
        ("wildfire --json --quiet", "cannot be used with"),
    ] {
        run(args, "").assert_refused(cause);
    }
}
