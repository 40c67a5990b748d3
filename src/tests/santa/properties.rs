//! The solver and the model against brute force.

use statesearch::puzzles::Settings;
use statesearch::puzzles::santa::{House, HouseProblem};
use statesearch::{Limit, Search, Status};

use super::checker::{brute_force, least_seconds};
use super::{STRATEGIES, proved, solve};

/// Checks the houses that just fit each time, and those that just do not. They
/// are where a bound that is too high or a schedule that is too long would show.
fn check_the_frontier(elves: u32, seconds: usize) {
    let table = brute_force(elves, seconds + 5);
    let mut houses = Vec::new();
    let mut total = 0;
    for row in &table[..=seconds] {
        for (coal, &most) in (0..).zip(row) {
            for presents in [most, most + 1] {
                houses.push(format!("{coal}*{presents}"));
                total += least_seconds(&table, coal, presents).unwrap();
            }
        }
    }
    // The replay shows that no house is served faster than is possible, so the
    // totals agree only if every house does.
    let found = proved(&houses.join("+"), elves, &Settings::new());
    assert_eq!(found, Some(total), "{elves} elves");
}

#[test]
fn every_tight_house_of_a_few_elves_matches_brute_force() {
    for elves in 2..=12 {
        check_the_frontier(elves, 100);
    }
}

#[test]
fn every_tight_house_of_elves_who_form_teams_matches_brute_force() {
    for elves in 13..=23 {
        check_the_frontier(elves, 45);
    }
}

#[test]
fn the_model_of_a_whole_house_matches_brute_force_under_every_strategy() {
    let mut rng = fastrand::Rng::with_seed(1);
    for elves in 0..=14 {
        let table = brute_force(elves, 81);
        for _ in 0..12 {
            let house = House::new(rng.u32(0..=9), rng.u32(0..=9));
            let expected = least_seconds(&table, house.naughty, house.nice);
            let problem = HouseProblem::new(house, elves).unwrap();
            for strategy in STRATEGIES {
                let search = Search::new(&problem).strategy(strategy);
                let outcome = search.threads(rng.usize(1..=2)).solve().unwrap();
                let proof = expected.map_or(Status::Unsolvable, |_| Status::Optimal);
                let seconds = outcome.solution.map(|best| u64::from(best.value));
                let context = format!("{house} with {elves} elves, {strategy:?}");
                assert_eq!((outcome.status, seconds), (proof, expected), "{context}");
            }
        }
    }
}

#[test]
fn nearly_all_random_houses_with_up_to_500_elves_are_proved() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut open = 0;
    for _ in 0..1000 {
        let most = rng.choice([30, 300, 3000]).unwrap();
        let house = format!("{}*{}", rng.u32(0..=most), rng.u32(0..=most));
        let found = solve(&house, rng.u32(3..=500), &Settings::new());
        if found.status != Status::Optimal {
            assert_eq!(found.status, Status::Stopped(Limit::States));
            open += 1;
        }
    }
    assert!(open <= 5, "{open} houses are open");
}

#[test]
fn another_elf_never_raises_the_bound_above_a_known_plan() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..5 {
        let house = format!("{}*{}", rng.u32(0..=2000), rng.u32(0..=2000));
        let mut known = u64::MAX;
        for elves in 3..=300 {
            let found = solve(&house, elves, &Settings::new());
            assert!(found.bound.unwrap() <= known, "{house} with {elves} elves");
            known = found.answer.unwrap();
        }
    }
}
