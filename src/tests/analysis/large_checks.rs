//! The model check on spaces that it cannot finish.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use statesearch::{Estimate, FewestMoves, Limit, MaxGain, Problem, Rule, Search, dominance_by};

use super::check::only_finding;
use super::endless;
use crate::models::boxed::{Boxed, boxed};

#[test]
fn with_no_limit_an_endless_space_is_checked_in_part() {
    let report = Search::new(&endless()).check().unwrap();
    assert_eq!(
        (report.complete, report.stopped),
        (false, Some(Limit::States))
    );
    assert_eq!(
        report.to_string(),
        "no findings; checked only a part, 250000 states, stopped by the state limit"
    );
}

#[test]
fn any_limit_ends_the_check_with_a_report() {
    let tree = endless();
    let timed = Search::new(&tree)
        .time_limit(Duration::from_millis(40))
        .check()
        .unwrap();
    assert_eq!(timed.stopped, Some(Limit::Time));
    for bytes in [0, 1 << 20] {
        let small = Search::new(&tree).memory_limit(bytes).check().unwrap();
        assert!(small.stopped == Some(Limit::Memory) && small.stats.peak_bytes <= bytes);
    }
}

/// Sixty switches to turn on, with an estimate of `factor` moves for each.
fn switches(factor: u32) -> Boxed<'static> {
    boxed(
        FewestMoves::problem(
            0u64,
            |&on, out| (0..60).for_each(|i| out.push(i, on ^ 1 << i)),
            |on| on.count_ones() == 60,
        )
        .with_estimate(move |on| Estimate::Bound(factor * (60 - on.count_ones())))
        .with_reversible(true),
    )
}

#[test]
fn an_estimate_is_faulted_at_a_goal_far_beyond_the_breadth_of_the_check() {
    let check = |factor| {
        Search::new(&switches(factor))
            .state_limit(1500)
            .check()
            .unwrap()
            .findings
    };
    assert_eq!(check(1), []);
    assert!(
        check(2)[0]
            .message
            .contains("too high: the true cost is at most")
    );
}

/// A knapsack, whose states are the next item and the room left.
fn knapsack(dominates: fn(u32, u32) -> bool) -> impl Problem {
    MaxGain::<u32>::problem(
        (0u32, 100u32),
        |&(item, room), out| {
            let weight = 3 + item * 7 % 11;
            if item < 20 {
                out.push(false, (item + 1, room), 0);
                room.checked_sub(weight)
                    .into_iter()
                    .for_each(|left| out.push(true, (item + 1, left), 1 + item * 5 % 7));
            }
        },
        |&(item, _)| item == 20,
    )
    .with_dominance(dominance_by(
        |state: &(u32, u32)| state.0,
        move |a, b| dominates(a.1, b.1),
    ))
}

#[test]
fn sound_dominance_passes_wherever_the_check_is_cut_off() {
    for states in (1..1200).step_by(7) {
        let report = Search::new(&knapsack(|a, b| a >= b))
            .state_limit(states)
            .check()
            .unwrap();
        assert_eq!(report.findings, [], "at {states} states");
    }
    only_finding(
        &knapsack(|a, b| a + 1 >= b),
        Rule::Dominance,
        "at a gain of",
    );
}

#[test]
fn states_that_differ_only_in_their_high_bits_cost_no_more_comparisons() {
    static COMPARISONS: AtomicU64 = AtomicU64::new(0);

    #[derive(Clone, Eq)]
    struct Counted(u64);

    impl PartialEq for Counted {
        fn eq(&self, other: &Self) -> bool {
            COMPARISONS.fetch_add(1, Relaxed);
            self.0 == other.0
        }
    }

    impl Hash for Counted {
        fn hash<H: Hasher>(&self, hasher: &mut H) {
            self.0.hash(hasher);
        }
    }

    const LENGTH: u64 = 30_000;
    let [low, high] = [0, 40].map(|shift| {
        let chain = FewestMoves::problem(
            Counted(0),
            |at, out| out.push((), Counted(((at.0 >> shift) + 1).min(LENGTH) << shift)),
            |_| true,
        )
        .with_goal_states(
            (0..=LENGTH)
                .map(|i| Counted(i << shift))
                .collect::<Vec<_>>(),
        );
        super::assert_sound(&chain);
        COMPARISONS.swap(0, Relaxed)
    });
    assert!(high < low + LENGTH, "{high} against {low}");
}
