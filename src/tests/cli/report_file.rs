//! `--report` beside the shell's redirections and links.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

const FIELD: &str = "FFFFF\n.....\n..O..\n.....\n";
const PAGE: &str = "<!doctype html>";

/// A folder that held the puzzle `in.txt` and a `log` before a script ran in it.
struct After {
    code: Option<i32>,
    folder: TempDir,
}

impl After {
    /// In the script, `report` stands for `statesearch wildfire --quiet --report`.
    fn script(script: &str) -> After {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("in.txt"), FIELD).unwrap();
        fs::write(folder.path().join("log"), "earlier\n").unwrap();
        let script = format!(r#"report() {{ "$0" wildfire --quiet --report "$@"; }}; {script}"#);
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_statesearch")]);
        let code = shell.current_dir(&folder).output().unwrap().status.code();
        After { code, folder }
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }
}

#[test]
fn a_report_never_replaces_the_puzzle() {
    for script in [
        "report in.txt < in.txt",
        "report /dev/stdin < in.txt",
        "report in.txt /dev/stdin < in.txt",
        "ln -s in.txt link && report link - < in.txt",
        "ln in.txt twin && report twin in.txt",
    ] {
        let after = After::script(script);
        assert_eq!(
            (after.code, &*after.read("in.txt")),
            (Some(2), FIELD),
            "{script}"
        );
    }
}

#[test]
fn a_report_follows_what_is_printed_to_its_file() {
    for (script, before) in [
        ("report /dev/stdout in.txt >> log", "earlier\nsurvives\n"),
        ("report /dev/stdout in.txt | cat > log", "survives\n"),
        ("report log in.txt >> log", "earlier\nsurvives\n"),
        ("report log in.txt > log", "survives\n"),
        ("report /dev/stderr in.txt 2>> log", "earlier\n"),
        ("report log in.txt 2>> log", "earlier\n"),
        ("report /dev/fd/3 in.txt 3>> log", "earlier\n"),
    ] {
        let after = After::script(script);
        let log = after.read("log");
        assert_eq!(after.code, Some(0), "{script}");
        assert!(
            log.starts_with(&[before, PAGE].concat()),
            "{script}: {log:.60}"
        );
    }
}

#[test]
fn a_report_follows_links_that_lead_to_no_file_yet() {
    let links = "mkdir a b && ln -s a/second first && ln -s ../b/page a/second";
    let after = After::script(&format!("{links} && report first in.txt && test -L first"));
    assert!(after.code == Some(0) && after.read("b/page").starts_with(PAGE));

    for link in ["ln -s link link", "ln -s missing/page link"] {
        let after = After::script(&format!("{link} && report link in.txt"));
        assert!(after.code == Some(1) && after.folder.path().join("link").is_symlink());
    }
}
