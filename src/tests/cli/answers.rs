//! The three forms of output, and the options that shape an answer.

use std::io;

use serde_json::json;

use crate::kit::fields::Grid;
use crate::kit::shared_cases;
use crate::kit::ships::Ship;
use crate::{Run, passages, program, run, start};

const SHIP: &str = "[[8,0,1],[9,1,-1]]";
const TOWN: &str = "1*3+2*+*5+*+4*7";
const FIELD: &str = "FFFFF\n.....\n..O..\n.....";

#[test]
fn quiet_prints_one_number_or_word_and_a_proof_exits_with_0() {
    for (args, input, word) in [
        ("nonary", SHIP, "4"),
        ("nonary - --players 12 --group 2-6", "[[9,0,-1]]", "6"),
        ("nonary --group 3", "[[9,0,-1]]", "3"),
        ("santa --elves 9", TOWN, "32"),
        ("santa --elves 2", TOWN, "impossible"),
        (
            "wildfire --threads 1 --time-limit 1.5min --memory-limit 512M",
            FIELD,
            "survives",
        ),
        ("wildfire", "FFF\nFOF\nFFF", "dies"),
    ] {
        let run = run(&format!("{args} --quiet"), input);
        assert_eq!(
            (run.code, run.stdout, run.stderr),
            (Some(0), format!("{word}\n"), String::new())
        );
    }
}

#[test]
fn the_default_output_is_the_answer_and_then_the_plan() {
    for (args, input, start) in [
        (
            "nonary",
            SHIP,
            "4 of 9 players escape.\n\n 1. room 0 --[8]--> room 1",
        ),
        (
            "santa --elves 9",
            TOWN,
            "The deliveries take 32 seconds.\n\nHouse 1",
        ),
        (
            "wildfire",
            FIELD,
            "The player survives, leaving in 2 seconds.\n\nFFFFF\n.....\n..O..\n..v..\n",
        ),
    ] {
        let run = run(args, input);
        assert!(run.stdout.starts_with(start), "{run:?}");
    }
}

#[test]
fn json_holds_a_nonary_plan_that_replays() {
    let json = run("nonary --json", SHIP).json();
    assert_eq!(
        [&json["status"], &json["answer"], &json["bound"]],
        [&json!("optimal"), &json!(4), &json!(4)]
    );
    assert_eq!(Ship::from_json(SHIP).replay(passages(&json)), 4);
    assert!(json["stats"]["expanded"].as_u64() > Some(0));
}

#[test]
fn json_counts_santas_seconds_from_the_start_and_his_houses_from_0() {
    let plan = json!([
        {"house": 0, "start": 0, "coal": 1, "presents": 1},
        {"house": 2, "start": 5, "coal": 0, "presents": 2},
    ]);
    assert_eq!(
        run("santa --elves 5 --json", "1*1+*+*2").json()["plan"],
        plan
    );
}

#[test]
fn json_spells_a_route_with_the_step_off_the_edge() {
    assert_eq!(
        run("wildfire --json", FIELD).json()["plan"],
        json!(["D", "D"])
    );
}

#[test]
fn json_for_an_impossible_puzzle_has_no_answer_and_no_plan() {
    for (args, input) in [
        ("santa --elves 0 --json", "*1"),
        ("wildfire --json", "FFF\nFOF\nFFF"),
    ] {
        let json = run(args, input).json();
        assert_eq!(
            [&json["status"], &json["answer"], &json["plan"]],
            [&json!("unsolvable"), &json!(null), &json!([])]
        );
    }
}

#[test]
fn every_strategy_agrees_or_names_one_that_works() {
    for strategy in "auto bfs dfs memo dijkstra astar greedy idastar beam".split(' ') {
        let answer =
            |puzzle: &str, input| run(&format!("{puzzle} --quiet --strategy {strategy}"), input);
        assert_eq!(answer("wildfire", FIELD).stdout, "survives\n");
        assert_eq!(answer("santa --elves 10", "4*8").stdout, "13\n");
        match strategy {
            "dijkstra" => answer("nonary", SHIP).assert_refused("--strategy astar"),
            _ => assert_eq!(answer("nonary", SHIP).stdout, "4\n"),
        }
    }
}

#[test]
fn colour_can_be_forced_and_no_color_overrules_that() {
    let is_coloured = |variables: &[&str]| {
        let mut command = program("wildfire");
        command.envs(variables.iter().map(|name| (name, "1")));
        Run::of(start(&mut command, io::Cursor::new(FIELD)))
            .stdout
            .contains('\x1b')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn help_shows_each_format_with_an_example() {
    let all = run("--help", "").stdout;
    for (puzzle, format) in [("nonary", SHIP), ("santa", TOWN), ("wildfire", "F (fire)")] {
        for help in [&all, &run(&format!("{puzzle} --help"), "").stdout] {
            assert!(
                help.contains(format) && help.contains(&format!("| statesearch {puzzle}")),
                "{help}"
            );
        }
    }
}

#[test]
#[ignore = "reads STATESEARCH_DATA"]
fn the_shared_cases_are_proved() {
    let solve = |args: String, input: &str, expected: &serde_json::Value| {
        let run = run(&format!("{args} --json"), input);
        assert_eq!(
            (run.code, &run.json()["answer"]),
            (Some(0), expected),
            "{args} on {input}"
        );
        run.json()
    };
    for case in shared_cases("nonary") {
        let (input, players) = (
            case["input"].as_str().unwrap(),
            case["players"].as_u64().unwrap_or(9),
        );
        let json = solve(
            format!("nonary --players {players}"),
            input,
            &case["escaped"],
        );
        let ship = Ship::from_json(input).with_players(players as u32);
        assert_eq!(ship.replay(passages(&json)), case["escaped"]);
    }
    for case in shared_cases("santa") {
        solve(
            format!("santa --elves {}", case["elves"]),
            case["input"].as_str().unwrap(),
            &case["seconds"],
        );
    }
    for case in shared_cases("wildfire") {
        let input = case["input"].as_str().unwrap();
        let json = solve("wildfire".into(), input, &case["seconds"]);
        let route: Vec<char> = serde_json::from_value(json["plan"].clone()).unwrap();
        let seconds = (!route.is_empty()).then(|| Grid::from_text(input).replay(route));
        assert_eq!(seconds, case["seconds"].as_u64());
    }
}
