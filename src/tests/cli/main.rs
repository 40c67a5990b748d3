//! The `statesearch` program, run as a user runs it.

mod answers;
mod fuzz;
mod input;
#[path = "../puzzle_kit/mod.rs"]
mod kit;
#[cfg(target_os = "linux")]
mod memory;
#[cfg(target_os = "linux")]
mod report_file;
#[cfg(target_os = "linux")]
mod signals;
mod stress;

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::{io, thread};

use serde_json::Value;

/// How a run ended.
#[derive(Debug)]
struct Run {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Run {
    fn of(child: Child) -> Run {
        let output = child.wait_with_output().unwrap();
        Run {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }

    /// Checks for exit code 2, no output and a short message that holds `cause`.
    #[track_caller]
    fn assert_refused(&self, cause: &str) {
        assert_eq!((self.code, self.stdout.as_str()), (Some(2), ""), "{self:?}");
        assert!(
            self.stderr.contains(cause) && self.stderr.len() < 500,
            "{self:?}"
        );
    }
}

/// The program with `args`, which are separated by spaces, and all streams piped.
fn program(args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_statesearch"));
    command.args(args.split_whitespace());
    command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// Starts `command` and feeds it `input`, of which it may leave some unread.
fn start(command: &mut Command, mut input: impl Read + Send + 'static) -> Child {
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    thread::spawn(move || io::copy(&mut input, &mut stdin).and_then(|_| stdin.flush()));
    child
}

fn run(args: &str, input: impl Into<Vec<u8>>) -> Run {
    Run::of(start(&mut program(args), io::Cursor::new(input.into())))
}

/// The steps of a Nonary plan in JSON, as the checker takes them.
fn passages(json: &Value) -> impl Iterator<Item = (usize, Vec<u32>)> {
    json["plan"].as_array().unwrap().iter().map(|step| {
        let players = serde_json::from_value(step["players"].clone()).unwrap();
        (step["door"].as_u64().unwrap() as usize, players)
    })
}
