//! Ctrl-C, SIGTERM and SIGHUP: before, during and after a search.

use std::ffi::c_int;
use std::fs::{self, File};
use std::io::{Cursor, Read};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::Duration;

use libc::{SIGHUP, SIGINT, SIGTERM};
use tempfile::TempDir;

use crate::kit::ships::Ship;
use crate::{passages, program, start};

const ALL: [c_int; 3] = [SIGINT, SIGTERM, SIGHUP];

/// The program under a parent that ignores just `ignored`, however the tests were started.
fn ignoring(ignored: &'static [c_int], args: &str) -> Command {
    let mut command = program(args);
    let choose = move || {
        for signal in ALL {
            let action = [libc::SIG_DFL, libc::SIG_IGN][usize::from(ignored.contains(&signal))];
            // SAFETY: neither action runs any code.
            unsafe { libc::signal(signal, action) };
        }
        Ok(())
    };
    // SAFETY: `choose` only calls `signal`, which is allowed between `fork` and `exec`.
    unsafe { command.pre_exec(choose) };
    command
}

fn send(child: &Child, signal: c_int) {
    // SAFETY: the call takes no pointer, and the child has not been waited for, so the id is its own.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
}

/// Waits until the text of the child's `file` in `/proc` is as wanted.
fn wait_for(child: &Child, file: &str, is_ready: impl Fn(&str) -> bool) {
    let is_ready = |_| {
        thread::sleep(Duration::from_millis(10));
        is_ready(&fs::read_to_string(format!("/proc/{}/{file}", child.id())).unwrap())
    };
    assert!((0..3000).any(is_ready), "the program never got that far");
}

/// Waits until the child has had this many hundredths of a second on a processor.
fn wait_for_work(child: &Child, ticks: u32) {
    wait_for(child, "stat", |stat| {
        stat.split(' ').nth(13).unwrap().parse::<u32>().unwrap() >= ticks
    });
}

/// A search that is under way, and will not end by itself.
struct Searching(Child, TempDir);

impl Searching {
    fn new(command: &mut Command) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let args = "--players 16 --time-limit 30s --report out.html";
        command.current_dir(&folder).args(args.split(' '));
        let child = start(command, Cursor::new(Ship::hard().text()));
        wait_for_work(&child, 15);
        Searching(child, folder)
    }

    /// How it ends after `signals`, and what it printed. There must be a page.
    fn end(self, signals: &[c_int]) -> (ExitStatus, String) {
        signals.iter().for_each(|&signal| send(&self.0, signal));
        let output = self.0.wait_with_output().unwrap();
        let page = fs::read_to_string(self.1.path().join("out.html")).unwrap();
        assert!(page.contains("stopped by cancellation") && page.contains("players escape"));
        (output.status, String::from_utf8(output.stdout).unwrap())
    }
}

#[track_caller]
fn assert_ended_by(status: ExitStatus, signal: c_int) {
    assert_eq!(status.signal(), Some(signal), "{status}");
}

#[test]
fn each_signal_saves_the_best_so_far_and_the_report() {
    for (signal, name) in ALL.into_iter().zip(["Ctrl-C", "SIGTERM", "SIGHUP"]) {
        let (status, text) = Searching::new(&mut ignoring(&[], "nonary")).end(&[signal]);
        assert_ended_by(status, signal);
        let words = format!("players escape.\nNot proved: stopped by {name}.");
        assert!(text.contains(&words), "{text}");
    }
}

#[test]
fn signals_that_come_together_lose_nothing() {
    for signals in [[SIGTERM, SIGTERM], [SIGINT, SIGTERM], [SIGHUP, SIGINT]] {
        let search = Searching::new(&mut ignoring(&[], "nonary --json"));
        // Held still, the program cannot finish between the two.
        let held = [libc::SIGSTOP, signals[0], signals[1], libc::SIGCONT];
        let (status, text) = search.end(&held);
        assert!(signals.map(Some).contains(&status.signal()), "{status}");
        let json: serde_json::Value = serde_json::from_str(&text).unwrap();
        assert_eq!(json["stats"]["stopped_by"], "cancelled");
        assert_eq!(json["answer"], Ship::hard().replay(passages(&json)));
    }
}

#[test]
fn a_signal_ends_a_comparison_with_its_table_and_report() {
    for signal in [SIGINT, SIGTERM] {
        let (status, table) = Searching::new(&mut ignoring(&[], "nonary --compare")).end(&[signal]);
        assert_ended_by(status, signal);
        let rows = ["stopped by cancellation", "does not apply"].map(|s| table.matches(s).count());
        let all = table
            .lines()
            .skip(1)
            .take_while(|row| !row.is_empty())
            .count();
        assert!(all >= 10 && rows[0] + rows[1] == all, "{table}");
    }
}

#[test]
fn a_hang_up_saves_the_report_though_nothing_can_be_printed() {
    for args in ["nonary", "nonary --compare"] {
        let gone = File::create("/dev/full").unwrap();
        let (status, _) = Searching::new(ignoring(&[], args).stdout(gone)).end(&[SIGHUP]);
        assert_ended_by(status, SIGHUP);
    }
}

#[test]
fn a_signal_that_the_parent_ignores_stays_ignored() {
    for (ignored, heeded) in [(&[SIGINT, SIGHUP][..], SIGTERM), (&[SIGTERM], SIGINT)] {
        let search = Searching::new(&mut ignoring(ignored, "nonary"));
        ignored.iter().for_each(|&signal| send(&search.0, signal));
        wait_for_work(&search.0, 40);
        assert_ended_by(search.end(&[heeded]).0, heeded);
    }
}

#[test]
fn a_signal_while_the_input_is_awaited_ends_the_program() {
    for signal in ALL {
        let mut child = ignoring(&[], "nonary").spawn().unwrap();
        let _open = child.stdin.take();
        wait_for(&child, "status", |text| text.contains("Threads:\t2"));
        send(&child, signal);
        assert_ended_by(child.wait().unwrap(), signal);
    }
}

#[test]
fn a_signal_while_the_output_is_stuck_ends_the_program() {
    for signal in ALL {
        let mut command = ignoring(&[], "santa --elves 3 --json");
        let mut child = start(&mut command, Cursor::new("1000000*"));
        let mut unread = child.stdout.take().unwrap();
        unread.read_exact(&mut [0]).unwrap();
        send(&child, signal);
        assert_ended_by(child.wait().unwrap(), signal);
    }
}

#[test]
fn a_later_signal_ends_a_program_that_cannot_save() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("unread");
    let made = Command::new("mkfifo").arg(&pipe).status();
    assert!(made.unwrap().success());
    let mut command = ignoring(&[], "nonary --players 16 --time-limit 30s --report");
    let mut child = start(command.arg(&pipe), Cursor::new(Ship::hard().text()));
    wait_for_work(&child, 15);
    let ended = (0..300).find_map(|_| {
        send(&child, SIGTERM);
        thread::sleep(Duration::from_millis(100));
        child.try_wait().unwrap()
    });
    child.kill().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_ended_by(ended.unwrap(), SIGTERM);
    assert!(String::from_utf8_lossy(&output.stdout).contains("players escape"));
}
