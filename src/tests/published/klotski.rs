//! Klotski: 25,955 positions (2swap) and 116 single steps (Torsten Mütze).

#[path = "../models/klotski.rs"]
mod model;

use statesearch::{Problem, Search, Strategy};

use super::{assert_sound, optimum, per_depth};
use crate::packed::{real_moves, share};
use model::Klotski;

#[test]
fn it_has_25955_positions() {
    assert_eq!(
        per_depth(Search::new(&share(&Klotski))).iter().sum::<u64>(),
        25_955
    );
}

#[test]
fn it_takes_116_steps() {
    for strategy in [Strategy::Auto, Strategy::Dijkstra, Strategy::Beam] {
        let solution = optimum(Search::new(&share(&Klotski)).strategy(strategy));
        assert_eq!(solution.value, 116);
        assert_eq!(real_moves(&Klotski, Klotski.start(), &solution).len(), 116);
    }
}

#[test]
fn the_model_passes_the_check() {
    assert_sound(Search::new(&share(&Klotski)));
}
