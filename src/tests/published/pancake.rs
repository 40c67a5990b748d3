//! Layers of the pancake graph, from CayleyPy's `pancake_cayley_growth.csv` and OEIS A058986.

#[path = "../../../examples/pancake.rs"]
#[allow(dead_code, reason = "only the model is used")]
mod example;

use statesearch::Search;

use super::{assert_sound, numbers, per_depth};
use crate::packed::share;
use example::Pancakes;

fn assert_layers(count: u8, ranked: bool, published: &str) {
    assert_eq!(
        per_depth(Search::new(&Pancakes { count, ranked })),
        numbers(published)
    );
}

#[test]
fn small_stacks_have_the_published_depths() {
    for (count, depth) in (1..).zip([0, 1, 3, 4, 5, 7, 8]) {
        for ranked in [false, true] {
            let layers = per_depth(Search::new(&Pancakes { count, ranked }));
            assert_eq!(layers.len() - 1, depth);
            assert_eq!(
                layers.iter().sum::<u64>(),
                (1..=u64::from(count)).product::<u64>()
            );
        }
    }
}

#[test]
fn eight_and_nine_pancakes_have_the_published_layers() {
    for ranked in [false, true] {
        assert_layers(8, ranked, "1 7 42 251 1191 4281 10561 15011 8520 455");
        assert_layers(
            9,
            ranked,
            "1 8 56 391 2278 10666 38015 93585 132697 79379 5804",
        );
    }
}

#[test]
#[ignore = "takes seconds"]
fn ten_pancakes_have_the_published_layers() {
    let layers = "1 9 72 575 3963 22825 106461 377863 919365 1309756 814678 73232";
    assert_layers(10, false, layers);
    assert_layers(10, true, layers);
}

#[test]
#[ignore = "takes seconds"]
fn eleven_pancakes_have_the_published_layers() {
    let layers = "1 10 90 809 6429 43891 252737 1174766 4126515 9981073 14250471 9123648 956354 6";
    assert_layers(11, true, layers);
}

#[test]
fn the_model_passes_the_check() {
    for count in [1, 7, 13] {
        assert_sound(Search::new(&share(&Pancakes {
            count,
            ranked: true,
        })));
    }
}
