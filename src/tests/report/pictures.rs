//! Large pictures and small screens, in a browser.

use serde_json::json;
use statesearch::{Report, Search};

use crate::browser::probed;
use crate::kit::fields::Grid;
use crate::library::road;
use crate::{FIELD, SHIP, TOWN, page};

const PHONE: u32 = 390;
const DESK: u32 = 1100;

/// Twenty rooms in a row, which three players pass.
fn corridor() -> String {
    let doors: String = (0..19).map(|i| format!("[6,{i},{}],", i + 1)).collect();
    let map = format!("[{doors}[9,19,-1]]");
    page(&map, "nonary").1
}

#[test]
#[ignore = "needs Chromium"]
fn all_text_is_readable_and_the_page_does_not_scroll_sideways() {
    let small_print = r#"<svg viewBox="0 0 900 90"><text y="40" font-size="12" transform="scale(.5)">bank</text></svg>"#;
    let own = Report::new("Own").animation(small_print, ["a", "b"]);
    let (ship, town) = (corridor(), page(TOWN, "santa --elves 30").1);
    let results = probed(
        [
            (&ship, DESK),
            (&ship, PHONE),
            (&town, PHONE),
            (&page(SHIP, "nonary --compare").1, PHONE),
            (&page(FIELD, "wildfire").1, 320),
            (&own.to_html(), PHONE),
            (
                &Search::new(&road(9)).report("Road").unwrap().to_html(),
                PHONE,
            ),
        ],
        r#"const texts = seen("body *").filter((it) => !it.children.length && it.textContent);
        const pixels = (it) => parseFloat(getComputedStyle(it).fontSize) * (it.getScreenCTM?.().d ?? 1);
        const root = document.documentElement;
        return [Math.min(...texts.map(pixels)), root.scrollWidth - root.clientWidth];"#,
    );
    for (i, result) in results.iter().enumerate() {
        let is_readable = result[0].as_f64().unwrap() >= 10.0;
        assert!(is_readable && result[1] == 0, "page {i}: {result}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_pause_button_is_one_line() {
    let html = page(SHIP, "nonary").1;
    let script = r##"goTo(0); one("#play").click();
        const text = document.createRange(); text.selectNodeContents(one("#play"));
        return [one("#play").textContent, text.getClientRects().length, one("#play").scrollWidth - one("#play").clientWidth];"##;
    for result in probed([(&html, DESK), (&html, PHONE), (&html, 280)], script) {
        assert_eq!(result, json!(["Pause", 1, 0]));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_large_maze_has_its_true_walls_and_can_be_zoomed() {
    let maze = Grid::random(&mut fastrand::Rng::with_seed(1), (301, 301), 0.0, 0.3);
    let [result] = probed(
        [(&page(&maze.text(), "wildfire").1, PHONE)],
        r##"const pen = Object.assign(document.createElement("canvas"), { width: 301, height: 301 }).getContext("2d");
        pen.translate(0, 0.5);
        every(".wall").forEach((wall) => pen.stroke(new Path2D(wall.getAttribute("d"))));
        const pixels = pen.getImageData(0, 0, 301, 301).data.filter((_, i) => i % 4 === 3);
        const cell = () => one(".wheat").getBoundingClientRect().width / 301;
        const opening = cell();
        for (let i = 0; i < 9; i++) one("#in").click();
        const closest = cell();
        one("#fit").click();
        const hidden = one(".stage").scrollWidth - one(".stage").clientWidth;
        return { walls: [...pixels].map((ink) => (ink === 255 ? "#" : ".")).join(""), opening, closest, hidden };"##,
    );
    let drawn = result["walls"].as_str().unwrap().bytes();
    assert!(
        drawn
            .map(|it| it == b'#')
            .eq(maze.cells.iter().map(|&it| it == b'#'))
    );
    let [opening, closest] = ["opening", "closest"].map(|key| result[key].as_f64().unwrap());
    assert!(opening > 1.99 && closest > 20.0, "{opening} {closest}");
    assert_eq!(result["hidden"], 0);
}

#[test]
#[ignore = "needs Chromium"]
fn every_second_of_a_long_route_is_a_step_and_the_view_follows_the_player() {
    let maze = Grid::winding(21);
    let seconds = maze.two_passes().unwrap();
    assert!(seconds > 170);
    let [result] = probed(
        [(&page(&maze.text(), "wildfire").1, PHONE)],
        r##"goTo(0);
        for (let i = 0; i < 3; i++) one("#in").click();
        const [player, places] = [one("[data-places]"), new Set()];
        let lost = 0;
        for (let second = 1; second <= one("#step").max; second++) {
          goTo(second);
          places.add(player.style.transform);
          lost += !isInView(player) || !words("[aria-current]")[0].startsWith(`${second} s`);
        }
        return [places.size, lost, one(".stage").scrollTop > 0];"##,
    );
    assert_eq!(result, json!([seconds, 0, true]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_whole_timeline_can_be_reached_with_every_elf_named() {
    let crowd = page("60*90", "santa --elves 30").1;
    let long = page("200*300", "santa --elves 10").1;
    let results = probed(
        [
            (&crowd, DESK),
            (&crowd, PHONE),
            (&long, DESK),
            (&long, PHONE),
        ],
        r##"goTo(one("#step").max);
        const names = every(".stage text").filter((it) => it.textContent.startsWith("elf "));
        const boxes = names.map((name) => name.getBoundingClientRect());
        const overlaps = boxes.filter((box, i) => i > 0 && box.top < boxes[i - 1].bottom).length;
        const count = (gift) => words(".steps li").reduce((sum, it) => sum + Number(it.match(`([0-9]+) ${gift}`)?.[1] ?? 0), 0);
        return {
          named: names.filter(isInView).length - overlaps,
          end: [words("[aria-current]")[0], isInView(one(".now"))],
          gifts: [count("coal"), count("present")],
          bare: words(".steps li").filter((caption) => !caption.includes(":")).length,
        };"##,
    );
    let cases = [(30, 54, [60, 90]), (10, 540, [200, 300])];
    for (results, (named, seconds, gifts)) in results.chunks(2).zip(cases) {
        let end = json!([format!("{seconds} s: all are back"), true]);
        let expected = json!({ "named": named, "end": end, "gifts": gifts, "bare": 0 });
        assert_eq!(results, [expected.clone(), expected]);
    }
}
