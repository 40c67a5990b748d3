//! The example's plain model against the library's.

#[path = "../../../examples/nonary.rs"]
#[allow(dead_code, reason = "only the model is used")]
mod plain;

use fastrand::Rng;
use statesearch::puzzles::Settings;
use statesearch::puzzles::nonary::{self, Map, Rules};

use super::answers::PUBLISHED;
use crate::kit::ships::Ship;

/// The plain model's answer, whose plan has been replayed.
fn escaped(ship: &Ship) -> Option<u64> {
    let (escaped, plan) = plain::search(&Map::parse(&ship.text()).unwrap()).unwrap()?;
    let plan = plan.into_iter().map(|step| (step.door, step.players));
    assert_eq!(ship.replay(plan), escaped, "{ship:?}");
    Some(escaped)
}

#[test]
fn the_plain_model_gets_the_published_answers() {
    for (doors, published) in PUBLISHED {
        assert_eq!(escaped(&Ship::from_json(doors)), Some(published), "{doors}");
    }
}

#[test]
fn the_plain_model_agrees_with_the_tuned_one() {
    let mut rng = Rng::with_seed(11);
    for round in 0..60 {
        let ship = Ship::random(&mut rng, round % 6, 3, 3);
        let map = Map::parse(&ship.text()).unwrap();
        let tuned = nonary::solve(&map, &Rules::default(), &Settings::new()).unwrap();
        assert_eq!(escaped(&ship), tuned.answer, "{ship:?}");
    }
}

#[test]
fn the_plain_model_hands_on_a_map_that_it_cannot_prove() {
    let ship = Ship::random(&mut Rng::with_seed(1), Map::MAX_DOORS, 8, 20);
    assert_eq!(escaped(&ship), None);
}
