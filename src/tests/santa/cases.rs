//! Maps with known answers.
//!
//! The challenge's examples are from Code Golf Stack Exchange (CC BY-SA).

use statesearch::puzzles::Settings;

use super::{STRATEGIES, proved};
use crate::kit::shared_cases;

pub const TOWN: &str = "\
1*2+*+*4+1*
2*4+3*+1*6+*
*+*+4*2+1*1
*4+*3+1*+2*3
3*10+2*+*5+*";

#[track_caller]
fn check(cases: &[(&str, u32, Option<u64>)]) {
    for &(map, elves, seconds) in cases {
        for strategy in STRATEGIES {
            let found = proved(map, elves, &Settings::new().strategy(strategy));
            assert_eq!(found, seconds, "{map} with {elves} elves, {strategy:?}");
        }
    }
}

#[test]
fn the_examples_of_the_challenge_take_the_published_time() {
    check(&[
        ("1*1", 5, Some(5)),
        ("1*1", 3, Some(9)),
        ("1*2", 7, Some(5)),
        ("1*2", 3, Some(13)),
        ("2*1", 8, Some(5)),
        ("2*1", 3, Some(14)),
        ("1*", 3, Some(5)),
        ("*1", 2, Some(4)),
        ("1*1+1*1", 5, Some(10)),
        ("1*1+1*1", 3, Some(18)),
        ("1*1+*+1*1", 3, Some(18)),
        ("1*2+2*1", 8, Some(10)),
        ("1*2+2*1", 7, Some(14)),
        ("1*2+2*1", 3, Some(27)),
        ("1*3+2*+*5+*+4*7", 9, Some(32)),
    ]);
}

#[test]
fn the_seven_wrong_values_of_the_challenge_are_corrected() {
    check(&[
        ("1*2", 5, Some(8)),
        ("2*1", 5, Some(10)),
        ("1*2+2*1", 6, Some(17)),
        (TOWN, 26, Some(74)),
        (TOWN, 20, Some(74)),
        (TOWN, 15, Some(78)),
        (TOWN, 3, Some(281)),
    ]);
}

#[test]
fn the_town_needs_29_elves_for_its_published_71_seconds() {
    check(&[(TOWN, 28, Some(74)), (TOWN, 29, Some(71))]);
}

#[test]
fn too_few_elves_make_a_map_impossible() {
    check(&[
        ("1*", 2, None),
        ("*1", 1, None),
        ("*1", 0, None),
        ("1*2+2*1", 2, None),
        ("*5+*+1*", 2, None),
        (TOWN, 2, None),
    ]);
}

#[test]
fn empty_houses_take_no_time_and_no_elves() {
    check(&[("*", 0, Some(0)), ("*+*+0*0+*", 2, Some(0))]);
}

#[test]
fn elves_wait_on_purpose_where_that_is_faster() {
    check(&[("4*8", 10, Some(13))]);
}

#[test]
fn neither_coal_first_nor_filling_every_elf_is_taken_for_a_rule() {
    check(&[("2*4", 5, Some(13)), ("1*4", 8, Some(8))]);
}

#[test]
fn the_largest_crew_serves_everyone_at_once() {
    let map = "1000000000*+*1000000000+1000000*1000000";
    check(&[(map, u32::MAX, Some(5 + 4 + 5))]);
}

#[test]
#[ignore = "reads STATESEARCH_DATA"]
fn every_shared_case_is_proved_under_every_strategy() {
    let cases = shared_cases("santa");
    assert!(cases.len() > 100);
    for case in cases {
        let map = case["input"].as_str().unwrap();
        let elves = case["elves"].as_u64().unwrap() as u32;
        check(&[(map, elves, case["seconds"].as_u64())]);
    }
}
