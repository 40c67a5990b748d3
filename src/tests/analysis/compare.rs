//! All strategies side by side.

use std::time::Duration;

use statesearch::{Error, Estimate, Limit, MaxGain, MinCost, Search, Status, Strategy};

use crate::models::table::{Table, at, grid};

type Costs = Table<MinCost<u32>>;

#[test]
fn every_strategy_has_a_row_even_if_it_does_not_apply() {
    let table = Table::<MaxGain<i32>>::lettered(&[("SG", -2), ("SA", -3), ("AG", 2)]);
    let comparison = Search::new(&table).memo_slots(8).compare().unwrap();
    assert!(comparison.agrees());
    assert!(
        comparison
            .trials
            .iter()
            .map(|trial| &trial.strategy)
            .eq(Strategy::ALL)
    );
    for trial in &comparison.trials {
        let refuses = matches!(
            trial.strategy,
            Strategy::Dijkstra
                | Strategy::WeightedAStar(_)
                | Strategy::Bidirectional
                | Strategy::Perimeter
        );
        assert_eq!(
            (trial.status.is_err(), trial.value),
            (refuses, (!refuses).then_some(-1))
        );
    }
    let text = comparison.to_string();
    let lines: Vec<_> = text.lines().collect();
    assert!(lines[0].split_whitespace().eq([
        "strategy", "status", "value", "time", "expanded", "stored", "memory"
    ]));
    assert!(
        lines[..=Strategy::ALL.len()]
            .iter()
            .all(|line| line.chars().count() == lines[0].len()),
        "{text}"
    );
    assert!(
        lines[1].starts_with("auto (bfs)") && lines[5].contains("does not apply"),
        "{text}"
    );
    assert!(
        text.contains("dijkstra: Dijkstra cannot maximise"),
        "{text}"
    );
}

#[test]
fn each_strategy_gets_the_same_options() {
    let table = grid::<MinCost<u32>>(3);
    let comparison = Search::new(&table)
        .starts([4])
        .cost_bound(1)
        .compare()
        .unwrap();
    let statuses: Vec<_> = comparison
        .trials
        .into_iter()
        .filter_map(|trial| trial.status.ok())
        .collect();
    assert!(
        statuses.len() >= Strategy::ALL.len() - 2
            && statuses
                .iter()
                .all(|&status| status == Status::NoneWithinBound)
    );
}

#[test]
fn a_stopped_strategy_is_a_row_and_no_disagreement() {
    let mut reports = 0;
    let comparison = Search::new(&grid::<MinCost<u32>>(150))
        .state_limit(40)
        .on_progress(Duration::ZERO, |_| reports += 1)
        .compare()
        .unwrap();
    let stopped = comparison
        .trials
        .iter()
        .filter(|trial| matches!(trial.status, Ok(Status::Stopped(Limit::States))));
    assert!(
        stopped.count() == Strategy::ALL.len() - 2 && comparison.agrees() && reports > 9,
        "{comparison}"
    );
}

#[test]
fn a_bad_estimate_shows_as_a_disagreement() {
    let table =
        Costs::lettered(&[("SA", 1), ("AG", 1), ("SG", 3)]).estimating('A', Estimate::Bound(5));
    let comparison = Search::new(&table).compare().unwrap();
    assert!(!comparison.agrees() && comparison.to_string().contains("disagree"));
}

#[test]
fn a_failure_of_the_problem_comes_back_unchanged() {
    let mut table = Costs::lettered(&[("SA", 1), ("SG", 5)]);
    table.failing = Some(at('A'));
    assert!(matches!(
        Search::new(&table).compare(),
        Err(Error::Problem(_))
    ));
    assert!(matches!(
        Search::new(&table).strategy(Strategy::Bfs).compare(),
        Err(Error::Unsupported(_))
    ));
}

#[test]
fn named_strategies_run_alone_and_in_their_order() {
    let table = Costs::lettered(&[("SA", 1), ("AG", 1), ("SG", 3)]);
    let named = [
        Strategy::IdaStar,
        Strategy::WeightedAStar(1.5),
        Strategy::WeightedAStar(0.5),
        Strategy::Bfs,
    ];
    let trials = Search::new(&table).compare_with(&named).unwrap().trials;
    assert!(trials.iter().map(|trial| trial.strategy).eq(named));
    let values: Vec<_> = trials.iter().map(|trial| trial.value).collect();
    assert_eq!(values, [Some(2), Some(2), None, Some(2)]);
}

#[test]
fn a_row_is_what_that_strategy_gives_under_that_time_limit() {
    // Only the beams that `Auto` runs under a time limit have a solution so early.
    let table = grid::<MinCost<u32>>(150);
    let search = || Search::new(&table).state_limit(15_000);
    let alone = search().time_limit(Duration::from_secs(2)).solve().unwrap();
    let comparison = search()
        .compare_with(&[Strategy::Dijkstra, Strategy::Auto])
        .unwrap();
    let auto = &comparison.trials[1];
    assert!(auto.value.is_some(), "{comparison}");
    assert_eq!(
        (auto.value, auto.stats.expanded, comparison.winner),
        (
            alone.solution.map(|it| it.value),
            alone.stats.expanded,
            Some(1)
        )
    );
}

#[test]
fn a_short_run_is_repeated_so_that_no_row_pays_for_starting_up() {
    let table = Costs::lettered(&[("SA", 1), ("AG", 1), ("SG", 3)]);
    let reports = |compares: bool| {
        let mut reports = 0;
        let search = Search::new(&table).time_limit(Duration::from_secs(9));
        let search = search.on_progress(Duration::ZERO, |_| reports += 1);
        match compares {
            true => drop(search.compare_with(&[Strategy::Dijkstra]).unwrap()),
            false => drop(search.strategy(Strategy::Dijkstra).solve().unwrap()),
        }
        reports
    };
    // On a busy machine some run may not be short.
    let once = reports(false);
    assert!(once > 0 && (0..20).any(|_| reports(true) == 3 * once));
}

#[test]
fn a_comparison_of_nothing_is_refused() {
    let table = Costs::lettered(&[("SG", 3)]);
    let error = Search::new(&table).compare_with(&[]).unwrap_err();
    assert!(error.to_string().contains("expected at least one"));
}
