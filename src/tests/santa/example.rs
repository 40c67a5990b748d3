//! The example's plain model against the library's solver.

#[path = "../../../examples/santa.rs"]
#[allow(dead_code, reason = "only the model is used")]
mod plain;

use fastrand::Rng;
use statesearch::puzzles::Settings;
use statesearch::puzzles::santa::Map;

use super::cases::TOWN;
use super::proved;

/// The plain model's answer, whose schedules have been checked against the rules.
fn seconds(text: &str, elves: u8) -> Option<u64> {
    let map = Map::parse(text).unwrap();
    assert!(plain::is_small(&map, elves.into()));
    let schedules = plain::search(&map, &plain::graph(elves)).unwrap()?;
    for (house, batches) in map.houses().iter().zip(&schedules) {
        let (mut busy, mut served) = (vec![0; batches.len()], (0, 0));
        for (second, &(coal, presents)) in batches.iter().enumerate() {
            for (out, lasts) in [(3 * coal, 5), (2 * presents, 4)] {
                (second..second + lasts)
                    .filter(|_| out > 0)
                    .for_each(|at| busy[at] += out);
            }
            served = (served.0 + u32::from(coal), served.1 + u32::from(presents));
        }
        assert!(busy.iter().all(|&busy| busy <= elves), "{house}");
        assert_eq!(served, (house.naughty, house.nice));
    }
    Some(schedules.iter().map(|batches| batches.len() as u64).sum())
}

#[test]
fn the_plain_model_gets_the_known_answers() {
    for (map, elves, known) in [
        ("1*3+2*+*5+*+4*7", 9, Some(32)),
        ("4*8", 10, Some(13)),
        ("*+*", 0, Some(0)),
        (TOWN, 26, Some(74)),
        (TOWN, 15, Some(78)),
        (TOWN, 3, Some(281)),
        (TOWN, 2, None),
    ] {
        assert_eq!(seconds(map, elves), known, "{map} with {elves} elves");
    }
}

#[test]
fn the_plain_model_agrees_with_the_tuned_solver() {
    let mut rng = Rng::with_seed(13);
    for _ in 0..80 {
        let (house, elves) = (format!("{}*{}", rng.u8(..=8), rng.u8(..=8)), rng.u8(..=14));
        let tuned = proved(&house, elves.into(), &Settings::new());
        assert_eq!(seconds(&house, elves), tuned, "{house} with {elves} elves");
    }
}
