//! The puzzles' models keep every rule.

#[path = "../puzzle_kit/mod.rs"]
mod kit;

use fastrand::Rng;
use kit::fields::Grid;
use kit::ships::Ship;
use statesearch::Search;
use statesearch::puzzles::{nonary, santa, wildfire};

use super::assert_sound;

#[test]
fn the_nonary_model_is_sound_with_and_without_twins() {
    let rng = &mut Rng::with_seed(1);
    for players in [5, 9, 11, 12].repeat(8) {
        let text = Ship::random(rng, 7, 3, 3).text();
        let rules = nonary::Rules::new(players, 3..=5).unwrap();
        let game = nonary::Game::new(&nonary::Map::parse(&text).unwrap(), &rules);
        let report = Search::new(&game).state_limit(3000).check().unwrap();
        assert!(
            report.findings.is_empty(),
            "{players} players on {text}: {}",
            report.explain()
        );
    }
}

#[test]
fn the_santa_model_is_sound() {
    for (naughty, nice, elves) in [
        (0, 0, 0),
        (1, 2, 2),
        (1, 2, 5),
        (3, 0, 7),
        (4, 8, 10),
        (3, 10, 15),
    ] {
        assert_sound(&santa::HouseProblem::new(santa::House::new(naughty, nice), elves).unwrap());
    }
}

#[test]
fn the_wildfire_model_is_sound() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..200 {
        let field =
            wildfire::Field::parse(&Grid::random(rng, (13, 11), 0.02, 0.25).text()).unwrap();
        assert_sound(&wildfire::model(&field));
    }
}
