//! The travelling salesman with time windows, against brute force and published optima.

#[path = "../../../examples/tsptw/instance.rs"]
mod instance;
#[path = "../../../examples/tsptw/model.rs"]
mod model;
#[path = "../../../examples/tsptw/repair.rs"]
mod repair;

use std::time::Duration;

use fastrand::Rng;
use statesearch::{Search, Status, Strategy};

use super::{assert_sound, benchmark, complaint};
use instance::Instance;

type Tsptw = model::Tsptw<4>;

fn problem(text: &str) -> (Instance, Tsptw) {
    let instance = Instance::parse(text, Tsptw::MOST_NODES).unwrap();
    let problem = Tsptw::new(&instance.travel, &instance.windows);
    (instance, problem)
}

/// The numbers of a file, and the rules written again with none of the example's code.
struct Rules(Vec<f64>);

impl Rules {
    fn new(text: &str) -> Rules {
        Rules(
            text.split_whitespace()
                .map(|word| word.parse().unwrap())
                .collect(),
        )
    }

    /// The travel of the tour that enters `nodes` in turn, if it is a tour and is in time.
    fn travel(&self, nodes: &[usize]) -> Option<f64> {
        let count = self.0[0] as usize;
        let (mut at, mut time, mut travel) = (0, self.0[1 + count * count], 0.0);
        for &node in nodes {
            let road = self.0[1 + at * count + node];
            let window = &self.0[1 + count * count + 2 * node..];
            if time + road > window[1] + 1e-7 {
                return None;
            }
            (at, time, travel) = (node, f64::max(time + road, window[0]), travel + road);
        }
        let is_tour =
            at == 0 && nodes.len() == count && (0..count).all(|node| nodes.contains(&node));
        is_tour.then_some(travel)
    }

    /// The least travel of all tours that begin with `nodes`.
    fn brute_force(&self, nodes: &[usize]) -> Option<f64> {
        let then = |node| [nodes, &[node]].concat();
        let left = (1..self.0[0] as usize).filter(|node| !nodes.contains(node));
        let best = left.filter_map(|node| self.brute_force(&then(node)));
        best.reduce(f64::min).or_else(|| self.travel(&then(0)))
    }
}

/// Travel times that are not symmetric, and break the triangle inequality.
fn random_file(nodes: usize, rng: &mut Rng) -> String {
    let mut text = format!("{nodes}\n");
    for _ in 0..nodes * nodes {
        text += &format!("{} ", rng.u32(..30) >> rng.u32(..3));
    }
    let span = 10 * nodes as u32;
    for node in 0..nodes {
        let opens = rng.u32(..span) / if node == 0 { 4 } else { 1 };
        let closes = opens + if node == 0 { span } else { 0 } + rng.u32(..span);
        text += &format!("\n{opens} {closes}");
    }
    text
}

#[test]
fn random_instances_match_brute_force() {
    let (mut rng, mut solved) = (Rng::with_seed(1), 0);
    for round in 0..300 {
        let text = random_file(2 + round % 6, &mut rng);
        let (rules, (instance, problem)) = (Rules::new(&text), problem(&text));
        let least = rules.brute_force(&[]);
        for strategy in [Strategy::Beam, Strategy::AStar] {
            let outcome = Search::new(&problem).strategy(strategy).solve().unwrap();
            assert_eq!(
                outcome.status,
                least.map_or(Status::Unsolvable, |_| Status::Optimal),
                "{text}"
            );
            if let Some(tour) = outcome.solution {
                assert_eq!(
                    [Some(tour.value as f64), rules.travel(&tour.moves)],
                    [least; 2],
                    "{text}"
                );
            }
        }
        // It cannot know that there is no tour, and so takes all the time that it is given.
        let time = Duration::from_millis(least.map_or(1, |_| 60_000));
        let tour = repair::find_tour(&instance.travel, &instance.windows, time);
        assert_eq!(
            tour.map(|tour| rules.travel(&tour).is_some()),
            least.map(|_| true),
            "{text}"
        );
        solved += u32::from(least.is_some());
    }
    assert!((100..290).contains(&solved), "{solved} of 300 have a tour");
}

#[test]
fn the_tour_leaves_when_node_0_opens() {
    let (_, problem) = problem("3\n0 15 20\n20 0 15\n10 25 0\n480 1020\n480 600\n480 505");
    let tour = super::optimum(Search::new(&problem));
    assert_eq!((tour.value, tour.moves), (65, vec![2, 1, 0]));
}

/// Wide windows around a tour that always goes to the nearest node, and a day just long enough.
fn short_day(nodes: usize, rng: &mut Rng) -> String {
    let points: Vec<_> = (0..nodes).map(|_| [rng.u32(..50), rng.u32(..50)]).collect();
    let time = |a: usize, b: usize| {
        10 + (0..2)
            .map(|i| points[a][i].abs_diff(points[b][i]))
            .sum::<u32>()
    };
    let (mut left, mut at, mut day) = (Vec::from_iter(1..nodes), 0, 0);
    let mut windows = vec![String::new(); nodes];
    while let Some(next) = left.iter().copied().min_by_key(|&next| time(at, next)) {
        left.retain(|&node| node != next);
        (at, day) = (next, day + time(at, next));
        windows[next] = format!(
            "{} {}",
            day.saturating_sub(rng.u32(..300)),
            day + rng.u32(..300)
        );
    }
    windows[0] = format!("0 {}", day + time(at, 0));
    let table = (0..nodes * nodes).map(|i| format!("{} ", time(i / nodes, i % nodes)));
    format!(
        "{nodes}\n{}\n{}",
        String::from_iter(table),
        windows.join("\n")
    )
}

#[test]
fn local_search_finds_a_tour_through_wide_windows_in_a_short_day() {
    let mut rng = Rng::with_seed(3);
    for nodes in [30, 40, 50, 60] {
        let text = short_day(nodes, &mut rng);
        let (instance, problem) = problem(&text);
        let tour = repair::find_tour(&instance.travel, &instance.windows, Duration::from_secs(60));
        let tour = tour.expect("the windows were laid around a tour");
        let travel = Rules::new(&text)
            .travel(&tour)
            .expect("a tour that is in time");
        let outcome = Search::new(&problem)
            .initial_solution(tour)
            .state_limit(100)
            .solve();
        assert!(outcome.unwrap().solution.unwrap().value as f64 <= travel);
    }
}

#[test]
fn one_node_and_the_most_nodes_are_solved() {
    for nodes in [1, Tsptw::MOST_NODES] {
        let windows: String = (1..nodes).map(|node| format!("{node} {node}\n")).collect();
        let text = format!("{nodes}\n{}\n0 999\n{windows}", "1 ".repeat(nodes * nodes));
        let tour = super::optimum(Search::new(&problem(&text).1).strategy(Strategy::AStar));
        assert_eq!(tour.value as usize, if nodes == 1 { 0 } else { nodes });
    }
}

#[test]
#[ignore = "reads STATESEARCH_DATA"]
fn published_instances_get_ever_better_tours_that_keep_the_rules() {
    let values = benchmark("optimisation/values.tsv");
    let rows = values
        .lines()
        .map(|line| line.split('\t').collect::<Vec<_>>());
    let mut proved = 0;
    for row in rows.filter(|row| row[0] == "tsptw") {
        let text = benchmark(&format!("optimisation/{}", row[1]));
        let (rules, (instance, problem)) = (Rules::new(&text), problem(&text));
        let in_units = |time| instance.spell(time).parse::<f64>().unwrap();
        let (known, mut best) = (row[2].parse::<f64>().unwrap(), f64::INFINITY);
        let outcome = Search::new(&problem)
            .strategy(Strategy::Beam)
            .state_limit(100_000)
            .on_solution(|tour, _| {
                let travel = rules.travel(&tour.moves).expect("a tour that is in time");
                assert!((travel - in_units(tour.value)).abs() < 1e-6 && travel < best);
                best = travel;
            })
            .solve()
            .unwrap();
        assert!(
            (known - 0.005..1.25 * known).contains(&best),
            "{}: {best}",
            row[1]
        );
        assert!(
            in_units(outcome.bound.unwrap()) <= known + 0.005,
            "{}",
            row[1]
        );
        proved += u32::from(outcome.status == Status::Optimal);
    }
    assert!(proved > 0);
}

const THREE: &str = "3\n0 1.5 2\n3 0 4.25\n5 6 0\n0 100\n0 10\n7 20\n";

#[test]
fn fractions_become_whole_numbers_and_layout_does_not_matter() {
    let (three, _) = problem(THREE);
    assert_eq!((three.travel[1][2], three.windows[2].opens), (425, 700));
    assert_eq!(
        (three.spell(1005), three.is_rounded),
        ("10.05".into(), false)
    );
    for line_end in [" ", "\r", "\r\n\r\n", " # a comment\n"] {
        assert_eq!(problem(&THREE.replace('\n', line_end)).0, three);
    }
    for gap in [",", ", ", ";", "\t"] {
        assert_eq!(problem(&THREE.replace(' ', gap)).0, three);
    }
    let headed = format!("Route 7\n{}", THREE.replace("0 100", "Windows\n0 100"));
    assert_eq!(problem(&headed.replacen("3\n", "3.0\n", 1)).0, three);
    let (fine, _) = problem(&THREE.replace("1.5", "1.4142135623"));
    assert_eq!(
        (fine.travel[0][1], fine.is_rounded),
        (14_142_135_623, false)
    );
    assert!(
        problem(&THREE.replace("1.5", "1.4142135623730951"))
            .0
            .is_rounded
    );
}

#[test]
fn bad_files_are_refused_with_the_line_and_the_cause() {
    for (good, bad, cause) in [
        (THREE, "", "line 1: found nothing"),
        (
            "3\n",
            "0\n",
            "line 1: found 0, expected the number of nodes",
        ),
        (
            "3\n",
            "257\n",
            "line 1: found 257, expected the number of nodes",
        ),
        ("4.25", "4,25", "line 3: found 4,25, expected a time"),
        ("4.25", "-4", "line 3: found -4, expected a time"),
        ("4.25", "NaN", "line 3: found NaN, expected a time"),
        ("4.25", "", "line 3: found 2 numbers, expected 3 for a row"),
        (
            "0 10\n",
            "0 10 1\n",
            "line 6: found 3 numbers, expected 2 for a window",
        ),
        ("7 20", "20 7", "line 7: found a window from 20 to 7"),
        (
            "7 20",
            "",
            "line 6: found the end after 13 times, expected 15",
        ),
        ("7 20", "7 20\n8 9", "line 8: found 8, expected the end"),
    ] {
        let message = complaint(Instance::parse(&THREE.replace(good, bad), 256));
        assert!(message.starts_with(cause), "{message}");
    }
}

#[test]
fn the_model_passes_the_check() {
    let mut rng = Rng::with_seed(2);
    for round in 0..40 {
        assert_sound(Search::new(
            &problem(&random_file(1 + round % 8, &mut rng)).1,
        ));
    }
}
