//! Every strategy against brute force, on seeded random graphs with cycles, zero weights, parallel
//! edges, inconsistent estimates, wrong guides, symmetry and dominance.

use fastrand::Rng;
use statesearch::{
    Error, Estimate, FewestMoves, Limit, MaxGain, MinBottleneck, MinCost, Objective, Search,
    Status, Strategy,
};

use super::table::{STRATEGIES, Table, is_refused};

/// An objective whose values are whole numbers, so that brute force is exact.
trait Kind: Objective {
    /// Brute force minimises weights times this.
    const SIGN: i64;
    const WEIGHTS: std::ops::Range<i64>;
    const JOIN: fn(i64, i64) -> i64;
    fn value(number: i64) -> Self::Value;
    fn number(value: Self::Value) -> i64;
}

macro_rules! kinds {
    ($($objective:ty: $sign:expr, $weights:expr, $join:expr;)*) => {$(
        impl Kind for $objective {
            const SIGN: i64 = $sign;
            const WEIGHTS: std::ops::Range<i64> = $weights;
            const JOIN: fn(i64, i64) -> i64 = $join;
            fn value(number: i64) -> Self::Value {
                number as _
            }
            fn number(value: Self::Value) -> i64 {
                value as i64
            }
        }
    )*};
}
kinds! {
    FewestMoves: 1, 1..2, i64::saturating_add;
    MinCost<u32>: 1, 0..90, i64::saturating_add;
    MinCost<f64>: 1, 0..5, i64::saturating_add;
    MaxGain<i32>: -1, -4..6, i64::saturating_add;
    MinBottleneck<u32>: 1, 0..9, i64::max;
}

/// For each state, the least signed weight of a walk of at most `moves` moves to one of `goals`.
fn brute_force<O: Kind>(table: &Table<O>, goals: &[bool], moves: usize) -> Vec<Option<i64>> {
    let mut rest: Vec<_> = goals.iter().map(|&goal| goal.then_some(0)).collect();
    for _ in 0..moves {
        let onward = |&(to, weight): &(u32, O::Value)| {
            Some(O::JOIN(rest[to as usize]?, O::SIGN * O::number(weight)))
        };
        rest = (0..rest.len())
            .map(|s| {
                table.edges[s]
                    .iter()
                    .filter_map(onward)
                    .chain(rest[s])
                    .min()
            })
            .collect();
    }
    rest
}

/// A state is a place, one of its mirror images, and some fuel that certain moves burn.
fn random_table<O: Kind>(rng: &mut Rng) -> Table<O> {
    let (places, mirrors) = (rng.u32(1..9), rng.u32(1..3));
    let acyclic = rng.u8(..3) == 0;
    let reversible = !acyclic && O::SIGN > 0 && rng.bool();
    let tank = if reversible { 1 } else { rng.u32(1..4) };
    let state = |place, burnt, mirror| (place * tank + burnt) * mirrors + mirror % mirrors;
    // Gains on cycles are differences of heights less a toll, so no cycle gains.
    let heights: Vec<_> = (0..places).map(|_| rng.i64(O::WEIGHTS)).collect();
    let mut edges = Vec::new();
    for _ in 0..rng.u32(..3 * places) {
        let (from, to, flip, burn) = (
            rng.u32(..places),
            rng.u32(..places),
            rng.u32(..2),
            rng.u32(..2.min(tank)),
        );
        let weight = O::value(match O::SIGN < 0 && !acyclic {
            true => heights[to as usize] - heights[from as usize] - rng.i64(0..3),
            false if rng.u8(..5) == 0 => O::WEIGHTS.start,
            false => rng.i64(O::WEIGHTS),
        });
        for (burnt, mirror) in
            (0..tank - burn).flat_map(|burnt| (0..mirrors).map(move |mirror| (burnt, mirror)))
        {
            let (a, b) = (
                state(from, burnt, mirror),
                state(to, burnt + burn, mirror + flip),
            );
            edges.extend((!acyclic || from < to).then_some((a, b, weight)));
            edges.extend(reversible.then_some((b, a, weight)));
        }
    }
    let states = state(places, 0, 0);
    let goal_places: Vec<_> = (0..rng.u8(1..4))
        .map(|_| rng.u32(places / 2..places))
        .collect();
    let goals: Vec<_> = (0..states)
        .filter(|s| goal_places.contains(&(s / mirrors / tank)))
        .collect();
    let mut table = Table::new(states, edges, &goals);
    table.class = (0..states)
        .map(|s| s / mirrors * mirrors + mirrors - 1)
        .collect();
    table.levels = rng.bool().then(|| {
        (0..states)
            .map(|s| (s / mirrors / tank, tank - s / mirrors % tank))
            .collect()
    });
    (table.reversible, table.ranked) = (reversible, rng.bool());
    if rng.u8(..4) > 0 {
        let estimate = |rest: Option<i64>| match (rest, rng.u8(..5)) {
            (_, 0) => Estimate::Unknown,
            (None, 1) => Estimate::Bound(O::value(rng.i64(0..20))),
            (None, _) => Estimate::DeadEnd,
            (Some(rest), 1 | 2) => Estimate::Bound(O::value(O::SIGN * rest)),
            (Some(rest), _) if O::SIGN > 0 => Estimate::Bound(O::value(rng.i64(0..=rest))),
            (Some(rest), _) => Estimate::Bound(O::value(rng.i64(0..5) - rest)),
        };
        table.estimates = brute_force(&table, &table.goals, states as usize)
            .into_iter()
            .map(estimate)
            .collect();
    }
    if rng.bool() {
        let wrong = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -3.0, 0.0, 40.5];
        table.guides = (0..states).map(|_| wrong[rng.usize(..6)]).collect();
    }
    table
}

/// Whether some walk is longer than the states are many.
fn has_cycle<O: Kind>(table: &Table<O>) -> bool {
    let mut endless = vec![true; table.edges.len()];
    for _ in 0..endless.len() {
        endless = table
            .edges
            .iter()
            .map(|edges| edges.iter().any(|&(to, _)| endless[to as usize]))
            .collect();
    }
    endless.contains(&true)
}

fn check<O: Kind>(seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let table = random_table::<O>(rng);
    let size = table.edges.len();
    let starts: Vec<u32> = std::iter::once(0)
        .chain((0..rng.u8(..2)).map(|_| rng.u32(..size as u32)))
        .collect();
    let depth = (rng.u8(..4) == 0).then(|| rng.u32(..5));
    let bound = (rng.u8(..4) == 0).then(|| 2 * rng.i64(O::WEIGHTS));
    let optimum = |goals: &[bool], depth: Option<u32>, bound: Option<i64>| {
        let rest = brute_force(&table, goals, depth.map_or(size, |depth| depth as usize));
        let least = starts
            .iter()
            .filter_map(|&start| rest[start as usize])
            .min();
        least.filter(|&least| bound.is_none_or(|bound| least <= O::SIGN * bound))
    };
    let expected = optimum(&table.goals, depth, bound);
    let signed = |value| O::SIGN * O::number(value);
    let walk = |states: &[u32], moves: &[usize]| {
        assert!(
            starts.contains(&states[0]) && depth.is_none_or(|depth| moves.len() <= depth as usize)
        );
        table
            .replay(states, moves)
            .into_iter()
            .map(signed)
            .fold(0, O::JOIN)
    };
    let slots = rng.usize(..6);
    let search = |strategy| {
        let mut search = Search::new(&table)
            .strategy(strategy)
            .starts(starts.clone());
        search = depth.into_iter().fold(search, Search::depth_limit);
        search = bound
            .map(O::value)
            .into_iter()
            .fold(search, Search::cost_bound);
        if strategy == Strategy::IdaStar {
            search.memo_slots(slots)
        } else {
            search
        }
    };

    for strategy in STRATEGIES {
        // Inside the crate every space counts as large, and there a perimeter needs a goal or a bound.
        let is_endless = expected.is_none() && depth.is_none() && bound.is_none();
        if strategy == Strategy::Perimeter && is_endless && module_path!().contains("inside") {
            continue;
        }
        let case = format!("seed {seed}, {strategy}");
        let whole = search(strategy).threads(1).solve();
        let must_refuse = is_refused(&table, strategy)
            || (strategy == Strategy::Bidirectional && depth.is_some() && O::WEIGHTS != (1..2));
        if matches!(whole, Err(Error::Unsupported(_))) {
            assert!(
                must_refuse || (strategy == Strategy::Memo && has_cycle(&table)),
                "{case}"
            );
            continue;
        }
        assert!(!must_refuse, "{case}");
        let whole = whole.expect(&case);
        assert_eq!(
            whole
                .solution
                .as_ref()
                .map(|solution| signed(solution.value)),
            expected,
            "{case}"
        );
        match (&whole.solution, whole.status) {
            (Some(solution), Status::Optimal) => {
                assert_eq!(
                    Some(walk(&solution.states, &solution.moves)),
                    expected,
                    "{case}"
                );
                assert!(
                    table.goals[*solution.states.last().unwrap() as usize],
                    "{case}"
                );
            }
            (None, Status::Unsolvable) => {
                assert_eq!(optimum(&table.goals, None, None), None, "{case}")
            }
            (None, Status::NoneWithinBound) => {
                assert!(depth.is_some() || bound.is_some(), "{case}")
            }
            other => panic!("{case}: {other:?}"),
        }

        // Stop at every state and at every growth. Each stop must be honest, and change nothing.
        let (mut states, mut bytes) = (0, if table.ranked { 1 << 20 } else { 0 });
        let mut run = search(strategy)
            .threads(if seed.is_multiple_of(2) { 3 } else { 8 })
            .state_limit(states)
            .memory_limit(bytes)
            .begin()
            .unwrap();
        let mut last = (None, None);
        let resumed = loop {
            let Some(outcome) = run.step().expect(&case) else {
                continue;
            };
            assert!(outcome.stats.peak_bytes <= bytes, "{case}");
            match outcome.status {
                Status::Stopped(Limit::States) => states += 1,
                Status::Stopped(Limit::Memory) => bytes += 40,
                _ => break outcome,
            }
            run.set_state_limit(states);
            run.set_memory_limit(bytes);
            assert!(
                outcome
                    .bound
                    .map(signed)
                    .zip(expected)
                    .is_none_or(|(bound, best)| bound <= best),
                "{case}"
            );
            let now = (
                outcome
                    .solution
                    .as_ref()
                    .map(|solution| -signed(solution.value)),
                outcome.bound.map(signed),
            );
            assert!(
                now.0 >= last.0 && now.1 >= last.1,
                "{case}: from {last:?} to {now:?}"
            );
            last = now;
            if let Some(solution) = outcome.solution {
                assert_eq!(
                    walk(&solution.states, &solution.moves),
                    signed(solution.value),
                    "{case}"
                );
            }
            if let Some(partial) = outcome.partial {
                assert_eq!(
                    walk(&partial.states, &partial.moves),
                    signed(partial.value),
                    "{case}"
                );
            }
        };
        assert_eq!(resumed.solution, whole.solution, "{case}");
        // Short of memory, a perimeter may meet the bound before it has seen all the states.
        let is_weaker = strategy == Strategy::Perimeter
            && (resumed.status, whole.status) == (Status::NoneWithinBound, Status::Unsolvable)
            && (depth.is_some() || bound.is_some());
        assert!(resumed.status == whole.status || is_weaker, "{case}");

        // Wherever the search is stopped, it returns what it announced last.
        let mut announced = Vec::new();
        let listening = search(strategy)
            .state_limit(seed % 12)
            .on_solution(|solution, bound| {
                assert!(
                    bound
                        .map(signed)
                        .zip(expected)
                        .is_none_or(|(bound, best)| bound <= best),
                    "{case}"
                );
                announced.push(solution.clone());
            });
        if let Ok(outcome) = listening.solve() {
            assert_eq!(outcome.solution.as_ref(), announced.last(), "{case}");
            assert!(
                announced.is_sorted_by(|a, b| signed(a.value) > signed(b.value)),
                "{case}"
            );
        } else {
            assert!(strategy == Strategy::Memo && has_cycle(&table), "{case}");
        }

        // Each option, at a value where it should change nothing.
        let idle = match (seed % 6, &whole.solution) {
            (0, _) if depth.is_none() => search(strategy).depth_limit(u32::MAX),
            (1, Some(best)) => search(strategy).cost_bound(best.value),
            (2, Some(best)) => search(strategy)
                .starts([best.states[0]])
                .initial_solution(best.moves.clone()),
            (3, _) => search(strategy).tolerance(0.0),
            (4, _) => search(strategy).time_limit(std::time::Duration::MAX),
            _ => search(strategy)
                .memory_limit(u64::MAX)
                .state_limit(u64::MAX)
                .threads(usize::MAX),
        };
        match idle.solve() {
            Err(Error::Unsupported(_))
                if matches!(strategy, Strategy::Memo | Strategy::Bidirectional) => {}
            outcome => {
                let outcome = outcome.expect(&case);
                assert!(!matches!(outcome.status, Status::Stopped(_)), "{case}");
                assert_eq!(
                    outcome.solution.map(|solution| signed(solution.value)),
                    expected,
                    "{case}"
                );
            }
        }
    }

    // A beam of any width is honest, and neighbourhoods never cost the proof.
    let narrow = search(Strategy::Beam).beam_width(1 + slots / 2);
    let repaired = [Strategy::Beam, Strategy::Auto].map(|strategy| search(strategy).lns());
    for (may_stop, search) in [true, false, false]
        .into_iter()
        .zip([narrow].into_iter().chain(repaired))
    {
        let outcome = search.solve().unwrap();
        let found = outcome.solution.map(|solution| {
            assert_eq!(
                walk(&solution.states, &solution.moves),
                signed(solution.value),
                "seed {seed}"
            );
            signed(solution.value)
        });
        if let Status::Stopped(limit) = outcome.status {
            assert!(may_stop && limit == Limit::Width, "seed {seed}");
            let bound = outcome.bound.map(signed);
            assert!(
                expected.is_none_or(|best| bound <= Some(best)),
                "seed {seed}"
            );
            assert!(
                found.is_none() || expected.is_some() && found >= expected,
                "seed {seed}"
            );
        } else {
            assert_eq!(found, expected, "seed {seed}");
        }
    }

    let only = |class: u32| {
        table
            .class
            .iter()
            .map(|&own| own == class)
            .collect::<Vec<_>>()
    };
    let classes = (0..size as u32).filter(|&s| table.class[s as usize] == s);
    let goals = classes.clone().filter(|&class| table.goals[class as usize]);
    let mut values: Vec<_> = goals
        .filter_map(|class| optimum(&only(class), depth, bound))
        .collect();
    values.sort();
    let streamed = search(Strategy::Auto).goals().unwrap().map(Result::unwrap);
    assert_eq!(
        streamed
            .map(|goal| walk(&goal.states, &goal.moves))
            .collect::<Vec<_>>(),
        values,
        "seed {seed}"
    );

    let mut layers = Vec::new();
    for class in classes {
        if let Some(depth) =
            (0..size).find(|&depth| optimum(&only(class), Some(depth as u32), None).is_some())
        {
            layers.resize(layers.len().max(depth + 1), 0);
            layers[depth] += 1;
        }
    }
    assert_eq!(
        Search::new(&table)
            .starts(starts.clone())
            .explore()
            .unwrap()
            .per_depth,
        layers,
        "seed {seed}"
    );
}

const SEEDS: std::ops::Range<u64> = 0..1500;

#[test]
fn fewest_moves_match_brute_force() {
    SEEDS.for_each(check::<FewestMoves>);
}

#[test]
fn whole_costs_match_brute_force() {
    SEEDS.for_each(check::<MinCost<u32>>);
}

#[test]
fn float_costs_match_brute_force() {
    SEEDS.for_each(check::<MinCost<f64>>);
}

#[test]
fn gains_match_brute_force() {
    SEEDS.for_each(check::<MaxGain<i32>>);
}

#[test]
fn bottlenecks_match_brute_force() {
    SEEDS.for_each(check::<MinBottleneck<u32>>);
}
