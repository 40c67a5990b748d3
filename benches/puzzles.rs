//! Each strategy on each puzzle, and a large field beside the plain solution.
//!
//! Parsing is not timed in these. With `SHARED_CASES=1`, it also times the case
//! files in the folder `STATESEARCH_DATA`, which is `../shared` by default.

#[path = "../src/tests/puzzle_kit/mod.rs"]
mod kit;
#[expect(dead_code, reason = "the full comparison has more workloads")]
#[path = "peers/src/puzzles.rs"]
mod workloads;

use std::env;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_main};
use fastrand::Rng;
use pathfinding::prelude::bfs_reach;
use serde_json::Value;
use statesearch::puzzles::{Answer, Settings, nonary, santa, wildfire};
use statesearch::{Error, Status};

use kit::fields::Grid;
use kit::ships::Ship;
use workloads::{HARDEST_TEN, Pancakes, Puzzle};

const MAXIMISING: &str = "auto bfs dfs memo astar greedy idastar beam";
const MINIMISING: &str = "auto bfs dfs memo dijkstra astar greedy idastar beam";

fn each_strategy<Plan>(
    criterion: &mut Criterion,
    puzzle: &str,
    strategies: &str,
    solve: impl Fn(&Settings) -> Result<Answer<Plan>, Error>,
) {
    let mut group = criterion.benchmark_group(puzzle);
    for strategy in kit::strategies(strategies) {
        let settings = Settings::new().strategy(strategy);
        group.bench_function(strategy.to_string(), |bencher| {
            bencher.iter(|| assert_eq!(solve(&settings).unwrap().status, Status::Optimal));
        });
    }
}

fn strategies(criterion: &mut Criterion) {
    let ship = Ship::random(&mut Rng::with_seed(2), 16, 4, 8);
    let (map, rules) = (
        nonary::Map::parse(&ship.text()).unwrap(),
        nonary::Rules::default(),
    );
    each_strategy(criterion, "nonary", MAXIMISING, |settings| {
        nonary::solve(&map, &rules, settings)
    });

    let houses = (0..400).map(|house| format!("{}*{}\n", house / 20 + 1, house % 20 + 1));
    let town = santa::Map::parse(&houses.collect::<String>()).unwrap();
    each_strategy(criterion, "santa", MINIMISING, |settings| {
        santa::solve(&town, 10, settings)
    });

    let field = wildfire::Field::parse(&Grid::yard(256).text()).unwrap();
    each_strategy(criterion, "wildfire", MINIMISING, |settings| {
        wildfire::solve(&field, settings)
    });
}

/// The engine also returns the route, which the two passes do not.
fn large_fields(criterion: &mut Criterion) {
    let scattered = |side| Grid::random(&mut Rng::with_seed(1), (side, side), 1e-7, 0.25);
    let shapes = [
        ("open", Grid::open as fn(usize) -> Grid),
        ("scattered", scattered),
        ("yard", Grid::yard),
        ("winding", Grid::winding),
    ];
    for (shape, make) in shapes {
        // The smaller field has a tenth of the cells.
        for side in [1295, 4096] {
            let grid = make(side);
            let field = wildfire::Field::parse(&grid.text()).unwrap();
            let engine = || wildfire::solve(&field, &Settings::new()).unwrap().answer;
            let mut group = criterion.benchmark_group(format!("field-{side}/{shape}"));
            group.sampling_mode(SamplingMode::Flat);
            group.bench_function("two-passes", |bencher| bencher.iter(|| grid.two_passes()));
            group.bench_function("engine", |bencher| bencher.iter(engine));
        }
    }
}

/// Each puzzle's file of outside cases, parsing included, beside a yardstick.
fn case_files(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("cases");
    group.sampling_mode(SamplingMode::Flat);
    for puzzle in ["nonary", "santa", "wildfire"] {
        let cases = kit::shared_cases(puzzle);
        let solve = |case: &Value| -> anyhow::Result<Status> {
            let (text, settings) = (case["input"].as_str().unwrap(), &Settings::new());
            let count = |name: &str| case[name].as_u64().map(|count| count as u32);
            Ok(match puzzle {
                "nonary" => {
                    let rules = nonary::Rules::new(count("players").unwrap_or(9), 3..=5)?;
                    nonary::solve(&text.parse()?, &rules, settings)?.status
                }
                "santa" => santa::solve(&text.parse()?, count("elves").unwrap(), settings)?.status,
                _ => wildfire::solve(&text.parse()?, settings)?.status,
            })
        };
        let is_proved = |case| !matches!(solve(case).unwrap(), Status::Stopped(_));
        group.bench_function(puzzle, |bencher| {
            bencher.iter(|| assert!(cases.iter().all(is_proved)))
        });
    }
    let pancakes = Pancakes::new(HARDEST_TEN);
    let stacks = || bfs_reach(pancakes.start(), |stack| pancakes.moves(stack)).count();
    group.bench_function("pathfinding-10-pancakes", |bencher| {
        bencher.iter(|| assert_eq!(stacks(), 3_628_800));
    });
}

fn benches() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    strategies(&mut criterion);
    large_fields(&mut criterion);
    if env::var_os("SHARED_CASES").is_some() {
        case_files(&mut criterion);
    }
}

criterion_main!(benches);
