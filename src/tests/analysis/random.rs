//! Random graphs against a list of all their simple paths.

use fastrand::Rng;
use statesearch::{Error, Estimate, FewestMoves, MaxGain, MinCost, Objective, Rule, Search};

use crate::models::table::Table;

/// A value, a start and moves.
type Path = (i64, u32, Vec<usize>);

/// Calls `visit` with each simple path that begins with `states`, its end and its value.
fn walk(
    edges: &[Vec<(u32, i64)>],
    states: &mut Vec<u32>,
    path: &mut Path,
    visit: &mut impl FnMut(&[u32], &Path),
) {
    visit(states, path);
    for (mv, &(next, weight)) in edges[states[states.len() - 1] as usize].iter().enumerate() {
        if !states.contains(&next) {
            states.push(next);
            path.2.push(mv);
            path.0 += weight;
            walk(edges, states, path, visit);
            path.0 -= weight;
            path.2.pop();
            states.pop();
        }
    }
}

/// Weights are drawn as whole numbers, and `value` turns them into the objective's.
fn agrees_with_brute_force<O: Objective>(
    weights: std::ops::RangeInclusive<i64>,
    sign: i64,
    value: fn(i64) -> O::Value,
    whole: fn(O::Value) -> i64,
) {
    let (mut counted, mut cyclic) = (0, 0);
    for seed in 0..1500 {
        println!("seed {seed}");
        let rng = &mut Rng::with_seed(seed);
        let size = rng.u32(1..8);
        let draw = |rng: &mut Rng| (rng.u32(..size), rng.u32(..size), rng.i64(weights.clone()));
        let arcs: Vec<_> = (0..rng.u32(..3 * size)).map(|_| draw(rng)).collect();
        let goals: Vec<_> = (0..size).filter(|_| rng.u8(..3) == 0).collect();
        let mut starts: Vec<_> = (0..rng.u8(1..3)).map(|_| rng.u32(..size)).collect();
        let mut table =
            Table::<O>::new(size, arcs.iter().map(|&(a, b, w)| (a, b, value(w))), &goals);
        let edges = Table::<MaxGain<i64>>::new(size, arcs, &[]).edges;
        let built = Search::new(&table).starts(starts.clone()).graph();
        starts.dedup();

        // Signed so that less is better. A cycle is a simple path and one move back to its start.
        let mut paths = vec![Vec::new(); size as usize];
        let mut cycles = vec![i64::MAX; size as usize];
        let mut reachable = vec![false; size as usize];
        for from in 0..size {
            walk(
                &edges,
                &mut vec![from],
                &mut (0, from, Vec::new()),
                &mut |states, path| {
                    let end = states[states.len() - 1];
                    reachable[end as usize] |= starts.contains(&from);
                    paths[from as usize].extend(
                        goals
                            .contains(&end)
                            .then(|| (sign * path.0, from, path.2.clone())),
                    );
                    for (_, back) in edges[end as usize].iter().filter(|edge| edge.0 == from) {
                        cycles[from as usize] = cycles[from as usize].min(sign * (path.0 + back));
                    }
                },
            );
        }
        let states = || (0..size as usize).filter(|&state| reachable[state]);
        if states().any(|state| cycles[state] < 0 && !paths[state].is_empty()) {
            assert!(matches!(built, Err(Error::PositiveCycle)));
            continue;
        }
        let graph = built.unwrap();
        let rest = |state: usize| paths[state].iter().map(|path| path.0).min();
        assert_eq!(
            graph.dead_ends().count(),
            states().filter(|&state| rest(state).is_none()).count()
        );
        for state in states() {
            assert_eq!(
                graph.distance(&(state as u32)).map(|v| sign * whole(v)),
                rest(state)
            );
            let (mut at, mut spent) = (state as u32, 0);
            while let Some(&mv) = graph.best_move(&at) {
                let (next, weight) = edges[at as usize][mv];
                (at, spent) = (next, spent + sign * weight);
            }
            assert_eq!(goals.contains(&at).then_some(spent), rest(state));
        }

        let mut all: Vec<Path> = starts
            .iter()
            .flat_map(|&start| paths[start as usize].clone())
            .collect();
        all.sort();
        let as_path = |found: &statesearch::Solution<u32, usize, O::Value>| {
            table.replay(&found.states, &found.moves);
            (
                sign * whole(found.value),
                found.states[0],
                found.moves.clone(),
            )
        };
        let mut ranked: Vec<_> = graph
            .best_solutions(usize::MAX)
            .unwrap()
            .iter()
            .map(as_path)
            .collect();
        ranked.sort();
        assert_eq!(ranked, all);
        let k = rng.usize(..=all.len());
        let first = graph.best_solutions(k).unwrap();
        assert!(
            first
                .iter()
                .map(|found| as_path(found).0)
                .eq(all[..k].iter().map(|path| path.0))
        );

        let optimal = &all[..all.partition_point(|path| path.0 == all[0].0)];
        let solutions: Vec<_> = graph.optimal_solutions().collect();
        let mut found: Vec<_> = solutions.iter().map(as_path).collect();
        found.sort();
        assert_eq!(found, optimal);
        if solutions
            .iter()
            .flat_map(|found| &found.states)
            .any(|&state| cycles[state as usize] == 0)
        {
            assert!(graph.count_optimal().is_err());
            cyclic += 1;
        } else {
            assert_eq!(graph.count_optimal().unwrap(), optimal.len());
            counted += 1;
        }

        // Exact estimates pass the check, and one that is off by a step does not.
        let estimate = |state, off| {
            rest(state).map_or(Estimate::DeadEnd, |rest| {
                Estimate::Bound(value(sign * (rest + off)))
            })
        };
        table.estimates = (0..size as usize).map(|state| estimate(state, 0)).collect();
        let rules = |table: &Table<O>| {
            let report = Search::new(table).starts(starts.clone()).check().unwrap();
            report
                .findings
                .iter()
                .map(|finding| finding.rule)
                .collect::<Vec<_>>()
        };
        assert_eq!(rules(&table), []);
        if let Some(state) = states().find(|&state| rest(state).is_some()) {
            table.estimates[state] = estimate(state, 1);
            assert_eq!(rules(&table), [Rule::Estimate]);
        }
    }
    assert!(
        counted > 300 && (cyclic > 30 || !weights.contains(&0)),
        "{counted} and {cyclic}"
    );
}

#[test]
fn fewest_moves_agree_with_brute_force() {
    agrees_with_brute_force::<FewestMoves>(1..=1, 1, |w| w as u32, i64::from);
}

#[test]
fn costs_agree_with_brute_force() {
    agrees_with_brute_force::<MinCost<u32>>(0..=3, 1, |w| w as u32, i64::from);
}

#[test]
fn gains_agree_with_brute_force() {
    agrees_with_brute_force::<MaxGain<i32>>(-4..=2, -1, |w| w as i32, i64::from);
}

#[test]
fn tenths_agree_with_brute_force_in_whole_numbers() {
    let (value, whole) = (|w| w as f64 / 10.0, |v: f64| (v * 10.0).round() as i64);
    agrees_with_brute_force::<MinCost<f64>>(0..=4, 1, value, whole);
    agrees_with_brute_force::<MaxGain<f64>>(-4..=3, -1, value, whole);
}
