//! Right answers and survivable routes, under every strategy.

use std::time::Duration;

use fastrand::Rng;
use statesearch::puzzles::wildfire::{self, Field, Step};
use statesearch::puzzles::{Answer, Settings};
use statesearch::{CancelToken, Limit, Status, Strategy};

use crate::kit::fields::Grid;
use crate::kit::{shared_cases, strategies};

pub const STRATEGIES: &str = "auto bfs dfs memo dijkstra astar greedy idastar beam";

/// Solves `grid`, and checks that the route achieves the answer.
fn solve(grid: &Grid, settings: &Settings) -> Answer<Vec<Step>> {
    let escape = wildfire::solve(&Field::parse(&grid.text()).unwrap(), settings).unwrap();
    let route = escape.plan.iter().map(|step| step.letter());
    assert_eq!(
        escape.answer,
        (!escape.plan.is_empty()).then(|| grid.replay(route))
    );
    escape
}

fn check(grid: &Grid, seconds: Option<u64>) {
    let status = seconds.map_or(Status::Unsolvable, |_| Status::Optimal);
    for strategy in strategies(STRATEGIES) {
        let escape = solve(grid, &Settings::new().strategy(strategy));
        assert_eq!(
            (escape.status, escape.answer),
            (status, seconds),
            "{strategy} on\n{}",
            grid.text()
        );
    }
}

/// The fields and fates are from the Code Golf Stack Exchange challenge (CC BY-SA).
pub const PUBLISHED: [(&str, Option<u64>); 10] = [
    ("O", Some(1)),
    ("..../.O../....", Some(2)),
    ("FFFFF/...../..O../.....", Some(2)),
    ("FFFF/FFFO/FFFF", Some(1)),
    (
        ".F..../....../....../.F..../..O.../.FF.../.F..../..FF..",
        Some(4),
    ),
    (
        "...F...F/F......./......../.F....../....O.../...F..../......../.F....F.",
        Some(4),
    ),
    ("FFF/FOF/FFF", None),
    ("F.F/.O./F.F", None),
    ("....F/...../..O../...../F....", None),
    (
        ".F....F./......../......../F..O..../......../.....F..",
        None,
    ),
];

#[test]
fn the_challenges_examples_get_their_published_answers() {
    for (rows, seconds) in PUBLISHED {
        check(&Grid::from_text(&rows.replace('/', "\n")), seconds);
    }
}

#[test]
fn fire_wins_a_tie() {
    check(&Grid::from_text("###.###\n#O...F#\n#######"), None);
    check(&Grid::from_text("###.####\n#O....F#\n########"), Some(4));
}

#[test]
fn fire_does_not_travel_outside_the_field() {
    check(
        &Grid::from_text("########\n#O......\n#######.\n#######."),
        Some(7),
    );
    check(
        &Grid::from_text("######F#\n########\n#O......\n########"),
        Some(7),
    );
}

#[test]
fn walls_alone_can_trap_the_player() {
    check(&Grid::from_text(".#.\n#O#\n.#."), None);
}

#[test]
fn random_fields_match_a_simulation() {
    let mut rng = Rng::with_seed(3);
    let mut survived = 0;
    for _ in 0..600 {
        let size = (rng.usize(1..=16), rng.usize(1..=16));
        let (fire, wall) = (rng.f64() * 0.2, rng.f64() * 0.5);
        let grid = Grid::random(&mut rng, size, fire, wall);
        let seconds = grid.brute_force();
        check(&grid, seconds);
        survived += u32::from(seconds.is_some());
    }
    assert!((100..500).contains(&survived), "{survived} of 600 survived");
}

#[test]
fn fields_wider_than_a_word_match_two_plain_passes() {
    let mut rng = Rng::with_seed(4);
    for width in (60..70).chain(124..132) {
        let grid = Grid::random(&mut rng, (width, 150), 0.0003, 0.3);
        check(&grid, grid.two_passes());
    }
}

#[test]
fn without_walls_a_straight_run_is_best() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..300 {
        let grid = Grid::random(&mut rng, (21, 17), 0.01, 0.0);
        let places = |kind| {
            let cells = (0..)
                .zip(&grid.cells)
                .filter(move |&(_, &cell)| cell == kind);
            cells.map(|(at, _): (u64, _)| (at / 21, at % 21))
        };
        let distance = |a: (u64, u64), b: (u64, u64)| a.0.abs_diff(b.0) + a.1.abs_diff(b.1);
        let player = places(b'O').next().unwrap();
        let edges = [(0, player.1), (16, player.1), (player.0, 0), (player.0, 20)].into_iter();
        let safe = edges
            .filter(|&edge| places(b'F').all(|fire| distance(player, edge) < distance(fire, edge)));
        let straight = safe.map(|edge| distance(player, edge) + 1).min();
        assert_eq!(solve(&grid, &Settings::new()).answer, straight);
    }
}

#[test]
fn a_winding_maze_expands_each_cell_once() {
    let grid = Grid::winding(301);
    for strategy in strategies(STRATEGIES) {
        let escape = solve(&grid, &Settings::new().strategy(strategy));
        assert_eq!(escape.answer, grid.two_passes());
        assert!(
            escape.stats.expanded <= escape.answer.unwrap() + 1,
            "{:?}",
            escape.stats
        );
    }
}

#[test]
fn the_default_search_keeps_about_a_byte_a_cell() {
    let grid = Grid::yard(1500);
    let escape = solve(&grid, &Settings::new());
    assert_eq!(escape.answer, Some(2 * 1500 - 6));
    assert!(
        escape.stats.peak_bytes <= grid.cells.len() as u64,
        "{:?}",
        escape.stats
    );
}

#[test]
fn a_limit_is_not_taken_for_death() {
    for strategy in strategies("auto dfs memo dijkstra") {
        let settings = Settings::new().strategy(strategy).memory_limit(4096);
        assert_eq!(
            solve(&Grid::yard(300), &settings).status,
            Status::Stopped(Limit::Memory)
        );
    }
}

#[test]
fn a_limit_stops_the_flood_before_any_search() {
    let token = CancelToken::new();
    token.cancel();
    for (settings, limit) in [
        (Settings::new().time_limit(Duration::ZERO), Limit::Time),
        (Settings::new().cancel_token(token), Limit::Cancelled),
    ] {
        // A search would have said that `auto` is `bfs`.
        let escape = solve(&Grid::yard(300), &settings);
        assert_eq!(
            (escape.status, escape.stats.strategy),
            (Status::Stopped(limit), Strategy::Auto)
        );
    }
}

#[test]
fn arrival_times_take_memory_only_where_the_player_gets_to() {
    let settings = Settings::new()
        .strategy(Strategy::AStar)
        .memory_limit(1 << 20);
    let mut grid = Grid::yard(1000);
    assert_eq!(
        solve(&grid, &settings).status,
        Status::Stopped(Limit::Memory)
    );
    grid.cells[..5].fill(b'.');
    grid.cells[1001] = b'.';
    assert_eq!(solve(&grid, &settings).answer, Some(3));
}

#[test]
fn a_long_column_is_drawn_as_the_same_row_is() {
    let cells = "#".repeat(30) + &".".repeat(970) + "F" + &".".repeat(998) + "O";
    let marks = |text: &str| {
        let picture = wildfire::draw(&Field::parse(text).unwrap(), &[]);
        picture.split("\n\n").next().unwrap().replace('\n', "")
    };
    let dots = |count| ".".repeat(count);
    assert_eq!(marks(&cells), format!("#{}F{}O", dots(39), dots(38)));
    let column: String = cells.chars().flat_map(|cell| [cell, '\n']).collect();
    assert_eq!(marks(&column), format!("#{}F{}O", dots(19), dots(18)));
}

#[test]
fn a_huge_field_and_route_are_drawn_in_summary() {
    let grid = Grid::winding(500);
    let route = solve(&grid, &Settings::new()).plan;
    let picture = wildfire::draw(&Field::parse(&grid.text()).unwrap(), &route);
    assert!(picture.len() < 8000);
    assert!(picture.contains("The field is 500x500; a character stands for 7x13 cells."));
    assert!(
        picture.contains("Route: 496 right, 2 down, 497 left, "),
        "{picture}"
    );
}

#[test]
#[ignore = "reads STATESEARCH_DATA"]
fn the_shared_cases_are_proved() {
    for case in shared_cases("wildfire") {
        check(
            &Grid::from_text(case["input"].as_str().unwrap()),
            case["seconds"].as_u64(),
        );
    }
}
