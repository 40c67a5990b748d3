//! Reports of users' own problems.

use statesearch::{Estimate, MinCost, Problem, Report, Search};

use crate::{MARKUP, between};

pub fn road(
    length: u32,
) -> impl Problem<State = u32, Move = &'static str, Objective = MinCost<f64>> {
    MinCost::<f64>::problem(
        0,
        move |&km, out| {
            (km..length)
                .take(1)
                .for_each(|km| out.push("on", km + 1, 0.5))
        },
        move |&km| km == length,
    )
    .with_estimate(move |&km| Estimate::Bound(f64::from(length - km) / 4.0))
}

/// Every place for a user's text holds markup.
pub fn full_of_markup() -> String {
    let report =
        Search::new(&road(2)).report_with(MARKUP, |km| format!("{km}</pre>{MARKUP}"), |_| MARKUP);
    report
        .unwrap()
        .headline(MARKUP)
        .note(MARKUP)
        .legend([(MARKUP, MARKUP)])
        .to_html()
}

pub fn every_part() -> String {
    let problem = road(3);
    let search = || Search::new(&problem);
    (search().report("Road").unwrap())
        .graph(&search().graph().unwrap())
        .census(&search().explore().unwrap())
        .check(&search().check().unwrap())
        .comparison(&search().compare().unwrap())
        .to_html()
}

#[test]
fn a_report_has_every_part_that_it_was_given() {
    let html = every_part();
    assert_eq!(
        between(&html, "<h2>", "</h2>"),
        [
            "Search effort",
            "Strategies",
            "State graph",
            "Census",
            "Model check"
        ]
    );
    assert_eq!(between(&html, "<li>", "</li>").len(), 4);
    for words in [
        "Solved in 3 moves, at a cost of 1.5.",
        "Optimal solutions</dt><dd>1<",
        "4 states in 4 layers",
        "No findings",
        "Closing in",
    ] {
        assert!(html.contains(words), "{words}");
    }
    assert!(!html.contains("NaN"));
}

#[test]
fn empty_results_still_make_a_page() {
    let problem = road(3);
    let census = Search::new(&problem).starts([]).explore().unwrap();
    let html = Report::new("Nothing")
        .census(&census)
        .animation("", [""; 0])
        .to_html();
    assert!(html.contains("0 states") && !html.contains("<script") && !html.contains("NaN"));
}

#[test]
fn a_stopped_search_reports_its_limit_and_bound() {
    let html = Search::new(&road(100))
        .state_limit(20)
        .report("Road")
        .unwrap()
        .to_html();
    for words in [
        "No solution yet.",
        "stopped by the state limit",
        "No solution is better than 30.",
        "expanded</dt><dd>20<",
    ] {
        assert!(html.contains(words), "{words}");
    }
}

#[test]
fn labels_stay_text() {
    let html = full_of_markup();
    assert!(!html.contains("<img"));
    assert_eq!(html.matches("&lt;img").count(), 11);
}

#[test]
fn a_huge_solution_is_summarised() {
    let label = |km: &u32| format!("{km}{}", "é".repeat(if *km == 0 { 1 << 20 } else { 0 }));
    let html = Search::new(&road(200_000))
        .report_with("Road", label, |mv| *mv)
        .unwrap()
        .to_html();
    assert!(
        html.len() < 100_000
            && html.contains("first and last 250 steps")
            && html.contains("cut short")
    );
    assert_eq!(
        between(&html, "<li>", "</li>")[249..251],
        ["249. on", "199751. on"]
    );
}
