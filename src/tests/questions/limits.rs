//! Every question keeps the limits, reports progress and can be cancelled.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use statesearch::{
    CancelToken, Error, Estimate, FewestMoves, Limit, Problem, Search, Strategy, Successors,
};

use crate::models::boxed::{Boxed, boxed};

/// A tree without end or goal.
#[derive(Default)]
struct Tree {
    branches: u64,
    /// The calls of `successors`, `estimate` and `canonical`, of which the hundredth cancels.
    calls: AtomicU32,
    token: CancelToken,
    fails: bool,
}

impl Tree {
    fn new(branches: u64) -> Self {
        Self {
            branches,
            ..Self::default()
        }
    }

    fn note_call(&self) {
        if self.calls.fetch_add(1, Relaxed) == 99 {
            self.token.cancel();
        }
    }
}

impl Problem for Tree {
    type State = u64;
    type Move = u64;
    type Objective = FewestMoves;

    fn start(&self) -> u64 {
        0
    }
    fn successors(&self, &state: &u64, out: &mut Successors<Self>) {
        self.note_call();
        if self.fails {
            out.fail("the map is torn");
        }
        // An odd factor scatters the states, so that none comes twice.
        (1..=self.branches).for_each(|branch| {
            out.push(
                branch,
                (state.rotate_left(23) ^ branch).wrapping_mul(0x9e37_79b9_7f4a_7c15),
            )
        });
    }
    fn is_goal(&self, _: &u64) -> bool {
        false
    }
    fn estimate(&self, _: &u64) -> Estimate<u32> {
        self.note_call();
        Estimate::Unknown
    }
    fn canonical(&self, state: u64) -> u64 {
        self.note_call();
        state
    }
}

const QUESTIONS: [fn(Search<Boxed>) -> Option<Error>; 5] = [
    |search| search.count_solutions().err(),
    |search| search.strategy(Strategy::Memo).count_solutions().err(),
    |search| search.depth_limit(60).count_solutions().err(),
    |search| search.distances().err(),
    |search| search.optimal_graph().err(),
];

#[test]
fn a_limit_is_an_error_that_names_it() {
    let tree = boxed(Tree::new(2));
    for (number, ask) in QUESTIONS.into_iter().enumerate() {
        let search = || Search::new(&tree);
        for (search, limit) in [
            (search().state_limit(1000), Limit::States),
            (search().memory_limit(1 << 20), Limit::Memory),
            (search().time_limit(Duration::from_millis(20)), Limit::Time),
        ] {
            assert!(
                matches!(ask(search), Some(Error::Stopped(found)) if found == limit),
                "question {number}, {limit}"
            );
        }
    }
}

#[test]
fn cancelling_takes_effect_within_a_few_calls() {
    for (number, ask) in QUESTIONS.into_iter().enumerate() {
        for tree in [2, 500].map(Tree::new) {
            let error = ask(Search::new(&boxed(&tree))
                .threads(1)
                .cancel_token(tree.token.clone()));
            assert!(matches!(error, Some(Error::Stopped(Limit::Cancelled))));
            assert!(tree.calls.into_inner() <= 103, "question {number}");
        }
    }
}

#[test]
fn progress_keeps_arriving() {
    for ask in QUESTIONS {
        let (tree, token, mut expanded) = (boxed(Tree::new(2)), CancelToken::new(), Vec::new());
        let search = Search::new(&tree).cancel_token(token.clone());
        let error = ask(search.on_progress(Duration::from_millis(2), |progress| {
            expanded.push(progress.stats.expanded);
            if expanded.len() == 5 {
                token.cancel();
            }
        }));
        assert!(matches!(error, Some(Error::Stopped(Limit::Cancelled))));
        assert!(expanded.is_sorted() && expanded[0] < expanded[4]);
    }
}

#[test]
fn the_problems_own_error_comes_back() {
    let tree = boxed(Tree {
        fails: true,
        ..Tree::new(2)
    });
    for ask in QUESTIONS {
        assert_eq!(
            ask(Search::new(&tree)).unwrap().to_string(),
            "the map is torn"
        );
    }
}
