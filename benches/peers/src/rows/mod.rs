//! The rows of the first table, in one group for each cargo feature.

#[cfg(feature = "classic")]
mod classic;
#[cfg(feature = "cube")]
mod cube;
#[cfg(feature = "everyday")]
mod everyday;
#[cfg(feature = "questions")]
mod questions;

use fastrand::Rng;

use crate::case::Case;

type Group = (&'static str, fn() -> Vec<Case>);

const GROUPS: &[Group] = &[
    #[cfg(feature = "classic")]
    ("classic", classic::cases),
    #[cfg(feature = "everyday")]
    ("everyday", everyday::cases),
    #[cfg(feature = "questions")]
    ("questions", questions::cases),
    #[cfg(feature = "cube")]
    ("cube", cube::cases),
];

pub fn all() -> Vec<Case> {
    let named =
        |&(group, cases): &Group| cases().into_iter().map(move |case| Case { group, ..case });
    GROUPS.iter().flat_map(named).collect()
}

/// The same `count` random instances in every process.
fn seeded<Z>(count: usize, make: impl Fn(&mut Rng) -> Z) -> impl Fn() -> Vec<Z> {
    move || {
        let mut rng = Rng::with_seed(1);
        (0..count).map(|_| make(&mut rng)).collect()
    }
}
