//! Huge maps, and searches that are cut short.

use std::time::Duration;

use statesearch::puzzles::Settings;
use statesearch::puzzles::santa::{self, House, HouseProblem, Map};
use statesearch::{CancelToken, Limit, Status};

use super::checker::{brute_force, least_seconds};
use super::{STRATEGIES, proved, solve};

const MILLIONS: &str = "1000000*1000000";

#[test]
fn a_million_people_of_each_kind_are_proved_for_any_number_of_elves() {
    let map = Map::parse(MILLIONS).unwrap();
    let mut rng = fastrand::Rng::with_seed(4);
    let random = (0..300).map(|i| rng.u32(3..8 << (i % 29)));
    for elves in (3..=200).chain(random) {
        let found = santa::solve(&map, elves, &Settings::new()).unwrap();
        assert_eq!(found.status, Status::Optimal, "{elves} elves");
    }
}

#[test]
fn the_plans_for_a_million_people_of_each_kind_replay() {
    assert_eq!(proved(MILLIONS, 3, &Settings::new()), Some(9_000_000));
    for elves in [19, 100, 1000, 12_345, 100_000, 1_000_000, u32::MAX] {
        let seconds = proved(MILLIONS, elves, &Settings::new()).unwrap();
        assert!(seconds * u64::from(elves) >= 23_000_000);
    }
}

/// Checks a long house against brute force on a short one, from which it
/// differs by `extra` seconds of deliveries that leave no room for any more.
#[track_caller]
fn check_long_house(long: &str, elves: u32, short: (u32, u32), extra: u64) {
    let seconds = least_seconds(&brute_force(elves, 120), short.0, short.1).unwrap() + extra;
    let unsearched = solve(long, elves, &Settings::new().time_limit(Duration::ZERO));
    assert!(unsearched.bound < Some(seconds), "counting alone proves it");
    for strategy in STRATEGIES {
        let settings = Settings::new().strategy(strategy);
        assert_eq!(proved(long, elves, &settings), Some(seconds));
    }
}

#[test]
fn six_elves_are_proved_to_lose_time_on_an_odd_coal_in_a_long_house() {
    check_long_house("200021*300033", 6, (21, 33), 500_000 + 400_000);
}

#[test]
fn a_long_house_with_few_presents_is_proved_from_a_short_one() {
    check_long_house("896830*5", 7, (30, 5), 896_800 / 2 * 5);
}

#[test]
fn a_spare_elf_visits_every_group_where_that_saves_time() {
    for (house, elves) in [("1981*345639", 71), ("65502*6250", 61), ("76*1385", 41)] {
        let unsearched = solve(house, elves, &Settings::new().time_limit(Duration::ZERO));
        let found = solve(house, elves, &Settings::new());
        assert!(found.answer < unsearched.answer);
        assert_eq!((found.status, found.stats.expanded), (Status::Optimal, 0));
    }
}

#[test]
fn without_any_search_schedule_and_bound_are_a_few_seconds_apart() {
    let mut rng = fastrand::Rng::with_seed(5);
    let settings = Settings::new().time_limit(Duration::ZERO);
    for _ in 0..20_000 {
        let mut number = |most: u32| rng.u32(0..=most) >> rng.u32(0..30);
        let house = format!("{}*{}", number(Map::MAX_PEOPLE), number(Map::MAX_PEOPLE));
        let elves = number(u32::MAX).max(3);
        let found = santa::solve(&Map::parse(&house).unwrap(), elves, &settings).unwrap();
        let gap = found.answer.unwrap() - found.bound.unwrap();
        assert!(gap <= 5, "{house} with {elves} elves: {gap}");
    }
}

#[test]
fn a_house_that_a_limit_leaves_open_is_stopped_with_a_plan_and_a_bound() {
    let token = CancelToken::new();
    token.cancel();
    for (settings, limit) in [
        (Settings::new().time_limit(Duration::ZERO), Limit::Time),
        (Settings::new().cancel_token(token), Limit::Cancelled),
        (Settings::new().memory_limit(1), Limit::Memory),
    ] {
        let found = solve("4*8+1*1", 10, &settings);
        assert_eq!(found.status, Status::Stopped(limit));
        assert_eq!(found.bound, Some(13 + 5));
    }
}

#[test]
fn a_limit_ends_the_planning_of_a_long_map_with_a_valid_plan_and_bound() {
    let houses = (0..20_000).map(|i| format!("{}*{}", i / 150, i % 150));
    let map = houses.collect::<Vec<_>>().join("+");
    let token = CancelToken::new();
    token.cancel();
    for (settings, limit) in [
        (Settings::new().time_limit(Duration::ZERO), Limit::Time),
        (Settings::new().cancel_token(token), Limit::Cancelled),
    ] {
        let found = solve(&map, 47, &settings);
        assert_eq!(found.status, Status::Stopped(limit));
        // Left unplanned, the last house takes its 9 rounds of coal before any present.
        let last = found
            .plan
            .dispatches()
            .filter(|batch| batch.house == 19_999);
        let coal = last.take_while(|batch| batch.presents == 0);
        assert!(
            coal.map(|batch| batch.coal)
                .eq([15, 15, 15, 15, 15, 15, 15, 15, 13])
        );
    }
}

#[test]
fn equal_houses_are_searched_once() {
    let settings = Settings::new().threads(1);
    let once = solve("4*8", 10, &settings);
    let often = solve(&["4*8"; 1000].join("+"), 10, &settings);
    assert_eq!(often.answer, Some(13_000));
    assert!(once.stats.expanded > 0);
    assert_eq!(often.stats.expanded, once.stats.expanded);
}

#[test]
fn a_million_small_houses_are_proved() {
    let mut rng = fastrand::Rng::with_seed(6);
    let table = brute_force(9, 30);
    let houses: Vec<_> = (0..1_000_000)
        .map(|_| House::new(rng.u32(0..10), rng.u32(0..10)))
        .collect();
    let least = |house: &House| least_seconds(&table, house.naughty, house.nice);
    let text: Vec<_> = houses.iter().map(House::to_string).collect();
    let found = proved(&text.join("+"), 9, &Settings::new());
    assert_eq!(found, houses.iter().map(least).sum());
}

#[test]
fn a_plan_of_trillions_of_deliveries_is_read_lazily() {
    let map = Map::parse(&["1000000000*1000000000"; 1000].join("\n")).unwrap();
    let found = santa::solve(&map, 3, &Settings::new()).unwrap();
    assert_eq!(found.answer, Some(9_000_000_000_000));
    assert_eq!(found.plan.dispatches().nth(1000).unwrap().start, 5000);
    assert!(found.plan.to_string().len() < 10_000);
}

#[test]
fn a_house_too_large_for_a_state_is_refused_as_a_problem() {
    let million = House::new(1_000_000, 1_000_000);
    assert!(HouseProblem::new(million, 3).is_ok());
    assert!(HouseProblem::new(House::new(7, 7), u32::MAX).is_ok());
    assert!(HouseProblem::new(House::new(u32::MAX, u32::MAX), 3).is_err());
    let error = HouseProblem::new(million, 65_536).unwrap_err().to_string();
    assert!(error.contains("65535 busy elves"), "{error}");
}

#[test]
fn the_hardest_house_has_many_people_of_both_kinds() {
    let map = Map::parse("1*3+50*+9*9+*").unwrap();
    assert_eq!(map.hardest_house(), House::new(9, 9));
}
