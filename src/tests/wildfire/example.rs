//! The example's plain model against the library's.

#[path = "../../../examples/wildfire.rs"]
#[allow(dead_code, reason = "only the model is used")]
mod plain;

use fastrand::Rng;
use statesearch::puzzles::Settings;
use statesearch::puzzles::wildfire::{self, Field};

use super::answers::PUBLISHED;
use crate::kit::fields::Grid;

/// The plain model's answer, whose route has been replayed.
fn seconds(grid: &Grid) -> Option<u64> {
    let route = plain::search(&Field::parse(&grid.text()).unwrap()).unwrap();
    (!route.is_empty()).then(|| grid.replay(route.iter().map(|step| step.letter())))
}

#[test]
fn the_plain_model_gets_the_published_answers() {
    for (rows, published) in PUBLISHED {
        let grid = Grid::from_text(&rows.replace('/', "\n"));
        assert_eq!(seconds(&grid), published, "{rows}");
    }
}

#[test]
fn the_plain_model_agrees_with_the_tuned_one() {
    let mut rng = Rng::with_seed(12);
    for _ in 0..400 {
        let width = rng.usize(1..=16);
        let grid = Grid::random(&mut rng, (width, plain::OUTSIDE / width), 0.04, 0.3);
        let field = Field::parse(&grid.text()).unwrap();
        let tuned = wildfire::solve(&field, &Settings::new()).unwrap();
        assert_eq!(seconds(&grid), tuned.answer, "\n{}", grid.text());
    }
}
