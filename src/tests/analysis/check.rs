//! One broken model for each rule, and sound ones that come close to breaking them.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use statesearch::{
    Bits, Encoding, Estimate, FewestMoves, LittleEndian, MaxGain, MinCost, Model, Problem, Ranking,
    Rule, Search, Witness,
};

use super::assert_sound;
use crate::models::boxed::boxed;
use crate::models::klotski::Klotski;
use crate::models::table::{Table, at, grid};

type Costs = Table<MinCost<u32>>;

/// Checks that `rule` alone is found broken, with `words` in the text.
#[track_caller]
pub fn only_finding<P: Problem>(
    problem: &P,
    rule: Rule,
    words: &str,
) -> Witness<P::State, P::Move> {
    let mut report = Search::new(problem).check().unwrap();
    let rules: Vec<_> = report.findings.iter().map(|finding| finding.rule).collect();
    assert_eq!(rules, [rule], "{report}");
    assert!(report.findings[0].to_string().contains(words), "{report}");
    report.witnesses.remove(0)
}

fn diamond() -> Costs {
    Costs::lettered(&[("SL", 1), ("SR", 1), ("LG", 1), ("RG", 2)])
}

fn merging(mut table: Costs, pairs: &[(char, char)]) -> Costs {
    for &(state, form) in pairs {
        table.class[at(state) as usize] = at(form);
    }
    table
}

/// `high` dominates `low`.
fn dominating(mut table: Costs, high: char, low: char) -> Costs {
    table.levels = Some(
        (0..26)
            .map(|s| if s == at(low) { (at(high), 0) } else { (s, 1) })
            .collect(),
    );
    table
}

#[test]
fn an_estimate_that_is_too_high_is_named_with_the_true_cost() {
    let table =
        Costs::lettered(&[("SA", 1), ("AG", 1), ("SG", 3)]).estimating('A', Estimate::Bound(5));
    let report = Search::new(&table).check().unwrap();
    assert_eq!(
        (report.witnesses[0].state, &report.witnesses[0].moves[..]),
        (at('A'), &[0][..])
    );
    assert_eq!(
        report.to_string(),
        "inadmissible estimate: the estimate 5 is too high: the true cost is 1. The witness is \
         reached from the start by the moves [0] (moves are positions among the successors, from 0)\n\
         1 finding; checked all 3 states"
    );
    assert!(
        report
            .explain()
            .contains("witness: 8, reached from 0 by [0]")
    );
}

#[test]
fn a_gain_estimate_must_not_be_too_low_even_at_a_goal() {
    let mut table = Table::<MaxGain<i32>>::new(3, [(0, 1, 1), (1, 2, 4)], &[0, 1, 2]);
    table.estimates[1] = Estimate::Bound(3);
    only_finding(&table, Rule::Estimate, "3 is too low: the true gain is 4");
}

#[test]
fn a_false_dead_end_is_found() {
    let witness = only_finding(
        &diamond().estimating('R', Estimate::DeadEnd),
        Rule::DeadEnd,
        "1 move away",
    );
    assert_eq!(witness.moves, [1]);
}

#[test]
fn bad_numbers_and_gaining_cycles_are_findings() {
    let floats = |weight| Table::<MinCost<f64>>::lettered(&[("SA", 1.0), ("AG", weight)]);
    only_finding(&floats(-1.0), Rule::Weights, "weight -1");
    only_finding(&floats(f64::NAN), Rule::Weights, "weight NaN");
    only_finding(
        &floats(1.0).estimating('A', Estimate::Bound(f64::NAN)),
        Rule::Estimate,
        "NaN",
    );
    let gaining = Table::<MaxGain<i32>>::lettered(&[("SA", 0), ("AA", 1), ("AG", 0)]);
    assert_eq!(
        only_finding(&gaining, Rule::Weights, "positive gain").state,
        at('A')
    );
}

#[test]
fn successors_that_change_at_once_or_later_are_impure() {
    for change in [1, 150] {
        let calls = AtomicU32::new(0);
        let fickle = boxed(FewestMoves::problem(
            0u64,
            |&n, out| {
                out.push(
                    0u64,
                    (n + 1 + u64::from(calls.fetch_add(1, Relaxed) >= change)) % 100,
                )
            },
            |_| false,
        ));
        only_finding(&fickle, Rule::Purity, "on two calls");
    }
}

/// Neither it nor its moves can be printed. `Eq` ignores the tag, and `Hash` does so unless told.
#[derive(Clone)]
struct Tagged<const HASHED: bool>(u32, u32);

impl<const HASHED: bool> PartialEq for Tagged<HASHED> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<const HASHED: bool> Eq for Tagged<HASHED> {}

impl<const HASHED: bool> Hash for Tagged<HASHED> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.0, HASHED.then_some(self.1)).hash(hasher);
    }
}

/// A ring on which the tag counts the moves made, and may matter to the goal.
fn tagged<const HASHED: bool>(goal_tag: Option<u32>) -> impl Problem<State = Tagged<HASHED>> {
    FewestMoves::problem(
        Tagged(0, 0),
        |&Tagged(n, tag), out| {
            (1..3).for_each(|up| out.push(Tagged::<false>(up, 0), Tagged((n + up) % 9, tag + 1)))
        },
        move |state| state.0 == 4 && goal_tag.is_none_or(|tag| state.1 == tag),
    )
}

#[test]
fn equal_states_with_different_hashes_are_found() {
    let witness = only_finding(&tagged::<true>(None), Rule::Hash, "hashes differ");
    assert!(witness.state == witness.other.unwrap().state);
    assert_sound(&tagged::<false>(None));
}

#[test]
fn equal_states_that_behave_differently_are_found() {
    only_finding(
        &tagged::<false>(Some(2)),
        Rule::Purity,
        "`Eq` may ignore a field",
    );
}

#[test]
fn a_canonical_form_must_be_idempotent_and_keep_goals_weights_and_moves() {
    let found = |table, pairs, words| only_finding(&merging(table, pairs), Rule::Canonical, words);
    found(diamond(), &[('L', 'R'), ('R', 'L')], "not idempotent");
    found(
        diamond(),
        &[('G', 'Z')],
        "the state is a goal, but its canonical form is not",
    );
    found(
        diamond(),
        &[('R', 'L')],
        "move 0 of its canonical form has no match",
    );
    found(
        Costs::lettered(&[("SL", 1), ("SR", 1), ("RG", 1)]),
        &[('R', 'L')],
        "move 0 of the state has no match",
    );
    assert_sound(&merging(
        Costs::lettered(&[("SL", 1), ("SR", 2), ("LG", 1), ("RG", 1)]),
        &[('R', 'L')],
    ));
}

#[test]
fn dominance_must_be_as_good_and_in_no_more_moves() {
    assert_sound(&dominating(diamond(), 'L', 'R'));
    let witness = only_finding(
        &dominating(diamond(), 'R', 'L'),
        Rule::Dominance,
        "cost of 1 in 1 move",
    );
    assert_eq!(
        (witness.state, witness.other.unwrap().state),
        (at('R'), at('L'))
    );
    // A would drop the very state that it has to pass.
    let detour = Costs::lettered(&[("SA", 1), ("AB", 0), ("BG", 1)]);
    only_finding(
        &dominating(detour, 'A', 'B'),
        Rule::Dominance,
        "reaches a goal in 1 move",
    );
}

#[test]
fn a_reversible_problem_needs_a_way_back_of_equal_weight() {
    for (back, sound) in [(("GA", 2), true), (("GA", 3), false), (("GS", 2), false)] {
        let mut table = Costs::lettered(&[("SA", 1), ("AS", 1), ("AG", 2), back]);
        table.reversible = true;
        if sound {
            assert_sound(&table);
        } else {
            only_finding(&table, Rule::Reversible, "no move of equal weight");
        }
    }
}

/// A ranking, or a one-byte encoding, from two functions.
struct Numbering(fn(u32) -> u32, fn(u32) -> u32);

impl Ranking<u32> for Numbering {
    fn size(&self) -> u64 {
        100
    }
    fn rank(&self, &state: &u32) -> u64 {
        self.0(state).into()
    }
    fn unrank(&self, rank: u64) -> u32 {
        self.1(rank as u32)
    }
}

impl Encoding<u32> for Numbering {
    fn width(&self) -> usize {
        1
    }
    fn encode(&self, &state: &u32, bytes: &mut [u8]) {
        bytes[0] = self.0(state) as u8;
    }
    fn decode(&self, bytes: &[u8]) -> u32 {
        self.1(bytes[0].into())
    }
}

#[test]
fn a_ranking_must_fit_its_size_and_invert() {
    let table = grid::<FewestMoves>(3);
    let ranked = |rank, unrank| boxed(Model::new(&table).with_ranking(Numbering(rank, unrank)));
    assert_sound(&ranked(|s| 99 - s, |r| 99 - r));
    only_finding(&ranked(|s| s % 8, |r| r), Rule::Ranking, "rank 0 collides");
    only_finding(&ranked(|s| s + 1, |r| r), Rule::Ranking, "does not invert");
    only_finding(
        &boxed(Model::new(&table).with_ranking(Bits(3))),
        Rule::Ranking,
        "rank 8, expected one below the size 8",
    );
}

#[test]
fn an_encoding_must_decode() {
    let table = grid::<FewestMoves>(20);
    assert_sound(&boxed(Model::new(&table).with_encoding(LittleEndian)));
    let narrow = boxed(Model::new(&table).with_encoding(Numbering(|s| s, |b| b)));
    assert!(only_finding(&narrow, Rule::Encoding, "different state").state > 255);
}

#[test]
fn goal_states_must_be_the_goals() {
    let table = diamond();
    let listing = |goals: &str| boxed(Model::new(&table).with_goal_states(goals.chars().map(at)));
    only_finding(
        &listing(""),
        Rule::GoalStates,
        "none of its class is listed",
    );
    assert_eq!(
        only_finding(&listing("GL"), Rule::GoalStates, "state 1 is not a goal").moves,
        [0]
    );
    assert_eq!(
        only_finding(&listing("GZ"), Rule::GoalStates, "did not reach it").start,
        None
    );
}

#[test]
fn predecessors_must_mirror_the_moves() {
    let mut table = diamond();
    table.edges[at('L') as usize].push((at('R'), 1));
    only_finding(&table, Rule::Predecessors, "lack the move");
    table.edges[at('L') as usize].clear();
    only_finding(&table, Rule::Predecessors, "has no move");
}

#[test]
fn each_broken_rule_is_reported_once() {
    let mut table = grid::<MinCost<u32>>(5);
    table.estimates = (0..25)
        .map(|s| {
            if s % 2 == 0 {
                Estimate::Bound(99)
            } else {
                Estimate::DeadEnd
            }
        })
        .collect();
    let report = Search::new(&boxed(Model::new(table).with_ranking(Bits(2))))
        .check()
        .unwrap();
    let rules: Vec<_> = report.findings.iter().map(|finding| finding.rule).collect();
    assert_eq!(rules, [Rule::Estimate, Rule::DeadEnd, Rule::Ranking]);
}

#[test]
fn rounding_in_a_sound_float_model_is_no_finding() {
    macro_rules! line {
        ($float:ident, $factor:expr) => {
            boxed(
                MinCost::<$float>::problem(
                    0,
                    |&n, out| {
                        [n - 1, n + 1]
                            .into_iter()
                            .filter(|to| (0..=3000).contains(to))
                            .for_each(|to| out.push((), to, 0.1))
                    },
                    |&n| n == 3000,
                )
                .with_estimate(|&n| Estimate::Bound($factor * (300.0 - n as $float * 0.1)))
                .with_reversible(true),
            )
        };
    }
    assert_sound(&line!(f32, 1.0));
    assert_sound(&line!(f64, 1.0));
    only_finding(&line!(f64, 1.000_001), Rule::Estimate, "too high");
}

#[test]
fn klotski_is_sound() {
    assert_sound(&Klotski);
}

#[test]
fn an_infinitely_bad_estimate_is_a_dead_end() {
    // State 0 leads to the goal 1, and to 2, which leads nowhere.
    let next = |at: i32| (1..=2).filter(move |_| at == 0);
    let costs = |dead| {
        boxed(
            MinCost::<f64>::problem(
                0,
                move |&at, out| next(at).for_each(|to| out.push((), to, 1.0)),
                |&at| at == 1,
            )
            .with_estimate(move |&at| {
                Estimate::Bound(if at == dead { f64::INFINITY } else { 0.0 })
            }),
        )
    };
    let gains = |dead| {
        MaxGain::<f64>::problem(
            0,
            move |&at, out| next(at).for_each(|to| out.push((), to, 1.0)),
            |&at| at == 1,
        )
        .with_estimate(move |&at| {
            Estimate::Bound(if at == dead { -1.0 } else { 1.0 } * f64::INFINITY)
        })
    };
    assert_sound(&costs(2));
    assert_sound(&gains(2));
    only_finding(
        &costs(0),
        Rule::DeadEnd,
        "is inf, but a goal is 1 move away",
    );
    only_finding(
        &gains(0),
        Rule::DeadEnd,
        "is -inf, but a goal is 1 move away",
    );
}
