//! A load refuses a file that was made under other rules, and no other, within its limits.

use std::fs;
use std::io::ErrorKind;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use fastrand::Rng;
use statesearch::{
    Bits, CancelToken, Error, FewestMoves, Limit, MaxGain, MinCost, Objective, PatternDatabase,
    Problem, Ranking, Successors,
};

use super::files::place;
use super::{PLACES, Places, line};

/// Saves the database of `old`, and loads it for `new`. Returns whether that was refused.
fn is_refused<O: Objective>(old: &Places<O>, new: &Places<O>, states: u32) -> bool {
    let (_folder, path) = place();
    PatternDatabase::load_or_build(old, &path, "places").unwrap();
    let bytes = fs::read(&path).unwrap();
    let loaded = PatternDatabase::load_or_build(new, &path, "places");
    assert_eq!(fs::read(&path).unwrap(), bytes);
    match loaded {
        Err(Error::Disk(error)) if error.kind() == ErrorKind::InvalidInput => true,
        loaded => {
            let (loaded, built) = (loaded.unwrap(), PatternDatabase::build(new).unwrap());
            for state in 0..states {
                // A build from the start leaves out what it does not reach.
                let estimates = [&loaded, &built].map(|database| database.estimate(state));
                let is_left_out = estimates.contains(&statesearch::Estimate::Unknown);
                assert!(
                    is_left_out || estimates[0] == estimates[1],
                    "{estimates:?} for {state}"
                );
            }
            false
        }
    }
}

#[test]
fn other_moves_and_weights_are_refused() {
    for (last, backwards) in [(100, false), (100, true), (3000, false), (3000, true)] {
        let moves = |strides| line::<FewestMoves>(last, strides, backwards);
        let (even, all) = (moves(&[(2, 1)]), moves(&[(2, 1), (1, 1)]));
        assert!(is_refused(&even, &all, 0), "{last}, {backwards}");
        // Without the short stride, only the entry of place 1 breaks the equation. A sample of a large
        // table may miss it, which is harmless: with fewer moves, every old bound is still optimistic.
        assert!(last > 100 || is_refused(&all, &even, 0), "{backwards}");
        let costs = |weight| line::<MinCost<f64>>(last, &[(1, weight)], backwards);
        assert!(is_refused(&costs(0.1), &costs(0.1001), 0));
    }
}

/// Adds, drops or reweighs one road of a random map.
fn any_change_is_refused_or_harmless<O: Objective>(weight: fn(&mut Rng, bool) -> O::Value) {
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let road = |rng: &mut Rng| {
            let (from, to) = (rng.u32(..PLACES), rng.u32(..PLACES));
            (from, to, weight(rng, from < to))
        };
        let old = Places::<O> {
            roads: (0..14).map(|_| road(rng)).collect(),
            goals: vec![PLACES - 1],
            names_goals: rng.bool(),
            has_predecessors: true,
            reversible: false,
            rank_bits: rng.choice([Some(5), Some(32)]).unwrap(),
        };
        assert!(!is_refused(&old, &old, 2 * PLACES), "seed {seed}");
        let mut new = Places {
            roads: old.roads.clone(),
            goals: old.goals.clone(),
            ..old
        };
        new.roads[0] = road(rng);
        is_refused(&old, &new, 2 * PLACES);
    }
}

#[test]
fn a_changed_road_is_refused_or_harmless_and_the_same_roads_are_accepted() {
    any_change_is_refused_or_harmless::<FewestMoves>(|_, _| 1);
    any_change_is_refused_or_harmless::<MinCost<u32>>(|rng, _| rng.u32(..3) * 120);
    any_change_is_refused_or_harmless::<MinCost<f64>>(|rng, _| rng.f64());
    any_change_is_refused_or_harmless::<MaxGain<i32>>(
        |rng, on| if on { rng.i32(-5..9) } else { -99 },
    );
}

#[test]
fn a_state_whose_cost_overflows_is_not_taken_for_a_new_one() {
    let mut places = line::<MinCost<u32>>(5, &[(1, 1 << 30)], false);
    places.rank_bits = Some(4);
    assert!(!is_refused(&places, &places, 12));
}

/// A row of `1 << bits` states with strides of 1 and 2, whose weights depend on the state.
struct Track<O: Objective> {
    bits: u32,
    weight: fn(u32) -> O::Value,
    /// The calls of `is_goal`, of which the eleventh cancels.
    tests: AtomicU32,
    token: CancelToken,
}

fn track<O: Objective>(bits: u32, weight: fn(u32) -> O::Value) -> Track<O> {
    Track {
        bits,
        weight,
        tests: AtomicU32::new(0),
        token: CancelToken::new(),
    }
}

impl<O: Objective> Problem for Track<O> {
    type State = u32;
    type Move = ();
    type Objective = O;

    fn start(&self) -> u32 {
        0
    }
    fn successors(&self, &at: &u32, out: &mut Successors<Self>) {
        let ahead = [at + 1, at + 2]
            .into_iter()
            .filter(|to| to >> self.bits == 0);
        out.extend(ahead.map(|to| ((), to, (self.weight)(at + to))));
    }
    fn is_goal(&self, &at: &u32) -> bool {
        if self.tests.fetch_add(1, Relaxed) == 10 {
            self.token.cancel();
        }
        at + 1 == 1 << self.bits
    }
    fn ranking(&self) -> Option<impl Ranking<u32>> {
        Some(Bits(self.bits))
    }
}

#[test]
fn rounding_on_long_paths_is_not_taken_for_other_rules() {
    let gains: [fn(u32) -> f32; 3] = [
        |at| Rng::with_seed(at.into()).f32(),
        |at| 1e4 * (Rng::with_seed(at.into()).f32() - 0.7),
        |at| if at % 2 == 0 { 0.2 } else { 0.1 },
    ];
    for (gain, bits) in gains.into_iter().flat_map(|gain| [(gain, 6), (gain, 15)]) {
        let (_folder, path) = place();
        let track = track::<MaxGain<f32>>(bits, gain);
        let open = || PatternDatabase::load_or_build(&track, &path, "track");
        assert_eq!(open().unwrap().estimate(0), open().unwrap().estimate(0));
    }
}

#[test]
fn a_cancelled_build_or_load_stops_at_once() {
    let (_folder, path) = place();
    for _built_then_loaded in 0..2 {
        let cancelled = track::<MaxGain<f32>>(17, |_| 1.0);
        let opened = PatternDatabase::load_or_build_with(&cancelled, &path, "track", |search| {
            search.cancel_token(cancelled.token.clone())
        });
        assert!(
            matches!(opened, Err(Error::Stopped(Limit::Cancelled))),
            "{opened:?}"
        );
        assert!(cancelled.tests.load(Relaxed) < 15);
        PatternDatabase::load_or_build(&track::<MaxGain<f32>>(17, |_| 1.0), &path, "track")
            .unwrap();
    }
}
