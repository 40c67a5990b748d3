//! A page claims no more than was proved, and charts no more than was measured.

use std::time::Duration;

use serde_json::json;
use statesearch::{Comparison, Limit, Report, Search, Stats, Status, Strategy};

use crate::browser::probed;
use crate::kit::fields::Grid;
use crate::kit::ships::Ship;
use crate::library::road;
use crate::{SHIP, TOWN, between, page};

#[test]
#[ignore = "needs Chromium"]
fn a_comparison_shows_the_best_plan_of_any_row_and_who_found_it() {
    // Limits on memory stop a search at the same place every time.
    let args = "nonary --players 16 --threads 1 --memory-limit 300K --time-limit 60s --strategies bfs,dfs,astar";
    let [result] = probed(
        [(&page(&Ship::hard().text(), args).1, 1100)],
        r#"return [words("h1")[0], words(".note")[0], words("th")[2], words("td:nth-child(3)"), words(".steps li"), words(".winner td:first-child, .verdict")];"#,
    );
    let text = |i: usize| result[i].as_str().unwrap();
    let cells = result[3].as_array().unwrap().iter();
    let freed = cells.map(|cell| cell.as_str().unwrap().strip_suffix(" so far")?.parse().ok());
    let freed: Vec<Option<usize>> = freed.collect();
    let best = freed.iter().max().unwrap().unwrap();
    let finder = freed.iter().position(|&it| it == Some(best)).unwrap();
    assert!(finder > 0, "the first row must not be the best: {result}");
    assert!(text(0).starts_with(&format!("{best} of 16 players escape. not proved")));
    let name = ["bfs", "dfs", "astar"][finder];
    let credit = format!("found by {name}.");
    assert!(text(1).ends_with(&credit), "{result}");
    let verdict = format!("No strategy finished. The best so far is {best}, by {name}.");
    assert_eq!(result[5], json!([verdict, format!("{name} best so far")]));
    assert_eq!(text(2), "players who escape");
    let captions = result[4].to_string();
    let leavers = between(&captions, "to the exit: players ", "\"");
    assert_eq!(leavers.join("+").split('+').count(), best);
}

#[test]
#[ignore = "needs Chromium"]
fn the_quickest_proof_is_marked_and_charted_first_and_a_stopped_run_has_no_bar() {
    let strategies = [Strategy::Bfs, Strategy::Dfs, Strategy::AStar];
    let comparison = Comparison::among(&strategies, |strategy| {
        let (status, work) = match strategy {
            Strategy::Bfs => (Status::Stopped(Limit::Memory), 1),
            Strategy::Dfs => (Status::Optimal, 80),
            _ => (Status::Optimal, 20),
        };
        let mut stats = Stats::default();
        (stats.expanded, stats.elapsed) = (work, Duration::from_millis(work));
        Ok((status, Some(7), stats))
    });
    let report = Report::new("Roads").comparison(&comparison.unwrap());
    let [result] = probed(
        [(&report.value_name("km").to_html(), 390)],
        r#"const widths = seen(".bar").map((bar) => bar.offsetWidth);
        return [words("figure:first-child .bars > *"), widths.length, Math.round(widths[1] / widths[0]), words("tr > :nth-child(3)"), words(".winner td:first-child")];"#,
    );
    let time = [
        "astar",
        "20.0 ms",
        "dfs",
        "80.0 ms",
        "bfs",
        "stopped after 1.0 ms",
    ];
    assert_eq!(
        result,
        json!([
            time,
            4,
            4,
            ["km", "7 so far", "7", "7"],
            ["astar quickest proof"]
        ])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_stopped_search_says_not_proved_and_plays_no_ending() {
    let field = page(&Grid::yard(200).text(), "wildfire --time-limit 0s").1;
    let own = Search::new(&road(100)).state_limit(20).report("Road");
    let [field, ship, own, proved] = probed(
        [
            (&field, 390),
            (
                &page(
                    &Ship::hard().text(),
                    "nonary --players 16 --time-limit 20ms",
                )
                .1,
                390,
            ),
            (&own.unwrap().to_html(), 390),
            (&page(SHIP, "nonary").1, 390),
        ],
        r#"return [words("h1")[0].includes("not proved"), words(".steps li"), every(".fire").length];"#,
    );
    assert_eq!(field, json!([true, ["0 s: start"], 1]));
    assert_eq!(
        json!([ship[0], own[0], proved[0]]),
        json!([true, true, false])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_with_no_search_says_why_and_has_no_charts() {
    let results = probed(
        [
            (&page(TOWN, "santa --elves 9").1, 1100),
            (&page(TOWN, "santa --elves 9 --compare").1, 1100),
            (&page(TOWN, "santa --elves 2 --compare").1, 1100),
        ],
        r#"return [every("figure").length, words(".note").map((it) => it.includes("nothing to search"))];"#,
    );
    for result in results {
        assert_eq!(result, json!([0, [true]]));
    }
}
