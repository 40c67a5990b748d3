//! Each strategy on each puzzle, and a large field beside the plain solution.
//!
//! Parsing is not timed.

#[path = "../src/tests/puzzle_kit/mod.rs"]
mod kit;

use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_main};
use fastrand::Rng;
use statesearch::puzzles::{Answer, Settings, nonary, santa, wildfire};
use statesearch::{Error, Status};

use kit::fields::Grid;
use kit::ships::Ship;

const MAXIMISING: &str = "auto bfs dfs memo astar idastar beam";
const MINIMISING: &str = "auto bfs dfs memo dijkstra astar idastar beam";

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

    let town = santa::Map::parse("4*8+7*12+11*5+9*17").unwrap();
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
            group.bench_function("engine", |bencher| {
                assert_eq!(engine(), grid.two_passes());
                bencher.iter(engine);
            });
        }
    }
}

fn benches() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    strategies(&mut criterion);
    large_fields(&mut criterion);
}

criterion_main!(benches);
