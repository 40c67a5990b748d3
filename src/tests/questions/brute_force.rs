//! Every question against a list of all paths, on seeded random graphs with cycles, zero weights,
//! parallel and symmetric moves, goals that paths pass through, bounds and depth limits.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use fastrand::Rng;
use statesearch::{
    Error, Estimate, FewestMoves, MaxGain, MinBottleneck, MinCost, Objective, Problem, Search,
    Solution, Strategy,
};

use super::table::Table;

/// An objective whose values stand for whole numbers, so that brute force is exact.
trait Kind: Objective {
    /// The best value times this is the least.
    const SIGN: i64 = 1;
    const WEIGHTS: Range<i64>;
    fn value(number: i64) -> Self::Value;
    fn number(value: Self::Value) -> i64;
    fn join(a: i64, b: i64) -> i64 {
        a + b
    }
}

macro_rules! whole {
    ($weights:expr) => {
        const WEIGHTS: Range<i64> = $weights;
        fn value(number: i64) -> Self::Value {
            number as _
        }
        fn number(value: Self::Value) -> i64 {
            value.into()
        }
    };
}

impl Kind for FewestMoves {
    whole!(1..2);
}

impl Kind for MinCost<u32> {
    whole!(0..4);
}

impl Kind for MaxGain<i32> {
    const SIGN: i64 = -1;
    whole!(-2..3);
}

impl Kind for MinBottleneck<u32> {
    whole!(0..6);
    fn join(a: i64, b: i64) -> i64 {
        a.max(b)
    }
}

/// Tenths, whose sums round.
impl Kind for MinCost<f64> {
    const WEIGHTS: Range<i64> = 0..5;
    fn value(number: i64) -> f64 {
        number as f64 / 10.0
    }
    fn number(value: f64) -> i64 {
        (value * 10.0).round() as i64
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Path {
    states: Vec<u32>,
    moves: Vec<usize>,
    value: i64,
}

impl Path {
    fn of<O: Kind>(solution: Solution<u32, usize, O::Value>) -> Self {
        Self {
            value: O::number(solution.value),
            states: solution.states,
            moves: solution.moves,
        }
    }

    fn end(&self) -> u32 {
        self.states[self.moves.len()]
    }
}

/// Every path from `start` that repeats no state, in the order of the moves.
fn paths_from<O: Kind>(table: &Table<O>, start: u32) -> Vec<Path> {
    let (mut all, mut stack) = (
        Vec::new(),
        vec![Path {
            states: vec![start],
            moves: Vec::new(),
            value: 0,
        }],
    );
    while let Some(path) = stack.pop() {
        for (mv, &(to, weight)) in table.edges[path.end() as usize].iter().enumerate().rev() {
            if !path.states.contains(&to) {
                let (states, moves) = (
                    [&path.states[..], &[to]].concat(),
                    [&path.moves[..], &[mv]].concat(),
                );
                stack.push(Path {
                    states,
                    moves,
                    value: O::join(path.value, O::number(weight)),
                });
            }
        }
        all.push(path);
    }
    all
}

struct Case<O: Objective> {
    table: Table<O>,
    acyclic: bool,
    starts: Vec<u32>,
    bound: Option<i64>,
    depth: Option<u32>,
    /// All the paths from the starts that are within the bounds.
    paths: Vec<Path>,
}

impl<O: Kind> Case<O> {
    fn new(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let (acyclic, mirrors) = (rng.bool(), rng.u32(1..3));
        let places = rng.u32(1..if acyclic { 10 } else { 6 });
        // Gains on cycles are differences of heights less a toll, so no cycle gains.
        let heights: Vec<_> = (0..places).map(|_| rng.i64(O::WEIGHTS)).collect();
        let mut edges = Vec::new();
        for _ in 0..rng.u32(..places * if acyclic { 4 } else { 3 }) {
            let (a, b, flip) = (rng.u32(..places), rng.u32(..places), rng.u32(..2));
            let (from, to) = match acyclic {
                // Layers of two places, in which all paths to a state are equally long.
                true if seed.is_multiple_of(4) => (a, (a / 2 * 2 + 2 + b % 2).min(places - 1)),
                true => (a.min(b), a.max(b)),
                false => (a, b),
            };
            let weight = match O::SIGN < 0 && !acyclic {
                true => heights[to as usize] - heights[from as usize] - rng.i64(0..2),
                false => rng.i64(O::WEIGHTS),
            };
            for mirror in (0..mirrors).filter(|_| !acyclic || from < to) {
                edges.push((
                    from * mirrors + mirror,
                    to * mirrors + (mirror + flip) % mirrors,
                    O::value(weight),
                ));
            }
        }
        let states = places * mirrors;
        let goal_places: Vec<_> = (0..rng.u8(1..4))
            .map(|_| rng.u32(places / 3..places))
            .collect();
        let goals: Vec<_> = (0..states)
            .filter(|state| goal_places.contains(&(state / mirrors)))
            .collect();
        let mut table = Table::<O>::one_way(states, edges, &goals);
        table.class = (0..states)
            .map(|state| state / mirrors * mirrors + mirrors - 1)
            .collect();
        (table.is_strict, table.ranked) = (true, rng.bool());
        for state in (0..states).filter(|_| !seed.is_multiple_of(3)) {
            let ways = paths_from(&table, state)
                .into_iter()
                .filter(|path| table.is_goal(&path.end()));
            table.estimates[state as usize] =
                match (ways.map(|path| O::SIGN * path.value).min(), rng.u8(..4)) {
                    (_, 0) => Estimate::Unknown,
                    (None, _) => Estimate::DeadEnd,
                    (Some(best), 1) if O::SIGN > 0 => Estimate::Bound(O::value(rng.i64(0..=best))),
                    (Some(best), 1) => Estimate::Bound(O::value(rng.i64(0..3) - best)),
                    (Some(best), _) => Estimate::Bound(O::value(O::SIGN * best)),
                };
        }

        let starts: Vec<_> = [0]
            .into_iter()
            .chain((0..rng.u8(..3)).map(|_| rng.u32(..states.min(4))))
            .collect();
        let bound = (rng.u8(..3) == 0).then(|| {
            (0..rng.u8(..5))
                .map(|_| rng.i64(O::WEIGHTS))
                .fold(0, O::join)
        });
        let depth = (rng.u8(..3) == 0).then(|| rng.u32(..6));
        let distinct = (0..starts.len()).filter(|&at| !starts[..at].contains(&starts[at]));
        let paths = distinct
            .flat_map(|at| paths_from(&table, starts[at]))
            .filter(|path| bound.is_none_or(|bound| O::SIGN * path.value <= O::SIGN * bound))
            .filter(|path| depth.is_none_or(|depth| path.moves.len() <= depth as usize))
            .collect();
        Self {
            table,
            acyclic,
            starts,
            bound,
            depth,
            paths,
        }
    }

    fn search(&self) -> Search<'_, Table<O>> {
        let search = Search::new(&self.table).starts(self.starts.clone());
        let search = self.depth.into_iter().fold(search, Search::depth_limit);
        self.bound
            .map(O::value)
            .into_iter()
            .fold(search, Search::cost_bound)
    }

    fn solutions(&self) -> impl Iterator<Item = &Path> {
        self.paths
            .iter()
            .filter(|path| self.table.is_goal(&path.end()))
    }

    fn optimum(&self) -> Option<i64> {
        self.solutions()
            .map(|path| path.value)
            .min_by_key(|value| O::SIGN * value)
    }

    fn is_refused(&self) -> bool {
        self.depth.is_some() && O::WEIGHTS != (1..2)
    }
}

fn counts<O: Kind>(seed: u64) {
    let case = Case::<O>::new(seed);
    let listed = case
        .search()
        .solutions()
        .unwrap()
        .map(|solution| Path::of::<O>(solution.unwrap()));
    assert_eq!(
        Vec::from_iter(listed),
        Vec::from_iter(case.solutions().cloned()),
        "seed {seed}"
    );
    let backtracked = case
        .search()
        .strategy(Strategy::Backtrack)
        .count_solutions();
    assert_eq!(
        backtracked.unwrap(),
        case.solutions().count(),
        "seed {seed}"
    );
    for strategy in [Strategy::Auto, Strategy::Memo] {
        match case.search().strategy(strategy).count_solutions() {
            Ok(count) => assert_eq!(count, case.solutions().count(), "seed {seed}, {strategy}"),
            Err(error) => assert!(
                !case.acyclic && error.to_string().contains("use Backtrack"),
                "seed {seed}: {error}"
            ),
        }
    }
}

fn distances<O: Kind>(seed: u64) {
    let case = Case::<O>::new(seed);
    let found = case.search().distances();
    if case.is_refused() || O::SIGN < 0 {
        return assert!(matches!(found, Err(Error::Unsupported(_))));
    }
    let (found, mut least) = (found.unwrap(), BTreeMap::new());
    for path in &case.paths {
        least
            .entry(path.end())
            .and_modify(|least| *least = path.value.min(*least))
            .or_insert(path.value);
    }
    assert!(
        found.iter().map(|(_, cost)| cost).is_sorted(),
        "seed {seed}"
    );
    assert_eq!(found.len(), least.len(), "seed {seed}");
    assert_eq!(
        BTreeMap::from_iter(found.iter().map(|(&state, cost)| (state, O::number(cost)))),
        least,
        "seed {seed}"
    );
    for state in 0..case.table.edges.len() as u32 {
        let expected = least.get(&state).copied();
        assert_eq!(found.get(&state).map(O::number), expected, "seed {seed}");
        let path = found.path_to(&state).unwrap();
        let path = path.map(|path| Path {
            states: path.states,
            moves: path.moves,
            value: O::number(path.value),
        });
        assert_eq!(
            path.as_ref().map(|path| (path.end(), path.value)),
            expected.map(|value| (state, value))
        );
        assert!(
            path.is_none_or(|path| case.paths.contains(&path)),
            "seed {seed}"
        );
    }
}

fn optimal_graph<O: Kind>(seed: u64) {
    let case = Case::<O>::new(seed);
    let graph = case.search().optimal_graph();
    if case.is_refused() {
        return assert!(matches!(graph, Err(Error::Unsupported(_))));
    }
    let (graph, optimum) = (graph.unwrap(), case.optimum());
    let best: Vec<_> = case
        .solutions()
        .filter(|path| Some(path.value) == optimum)
        .cloned()
        .collect();
    assert_eq!(graph.optimum().map(O::number), optimum, "seed {seed}");
    let listed = graph.optimal_solutions().map(Path::of::<O>);
    assert_eq!(listed.collect::<Vec<_>>(), best, "seed {seed}");
    match graph.count_optimal() {
        Ok(count) => {
            let states: BTreeSet<_> = best.iter().flat_map(|path| &path.states).collect();
            let moves: BTreeSet<_> = best
                .iter()
                .flat_map(|path| path.states.iter().zip(&path.moves))
                .collect();
            assert_eq!(count, best.len(), "seed {seed}");
            assert_eq!(
                (graph.state_count(), graph.petgraph().edge_count()),
                (states.len(), moves.len()),
                "seed {seed}"
            );
        }
        Err(error) => assert!(
            !case.acyclic && error.to_string().contains("zero-weight cycle"),
            "seed {seed}"
        ),
    }
}

fn memo<O: Kind>(seed: u64) {
    let case = Case::<O>::new(seed);
    match case.search().strategy(Strategy::Memo).solve() {
        Ok(outcome) => {
            let found = outcome.solution.map(Path::of::<O>);
            assert_eq!(
                found.as_ref().map(|path| path.value),
                case.optimum(),
                "seed {seed}"
            );
            assert!(
                found.is_none_or(|found| case.solutions().any(|path| *path == found)),
                "seed {seed}"
            );
        }
        Err(error) => assert!(
            !case.acyclic && case.depth.is_none() && error.to_string().contains("without cycles"),
            "seed {seed}"
        ),
    }
}

const SEEDS: Range<u64> = 0..3000;

#[test]
fn counts_and_lists_match_brute_force() {
    SEEDS.for_each(counts::<FewestMoves>);
    SEEDS.for_each(counts::<MinCost<u32>>);
    SEEDS.for_each(counts::<MinCost<f64>>);
    SEEDS.for_each(counts::<MaxGain<i32>>);
    SEEDS.for_each(counts::<MinBottleneck<u32>>);
}

#[test]
fn distances_match_brute_force() {
    SEEDS.for_each(distances::<FewestMoves>);
    SEEDS.for_each(distances::<MinCost<u32>>);
    SEEDS.for_each(distances::<MinCost<f64>>);
    SEEDS.for_each(distances::<MinBottleneck<u32>>);
    distances::<MaxGain<i32>>(0);
}

#[test]
fn the_optimal_graph_matches_brute_force() {
    SEEDS.for_each(optimal_graph::<FewestMoves>);
    SEEDS.for_each(optimal_graph::<MinCost<u32>>);
    SEEDS.for_each(optimal_graph::<MinCost<f64>>);
    SEEDS.for_each(optimal_graph::<MaxGain<i32>>);
}

#[test]
fn memo_matches_brute_force() {
    SEEDS.for_each(memo::<MinCost<f64>>);
    SEEDS.for_each(memo::<MaxGain<i32>>);
    SEEDS.for_each(memo::<MinBottleneck<u32>>);
}

#[test]
fn a_census_shows_each_class_once_in_order_of_depth() {
    for seed in SEEDS {
        let case = Case::<FewestMoves>::new(seed);
        let mut fewest = BTreeMap::new();
        for path in case
            .starts
            .iter()
            .flat_map(|&start| paths_from(&case.table, start))
        {
            let depth = fewest
                .entry(case.table.canonical(path.end()))
                .or_insert(u32::MAX);
            *depth = (*depth).min(path.value as u32);
        }
        fewest.retain(|_, depth| case.depth.is_none_or(|limit| *depth <= limit));
        let mut shown = Vec::new();
        let search = Search::new(&case.table).starts(case.starts.clone());
        let search = case.depth.into_iter().fold(search, Search::depth_limit);
        search
            .on_state(|&state, depth| shown.push((state, depth)))
            .explore()
            .unwrap();
        assert!(shown.is_sorted_by_key(|&(_, depth)| depth), "seed {seed}");
        shown.sort_unstable();
        assert_eq!(shown, Vec::from_iter(fewest), "seed {seed}");
    }
}
