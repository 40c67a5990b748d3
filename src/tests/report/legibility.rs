//! What holds for every page, of the program and of the library, wide and on a phone.

use serde_json::json;
use statesearch::{Model, Report, Search};

use crate::browser::{DESK, PHONE, probed};
use crate::kit::fields::Grid;
use crate::library::{every_part, road};
use crate::{FIELD, SHIP, TOWN, page};

/// Twenty rooms in a row, which three players pass.
fn corridor() -> String {
    let doors: String = (0..19).map(|i| format!("[6,{i},{}],", i + 1)).collect();
    page(&format!("[{doors}[9,19,-1]]"), "nonary --players 16").1
}

/// States that are boards wider than a phone, and of several heights.
fn boards() -> String {
    let board = |&km: &u32| format!("{}\n", "#.".repeat(30)).repeat(1 + 9 * km as usize);
    let report = Search::new(&road(3)).report_with("Boards", board, |mv| mv.repeat(20));
    report.unwrap().to_html()
}

/// The parts of the library's report that need no solution, of a model with a fault.
fn analyses() -> String {
    let (problem, faulty) = (road(40), Model::new(road(4)).with_reversible(true));
    (Report::new("Analyses").graph(&Search::new(&problem).graph().unwrap()))
        .census(&Search::new(&problem).explore().unwrap())
        .check(&Search::new(&faulty).check().unwrap())
        .to_html()
}

#[test]
#[ignore = "needs Chromium"]
fn all_text_is_large_and_clear_and_the_page_does_not_scroll_sideways() {
    let small_print = r#"<svg viewBox="0 0 900 90"><text y="40" font-size="12" fill="currentColor" transform="scale(.5)">bank</text></svg>"#;
    let stopped = Search::new(&road(100)).state_limit(20).report("Road");
    let pages = [
        corridor(),
        page(TOWN, "santa --elves 30").1,
        page(TOWN, "santa --elves 2").1,
        page(SHIP, "nonary --compare").1,
        page(FIELD, "wildfire --compare --time-limit 0s").1,
        Report::new("Own")
            .animation(small_print, ["a", "b"])
            .to_html(),
        stopped.unwrap().to_html(),
        every_part(),
        analyses(),
        boards(),
    ];
    let dark = (pages.each_ref()).map(|html| html.replace("(prefers-color-scheme: dark)", "all"));
    let views: [_; 30] = std::array::from_fn(|i| match i % 3 {
        0 => (pages[i / 3].as_str(), DESK),
        1 => (pages[i / 3].as_str(), PHONE),
        _ => (dark[i / 3].as_str(), 320),
    });
    let results = probed(
        views,
        r##"if (one("#step")) goTo(2);
        const texts = seen("body *").filter((it) => [...it.childNodes].some((node) => node.nodeValue?.trim()));
        const pixels = (it) => parseFloat(getComputedStyle(it).fontSize) * (it.getScreenCTM?.().d ?? 1);
        const root = document.documentElement;
        const faint = texts.filter((it) => pixels(it) < 10 || contrast(it) < 4.5);
        return [faint.map((it) => it.textContent), root.scrollWidth - root.clientWidth];"##,
    );
    for (i, result) in results.iter().enumerate() {
        assert_eq!(*result, json!([[], 0]), "page {}, view {}", i / 3, i % 3);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_drawing_its_caption_and_the_controls_share_the_first_screen_and_hold_still() {
    let pages = [
        corridor(),
        page("3000*3000", "santa --elves 60").1,
        page(&Grid::winding(61).text(), "wildfire").1,
        boards(),
    ];
    let views: [_; 8] = std::array::from_fn(|i| (pages[i / 2].as_str(), [PHONE, DESK][i % 2]));
    let results = probed(
        views,
        r##"goTo(0);
        const before = boxOf(one("#play")).top;
        goTo(one("#step").max);
        const [caption, list] = [boxOf(one("[aria-current]")), boxOf(one(".steps"))];
        return [
          every(".stage, .steps, .controls").every((it) => boxOf(it).bottom <= innerHeight),
          caption.top > list.top - 1 && caption.bottom < list.bottom + 1,
          boxOf(one("#step")).width > 200 && boxOf(one(".stage")).height >= 200,
          boxOf(one("#play")).top === before,
        ];"##,
    );
    for (i, result) in results.iter().enumerate() {
        assert_eq!(*result, json!([true, true, true, true]), "view {i}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_wide_board_scrolls_and_keeps_its_rows() {
    let [result] = probed(
        [(&boards(), PHONE)],
        r#"goTo(1);
        const board = one(".state:not([hidden])");
        const rows = boxOf(board).height / parseFloat(getComputedStyle(board).lineHeight);
        return [Math.round(rows), one(".stage").scrollWidth > one(".stage").clientWidth];"#,
    );
    assert_eq!(result, json!([10, true]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_legend_has_each_colour_of_the_picture() {
    let results = probed(
        [
            (&page(TOWN, "santa --elves 9").1, PHONE),
            (&page(TOWN, "santa --elves 99").1, PHONE),
            (&page("F#.\n.O.\n...", "wildfire").1, PHONE),
            (&page(SHIP, "nonary").1, PHONE),
        ],
        r#"const keys = every(".legend i").map((it) => getComputedStyle(it).background).join();
        const paints = { fill: ".gift, .waiting, .wheat, .exit circle, .runner circle", stroke: ".now, .wall, path.door:not(.used)" };
        const used = Object.entries(paints).flatMap(([paint, parts]) => every(parts).map((it) => getComputedStyle(it)[paint]));
        return [every(".legend i").length, used.filter((colour) => !keys.includes(colour))];"#,
    );
    assert_eq!(results, [4, 4, 4, 5].map(|keys| json!([keys, []])));
}
