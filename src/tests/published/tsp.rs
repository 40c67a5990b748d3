//! Gerhard Reinelt's TSPLIB.

#[path = "../../../examples/tsp/entries.rs"]
mod entries;
#[path = "../../../examples/tsp/model.rs"]
mod model;
#[path = "../../../examples/tsp/tsplib.rs"]
mod tsplib;

use fastrand::Rng;
use statesearch::{Search, Strategy};

use super::{assert_sound, benchmark, complaint, optimum};
use model::Tsp;

fn shortest_tour(distance: &[Vec<u32>], strategy: Strategy) -> u64 {
    let mut tour = optimum(Search::new(&Tsp::new(distance.to_vec())).strategy(strategy));
    let legs = [0].iter().chain(&tour.moves).zip(&tour.moves);
    let length = legs.map(|(&from, &to)| u64::from(distance[from][to])).sum();
    assert_eq!((tour.value, tour.moves.last()), (length, Some(&0)));
    tour.moves.sort_unstable();
    assert!(tour.moves.into_iter().eq(0..distance.len()));
    length
}

/// Distances that are not symmetric, and break the triangle inequality.
fn random_distances(cities: usize, rng: &mut Rng) -> Vec<Vec<u32>> {
    let longest = rng.choice([3, 100, u32::MAX]).unwrap();
    let mut row = |_| (0..cities).map(|_| rng.u32(..=longest)).collect();
    (0..cities).map(&mut row).collect()
}

fn brute_force(distance: &[Vec<u32>], at: usize, visited: u32) -> u64 {
    let left = (1..distance.len()).filter(|city| visited >> city & 1 == 0);
    left.map(|to| u64::from(distance[at][to]) + brute_force(distance, to, visited | 1 << to))
        .min()
        .unwrap_or(distance[at][0].into())
}

#[test]
#[ignore = "reads STATESEARCH_DATA"]
fn all_nine_instances_are_proved_at_the_published_length() {
    let optima = benchmark("tsplib/optima.txt");
    assert_eq!(optima.lines().count(), 9);
    for (name, length) in optima.lines().map(|line| line.split_once(' ').unwrap()) {
        let distance = tsplib::parse(&benchmark(&format!("tsplib/{name}.tsp"))).unwrap();
        let memo = (distance.len() <= 17).then_some(Strategy::Memo);
        for strategy in [Strategy::AStar, Strategy::Beam, Strategy::Dfs]
            .into_iter()
            .chain(memo)
        {
            let found = shortest_tour(&distance, strategy);
            assert_eq!(found.to_string(), length, "{name} by {strategy}");
        }
    }
}

#[test]
fn random_tours_match_brute_force() {
    let mut rng = Rng::with_seed(1);
    for round in 0..160 {
        let distance = random_distances(1 + round % 8, &mut rng);
        let expected = brute_force(&distance, 0, 0);
        for strategy in [Strategy::AStar, Strategy::Beam, Strategy::Memo] {
            assert_eq!(shortest_tour(&distance, strategy), expected, "{distance:?}");
        }
    }
}

#[test]
fn the_most_cities_fit_a_state() {
    let ring = |i: usize| (0..64).map(move |j: usize| if i.abs_diff(j) % 62 == 1 { 1 } else { 9 });
    let distance: Vec<Vec<u32>> = (0..model::MOST_CITIES).map(|i| ring(i).collect()).collect();
    assert_eq!(shortest_tour(&distance, Strategy::AStar), 64);
}

const TRIANGLE: &str = "TYPE : TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\n\
    EDGE_WEIGHT_FORMAT: UPPER_ROW\nEDGE_WEIGHT_SECTION\n3 4 5\nEOF\n";
const POINTS: &str = "TYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\n\
    NODE_COORD_SECTION\n1 0 0\n2 3.1 0\n3 0 -4\n";

#[test]
fn each_format_gives_the_same_triangle() {
    let formats = [
        ("UPPER_ROW", "3 4 5"),
        ("LOWER_ROW", "3 4 5"),
        ("UPPER_DIAG_ROW", "0 3 4 0 5 0"),
        ("LOWER_DIAG_ROW", "0 3 0 4 5 0"),
        ("UPPER_COL", "3 4 5"),
        ("LOWER_COL", "3 4 5"),
        ("UPPER_DIAG_COL", "0 3 0 4 5 0"),
        ("LOWER_DIAG_COL", "0 3 4 0 5 0"),
        ("FULL_MATRIX", "0 3 4\n3 0 5\n4 5 0"),
    ];
    let files =
        formats.map(|(name, rows)| TRIANGLE.replace("UPPER_ROW", name).replace("3 4 5", rows));
    for file in files.iter().map(String::as_str).chain([POINTS]) {
        assert_eq!(
            tsplib::parse(file).unwrap(),
            [[0, 3, 4], [3, 0, 5], [4, 5, 0]]
        );
    }
}

fn distances(kind: &str, cities: &[&str]) -> anyhow::Result<Vec<Vec<u32>>> {
    let (count, cities) = (cities.len(), cities.join("\n"));
    tsplib::parse(&format!(
        "TYPE : TSP\nDIMENSION : {count}\nEDGE_WEIGHT_TYPE : {kind}\nNODE_COORD_SECTION\n{cities}"
    ))
}

#[test]
fn each_type_of_distance_is_rounded_as_tsplib_defines() {
    for (kind, distance) in [
        ("EUC_2D", 5),
        ("CEIL_2D", 6),
        ("MAN_2D", 8),
        ("MAX_2D", 4),
        ("ATT", 2),
    ] {
        let table = distances(kind, &["1 0 0", "2 3.3 -4.3"]).unwrap();
        assert_eq!(table, [[0, distance], [distance, 0]], "{kind}");
    }
    for (kind, distance) in [("EUC_3D", 13), ("MAN_3D", 19), ("MAX_3D", 12)] {
        let table = distances(kind, &["1 0 0 0", "2 3 -4 12"]).unwrap();
        assert_eq!(table, [[0, distance], [distance, 0]], "{kind}");
    }
    let rectangle = distances("ATT", &["1 0 0", "2 100 0", "3 100 70", "4 0 70"]).unwrap();
    assert_eq!(shortest_tour(&rectangle, Strategy::AStar), 110);
    let far = distances("MAN_3D", &["1 1e9 1e9 1e9", "2 -1e9 -1e9 -1e9"]);
    assert!(complaint(far).starts_with("found the distance 6000000000 from 1 to 2"));
}

#[test]
fn cities_go_by_their_numbers_and_not_by_their_lines() {
    let square = distances("EUC_2D", &["1 0 0", "3 10 10", "2 10 0", "4 0 10"]).unwrap();
    assert_eq!(square[0], [0, 10, 14, 10]);
}

#[test]
fn a_file_reads_the_same_however_it_is_typed() {
    let table = |rows| {
        TRIANGLE
            .replace("EDGE_WEIGHT_FORMAT: UPPER_ROW\n", "")
            .replace("3 4 5", rows)
    };
    for file in [
        TRIANGLE.replace("3 4 5", "3.0 4e0 5.000"),
        TRIANGLE.to_lowercase().replace(':', ""),
        TRIANGLE
            .replace("SECTION\n", "SECTION : ")
            .replace("TSP", "TSP (by hand)"),
        TRIANGLE.replace("EDGE_WEIGHT_TYPE: EXPLICIT", "AUTHOR = me"),
        TRIANGLE.replace("EOF", "DISPLAY_DATA_SECTION\n1 0 0\n2 3 0\n3 0 4\nEOF"),
        table("inf,3,4\n3, -1, 5\n4;5;99999999999"),
        format!(
            "Three towns\nCOMMENT: all\n3 of them\n{}",
            POINTS.replace('\n', " # 7\r\n")
        ),
        POINTS.replace("TYPE: TSP\nDIMENSION: 3\n", ""),
    ] {
        let table = tsplib::parse(&file).unwrap_or_else(|error| panic!("{error} in {file}"));
        assert_eq!(table, [[0, 3, 4], [3, 0, 5], [4, 5, 0]], "{file}");
    }
}

#[test]
fn coordinates_that_rounding_would_ruin_are_refused() {
    let holes = |kind, scale: f64| {
        let points = [
            (0.1, 0.1),
            (0.4, 0.42),
            (0.41, 0.12),
            (0.12, 0.4),
            (0.25, 0.05),
        ];
        let line = |(city, (x, y)): (u8, (f64, f64))| format!("{city} {} {}", x * scale, y * scale);
        let lines: Vec<_> = (1..).zip(points).map(line).collect();
        distances(kind, &Vec::from_iter(lines.iter().map(String::as_str)))
    };
    for kind in ["EUC_2D", "CEIL_2D", "MAN_2D", "MAX_2D", "ATT"] {
        for scale in [1e-6, 1.0, 5.0] {
            assert!(complaint(holes(kind, scale)).starts_with("found that rounding"));
        }
        assert!(holes(kind, 1000.5).is_ok());
    }
    assert!(complaint(holes("GEO", 0.01)).starts_with("found that rounding"));
    assert!(complaint(holes("GEO", 2.0)).contains("degrees.minutes"));
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    for (file, good, bad, cause) in [
        (TRIANGLE, "DIMENSION: 3", "", "found no DIMENSION"),
        (
            POINTS,
            "EDGE_WEIGHT_TYPE: EUC_2D",
            "",
            "found no EDGE_WEIGHT_TYPE",
        ),
        (
            TRIANGLE,
            "EXPLICIT",
            "EUC_2D",
            "line 3: found EUC_2D, expected EXPLICIT, since",
        ),
        (POINTS, "EUC_2D", "XRAY1", "line 3: found XRAY1"),
        (
            TRIANGLE,
            "4 5",
            "4.5 5",
            "line 6: found 4.5, expected a whole distance",
        ),
        (POINTS, "3.1", "3,1", "line 6: found 3,1, expected a number"),
        (
            TRIANGLE,
            "EOF",
            "EDGE_DATA_SECTION\n1 2\n-1",
            "line 7: found EDGE_DATA_SECTION",
        ),
        (
            TRIANGLE,
            "EOF",
            "time_window_section",
            "line 7: found time_window_section",
        ),
        (TRIANGLE, "EOF", "SALESMEN : 2", "line 7: found SALESMEN"),
        (
            TRIANGLE,
            "EOF",
            "BLOCKED\n1 2",
            "line 8: found numbers after BLOCKED",
        ),
        (TRIANGLE, "EOF", TRIANGLE, "line 7: found TYPE twice"),
        (TRIANGLE, ": TSP", ": CVRP", "line 1: found CVRP"),
        (TRIANGLE, ": 3", ": 65", "found 65 cities, expected 1 to 64"),
        (TRIANGLE, "EXPLICIT", "XRAY1", "line 3: found XRAY1"),
        (TRIANGLE, "UPPER_ROW", "FUNCTION", "line 4: found FUNCTION"),
        (TRIANGLE, "4 5", "-4 5", "line 6: found -4"),
        (
            TRIANGLE,
            "4 5",
            "4",
            "found 2 numbers in EDGE_WEIGHT_SECTION, expected 3",
        ),
        (
            TRIANGLE,
            "EOF",
            "FIXED_EDGES_SECTION\n1 2",
            "line 7: found FIXED_EDGES_SECTION",
        ),
        (POINTS, "3.1", "nan", "found the coordinate NaN"),
        (
            POINTS,
            "1 0 0",
            "0 0 0",
            "line 5: found the city 0, expected 1 to 3",
        ),
        (POINTS, "3 0 -4", "2 0 -4", "line 7: found the city 2 twice"),
        (POINTS, "3 0 -4", "2.5 0 -4", "line 7: found the city 2.5"),
    ] {
        let message = complaint(tsplib::parse(&file.replace(good, bad)));
        assert!(message.starts_with(cause), "{message}");
    }
}

#[test]
fn the_model_passes_the_check() {
    let mut rng = Rng::with_seed(2);
    for cities in 1..=10 {
        let points: Vec<_> = (0..cities)
            .map(|_| [rng.f64() * 99.0, rng.f64() * 99.0])
            .collect();
        assert_sound(Search::new(&Tsp::new(tsplib::table(
            &points,
            tsplib::euclidean,
        ))));
        assert_sound(Search::new(&Tsp::new(random_distances(cities, &mut rng))));
    }
}
