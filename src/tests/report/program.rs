//! `--report` and `--compare`.

use std::fs;

use statesearch::Strategy;

use crate::kit::fields::Grid;
use crate::kit::ships::Ship;
use crate::{FIELD, SHIP, TOWN, between, page, program, run};

#[test]
fn each_puzzle_has_a_page_with_its_answer_and_steps_and_no_links() {
    for (input, args, headline, steps) in [
        (SHIP, "nonary", "4 of 9 players escape.", 3),
        ("[[1,0,0]]", "nonary --players 16", "Nobody can escape.", 1),
        (
            TOWN,
            "santa --elves 9",
            "The deliveries take 32 seconds.",
            33,
        ),
        (TOWN, "santa --elves 2", "impossible", 1),
        ("*", "santa --elves 0", "take 0 seconds", 1),
        (FIELD, "wildfire", "leaving in 2 seconds.", 3),
        ("O", "wildfire", "leaving in 1 second.", 2),
        ("FFF\nFOF\nFFF", "wildfire", "The player dies", 2),
    ] {
        let (code, html) = page(input, args);
        assert_eq!(
            (code, between(&html, "<li>", "</li>").len()),
            (0, steps),
            "{args} on {input}"
        );
        assert!(
            html.contains(headline)
                && html.contains("puzzle.txt")
                && html.contains("States expanded")
        );
        for unwanted in ["://", "src=", "url(", "@import", "NaN"] {
            assert!(!html.contains(unwanted), "{unwanted} for {args} on {input}");
        }
    }
}

#[test]
fn the_timeline_holds_all_the_work_and_no_elf_does_two_things_at_once() {
    for (town, elves, seconds, work) in [
        (TOWN, 9, 32.0, 225.0),
        ("4*8", 10, 13.0, 124.0),
        ("20*30", 60, 9.0, 540.0),
        ("200*300", 10, 540.0, 5400.0),
    ] {
        let (_, html) = page(town, &format!("santa --elves {elves}"));
        let number = |tag: &str, name: &str| {
            between(tag, &format!(" {name}=\""), "\"")[0]
                .parse::<f64>()
                .unwrap()
        };
        let area = |tag: &&str| ["x", "y", "width", "height"].map(|name| number(tag, name));
        let gifts: Vec<_> = between(&html, "class=\"gift", "/>")
            .iter()
            .map(area)
            .collect();
        let whole = between(&html, "class=\"waiting\"", "/>")[0];
        let busy = gifts.iter().map(|gift| gift[2] * gift[3]).sum::<f64>()
            / number(whole, "width")
            / number(whole, "height");
        assert!(
            (busy * seconds * f64::from(elves) / work - 1.0).abs() < 0.01,
            "{town}"
        );
        for (i, a) in gifts.iter().enumerate() {
            let overlaps = |b: &[f64; 4]| {
                (0..2).all(|d| a[d] + 0.3 < b[d] + b[d + 2] && b[d] + 0.3 < a[d] + a[d + 2])
            };
            assert!(!gifts[..i].iter().any(overlaps), "{town}");
        }
    }
}

#[test]
fn merged_rows_chart_the_share_of_the_crew_that_waits() {
    // Of 500 elves none waits for 4 s, then 200 for 1 s, 498 for 4 s and 497 for 5 s.
    let (_, html) = page("100*100+*1+1*", "santa --elves 500");
    let chart = between(&html, "class=\"waiting\" d=\"", "\"");
    assert_eq!(chart, ["M0 96V96.0h192V82.4h48V62.1h192V62.2h240V96z"]);
}

#[test]
fn a_caption_tells_the_whole_step() {
    let (_, html) = page("[[9,0,-1]]", "nonary --players 4 --group 3");
    let captions = [
        "All start in room 0",
        "1. Door 9 from room 0 to the exit: players 2+3+4",
    ];
    assert_eq!(between(&html, "<li>", "</li>"), captions);
}

#[test]
fn a_map_with_no_escape_is_drawn_whole_and_is_not_called_optimal() {
    let (code, html) = page(&format!("{:?}", [[1, 0, 1]; 30]), "nonary");
    assert_eq!((code, html.matches("<g class=\"door\"").count()), (0, 30));
    assert!(html.contains("Nobody can escape.") && !html.contains("status good"));
}

#[test]
fn a_comparison_names_nothing_from_rust() {
    for (input, args) in [(SHIP, "nonary"), (FIELD, "wildfire")] {
        let (_, html) = page(input, &format!("{args} --compare"));
        let notes = between(&html, "<p class=\"aside\">", "</p>").concat();
        let is_code = |letter: char| letter.is_uppercase() || "`_".contains(letter);
        assert!(!notes.is_empty() && !notes.contains(is_code), "{notes}");
    }
}

#[test]
fn the_fire_in_the_picture_goes_round_walls() {
    let (_, html) = page("F#.\n.#.\n...\n###\n#O#\n###", "wildfire");
    let fronts = between(&html, "class=\"fire\" data-from=", "h");
    assert_eq!((fronts.len(), fronts[6]), (7, "\"6\" d=\"M2 0"));
}

#[test]
fn a_summarised_field_shades_its_walls_and_has_no_gap_in_its_fence() {
    // Squares are 9x9, so the last ones hold a single row or column, which is all fence.
    let (_, html) = page(&Grid::yard(1027).text(), "wildfire --time-limit 0s");
    let solid = between(&html, "stroke-opacity=\"1\" d=\"", "\"");
    assert!(solid[0].starts_with("M114 0h1m-1 1h1"), "{solid:?}");
    assert!(html.contains("stroke-opacity=\"0.25\" d=\"M0 0h1\""));
}

#[test]
fn a_huge_puzzle_gives_a_small_page_that_says_so() {
    let doors: Vec<_> = (0..127)
        .map(|room| format!("[3,{room},{}]", room + 1))
        .collect();
    let corridor = format!("[{},[9,0,-1]]", doors.join(","));
    for (input, args, words) in [
        (corridor, "nonary", "of its 128 doors only the 1"),
        (
            "3*4+".repeat(200_000) + "1*",
            "santa --elves 7",
            "only the first 1200 of",
        ),
        (
            "1000000*1000000".into(),
            "santa --elves 4294967295",
            "With 4294967295 elves, rows are merged",
        ),
        (
            Grid::open(1500).text(),
            "wildfire",
            "a square stands for 12x12 cells",
        ),
        (
            Grid::winding(1001).text(),
            "wildfire",
            "A step of the animation is",
        ),
    ] {
        let (_, html) = page(&input, args);
        assert!(
            html.len() < 1 << 20 && html.contains(words),
            "{args}: {} bytes",
            html.len()
        );
    }
}

#[test]
fn a_stopped_search_has_a_page_with_its_bound() {
    let (code, html) = page(
        &Ship::hard().text(),
        "nonary --players 16 --time-limit 100ms",
    );
    assert!(
        code == 3
            && html.contains("stopped by the time limit")
            && html.contains("No plan frees more than")
    );
}

#[test]
fn an_unwritable_path_is_an_error_after_the_answer() {
    let folder = tempfile::tempdir().unwrap();
    for path in ["missing/out.html", ".", "puzzle.txt/out.html"] {
        let output = run(
            folder.path(),
            SHIP,
            &format!("nonary --quiet --report {path}"),
        );
        assert_eq!(
            (output.status.code(), &output.stdout[..]),
            (Some(1), &b"4\n"[..])
        );
        assert!(
            String::from_utf8_lossy(&output.stderr)
                .starts_with(&format!("error: cannot write the report to {path}"))
        );
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn the_report_does_not_replace_its_own_input() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(
        run(folder.path(), SHIP, "nonary --report ./puzzle.txt")
            .status
            .code(),
        Some(2)
    );
    assert_eq!(
        fs::read_to_string(folder.path().join("puzzle.txt")).unwrap(),
        SHIP
    );
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_halfway_leaves_the_old_page_whole() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("out.html"), "old").unwrap();
    fs::write(folder.path().join("puzzle.txt"), SHIP).unwrap();
    // A limit on file size acts as a full disk.
    let script = "trap '' XFSZ; ulimit -f 2; exec \"$0\" nonary puzzle.txt --report out.html";
    let mut shell = std::process::Command::new("sh");
    let output = shell
        .current_dir(&folder)
        .args(["-c", script, env!("CARGO_BIN_EXE_statesearch")])
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    assert_eq!(
        fs::read_to_string(folder.path().join("out.html")).unwrap(),
        "old"
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn a_new_page_keeps_the_links_and_permissions_of_the_old() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let real = folder.path().join("real.html");
    fs::write(&real, "old").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, folder.path().join("link.html")).unwrap();
    run(folder.path(), SHIP, "nonary --report link.html");
    assert!(
        fs::read_to_string(&real)
            .unwrap()
            .starts_with("<!doctype html>")
    );
    assert_eq!(
        fs::metadata(&real).unwrap().permissions().mode() & 0o777,
        0o640
    );
}

#[cfg(unix)]
#[test]
fn a_file_name_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(crate::MARKUP), SHIP).unwrap();
    program(folder.path(), "nonary --report out.html")
        .arg(crate::MARKUP)
        .output()
        .unwrap();
    let html = fs::read_to_string(folder.path().join("out.html")).unwrap();
    assert!(html.contains("&lt;img") && !html.contains("<img"));
}

#[test]
fn compare_prints_a_row_for_each_strategy() {
    let folder = tempfile::tempdir().unwrap();
    for (input, args, answer) in [
        (SHIP, "nonary", "4"),
        (TOWN, "santa --elves 9", "32"),
        (FIELD, "wildfire", "2"),
    ] {
        let output = run(folder.path(), input, &format!("{args} --compare"));
        let table = String::from_utf8(output.stdout).unwrap();
        let values: Vec<_> = between(&table, " optimal ", "\n")
            .iter()
            .map(|rest| rest.split_whitespace().next().unwrap())
            .collect();
        assert!(
            output.status.success() && values.iter().all(|&value| value == answer),
            "{table}"
        );
        assert_eq!(
            values.len() + table.matches("does not apply").count(),
            Strategy::ALL.len(),
            "{table}"
        );
    }
}

#[test]
fn compare_succeeds_when_strategies_stop_and_joins_the_report() {
    let (code, html) = page(
        &Ship::hard().text(),
        "nonary --players 16 --compare --time-limit 20ms",
    );
    assert_eq!(
        (code, html.matches("<tr title").count()),
        (0, Strategy::ALL.len())
    );
    assert!(
        html.contains("stopped by the time limit</td>") && html.contains("does not apply</td>")
    );
}

#[test]
fn strategies_names_the_rows_of_a_comparison() {
    let folder = tempfile::tempdir().unwrap();
    for args in [
        "wildfire --strategies idastar,weighted-astar:1.5,BFS",
        "--compare --strategies idastar --strategies weighted-astar:1.5,bfs wildfire",
    ] {
        let output = run(folder.path(), FIELD, args);
        let table = String::from_utf8(output.stdout).unwrap();
        assert_eq!(
            (output.status.code(), between(table.trim(), "\n", " ")),
            (Some(0), vec!["idastar", "weighted-astar:1.5", "bfs"])
        );
    }
}

#[test]
fn a_wrong_name_among_the_strategies_is_refused_with_the_right_ones() {
    let folder = tempfile::tempdir().unwrap();
    for (names, found) in [("bfs,astra", "astra"), ("bfs,", ""), ("", "")] {
        let output = run(folder.path(), SHIP, &format!("nonary --strategies={names}"));
        let error = String::from_utf8(output.stderr).unwrap();
        let words = format!("found strategy {found:?}, expected auto, bfs");
        assert_eq!(output.status.code(), Some(2));
        assert!(
            error.contains("--strategies") && error.contains(&words),
            "{error}"
        );
    }
}

#[test]
fn a_comparison_in_which_nothing_applies_still_has_a_page() {
    let (code, html) = page(SHIP, "nonary --strategies dijkstra");
    assert!(code == 0 && html.contains("cannot maximise") && !html.contains("<figure"));
}

#[test]
fn compare_says_why_nothing_was_expanded() {
    let folder = tempfile::tempdir().unwrap();
    for (input, args, why) in [
        (
            TOWN,
            "santa --elves 9",
            Some("The first plan already met the lower bound"),
        ),
        (
            TOWN,
            "santa --elves 2",
            Some("The crew is too small for a delivery"),
        ),
        (SHIP, "nonary", None),
        (SHIP, "nonary --time-limit 0s", None),
    ] {
        let output = run(folder.path(), input, &format!("{args} --compare"));
        let table = String::from_utf8(output.stdout).unwrap();
        let reasons = between(&table, "\n\nNo strategy expanded a state. ", ",");
        assert_eq!(reasons, Vec::from_iter(why), "{table}");
    }
}

#[test]
fn compare_refuses_options_that_it_would_ignore() {
    let folder = tempfile::tempdir().unwrap();
    for args in [
        "nonary --compare --strategy bfs",
        "--quiet nonary --compare",
        "--compare nonary --json",
        "--strategies bfs nonary --strategy dfs",
        "nonary --strategies bfs --quiet",
    ] {
        assert_eq!(
            run(folder.path(), SHIP, args).status.code(),
            Some(2),
            "{args}"
        );
    }
}

#[cfg(unix)]
#[test]
fn the_umask_shapes_a_new_page_and_not_a_replaced_one() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    for (umask, old, new) in [
        ("022", Some(0o664), 0o664),
        ("077", Some(0o755), 0o755),
        ("000", Some(0o600), 0o600),
        ("027", None, 0o640),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.html");
        fs::write(folder.path().join("puzzle.txt"), SHIP).unwrap();
        let owners = || fs::metadata(&path).map(|it| (it.uid(), it.gid())).ok();
        if let Some(mode) = old {
            fs::write(&path, "old").unwrap();
            fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
            // Only root can, and for others the file simply stays theirs.
            let _ = chown(&path, Some(4242), Some(4343));
        }
        let before = owners();
        let script = format!("umask {umask}; exec \"$0\" nonary puzzle.txt --report out.html");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_statesearch")]);
        assert!(
            shell
                .current_dir(&folder)
                .output()
                .unwrap()
                .status
                .success()
        );
        assert_eq!(fs::metadata(&path).unwrap().mode() & 0o777, new, "{umask}");
        assert!(before.is_none() || before == owners());
    }
}
