//! Limits, and output that cannot be written.

use std::io::{self, Cursor};
use std::process::Child;

use crate::kit::fields::Grid;
use crate::kit::ships::Ship;
use crate::{Run, passages, program, run, start};

/// Checks for exit code 3 and a valid plan for [`Ship::hard`].
#[track_caller]
fn assert_best_so_far(run: &Run, stopped_by: &str) {
    let json = run.json();
    assert_eq!(
        (run.code, json["status"].as_str()),
        (Some(3), Some("stopped"))
    );
    assert_eq!(json["stats"]["stopped_by"], stopped_by);
    assert_eq!(json["answer"], Ship::hard().replay(passages(&json)));
    assert!(json["answer"].as_u64() < json["bound"].as_u64());
}

fn start_hard(command: &mut std::process::Command) -> Child {
    start(command, Cursor::new(Ship::hard().text()))
}

#[test]
fn a_limit_ends_a_hard_puzzle_with_the_best_so_far() {
    for (option, limit) in [
        ("--time-limit 200ms", "time"),
        ("--memory-limit 1M", "memory"),
    ] {
        let mut command = program(&format!("nonary --players 16 --json {option}"));
        assert_best_so_far(&Run::of(start_hard(&mut command)), limit);
    }
}

#[test]
fn a_person_is_told_that_a_stopped_answer_is_not_proved() {
    let run = run("nonary --players 16 --time-limit 50ms", Ship::hard().text());
    assert!(
        run.stdout
            .contains("\nNot proved: stopped by the time limit. No plan frees more than"),
        "{run:?}"
    );
}

#[test]
fn a_stopped_escape_is_unknown_and_not_a_death() {
    let run = run("wildfire --quiet --memory-limit 4K", Grid::yard(300).text());
    assert_eq!((run.code, run.stdout.as_str()), (Some(3), "unknown\n"));
}

#[test]
fn a_bound_that_says_nothing_is_not_shown() {
    let (field, exits) = ("FFFFF\n.....\n..O..\n.....", "[[9,0,-1],[9,0,-1],[9,0,-1]]");
    for strategy in "auto bfs dfs memo astar greedy idastar backtrack beam".split(' ') {
        for limit in ["--memory-limit 200", "--time-limit 0s"] {
            for (puzzle, input, telling) in [
                ("wildfire", field, 2..=2),
                ("santa --elves 10", "4*8", 13..=13),
                ("nonary", exits, 0..=8),
            ] {
                let args = format!("{puzzle} --strategy {strategy} {limit}");
                let json = run(&format!("{args} --json"), input).json();
                let bound = json["bound"]
                    .as_u64()
                    .filter(|_| json["status"] == "stopped");
                assert!(
                    bound.is_none_or(|it| telling.contains(&it)),
                    "{args}: {json}"
                );
                let text = run(&args, input).stdout;
                assert_eq!(text.contains("No plan"), bound.is_some(), "{args}: {text}");
            }
        }
    }
}

#[test]
fn a_death_that_the_flood_has_proved_needs_no_search() {
    let run = run("wildfire --quiet --time-limit 0s", "F.F\n.O.\nF.F");
    assert_eq!((run.code, run.stdout.as_str()), (Some(0), "dies\n"));
}

#[test]
fn a_closed_pipe_ends_the_output_in_silence() {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let mut command = program("wildfire --json");
    let run = Run::of(start(
        command.stdout(writer),
        Cursor::new(Grid::winding(300).text()),
    ));
    assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""));
}

#[cfg(target_os = "linux")]
mod on_linux {
    use std::fs::File;
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn a_full_disk_is_an_error_and_no_panic() {
        let full = || File::create("/dev/full").unwrap();
        let run = Run::of(start(program("wildfire").stdout(full()), Cursor::new("O")));
        assert_eq!(run.code, Some(1));
        assert!(
            run.stderr.starts_with("error: cannot write the answer: "),
            "{run:?}"
        );
        let run = Run::of(start(program("wildfire").stderr(full()), Cursor::new("?")));
        assert_eq!(run.code, Some(2));
    }

    #[test]
    fn the_default_memory_limit_stays_within_what_the_process_may_use() {
        // With little to spare the program sets a limit, and with more the library watches.
        for kibibytes in [100_000, 200_000] {
            let args = "nonary --players 16 --json --strategy bfs --threads 1";
            let script = format!("ulimit -v {kibibytes} && exec \"$0\" {args}");
            let mut command = Command::new("sh");
            command.args(["-c", &script, env!("CARGO_BIN_EXE_statesearch")]);
            command.stdin(Stdio::piped()).stdout(Stdio::piped());
            assert_best_so_far(&Run::of(start_hard(&mut command)), "memory");
        }
    }
}
