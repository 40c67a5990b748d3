//! Right answers and valid plans, under every strategy that can maximise.

use std::time::Duration;

use fastrand::Rng;
use statesearch::puzzles::nonary::{self, Map, Passage, Rules};
use statesearch::puzzles::{Answer, Settings};
use statesearch::{CancelToken, Limit, Status, Strategy};

use crate::kit::ships::Ship;
use crate::kit::{shared_cases, strategies};

const STRATEGIES: &str = "auto bfs dfs memo astar greedy idastar beam";

/// Solves `ship`, and checks that the plan achieves the answer.
fn solve(ship: &Ship, settings: &Settings) -> Answer<Vec<Passage>> {
    let rules = Rules::new(ship.players, ship.group.clone()).unwrap();
    let best = nonary::solve(&Map::parse(&ship.text()).unwrap(), &rules, settings).unwrap();
    let plan = best
        .plan
        .iter()
        .map(|step| (step.door, step.players.clone()));
    assert_eq!(best.answer, Some(ship.replay(plan)), "{ship:?}");
    best
}

fn check(ship: &Ship, escaped: u64) {
    for strategy in strategies(STRATEGIES) {
        let best = solve(ship, &Settings::new().strategy(strategy));
        let found = (best.status, best.answer, best.bound);
        assert_eq!(
            found,
            (Status::Optimal, Some(escaped), Some(escaped)),
            "{strategy} on {ship:?}"
        );
    }
}

/// The maps and answers are from the Code Golf Stack Exchange challenge (CC BY-SA).
pub const PUBLISHED: [(&str, u64); 10] = [
    ("[[6,0,1],[3,0,1],[4,1,2],[5,1,2],[9,2,-1],[9,2,-1]]", 9),
    ("[[8,0,1],[9,1,-1]]", 4),
    ("[[9,0,-1]]", 5),
    ("[[2,0,1],[1,1,2],[9,2,-1]]", 0),
    ("[[2,0,1],[3,1,2],[9,2,-1]]", 3),
    ("[[1,0,1],[9,1,-1],[1,0,2],[9,2,-1]]", 4),
    ("[[2,0,1],[3,0,1],[5,1,2],[4,0,2],[9,2,-1],[9,2,-1]]", 8),
    ("[[3,0,1],[4,0,1],[5,0,1],[9,1,-1],[7,1,2],[9,2,-1]]", 7),
    ("[[1,0,1],[2,0,1],[4,0,1],[9,1,-1],[8,1,2],[9,2,-1]]", 6),
    ("[[6,0,1],[7,0,1],[9,1,-1],[9,1,-1]]", 7),
];

#[test]
fn the_challenges_examples_get_their_published_answers() {
    for (doors, escaped) in PUBLISHED {
        check(&Ship::from_json(doors), escaped);
    }
}

#[test]
fn nobody_escapes_without_a_way_from_the_start_to_an_exit() {
    for doors in [
        "[]",
        "[[3,0,1],[4,1,0]]",
        "[[9,7,-1]]",
        "[[1,0,0],[2,1,0],[9,1,-1]]",
    ] {
        check(&Ship::from_json(doors), 0);
    }
}

#[test]
fn groups_larger_than_the_cast_free_nobody() {
    let group = 10..=u32::MAX;
    check(
        &Ship {
            group,
            ..Ship::from_json("[[9,0,-1]]")
        },
        0,
    );
}

#[test]
fn one_of_sixteen_always_stays_because_their_sum_is_no_multiple_of_nine() {
    let ship = Ship::from_json("[[9,0,-1],[9,0,-1],[9,0,-1],[9,0,-1]]");
    check(&ship.with_players(16), 15);
}

#[test]
fn random_maps_and_rules_match_brute_force() {
    let mut rng = Rng::with_seed(9);
    let mut answers = [0; 13];
    for _ in 0..400 {
        let (players, least) = (rng.u32(3..=12), rng.u32(1..=3));
        let (doors, rooms) = (rng.usize(2..=15 - players as usize).min(9), rng.i64(2..=4));
        let ship = Ship {
            players,
            group: least..=least + rng.u32(0..=2),
            ..Ship::random(&mut rng, doors, rooms, 4)
        };
        let escaped = ship.brute_force();
        check(&ship, escaped);
        answers[escaped as usize] += 1;
    }
    assert!(
        answers[..6].iter().all(|&maps| maps > 0),
        "too easy: {answers:?}"
    );
}

#[test]
fn maps_whose_best_plans_go_back_match_brute_force() {
    let mut rng = Rng::with_seed(10);
    let mut helped_by_going_back = 0;
    for _ in 0..150 {
        let mut ship = Ship::random(&mut rng, 10, 3, 5).with_players(8);
        let escaped = ship.brute_force();
        check(&ship, escaped);
        ship.doors.retain(|&[_, _, to]| to != 0);
        helped_by_going_back += u32::from(solve(&ship, &Settings::new()).answer < Some(escaped));
    }
    assert!(helped_by_going_back > 5, "only {helped_by_going_back}");
}

#[test]
fn twins_are_told_apart_in_the_plan() {
    let mut rng = Rng::with_seed(11);
    for _ in 0..10 {
        let mut door = |from, to| [rng.i64(1..9), from, to];
        let ship = Ship {
            doors: vec![door(0, 1), door(0, 2), door(1, 2), [9, 2, -1], [9, 2, -1]],
            players: 12,
            group: 2..=3,
        };
        check(&ship, ship.brute_force());
    }
}

#[test]
fn the_longest_corridor_of_doors_is_walked() {
    let mut ship = Ship::from_json("[[9,127,-1]]");
    ship.doors.extend((0..127).map(|room| [4, room, room + 1]));
    // Five who sum to 4 pass every door, and leave player 4 at the last.
    check(&ship, 4);
}

#[test]
fn a_hard_map_ends_at_each_limit_with_a_plan_and_a_bound() {
    let timed = Settings::new().time_limit(Duration::from_millis(300));
    let small = Settings::new().memory_limit(1 << 20);
    for (settings, limit) in [(timed, Limit::Time), (small, Limit::Memory)] {
        let best = solve(&Ship::hard(), &settings);
        assert_eq!(best.status, Status::Stopped(limit));
        assert!(
            Some(0) < best.answer && best.answer < best.bound,
            "{best:?}"
        );
    }
}

#[test]
fn a_search_that_is_cancelled_at_once_claims_no_proof() {
    let token = CancelToken::default();
    token.cancel();
    for strategy in strategies(STRATEGIES) {
        let settings = Settings::new()
            .strategy(strategy)
            .cancel_token(token.clone());
        assert_eq!(
            solve(&Ship::hard(), &settings).status,
            Status::Stopped(Limit::Cancelled)
        );
    }
}

#[test]
fn dijkstra_is_refused_because_it_cannot_maximise() {
    let map = Map::parse("[[9,0,-1]]").unwrap();
    let settings = Settings::new().strategy(Strategy::Dijkstra);
    assert!(nonary::solve(&map, &Rules::default(), &settings).is_err());
}

#[test]
fn the_drawing_shows_each_passage_and_everyones_fate() {
    let ship = Ship {
        players: 4,
        group: 3..=4,
        ..Ship::from_json("[[9,12,-1],[1,0,12]]")
    };
    let plan = solve(&ship, &Settings::new()).plan;
    let (map, rules) = (
        Map::parse(&ship.text()).unwrap(),
        Rules::new(4, 3..=4).unwrap(),
    );
    let expected = " 1. room 0  --[1]--> room 12   1 + 2 + 3 + 4 = 10
 2. room 12 --[9]--> exit      2 + 3 + 4 = 9

Escaped: 2, 3, 4
Left in room 12: 1
";
    assert_eq!(nonary::draw(&map, &rules, &plan), expected);
}

#[test]
#[ignore = "reads STATESEARCH_DATA"]
fn the_shared_cases_are_proved() {
    for case in shared_cases("nonary") {
        let ship = Ship::from_json(case["input"].as_str().unwrap());
        let players = case["players"].as_u64().unwrap_or(9);
        check(
            &ship.with_players(players as u32),
            case["escaped"].as_u64().unwrap(),
        );
    }
}
